import type { Command } from 'commander';
import { environmentFlag } from '../shared/environments/flag';
import { addRunFlags, yesFlag } from '../shared/flags';

export function register(program: Command): void {
  const state = program.command('state').description('read what is deployed, or forget a resource');

  const list = state.command('list').alias('ls').description('list the deployed stacks, each with its status');
  list.action(async () => (await import('../state/show')).listState(list.optsWithGlobals()));

  const show = state
    .command('show')
    .description("show a stack's status, its resources and its outputs")
    .argument('<stack>')
    .addOption(environmentFlag())
    .option('--stack-region <region>', "the stack's region, where the bucket holds several");
  show.action(async (stack: string) => (await import('../state/show')).showState(stack, show.optsWithGlobals()));

  const remove = state
    .command('rm')
    .description('forget resources, and leave them in AWS')
    .argument('<stack>')
    .argument('<addresses...>', 'logical ids or construct paths');
  addRunFlags(remove)
    .addOption(environmentFlag())
    .addOption(yesFlag('do not ask first'))
    .action(async (stack: string, addresses: string[]) =>
      (await import('../state/remove')).removeFromState(stack, addresses, remove.optsWithGlobals()),
    );
}
