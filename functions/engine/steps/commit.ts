import { mapValues } from 'es-toolkit/object';
import { type Json, own, same } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { holdsEncrypted } from '../../secrets/tokens';
import { dropOutputCaches } from '../../store/cdkd/caches';
import { literalOutputsOf } from '../../store/cdkd/exports';
import type { StackState } from '../../store/state';
import { isSetting } from '../claims/claims';
import { checkConflicts } from '../claims/conflicts';
import { forgetRetained } from '../claims/retention';
import type { Run } from '../model/run';
import type { PlannedStack, Reads, StackSettings } from '../model/run-spec';
import type { Step } from '../model/step';
import { watchParts } from '../state/changed-parts';
import { deletionPolicyOf, replacePolicyOf, saferOf } from '../state/deletion-policy';
import { setSegments } from '../state/journal';
import { addPending, changeState, dropRecord, nestedName, putRecord, stateOf } from '../state/working-state';
import { evaluateOutputs, exportInUse, type Outputs, withdrawnExports } from '../values/outputs';
import { templateFields } from './apply';
import type { Next } from './next';
import { guarded, whenKnown } from './next';

export function setStackFields(run: Run, stackName: string, fields: Partial<StackState>): void {
  const state = stateOf(run, stackName);
  if (state && fields.outputs && !same(state.outputs, fields.outputs)) dropOutputCaches(state);
  if (!state || Object.entries(fields).some(([name, value]) => !same(state[name], value))) {
    Object.assign(changeState(run, stackName), fields);
  }
}

/** The same secret under another data key is no change. */
function isSameSecret(run: Run, recorded: Json, value: Json): boolean {
  return holdsEncrypted(recorded) && holdsEncrypted(value) && same(run.reveal(recorded), run.reveal(value));
}

function saveOutputs(run: Run, stackName: string, { values, exports }: Outputs): void {
  const state = stateOf(run, stackName);
  const outputs = mapValues({ ...values, ...exports }, (value, name) => {
    const recorded = own(state?.outputs, String(name));
    return recorded !== undefined && isSameSecret(run, recorded, value) ? recorded : value;
  });
  // A state that does not list its exports is not rewritten just to add that list.
  const staysUnlisted = state !== undefined && state.exportNames === undefined && same(state.outputs, outputs);
  setStackFields(run, stackName, {
    outputs,
    literalOutputs: literalOutputsOf(state, outputs),
    exportNames: staysUnlisted ? undefined : Object.keys(exports),
  });
}

/** For a stack whose deletes are about to begin: its state may outlive them, and must offer nothing that is gone. */
function withdrawOutputs(run: Run, stackName: string): void {
  if (stateOf(run, stackName)) saveOutputs(run, stackName, { values: {}, exports: {} });
}

/**
 * Moves the records that the template no longer has to the pending deletes, with all inside a nested
 * stack among them.
 */
function retireRemoved(run: Run, stackName: string, planned: PlannedStack | undefined): void {
  for (const [logicalId, record] of Object.entries(stateOf(run, stackName)?.resources ?? {})) {
    if (own(planned?.resources, logicalId)) continue;
    const address = { stackName, logicalId };
    dropRecord(run, address);
    addPending(run, address, 'removed', record);
    if (record.resourceType !== NESTED_STACK || deletionPolicyOf(record, 'removed') === 'Retain') continue;
    retireRemoved(run, nestedName(address), undefined);
    withdrawOutputs(run, nestedName(address));
  }
}

/**
 * Policies and dependencies change only here, so that a deploy that fails leaves those of untouched
 * resources alone.
 */
function saveTemplateFields(run: Run, stackName: string, planned: PlannedStack): void {
  for (const [logicalId, resource] of Object.entries(planned.resources)) {
    const record = own(stateOf(run, stackName)?.resources, logicalId);
    if (!record) continue;
    const saved = { ...record, ...templateFields(resource), justReceived: undefined };
    if (!same({ ...record, dependencies: record.dependencies?.toSorted() }, saved)) {
      putRecord(run, { stackName, logicalId }, saved);
    }
  }
}

/** Paths are saved only along with a change, so that an unchanged deploy writes nothing. */
function saveConstructPaths(run: Run, stackName: string, planned: PlannedStack): void {
  if (own(run.state.changedIn, stackName) === undefined) return;
  for (const [logicalId, record] of Object.entries(stateOf(run, stackName)?.resources ?? {})) {
    const { constructPath = record.constructPath } = own(planned.resources, logicalId) ?? {};
    if (constructPath !== record.constructPath) putRecord(run, { stackName, logicalId }, { ...record, constructPath });
  }
}

/**
 * Gives each replaced resource this template's policy, or its own DeletionPolicy if it has been removed. If a failed
 * deploy passed the guards by promising to retain it, it stays retained.
 */
function commitReplacements(run: Run, stackName: string, planned: PlannedStack | undefined): void {
  for (const entry of stateOf(run, stackName)?.pendingDeletes ?? []) {
    const { logicalId, record } = entry;
    if (!entry.uncommitted) continue;
    const resource = own(planned?.resources, logicalId);
    const policy = resource ? replacePolicyOf(record, resource) : deletionPolicyOf(record, 'removed');
    record.updateReplacePolicy = saferOf(deletionPolicyOf(record, 'replaced'), policy);
    entry.uncommitted = undefined;
    changeState(run, stackName);
  }
}

/** The same reads in another order are no change. */
function saveReads(run: Run, stackName: string, planned: Reads): void {
  for (const field of ['imports', 'outputReads'] as const) {
    const [saved, wanted] = [stateOf(run, stackName)?.[field] ?? [], planned[field] ?? []];
    const isSaved = saved.length === wanted.length && wanted.every((read) => saved.some((other) => same(read, other)));
    if (!isSaved) setStackFields(run, stackName, { [field]: planned[field] });
  }
}

function saveSettings(run: Run, { terminationProtection, stackDependencies }: StackSettings): void {
  setStackFields(run, run.spec.stackName, {
    terminationProtection: terminationProtection || undefined,
    stackDependencies: stackDependencies.length > 0 ? stackDependencies : undefined,
  });
}

/** A state that has no values on record is not rewritten just to say that none was given. */
function saveParameters(run: Run): void {
  const { stackName, parameters } = run.spec;
  const isWritten = own(run.state.changedIn, stackName) !== undefined;
  if (!isWritten && !stateOf(run, stackName)?.givenParameters && same(parameters?.given, {})) return;
  setStackFields(run, stackName, {
    givenParameters: parameters?.given,
    defaultParameters: same(parameters?.defaults, {}) ? undefined : parameters?.defaults,
  });
}

type StackOutputs = { stackName: string; planned: PlannedStack; outputs: Outputs };

function saveDeploy(run: Run, stacks: readonly StackOutputs[]): Next {
  const noteChangedParts = watchParts(run);
  for (const stackName of Object.keys(run.state.stacks))
    commitReplacements(run, stackName, own(run.spec.stacks, stackName));
  forgetRetained(run, ({ resourceType }) => isSetting(resourceType));
  for (const { stackName, planned, outputs } of stacks) {
    saveOutputs(run, stackName, outputs);
    saveTemplateFields(run, stackName, planned);
    retireRemoved(run, stackName, planned);
    saveReads(run, stackName, planned);
    saveConstructPaths(run, stackName, planned);
  }
  if (run.spec.settings) saveSettings(run, run.spec.settings);
  saveParameters(run);
  noteChangedParts();
  run.journal.operations = [];
  setSegments(run, []);
  return 'done';
}

/** The point of no return, once every resource matches the template. From here there is no rollback. */
export function commitDeploy(step: Step, run: Run): Next {
  const all = Object.entries(run.spec.stacks).map(([stackName, planned]) => ({
    stackName,
    planned,
    ...evaluateOutputs(run, stackName),
  }));
  const evaluated = {
    value: all.map((stack) => ({ ...stack, outputs: stack.value })),
    ifUnchanged: all.map((stack) => ({ ...stack, outputs: stack.ifUnchanged })),
    unknowns: all.flatMap(({ unknowns }) => unknowns),
  };
  return whenKnown(step, evaluated, (stacks) => {
    const inUse = stacks.map(({ stackName, outputs }) =>
      exportInUse(
        withdrawnExports(run, stateOf(run, stackName), outputs.exports),
        run.state.importers,
        run.spec.environmentUri,
      ),
    );
    return guarded([...inUse, ...checkConflicts(run)], () => saveDeploy(run, stacks));
  });
}
