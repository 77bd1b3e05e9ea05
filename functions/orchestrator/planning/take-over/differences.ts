import { mapValues, omit } from 'es-toolkit/object';
import { type Json, type JsonObject, keysOf, own, same } from '../../../core/json';
import { NESTED_STACK } from '../../../core/resource-types';
import { CDK_METADATA, objectAt, resourcesOf } from '../../../providers/take-over/retained-template';

const MOST_LISTED = 10;

/** A nested template's URL has a hash of its content, which is compared by itself. */
function comparable(resource: JsonObject): Json | undefined {
  if (resource.Type === CDK_METADATA) return undefined;
  const properties = objectAt(resource, 'Properties');
  const Properties = resource.Type === NESTED_STACK ? omit(properties, ['TemplateURL']) : properties;
  return { ...omit(resource, ['Metadata']), Properties };
}

export function differingKeys(left: Record<string, unknown>, right: Record<string, unknown>): string[] {
  return keysOf(left, right).filter((key) => !same(own(left, key), own(right, key)));
}

/** The resources and other entries that the app adds, removes or writes differently. Both name our asset storage. */
export function templateDifferences(deployed: JsonObject, app: JsonObject): string[] {
  const inSection = (name: string): string[] =>
    differingKeys(objectAt(deployed, name), objectAt(app, name)).map((key) => `${name}.${key}`);
  const [before = {}, after = {}] = [deployed, app].map((one) => mapValues(resourcesOf(one), comparable));
  return [...differingKeys(before, after), ...['Parameters', 'Mappings', 'Conditions', 'Outputs'].flatMap(inSection)];
}

export function listed(names: readonly string[]): string {
  const more = names.length - MOST_LISTED;
  return names.slice(0, MOST_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
