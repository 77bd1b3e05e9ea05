import { type Command, Option } from 'commander';
import { pull } from 'es-toolkit/array';
import { kebabCase } from 'es-toolkit/string';
import { CdkplaneError } from '../../functions/core/errors';
import { own } from '../../functions/core/json';
import { type Answer, type Answers, BY_COMMAND, GLOBAL, MISSING_COMMANDS } from './answers';

/** A command line as cdkplane's parser takes it. */
export interface Respelled {
  args: string[];
  /** One for each flag that was left out because it changes nothing here. */
  notes: string[];
}

interface Flag {
  takesValue: boolean;
  answer(value: string): Answer;
}

/** By each of their spellings, such as `-e` and `--exclusively`. */
type Flags = ReadonlyMap<string, Flag>;

const spellingsOf = ({ short, long }: Option): string[] => [short, long].filter((name) => name !== undefined);

function declared(options: readonly Option[]): [string, Flag][] {
  return options.flatMap((option) => {
    const { required: takesValue, long } = option;
    const flag: Flag = { takesValue, answer: (value) => ({ use: [takesValue ? `${long}=${value}` : `${long}`] }) };
    return spellingsOf(option).map((name): [string, Flag] => [name, flag]);
  });
}

function answered(answers: Answers): [string, Flag][] {
  return Object.entries(answers).flatMap(([declaration, answer]) => {
    const option = new Option(declaration);
    const flag: Flag = { takesValue: option.required, answer: typeof answer === 'function' ? answer : () => answer };
    return spellingsOf(option).map((name): [string, Flag] => [name, flag]);
  });
}

export const oppositeOf = (name: string): string =>
  name.startsWith('--no-') ? `--${name.slice(5)}` : `--no-${name.slice(2)}`;

/** Later entries win: a command's own flags over the CDK's global ones, and its answers over both. */
export function flagsOf(program: Command, command: Command, answers: Answers): Flags {
  const flags = new Map([
    ...answered(GLOBAL),
    ...declared([...program.options, ...command.options]),
    ...answered(answers),
  ]);
  for (const [name, { takesValue, answer }] of [...flags]) {
    if (!name.startsWith('--') || takesValue || flags.has(oppositeOf(name))) continue;
    flags.set(oppositeOf(name), { takesValue, answer: () => ({ undo: answer('').use }) });
  }
  return flags;
}

/** Reads the flag that `word` starts with, and takes from `rest` or puts back what belongs to it or does not. */
function readFlag(word: string, rest: string[], flags: Flags): { name: string; answer: Answer } | undefined {
  const [, long, short, attached] = /^(?:--([a-z][\w-]*)(?==|$)|(-[a-zA-Z]))(.*)$/s.exec(word) ?? [];
  const name = short ?? [`--${long}`, `--${kebabCase(long ?? '')}`].find((spelling) => flags.has(spelling));
  const flag = name && flags.get(name);
  if (!flag) return undefined;
  const inline = attached ? attached.replace(/^=/, '') : undefined;
  if (flag.takesValue) {
    const value = inline ?? rest.shift();
    if (value === undefined) throw new CdkplaneError('INVALID_INPUT', `${name} needs a value.`);
    return { name, answer: flag.answer(value) };
  }
  if (short && attached && !attached.startsWith('=')) {
    rest.unshift(`-${attached}`);
    return { name, answer: flag.answer('') };
  }
  const truth = inline ?? (rest[0] === 'true' || rest[0] === 'false' ? rest.shift() : 'true');
  if (truth === 'true') return { name, answer: flag.answer('') };
  if (truth !== 'false') throw new CdkplaneError('INVALID_INPUT', `${name} takes true, false or no value.`);
  const longName = [...flags].find(([other, same]) => other.startsWith('--') && same === flag)?.[0] ?? name;
  return { name: `${name}=false`, answer: flags.get(oppositeOf(longName))?.answer('') ?? {} };
}

/** Where the command's name is. As in the CDK CLI, flags may stand before it. */
function indexOfCommand(program: Command, args: readonly string[]): number {
  const options = [program, ...program.commands].flatMap((command) => command.options);
  const flags = new Map([...declared(options), ...answered(GLOBAL)]);
  return args.findIndex((word, at) => !/^(-|(true|false)$)/.test(word) && !flags.get(args[at - 1] ?? '')?.takesValue);
}

/**
 * Turns a command line that was written for the CDK CLI into cdkplane's, with the spellings that the CDK's parser
 * takes: `--flag=false`, `--no-flag`, `--camelCase` and `-vv`. Throws for what cdkplane refuses. A word that is
 * unknown here stays, for the parser to report.
 */
export function respell(program: Command, args: readonly string[]): Respelled {
  const at = indexOfCommand(program, args);
  const typed = args[at] ?? '';
  const instead = own(MISSING_COMMANDS, typed);
  if (instead) throw new CdkplaneError('INVALID_INPUT', `cdkplane has no ${typed} command. ${instead}`);
  const command = program.commands.find((one) => [one.name(), ...one.aliases()].includes(typed));
  const answers = command && own(BY_COMMAND, command.name());
  if (!answers) return { args: [...args], notes: [] };

  const flags = flagsOf(program, command, answers);
  const rest = args.toSpliced(at, 1);
  const [words, notes, refusals] = [[typed], new Set<string>(), new Set<string>()];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') words.push(word, ...rest.splice(0));
    else {
      const { name, answer } = readFlag(word, rest, flags) ?? { answer: { use: [word] } as Answer };
      pull(words, answer.undo ?? []);
      words.push(...(answer.use ?? []));
      if (answer.note) notes.add(`${name} is ignored. ${answer.note}`);
      if (answer.refusal) refusals.add(`${name} is not supported. ${answer.refusal}`);
    }
  }
  if (refusals.size > 0) throw new CdkplaneError('INVALID_INPUT', [...refusals].join('\n'));
  return { args: words, notes: [...notes] };
}
