import { CdkplaneError } from '../../core/errors';
import { type Json, type JsonObject, own, stringsOf } from '../../core/json';
import { isCustomResource } from '../../core/resource-types';
import type { Layer } from '../../protocol/operation';
import { dataKey, type TakeOverSpec } from '../../protocol/take-over/task';
import type { ResourceRecord } from '../../store/state';
import { decide } from '../diff/decide';
import { noteFor } from '../diff/routing';
import type { Diagnostic } from '../model/diagnostics';
import { plannedResource, type Run } from '../model/run';
import type { PlannedResource } from '../model/run-spec';
import type { RecordDraft, Step, StepOf, Task } from '../model/step';
import { fullAddress } from '../state/addresses';
import { definedOnly } from '../state/attributes';
import { emitEvent, noteChange } from '../state/history';
import { putRecord } from '../state/working-state';
import { templateFields } from '../steps/apply';
import { commitDeploy } from '../steps/commit';
import { guarded, leaveUndecided, type Next, whenKnown } from '../steps/next';
import { resolveProperties } from '../values/resolve';

/** What CloudFormation shows for the `Data` of a handler that answered with `NoEcho`. */
const HIDDEN = /^\*{4,}$/;

function specOf({ spec: { takeOver } }: Run): TakeOverSpec {
  if (!takeOver) throw new CdkplaneError('INTERNAL_ERROR', 'This run takes no stack over.');
  return takeOver;
}

function draftOf(resource: PlannedResource, properties: JsonObject, layer: Layer): RecordDraft {
  const { type: resourceType, constructPath } = resource;
  return { resourceType, properties, ...templateFields(resource), constructPath, provisionedBy: layer };
}

/** Goes on with the resource's properties as CloudFormation resolved them, and with its physical id there. */
function whenResolved(
  step: Step,
  run: Run,
  proceed: (resource: PlannedResource, properties: JsonObject, physicalId: string) => Next,
): Next {
  const resource = plannedResource(run, step);
  const physicalId = own(specOf(run).physicalIds, fullAddress(step));
  // Planning refuses a resource that CloudFormation does not list.
  if (!resource || physicalId === undefined) return leaveUndecided(step);
  return whenKnown(step, resolveProperties(run, step, resource), (resolved) => proceed(resource, resolved, physicalId));
}

/** For a custom resource or a nested stack, whose id is CloudFormation's and which cannot be read. */
function recordAsItIs(step: Step, record: ResourceRecord, run: Run): Next {
  const { stackName, logicalId, resourceType } = step;
  const about = { provisionedBy: 'sdk', physicalId: record.physicalId } as const;
  putRecord(run, step, record);
  noteChange(run, step, { action: 'IMPORT', ...about }, true);
  const subject = { stackName, logicalId, resourceType, ...about };
  emitEvent(run, { eventType: 'RESOURCE_SUCCEEDED', ...subject, operation: 'IMPORT', durationMs: 0 });
  return 'done';
}

/** The values that `retain` has read. A simulation has none. */
function dataOf(step: Step, { wantedAttributes }: PlannedResource, run: Run): JsonObject {
  const read = run.schedule.steps.find((other) => other.kind === 'cloudformation')?.data;
  const valueFor = (name: string): Json | undefined => own(read, dataKey(step.stackName, step.logicalId, name));
  return definedOnly(Object.fromEntries(wantedAttributes.map((name) => [name, valueFor(name)])));
}

function checkNotHidden(data: JsonObject): Diagnostic | undefined {
  const hidden = Object.keys(data).filter((name) => [...stringsOf(data[name])].some((text) => HIDDEN.test(text)));
  if (hidden.length === 0) return undefined;
  const message =
    `Its handler answered with NoEcho, so CloudFormation hides ${hidden.join(', ')}. ` +
    'Deploy with CloudFormation once without the references to its Data, and put them back after the take-over.';
  return { code: 'IMPORT_FAILED', message };
}

function unsupported({ logicalId, resourceType }: Step): Diagnostic {
  const message =
    `${logicalId} is a ${resourceType}, which has no SDK provider and which Cloud Control cannot provision. ` +
    'With CloudFormation, move it to another stack or remove it. After the take-over, --cloud-formation-fallback ' +
    'can create a new one.';
  return { code: 'UNSUPPORTED_TYPE', message };
}

function takeResource(step: StepOf<'apply'>, run: Run): Next {
  if (step.applied) return 'done';
  return whenResolved(step, run, (resource, properties, physicalId) => {
    if (isCustomResource(resource.type)) {
      const attributes = dataOf(step, resource, run);
      const record = { physicalId, ...draftOf(resource, properties, 'sdk'), attributes };
      return guarded([checkNotHidden(attributes)], () => recordAsItIs(step, record, run));
    }
    // It goes to the layer that would have created it.
    const { stackName, logicalId, resourceType } = step;
    const subject = { stackName, logicalId, resource, properties, record: undefined, stackInstanceId: undefined };
    const decision = decide(subject, run);
    if (decision.action !== 'create') return leaveUndecided(step);
    const { layer } = decision.route;
    const takeOver = { action: 'identify', givenId: own(specOf(run).givenIds, fullAddress(step)) } as const;
    return guarded(layer === 'cloudformation' ? [unsupported(step)] : decision.diagnostics, () => ({
      operation: { verb: 'read', resourceType, layer, existing: { physicalId, attributes: {}, properties }, takeOver },
      stateChange: { kind: 'take-over', draft: draftOf(resource, properties, layer) },
      eventOptions: { operation: 'IMPORT' },
      change: { action: 'IMPORT', provisionedBy: layer, physicalId, note: noteFor(decision.route) },
    }));
  });
}

function takeNested(step: Step, run: Run): Next {
  return whenResolved(step, run, (resource, properties, physicalId) =>
    recordAsItIs(step, { physicalId, ...draftOf(resource, properties, 'sdk') }, run),
  );
}

const EVENTS: Record<StepOf<'cloudformation'>['action'], Task['eventOptions']> = {
  retain: { operation: 'UPDATE', notice: "setting Retain on every resource in CloudFormation's stack" },
  wait: undefined,
  delete: { operation: 'DELETE', notice: "deleting CloudFormation's stack, which keeps its resources" },
};

export function changeCloudFormation(step: StepOf<'cloudformation'>, run: Run): Next {
  if (step.applied) return 'done';
  const { action, resourceType } = step;
  const { stackId, stacks } = specOf(run);
  const takeOver = action === 'wait' ? { action } : { action, stacks };
  const existing = { physicalId: stackId, attributes: {}, properties: {} };
  return {
    // It counts as a read, because no resource changes and there is nothing to undo.
    operation: { verb: 'read', resourceType, layer: 'cloudformation', existing, takeOver },
    stateChange: { kind: 'take-over' },
    eventOptions: EVENTS[action],
  };
}

/** These take the place of a deploy's own. */
export const TAKE_OVER_HANDLERS = {
  apply: takeResource,
  enter: takeNested,
  commit: (step: Step, run: Run): Next => (specOf(run).isRecorded ? 'done' : commitDeploy(step, run)),
};
