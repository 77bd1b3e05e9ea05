import { isObject, type Json, type JsonObject, tryParseJson } from '../../../functions/core/json';

export type UpdateAction = 'Update:Modify' | 'Update:Replace' | 'Update:Delete';

function matches(patterns: Json | undefined, value: string): boolean {
  const asRegExp = (pattern: Json): RegExp => new RegExp(`^${String(pattern).replaceAll('*', '.*')}$`);
  return [patterns ?? []].flat().some((pattern) => asRegExp(pattern).test(value));
}

/** A stack with no policy allows everything. Of the conditions, only those on `ResourceType` exist. */
export function enforceStackPolicy(
  policy: string | undefined,
  action: UpdateAction,
  { logicalId, type }: { logicalId: string; type: string },
): void {
  const document = tryParseJson(policy ?? '');
  if (!isObject(document)) return;
  const resource = `LogicalResourceId/${logicalId}`;
  const applies = ({ Action, NotAction, Resource, NotResource, Condition }: JsonObject): boolean =>
    (NotAction ? !matches(NotAction, action) : matches(Action, action)) &&
    (NotResource ? !matches(NotResource, resource) : matches(Resource ?? '*', resource)) &&
    Object.values(isObject(Condition) ? Condition : {}).every((it) => isObject(it) && matches(it.ResourceType, type));
  const effects = [document.Statement ?? []]
    .flat()
    .filter(isObject)
    .filter(applies)
    .map(({ Effect }) => Effect);
  if (effects.includes('Allow') && !effects.includes('Deny')) return;
  throw new Error(`Action denied by stack policy: it does not allow [${action}] for resource [${resource}]`);
}
