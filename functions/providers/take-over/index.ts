import type { Layer } from '../../protocol/operation';
import type { TakeOverTask } from '../../protocol/take-over/task';
import type { Existing, Identity, ProviderContext } from '../contract';

/** One operation of a take-over. `existing` is a resource of CloudFormation's, or its root stack. */
export async function takeOver(
  task: TakeOverTask,
  layer: Layer,
  existing: Existing,
  context: ProviderContext,
): Promise<Partial<Identity>> {
  if (task.action === 'identify') return (await import('./identify')).identify(layer, existing, task.givenId, context);
  const { awaitStack, deleteRetained, retainAll } = await import('./stack');
  const stackId = existing.physicalId;
  if (task.action === 'retain') return { attributes: await retainAll(context, stackId, task.stacks) };
  await (task.action === 'delete' ? deleteRetained(context, stackId, task.stacks) : awaitStack(context, stackId));
  return {};
}
