import * as z from 'zod';
import type { JsonObject } from '../core/json';
import { isObject } from '../core/json';
import { type Change, type ChangeSet, type PropertyChange, type Risks, risksSchema } from './change-set';
import { failureSchema } from './cursor';
import type { Counts, RunResult, StackPart } from './event';
import { defineMessage } from './message';
import type { SecurityChange } from './security-change';

export interface RunOutput extends Risks {
  stackName: string;
  region: string;
  /** As `aws://ACCOUNT/REGION`. Here and in every other output, it is absent for the home environment. */
  environment?: string;
  runId: string;
  result: RunResult;
  counts: Counts;
  /** The deploy changed no resource, but it did change these. */
  changedOnly?: StackPart[];
  /** How many resources a deploy took out of the stack, and left in AWS. Absent if none. */
  retained?: number;
  outputs: JsonObject;
  /** The logical ids that were deleted although a safety check on them could not answer. */
  unverified?: string[];
  /** What the run did as it was asked, though that may not be what was meant. */
  warnings?: string[];
}

const outcomeSchema = z.object({ output: z.custom<RunOutput>(isObject), failure: failureSchema.optional() });
/** How a run ended. It is stored, because it may be too large to pass between states. */
export type Outcome = z.output<typeof outcomeSchema>;
export const outcomeFormat = defineMessage(outcomeSchema);

export interface DryRunOutput extends Risks {
  stackName: string;
  environment?: string;
  changes: Change[];
  securityChanges?: SecurityChange[];
  /** Each `path` is an output's id. Absent when none changes. */
  outputChanges?: PropertyChange[];
  /** Settings of the stack itself, such as `terminationProtection`. Absent when none changes. */
  settingChanges?: PropertyChange[];
  /** What cannot be told until the stacks before it are deployed. */
  note?: string;
  warnings?: string[];
}

export function dryRunOutputOf(changeSet: ChangeSet): DryRunOutput {
  const { stackName, environment, changes, securityChanges, outputChanges, settingChanges, warnings } = changeSet;
  return {
    stackName,
    environment,
    changes,
    securityChanges,
    ...risksSchema.parse(changeSet),
    outputChanges: outputChanges.length > 0 ? outputChanges : undefined,
    settingChanges,
    warnings,
  };
}

/** One stack's output stands alone, and several are listed. */
export type ExecutionOutput<One> = One | { stacks: One[] };

/** Stands in for an output that is too large for an execution. The whole of it is at this `s3://` URI. */
export interface SpilledOutput {
  outputUrl: string;
}
