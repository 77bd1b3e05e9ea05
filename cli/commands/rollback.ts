import type { Command } from 'commander';
import { connectWhileLoading } from '../shared/connect-early';
import { environmentFlag } from '../shared/environments/flag';
import { addRunFlags, addSnapshotFlag, list, type RunOptions } from '../shared/flags';

export function register(program: Command): void {
  const command = program.command('rollback').description('undo a failed or interrupted deploy').argument('<stack>');
  addRunFlags(addSnapshotFlag(command))
    .addOption(environmentFlag())
    .option('--skip <address>', 'leave this resource as it is', list)
    .action(async (stack: string) => {
      const options = command.optsWithGlobals<RunOptions>();
      const { code, opening } = await connectWhileLoading(options, () => import('../run/rollback'));
      await code.rollback(opening, stack, options);
    });
}
