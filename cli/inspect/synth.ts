import { resolve } from 'node:path';
import { union } from 'es-toolkit/array';
import { clean } from '../../functions/events/render';
import { reportFindings } from '../app/assembly';
import { readProject } from '../app/project';
import { selectByName } from '../app/select';
import { printResult, progress } from '../shared/output';
import { printDocument } from './document';
import { type InspectOptions, withAssembly } from './open';

interface SynthOptions extends InspectOptions {
  quiet?: boolean;
  watch?: boolean;
}

function synthOnce(patterns: string[], options: SynthOptions): Promise<void> {
  return withAssembly(options, async (assembly, all) => {
    // As in the CDK, the stacks of stages are selected only by name, and checked only if their stage asks for it.
    const isWhole = patterns.length === 0;
    const stacks = isWhole ? assembly.stacks : selectByName(all, { patterns, withDependencies: false });
    const validates = options.validation ?? readProject().validation ?? true;
    const alsoChecked = all.filter((stack) => validates && stack.validateOnSynth);
    await reportFindings(assembly, union(stacks, alsoChecked), options);

    const [only, ...others] = stacks;
    if (only && others.length === 0 && !options.quiet) return printDocument(options, only.template);
    const directory = resolve(assembly.directory);
    const paths = (isWhole ? all : stacks).map((stack) => stack.hierarchicalId);
    printResult(options, { directory, stacks: paths }, []);
    progress(clean(`Synthesized to ${directory}`));
    if (!options.quiet && paths.length > 0) progress(clean(`To see a template, name one of ${paths.join(', ')}.`));
  });
}

export async function synth(patterns: string[], options: SynthOptions): Promise<void> {
  if (!options.watch) return synthOnce(patterns, options);
  const { onEachChange } = await import('../watch/watch');
  await onEachChange(options, () => synthOnce(patterns, { ...options, quiet: true }));
}
