import { clamp } from 'es-toolkit/math';
import type { ReviewedPlan } from '../../functions/review/plan';
import { type ReviewedStack, type ReviewOptions, review } from '../../functions/review/stack';
import { appFlags, controlPlaneFlags, flagsOf } from '../shared/command-text';
import type { PlanOptions } from '../shared/flags';
import type { GlobalOptions } from '../shared/options';
import { colorsFor } from '../shared/output';
import { inCliWords, noteConstructs } from '../wording/translate';
import { markdownLines } from './markdown';
import { riskLines, type Screen, terminalLines } from './terminal';

interface DiffOptions
  extends ReviewOptions,
    Partial<Pick<PlanOptions, 'app' | 'context' | 'environment' | 'template' | 'release' | keyof GlobalOptions>> {
  markdown?: boolean;
}

const NARROWEST = 60;
/** This is also the width of a log or a pipe. */
const WIDEST = 120;

export function screenOf(stream: NodeJS.WriteStream): Screen {
  return { colors: colorsFor(stream), width: clamp(stream.columns || WIDEST, NARROWEST, WIDEST) };
}

const reworded = (stack: ReviewedStack): ReviewedStack => ({
  ...stack,
  refusals: stack.refusals?.map((refusal) => ({ ...refusal, message: inCliWords(refusal.message, refusal.code) })),
  warnings: stack.warnings?.map((warning) => inCliWords(warning)),
});

/**
 * The lines that show a dry run's or a plan's stacks on `stream`. With `plan`, they end with its id and the command
 * that applies it. Only Markdown has the warnings, because at a terminal they belong on stderr.
 */
export function renderDiff(
  stacks: readonly ReviewedStack[],
  options: DiffOptions = {},
  { plan, stream = process.stdout }: { plan?: ReviewedPlan; stream?: NodeJS.WriteStream } = {},
): string[] {
  for (const { stackName, changes } of stacks) noteConstructs(stackName, changes);
  const { template, release } = options;
  const flags = appFlags(options) + flagsOf({ template, release }) + controlPlaneFlags(options);
  const reviewed = review(stacks.map(reworded), { ...options, flags });
  return options.markdown ? markdownLines(reviewed, plan) : terminalLines(reviewed, plan, screenOf(stream));
}

/** One entry for each resource whose data would be lost, or no lines at all. */
export function renderDataLoss(
  stacks: readonly ReviewedStack[],
  stream: NodeJS.WriteStream = process.stderr,
): string[] {
  const losses = review(stacks).risks.filter(({ label }) => label === 'DATA LOSS');
  return riskLines(losses, screenOf(stream));
}
