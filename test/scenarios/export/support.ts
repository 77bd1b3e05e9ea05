import { SQS } from '@aws-sdk/client-sqs';
import type { useCloud } from '../../support/cloud';
import { cloudFormationIn } from '../../support/cloudformation';
import { stacksIn } from '../../support/stacks';

/** Exporting, and comparing what the two sides have. */
export function exportsIn(local: ReturnType<typeof useCloud>) {
  const stacks = stacksIn(local);
  const exportStack = (stackName: string, options = {}) => local.run('export', { stackName, ...options });
  return {
    ...stacks,
    cloudFormation: cloudFormationIn(local),
    exportStack,
    /** The output of an export that must succeed. */
    async exported(stackName: string, options = {}) {
      const { status, error, cause, output } = await exportStack(stackName, options);
      expect({ status, error, cause }).toEqual({ status: 'SUCCEEDED' });
      return output;
    },
    async refusals(stackName: string, options = {}): Promise<string[]> {
      const { output, cause } = await exportStack(stackName, { ...options, dryRun: true });
      return output?.refusals.map(({ message }) => message) ?? [cause];
    },
    queues: async (QueueNamePrefix: string) =>
      (await local.client(SQS).listQueues({ QueueNamePrefix })).QueueUrls ?? [],
  };
}
