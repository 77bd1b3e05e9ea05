import type { Command } from 'commander';
import { environmentFlag } from '../shared/environments/flag';
import { yesFlag } from '../shared/flags';

export function register(program: Command): void {
  const command = program
    .command('gc')
    .description('delete assets that no stack has used for a while')
    .option('--older-than <age>', 'the grace period after last use, such as 30d or 12h (default: 30d)')
    .option('--keep-releases <count>', "how many of each stack's releases keep their assets (default: as installed)")
    .addOption(environmentFlag('collect only this environment (default: all)'))
    .option('--dry-run', 'show the plan and delete nothing')
    .option('--report-id <id>', 'delete nothing that this earlier dry run did not list')
    .option('--lock-timeout-seconds <seconds>', 'how long to wait for a lock that cdkd holds (default: 900)')
    .addOption(yesFlag());
  command.action(async () => (await import('../gc/collect')).gc(command.optsWithGlobals()));
}
