import type { Command } from 'commander';
import { constantCase } from 'es-toolkit/string';
import { own } from '../../functions/core/json';
import { BY_COMMAND, NO_APP } from './answers';
import { flagsOf, oppositeOf } from './arguments';

/** The flags that both tools declare. A variable that is named after any other of cdkplane's is the user's own. */
const SHARED = new Set(
  `all app asset-metadata build ci color concurrency context exclusively fail fail-on ignore-no-stacks json long lookups
  output outputs-file parameters path-metadata previous-parameters profile progress quiet region require-approval
  revert-drift rollback security-only show-dependencies strict tags template verbose watch yes`.split(/\s+/),
);

/** The app reads the first two itself, and the last concerns the CDK CLI alone. */
const UNMENTIONED = ['CDK_DEBUG', 'CDK_VALIDATION', 'CDK_NOTICES'];

/**
 * The CDK CLI reads each of its flags from a variable too, such as CDK_ROLE_ARN. cdkplane reads none, so that a
 * variable which is set for something else cannot change a deploy. Returns a line for each one that would have mattered.
 */
export function linesOnVariables(program: Command, command: Command, env: NodeJS.ProcessEnv): string[] {
  const answers = command.parent === program ? own(BY_COMMAND, command.name()) : undefined;
  const flags = flagsOf(program, command, answers ?? {});
  // A command that the CDK CLI lacks still goes to the account that these choose.
  const names = answers
    ? new Set([...flags.keys()].flatMap((flag) => /^--(?:no-)?(.+)/.exec(flag)?.[1] ?? []))
    : ['profile', 'region'];
  const optionOf = (flag: string): string | undefined =>
    [...command.options, ...program.options].find(({ long }) => long === flag)?.attributeName();
  const isTyped = (flag: string): boolean => command.getOptionValueSourceWithGlobals(optionOf(flag) ?? '') === 'cli';

  return [...names].flatMap((name) => {
    const [variable, flag] = [`CDK_${constantCase(name)}`, `--${name}`];
    const value = env[variable];
    if (!value || UNMENTIONED.includes(variable)) return [];
    // To the CDK's parser, a switch is off unless its variable is exactly `true`.
    const spelling = flags.get(flag)?.takesValue || value === 'true' ? flag : oppositeOf(flag);
    const answer = flags.get(spelling)?.answer(value);
    if (!answer || answer === NO_APP) return [];
    if (answer.refusal) return `Warning: ${variable} is ignored, and the command goes on. ${answer.refusal}`;
    if (answer.note) return `Note: ${variable} is ignored. ${answer.note}`;
    // The value is not repeated, because it may be a secret.
    const [ours] = answer.use?.[0]?.split('=') ?? [];
    if (!ours || isTyped(ours) || (ours === spelling && !SHARED.has(name))) return [];
    return `Warning: ${variable} is ignored. Pass ${ours} instead.`;
  });
}
