import { CdkplaneError } from '../../core/errors';
import { type Json, own } from '../../core/json';
import { isCustomResource } from '../../core/resource-types';
import { hideEncrypted } from '../../secrets/tokens';
import { referencesOf, waitsOf } from '../../template/expression';
import type { Expression } from '../../template/model';
import type { Unknown } from '../model/diagnostics';
import type { Run } from '../model/run';
import type { Step } from '../model/step';
import { addressableIn } from '../state/addresses';
import { attributesAfterUpdate } from '../state/attributes';
import { emitEvent } from '../state/history';
import { addressKey, recordOf } from '../state/working-state';
import { resolveOutput } from '../values/resolve';
import { takeInReportedIdentities } from './reported-identity';
import { type ActiveStep, isActive } from './select-tasks';

/** Whether the resource's id is settled, and AWS has accepted the change. */
function onlyWaits(run: Run, { active, stale }: ActiveStep): boolean {
  const { operation, callbackContext, isPolling, reported } = active;
  if (run.schedule.phase === 'cleanup') return callbackContext !== undefined;
  if (!isPolling || stale) return false;
  if (operation.verb === 'create') return reported !== undefined;
  // A handler may still replace the resource, unless it has finished and a rollout has begun.
  const keepsId = operation.layer === 'sdk' ? !isCustomResource(operation.resourceType) : !!callbackContext?.rollout;
  return operation.verb === 'update' && keepsId;
}

/** The run as references would find it, with only those attributes that the operations under way cannot change. */
function withPendingRecords(run: Run, pending: readonly ActiveStep[]): Run {
  const unstable = takeInReportedIdentities(run);
  for (const step of pending) {
    const [record, { stateChange }] = [recordOf(run, step), step.active];
    if (!record || stateChange.kind !== 'update') continue;
    const attributes = attributesAfterUpdate(run, record, {});
    unstable.set(addressKey(step), { ...record, properties: stateChange.draft.properties, attributes });
  }
  return { ...run, unstable };
}

/** `undefined` while it may still change, and `null` for `AWS::NoValue`. */
function knownOutput(run: Run, expression: Expression, unstarted: ReadonlySet<string>): Json | undefined {
  if (referencesOf(expression).some(({ logicalId }) => unstarted.has(logicalId))) return undefined;
  // The nested stack that makes this export may not have finished.
  if (unstarted.size > 0 && [...waitsOf(expression)].some(({ name }) => name === 'Fn::ImportValue')) return undefined;
  const unknowns: Unknown[] = [];
  try {
    const value = resolveOutput(run, run.spec.stackName, expression, unknowns) ?? null;
    return unknowns.length === 0 ? hideEncrypted(value) : undefined;
  } catch (error) {
    // The step that evaluates the outputs reports this.
    if (error instanceof CdkplaneError) return undefined;
    throw error;
  }
}

function outputsSoFar(run: Run, waiting: readonly Step[]): [id: string, value: Json | undefined][] {
  const { stackName, stacks } = run.spec;
  const undecided = waiting.filter((step) => step.stackName === stackName && ['apply', 'leave'].includes(step.kind));
  const unstarted = new Set(undecided.map(({ logicalId }) => logicalId));
  const outputs = Object.entries(own(stacks, stackName)?.outputs ?? {});
  return outputs.map(([id, { value }]) => [id, knownOutput(run, value, unstarted)]);
}

/** With `noWait`, says once that nothing can start until AWS finishes what it has accepted. The run goes on as usual. */
export function reportStabilizing(run: Run): void {
  const { spec, schedule, result } = run;
  if (!spec.options.noWait || schedule.reportedStabilizing || schedule.halt || result.failure) return;
  // A custom resource may be held back for a new permission to take effect, which is waiting too.
  const isHeldBack = ({ active }: Step): boolean =>
    !!active && active.startedAt === undefined && active.dueAt > run.now;
  const pending = schedule.steps.filter(isActive).filter((step) => !isHeldBack(step));
  if (pending.length === 0 || !pending.every((step) => onlyWaits(run, step))) return;
  schedule.reportedStabilizing = true;
  const waiting = schedule.steps.filter((step) => step.status === 'waiting' || isHeldBack(step));
  const outputs = outputsSoFar(withPendingRecords(run, pending), waiting);
  emitEvent(run, {
    eventType: 'RUN_STABILIZING',
    stackName: spec.stackName,
    reason: `The run goes on, and is waiting for AWS to finish ${pending.length === 1 ? 'one resource' : `${pending.length} resources`}.`,
    stabilizing: pending.map((step) => ({ ...addressableIn(run, step), resourceType: step.resourceType })),
    remaining: waiting.filter(({ kind }) => kind === 'apply' || kind === 'delete').length,
    outputs: Object.fromEntries(
      outputs.flatMap(([id, value]) => (value === undefined || value === null ? [] : [[id, value]])),
    ),
    unknownOutputs: outputs.filter(([, value]) => value === undefined).map(([id]) => id),
  });
}
