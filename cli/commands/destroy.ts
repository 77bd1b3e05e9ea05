import type { Command } from 'commander';
import { connectWhileLoading } from '../shared/connect-early';
import {
  APP_FIELDS,
  addAppFlags,
  addDeleteFlags,
  addRunFlags,
  approvalFlag,
  concurrencyFlag,
  type RunOptions,
  storedPlanFlag,
  yesFlag,
} from '../shared/flags';

export function register(program: Command): void {
  const command = program
    .command('destroy')
    .description('delete stacks and their resources')
    .argument('[stacks...]', 'stack names, which need no app; or patterns (default: every stack of the app)');
  addRunFlags(addDeleteFlags(addAppFlags(command)))
    .option('--all', 'every stack of the app, which is also the default')
    .option('--purge-events', "delete the stacks' history too")
    .addOption(storedPlanFlag('apply this stored plan of a destroy', [...APP_FIELDS, 'purgeEvents', 'requireApproval']))
    .addOption(approvalFlag())
    .addOption(concurrencyFlag())
    .addOption(yesFlag('do not ask first'))
    .action(async (stacks: string[]) => {
      const options = command.optsWithGlobals<RunOptions>();
      const { code, opening } = await connectWhileLoading(options, () => import('../run/destroy'));
      await code.destroy(opening, stacks, options);
    });
}
