import { PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type { LocalCloud } from '../../emulator';
import { clientAt, ENVIRONMENT } from '../../emulator/shared/account';
import { messageOf } from '../../functions/core/errors';
import { isCustomResource } from '../../functions/core/resource-types';
import { Bucket } from '../../functions/store/bucket';
import { zipped } from '../functions/assembly/fixtures';
import { watchAccount } from '../support/inventory';
import { stateKeys } from '../support/keys';

/** Stands in for every asset. As a custom resource's handler, it agrees to everything. */
const PLACEHOLDER = `
exports.handler = async (event) => {
  const body = JSON.stringify({ ...event, ResourceProperties: undefined, Status: 'SUCCESS' });
  await fetch(event.ResponseURL, { method: 'PUT', body });
};`;

async function execute(cloud: LocalCloud, machine: string, input: object, stage: string) {
  const start = {
    stateMachineArn: cloud.machineArn(machine),
    input: JSON.stringify(input),
  };
  const { executionArn } = await clientAt(SFNClient, cloud.endpoint).send(new StartExecutionCommand(start));
  const execution = cloud.execution(executionArn);
  await execution.ended;
  if (execution.status !== 'SUCCEEDED') throw new Error(`${stage}: ${execution.error}: ${execution.cause}`);
  return JSON.parse(execution.output);
}

function assertNone(found: readonly string[], problem: string) {
  if (found.length > 0) throw new Error(`${problem}: ${found.join(', ')}`);
}

/** Every resource must have been read, so that a check which sees nothing cannot pass. A custom resource has no read. */
async function assertNoDrift(cloud: LocalCloud, stackName: string) {
  const [{ drifted, unchecked }] = (await execute(cloud, 'drift', { stackName }, 'drift')).stacks;
  assertNone(
    drifted.map(({ resourceType, logicalId, status, differences }) =>
      [resourceType, logicalId, status, JSON.stringify(differences)].join(' '),
    ),
    'drifted straight after the deploy',
  );
  assertNone(
    unchecked
      .filter(({ resourceType = '' }) => !isCustomResource(resourceType))
      .map(({ resourceType, logicalId, reason }) => `${resourceType} ${logicalId} (${reason})`),
    'not checked for drift',
  );
}

type Comparison = Awaited<ReturnType<typeof watchAccount>>;

/** Deploys, checks for drift, deploys again and destroys. Gives the records that are retained, or throws what went wrong. */
async function liveThrough(cloud: LocalCloud, stackName: string, template: string, compareWith: Comparison) {
  const { stateBucket, workBucket, defaultAssetStorage } = cloud.installation;
  const s3 = clientAt(S3Client, cloud.endpoint);
  const put = (bucket: string, Key: string, Body) => s3.send(new PutObjectCommand({ Bucket: bucket, Key, Body }));
  const stateKey = stateKeys.state({ stackName, region: ENVIRONMENT.region });
  const readState = () => new Bucket(s3, stateBucket, ENVIRONMENT.account).get(stateKey);

  const code = await zipped({ 'index.js': PLACEHOLDER, '__entrypoint__.js': PLACEHOLDER });
  for (const key of new Set(template.match(/[0-9a-f]{64}\.zip/g))) await put(defaultAssetStorage.bucket, key, code);
  await put(workBucket, `uploads/${stackName}`, template);
  const source = { stackName, templateUrl: `s3://${workBucket}/uploads/${stackName}` };

  await execute(cloud, 'deploy', source, 'deploy');
  const deployed = await readState();
  const records = Object.values(JSON.parse(deployed.text).resources);
  assertNone((await compareWith(records)).missing, 'recorded but not in the account');

  await assertNoDrift(cloud, stackName);

  const { runId } = await execute(cloud, 'deploy', source, 'second deploy');
  if (!runId) throw new Error('the second deploy has no run id');
  if (cloud.invocations('provision').some(({ event }) => event.includes(runId))) {
    throw new Error('the second deploy ran a Provision task');
  }
  if ((await readState()).etag !== deployed.etag) throw new Error('the second deploy changed the state');

  await execute(cloud, 'destroy', { stackName }, 'destroy');
  const retained = records.filter(({ deletionPolicy }) => deletionPolicy?.startsWith('Retain'));
  assertNone((await compareWith(retained)).missing, 'deleted though retained');
  if (await readState()) throw new Error('the destroy left the state');
  return retained;
}

/**
 * Takes the templates through their lives side by side, in an empty account, and gives what went wrong with each.
 * Anything that is left at the end counts against all that had not failed.
 */
export async function problemsOf(cloud: LocalCloud, templates: string[]): Promise<(string | undefined)[]> {
  const compareWith = await watchAccount(cloud);
  const lives = await Promise.allSettled(
    templates.map((template, index) => liveThrough(cloud, `Sample${index || ''}`, template, compareWith)),
  );
  const { unrecorded } = await compareWith(lives.flatMap((life) => life.value ?? []));
  const by = templates.length > 1 ? ' of this template or of one beside it' : '';
  const left = unrecorded.length > 0 ? `left after the destroy${by}: ${unrecorded.join(', ')}` : undefined;
  return lives.map((life) => (life.status === 'rejected' ? messageOf(life.reason) : left));
}
