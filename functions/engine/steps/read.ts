import { SSM_PARAMETER } from '../../core/resource-types';
import type { Layer } from '../../protocol/operation';
import type { ResourceRecord } from '../../store/state';
import type { Unknown } from '../model/diagnostics';
import { plannedResource, type Run } from '../model/run';
import type { Step, Task } from '../model/step';
import { askingFor } from '../state/attributes';
import { isSameAddress } from '../state/working-state';
import type { Next } from './next';
import { guarded, leaveUndecided } from './next';

// An attribute is read when a step needs it, and no sooner: a later resource may be what gives it a value.

/** An SDK provider's own `read` may not cover what is wanted, so Cloud Control is asked after it. */
function readersOf(record: ResourceRecord, run: Run): Layer[] {
  const { isBuiltIn, provider } = run.types.get(record.resourceType);
  if (isBuiltIn) return [];
  if (run.types.layerFor(record) === 'cloudformation') return ['cloudformation'];
  const readers: Layer[] = [];
  if (run.types.layerFor(record) === 'sdk' && provider?.readAttributes) readers.push('sdk');
  if (!provider?.neverCloudControl) readers.push('cc-api');
  return readers;
}

function referencesTask({ stackName, logicalId }: Step, { stepIndex, references }: Unknown & { kind: 'ssm' }): Task {
  const existing = { physicalId: '', attributes: {}, properties: {} };
  return {
    operation: { verb: 'read', resourceType: SSM_PARAMETER, layer: 'sdk', existing, references },
    stateChange: { kind: 'read', of: { stackName, logicalId }, forStep: stepIndex },
  };
}

/** The read that may supply what a step lacks. The step is refused when every reader has been tried. */
export function readUnknown(step: Step, lack: Exclude<Unknown, { kind: 'resource' }>, run: Run): Next {
  if (lack.kind === 'ssm') return referencesTask(step, lack);
  const { address, record, refusal } = lack;
  const isBeingRead = run.schedule.steps.some(
    ({ active }) => active?.stateChange.kind === 'read' && isSameAddress(active.stateChange.of, address),
  );
  if (isBeingRead) return 'wait';
  const layer = readersOf(record, run).find(
    (reader) => !step.reads?.some((read) => read.layer === reader && isSameAddress(read, address)),
  );
  if (!layer) return guarded([refusal], () => leaveUndecided(step));
  step.reads = [...(step.reads ?? []), { ...address, layer }];
  return {
    operation: {
      verb: 'read',
      resourceType: record.resourceType,
      layer,
      existing: run.types.existingOn(layer, record),
      ...askingFor(layer, plannedResource(run, address)?.wantedAttributes),
    },
    stateChange: { kind: 'read', of: address },
  };
}
