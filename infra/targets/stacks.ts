import { BootstraplessSynthesizer, CfnOutput, Stack, type StackProps } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { DEFAULT_PREFIX, targetStackNames } from '../names';
import type { Place } from './environments';
import { TargetRoles, type TargetRolesProps } from './roles';
import { TargetStorage, type TargetStorageProps } from './storage';

// `install --target` and the local cloud deploy these two. They are apart because the roles serve every region.

const propsFor = (env: Place, description: string): StackProps => ({
  env,
  description,
  synthesizer: new BootstraplessSynthesizer(),
});

export function targetRolesStack(scope: Construct, env: Place, props: TargetRolesProps): Stack {
  const description = `cdkplane: lets the control plane in account ${props.trustedAccount} deploy to this account`;
  const stack = new Stack(scope, `Roles-${env.account}`, {
    stackName: targetStackNames(props.prefix ?? DEFAULT_PREFIX).roles,
    ...propsFor(env, description),
  });
  new TargetRoles(stack, 'Target', props);
  return stack;
}

export function targetStorageStack(scope: Construct, env: Place, props: TargetStorageProps): Stack {
  const stack = new Stack(scope, `Storage-${env.account}-${env.region}`, {
    stackName: targetStackNames(props.prefix ?? DEFAULT_PREFIX).storage,
    ...propsFor(env, 'cdkplane: holds the assets of the stacks that are deployed to this region'),
  });
  const { assetBucket, assetRepository } = new TargetStorage(stack, 'Target', props);
  new CfnOutput(stack, 'AssetBucket', { value: assetBucket.bucketName });
  new CfnOutput(stack, 'AssetRepository', { value: assetRepository.repositoryName });
  return stack;
}
