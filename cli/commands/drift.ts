import type { Command } from 'commander';
import { addAppFlags } from '../shared/flags';

export function register(program: Command): void {
  const command = program
    .command('drift')
    .description('find resources that were changed or deleted outside cdkplane. It changes nothing')
    .argument(
      '[stacks...]',
      'stack names, which need no app; or patterns (default: every deployed stack, or those of --environment)',
    );
  addAppFlags(command)
    .option('--fail', 'exit with 1 if a stack has drifted, or could not be checked at all')
    .action(async (stacks: string[]) =>
      (await import('../drift/detect')).detectDrift(stacks, command.optsWithGlobals()),
    );
}
