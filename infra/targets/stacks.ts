import { LegacyStackSynthesizer, Stack, type StackProps, Tags } from 'aws-cdk-lib';
import { type IManagedPolicy, ManagedPolicy } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import type { Place } from '../environments';
import { DEFAULT_PREFIX, targetStackNames } from '../names';
import { TargetRoles } from './roles';
import { TargetStorage, type TargetStorageProps } from './storage';

// `install --target` and the local cloud deploy these two. They are apart because the roles serve every region.

/** The template's metadata holds the settings, so that they are updated and rolled back with the stack. */
export const TARGET_SETTINGS_KEY = 'cdkplane:target';
/** The roles are global, and this tag says in which region their stack is. */
export const STACK_REGION_TAG = 'cdkplane:stack-region';

/** Each field is a flag of `install --target`. */
export interface TargetSettings {
  trust: string;
  provisioningPolicy?: string[];
  permissionsBoundary?: string;
  readPolicy?: string[];
  uploader?: string[];
}

const propsFor = (env: Place, description: string): StackProps => ({
  env,
  description,
  // The others name the roles or the bucket of `cdk bootstrap`.
  synthesizer: new LegacyStackSynthesizer(),
});

export function targetRolesStack(scope: Construct, env: Place, prefix: string, settings: TargetSettings): Stack {
  const { trust, provisioningPolicy, permissionsBoundary, readPolicy, uploader } = settings;
  const stack = new Stack(scope, `Roles-${env.account}`, {
    stackName: targetStackNames(prefix).roles,
    ...propsFor(env, `cdkplane: lets the control plane in account ${trust} deploy to this account`),
  });
  const policy = (id: string, arn: string): IManagedPolicy => ManagedPolicy.fromManagedPolicyArn(stack, id, arn);
  new TargetRoles(stack, 'Target', {
    prefix,
    trustedAccount: trust,
    provisioningPolicies: provisioningPolicy?.map((arn, index) => policy(`Policy${index}`, arn)),
    permissionsBoundary: permissionsBoundary ? policy('Boundary', permissionsBoundary) : undefined,
    readPolicies: readPolicy?.map((arn, index) => policy(`Read${index}`, arn)),
    uploaders: uploader,
  });
  stack.addMetadata(TARGET_SETTINGS_KEY, settings);
  Tags.of(stack).add(STACK_REGION_TAG, env.region, { includeResourceTypes: ['AWS::IAM::Role'] });
  return stack;
}

export function targetStorageStack(scope: Construct, env: Place, props: TargetStorageProps): Stack {
  const stack = new Stack(scope, `Storage-${env.account}-${env.region}`, {
    stackName: targetStackNames(props.prefix ?? DEFAULT_PREFIX).storage,
    ...propsFor(env, 'cdkplane: holds the assets of the stacks that are deployed to this region'),
  });
  new TargetStorage(stack, 'Target', props);
  return stack;
}
