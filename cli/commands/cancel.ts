import type { Command } from 'commander';
import { environmentFlag } from '../shared/environments/flag';
import { progressFlag } from '../shared/flags';

export function register(program: Command): void {
  const command = program
    .command('cancel')
    .description("end a stack's run: start nothing new, finish what is in flight, and roll back")
    .argument('[stack]')
    .addOption(environmentFlag())
    .option('--execution <arn>', 'instead of a stack: cancel this execution only, also while it queues')
    .option('--force', 'stop waiting for the resources in progress, keep them in the state, and do not roll back')
    .addOption(progressFlag())
    .option('--detach', 'ask for the cancel, and do not follow the run');
  command.action(async (stack: string | undefined) =>
    (await import('../run/cancel')).cancel(stack, command.optsWithGlobals()),
  );
}
