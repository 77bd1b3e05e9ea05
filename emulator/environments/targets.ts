import { setTimeout as sleep } from 'node:timers/promises';
import { IAM } from '@aws-sdk/client-iam';
import { CdkplaneError } from '../../functions/core/errors';
import { targetRoleName } from '../../functions/store/environments/names';
import { TARGET_ROLES } from '../../infra/names';
import type { Stacks } from '../cloudformation/stacks';
import { Input } from '../cloudformation/wire';
import { administratorIn, clientAt, ENVIRONMENT } from '../shared/account';
import type { TargetStack } from '../stack/template';

const POLL_MS = 10;
const NOBODY = { Effect: 'Deny', Principal: { AWS: '*' }, Action: 'sts:AssumeRole' };

const policyOf = (statement: object): string => JSON.stringify({ Version: '2012-10-17', Statement: [statement] });

/** Creates one of the stacks that `install --target` would. */
export async function createTargetStack(stacks: Stacks, { stackName, template }: TargetStack): Promise<void> {
  const form = {
    StackName: stackName,
    TemplateBody: JSON.stringify(template),
    'Capabilities.member.1': 'CAPABILITY_NAMED_IAM',
  };
  const stack = await stacks.create(new Input(Buffer.from(String(new URLSearchParams(form)))));
  while (stack.status.endsWith('_IN_PROGRESS')) await sleep(POLL_MS);
  if (stack.status === 'CREATE_COMPLETE') return;
  const reason = stack.events.find(({ ResourceStatus }) => ResourceStatus === 'CREATE_FAILED')?.ResourceStatusReason;
  throw new CdkplaneError('LOCAL_CLOUD_UNAVAILABLE', `The local cloud did not create ${stack.id}: ${reason}`);
}

/** Does to the target roles of an account what its owner could do on AWS. */
export class TargetAccount {
  private readonly iam: IAM;
  private readonly roleNames: string[];
  private readonly removed = new Map<string, string>();

  constructor(endpoint: string, prefix: string, account: string) {
    this.iam = clientAt(IAM, endpoint, administratorIn({ ...ENVIRONMENT, account }));
    this.roleNames = TARGET_ROLES.map((role) => targetRoleName(prefix, role));
  }

  /** No new session begins. Those that exist go on working. */
  async removeTrust(): Promise<void> {
    for (const RoleName of this.roleNames.filter((name) => !this.removed.has(name))) {
      const { Role } = await this.iam.getRole({ RoleName });
      this.removed.set(RoleName, decodeURIComponent(Role?.AssumeRolePolicyDocument ?? ''));
      await this.iam.updateAssumeRolePolicy({ RoleName, PolicyDocument: policyOf(NOBODY) });
    }
  }

  async restoreTrust(): Promise<void> {
    for (const [RoleName, PolicyDocument] of this.removed) {
      await this.iam.updateAssumeRolePolicy({ RoleName, PolicyDocument });
    }
    this.removed.clear();
  }

  /** Denies everything to the sessions that exist, with the policy that IAM's console writes. */
  async revokeSessions(): Promise<void> {
    // IAM compares times, so a session of this very millisecond must count as older, and the next one as newer.
    await sleep(2);
    const Condition = { DateLessThan: { 'aws:TokenIssueTime': new Date().toISOString() } };
    const PolicyDocument = policyOf({ Effect: 'Deny', Action: '*', Resource: '*', Condition });
    for (const RoleName of this.roleNames) {
      await this.iam.putRolePolicy({ RoleName, PolicyName: 'AWSRevokeOlderSessions', PolicyDocument });
    }
  }
}
