import { at, event, resourceEvent, started } from '../support/events';

// Runs with the fields that the control plane records, for each way in which a run can end.

export const MARKUP = '<img src=x onerror=alert(1)>';

export const begun = (fields = {}) => ({ ...started(), executionArn: 'arn:execution', ...fields });
export const finished = (ms: number, fields = {}) => event(ms, 'RUN_FINISHED', { result: 'SUCCEEDED', ...fields });
export const wait = (cause: string, from: number, to: number, fields = {}) => ({
  cause,
  startedAt: at(from),
  durationMs: to - from,
  ...fields,
});

/** As the CDK does, this gives the resource a hashed logical id. */
const construct = (path: string, type: string) => ({
  logicalId: `${path.replaceAll('/', '')}4F2A91C7`,
  constructPath: `Shop/${path}/Resource`,
  resourceType: `AWS::${type}`,
});
export const ROLE = construct('Api/Handler/ServiceRole', 'IAM::Role');
export const HANDLER = construct('Api/Handler', 'Lambda::Function');
export const JOBS = construct('Orders/Jobs', 'SQS::Queue');
const ALERTS = construct('Alerts/OnCall', 'SNS::Subscription');

export const created = (resource, from: number, to: number, fields = {}) => [
  resourceEvent(from, 'STARTED', resource.logicalId, { ...resource, ...fields }),
  resourceEvent(to, 'SUCCEEDED', resource.logicalId, { ...resource, durationMs: to - from }),
];
export const undone = (resource, ms: number, kind = 'SUCCEEDED', fields = {}) =>
  event(ms, `ROLLBACK_RESOURCE_${kind}`, {
    ...resource,
    operation: 'CREATE',
    rollbackAction: 'DELETE',
    durationMs: 500,
    ...fields,
  });

const after = ({ logicalId }) => ({ after: { stackName: 'Shop', logicalId } });
const error = {
  name: 'ProvisioningError',
  message: 'Invalid SMS endpoint: 555-CALL-SAM',
  awsErrorCode: 'InvalidParameter',
};
const counts = { created: 3, updated: 0, deleted: 0, failed: 1 };
const failed = (ms: number, fields) =>
  finished(ms, {
    result: 'FAILED',
    counts,
    error: {
      name: 'RESOURCE_FAILED',
      message: `${ALERTS.logicalId} (${ALERTS.resourceType}) could not be created: ${error.message}`,
    },
    ...fields,
  });

const untilFailure = [
  begun({ total: 4 }),
  ...created(ROLE, 300, 900),
  ...created(JOBS, 300, 700),
  ...created(HANDLER, 1_000, 2_400, after(ROLE)),
  resourceEvent(2_500, 'STARTED', ALERTS.logicalId, { ...ALERTS, ...after(HANDLER) }),
  resourceEvent(2_800, 'FAILED', ALERTS.logicalId, { ...ALERTS, error, durationMs: 300 }),
];
const rollingBack = [...untilFailure, event(2_900, 'ROLLBACK_STARTED', { total: 3 }), undone(HANDLER, 3_500)];

export const RUNS = {
  succeeded: [begun(), ...created(JOBS, 100, 800), finished(900)],
  refused: [
    begun(),
    finished(5, {
      result: 'FAILED',
      ending: 'refused',
      error: { name: 'INVALID_TEMPLATE', message: `Search/Index depends on ${MARKUP}, which does not exist.` },
    }),
  ],
  rollingBack,
  incomplete: [
    ...rollingBack,
    undone(JOBS, 3_600),
    undone(ROLE, 4_100, 'FAILED', { error: { name: 'DeleteConflict', message: 'Detach all policies first.' } }),
    event(4_200, 'ROLLBACK_FINISHED'),
    failed(4_300, { ending: 'rollback-incomplete', needsRollback: true }),
  ],
  notRolledBack: [...untilFailure, failed(2_900, { ending: 'not-rolled-back', needsRollback: true })],
  cancelled: [
    begun(),
    ...created(JOBS, 100, 800),
    finished(900, {
      result: 'FAILED',
      ending: 'cancelled',
      error: { name: 'CANCELLED', message: 'The run was cancelled.' },
    }),
  ],
  stopped: [begun(), ...created(JOBS, 100, 800).slice(0, 1)],
};
