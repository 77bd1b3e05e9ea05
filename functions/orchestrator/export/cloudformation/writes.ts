import {
  type Capability,
  CreateChangeSetCommand,
  CreateStackCommand,
  DeleteStackCommand,
  DescribeChangeSetCommand,
  ExecuteChangeSetCommand,
  type Parameter,
  type ResourceToImport,
  type Tag,
  UpdateStackCommand,
  UpdateTerminationProtectionCommand,
} from '@aws-sdk/client-cloudformation';
import { CdkplaneError, messageOf, nameOf } from '../../../core/errors';
import type { Target } from '../../../core/target';
import { clientOf } from './reads';

// Each of these can be repeated after a lost reply. None waits: its caller looks at the stack later.

const CAPABILITIES: Capability[] = ['CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'];

/** An export changes no resource, so a replacement shows a mistake, and must fail. */
const NEVER_REPLACE = JSON.stringify({
  Statement: [
    { Effect: 'Deny', Action: 'Update:Replace', Principal: '*', Resource: '*' },
    { Effect: 'Allow', Action: 'Update:*', Principal: '*', Resource: '*' },
  ],
});

export interface StackRequest {
  StackName: string;
  TemplateURL: string;
  Parameters: Parameter[];
  Tags: Tag[];
}

/** Ignores the error with which CloudFormation says that an earlier try has done this. */
async function unlessDone(call: Promise<unknown>): Promise<void> {
  await call.catch((error: unknown) => {
    if (!/AlreadyExists/.test(nameOf(error)) && !/_IN_PROGRESS/.test(messageOf(error))) throw error;
  });
}

export function createStack(target: Target, request: StackRequest, ClientRequestToken: string): Promise<void> {
  const command = new CreateStackCommand({ ...request, Capabilities: CAPABILITIES, ClientRequestToken });
  return unlessDone(clientOf(target).send(command));
}

export async function updateStack(target: Target, request: StackRequest, ClientRequestToken: string): Promise<void> {
  const options = { Capabilities: CAPABILITIES, StackPolicyDuringUpdateBody: NEVER_REPLACE, ClientRequestToken };
  await unlessDone(clientOf(target).send(new UpdateStackCommand({ ...request, ...options }))).catch(
    (error: unknown) => {
      if (!/No updates are to be performed/.test(messageOf(error))) throw error;
    },
  );
}

/** Takes an import one call further. It is true once the change set has been executed. */
export async function advanceImport(
  target: Target,
  request: StackRequest & { ResourcesToImport: ResourceToImport[] },
  ChangeSetName: string,
): Promise<boolean> {
  const [client, named] = [clientOf(target), { StackName: request.StackName, ChangeSetName }];
  const changeSet = await client.send(new DescribeChangeSetCommand(named)).catch((error: unknown) => {
    if (/ChangeSetNotFound/.test(nameOf(error))) return undefined;
    throw error;
  });
  if (!changeSet) {
    const options = { ChangeSetType: 'IMPORT', Capabilities: CAPABILITIES, ClientToken: ChangeSetName } as const;
    await unlessDone(client.send(new CreateChangeSetCommand({ ...request, ...named, ...options })));
    return false;
  }
  const { Status, StatusReason, ExecutionStatus } = changeSet;
  if (Status === 'FAILED')
    throw new CdkplaneError('EXPORT_FAILED', `CloudFormation refused the import: ${StatusReason}`);
  if (Status !== 'CREATE_COMPLETE') return false;
  if (ExecutionStatus === 'AVAILABLE') {
    await unlessDone(client.send(new ExecuteChangeSetCommand({ ...named, ClientRequestToken: ChangeSetName })));
  }
  return true;
}

export async function deleteStack(target: Target, StackName: string): Promise<void> {
  await unlessDone(clientOf(target).send(new DeleteStackCommand({ StackName })));
}

export async function protectStack(target: Target, StackName: string): Promise<void> {
  await clientOf(target).send(new UpdateTerminationProtectionCommand({ StackName, EnableTerminationProtection: true }));
}
