import { difference, uniq } from 'es-toolkit/array';
import { pick } from 'es-toolkit/object';
import { type JsonObject, own, same } from '../../functions/core/json';
import type { Provisioner } from './provisioner';
import { inDependencyOrder, resolve, tagged } from './resolve';
import type { Stack, StackResource } from './stack';
import { entriesOf, type Submission } from './submission';
import { type Input, validationError } from './wire';

const MOST_RESOURCES = 200;

interface Wanted {
  type: string;
  identifier: Record<string, string>;
}

/** By logical id. */
export type ResourcesToImport = Map<string, Wanted>;

export function resourcesToImportIn(input: Input): ResourcesToImport {
  const entries = input.list('ResourcesToImport').map(({ LogicalResourceId = '', ResourceType = '' }, index) => {
    const identifier = input.map(`ResourcesToImport.member.${index + 1}.ResourceIdentifier`);
    return [LogicalResourceId, { type: ResourceType, identifier }] as const;
  });
  if (entries.length === 0) throw validationError('Must Provide at least one resource to import');
  if (entries.length <= MOST_RESOURCES) return new Map(entries);
  throw validationError(
    "1 validation error detected: Value at 'resourcesToImport' failed to satisfy constraint: " +
      `Member must have length less than or equal to ${MOST_RESOURCES}`,
  );
}

function refuse(names: string[], message: (list: string) => string): void {
  if (names.length > 0) throw validationError(message(`[${uniq(names).join(', ')}]`));
}

/** An import may add the resources that it names, and change nothing else. */
export async function checkImport(
  stack: Stack,
  submission: Submission,
  wanted: ResourcesToImport,
  provisioner: Provisioner,
): Promise<void> {
  const { resources } = submission.compiled;
  const [ids, held] = [[...wanted.keys()], [...stack.resources.keys()]];
  const strangers = ids.filter((id) => own(resources, id)?.type !== wanted.get(id)?.type || held.includes(id));
  refuse(strangers, (list) => `The logical resource ids ${list} in ResourceToImport are not new in the template.`);
  for (const { type, identifier } of wanted.values()) {
    const names = await provisioner.identifiersOf(type);
    if (!names) throw validationError(`ResourceTypes [${type}] are not supported for Import`);
    if (same(Object.keys(identifier).sort(), names.toSorted())) continue;
    throw validationError(`Invalid resource identifier for resource type ${type}. Expected [${names.join(', ')}]`);
  }
  refuse(
    ids.filter((id) => !own(resources, id)?.deletionPolicy),
    (list) => `The following resources to import ${list} must have DeletionPolicy attribute specified in the template.`,
  );
  refuse(
    difference(Object.keys(resources), [...ids, ...held]),
    (list) => `Resources ${list} is missing from ResourceToImport list`,
  );
  const before = stack.submission;
  refuse(
    held.filter((id) => !same(own(resources, id), stack.resources.get(id)?.definition)),
    (list) =>
      `You have modified resources ${list} in your template that are not being imported. ` +
      'Update, create or delete operations cannot be executed during import operations.',
  );
  const changes = {
    Outputs: !same(entriesOf(before?.body ?? {}, 'Outputs'), entriesOf(submission.body, 'Outputs')),
    RoleArn: before?.roleArn !== submission.roleArn,
    Tags: !same(before?.tags ?? {}, submission.tags),
  };
  refuse(
    Object.entries(changes).flatMap(([name, isChanged]) => (isChanged ? name : [])),
    (list) => `As part of the import operation, you cannot modify or add ${list}`,
  );
}

/** Reads each resource, and throws if one is missing, belongs to a stack, or is not the one that the template names. */
export async function findResources(
  stack: Stack,
  { compiled, tags }: Submission,
  wanted: ResourcesToImport,
  { provisioner, all }: { provisioner: Provisioner; all: readonly Stack[] },
): Promise<StackResource[]> {
  const resources = new Map(stack.resources);
  for (const [logicalId, definition] of inDependencyOrder(compiled)) {
    const { type, identifier } = wanted.get(logicalId) ?? {};
    if (!type || !identifier) continue;
    const untagged = (await resolve(definition.properties, resources, provisioner)) as JsonObject;
    const names = (await provisioner.identifiersOf(type)) ?? [];
    const id = names.map((name) => identifier[name]).join('|');
    const [name] = names;
    const declaredName = names.length === 1 && name ? own(untagged, name) : undefined;
    if (declaredName !== undefined && declaredName !== id) {
      throw new Error(`The Identifier [${name}] of ${logicalId} does not match the value in the template.`);
    }
    const declared = await tagged(type, untagged, tags);
    const found = await provisioner.find(type, id, declared, { stack, logicalId });
    if (!found) throw new Error(`Resource of type '${type}' with identifier '${id}' was not found.`);
    const identity = (resource: typeof found): object => pick(resource, ['type', 'physicalId', 'ref']);
    const holds = (held: Map<string, StackResource>): boolean =>
      // The parts of a longer identifier are not all in a resource's id, so only its create can tell it from another.
      names.length === 1 && [...held.values()].some((other) => same(identity(other), identity(found)));
    const holder = holds(resources) ? stack : all.find((other) => holds(other.resources));
    if (holder) throw new Error(`${id} already exists in stack ${holder.id}`);
    resources.set(logicalId, { ...found, logicalId, definition });
  }
  return [...resources.values()].filter(({ logicalId }) => wanted.has(logicalId));
}
