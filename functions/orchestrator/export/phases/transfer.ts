import type { Stack } from '@aws-sdk/client-cloudformation';
import { difference } from 'es-toolkit/array';
import { CdkplaneError } from '../../../core/errors';
import { same } from '../../../core/json';
import { NESTED_STACK } from '../../../core/resource-types';
import { listed } from '../../../engine';
import { openDecrypter } from '../../../secrets/encryption';
import type { ExportProgress } from '../../../store/export/progress';
import { describeStack, hasFailed, isBusy, logicalIdsOf, readTemplate, reasonOfFailure } from '../cloudformation/reads';
import { advanceImport, createStack, protectStack, type StackRequest, updateStack } from '../cloudformation/writes';
import { templateUrlOf } from '../plan';
import type { ExportStep } from '../plan/model';
import { isEmptyTemplate } from '../plan/templates';
import type { ExportCursor } from './cursor';
import {
  type ExportTask,
  goTo,
  lookAgain,
  type Progress,
  readPlan,
  requireProgress,
  writeProgress,
} from './export-run';

/** CloudFormation's reads may lag behind a call that it has accepted. */
const LOOKS_FOR_A_START = 5;

const failure = (message: string): CdkplaneError => new CdkplaneError('EXPORT_FAILED', message);

function stackIn({ stacks }: ExportProgress, stackName: string): ExportProgress['stacks'][number] {
  const found = stacks.find((stack) => stack.stackName === stackName);
  if (found) return found;
  throw failure(`The state's note of the export lacks ${stackName}.`);
}

async function requestOf(task: ExportTask, StackName: string, step: ExportStep): Promise<StackRequest> {
  const decrypt = await openDecrypter({ region: task.backend.homeRegion, documents: [step.parameters] });
  return {
    StackName,
    TemplateURL: templateUrlOf(task, step.templateKey),
    Parameters: Object.entries(step.parameters).map(([key, value]) => ({
      ParameterKey: key,
      ParameterValue: decrypt(value),
    })),
    Tags: Object.entries(step.tags).map(([Key, Value]) => ({ Key, Value })),
  };
}

const tokenOf = ({ cursor }: ExportTask): string => `cdkplane-${cursor.job.runId}-${cursor.phase}-${cursor.step}`;

/** Each of these gives the cursor for another look, or `undefined` once its step is done. */
type Look = Promise<ExportCursor | undefined>;

async function create(task: ExportTask, { state, progress }: Progress, step: ExportStep): Look {
  const { target, cursor } = task;
  const ours = stackIn(progress, step.stackName);
  const stack = await describeStack(target, ours.name);
  if (!stack) await createStack(target, await requestOf(task, ours.name, step), tokenOf(task));
  if (!stack || isBusy(stack)) return lookAgain(cursor);
  if (!isEmptyTemplate(await readTemplate(target, ours.name))) {
    throw failure(`Someone else has created a stack named ${ours.name} in CloudFormation.`);
  }
  if (hasFailed(stack)) throw failure(await reasonOfFailure(target, stack));
  const stacks = progress.stacks.map((one) => (one === ours ? { ...one, id: stack.StackId } : one));
  await writeProgress(task, state, { ...progress, stacks });
  return undefined;
}

/** It is true once CloudFormation has been asked to do the step. */
async function send(
  task: ExportTask,
  progress: ExportProgress,
  step: ExportStep,
  { StackId = '' }: Stack,
): Promise<boolean> {
  const request = await requestOf(task, StackId, step);
  if (step.action === 'update') return updateStack(task.target, request, tokenOf(task)).then(() => true);
  const nested = Object.entries(step.nested).map(([logicalId, stackName]) => {
    return { logicalId, type: NESTED_STACK, identifier: { StackId: stackIn(progress, stackName).id ?? '' } };
  });
  const ResourcesToImport = [...step.imports, ...nested].map(({ logicalId, type, identifier }) => {
    return { LogicalResourceId: logicalId, ResourceType: type, ResourceIdentifier: identifier };
  });
  return advanceImport(task.target, { ...request, ResourcesToImport }, tokenOf(task));
}

async function change(task: ExportTask, { progress }: Progress, step: ExportStep): Look {
  const { target, cursor } = task;
  const { name, id = name } = stackIn(progress, step.stackName);
  const stack = await describeStack(target, id);
  if (!stack) throw failure(`Someone has deleted the stack ${name} in CloudFormation.`);
  if (isBusy(stack)) return lookAgain(cursor);
  if (hasFailed(stack)) throw failure(await reasonOfFailure(target, stack));
  // An import that a lost task executed has left no change set, so it is known by its result.
  const mayBeDone = cursor.isSent || step.action === 'import';
  const missing = mayBeDone ? difference(step.adds, await logicalIdsOf(target, id)) : undefined;
  if (missing?.length === 0) return undefined;
  if (!cursor.isSent) {
    const isSent = await send(task, progress, step, stack);
    return lookAgain(isSent ? { ...cursor, isSent, looks: 0 } : cursor);
  }
  if (cursor.looks <= LOOKS_FOR_A_START) return lookAgain(cursor);
  throw failure(`CloudFormation's stack ${name} lacks ${listed(missing ?? [])} after its ${step.action}.`);
}

/** Takes the plan's current step further. After the last, it notes that CloudFormation has the stack. */
export async function transfer(task: ExportTask): Promise<ExportCursor> {
  const { cursor } = task;
  const noted = await requireProgress(task);
  const plan = await readPlan(task, noted.progress);
  if (!plan) throw failure("The export's plan is gone from the work bucket.");
  const step = plan.steps[cursor.step];
  if (step) {
    const again = await (step.action === 'create' ? create : change)(task, noted, step);
    return again ?? goTo(cursor, 'transfer', cursor.step + 1);
  }
  const { name, id = name } = stackIn(noted.progress, cursor.job.stackName);
  const updatedAt = (await describeStack(task.target, id))?.LastUpdatedTime?.getTime();
  await writeProgress(task, noted.state, { ...noted.progress, isHandedOver: true, updatedAt });
  return goTo(cursor, 'restore-policies');
}

/** Gives the resources their own deletion policies, and the stack its termination protection. */
export async function restorePolicies(task: ExportTask): Promise<ExportCursor> {
  const { target, cursor } = task;
  const noted = await requireProgress(task);
  const { state, progress } = noted;
  const { name, id = name } = stackIn(progress, cursor.job.stackName);
  const stack = await describeStack(target, id);
  if (!stack && !same(state.document.resources, {})) {
    // Someone has deleted it after a stop, and our state is then all that knows of the resources.
    await writeProgress(task, state, { ...progress, isHandedOver: undefined });
    return goTo(cursor, 'undo');
  }
  if (stack && isBusy(stack)) return lookAgain(cursor);
  const plan = await readPlan(task, progress);
  if (!plan) throw failure("The export's plan has expired.");
  // A later update is a stopped task's, or a deploy with CloudFormation, which must not be overwritten.
  const isUpdated = stack && !hasFailed(stack) && stack.LastUpdatedTime?.getTime() !== progress.updatedAt;
  const again = isUpdated ? undefined : await change(task, noted, plan.last);
  if (again) return again;
  if (plan.terminationProtection) await protectStack(target, id);
  return goTo(cursor, 'close');
}
