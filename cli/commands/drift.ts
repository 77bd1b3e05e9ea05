import type { Command } from 'commander';
import { environmentFlag } from '../shared/environments/flag';
import { addAppFlags } from '../shared/flags';

export function register(program: Command): void {
  const command = program
    .command('drift')
    .description('find resources that were changed or deleted outside cdkplane. It changes nothing')
    .argument('[stacks...]', 'stack names, which need no app; or patterns (default: every deployed stack)');
  addAppFlags(command)
    .option('--fail', 'exit with 1 if a stack has drifted, or could not be checked at all')
    .addOption(environmentFlag('the environment of the named stacks; without names, check only its stacks'))
    .action(async (stacks: string[]) =>
      (await import('../drift/detect')).detectDrift(stacks, command.optsWithGlobals()),
    );
}
