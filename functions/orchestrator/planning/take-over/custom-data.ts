import { isObject, type Json, own } from '../../../core/json';
import { isCustomResource } from '../../../core/resource-types';
import type { PlannedStack } from '../../../engine';
import type { Refusal } from '../../../protocol/change-set';
import type { DataOutput } from '../../../protocol/take-over/task';
import { traitsOf } from '../../../resource-types/traits';
import { referencesOf } from '../../../template/expression';
import { blocked } from './obstacles';

// The attributes that no read of a resource can give.

/** CloudFormation's limit for one template. */
const MOST_OUTPUTS = 200;

/** The `Fn::GetAtt` calls that stand where only a list can. */
function listArguments(value: Json): Json[] {
  if (Array.isArray(value)) return value.flatMap(listArguments);
  if (!isObject(value)) return [];
  const call = value['Fn::Select'] ?? value['Fn::Join'];
  const list = Array.isArray(call) ? call[1] : undefined;
  return [...(isObject(list) && own(list, 'Fn::GetAtt') ? [list] : []), ...Object.values(value).flatMap(listArguments)];
}

/** The values of custom resources' `Data` that the stack uses. */
export function dataOutputsOf({ resources, outputs }: PlannedStack): DataOutput[] {
  const expressions = [
    ...Object.values(resources).map(({ properties }) => properties),
    ...Object.values(outputs).map(({ value }) => value),
  ];
  const lists = listArguments(expressions).flatMap(referencesOf);
  return Object.entries(resources)
    .filter(([, { type }]) => isCustomResource(type))
    .flatMap(([logicalId, { wantedAttributes }]) =>
      wantedAttributes.map((attribute) => ({
        logicalId,
        attribute,
        isList: lists.some((list) => list.logicalId === logicalId && list.attribute === attribute),
      })),
    );
}

export function checkAttributesReadable(stackName: string, stack: PlannedStack): Refusal[] {
  const refusals = Object.entries(stack.resources).flatMap(([logicalId, { type, wantedAttributes }]) =>
    wantedAttributes
      .filter((name) => name === traitsOf(type).givenOnlyAtCreation)
      .map((name) =>
        blocked(
          `The template uses ${name} of ${logicalId}, which AWS gives only when it creates a ${type}. With ` +
            'CloudFormation, remove it and what refers to it. Add them again after the take-over, which makes a new one.',
          stackName,
          logicalId,
        ),
      ),
  );
  const needed = dataOutputsOf(stack).length;
  if (needed > 0 && needed + Object.keys(stack.outputs).length > MOST_OUTPUTS) {
    const problem = `${stackName} needs ${needed} more outputs to show its custom resources' Data`;
    refusals.push(
      blocked(`${problem}, and a template can have ${MOST_OUTPUTS}. Remove some with CloudFormation first.`),
    );
  }
  return refusals;
}
