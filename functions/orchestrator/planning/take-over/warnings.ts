import type { TakeOverSpec } from '../../../protocol/take-over/task';
import type { DeployedStack } from './deployed-tree';
import { listed } from './differences';

/** What does not stand in a take-over's way, and is different afterwards. */
export function warningsOf(root: DeployedStack, spec: TakeOverSpec, differences: readonly string[]): string[] {
  const { RoleARN, NotificationARNs = [], RollbackConfiguration } = root.description;
  const data = spec.stacks.flatMap(({ dataOutputs }) => dataOutputs.map((one) => `${one.logicalId}.${one.attribute}`));
  const storage = Object.keys(spec.bootstrapStorage);
  return [
    differences.length > 0 &&
      `The app differs from what CloudFormation has deployed, in ${listed(differences)}. ` +
        'The take-over records what is deployed, and the next deploy applies the difference.',
    data.length > 0 &&
      `The Data of custom resources (${listed(data)}) is read through outputs that the take-over adds to ` +
        "CloudFormation's stack. Whoever may describe that stack can see them.",
    storage.length > 0 &&
      `Each resource keeps its assets in ${listed(storage)} until it changes. ` +
        'Keep that storage, and do not run `cdk gc` there, which takes those assets for unused.',
    RoleARN &&
      `CloudFormation deployed it as ${RoleARN}. cdkplane deploys with its own role, so add that to any ` +
        'key policy or cluster access list that admits only the old one.',
    NotificationARNs.length > 0 &&
      `cdkplane sends no events to ${listed(NotificationARNs)}. Subscribe to its events on EventBridge.`,
    RollbackConfiguration?.RollbackTriggers?.length && 'cdkplane does not watch its rollback triggers.',
  ].filter((warning) => typeof warning === 'string');
}
