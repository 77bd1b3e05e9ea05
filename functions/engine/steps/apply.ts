import { CdkplaneError } from '../../core/errors';
import { type JsonObject, own, same } from '../../core/json';
import { currentNameVersion, generateName } from '../../resource-types/names/generate';
import { keepsGeneratedName } from '../../resource-types/names/unique';
import { holdsEncrypted } from '../../secrets/tokens';
import type { ResourceRecord } from '../../store/state';
import { checkChange } from '../bounds/guard';
import { withItemsToHandOver } from '../claims/hand-over';
import { claimContext, claimsAtStake, isInNewApi } from '../claims/ownership';
import type { Decision } from '../diff/decide';
import { decide, type ProviderInputs, type ResourceChange, recreateLayer } from '../diff/decide';
import { describeDecision } from '../diff/describe';
import { warnOfCreationPolicy, warnOfUpdatePolicy } from '../diff/ignored-policies';
import { joinNotes, readOnlyNote, takenBackNote } from '../diff/notes';
import { policyOnReplace, type Revision } from '../diff/replacement';
import { noticeFor } from '../diff/routing';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import type { PlannedResource } from '../model/run-spec';
import type { RecordDraft, StepOf, Task } from '../model/step';
import { isNamedBy } from '../state/addresses';
import { askingFor } from '../state/attributes';
import { existenceTask, isGone, mayBeDeleted } from '../state/existence';
import { UNTIL_COMMITTED, wouldEmptyImport } from '../state/imported';
import { operationOn } from '../state/journal';
import { isNewResource } from '../state/unstable';
import { changeState, nextNameGeneration, pendingOf, putRecord, recordKeyOf, recordOf } from '../state/working-state';
import { resolveProperties } from '../values/resolve';
import { resolveUpdatePolicy } from '../values/update-policy';
import { deletedBeforeCreate, isReplacement } from './apply-success';
import { afterSnapshot, deleteRecord, snapshotOrDelete } from './delete';
import { checkEnvironment } from './environment';
import { importIfAsked } from './import';
import { assumeUnchanged, checkNotMasked } from './masked';
import type { Next } from './next';
import { guarded, whenKnown } from './next';
import { getsFreshIdentity, restorePendingDelete } from './restore';
import { updateOperation } from './update';

type ApplyStep = StepOf<'apply'>;

const REPLACEMENT = { operation: 'UPDATE', replacement: true } as const;

const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

/** The parts of a record that come from the template without being sent to AWS. */
export function templateFields({
  dependencies,
  deletionPolicy,
  updateReplacePolicy,
}: PlannedResource): Partial<ResourceRecord> {
  return { dependencies: unlessEmpty(dependencies), deletionPolicy, updateReplacePolicy };
}

function draftOf(resource: PlannedResource, { route, properties, createOnlyDrops }: ProviderInputs): RecordDraft {
  return {
    resourceType: resource.type,
    properties,
    dependencies: unlessEmpty(resource.dependencies),
    constructPath: resource.constructPath,
    provisionedBy: route.layer,
    acceptedCreateOnlyDrops: unlessEmpty(createOnlyDrops),
  };
}

function createTask(step: ApplyStep, { resource, record }: ResourceChange, inputs: ProviderInputs, run: Run): Task {
  const { stackName, logicalId } = step;
  const { layer } = inputs.route;
  const { stackInstanceId } = changeState(run, stackName);
  const isNextVersion = record?.resourceType === resource.type && keepsGeneratedName(resource.type);
  const { nameGeneration: keptGeneration, origin } = (isNextVersion ? record : step.recreation) ?? {};
  // A name that is kept was generated from the address that the resource had then.
  const seed = origin ?? { stackName, logicalId, stackInstanceId };
  const generation = keptGeneration ?? nextNameGeneration(run, step);
  const facts = run.types.get(resource.type);
  const nameVersion = step.recreation?.keepsName ? step.recreation.nameVersion : currentNameVersion(resource.type);
  const generated = generateName({
    ...seed,
    generation,
    nameVersion,
    layer,
    facts,
    properties: inputs.properties,
  });
  const isGenerational = generated !== undefined && seed.stackInstanceId !== undefined;
  const draft = {
    ...draftOf(resource, inputs),
    ...templateFields(resource),
    ...(wouldEmptyImport(run, draftOf(resource, inputs)) && UNTIL_COMMITTED),
    nameGeneration: isGenerational ? generation : undefined,
    nameVersion: generated && nameVersion,
    origin,
  };
  return {
    operation: {
      verb: 'create',
      resourceType: resource.type,
      layer,
      properties: generated?.property
        ? { ...inputs.properties, [generated.property]: generated.name }
        : inputs.properties,
      ...askingFor(layer, resource.wantedAttributes),
      generatedName: generated?.name,
      freshName: (isGenerational && keptGeneration === undefined) || isInNewApi(run, step, draft),
      vacatedName: step.recreation !== undefined || (step.startedAt !== undefined && !step.notUpdatable),
      ...claimContext(run, step, { to: draft }),
    },
    claims: claimsAtStake(run, { to: draft }),
    stateChange: { kind: 'create', draft },
    eventOptions: {
      ...(isReplacement(step, record) ? REPLACEMENT : { operation: 'CREATE' }),
      continued: step.startedAt !== undefined && (step.recreation !== undefined || step.notUpdatable),
      ...afterSnapshot(step),
      notice: joinNotes(warnOfCreationPolicy(run, step, resource), readOnlyNote(resource)),
    },
  };
}

/** The record keeps its policies until the deploy has succeeded. */
function updateTask(
  step: ApplyStep,
  record: ResourceRecord,
  resource: PlannedResource,
  inputs: ProviderInputs,
  updatePolicy: JsonObject | undefined,
  run: Run,
): Task {
  const { route } = inputs;
  const interim = withItemsToHandOver(step, record, inputs.properties, run);
  step.finalProperties = interim && inputs.properties;
  const draft = draftOf(resource, { ...inputs, properties: interim ?? inputs.properties });
  const { operation, claims } = updateOperation(step, route.layer, record, draft, run);
  return {
    operation: { ...operation, ...(updatePolicy && { updatePolicy }) },
    claims,
    stateChange: { kind: 'update', draft: { ...draft, ...(wouldEmptyImport(run, draft) && UNTIL_COMMITTED) } },
    eventOptions: {
      operation: 'UPDATE',
      mayReplace: route.layer !== 'sdk' || undefined,
      notice: joinNotes(
        takenBackNote(run, step),
        warnOfUpdatePolicy(run, step, resource),
        readOnlyNote(resource),
        noticeFor(route, step.logicalId),
      ),
    },
  };
}

function deleteFirstTask(step: ApplyStep, subject: Revision, change: Task['change'], run: Run): Next {
  const { record } = subject;
  // A move between layers keeps the generated name. Any other replacement takes the next.
  const keepsName = recreateLayer(run, step) !== undefined;
  const { nameGeneration, nameVersion, origin } = record;
  const stateChange = {
    kind: 'delete-before-create',
    recreation: keepsName ? { keepsName, nameGeneration, nameVersion, origin } : {},
  } as const;
  const eventOptions = { ...REPLACEMENT, unfinished: true, continued: step.notUpdatable };
  const policy = record.lostWithParent ? 'Delete' : policyOnReplace(subject, run);
  return snapshotOrDelete(step, record, policy, { stateChange, eventOptions, change }, run);
}

/** Saves changes that need no call: a create-only property that is now left out, or a value that is now encrypted. */
function amendRecord(step: ApplyStep, record: ResourceRecord, kept: Omit<ProviderInputs, 'route'>, run: Run): void {
  const { properties, createOnlyDrops } = kept;
  // One secret has different tokens under two data keys. Rewriting them would make every deploy a change.
  const isSpelledAlike =
    same(record.properties, properties) || (holdsEncrypted(record.properties) && holdsEncrypted(properties));
  const amended = {
    ...record,
    ...(!isSpelledAlike && { properties, observedProperties: undefined }),
    acceptedCreateOnlyDrops: unlessEmpty(createOnlyDrops),
    // The template has caught up with the live resource.
    propertiesBeforeDrift: undefined,
  };
  const hasSameDrops = same(record.acceptedCreateOnlyDrops ?? [], createOnlyDrops);
  if (!isSpelledAlike || !hasSameDrops || record.propertiesBeforeDrift) putRecord(run, step, amended);
}

/** Evaluates the resource and decides what it needs. It goes on once all values are known and no guard objects. */
function whenDecided(
  step: StepOf<'apply' | 'check'>,
  run: Run,
  proceed: (subject: ResourceChange, decision: Decision) => Next,
): Next {
  const { stackName, logicalId } = step;
  const resource = plannedResource(run, step);
  if (!resource) throw new CdkplaneError('INTERNAL_ERROR', `The run's spec has no resource ${logicalId}.`);
  const record = recordOf(run, step);
  const old = record ?? (step.kind === 'apply' && step.recreation ? operationOn(run, step)?.previousState : undefined);
  return whenKnown(step, resolveProperties(run, step, resource), (properties) => {
    const subject = {
      stackName,
      logicalId,
      resource,
      properties,
      record,
      notUpdatable: step.kind === 'apply' && step.notUpdatable,
      formerLayer: old?.resourceType === resource.type ? run.types.layerFor(old) : undefined,
      stackInstanceId: own(run.spec.stacks, stackName)?.stackInstanceId,
    };
    subject.record = record && assumeUnchanged({ ...subject, record }, run);
    const decision = decide(subject, run);
    const beyondPlan = step.kind === 'apply' ? checkChange(run, subject, decision) : [];
    return guarded([...beyondPlan, ...decision.diagnostics], () => proceed(subject, decision));
  });
}

/** What a failed create left behind may hold the name, so it is deleted first. Otherwise the cleanup deletes it. */
function deletePartialCreates(step: ApplyStep, subject: ResourceChange, run: Run): Next {
  // A setting is written over what is there, and the cleanup then keeps it.
  if (getsFreshIdentity(subject, run) || run.types.get(subject.resource.type).claimRule?.takesOver) return 'done';
  for (const { record } of pendingOf(run, step).filter(({ cause }) => cause === 'remnant')) {
    const next = deleteRecord(step, recordKeyOf(record), undefined, run);
    if (next !== 'done') return next;
  }
  return 'done';
}

/** Refuses a `recreate` before anything has changed. A resource that is gone has nothing to lose. */
export function checkRecreate(step: StepOf<'check'>, run: Run): Next {
  const record = recordOf(run, step);
  return record ? (existenceTask(step, record, run) ?? whenDecided(step, run, () => 'done')) : 'done';
}

function carryOut(step: ApplyStep, subject: ResourceChange, decision: Decision, run: Run): Next {
  const { record, resource } = subject;
  if (decision.action === 'keep') {
    if (record) amendRecord(step, record, decision, run);
    return 'done';
  }
  const check = record && decision.action === 'update' && mayBeDeleted(record) && existenceTask(step, record, run);
  if (check) return check;
  if (record && isGone(run, record)) {
    deletedBeforeCreate(run, step, { wasGone: true });
    return applyResource(step, run);
  }
  // The delete that came first has described the whole replacement.
  const change = step.recreation ? undefined : describeDecision(subject, decision, run);
  if (record && decision.action === 'update') {
    const update = (): Next =>
      whenKnown(step, resolveUpdatePolicy(run, step, resource), (policy) => ({
        ...updateTask(step, record, resource, decision, policy, run),
        change,
      }));
    return guarded([checkEnvironment(run, step, record), checkNotMasked(run, step, record)], update);
  }
  // What this deploy made on an id that did not last is nothing that a rollback would return to.
  if (record && decision.action === 'replace' && (decision.deletesFirst || isNewResource(run, step))) {
    return deleteFirstTask(step, { ...subject, record }, change, run);
  }

  const cleared = deletePartialCreates(step, subject, run);
  if (cleared !== 'done') return cleared;
  const mustBeNew =
    step.recreation || step.notUpdatable || recreateLayer(run, step) || isNamedBy(run, 'recreate', step);
  const restored = !mustBeNew && restorePendingDelete(subject, run);
  if (restored === true) return applyResource(step, run);
  return restored || { ...createTask(step, subject, decision, run), change };
}

/** The next thing that one resource needs to match its template. */
export function applyResource(step: ApplyStep, run: Run): Next {
  if (step.applied) return 'done';
  importIfAsked(step, run);
  return whenDecided(step, run, (subject, decision) => carryOut(step, subject, decision, run));
}
