import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { CachedCloudAssembly, ExpandStackSelection, StackSelectionStrategy, Toolkit } from '@aws-cdk/toolkit-lib';
import fc from 'fast-check';
import { loadAssembly } from '../../cli/app/assembly';
import { withApp } from '../../cli/app/open-app';
import { selectStacks } from '../../cli/app/select';
import { AppStacks } from '../../functions/assembly/app-stacks';
import { connect } from '../../functions/store/environments/connect';
import { assemblyOf, environment, under } from '../functions/assembly/fixtures';
import { useProject } from './harness';

// The command line reads a synthesized assembly without the CDK's toolkit. These tests hold it to the toolkit.

const write = useProject();
const home = connect({ place: environment });
const loadAssemblyOptions = { checkVersion: false, checkEnums: false };
const { PATTERN_MATCH } = StackSelectionStrategy;

function toolkitSaying(said: string[] = []) {
  const notify = async ({ level, message }) => {
    if (level === 'error' || level === 'warn') said.push(`${stripVTControlCharacters(message)}\n`);
  };
  return new Toolkit({ ioHost: { notify, requestResponse: async ({ defaultResponse }) => defaultResponse } });
}

const produce = async (toolkit) =>
  new CachedCloudAssembly(await (await toolkit.fromAssemblyDirectory('out', { loadAssemblyOptions })).produce());

const open = (patterns, use = async (_app): Promise<unknown> => undefined) =>
  withApp(Promise.resolve(home), { app: 'out' }, { patterns, withDependencies: false }, use);

test('patterns select the stacks that the toolkit selects', async () => {
  const stage = { type: 'cdk:cloud-assembly', properties: { directoryName: 'prod', displayName: 'Prod' } };
  const top = { Db: {}, Api: { dependencies: ['Db'] }, Web: { dependencies: ['Api'] }, Apex: {} };
  const staged = {
    ProdDb1: { displayName: 'Prod/Db' },
    ProdApi2: { displayName: 'Prod/Api (prod-api)', dependencies: ['ProdDb1'] },
  };
  write(under('out/', { ...assemblyOf(top, { artifacts: { stage } }), ...under('prod/', assemblyOf(staged)) }));
  const toolkit = toolkitSaying();
  const assembly = await produce(toolkit);
  const { stacks: all } = loadAssembly('out');
  const patterns = [
    'Db',
    'Web',
    'A*',
    '*',
    '**',
    'Prod/*',
    '*/Db',
    '{Db,Web}',
    '?pi',
    '[DW]*',
    'Prod/Api*',
    'db',
    'Prod',
  ]
    .flatMap((pattern) => [pattern, `!${pattern}`])
    .concat('Prod/Api (prod-api)', '!(Db)');

  const chosen = fc.array(fc.constantFrom(...patterns), { minLength: 1, maxLength: 3 });
  const agree = fc.asyncProperty(chosen, fc.boolean(), async (some, withDependencies) => {
    const expand = withDependencies ? ExpandStackSelection.UPSTREAM : ExpandStackSelection.NONE;
    const list = async (patterns) =>
      (await toolkit.list(assembly, { stacks: { strategy: PATTERN_MATCH, patterns, expand } })).map(({ id }) => id);
    const [theirs, ...each] = await Promise.all([some, ...some.map((one) => [one])].map(list));
    const ours = () =>
      selectStacks(new AppStacks(all, home), { patterns: some, withDependencies }).map((s) => s.displayName);
    if ([theirs, ...each].every((ids) => ids.length > 0)) expect(ours()).toEqual(theirs);
    else expect(ours).toThrow(expect.objectContaining({ code: 'STACK_NOT_FOUND' }));
  });
  await fc.assert(agree, { seed: 1, numRuns: 200 });
  await assembly.dispose();
});

const noted = (type, data) => ({ '/Shop/Queue': [{ type: `aws:cdk:${type}`, data }] });
const report = (conclusion, constructPath) => ({
  version: '54.0.0',
  pluginReports: [
    {
      pluginName: 'Policy',
      conclusion,
      violations: [
        { ruleName: 'R1', description: 'too open', severity: 'error', violatingConstructs: [{ constructPath }] },
      ],
    },
  ],
});
const shop = (Shop = {}, manifest = {}) => assemblyOf({ Shop, Other: {} }, manifest);

test.each([
  ['nothing', shop(), true, ''],
  ['a note', shop({ metadata: noted('info', 'by the way') }), true, 'by the way'],
  ['a warning', shop({ metadata: noted('warning', 'old runtime [ack: lambda:old]') }), true, 'old runtime'],
  ['an error', shop({ metadata: noted('error', 'no such zone') }), false, 'no such zone'],
  [
    'an error in a file',
    { ...shop({ additionalMetadataFile: 'm.json' }), 'm.json': noted('error', 'far') },
    false,
    'far',
  ],
  ["another stack's error", assemblyOf({ Shop: {}, Other: { metadata: noted('error', 'theirs') } }), true, ''],
  ['a failed validation', { ...shop(), 'validation-report.json': report('failure', 'Shop/Queue') }, false, 'too open'],
  ["another stack's validation", { ...shop(), 'validation-report.json': report('failure', 'Other/Queue') }, true, ''],
  [
    'missing context',
    shop({}, { missing: [{ key: 'ami', provider: 'ssm', props: { account: '1', region: 'r' } }] }),
    false,
    '',
  ],
  ['a newer schema', shop({}, { version: '999.0.0' }), true, ''],
  ['a newer kind of artifact', shop({}, { artifacts: { new: { type: 'cdk:new' } } }), true, ''],
  ['a version that is none', shop({}, { version: 'soon' }), false, ''],
  [
    'a stack that names no template',
    { 'manifest.json': { version: '48.0.0', artifacts: { Shop: { type: 'aws:cloudformation:stack' } } } },
    false,
    '',
  ],
  ['a manifest that is not JSON', { 'manifest.json': '{' }, false, ''],
  ['no manifest', { 'other.json': {} }, false, ''],
  ['a synthesis going on', { ...shop(), 'synth.lock': `${process.ppid}` }, false, ''],
  ['a lock that was left behind', { ...shop(), 'synth.lock': `${2 ** 30}` }, true, ''],
])('an assembly with %s is taken and reported as the toolkit does', async (_, files, isUsable, text) => {
  write(under('out/', files));
  const [ours, theirs] = [[], []] as string[][];
  const spy = jest.spyOn(process.stderr, 'write').mockImplementation((line) => ours.push(line) > 0);
  const code = await open(['Shop']).catch((error) => error.code);
  spy.mockRestore();
  expect(readdirSync('out').filter((name) => name.startsWith('read.'))).toEqual([]);

  const toolkit = toolkitSaying(theirs);
  const synth = async () => {
    const assembly = await produce(toolkit);
    await toolkit
      .synth(assembly, { stacks: { strategy: PATTERN_MATCH, patterns: ['Shop'] } })
      .finally(() => assembly.dispose());
    return true;
  };
  expect(await synth().catch(() => false)).toBe(isUsable);
  expect(code).toBe(isUsable ? undefined : 'SYNTH_FAILED');
  expect(ours).toEqual(theirs);
  expect(ours.join()).toContain(text);
});

test('the toolkit does not synthesize into an assembly that is being read', async () => {
  write(under('out/', shop()));
  const lockModule = join(dirname(require.resolve('@aws-cdk/toolkit-lib')), 'api/rwlock');
  // The toolkit takes a lock with its own process id for a stale one, so it looks from another process.
  const script = `new (require(process.argv[1]).RWLock)('out').acquireWrite().then((lock) => lock.release())`;
  const tryToSynthesize = () => spawnSync(process.execPath, ['-e', script, lockModule], { encoding: 'utf8' }).stderr;
  expect(await open([], async () => tryToSynthesize())).toContain('currently reading');
  expect(tryToSynthesize()).toBe('');
});
