import type { Change } from '../protocol/change-set';
import { visible } from './text';

type Named = Pick<Change, 'logicalId' | 'stackName' | 'constructPath'>;

/** A stack in a stage is named after the steps of its path. Any other stack is taken to be the first step. */
function withoutStack(steps: readonly string[], rootName: string): string[] {
  const last = steps.findIndex((_, index) => steps.slice(0, index + 1).join('-') === rootName);
  return steps.slice(Math.max(last, 0) + 1);
}

/** A resource's path within its root stack, as `cdk diff` shortens it. Without a path, its logical id stands in. */
export function nameOf({ logicalId, stackName = '', constructPath = '' }: Named, rootName: string): string {
  const steps = withoutStack(constructPath.split('/').filter(Boolean), rootName);
  if (steps.length > 1 && /^(Resource|Default)$/.test(steps.at(-1) ?? '')) steps.pop();
  return visible((steps.length > 0 ? steps : [...stackName.split('~').slice(1), logicalId]).join('/'));
}

/** The name, followed by the type and by the logical id where that is not the name already. */
export function titleOf(change: Named & Pick<Change, 'resourceType'>, rootName: string): string {
  const name = nameOf(change, rootName);
  const id = visible(change.logicalId);
  return `${name} (${visible(change.resourceType)}${`/${name}`.endsWith(`/${id}`) ? '' : `, ${id}`})`;
}
