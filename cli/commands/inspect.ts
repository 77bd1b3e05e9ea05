import type { Command } from 'commander';
import { addAppFlags } from '../shared/flags';

export function register(program: Command): void {
  const list = program
    .command('list')
    .alias('ls')
    .description("list the app's stacks. It needs no installation")
    .argument('[stacks...]', 'names or patterns; the stacks that they depend on are listed too');
  addAppFlags(list)
    .option('-l, --long', "show each stack's name and environment")
    .option('-d, --show-dependencies', 'show the stacks that each depends on')
    .action(async (stacks: string[]) => (await import('../inspect/list')).list(stacks, list.optsWithGlobals()));

  const synth = program
    .command('synth')
    .alias('synthesize')
    .description("synthesize the app, and print one stack's template. It needs no installation")
    .argument('[stacks...]', 'names or patterns');
  addAppFlags(synth)
    .option('-q, --quiet', 'print no template')
    .addOption(synth.createOption('--no-quiet').hideHelp())
    .option('--watch', 'synthesize again whenever a file that cdk.json watches has changed')
    .action(async (stacks: string[]) => (await import('../inspect/synth')).synth(stacks, synth.optsWithGlobals()));
}
