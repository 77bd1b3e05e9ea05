import { uniqBy } from 'es-toolkit/array';
import { pick } from 'es-toolkit/object';
import { collect } from '../../functions/core/collect';
import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { didYouMean } from '../../functions/core/suggest';
import { clean } from '../../functions/events/render';
import { hideEncrypted } from '../../functions/secrets/tokens';
import { type Backend, type Connection, inEnvironment } from '../../functions/store/backend';
import { rootNameOf } from '../../functions/store/keys';
import { listStackFolders, readListedState } from '../../functions/store/stacks';
import { layerOf, type ResourceRecord, type StackState } from '../../functions/store/state';
import { type EnvironmentOptions, locateTyped } from '../shared/environments/locate';
import type { GlobalOptions } from '../shared/options';
import { printResult, renderOutputs } from '../shared/output';
import { openSession } from '../shared/session';
import { adviceOn, type DeployedStack, describeStatus, type PlacedStack, statusOf, withStatuses } from './status';

type ResourceSummary = Record<'logicalId' | 'resourceType' | 'physicalId', string> & { constructPath?: string };

const headingOf = ({ region = 'no region', ...stack }: StackLocation & { region?: string }): string =>
  clean(stack.environment ? qualifiedName(stack) : `${stack.stackName} (${region})`);

/** The stacks that have a state, and those that a first deploy may be creating. */
async function listedStacks({ environments }: Backend): Promise<DeployedStack[]> {
  const all = environments.all().map(({ backend }) => backend);
  const inAccount = async ({ state: bucket, account }: Backend): Promise<DeployedStack[]> =>
    (await collect(listStackFolders(bucket)))
      .filter((stack) => stack.hasState || stack.hasLock)
      .map((stack) => {
        const listed = all.find((one) => one.account === account && one.region === stack.region);
        return { ...stack, bucket, environment: listed?.environment };
      });
  return (await Promise.all(uniqBy(all, ({ account }) => account).map(inAccount))).flat();
}

export async function listState(options: GlobalOptions): Promise<void> {
  const listed = await withStatuses(await listedStacks((await openSession(options)).backend));
  const stacks = listed
    .filter(({ hasState, status }) => hasState || status === 'running')
    .map((stack) => pick(stack, ['stackName', 'region', 'environment', 'lastModified', 'status']));
  const width = Math.max(...stacks.map((stack) => headingOf(stack).length));
  const lines = stacks.map((stack) => `${headingOf(stack).padEnd(width)}  ${describeStatus(stack)}`);
  printResult(options, { stacks }, lines.length > 0 ? lines : ['No stack is deployed.']);
}

type ShownState = Pick<StackState, 'resources' | 'outputs' | 'pendingDeletes' | 'outgoing'>;
type ShowOptions = GlobalOptions & EnvironmentOptions & { stackRegion?: string };

/** Properties are left out, because cdkd's records may hold a plaintext secret and this output ends up in logs. */
export async function showState(name: string, options: ShowOptions): Promise<void> {
  const session = await openSession(options);
  const { state, bucket, ...stack } = await findState(session, name, options);
  const condition = await statusOf({ ...stack, bucket });
  // No command reaches a region that only cdkd deploys to.
  const isReachable = stack.environment !== undefined || stack.region === session.backend.region;
  const advice = isReachable ? adviceOn(stack, condition) : undefined;
  const records = Object.entries(state.resources);
  const outputs = hideEncrypted(state.outputs);
  const describe = (
    logicalId: string,
    { resourceType, constructPath, physicalId }: ResourceRecord,
  ): ResourceSummary => ({
    logicalId,
    resourceType,
    constructPath,
    physicalId: hideEncrypted(physicalId),
  });
  const resources = records.map(([id, record]) => ({ ...describe(id, record), provisionedBy: layerOf(record) }));
  const pendingDeletes = (state.pendingDeletes ?? []).map(({ logicalId, record }) => describe(logicalId, record));
  const outgoing = state.outgoing?.map(({ from, to }) => ({
    from: `${from.stackName}:${from.logicalId}`,
    to: `${to.stackName}:${to.logicalId}`,
  }));
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? ['', title, ...lines] : []);
  printResult(options, { ...stack, status: condition.status, resources, pendingDeletes, outgoing, outputs }, [
    `Stack: ${headingOf(stack)}`,
    `Status: ${describeStatus(condition)}`,
    ...(advice ? [advice.text, advice.command + session.flags].map((line) => `  ${clean(line)}`) : []),
    ...records.flatMap(([logicalId, record]) => section(clean(logicalId), renderRecord(record))),
    ...section(
      'Still to be deleted:',
      pendingDeletes.map(
        (old) => `  ${clean(`${old.constructPath ?? old.logicalId} (${old.resourceType}) ${old.physicalId}`)}`,
      ),
    ),
    ...section('On its way to another stack:', outgoing?.map(({ from, to }) => `  ${clean(`${from} to ${to}`)}`) ?? []),
    ...section('Outputs:', renderOutputs(outputs)),
  ]);
}

/** Unless told where, this tries the home environment first, and then the only other that has the stack. */
async function findState(
  home: Connection,
  name: string,
  options: ShowOptions,
): Promise<PlacedStack & { state: ShownState }> {
  const { stackName, environment } = locateTyped(home, name, options);
  const { backend } = inEnvironment(home, environment);
  const region = options.stackRegion ?? backend.region;
  const here = { stackName, region, environment, bucket: backend.state };
  const state = await readListedState(backend.state, here);
  if (state) return { ...here, state };
  const isFirstDeploy = rootNameOf(stackName) === stackName && (await statusOf(here)).status === 'running';
  if (isFirstDeploy) return { ...here, state: { resources: {}, outputs: {} } };

  const deployed = (await listedStacks(backend)).filter(({ hasState }) => hasState);
  const elsewhere = deployed.filter((stack) => stack.stackName === stackName);
  const isOpen = name === stackName && !options.stackRegion && !options.environment;
  const only = isOpen && elsewhere.length === 1 ? elsewhere[0] : undefined;
  const onlyState = only && (await readListedState(only.bucket, only));
  if (only && onlyState) return { ...pick(only, ['stackName', 'region', 'environment', 'bucket']), state: onlyState };

  const names = deployed.map((stack) => stack.stackName);
  const flag = elsewhere.some((stack) => stack.environment) ? '--environment' : '--stack-region';
  const remedy =
    elsewhere.length > 0
      ? ` It is in ${elsewhere.map((stack) => stack.environment ?? stack.region).join(', ')}; choose with ${flag}.`
      : didYouMean(stackName, names) || ' `cdkplane state list` shows those that are.';
  throw new CdkplaneError('STACK_NOT_FOUND', `${stackName} is not deployed in ${environment ?? region}.${remedy}`);
}

function renderRecord({ resourceType, constructPath, physicalId, provisionedBy }: ResourceRecord): string[] {
  return [
    ...(constructPath ? [`  Path: ${clean(constructPath)}`] : []),
    `  Type: ${clean(resourceType)}`,
    `  PhysicalID: ${clean(hideEncrypted(physicalId))}`,
    `  ProvisionedBy: ${provisionedBy ?? '(sdk, legacy default)'}`,
  ];
}
