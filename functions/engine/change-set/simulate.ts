import { uniqBy } from 'es-toolkit/array';
import { pick } from 'es-toolkit/object';
import { isCustomResource } from '../../core/resource-types';
import { UNKNOWN } from '../../core/unknown';
import type { Change, Refusal } from '../../protocol/change-set';
import type { Identity, Operation } from '../../protocol/operation';
import { attributesKeptBy } from '../../resource-types/stable-attributes';
import type { ResourceRecord } from '../../store/state';
import { checkStateEdits } from '../bounds/guard';
import { nameClaimOf } from '../claims/claims';
import { checkDeclaredOnce } from '../claims/conflicts';
import type { Assumption, Diagnostic } from '../model/diagnostics';
import type { Run } from '../model/run';
import { copyOf } from '../model/run';
import type { Step } from '../model/step';
import { moveIfReady, type Unblock } from '../scheduler/move-steps';
import { addNextSteps } from '../scheduler/phases';
import { endOperation, isActive } from '../scheduler/select-tasks';
import { foundDeleted } from '../state/drift';
import { addressKey, recordOf } from '../state/working-state';
import { applySuccess } from '../steps/apply-success';
import { listChanges } from './list-changes';
import { StepQueue } from './step-queue';

export interface Simulation {
  changes: Change[];
  /** Where the run would end, with `UNKNOWN` for what only AWS can say. */
  end: Run;
}

export interface Simulations {
  /** It assumes that whatever might stay the same does, so what it refuses is certain. */
  certain: Simulation;
  /** It assumes the opposite, so it lists all that might change. */
  possible: Simulation;
  refusals: Refusal[];
}

/** What a task would return, as far as that can be told. `deleted` is what its step has deleted first. */
function supposedIdentity(
  operation: Operation,
  record: ResourceRecord | undefined,
  deleted: ResourceRecord | undefined,
  assumption: Assumption,
): Partial<Identity> {
  if (operation.verb === 'create') {
    // A resource that is created again under its old name may well get its old id.
    return deleted && assumption === 'unchanged'
      ? pick(deleted, ['physicalId', 'attributes', 'refValue'])
      : { physicalId: UNKNOWN };
  }
  if (operation.verb !== 'update') return {};
  if (isCustomResource(operation.resourceType)) return assumption === 'changed' ? { refValue: UNKNOWN } : {};
  // An update that failed halfway may have changed any of them.
  if (!record?.attributes || record.attemptedProperties) return {};
  const kept = attributesKeptBy(operation.resourceType, record.properties, operation.properties);
  return { attributes: pick(record.attributes, kept) };
}

/** What `revertDrift` found deleted, if it had a declared name. A generated one is never used again. */
function deletedNamesake(run: Run, step: Step): ResourceRecord | undefined {
  const record = foundDeleted(run, step);
  return record && nameClaimOf(run.types, record) !== undefined ? record : undefined;
}

/** Runs the real steps on a copy of the run, as if every task succeeded and no guard stopped one. */
export function simulate(start: Run, assumption: Assumption, diagnostics: Diagnostic[] = []): Simulation {
  const run: Run = { ...copyOf(start), intents: [] };
  const unblock: Unblock = (step, blocked) => {
    if ('unknowns' in blocked) return blocked.assuming(assumption);
    const address = step.kind === 'outputs' || step.kind === 'commit' ? undefined : step;
    diagnostics.push(...blocked.diagnostics.map((diagnostic) => ({ address, ...diagnostic })));
    return blocked.anyway();
  };
  const deletedFirst = new Map<Step, ResourceRecord | undefined>();
  const playRound = (queue: StepQueue): boolean => {
    run.busyClaims = new Set();
    const started = queue.round((step, index) => moveIfReady(step, index, run, unblock)).filter(isActive);
    for (const step of started) {
      const { operation, stateChange } = step.active;
      if (stateChange.kind === 'delete-before-create') deletedFirst.set(step, recordOf(run, step));
      const deleted = deletedFirst.get(step) ?? deletedNamesake(run, step);
      const identity = supposedIdentity(operation, recordOf(run, step), deleted, assumption);
      applySuccess(run, step, step.active, identity);
      endOperation(step);
    }
    return started.length > 0;
  };
  let queue = new StepQueue(run.schedule.steps);
  while (run.schedule.phase !== 'closed') {
    if (playRound(queue)) continue;
    addNextSteps(run);
    queue = new StepQueue(run.schedule.steps);
  }
  return { changes: listChanges(start, run), end: run };
}

const exceedsPlan = ({ code }: Diagnostic): boolean => code === 'PLAN_EXCEEDED';

/** Of what the guards found under each assumption, that which no value can put right. */
function certainAmong(found: Record<Assumption, Diagnostic[]>): Diagnostic[] {
  const counted = (assumption: Assumption): Diagnostic[] =>
    found[assumption].filter((one) => !exceedsPlan(one) && (one.unless === undefined || one.unless === assumption));
  // The first simulation skips the steps that it cannot decide, and may then do more than the run will.
  const inFirst = new Set(found.unchanged.map(({ key }) => key));
  const beyondPlan = found.changed.filter((one) => exceedsPlan(one) && (!one.unless || inFirst.has(one.key)));
  return [
    ...uniqBy(beyondPlan, ({ address }) => address && addressKey(address)),
    ...counted('unchanged'),
    ...counted('changed'),
  ];
}

/** Works out what a run that has not started would change, and every reason why it may not. */
export function simulateBoth(run: Run): Simulations {
  const found: Record<Assumption, Diagnostic[]> = { unchanged: checkDeclaredOnce(run), changed: checkStateEdits(run) };
  const [certain, possible] = [simulate(run, 'unchanged', found.unchanged), simulate(run, 'changed', found.changed)];
  const diagnostics = certainAmong(found);
  const refusals = uniqBy(diagnostics, ({ key, message, address }) => key ?? `${address?.stackName} ${message}`).map(
    ({ code, message, address }) => ({ code, message, stackName: address?.stackName, logicalId: address?.logicalId }),
  );
  return { certain, possible, refusals };
}
