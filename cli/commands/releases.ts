import type { Command } from 'commander';
import { environmentFlag } from '../shared/environments/flag';
import { wholeNumber } from '../shared/flags';

export function register(program: Command): void {
  const command = program
    .command('releases')
    .description("list a stack's successful deploys, newest first. `deploy STACK --release ID` returns to one")
    .argument('<stack>', 'the name of the stack')
    .addOption(environmentFlag())
    .option('--limit <count>', 'how many releases to list', wholeNumber, 20)
    .option('--stack-region <region>', 'the region of a stack that is in several');
  command.action(async (stack: string) =>
    (await import('../releases/show')).showReleases(stack, command.optsWithGlobals()),
  );
}
