import { uniqBy } from 'es-toolkit/array';
import { memoize } from 'es-toolkit/function';
import { parseS3Location } from '../../assembly/s3-location';
import { type Environment, qualifiedName, type StackLocation } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { parseInput } from '../../core/input';
import { assertOptionsAgree } from '../../engine';
import type { Command, DeployInput } from '../../protocol/input';
import { deployInput, destroyInput, rollbackInput, runOptionsSchema } from '../../protocol/input';
import { openCipher } from '../../secrets/encryption';
import { readAssetStorage } from '../../store/asset-storage';
import { type AssetStorage, type Backend, inEnvironment } from '../../store/backend';
import { locate, sourceRootOf } from '../../store/environments/locate';
import type { PlanningContext } from '../planning/prepare-run';
import type { DeploySource, StackRequest } from '../planning/request';
import { StackTree } from '../planning/stack-tree';
import { readPlanRequests } from './apply-plan';
import { withImpliedOrder } from './implied-order';
import { arrange, type Dependencies } from './order';
import { assignParameters, encryptParameters } from './parameters';
import { readSources } from './sources';
import { assertRootStackName, namesIn } from './stack-names';

export interface Requests {
  /** Each wave's stacks depend only on those of earlier waves. */
  waves: StackRequest[][];
  dependencies: Dependencies;
  dryRun: boolean;
  lockTimeoutSeconds: number;
  concurrency?: number;
}

function uploadOf(input: DeployInput, { assets }: DeploySource, environment: Environment): StackRequest['upload'] {
  if (input.templateUrl !== undefined) return parseS3Location(input.templateUrl, environment);
  return input.assembly === undefined ? undefined : assets?.source;
}

/** Gives the asset storage that each environment's marker names, and reads each marker once. */
function markers({ environments }: Backend): (environment: string | undefined) => Promise<AssetStorage | undefined> {
  return memoize((environment: string | undefined) => readAssetStorage(environments.connect(environment).backend));
}

async function deployRequests(context: PlanningContext, raw: unknown): Promise<Requests> {
  const { backend, settings } = context;
  const input = parseInput(deployInput, raw);
  const { planId } = input;
  if (planId !== undefined)
    return { ...input, ...(await readPlanRequests(context, 'deploy', { ...input, planId }, raw)) };
  const options = runOptionsSchema.parse(input);
  assertOptionsAgree(options);
  const markedIn = markers(backend);
  const storageOf = async ({ environment, defaultAssetStorage }: Backend): Promise<AssetStorage> =>
    (await markedIn(environment)) ?? defaultAssetStorage;
  const fallback = inEnvironment(context, input.environment);
  // Most stacks are in this environment, so its marker is read beside the source.
  const [stacks] = await Promise.all([readSources(fallback, input, storageOf), storageOf(fallback.backend)]);
  const marked = await Promise.all(stacks.map(({ environment }) => markedIn(environment)));
  assignParameters(stacks, input.parameters);
  await encryptParameters(stacks, () =>
    openCipher({
      region: backend.homeRegion,
      keyArn: settings.encryptionKeyArn,
      documents: [],
      durable: !input.dryRun,
      given: context.givenSecrets,
    }),
  );

  const requests = stacks.map(
    ({ stackName, environment, aliases, dependencies: _dependencies, inherited, ...deploy }, index): StackRequest => ({
      command: 'deploy',
      stackName,
      environment,
      options: { ...options, ...inherited?.options },
      markedStorage: marked[index],
      optionsChecked: stacks.length > 1,
      deploy: {
        ...deploy,
        parameters: { ...inherited?.parameters, ...deploy.parameters },
        tags: input.tags ?? deploy.tags,
      },
      aliases,
      upload: uploadOf(input, deploy, context.target.environment),
    }),
  );
  const takeOver =
    input.fromCloudFormation && (await (await import('../take-over/requests')).takeOverRequests(context, requests));
  if (takeOver)
    return { ...input, dependencies: takeOver.dependencies, waves: arrange(takeOver.requests, takeOver.dependencies) };
  const dependencies = withImpliedOrder(stacks, backend.environments.home.target.environment);
  return { ...input, dependencies, waves: arrange(requests, dependencies) };
}

/** Each stack, and those that must be destroyed before it because they read from it or depend on it. */
async function readersOf({ environments }: Backend, stacks: readonly StackLocation[]): Promise<Map<string, string[]>> {
  const readers = new Map(stacks.map((stack): [string, string[]] => [qualifiedName(stack), []]));
  const sourcesOf = async ({ stackName, environment }: StackLocation): Promise<string[]> => {
    const { backend } = environments.connect(environment);
    const tree = new StackTree(backend, stackName);
    await tree.load();
    return tree.states.flatMap(({ imports = [], outputReads = [], stackDependencies = [] }) => [
      ...[...imports, ...outputReads].map((source) => sourceRootOf(backend, source)),
      ...stackDependencies.map((name) => qualifiedName(locate(backend, name))),
    ]);
  };
  const sources = stacks.length > 1 ? await Promise.all(stacks.map(sourcesOf)) : [];
  for (const [index, stack] of stacks.entries()) {
    for (const source of sources[index] ?? []) readers.get(source)?.push(qualifiedName(stack));
  }
  return readers;
}

async function storedStackRequests(
  context: PlanningContext,
  command: Exclude<Command, 'deploy'>,
  raw: unknown,
): Promise<Requests> {
  const { backend } = context;
  const input = command === 'rollback' ? parseInput(rollbackInput, raw) : parseInput(destroyInput, raw);
  const planId = 'planId' in input ? input.planId : undefined;
  if (planId !== undefined)
    return { ...input, ...(await readPlanRequests(context, 'destroy', { ...input, planId }, raw)) };
  const names = namesIn(input);
  if (names.length === 0) throw new CdkplaneError('INVALID_INPUT', '"stackName" is missing. Add it to the input.');
  const fallback = inEnvironment(context, input.environment).backend;
  const stacks = uniqBy(
    names.map((name) => locate(fallback, name)),
    qualifiedName,
  );
  for (const { stackName } of stacks) assertRootStackName(stackName);
  const markedIn = markers(backend);
  const [marked, readers] = await Promise.all([
    Promise.all(stacks.map(({ environment }) => markedIn(environment))),
    readersOf(backend, stacks),
  ]);
  const options = runOptionsSchema.parse(input);
  const forgets = options.forget.length > 0;
  if (forgets && (stacks.length > 1 || options.purgeEvents || options.retain.length > 0)) {
    const problem = '"forget" takes one stack and destroys nothing, so it does not go with "retain" or "purgeEvents".';
    throw new CdkplaneError('INVALID_INPUT', `${problem} Give only "stackName" beside it.`);
  }
  const requests = stacks.map((stack, index) => ({
    command: forgets ? ('forget' as const) : command,
    ...stack,
    options,
    markedStorage: marked[index],
    optionsChecked: stacks.length > 1,
  }));
  return { ...input, dependencies: readers, waves: arrange(requests, readers) };
}

/** Checks an execution's input, and turns it into one request for each root stack. */
export function readRequests(context: PlanningContext, command: Command, input: unknown): Promise<Requests> {
  return command === 'deploy' ? deployRequests(context, input) : storedStackRequests(context, command, input);
}
