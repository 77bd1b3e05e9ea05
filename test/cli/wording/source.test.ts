import { createProgram } from '../../../cli/program';
import { withFlagNames } from '../../../cli/wording/flag-names';
import { deployInput, destroyInput, rollbackInput } from '../../../functions/protocol/input';
import { parse } from '../cdk/parse';
import { HOLE, messagesIn } from './messages';

const messages = messagesIn(['{cli,functions,infra,emulator}/**/*.ts']);
const all = (command) => [command, ...command.commands.flatMap(all)];
const commands = all(createProgram());
const names = commands.flatMap((command) => [command.name(), ...command.aliases()]);

/** A command stands in backticks, or ends its string or line. Elsewhere, "cdkplane" is the subject of a sentence. */
function commandsIn(text: string): string[] {
  const quoted = [...text.matchAll(/[`"]cdkplane ([^`"]+)[`"]/g)].map(([, words]) => words);
  const bare = [...text.matchAll(/(?:^|: | {2}|\$ )cdkplane ([^`\n]+)$/gm)].map(([, words]) => words);
  return [...quoted, ...bare.filter((words) => names.includes(words.split(' ')[0]))];
}

const SAMPLES = { '--environment': 'aws://123456789012/eu-west-1', '--import': 'a=b' };

function argsOf(words: string): string[] {
  // A hole that follows a word directly holds the flags that are repeated.
  const args = words.replace(new RegExp(`(?<=\\S)(${HOLE})+(?= |$)`, 'g'), '').split(' ');
  return args.map((word, at) => (word === HOLE && SAMPLES[args[at - 1]]) || word);
}

test('every command that a message advises is accepted', () => {
  const advised = messages.flatMap(({ file, text }) => commandsIn(text).map((words) => ({ file, words })));
  expect(advised.length).toBeGreaterThan(80);
  const refused = advised.flatMap(({ file, words }) => {
    const args = argsOf(words);
    // Where the command's own name is a hole, some command has to take the rest.
    const candidates = args[0] === HOLE ? names.map((name) => args.with(0, name)) : [args];
    const errors = candidates.map((candidate) => {
      try {
        return void parse(candidate);
      } catch (error) {
        return error.message;
      }
    });
    return errors.includes(undefined) ? [] : `${file}: cdkplane ${words}: ${errors[0]}`;
  });
  expect(refused).toEqual([]);
});

const printable = messages.filter(({ file }) => /^functions\/(?!query)/.test(file));
const translated = printable.map(({ file, text }) => ({ file, text: withFlagNames(text, 'INVALID_INPUT') }));

test("every flag that the control plane's messages name exists", () => {
  const flags = commands.flatMap((command) => command.options.map(({ long }) => long));
  const ours = translated.filter(
    ({ text }) => !/\b(aws|cdk) [a-z]|--bucket|--key-id|--secret-id|--stack-policy|termination-protection/.test(text),
  );
  const named = ours.flatMap(({ text }) => text.match(/(?<=[ (])--[a-z][a-z-]+/g) ?? []);
  expect(named.length).toBeGreaterThan(60);
  expect(named.filter((flag) => !flags.includes(flag))).toEqual([]);
});

/** The command line never sends an input that gets one of these. The last two are a schema's and a fragment. */
const NEVER_PRINTED =
  /^"stackName" is |^"forget" takes|Give only "stackName"|Give one of "assembly"|^"uploadId"|^Who started|^recreate: /;

test("no message still names an input's field once it is translated", () => {
  const fields = [deployInput, destroyInput, rollbackInput].flatMap(({ shape }) => Object.keys(shape));
  const compound = fields.filter((field) => /[A-Z]/.test(field)).join('|');
  const plain = 'retain|recreate|replace|skip|yes';
  const field = new RegExp(
    `\\b(${compound})\\b|"(${fields.join('|')})"|\\b[Pp]ass (${plain})\\b|(?<!-)\\b(${plain}): `,
  );
  const left = translated.filter(({ text }) => field.test(text) && !NEVER_PRINTED.test(text));
  expect(left).toEqual([]);
});
