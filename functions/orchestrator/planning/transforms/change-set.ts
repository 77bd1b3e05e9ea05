import {
  CloudFormationClient,
  CreateChangeSetCommand,
  type CreateChangeSetInput,
  DescribeChangeSetCommand,
  type DescribeChangeSetOutput,
  GetTemplateCommand,
} from '@aws-sdk/client-cloudformation';
import { delay } from 'es-toolkit/promise';
import { CdkplaneError, messageOf, nameOf } from '../../../core/errors';
import { type JsonObject, mapStrings } from '../../../core/json';
import { enforceLimit } from '../../../core/limits';
import type { Connection } from '../../../store/backend';
import { uploadTemplate } from '../../../store/environments/template-url';
import { workKeys } from '../../../store/work-keys';
import { parseTemplate } from '../../../template/read/parse';
import { usesTransforms } from '../../../template/structure';
import { deleteLeftPlaceholders, deletePlaceholder, type Owner, placeholderName } from './placeholder';

const LARGEST_BODY_BYTES = 51_200;
const LONGEST_WAIT_MINUTES = 3;
const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 2_000;
const TRANSFORM_FAILED = /^Transform \S+ failed/;

export interface Submission {
  body: JsonObject;
  parameters: Record<string, string>;
  /** What `AWS::StackName` and `AWS::StackId` really give. */
  stackName: string;
  stackId: string;
}

function failed(reason: string): CdkplaneError {
  return new CdkplaneError('INVALID_TEMPLATE', `CloudFormation could not expand its transforms: ${reason}`);
}

async function templateSource(
  connection: Connection,
  name: string,
  body: JsonObject,
): Promise<Pick<CreateChangeSetInput, 'TemplateBody' | 'TemplateURL'>> {
  const text = JSON.stringify(body);
  enforceLimit('transformedBytes', Buffer.byteLength(text), 'It');
  if (Buffer.byteLength(text) <= LARGEST_BODY_BYTES) return { TemplateBody: text };
  return { TemplateURL: await uploadTemplate(connection, workKeys.transformed(name), text) };
}

async function create(connection: Connection, name: string, { body, parameters }: Submission): Promise<void> {
  const command = new CreateChangeSetCommand({
    StackName: name,
    ChangeSetName: name,
    ChangeSetType: 'CREATE',
    Description: 'cdkplane reads the processed template, and never executes this change set.',
    Capabilities: ['CAPABILITY_IAM', 'CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'],
    Parameters: Object.entries(parameters).map(([ParameterKey, ParameterValue]) => ({ ParameterKey, ParameterValue })),
    ...(await templateSource(connection, name, body)),
  });
  try {
    await connection.target.client(CloudFormationClient).send(command);
  } catch (error) {
    // The name is random, so it exists only if the SDK repeated a call whose reply was lost.
    if (nameOf(error) === 'AlreadyExistsException') return;
    throw nameOf(error) === 'ValidationError' ? failed(messageOf(error)) : error;
  }
}

async function ended(client: CloudFormationClient, name: string): Promise<DescribeChangeSetOutput> {
  const deadline = Date.now() + LONGEST_WAIT_MINUTES * 60_000;
  for (let pause = FIRST_POLL_MS; Date.now() < deadline; pause = Math.min(2 * pause, SLOWEST_POLL_MS)) {
    const changeSet = await client.send(new DescribeChangeSetCommand({ StackName: name, ChangeSetName: name }));
    if (changeSet.Status !== 'CREATE_PENDING' && changeSet.Status !== 'CREATE_IN_PROGRESS') return changeSet;
    await delay(pause);
  }
  throw failed(`it had not finished after ${LONGEST_WAIT_MINUTES} minutes. Check the macros' logs, and deploy again.`);
}

/**
 * A change set can fail after its transforms have run: CloudFormation does not see our exports, and finds the names of
 * our resources taken. The processed template is all that is wanted, so such a failure does not count.
 */
async function processedBody(
  client: CloudFormationClient,
  name: string,
  changeSet: DescribeChangeSetOutput,
): Promise<JsonObject> {
  const { Status, StatusReason = `the change set ended as ${Status}.` } = changeSet;
  const succeeded = Status === 'CREATE_COMPLETE';
  if (!succeeded && TRANSFORM_FAILED.test(StatusReason)) throw failed(StatusReason);
  const command = new GetTemplateCommand({ StackName: name, ChangeSetName: name, TemplateStage: 'Processed' });
  const { TemplateBody } = await client.send(command).catch((error: unknown) => {
    throw !succeeded && nameOf(error) === 'ValidationError' ? failed(StatusReason) : error;
  });
  if (!TemplateBody) throw failed(StatusReason);
  const { body } = parseTemplate(TemplateBody, 'the processed template');
  if (!succeeded && usesTransforms(body)) throw failed(StatusReason);
  return body;
}

/** Has CloudFormation run a template's transforms, through a change set that is never executed. */
export async function processTemplate(
  connection: Connection,
  owner: Required<Owner>,
  submission: Submission,
): Promise<JsonObject> {
  const { target } = connection;
  const client = target.client(CloudFormationClient);
  const name = placeholderName(owner);
  await deleteLeftPlaceholders(target, owner);
  try {
    await create(connection, name, submission);
    const changeSet = await ended(client, name);
    const { StackId = name } = changeSet;
    // A transform may have written the placeholder's name or id into the template.
    return mapStrings(await processedBody(client, name, changeSet), (text) =>
      text.replaceAll(StackId, submission.stackId).replaceAll(name, submission.stackName),
    );
  } finally {
    await deletePlaceholder(target, name);
  }
}
