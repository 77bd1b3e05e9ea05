import {
  CloudFormationClient,
  DescribeStackResourcesCommand,
  paginateListStackResources,
} from '@aws-sdk/client-cloudformation';
import { uniq } from 'es-toolkit/array';
import { attempt } from 'es-toolkit/util';
import pLimit from 'p-limit';
import { qualifiedName } from '../../../core/environment';
import { nameOf } from '../../../core/errors';
import type { Target } from '../../../core/target';
import {
  addressKey,
  allHolders,
  fullAddress,
  isSetting,
  nameClaimOf,
  nameInCommands,
  type ResourceToImport,
  type Run,
  sharedClaimIdsOf,
} from '../../../engine';
import type { Refusal } from '../../../protocol/change-set';
import { claimRuleOf } from '../../../resource-types/claims';
import { namespaceOf } from '../../../resource-types/names/unique';
import type { TypeRegistry } from '../../../resource-types/type-registry';
import { rootNameOf } from '../../../store/keys';
import type { ResourceRecord } from '../../../store/state';
import { cloudFormationStack } from '../lookups/cloudformation';
import { registryOf } from '../lookups/other-stacks';
import { cannotImport } from './import-refusal';
import { type ForeignRecord, isGlobal, type LivePlanning, otherRegions, recordsElsewhere } from './read-records';

/** CloudFormation throttles its reads at a few a second. */
const LOOKUPS_AT_ONCE = 3;

/** What two records have in common if they stand for one resource, or for one setting. */
function identitiesOf(types: TypeRegistry, record: ResourceRecord): string[] {
  const { resourceType } = record;
  if (isSetting(resourceType)) return sharedClaimIdsOf(types, record);
  const name = nameClaimOf(types, record);
  return [...types.owned(record).map((id) => `${namespaceOf(resourceType)} ${id}`), ...(name ? [name] : [])];
}

function asOwner({ spec }: Run, owner: ForeignRecord, imported: ResourceToImport): string {
  const from = fullAddress(owner);
  const root = qualifiedName({ stackName: rootNameOf(owner.stackName), environment: owner.environment });
  const move = `To move it here, deploy with --moves ${from}=${fullAddress(imported)}`;
  if (root === nameInCommands(spec)) return `it is ${from} already. ${move}`;
  const forget = `\`cdkplane state rm ${root} ${from}\``;
  const remedy = owner.environment === spec.environmentUri ? `${move} and both stacks, or first run` : 'First run';
  return `the stack ${root} has it as ${from}. ${remedy} ${forget}`;
}

/** By `addressKey`, why each import that one of our records stands for is refused. */
async function ownedByUs(planning: LivePlanning, imports: readonly ResourceToImport[]): Promise<Map<string, string>> {
  const { context, run } = planning;
  const namespaces = new Set(imports.map(({ record }) => namespaceOf(record.resourceType)));
  const hasSettings = imports.some(({ record }) => isSetting(record.resourceType));
  const mayOverlap = ({ record: { resourceType } }: ResourceToImport): boolean =>
    namespaces.has(namespaceOf(resourceType)) ||
    (hasSettings && claimRuleOf(resourceType) !== undefined && isSetting(resourceType));
  const own = [...allHolders(run)].map((holder) => ({ ...holder, environment: run.spec.environmentUri }));
  const holders = [...own, ...(await recordsElsewhere(planning, imports))].filter(mayOverlap);
  const types = await registryOf(context, run.spec, uniq(holders.map(({ record }) => record.resourceType)));
  const owners = new Map(holders.flatMap((holder) => identitiesOf(types, holder.record).map((id) => [id, holder])));

  const problems = new Map<string, string>();
  const seen = new Map<string, ResourceToImport>();
  for (const imported of imports) {
    for (const id of uniq(identitiesOf(run.types, imported.record))) {
      const [owner, twin] = [owners.get(id), seen.get(id)];
      if (owner) problems.set(addressKey(imported), asOwner(run, owner, imported));
      else if (twin) problems.set(addressKey(imported), `${fullAddress(twin)} imports the same resource. Keep one`);
      seen.set(id, imported);
    }
  }
  return problems;
}

/** CloudFormation also answers for a stack that is deleted, and for a resource of another type with the same id. */
async function cloudFormationOwner(target: Target, type: string, id: string): Promise<string | undefined> {
  const client = target.client(CloudFormationClient);
  const reply = await client.send(new DescribeStackResourcesCommand({ PhysicalResourceId: id })).catch((error) => {
    if (nameOf(error) === 'ValidationError') return undefined;
    throw error;
  });
  const stackId = reply?.StackResources?.[0]?.StackId;
  const stack = stackId === undefined ? undefined : await cloudFormationStack(target, stackId);
  if (!stack) return undefined;
  // The first reply stops at 100 resources.
  for await (const page of paginateListStackResources({ client }, { StackName: stackId })) {
    const owns = page.StackResourceSummaries?.some(
      ({ PhysicalResourceId, ResourceType = '', ResourceStatus = '' }) =>
        PhysicalResourceId === id &&
        namespaceOf(ResourceType) === namespaceOf(type) &&
        !['DELETE_COMPLETE', 'DELETE_SKIPPED'].includes(ResourceStatus),
    );
    if (owns) return stack.StackName;
  }
  return undefined;
}

async function ownedByCloudFormation(
  { context, run }: LivePlanning,
  record: ResourceRecord,
): Promise<string | undefined> {
  // CloudFormation's physical id is usually what `Ref` gives.
  const [, ref] = attempt(() => run.types.ref(record));
  const ids = uniq([record.physicalId, ref ?? record.physicalId]);
  const targets = [context, ...(isGlobal({ record }) ? otherRegions(context) : [])].map(({ target }) => target);
  for (const [target, id] of targets.flatMap((one) => ids.map((each) => [one, each] as const))) {
    const stackName = await cloudFormationOwner(target, record.resourceType, id);
    if (stackName === undefined) continue;
    return (
      `the CloudFormation stack ${stackName} in ${target.environment.region} has it. Take over that whole stack with --from-cloud-formation, ` +
      'or first remove the resource from it with the DeletionPolicy Retain'
    );
  }
  return undefined;
}

/** Refuses each import that a stack has already, since either stack could then delete it. */
export async function checkOwners(planning: LivePlanning): Promise<Refusal[]> {
  const imports = Object.values(planning.run.spec.toImport ?? {});
  const ours = await ownedByUs(planning, imports);
  const check = async (imported: ResourceToImport): Promise<Refusal[]> => {
    const problem = ours.get(addressKey(imported)) ?? (await ownedByCloudFormation(planning, imported.record));
    return problem === undefined ? [] : [cannotImport(imported, problem)];
  };
  const limit = pLimit(LOOKUPS_AT_ONCE);
  return (await Promise.all(imports.map((imported) => limit(check, imported)))).flat();
}
