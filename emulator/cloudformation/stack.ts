import { randomUUID } from 'node:crypto';
import type { Output, ResourceStatus, StackEvent, StackStatus } from '@aws-sdk/client-cloudformation';
import { arnOf, type Environment } from '../../functions/core/environment';
import type { CompiledResource } from '../../functions/template/model';
import type { Provisioned } from './provisioned';
import type { Submission } from './submission';

/** A resource of a stack. `definition` holds its policies. */
export interface StackResource extends Provisioned {
  logicalId: string;
  definition: CompiledResource;
}

export type Subject = Pick<StackResource, 'logicalId' | 'type'> & { ref?: string };

const UPDATABLE: StackStatus[] = [
  'CREATE_COMPLETE',
  'UPDATE_COMPLETE',
  'UPDATE_ROLLBACK_COMPLETE',
  'IMPORT_COMPLETE',
  'IMPORT_ROLLBACK_COMPLETE',
];

/** All that CloudFormation knows of one stack. */
export class Stack {
  readonly id: string;
  readonly createdAt = new Date();
  updatedAt?: Date;
  /** The newest comes first. */
  readonly events: StackEvent[] = [];
  /** Each resource comes after those that it depends on. */
  resources = new Map<string, StackResource>();
  outputs: Output[] = [];
  /** A stack in review has none. */
  submission?: Submission;
  /** What the latest operation was asked to deploy. */
  incoming?: Submission;
  /** As on AWS, a nested stack that is retained still names the parent that it had. */
  parent?: Stack;
  isProtected = false;
  policy?: string;
  status: StackStatus = 'REVIEW_IN_PROGRESS';
  statusReason?: string;
  /** The latest operation's `ClientRequestToken`. */
  token?: string;
  private operationId = randomUUID();

  constructor(
    readonly name: string,
    readonly environment: Environment,
  ) {
    this.id = arnOf(environment, 'cloudformation', `stack/${name}/${randomUUID()}`);
  }

  get root(): Stack {
    return this.parent?.root ?? this;
  }

  get isUpdatable(): boolean {
    return UPDATABLE.includes(this.status);
  }

  begin(status: StackStatus): void {
    this.operationId = randomUUID();
    this.enter(status, 'User Initiated');
  }

  enter(status: StackStatus, reason?: string): void {
    this.status = status;
    this.statusReason = reason;
    // The SDK's type for an event's status lacks the two cleanup statuses, which AWS does send.
    const subject = { logicalId: this.name, type: 'AWS::CloudFormation::Stack', ref: this.id };
    this.report(subject, status as ResourceStatus, reason);
  }

  report({ logicalId, type, ref = '' }: Subject, status: ResourceStatus, reason?: string): void {
    this.events.unshift({
      EventId: randomUUID(),
      OperationId: this.operationId,
      ClientRequestToken: this.token,
      StackId: this.id,
      StackName: this.name,
      LogicalResourceId: logicalId,
      PhysicalResourceId: ref,
      ResourceType: type,
      ResourceStatus: status,
      ResourceStatusReason: reason,
      Timestamp: new Date(),
    });
  }
}
