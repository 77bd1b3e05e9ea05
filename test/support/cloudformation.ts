import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { S3 } from '@aws-sdk/client-s3';
import { SSM } from '@aws-sdk/client-ssm';
import type { useCloud } from './cloud';

export const BOOTSTRAP_BUCKET = 'cdk-hnb659fds-assets-123456789012-us-east-1';

/** Deploying with the local cloud's CloudFormation, and reading its stacks. */
export function cloudFormationIn(local: Pick<ReturnType<typeof useCloud>, 'client' | 'cloud' | 'backend'>) {
  const client = () => local.client(CloudFormation);

  /** Gives `undefined` when there is no such stack. */
  async function describe(StackName: string) {
    try {
      return (await client().describeStacks({ StackName })).Stacks[0];
    } catch (error) {
      if (/does not exist/.test(error.message)) return undefined;
      throw error;
    }
  }

  /** Waits for the stack's operation to end, and describes the stack. */
  async function settled(StackName: string) {
    await local.cloud.idle();
    return (await client().describeStacks({ StackName })).Stacks[0];
  }

  /** Each resource's physical id by its logical id. One in a nested stack is `Parent/Child`. */
  async function physicalIds(StackName: string): Promise<Record<string, string>> {
    const { StackResourceSummaries } = await client().listStackResources({ StackName });
    const ids = {};
    for (const { LogicalResourceId: id, PhysicalResourceId, ResourceType } of StackResourceSummaries) {
      ids[id] = PhysicalResourceId;
      if (ResourceType !== 'AWS::CloudFormation::Stack') continue;
      for (const [inner, value] of Object.entries(await physicalIds(PhysicalResourceId))) ids[`${id}/${inner}`] = value;
    }
    return ids;
  }

  return {
    client,
    describe,
    settled,
    physicalIds,
    /** Oldest first, each as `LogicalId STATUS`. */
    async events(StackName: string) {
      const { StackEvents } = await client().describeStackEvents({ StackName });
      return StackEvents.toReversed().map((event) => `${event.LogicalResourceId} ${event.ResourceStatus}`);
    },
    /** Makes what a deploy needs of `cdk bootstrap`. moto lets anyone assume its roles, so they need not exist. */
    async bootstrap() {
      await local.client(S3).createBucket({ Bucket: BOOTSTRAP_BUCKET });
      const version = { Name: '/cdk-bootstrap/hnb659fds/version', Value: '30' };
      await local.client(SSM).putParameter({ ...version, Type: 'String', Overwrite: true });
    },
    /** Does what `cdk deploy` does, with the CDK's own toolkit. Returns the outputs by stack name. */
    async cdkDeploy(assemblyDirectory: string, parameters: Record<string, string> = {}) {
      const { StackParameters } = await import('@aws-cdk/toolkit-lib');
      const { toolkitFor } = await import('../../cli/shared/toolkit');
      const toolkit = toolkitFor(local.backend, async () => {});
      const loadAssemblyOptions = { checkVersion: false };
      const source = await toolkit.fromAssemblyDirectory(assemblyDirectory, { loadAssemblyOptions });
      const { stacks } = await toolkit.deploy(source, { parameters: StackParameters.withExisting(parameters) });
      return Object.fromEntries(stacks.map(({ stackName, outputs }) => [stackName, outputs]));
    },
  };
}
