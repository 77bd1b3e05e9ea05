import {
  DeleteStackCommand,
  DescribeStacksCommand,
  GetTemplateCommand,
  type Stack,
  waitUntilStackDeleteComplete,
} from '@aws-sdk/client-cloudformation';
import { attempt } from 'es-toolkit/util';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import type { Json } from '../../functions/core/json';
import { parseTemplate } from '../../functions/template/read/parse';
import { progress } from '../shared/output';
import type { Site } from './site';

const NEVER_CREATED = /^(CREATE_FAILED|ROLLBACK_(COMPLETE|FAILED)|REVIEW_IN_PROGRESS)$/;
const DELETE_WAIT = { maxWaitTime: 1_800, minDelay: 3, maxDelay: 10 };

export interface FoundStack {
  name: string;
  stackId: string;
  status: string;
  /** This is false when the stack's creation failed. It then holds nothing, and the next install replaces it. */
  isLive: boolean;
  template: Json | undefined;
  outputNames: (string | undefined)[];
}

async function describeStack({ cloudFormation }: Site, StackName: string): Promise<Stack | undefined> {
  try {
    return (await cloudFormation.send(new DescribeStacksCommand({ StackName }))).Stacks?.[0];
  } catch (error) {
    if (/does not exist/.test(messageOf(error))) return undefined;
    throw error;
  }
}

/** The CDK's toolkit sends a small template as YAML. One that cannot be read is someone else's. */
const documentOf = (text: string): Json | undefined =>
  attempt(() => parseTemplate(text, 'the stack').body)[1] ?? undefined;

export async function readStack(site: Site, name: string): Promise<FoundStack | undefined> {
  const stack = await describeStack(site, name);
  if (!stack) return undefined;
  const { StackId: stackId = '', StackStatus: status = 'CREATE_FAILED', Outputs = [] } = stack;
  const { TemplateBody = '' } = await site.cloudFormation.send(new GetTemplateCommand({ StackName: stackId }));
  return {
    name,
    stackId,
    status,
    isLive: !NEVER_CREATED.test(status),
    template: documentOf(TemplateBody),
    outputNames: Outputs.map(({ OutputKey }) => OutputKey),
  };
}

export function refuseWhileChanging({ name, status, isLive }: FoundStack): void {
  if (!isLive || !status.endsWith('_IN_PROGRESS')) return;
  throw new CdkplaneError('STACK_LOCKED', `The CloudFormation stack ${name} is ${status}. Wait for it to end.`);
}

export async function deleteStack({ cloudFormation: client }: Site, { name, stackId }: FoundStack): Promise<void> {
  progress(`Deleting the CloudFormation stack ${name}`);
  await client.send(new DeleteStackCommand({ StackName: stackId }));
  await waitUntilStackDeleteComplete({ client, ...DELETE_WAIT }, { StackName: stackId }).catch((cause: unknown) => {
    const message = `CloudFormation did not delete the stack ${name}. Its events say why. Then run this command again.`;
    throw new CdkplaneError('RESOURCE_FAILED', message, { cause });
  });
}
