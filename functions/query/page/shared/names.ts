import { nameOf } from '../../../review/names';
import { visible } from '../../../review/text';

export interface Named {
  stackName?: string;
  logicalId?: string;
  constructPath?: string;
}

/** Matches the logical id that the CDK generates for a nested stack, and captures the stack's name. */
const CDK_NESTED_STACK = /^(\w+)NestedStack\1NestedStackResource[0-9A-F]{8}$/;
/** Matches the two steps that the CDK adds to the path of a nested stack's own resource. */
const CDK_NESTED_PATH = /([^/]+)\.NestedStack\/\1\.NestedStackResource$/;

export const rootOf = (stackName: string): string => stackName.replace(/~.*/s, '');

/** The name of each stack from the root down to this one, without the CDK's hashes. */
export const nestingOf = (stackName: string): string[] =>
  stackName.split('~').map((id) => CDK_NESTED_STACK.exec(id)?.[1] ?? id);

/** A resource's construct path within its root stack. Without one, its nested stacks and its logical id stand in. */
export function pathOf({ stackName = '', logicalId = '', constructPath }: Named): string {
  if (!constructPath) return visible(nestingOf(`${stackName}~${logicalId}`).slice(1).join('/'));
  return nameOf({ stackName, logicalId, constructPath }, rootOf(stackName)).replace(CDK_NESTED_PATH, '$1');
}
