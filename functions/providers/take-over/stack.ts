import { createHash } from 'node:crypto';
import { CloudFormationClient, DeleteStackCommand, UpdateStackCommand } from '@aws-sdk/client-cloudformation';
import { CdkplaneError } from '../../core/errors';
import { type CloudFormationStack, dataKey } from '../../protocol/take-over/task';
import { uploadTemplate } from '../../store/environments/template-url';
import { WORK_FOLDERS } from '../../store/keys';
import { operate, reasonOfFailure, settled } from '../cloudformation/helper-stack';
import { textOf } from '../cloudformation/template';
import type { Attributes, ProviderContext } from '../contract';
import { type Deployed, describeStack, fingerprintOf, nestedIn, readDeployed, withCharacters } from './deployed';
import { dataIn, isSafeToDelete, originalOf, withRetain } from './retained-template';

// The two changes that a take-over makes in CloudFormation. Each nested stack is a step of its own, so that a large
// tree can take several tasks.

const clientOf = (context: ProviderContext): CloudFormationClient => context.client(CloudFormationClient);

const failed = (message: string): CdkplaneError => new CdkplaneError('IMPORT_FAILED', message);

const changed = ({ description }: Deployed): CdkplaneError =>
  failed(`CloudFormation's stack ${description.StackName} changed while it was being taken over.`);

/** Reads a stack, which must be as planning saw it. */
async function readUnchanged(
  context: ProviderContext,
  stackId: string,
  stacks: readonly CloudFormationStack[],
): Promise<{ deployed: Deployed; planned: CloudFormationStack }> {
  const deployed = await readDeployed(clientOf(context), stackId);
  const planned = stacks.find((stack) => stack.stackId === stackId);
  if (planned?.fingerprint !== fingerprintOf(deployed)) throw changed(deployed);
  return { deployed, planned };
}

/** Gives the URL of the root's retained template. `stacks` has each nested stack after its parent. */
async function uploadTemplates(
  context: ProviderContext,
  stacks: readonly CloudFormationStack[],
): Promise<string | undefined> {
  const urls = new Map<string, string>();
  for (const { stackId } of stacks.toReversed()) {
    const url = await context.once(`uploaded ${stackId}`, async () => {
      const { deployed, planned } = await readUnchanged(context, stackId, stacks);
      const original = withCharacters(originalOf(deployed.template), planned.characters);
      if (!original) throw changed(deployed);
      const nested = nestedIn(deployed).map(({ logicalId, physicalId }) => [logicalId, urls.get(physicalId)]);
      const text = textOf(withRetain(original, Object.fromEntries(nested), planned.dataOutputs));
      const key = `${WORK_FOLDERS.cache}retained-templates/${createHash('sha256').update(text).digest('hex')}.json`;
      return uploadTemplate(context.connection, key, text);
    });
    urls.set(stackId, url);
  }
  return [...urls.values()].at(-1);
}

/** Asks CloudFormation, and not our own plan, whether deleting the stack would leave every resource at every depth. */
async function confirmRetained(
  context: ProviderContext,
  stackId: string,
  stacks: readonly CloudFormationStack[],
): Promise<void> {
  const nestedIds = await context.once(`retained ${stackId}`, async () => {
    const deployed =
      stacks.length > 0
        ? (await readUnchanged(context, stackId, stacks)).deployed
        : await readDeployed(clientOf(context), stackId);
    const unsafe = deployed.resources.filter(
      ({ logicalId, type }) => !isSafeToDelete(deployed.template, logicalId, type),
    );
    if (unsafe.length === 0) return nestedIn(deployed).map(({ physicalId }) => physicalId);
    const ids = unsafe.map(({ logicalId }) => logicalId).join(', ');
    throw failed(`CloudFormation's stack ${deployed.description.StackName} does not retain ${ids}, so it was kept.`);
  });
  for (const nestedId of nestedIds) await confirmRetained(context, nestedId, stacks);
}

async function readData(context: ProviderContext, stacks: readonly CloudFormationStack[]): Promise<Attributes> {
  const data: Attributes = {};
  for (const { stackName, stackId, dataOutputs } of stacks.filter((stack) => stack.dataOutputs.length > 0)) {
    const { Outputs = [] } = await describeStack(clientOf(context), stackId);
    const outputs = Object.fromEntries(Outputs.map(({ OutputKey, OutputValue = '' }) => [OutputKey, OutputValue]));
    for (const [index, output] of dataOutputs.entries()) {
      data[dataKey(stackName, output.logicalId, output.attribute)] = dataIn(outputs, output, index);
    }
  }
  return data;
}

export async function awaitStack(context: ProviderContext, stackId: string): Promise<string> {
  return settled(context, stackId, 'ready');
}

/** Sets Retain on every resource with one update of the root stack, and returns the custom resources' `Data`. */
export async function retainAll(
  context: ProviderContext,
  stackId: string,
  stacks: readonly CloudFormationStack[],
): Promise<Attributes> {
  if ((await awaitStack(context, stackId)) === 'DELETE_COMPLETE') {
    throw failed(`CloudFormation's stack ${context.stackName} was deleted while it was being taken over.`);
  }
  const TemplateURL = await uploadTemplates(context, stacks);
  const status = await operate(context, stackId, 'update', async (options) => {
    const { Parameters = [] } = await describeStack(clientOf(context), stackId);
    // What is left out stays as it is: the tags, the service role and the topics that are notified.
    const command = new UpdateStackCommand({
      ...options,
      TemplateURL,
      Parameters: Parameters.map(({ ParameterKey }) => ({ ParameterKey, UsePreviousValue: true })),
      Capabilities: ['CAPABILITY_IAM', 'CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'],
    });
    return clientOf(context).send(command);
  });
  if (status !== undefined && status !== 'UPDATE_COMPLETE') {
    throw failed(`CloudFormation did not set Retain (${status}): ${await reasonOfFailure(context, stackId, 'update')}`);
  }
  await confirmRetained(context, stackId, stacks);
  return readData(context, stacks);
}

/** Deletes the stack, and none of its resources. */
export async function deleteRetained(
  context: ProviderContext,
  stackId: string,
  stacks: readonly CloudFormationStack[],
): Promise<void> {
  if ((await awaitStack(context, stackId)) === 'DELETE_COMPLETE') return;
  await confirmRetained(context, stackId, stacks);
  const status = await operate(context, stackId, 'delete', (input) =>
    clientOf(context).send(new DeleteStackCommand(input)),
  );
  if (status === 'DELETE_COMPLETE') return;
  // When an export is in use, CloudFormation cancels the delete and gives the reason here.
  const { StackStatusReason } = await describeStack(clientOf(context), stackId);
  throw failed(StackStatusReason ?? (await reasonOfFailure(context, stackId, 'delete')));
}
