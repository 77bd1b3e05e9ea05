import { CdkplaneError } from '../../../core/errors';
import { own } from '../../../core/json';
import { isCustomResource, NESTED_STACK } from '../../../core/resource-types';
import { didYouMean } from '../../../core/suggest';
import { addressableIn, addressesOf, fullAddress, type Run, stateOf } from '../../../engine';
import type { ExportedResource, Obstacle } from '../../../protocol/export';
import type { ResourceAddress } from '../../../protocol/operation';
import { effectOfCreatingAgain } from '../../../resource-types/export';
import { identifierParts } from '../../../resource-types/ref';
import { layerOf, type ResourceRecord } from '../../../store/state';

/** By type, the properties that CloudFormation imports a resource by. A type that it cannot import is absent. */
export type IdentifierNames = ReadonlyMap<string, readonly string[]>;

export interface Recorded extends ResourceAddress {
  record: ResourceRecord;
}

/** How one resource gets into CloudFormation's stack. */
export interface Transfer extends Recorded, Pick<ExportedResource, 'action' | 'note'> {
  /** A nested stack has none yet. */
  identifier?: Record<string, string>;
  /** It is created anew only because the input says so, and its id and attributes may change. */
  isAsked?: boolean;
}

/** Every record of the stacks. Within a stack, each comes after those that it depends on. */
export function recordsInOrder(run: Run): Recorded[] {
  return Object.entries(run.spec.stacks).flatMap(([stackName, { resources }]) => {
    const ordered = new Set<string>();
    const visit = (logicalId: string): void => {
      if (ordered.has(logicalId)) return;
      own(resources, logicalId)?.dependencies.forEach(visit);
      ordered.add(logicalId);
    };
    Object.keys(resources).forEach(visit);
    return [...ordered].flatMap((logicalId) => {
      const record = own(stateOf(run, stackName)?.resources, logicalId);
      return record ? { stackName, logicalId, record } : [];
    });
  });
}

function identifierOf(run: Run, record: ResourceRecord, names: readonly string[]): Record<string, string> | undefined {
  const { physicalId, attributes, properties } = run.types.existingOn('cc-api', record);
  const parts = identifierParts(run.types.get(record.resourceType), physicalId);
  const identifier: Record<string, string> = {};
  for (const name of names) {
    const spelled = own(parts, name) ?? own(attributes, name) ?? own(properties, name);
    const value = spelled ?? (names.length === 1 ? run.types.ref(record) : undefined);
    if (value === undefined || typeof value === 'object') return undefined;
    identifier[name] = String(value);
  }
  return identifier;
}

/** Why CloudFormation cannot import a resource, and what becomes of it if CloudFormation creates another. */
function whyNot({ resourceType, physicalId, ...rest }: ResourceRecord, names?: readonly string[]): [string, string] {
  if (isCustomResource(resourceType)) {
    return [
      'CloudFormation imports no custom resource',
      'Its handler is sent a Create, and no Delete for the old one.',
    ];
  }
  if (rest.provisionedBy === 'cloudformation') {
    return ['a helper stack holds it', `A second one is created. The old one stays in the stack ${physicalId}.`];
  }
  const reason = names
    ? `its record lacks ${names.join(' or ')}, by which CloudFormation imports it`
    : 'CloudFormation cannot import this type';
  return [reason, `A second one is created, which fails if it needs the same name. ${physicalId} is left in AWS.`];
}

/** The full addresses that `recreate` names. */
function namedIn(run: Run, records: readonly Recorded[], recreate: readonly string[]): string[] {
  const forms = records.map((address) => ({ address, forms: addressesOf(addressableIn(run, address)) }));
  return recreate.map((given) => {
    const [found, ...others] = forms.filter((one) => one.forms.includes(given)).map((one) => fullAddress(one.address));
    if (found && others.length === 0) return found;
    const problem = found
      ? `is ambiguous. Name one of ${[found, ...others].join(', ')}.`
      : `is no resource of ${run.spec.stackName}.${didYouMean(
          given,
          records.map(({ logicalId }) => logicalId),
        )}`;
    throw new CdkplaneError('INVALID_INPUT', `"recreate": ${JSON.stringify(given.slice(0, 300))} ${problem}`);
  });
}

/** Decides for each resource whether it is imported or created again. The others are obstacles. */
export function chooseTransfers(
  run: Run,
  identifierNames: IdentifierNames,
  recreate: readonly string[],
): { transfers: Transfer[]; obstacles: Obstacle[] } {
  const records = recordsInOrder(run);
  const asked = namedIn(run, records, recreate);
  const [transfers, obstacles]: [Transfer[], Obstacle[]] = [[], []];
  for (const recorded of records) {
    const { stackName, logicalId, record } = recorded;
    const [type, address] = [record.resourceType, fullAddress(recorded)];
    const names = layerOf(record) === 'cloudformation' ? undefined : identifierNames.get(type);
    const identifier = names && identifierOf(run, record, names);
    const harmless = effectOfCreatingAgain(type, record.properties);
    const [reason, effect] = whyNot(record, names);
    if (identifier || type === NESTED_STACK) {
      if (asked.includes(address)) {
        throw new CdkplaneError('INVALID_INPUT', `"recreate": ${address} can be imported as it is. Leave it out.`);
      }
      transfers.push({ ...recorded, action: 'IMPORT', identifier });
    } else if (harmless) {
      transfers.push({ ...recorded, action: 'CREATE', note: harmless });
    } else if (asked.includes(address)) {
      transfers.push({ ...recorded, action: 'CREATE', note: effect, isAsked: true });
    } else {
      const message =
        `${logicalId} (${type}) cannot be imported: ${reason}. To have CloudFormation create it anew, pass ` +
        `--recreate ${address}. ${effect} Or deploy the stack without it, export, and add it again with CloudFormation.`;
      obstacles.push({ code: 'EXPORT_FAILED', message, stackName, logicalId });
    }
  }
  return { transfers, obstacles };
}
