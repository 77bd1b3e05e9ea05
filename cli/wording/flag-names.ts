import { kebabCase } from 'es-toolkit/string';

// The control plane names the fields of an execution's input, which is what someone in the console types. A message
// may also quote a user, a template or AWS, so a field's name is replaced only inside one of our own phrases.

/** These names are no English words, so any verb of ours before them is enough. */
const COMPOUND = [
  'allowDataLoss',
  'allowUnaddressed',
  'cloudFormationFallback',
  'dryRun',
  'forceStatefulRecreation',
  'fromCloudFormation',
  'ignoreCloudFormation',
  'ignoreOtherPrefixes',
  'importExisting',
  'keepReleases',
  'lockTimeoutSeconds',
  'noRollback',
  'olderThan',
  'pinCcApi',
  'planId',
  'preferSdkRoute',
  'previousParameters',
  'purgeEvents',
  'recreateViaCcApi',
  'recreateViaSdkProvider',
  'reportId',
  'requireApproval',
  'resourceTimeoutSeconds',
  'revertDrift',
  'skipFinalSnapshot',
  'templateUrl',
].join('|');

const PLAIN = 'abort|concurrency|exclusively|import|message|moves|parameters|recreate|release|retain|skip|tags';
const FIELD = `${COMPOUND}|${PLAIN}`;

const RENAMED: Record<string, string> = { planId: '--plan', templateUrl: '--template' };
const flagOf = (field: string): string => RENAMED[field] ?? `--${kebabCase(field)}`;

type Rule = [pattern: RegExp, replacement: (...groups: string[]) => string];
const rule = (pattern: string, replacement: Rule[1]): Rule => [new RegExp(pattern, 'g'), replacement];

const ADDRESS = String.raw`[\w:~./-]*[\w]`;

/** Where a message names both the flag and the field, the flag stays alone. */
const TWICE: Rule[] = [
  rule(String.raw` \("(?:${FIELD})": true(?: in an execution's input)?\)`, () => ''),
  rule(`(--[a-z-]+) or "(?:${FIELD})": true`, (flag) => flag),
  rule(String.raw`\b(?:${FIELD})(?:: \S+)? \((--[a-z-]+(?: \S+)?)\)`, (flag) => flag),
];

const PHRASES: Rule[] = [
  // A flag's list has no spaces.
  rule(
    `(?<=\\b(?:[Pp]ass|passing|with|, add) )(${COMPOUND}|retain|recreate): (${ADDRESS}(?:, ${ADDRESS}:${ADDRESS})*)`,
    (field, list) => `${flagOf(field)} ${list.replaceAll(', ', ',')}`,
  ),
  rule(`(?<=\\b(?:[Pp]ass|raise|with|or|and|both|unless|because) )(${COMPOUND})(?=[ ,]|\\.(?: |$))`, flagOf),
  rule(`(importExisting|recreateViaSdkProvider)(?= cannot find | names it)`, flagOf),
  rule('(requireApproval): ([\\w-]+)', (field, level) => `${flagOf(field)} ${level}`),
  rule('(?<=, add --recreate \\S+ and )(replace)', flagOf),
  rule('(?<=(?:, or|pass) )(retain)(?= to (?:keep it|leave them in AWS|drop the record)\\.)', flagOf),
  rule('(?<=the resource with )(retain|recreate)(?=\\.)', flagOf),
  rule('(?<= with )(recreate)(?= for its own resource)', flagOf),
  rule('(?<=(?: or|, and|or pass) )(replace)(?= to make it again| because its name| to delete it and then)', flagOf),
  rule('(?<=created again\\. Pass )(yes)(?= to confirm)', flagOf),
  rule('(?<=value )in "(parameters)"', (field) => `with ${flagOf(field)}`),
  rule('(?<=Or )set "(previousParameters)"', (field) => `pass ${flagOf(field)}`),
  rule(`(?<=(?:deploy|gc) with )"(${COMPOUND})": (?:true|"([a-z-]+)")`, (field, value) =>
    [flagOf(field), value].filter(Boolean).join(' '),
  ),
];

/** Only a refusal of the input itself has a field as its subject. */
const SUBJECTS: Rule[] = [
  rule(
    `(?<=(?:^|[.:,]| and) ?)"(${FIELD})(?:\\.([^"]+))?"(?=: | names | cannot be given| has no dry run|(?: and "\\w+")+ cannot be given)`,
    (field, key) => [flagOf(field), key].filter(Boolean).join(' '),
  ),
  rule('^"stackName": ', () => 'The stack name '),
  rule(`(?<=(?:given with|does not know) )"(${FIELD})"`, flagOf),
  rule('(?<=named by both )(recreate)(?= and )|(?<=named by both \\S+ and )(recreate)(?=,)', () => '--recreate'),
];

/** One line of a message, with flags where it names the input's fields. */
export function withFlagNames(line: string, code?: string): string {
  const rules = [...TWICE, ...PHRASES, ...(code === 'INVALID_INPUT' ? SUBJECTS : [])];
  return rules.reduce(
    (text, [pattern, replacement]) => text.replace(pattern, (_, ...groups: string[]) => replacement(...groups)),
    line,
  );
}
