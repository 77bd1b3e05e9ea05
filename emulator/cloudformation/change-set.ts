import { randomUUID } from 'node:crypto';
import type { Change, DescribeChangeSetOutput, ResourceChange } from '@aws-sdk/client-cloudformation';
import { arnOf } from '../../functions/core/environment';
import { type JsonObject, own, same } from '../../functions/core/json';
import type { CompiledResource } from '../../functions/template/model';
import { needsReplacement } from './provisioner';
import type { Stack, StackResource } from './stack';
import { isSame, type Submission } from './submission';
import type { Processed } from './transforms';

export interface ChangeSet {
  stack: Stack;
  /** A change set with transforms has the processed template instead, and cannot be executed here. */
  submission?: Submission;
  processed?: JsonObject;
  /** What an import found. */
  imported?: StackResource[];
  description: DescribeChangeSetOutput;
}

const NO_CHANGES =
  "The submitted information didn't contain changes. Submit different information to create a change set.";

/** It compares templates, so it misses a resource that changes only because one that it refers to is replaced. */
async function changeOf(old?: StackResource, wanted?: CompiledResource): Promise<ResourceChange | undefined> {
  if (!old || !wanted) return { Action: old ? 'Remove' : 'Add', ResourceType: (old ?? wanted)?.type };
  const [before, after] = [old.definition.properties, wanted.properties];
  if (old.type === wanted.type && same(before, after)) return undefined;
  const isReplaced = old.type !== wanted.type || (await needsReplacement(old.type, before, after));
  return { Action: 'Modify', ResourceType: wanted.type, Replacement: isReplaced ? 'True' : 'False' };
}

function identityOf(stack: Stack, name: string): DescribeChangeSetOutput {
  return {
    ChangeSetId: arnOf(stack.environment, 'cloudformation', `changeSet/${name}/${randomUUID()}`),
    ChangeSetName: name,
    StackId: stack.id,
    StackName: stack.name,
    CreationTime: new Date(),
  };
}

export function processedChangeSet(stack: Stack, name: string, { template, error }: Processed): ChangeSet {
  const Status = template ? 'CREATE_COMPLETE' : 'FAILED';
  const description: DescribeChangeSetOutput = {
    ...identityOf(stack, name),
    Status,
    StatusReason: error,
    ExecutionStatus: 'UNAVAILABLE',
  };
  return { stack, processed: template, description };
}

/** `found` is the reason when a resource could not be read. */
export function importChangeSet(
  stack: Stack,
  name: string,
  submission: Submission,
  found: StackResource[] | string,
): ChangeSet {
  const identity = identityOf(stack, name);
  if (typeof found === 'string') {
    const failed = { Status: 'FAILED', ExecutionStatus: 'UNAVAILABLE', StatusReason: found } as const;
    return { stack, submission, description: { ...identity, ...failed } };
  }
  const Changes = found.map(({ logicalId, ref, type }): Change => {
    const subject = { LogicalResourceId: logicalId, PhysicalResourceId: ref, ResourceType: type };
    return { Type: 'Resource', ResourceChange: { ...subject, Action: 'Import' } };
  });
  const description = { ...identity, Changes, Status: 'CREATE_COMPLETE', ExecutionStatus: 'AVAILABLE' } as const;
  return { stack, submission, imported: found, description };
}

export async function planChangeSet(stack: Stack, name: string, submission: Submission): Promise<ChangeSet> {
  const { resources } = submission.compiled;
  const Changes: Change[] = [];
  for (const LogicalResourceId of new Set([...Object.keys(resources), ...stack.resources.keys()])) {
    const old = stack.resources.get(LogicalResourceId);
    const change = await changeOf(old, own(resources, LogicalResourceId));
    const subject = { LogicalResourceId, PhysicalResourceId: old?.ref };
    if (change) Changes.push({ Type: 'Resource', ResourceChange: { ...subject, ...change } });
  }
  const isEmpty = stack.submission && isSame(stack.submission, submission);
  const description: DescribeChangeSetOutput = {
    ...identityOf(stack, name),
    Changes,
    ...(isEmpty
      ? { Status: 'FAILED', ExecutionStatus: 'UNAVAILABLE', StatusReason: NO_CHANGES }
      : { Status: 'CREATE_COMPLETE', ExecutionStatus: 'AVAILABLE' }),
  };
  return { stack, submission, description };
}
