import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { constantCase } from 'es-toolkit/string';
import { projectSchema } from '../../../cli/app/project';
import { MISSING_COMMANDS } from '../../../cli/cdk/answers';
import { respell } from '../../../cli/cdk/arguments';
import { IGNORED_KEYS } from '../../../cli/cdk/settings';
import { createProgram } from '../../../cli/program';
import { packagePath } from '../../../infra/package-root';
import { captureCli } from '../../support/cli';
import { useProject } from '../harness';
import { parse } from './parse';

const CDK_CLI = packagePath('node_modules/aws-cdk/lib/cli');
const cdk = JSON.parse(readFileSync(join(CDK_CLI, 'cli-type-registry.json'), 'utf8'));
const write = useProject();

/** Every way to type an option of the CDK CLI. */
function spellingsOf(name: string, { type, alias = [], negativeAlias, choices }): string[][] {
  const names = [name, alias].flat().map((one) => (one.length === 1 ? `-${one}` : `--${one}`));
  if (type === 'boolean') {
    const negatives = [`--${name}=false`, ...(name.startsWith('no-') ? [] : [`--no-${name}`])];
    return [...names, `--${name}=true`, ...negatives, ...(negativeAlias ? [`-${negativeAlias}`] : [])].map((one) => [
      one,
    ]);
  }
  const values = choices ?? [type === 'number' ? '2' : 'a=b'];
  return names.flatMap((flag) => values.flatMap((value) => [[flag, value], [`${flag}=${value}`]]));
}

const SHARED = ['deploy', 'diff', 'destroy', 'list', 'synth', 'watch', 'rollback', 'drift', 'gc', 'doctor'];

test.each(SHARED)("every option of the CDK CLI's %s is taken, noted or refused with a remedy", (command) => {
  const options = Object.entries({ ...cdk.globalOptions, ...cdk.commands[command].options });
  expect(options.length).toBeGreaterThan(25);
  const stack = command === 'rollback' ? ['Shop'] : [];
  const unanswered = options
    .flatMap(([name, option]) => spellingsOf(name, option))
    .filter((words) => {
      try {
        return parse([command, ...words, ...stack]).stacks.length !== stack.length;
      } catch (error) {
        return !/^--?[\w=-]+ is not supported\. .{30,}/.test(error.message);
      }
    });
  expect(unanswered).toEqual([]);
});

test('an option is dropped without a word only if it asks for what cdkplane does anyway', () => {
  const dropped = SHARED.slice(0, 6).flatMap((command) =>
    Object.entries({ ...cdk.globalOptions, ...cdk.commands[command].options })
      .filter(([name, { type }]) => type === 'boolean' && !name.startsWith('no-'))
      .flatMap(([name, option]) =>
        option.default === undefined ? [`--${name}`, `--no-${name}`] : option.default ? `--no-${name}` : `--${name}`,
      )
      .filter((flag) => {
        try {
          const { args, notes } = respell(createProgram(), [command, flag]);
          return args.length === 1 && notes.length === 0;
        } catch {
          return false;
        }
      })
      .map((flag) => (flag.startsWith('--no-') ? flag : `${command} ${flag}`)),
  );
  expect([...new Set(dropped)].sort()).toEqual([
    ...['--no-exclusively', '--no-fail', '--no-force', '--no-hotswap', '--no-hotswap-fallback', '--no-logs'],
    ...[
      '--no-notices',
      '--no-previous-parameters',
      '--no-strict',
      '--no-trace',
      '--no-version-reporting',
      '--no-watch',
    ],
    ...['deploy --execute', 'destroy --exclusively', 'diff --processed', 'diff --yes', 'list --yes'],
    ...['synth --exclusively', 'synth --yes'],
  ]);
});

test('every command of the CDK CLI exists, or says what to use', async () => {
  const ours = createProgram().commands.flatMap((command) => [command.name(), ...command.aliases()]);
  const theirs = Object.entries(cdk.commands).flatMap(([name, { aliases = [] }]) => [name, ...aliases]);
  expect(theirs.filter((name) => !ours.includes(name)).sort()).toEqual(Object.keys(MISSING_COMMANDS).sort());
  expect(await captureCli(['--profile', 'p', 'bootstrap', '--trust', '1'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('cdkplane has no bootstrap command. Run `cdkplane install --profile p`'),
  });
});

test('every setting that the CDK CLI reads is read here, or noted', () => {
  const source = readdirSync(CDK_CLI)
    .filter((file) => file.endsWith('.js'))
    .map((file) => readFileSync(join(CDK_CLI, file), 'utf8'))
    .join('\n');
  const read = [...source.matchAll(/(?<!`configuration\.settings)\.get\(\['(\w+)'/g)].map(([, key]) => key);
  const fromFlags = /new settings_1\.Settings\(\{\n {8}app:[^;]+;/.exec(source)[0].matchAll(/^ {8}(\w+)[:,]/gm);
  const keys = new Set([...read, ...[...fromFlags].map(([, key]) => key)]);
  expect(keys.size).toBeGreaterThan(30);
  const known = { ...projectSchema.shape, ...IGNORED_KEYS };
  // The toolkit reads the context, the CDK CLI always overwrites `bundlingStacks`, and the others are for `docs` and `init`.
  expect([...keys].filter((key) => !(key in known)).sort()).toEqual([
    'browser',
    'bundlingStacks',
    'context',
    'language',
  ]);
});

test.each([
  ['-a x -c k=v deploy A -e', { app: 'x', context: { k: 'v' }, exclusively: true }],
  ['deploy A --requireApproval=never --ci true', { requireApproval: ['never'], ci: true }],
  ['deploy -vveR A', { verbose: true, exclusively: true, rollback: false }],
  ['deploy --rollback false A --no-color', { rollback: false, color: false }],
  [
    'deploy A --concurrency 3 --progress events -O o.json',
    { concurrency: 3, progress: 'events', outputsFile: 'o.json' },
  ],
  ['deploy A --import-existing-resources', { importExisting: true }],
  ['deploy A -m --hotswap', { message: '--hotswap' }],
  ['deploy A --message -v --parameters A=--b=c', { message: '-v', parameters: { A: '--b=c' } }],
  ['destroy -f A', { yes: true }],
  ['ls -lj -- A', { long: true, json: true }],
  ['rollback A --orphan X --orphan Y', { skip: ['X', 'Y'] }],
])('%s', (line, options) => {
  expect(parse(line.split(' '))).toMatchObject({ stacks: ['A'], options, notes: [] });
});

test.each([
  'deploy --role-arn arn',
  'destroy -r arn',
  'deploy --no-execute',
  'deploy --execute=false',
  'deploy -m prepare-change-set',
  'deploy --method=execute-change-set',
  'watch --hotswap',
  'deploy --rollback-trigger-alarm-arns arn',
  'gc --action print',
])('%s is refused, because to go on would do something else', async (line) => {
  expect((await captureCli(line.split(' '))).failure).toEqual({
    code: 'INVALID_INPUT',
    message: expect.stringContaining('is not supported. '),
  });
});

test('a harmless flag gets one line, and a mistyped one is still an error', () => {
  expect(parse(['deploy', '-f', '-f']).notes).toEqual([expect.stringMatching(/^-f is ignored\. .*--revert-drift\.$/)]);
  expect(() => parse(['deploy', '--exclusivly'])).toThrow(/Did you mean --exclusively/);
  expect(() => parse(['deploy', '--app'])).toThrow('--app needs a value.');
  expect(() => parse(['deploy', '--all=maybe'])).toThrow('--all takes true, false or no value.');
  expect(() => parse(['deploy', '--concurrency', '0'])).toThrow('Give at least 1.');
  expect(() => parse(['deploy', '--watch', '--recreate', 'Table'])).toThrow(/cannot be used with/);
});

test('the opposite of a switch takes it back, as when a script passes more flags on', () => {
  expect(parse(['destroy', '-f', '--no-force']).options).not.toHaveProperty('yes');
  expect(parse(['deploy', '-e', '--exclusively=false']).options).not.toHaveProperty('exclusively');
  expect(parse(['deploy', '--no-yes', '--yes']).options.yes).toBe(true);
});

describe('a variable of the CDK CLI', () => {
  test.each([
    ['deploy', 'CDK_REQUIRE_APPROVAL', 'never', /^Warning: CDK_REQUIRE_APPROVAL is ignored\. Pass --require-approval /],
    [
      'deploy',
      'CDK_PARAMETERS',
      'Password=secret',
      /^Warning: CDK_PARAMETERS is ignored\. Pass --parameters instead\.$/,
    ],
    ['deploy', 'CDK_ROLLBACK', 'false', /Pass --no-rollback instead/],
    ['deploy', 'CDK_ROLE_ARN', 'arn', /^Warning: .* the command goes on\. .*--provisioning-policy/],
    ['deploy', 'CDK_HOTSWAP', 'true', /^Warning: .*has no hotswap/],
    ['deploy', 'CDK_FORCE', 'true', /^Note: .*--revert-drift/],
    ['destroy', 'CDK_FORCE', 'true', /Pass --yes instead/],
    ['state list', 'CDK_PROFILE', 'prod', /Pass --profile instead/],
  ])('%s with %s says what to use, and changes nothing', (line, name, value, text) => {
    const { options } = parse(line.split(' '));
    expect(parse(line.split(' '), { [name]: value })).toEqual({
      stacks: [],
      options,
      notes: [expect.stringMatching(text)],
    });
  });

  test.each(SHARED)('is mentioned by %s wherever its flag would do or say something', (command) => {
    const stack = command === 'rollback' ? ['Shop'] : [];
    const silent = Object.entries({ ...cdk.globalOptions, ...cdk.commands[command].options })
      .filter(([name]) => !['debug', 'validation', 'notices'].includes(name) && !name.startsWith('no-'))
      .flatMap(([name, { type, choices }]) =>
        (choices ?? (type === 'boolean' ? ['true', 'false'] : ['true'])).map((value) => [name, value]),
      )
      .filter(
        ([name, value]) => parse([command, ...stack], { [`CDK_${constantCase(name)}`]: value }).notes.length === 0,
      );
    for (const [name, value] of silent) {
      const { args, notes } = respell(createProgram(), [command, `--${name}=${value}`]);
      expect([args, notes.filter((note) => !note.endsWith('does not read the app.'))]).toEqual([[command], []]);
    }
  });

  test("causes no line if it is the app's or the user's, is off, or its flag is typed", () => {
    const names =
      `DEFAULT_ACCOUNT DEFAULT_REGION OUTDIR CONTEXT_JSON DOCKER DISABLE_CLI_TELEMETRY NOTICES DEBUG VALIDATION
      VERSION ENVIRONMENT PREFIX RELEASE MESSAGE STAGE DRY_RUN APP ROLLBACK`.split(/\s+/);
    const env = {
      ...Object.fromEntries(names.map((name) => [`CDK_${name}`, 'true'])),
      CDK_HOTSWAP: '1',
      CDK_ROLE_ARN: '',
    };
    expect(parse(['deploy', '-a', 'x', '--no-rollback'], env).notes).toEqual([]);
    expect(parse(['rollback', 'Shop'], env).notes).toEqual([]);
  });
});

describe('cdk.json', () => {
  const SETTINGS = { outputsFile: 'o.json', rollback: false, progress: 'events', tags: [{ Key: 'a', Value: 'b' }] };
  beforeEach(() => write({ 'cdk.json': SETTINGS }));

  test('gives the defaults, and a flag wins', () => {
    expect(parse(['deploy']).options).toMatchObject({ ...SETTINGS, tags: { a: 'b' } });
    const { options } = parse(['deploy', '--rollback', '-O', 'p.json', '--progress=bar', '-t', 'c=d']);
    expect(options).toMatchObject({ outputsFile: 'p.json', rollback: true, progress: 'bar' });
    expect(options.tags).toEqual({ c: 'd' });
  });

  test('changes neither a stored plan nor a release, and does not stop --detach', () => {
    expect(parse(['deploy', '--plan', 'ID']).options).not.toHaveProperty('rollback');
    expect(parse(['deploy', 'A', '--release', 'ID']).options).not.toHaveProperty('tags');
    const { options, notes } = parse(['deploy', '--detach']);
    expect(options).not.toHaveProperty('outputsFile');
    expect(notes).toEqual([expect.stringMatching(/^outputsFile in cdk.json is ignored/)]);
  });

  test('a key that does nothing here is noted, by the commands that it was meant for', () => {
    write({ 'cdk.json': `\uFEFF${JSON.stringify({ toolkitStackName: 'x', versionReporting: false, tags: null })}` });
    expect(parse(['deploy']).notes).toEqual([expect.stringMatching(/^toolkitStackName in cdk.json is ignored/)]);
    expect(parse(['list']).notes).toEqual([]);
  });

  test('a value of the wrong kind is named', () => {
    write({ 'cdk.json': { watch: { include: 3 } } });
    expect(() => parse(['deploy'])).toThrow('cdk.json cannot be read (watch.include: expected a pattern or a list)');
  });
});
