import { omit } from 'es-toolkit/object';
import { CdkplaneError } from '../../core/errors';
import { isObject, type Json, type JsonObject, own } from '../../core/json';
import { isCustomResource } from '../../core/resource-types';
import { holdsUnknown, UNKNOWN } from '../../core/unknown';
import { holdsMasked } from '../../protocol/masked';
import type { ResourceAddress } from '../../protocol/operation';
import { blankProperties } from '../../resource-types/blanks';
import { withPathsOf } from '../../resource-types/compare';
import { exposedValue, isExposedProperty } from '../../resource-types/exposed-properties';
import { isUniqueAttribute } from '../../resource-types/stable-attributes';
import { parentAddress } from '../../store/keys';
import type { ResourceRecord } from '../../store/state';
import { evaluate, evaluateProperties } from '../../template/evaluate';
import type { Expression, Scope } from '../../template/model';
import type { Evaluated, Unknown } from '../model/diagnostics';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import type { PlannedResource } from '../model/run-spec';
import type { Step } from '../model/step';
import { fullAddress } from '../state/addresses';
import { referencedRecord } from '../state/unstable';
import { isSameAddress, recordOf } from '../state/working-state';
import { withBootstrapAssets } from './bootstrap-assets';
import { spelledAsRecorded } from './numbers';
import { withSsmValues } from './ssm-references';
import { type Tags, tagsInList, withStackTags } from './stack-tags';

/** As CloudFormation hands a value to a nested stack. */
export function asParameter(value: Json): string {
  if (holdsUnknown(value)) return UNKNOWN;
  if (Array.isArray(value)) return value.map(asParameter).join(',');
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** Notes why a value is missing, and gives what stands in for it. */
function unknown(unknowns: Unknown[], why: Unknown): string {
  unknowns.push(why);
  return UNKNOWN;
}

/** A masked value is not read from AWS either, because it would then be stored in clear. */
function unlessMasked<T extends Json>(value: T, address: ResourceAddress, record: ResourceRecord, name: string): T {
  if (!holdsMasked(value)) return value;
  const remedy = isCustomResource(record.resourceType)
    ? `Change one of its properties so that its handler returns the value again, or pass recreate: ${fullAddress(address)}.`
    : 'Refer to the NoEcho parameter that the value comes from instead.';
  throw new CdkplaneError(
    'VALUE_MASKED',
    `The state holds only a mask for ${name} of ${address.logicalId} (noEchoAttributeNames). ${remedy}`,
  );
}

function attributeOf(run: Run, address: ResourceAddress, name: string, unknowns: Unknown[]): Json {
  const record = referencedRecord(run, address);
  if (!record) return unknown(unknowns, { kind: 'resource' });
  const info = run.types.get(record.resourceType);
  const declared = isExposedProperty(info, name) ? exposedValue(record.properties, name) : undefined;
  if (declared !== undefined) return unlessMasked(declared, address, record, name);
  if (record.physicalId === UNKNOWN) {
    // A new resource is sure to have new ids, but may well share a zone or a value with the one that it replaces.
    return isUniqueAttribute(info, name) ? UNKNOWN : unknown(unknowns, { kind: 'resource' });
  }
  const value = own(record.attributes, name);
  if (value !== undefined) return unlessMasked(value, address, record, name);
  const remedy = isCustomResource(record.resourceType)
    ? 'Its handler must return it in Data.'
    : 'Check that the resource is set up to have it.';
  const message = `${address.logicalId} (${record.resourceType}) has no attribute ${name}. ${remedy}`;
  return unknown(unknowns, { kind: 'attribute', address, record, refusal: { code: 'ATTRIBUTE_UNAVAILABLE', message } });
}

function refOf(run: Run, address: ResourceAddress, unknowns: Unknown[]): string {
  const record = referencedRecord(run, address);
  if (!record) return unknown(unknowns, { kind: 'resource' });
  let value: string;
  try {
    value = run.types.ref(record);
  } catch (error) {
    // On Cloud Control, `Ref` may be made of attributes that the record lacks.
    if (!(error instanceof CdkplaneError)) throw error;
    return unknown(unknowns, { kind: 'attribute', address, record, refusal: error.toFailure() });
  }
  return unlessMasked(value, address, record, 'Ref');
}

/** One stack's resources as they stand at this point of the run. What it cannot answer is added to `unknowns`. */
export function scopeOf(run: Run, stackName: string, unknowns: Unknown[]): Scope {
  return {
    ref: (logicalId) => refOf(run, { stackName, logicalId }, unknowns),
    attribute: (logicalId, name) => attributeOf(run, { stackName, logicalId }, name, unknowns),
    parameter(name) {
      const parent = parentAddress(stackName);
      const given = parent && plannedResource(run, parent)?.properties.Parameters;
      const expression = isObject(given) ? own(given, name) : undefined;
      const value =
        parent && expression !== undefined ? evaluate(expression, scopeOf(run, parent.stackName, unknowns)) : undefined;
      return asParameter(value ?? '');
    },
    imported(exportName) {
      for (const [exporter, { outputs }] of Object.entries(run.spec.stacks)) {
        const output = Object.values(outputs).find((candidate) => candidate.exportName === exportName);
        if (output) return resolveOutput(run, exporter, output.value, unknowns) ?? '';
      }
      throw new CdkplaneError('INTERNAL_ERROR', `The plan has no export ${exportName}.`);
    },
  };
}

/** A nested stack has its parent's tags, and those of the resource that stands for it. */
function tagsOf(run: Run, stackName: string, unknowns: Unknown[]): Tags {
  const parent = parentAddress(stackName);
  if (!parent) return run.spec.tags ?? {};
  const declared = evaluate(
    plannedResource(run, parent)?.properties.Tags ?? [],
    scopeOf(run, parent.stackName, unknowns),
  );
  return { ...tagsOf(run, parent.stackName, unknowns), ...tagsInList(declared) };
}

/** What counts as not set must not differ from the record, which an earlier release may have written with it. */
function withoutIgnored(run: Run, address: ResourceAddress, resource: PlannedResource, given: JsonObject): JsonObject {
  const record = recordOf(run, address);
  const recorded = record?.resourceType === resource.type ? record.properties : {};
  const blank = blankProperties(run.types.get(resource.type), given).filter((name) => own(recorded, name) !== '');
  const set = withPathsOf(recorded, omit(given, blank), resource.ignoredProperties ?? []);
  return withBootstrapAssets(run, address, resource.type, spelledAsRecorded(run, address.stackName, recorded, set));
}

export function resolveProperties(
  run: Run,
  address: ResourceAddress,
  resource: PlannedResource,
): Evaluated<JsonObject> {
  const unknowns: Unknown[] = [];
  const place = `Resources.${address.logicalId}.Properties`;
  const declared = evaluateProperties(resource.properties, scopeOf(run, address.stackName, unknowns), place);
  const tagged = withStackTags(declared, run.types.get(resource.type), tagsOf(run, address.stackName, unknowns));
  const isOwner = (step: Step): boolean => ['apply', 'enter'].includes(step.kind) && isSameAddress(step, address);
  const resolved = withSsmValues(run, tagged, resource.properties, isOwner, unknowns);
  return { value: withoutIgnored(run, address, resource, resolved), unknowns };
}

/** The value of one of a stack's outputs. `undefined` is `AWS::NoValue`. */
export function resolveOutput(
  run: Run,
  stackName: string,
  expression: Expression,
  unknowns: Unknown[],
): Json | undefined {
  const value = evaluate(expression, scopeOf(run, stackName, unknowns));
  const parent = parentAddress(stackName);
  const isOwner = (step: Step): boolean =>
    parent ? step.kind === 'leave' && isSameAddress(step, parent) : step.kind === 'outputs';
  return value && withSsmValues(run, value, expression, isOwner, unknowns);
}
