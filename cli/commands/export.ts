import { type Command, Option } from 'commander';
import { environmentFlag } from '../shared/environments/flag';
import { list, messageFlag, wholeNumber, yesFlag } from '../shared/flags';

export function register(program: Command): void {
  const command = program
    .command('export')
    .description('hand a stack and its resources to CloudFormation')
    .argument('<stack>')
    .option('--dry-run', 'show what would happen and what stands in the way, and change nothing')
    .option('--recreate <address>', 'have CloudFormation create anew a resource that it cannot import', list)
    .addOption(new Option('--abort', 'undo an export that was stopped').conflicts(['dryRun', 'recreate']))
    .addOption(environmentFlag())
    .addOption(messageFlag())
    .option('--lock-timeout-seconds <n>', 'how long to queue behind another run (default: 900)', wholeNumber)
    .addOption(yesFlag());
  command.action(async (stack: string) =>
    (await import('../export/export')).exportStack(stack, command.optsWithGlobals()),
  );
}
