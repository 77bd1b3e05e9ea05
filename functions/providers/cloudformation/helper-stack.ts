import { createHash } from 'node:crypto';
import {
  CloudFormationClient,
  ContinueUpdateRollbackCommand,
  CreateStackCommand,
  type CreateStackInput,
  DeleteStackCommand,
  DescribeStackEventsCommand,
  DescribeStacksCommand,
  GetTemplateCommand,
  type Parameter,
  type Stack,
  type StackEvent,
  UpdateStackCommand,
} from '@aws-sdk/client-cloudformation';
import { messageOf, nameOf } from '../../core/errors';
import { HELPER_STACK_PREFIX } from '../../core/resource-types';
import { uploadTemplate } from '../../store/environments/template-url';
import { WORK_FOLDERS } from '../../store/keys';
import { type ProviderContext, ProvisioningError } from '../contract';
import { type HelperTemplate, textOf } from './template';

// The calls to CloudFormation for one helper stack. Each of them can be repeated after a lost task.

type Action = 'create' | 'update' | 'rollback' | 'delete';

export interface Change {
  template: HelperTemplate;
  parameters: Parameter[];
}

const LARGEST_TEMPLATE_BODY = 51_200;
const LONGEST_NAME_PART = 45;

/** A replacement inside the helper stack would delete the old resource before its dependents are updated. */
const NEVER_REPLACE = JSON.stringify({
  Statement: [
    { Effect: 'Deny', Action: ['Update:Replace', 'Update:Delete'], Principal: '*', Resource: '*' },
    { Effect: 'Allow', Action: 'Update:*', Principal: '*', Resource: '*' },
  ],
});

const clientOf = (context: ProviderContext): CloudFormationClient => context.client(CloudFormationClient);

/** Every event of a stack operation carries its token. */
const tokenFor = ({ token }: ProviderContext, action: Action): string => `cdkplane-${action}-${token}`;

const says = (error: unknown, text: RegExp): boolean =>
  nameOf(error) === 'ValidationError' && text.test(messageOf(error));

/** The name is unique to the operation, so a stack that has it is this operation's own. */
function nameFor({ stackName, logicalId, token }: ProviderContext): string {
  const parts = [stackName, logicalId].map((part) => part.replace(/[^A-Za-z0-9]+/g, '-').slice(0, LONGEST_NAME_PART));
  return `${HELPER_STACK_PREFIX}${parts.join('-')}-${token.slice(-12)}`;
}

/** `undefined` when the stack has been deleted. */
export async function describe(context: ProviderContext, StackName: string): Promise<Stack | undefined> {
  try {
    const { Stacks = [] } = await clientOf(context).send(new DescribeStacksCommand({ StackName }));
    return Stacks.find(({ StackStatus }) => StackStatus !== 'DELETE_COMPLETE');
  } catch (error) {
    if (says(error, /does not exist/)) return undefined;
    throw error;
  }
}

/** Waits until no operation is under way, and gives the stack's status. */
export function settled(context: ProviderContext, stackId: string, step: string): Promise<string> {
  return context.until(step, async () => {
    const status = (await describe(context, stackId))?.StackStatus ?? 'DELETE_COMPLETE';
    return !status.endsWith('_IN_PROGRESS') && status;
  });
}

/** The newest comes first. One page holds far more than an operation on one resource gives. */
async function eventsOf(context: ProviderContext, StackName: string, action: Action): Promise<StackEvent[]> {
  const { StackEvents = [] } = await clientOf(context).send(new DescribeStackEventsCommand({ StackName }));
  return StackEvents.filter(({ ClientRequestToken }) => ClientRequestToken === tokenFor(context, action));
}

/** The first reason is the resource's own. The stack's later ones only say that the resource failed. */
export async function reasonOfFailure(context: ProviderContext, stackId: string, action: Action): Promise<string> {
  const first = (await eventsOf(context, stackId, action)).findLast(
    ({ ResourceStatus = '', ResourceStatusReason }) => ResourceStatusReason && /FAILED|ROLLBACK/.test(ResourceStatus),
  );
  return first?.ResourceStatusReason ?? `CloudFormation did not ${action} the stack ${stackId}.`;
}

/** The template holds no secret, so one that is too large for a call can be left in the work bucket. */
async function inputFor(
  { connection }: ProviderContext,
  { template, parameters }: Change,
): Promise<Omit<CreateStackInput, 'StackName'>> {
  const input = { Parameters: parameters, Capabilities: ['CAPABILITY_NAMED_IAM' as const] };
  const text = textOf(template);
  if (Buffer.byteLength(text) <= LARGEST_TEMPLATE_BODY) return { ...input, TemplateBody: text };
  const key = `${WORK_FOLDERS.cache}helper-templates/${createHash('sha256').update(text).digest('hex')}.json`;
  return { ...input, TemplateURL: await uploadTemplate(connection, key, text) };
}

/** Gives the new stack's id, which is tracked from the start, and the status in which its create ended. */
export async function createStack(
  context: ProviderContext,
  change: Change,
): Promise<{ stackId: string; status: string }> {
  const StackName = nameFor(context);
  const send = async (): Promise<string | undefined> => {
    const options = { StackName, StackPolicyBody: NEVER_REPLACE, ClientRequestToken: tokenFor(context, 'create') };
    try {
      const command = new CreateStackCommand({ ...(await inputFor(context, change)), ...options });
      return (await clientOf(context).send(command)).StackId;
    } catch (error) {
      const earlier = /AlreadyExists/.test(nameOf(error)) && (await describe(context, StackName));
      if (earlier) return earlier.StackId;
      throw error;
    }
  };
  const { physicalId: stackId } = await context.create({
    foundBy: 'token',
    create: async () => ({ physicalId: (await send()) ?? StackName }),
  });
  return { stackId, status: await settled(context, stackId, 'created') };
}

/** Starts an operation unless a lost task has done so. It gives the status at its end, or none if nothing was to do. */
export async function operate(
  context: ProviderContext,
  stackId: string,
  action: Action,
  start: (input: { StackName: string; ClientRequestToken: string }) => Promise<unknown>,
): Promise<string | undefined> {
  const isStarted = await context.once(`${action} started`, async () => {
    if ((await eventsOf(context, stackId, action)).length > 0) return true;
    try {
      await start({ StackName: stackId, ClientRequestToken: tokenFor(context, action) });
    } catch (error) {
      if (says(error, /No updates are to be performed/)) return false;
      if (nameOf(error) !== 'TokenAlreadyExistsException') throw error;
    }
    return true;
  });
  return isStarted ? settled(context, stackId, `${action} ended`) : undefined;
}

/** Waits for whatever an earlier operation left under way, and gives a rollback that failed another try. */
async function makeUpdatable(context: ProviderContext, stackId: string): Promise<void> {
  let status: string | undefined = await settled(context, stackId, 'ready to update');
  if (status === 'UPDATE_ROLLBACK_FAILED') {
    status = await operate(context, stackId, 'rollback', (input) =>
      clientOf(context).send(new ContinueUpdateRollbackCommand(input)),
    );
  }
  if (status === 'DELETE_COMPLETE')
    throw new ProvisioningError(`The helper stack ${stackId} has been deleted.`, { awsErrorCode: 'NotFound' });
  if (status && /^(CREATE|UPDATE|UPDATE_ROLLBACK|IMPORT)_COMPLETE$/.test(status)) return;
  throw new ProvisioningError(
    `CloudFormation cannot update the helper stack ${stackId}, because it is in ${status}. ` +
      'Fix the cause that its events give, and deploy again. If it cannot be fixed, replace the resource with recreate.',
  );
}

/** `change` gets the stack's current template. The result is the status of an update that failed. */
export async function updateStack(
  context: ProviderContext,
  stackId: string,
  change: (current: HelperTemplate) => Change,
): Promise<string | undefined> {
  await makeUpdatable(context, stackId);
  const status = await operate(context, stackId, 'update', async (options) => {
    const { TemplateBody = '' } = await clientOf(context).send(new GetTemplateCommand({ StackName: stackId }));
    const input = await inputFor(context, change(JSON.parse(TemplateBody) as HelperTemplate));
    return clientOf(context).send(new UpdateStackCommand({ ...input, ...options }));
  });
  return status === 'UPDATE_COMPLETE' ? undefined : status;
}

/** Gives true if the stack is gone. */
export async function deleteStack(context: ProviderContext, stackId: string): Promise<boolean> {
  if ((await settled(context, stackId, 'ready to delete')) === 'DELETE_COMPLETE') return true;
  const status = await operate(context, stackId, 'delete', (input) =>
    clientOf(context).send(new DeleteStackCommand(input)),
  );
  return status === 'DELETE_COMPLETE';
}
