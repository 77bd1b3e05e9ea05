import { type Command, Option } from 'commander';
import { environmentFlag } from '../shared/environments/flag';
import { wholeNumber, yesFlag } from '../shared/flags';

export function register(program: Command): void {
  const listOption = (flags: string, description: string): Option =>
    new Option(flags, description).conflicts(['run', 'follow']);
  const events = program
    .command('events')
    .description("list a stack's runs, or print the events of one")
    .argument('<stack>', 'the name of the stack')
    .addOption(environmentFlag())
    .option('--run <id>', 'print the events of this run; "latest" is the newest')
    .option('-f, --follow', 'print events as they happen, until the run ends (default run: latest)')
    .option('--stack-region <region>', 'the region of a stack that is in several')
    .addOption(listOption('--result <result>', 'list only these runs').choices(['SUCCEEDED', 'FAILED', 'UNKNOWN']))
    .addOption(
      listOption('--command <command>', 'list only these runs').choices([
        'deploy',
        'destroy',
        'rollback',
        'forget',
        'export',
      ]),
    )
    .addOption(listOption('--limit <count>', 'how many runs to list').argParser(wholeNumber).default(20));
  events.action(async (stack: string) => (await import('../events/show')).showEvents(stack, events.optsWithGlobals()));

  const prune = events
    .command('prune')
    .description("delete a stack's old runs permanently, with their earlier object versions")
    .argument('<stack>', 'the name of the stack')
    .addOption(environmentFlag())
    .option('--keep <count>', 'keep this many of the newest runs (default without --older-than: 20)', wholeNumber)
    .option('--older-than <age>', 'delete only runs older than this, such as 30d or 12h')
    .addOption(new Option('--all', 'delete every run, and the index').conflicts(['keep', 'olderThan']))
    .option('--dry-run', 'list the runs that would be deleted, and delete nothing')
    .addOption(yesFlag('do not ask first'));
  prune.action(async (stack: string) => (await import('../events/prune')).pruneRuns(stack, prune.optsWithGlobals()));
}
