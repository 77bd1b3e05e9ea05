import { DescribeKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { GetFunctionCommand, type GetFunctionCommandOutput, LambdaClient } from '@aws-sdk/client-lambda';
import { GetScheduleCommand, SchedulerClient } from '@aws-sdk/client-scheduler';
import { DescribeStateMachineCommand } from '@aws-sdk/client-sfn';
import { unlessMissing } from '../../functions/core/aws-errors';
import { qualifiedName } from '../../functions/core/environment';
import { VERSION } from '../../functions/core/version';
import { listGcReports } from '../../functions/store/gc-reports';
import { listAllOpenRuns } from '../../functions/store/open-run';
import { functionName, machineArn } from '../../infra/names';
import { hasStopped } from '../run/open-runs';
import { Api } from '../shared/api';
import type { Session } from '../shared/session';
import { type Checks, type Finding, failed, ok, warning } from './check';

const MACHINES = ['deploy', 'destroy', 'rollback', 'recover', 'run', 'gc'];
const FUNCTIONS = ['plan', 'advance', 'provision', 'publish', 'query', 'gc'];
/** An older control plane lacks these. */
const LATER_PARTS = [
  { feature: 'planMachine', machine: 'plan', functions: ['preview'] },
  { feature: 'driftMachine', machine: 'drift', functions: ['read', 'drift'] },
  { feature: 'exportMachine', machine: 'export', functions: ['export'] },
];
/** An upgrade repairs nothing, because CloudFormation does not notice a change that was made by hand. */
const REINSTALL = 'Undo the change, or run `cdkplane uninstall` and then `cdkplane install`. State and stacks stay.';

export function describeFunction(session: Session, name: string): Promise<GetFunctionCommandOutput> {
  const FunctionName = functionName(session.prefix, name);
  return session.target.client(LambdaClient).send(new GetFunctionCommand({ FunctionName }));
}

/** `problemOf` gives the end of a sentence about one part, or nothing if that part is well. */
async function allOf(
  { prefix }: Session,
  what: string,
  names: readonly string[],
  problemOf: (name: string) => Promise<string | undefined>,
): Promise<Finding> {
  const found = await Promise.all(names.map(problemOf));
  const problems = names.flatMap((name, index) => (found[index] ? `${prefix}-${name} ${found[index]}.` : []));
  return problems.length > 0 ? failed(problems.join(' '), REINSTALL) : ok(`All ${names.length} ${what} are in place.`);
}

async function problemOfMachine({ sfn, prefix, target }: Session, name: string): Promise<string | undefined> {
  const stateMachineArn = machineArn(prefix, target.environment, name);
  const machine = await unlessMissing(sfn.send(new DescribeStateMachineCommand({ stateMachineArn })));
  return machine?.status === 'ACTIVE' ? undefined : 'does not exist';
}

/** An idle function is `Inactive`, and the next invocation wakes it. */
async function problemOfFunction(session: Session, name: string): Promise<string | undefined> {
  const found = await unlessMissing(describeFunction(session, name));
  if (!found) return 'does not exist';
  if (found.Concurrency?.ReservedConcurrentExecutions === 0) return 'has a reserved concurrency of 0';
  return found.Configuration?.State === 'Failed' ? `has failed: ${found.Configuration.StateReason}` : undefined;
}

async function encryptionKey(session: Session): Promise<Finding> {
  const KeyId = (await describeFunction(session, 'plan')).Configuration?.Environment?.Variables?.CDKPLANE_SEALING_KEY;
  const state = (await session.target.client(KMSClient).send(new DescribeKeyCommand({ KeyId }))).KeyMetadata?.KeyState;
  if (state === 'Enabled') return ok('The KMS key for NoEcho values is enabled.');
  const remedy = `${state === 'PendingDeletion' ? 'Cancel its deletion, and enable' : 'Enable'} it. Stored NoEcho values need it.`;
  return failed(`The KMS key ${KeyId} is ${state}.`, remedy);
}

async function isScheduled({ target, prefix }: Session, name: string): Promise<boolean> {
  const command = new GetScheduleCommand({ Name: `${prefix}-${name}` });
  return (await unlessMissing(target.client(SchedulerClient).send(command)))?.State === 'ENABLED';
}

async function recovery(session: Session): Promise<Finding> {
  const open = await listAllOpenRuns(session.backend);
  const stopped = await Promise.all(open.map((run) => hasStopped(session, run)));
  const names = open.filter((_, index) => stopped[index]).map(qualifiedName);
  if (names.length > 0) {
    const remedy = `Run \`cdkplane cancel ${names[0]}\` to recover a stack's run now.`;
    return warning(`An interrupted run still holds ${names.join(', ')}.`, remedy);
  }
  if (await isScheduled(session, 'recover')) return ok('No interrupted run is waiting, and recovery is scheduled.');
  return warning(`The schedule ${session.prefix}-recover is missing or disabled.`, REINSTALL);
}

async function gc(session: Session): Promise<Finding> {
  const { state, region } = session.backend;
  const schedule = (await isScheduled(session, 'gc')) ? 'gc is scheduled' : 'gc runs only when you start it';
  const { reports } = await listGcReports(state, { limit: 20 });
  const last = reports.find((report) => report.region === region && !report.environment);
  if (last?.result !== 'FAILED')
    return ok(`${schedule}. ${last ? `It last ran at ${last.startedAt}` : 'It has not run yet'}.`);
  const remedy = 'Fix the cause, and run `cdkplane gc --dry-run` to check.';
  return warning(`gc failed at ${last.startedAt}: ${last.error?.message}`, remedy);
}

function version({ version: installed }: Session): Finding {
  if (installed === VERSION) return ok(`The control plane and this command line are both version ${VERSION}.`);
  const remedy = 'Upgrade the older one. `cdkplane install` upgrades the control plane.';
  return warning(`The control plane is version ${installed}, and this command line is ${VERSION}.`, remedy);
}

export function controlPlaneChecks(session: Session): Checks {
  const later = LATER_PARTS.filter(({ feature }) => session.features.includes(feature));
  const machines = [...MACHINES, ...later.map(({ machine }) => machine)];
  const functions = [...FUNCTIONS, ...later.flatMap((part) => part.functions)];
  return {
    version: async () => version(session),
    'state-machines': () => allOf(session, 'state machines', machines, (name) => problemOfMachine(session, name)),
    functions: () => allOf(session, 'functions', functions, (name) => problemOfFunction(session, name)),
    'encryption-key': () => encryptionKey(session),
    recovery: () => recovery(session),
    gc: () => gc(session),
    async api() {
      await new Api(session).get(['v1', 'stacks'], { limit: 1 });
      return ok(
        session.apiUrl
          ? `The query API answers at ${session.apiUrl}.`
          : 'The query API answers. It has no function URL.',
      );
    },
  };
}
