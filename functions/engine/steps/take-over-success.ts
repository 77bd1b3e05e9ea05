import { CdkplaneError } from '../../core/errors';
import type { Identity, Operation } from '../../protocol/operation';
import type { ResourceRecord } from '../../store/state';
import type { Run } from '../model/run';
import type { RecordDraft, Step } from '../model/step';
import { fullAddress, shortAddress } from '../state/addresses';
import { definedOnly } from '../state/attributes';
import { warn } from '../state/history';
import { changeState, putRecord } from '../state/working-state';

function refOf(run: Run, record: ResourceRecord): string | undefined {
  try {
    return run.types.ref(record);
  } catch (error) {
    if (error instanceof CdkplaneError) return undefined;
    throw error;
  }
}

function identified(run: Run, step: Step, draft: RecordDraft, deployedId: string, identity: Partial<Identity>): void {
  const { physicalId = deployedId, attributes, gone } = identity;
  const record = { physicalId, ...draft, attributes: definedOnly(attributes) };
  // Its dependents were deployed with CloudFormation's `Ref`, and another value could replace them.
  putRecord(run, step, refOf(run, record) === deployedId ? record : { ...record, refValue: deployedId });
  if (!gone) return;
  const remedy = `To make it again, deploy with --recreate ${fullAddress(step)}.`;
  warn(run, `${shortAddress(run, step)} is recorded as ${physicalId}, which AWS does not have. ${remedy}`);
}

/** What the success of a take-over's task does to the run. */
export function applyTakeOverSuccess(
  run: Run,
  step: Step,
  { operation, draft }: { operation: Operation; draft?: RecordDraft },
  identity: Partial<Identity>,
): void {
  if (step.kind === 'apply' && draft && operation.verb === 'read') {
    identified(run, step, draft, operation.existing.physicalId, identity);
    step.applied = true;
  } else if (step.kind === 'cloudformation') {
    step.applied = true;
    step.data = definedOnly(identity.attributes);
    if (step.action === 'delete') changeState(run, step.stackName).isInCloudFormation = undefined;
  }
}
