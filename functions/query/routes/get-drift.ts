import * as z from 'zod';
import { CdkplaneError } from '../../core/errors';
import { driftStatusOf, type Findings, notChecked, stackDriftSchema } from '../../store/drift/result';
import { readDrift, type StoredDrift } from '../../store/drift/stored';
import { NESTED_SEPARATOR, rootNameOf } from '../../store/keys';
import { findStack } from '../shared/locate';
import { fitting } from '../shared/paging';
import { stackInput } from '../shared/parameters';
import { defineRoute } from '../shared/route';
import { placeShape } from '../shared/storage';

const MOST_BYTES = { drifted: 1_600_000, unchecked: 600_000, skipped: 400_000 };

const output = stackDriftSchema.extend({
  region: z.string().optional(),
  ...placeShape,
  checkedAt: z.iso.datetime().optional().describe('Absent if the stack has never been checked.'),
  inSync: z.number().optional().describe('How many resources are as they were deployed. Absent for a nested stack.'),
  outdated: z.boolean().describe('The stack has changed since `checkedAt`, so it is `NOT_CHECKED` again.'),
  truncated: z.literal(true).optional().describe('A list did not fit in the reply. `cdkplane drift` prints all.'),
});

export type DriftView = z.infer<typeof output>;

/** A nested stack has its own part of its root's findings, with those of the stacks nested in it. */
function findingsOf(stored: StoredDrift | undefined, stackName: string): Findings {
  if (!stored) return notChecked('The stack has not been checked for drift.');
  if (stored.outdated) return notChecked('The stack has changed since it was last checked for drift.');
  const isPart = ({
    logicalId,
    stackName: holder = stored.stackName,
  }: {
    logicalId?: string;
    stackName?: string;
  }): boolean => logicalId === undefined || holder === stackName || holder.startsWith(stackName + NESTED_SEPARATOR);
  const { inSync, drifted, unchecked, skipped } = stored;
  return {
    inSync,
    drifted: drifted.filter(isPart),
    unchecked: unchecked.filter(isPart),
    skipped: skipped.filter(isPart),
  };
}

export const getDriftRoute = defineRoute({
  operationId: 'getDrift',
  path: '/v1/stacks/{stack}/drift',
  summary: 'What the last drift check found, for as long as the stack has not changed since',
  input: stackInput,
  output,
  async handle(input, storage) {
    const { stack: stackName } = input;
    const { bucket, stack, place } = await findStack(storage, input);
    if (stack && !(await bucket.head(bucket.keys.state(stack)))) {
      throw new CdkplaneError('STACK_NOT_FOUND', `The stack "${stackName}" is not deployed, so it has no drift.`);
    }
    const rootName = rootNameOf(stackName);
    const stored = stack && (await readDrift(bucket, { ...stack, stackName: rootName }));
    const findings = findingsOf(stored, stackName);
    const lists = {
      drifted: fitting(findings.drifted, MOST_BYTES.drifted),
      unchecked: fitting(findings.unchecked, MOST_BYTES.unchecked),
      skipped: fitting(findings.skipped, MOST_BYTES.skipped),
    };
    const isCut = (['drifted', 'unchecked', 'skipped'] as const).some(
      (name) => lists[name].length < findings[name].length,
    );
    return {
      stackName,
      region: stack?.region,
      ...place,
      status: driftStatusOf(findings),
      checkedAt: stored?.checkedAt,
      outdated: stored?.outdated ?? false,
      inSync: stackName === rootName ? findings.inSync : undefined,
      ...lists,
      truncated: isCut || undefined,
    };
  },
});
