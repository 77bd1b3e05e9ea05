import { omit, pick } from 'es-toolkit/object';
import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { didYouMean } from '../../core/suggest';
import { addressesOf, fullAddress } from '../../engine';
import { type RunOptions, runOptionsSchema } from '../../protocol/input';
import { objectAt, resourcesOf } from '../../providers/take-over/retained-template';
import { type Connection, inEnvironment } from '../../store/backend';
import { rootNameOf } from '../../store/keys';
import { readState } from '../../store/state';
import { isDeployed } from '../planning/first-deploy';
import { cloudFormationStack } from '../planning/lookups/cloudformation';
import type { StackRequest } from '../planning/request';
import { type DeployedStack, type Import, importsFrom, readTree } from '../planning/take-over/deployed-tree';

interface Candidate {
  request: StackRequest;
  /** Empty when no other stack's order or option depends on it, or when CloudFormation is already deleting it. */
  tree: DeployedStack[];
  imports: Import[];
}

/** Those that say what to do to a resource are for the next deploy. */
function takeOverOptions(options: RunOptions): RunOptions {
  const kept = ['caller', 'gitCommit', 'message', 'requireApproval', 'resourceTimeoutSeconds'] as const;
  return runOptionsSchema.parse({
    ...pick(options, [...kept, 'fromCloudFormation', 'ignoreOtherPrefixes', 'preferSdkRoute']),
    ignoreCloudFormation: true,
  });
}

async function candidateFor(
  { backend, target }: Connection,
  request: StackRequest,
  readsTree: boolean,
): Promise<Candidate[]> {
  const { stackName } = request;
  const state = (await readState(backend.state, { stackName, region: backend.region }))?.state;
  const unfinishedId = state?.isInCloudFormation ? state.cloudFormationStackId : undefined;
  if (isDeployed(state) && !unfinishedId) return [];
  const stack = await cloudFormationStack(target, unfinishedId ?? stackName);
  if (!stack && !unfinishedId) return [];
  const isReadable = readsTree && stack?.StackStatus?.startsWith('DELETE_') === false;
  const tree = isReadable && stack?.StackId ? await readTree(target, stackName, stack.StackId) : [];
  return [{ request, tree, imports: await importsFrom(target, tree) }];
}

/** What the candidates of one environment import from each other, with our name for each importer. */
function importsAmong(candidates: readonly Candidate[]): (Import & { stackName: string })[] {
  const stacks = candidates.flatMap(({ tree }) => tree);
  return candidates
    .flatMap(({ imports }) => imports)
    .flatMap((found) => {
      const importer = stacks.find(({ description }) => description.StackName === found.importer);
      return importer ? [{ ...found, stackName: importer.stackName }] : [];
    });
}

/** With a take-over, `import` corrects the id of a resource that CloudFormation has. */
function givenIdsOf(given: Record<string, string>, stacks: readonly DeployedStack[]): Record<string, string> {
  const resources = stacks.flatMap(({ stackName, template }) =>
    Object.entries(resourcesOf(template)).map(([logicalId, resource]) => {
      const path = objectAt(resource, 'Metadata')['aws:cdk:path'];
      return { stackName, logicalId, constructPath: typeof path === 'string' ? path : undefined };
    }),
  );
  const entries = Object.entries(given).map(([address, physicalId]) => {
    const [named, ...others] = resources.filter((resource) => addressesOf(resource).includes(address));
    if (named && others.length === 0) return [fullAddress(named), physicalId];
    const problem = named
      ? `which is ambiguous. Use one of ${[named, ...others].map(fullAddress).join(', ')}.`
      : `which is not in CloudFormation's stack.${didYouMean(address, resources.flatMap(addressesOf))}`;
    throw new CdkplaneError('INVALID_INPUT', `"import" names ${address}, ${problem}`);
  });
  return Object.fromEntries(entries);
}

/**
 * The requests of an execution that takes stacks over, or `undefined` if none of them is CloudFormation's. It deploys
 * none of the others. A stack comes after those that import from it, because CloudFormation deletes no export in use.
 */
export async function takeOverRequests(
  connection: Connection,
  all: readonly StackRequest[],
): Promise<{ requests: StackRequest[]; dependencies: Map<string, string[]> } | undefined> {
  const given = all[0]?.options.import ?? {};
  const readsTrees = all.length > 1 || Object.keys(given).length > 0;
  const candidates: Candidate[] = [];
  for (const request of all) {
    candidates.push(...(await candidateFor(inEnvironment(connection, request.environment), request, readsTrees)));
  }
  if (candidates.length === 0) return undefined;

  const stacks = candidates.flatMap(({ tree }) => tree);
  const givenIds = stacks.length > 0 ? givenIdsOf(given, stacks) : {};
  const leftOut = all.filter((one) => !candidates.some(({ request }) => request === one)).map(qualifiedName);
  const dependencies = new Map<string, string[]>();
  const requests = candidates.map(({ request }): StackRequest => {
    const { stackName: root, environment } = request;
    const among = importsAmong(candidates.filter((other) => other.request.environment === environment));
    const exported = among.filter(({ sourceStack }) => rootNameOf(sourceStack) === root);
    const imported = among.filter(({ stackName }) => rootNameOf(stackName) === root);
    const consumers = exported.map(({ stackName }) => qualifiedName({ stackName: rootNameOf(stackName), environment }));
    dependencies.set(qualifiedName(request), consumers);
    const takeOver = {
      givenIds,
      earlierStacks: exported.map(({ importer }) => importer),
      imports: imported.map((one) => omit(one, ['importer'])),
      leftOut,
    };
    return { ...request, options: takeOverOptions(request.options), takeOver };
  });
  return { requests, dependencies };
}
