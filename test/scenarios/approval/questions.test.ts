import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { IAM } from '@aws-sdk/client-iam';
import { SSM } from '@aws-sdk/client-ssm';
import { run } from '../../../emulator/shared/child';
import { unlessMissing } from '../../../functions/core/aws-errors';
import { spawnAtTerminal, spawnCli, useProject } from '../../cli/harness';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';

const local = useCloud({ plane: { requireApproval: [{ stacks: 'Guarded', level: 'any-change' }] } });
const write = useProject();

const assemblies = mkdtempSync(join(tmpdir(), 'cdkplane-questions-'));
beforeAll(() => run(process.execPath, '--import', 'tsx', join(__dirname, 'question-apps.ts'), assemblies));
afterAll(() => rmSync(assemblies, { recursive: true }));
beforeEach(() => {
  for (const name of ['old', 'new', 'stages', 'chain']) symlinkSync(join(assemblies, name), name);
});

const terminals = [];
afterEach(() => {
  for (const terminal of terminals.splice(0)) terminal.close();
});

function atTerminal(args: string) {
  terminals.push(spawnAtTerminal(args));
  return terminals.at(-1);
}

/** Answers the command's one question. */
async function answering(args: string, keys: string) {
  const terminal = atTerminal(args);
  const shown = await terminal.asked();
  terminal.type(keys);
  const { exitCode, stdout } = await terminal.ended;
  return { shown, exitCode, afterwards: stdout.slice(shown.length) };
}

/** A question would be answered with no, and so fails the test instead of blocking it. */
async function expectNoQuestion(args: string) {
  const terminal = atTerminal(args);
  terminal.asked().then(
    () => terminal.type('n\r'),
    () => undefined,
  );
  const { exitCode, stdout } = await terminal.ended;
  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: expect.not.stringContaining('[y/N]') });
  return stdout;
}

const inScript = (args: string) => spawnCli(args.split(' ')).ended;

/** Prepares a test, or acts as a colleague. */
async function deployed(args: string) {
  const { failure, stdout } = await captureCli(`deploy ${args} --yes --json`.split(' '));
  expect(failure).toBeUndefined();
  return JSON.parse(stdout);
}

const settingOf = async (stackName: string) =>
  (await unlessMissing(local.client(SSM).getParameter({ Name: `/${stackName}` })))?.Parameter.Value;
const policiesOf = async (RoleName: string) => (await local.client(IAM).listRolePolicies({ RoleName })).PolicyNames;
const tablesOf = async (stackName: string) =>
  (await local.client(DynamoDB).listTables({})).TableNames.filter((name) => name.startsWith(stackName)).sort();
const inputOf = (executionArn: string) => JSON.parse(local.cloud.execution(executionArn.trim()).input);

describe('at a terminal', () => {
  test('broader rights are shown first: no and Ctrl-C change nothing, and yes applies the stored plan', async () => {
    await deployed('Rights --app old');
    const declined = await answering('deploy Rights --app new', 'n\r');
    expect(declined.shown).toMatch(/iam:\*.*Rights: this deploy broadens permissions.*Deploy Rights in \d+/s);
    expect(declined).toMatchObject({ exitCode: 0, afterwards: expect.stringContaining('Nothing was deployed.') });
    expect(await answering('deploy Rights --app new', '\x03')).toMatchObject({ exitCode: 130 });
    expect([await settingOf('Rights'), await policiesOf('Rights')]).toEqual(['old', []]);

    const approved = await answering('deploy Rights --app new --execution-arn-file arn --json > result', 'y\r');
    expect(approved).toMatchObject({ exitCode: 0, afterwards: expect.not.stringContaining('Warning') });
    expect([await settingOf('Rights'), await policiesOf('Rights')]).toEqual(['new', [expect.any(String)]]);
    expect(JSON.parse(readFileSync('result', 'utf8'))).toMatchObject({ stackName: 'Rights', result: 'SUCCEEDED' });
    expect(Object.keys(inputOf(readFileSync('arn', 'utf8')))).toEqual(['planId', 'caller']);
  });

  test('a renamed table is asked about, also when cdk.json names only broadening', async () => {
    await deployed('Data --app old');
    write({ 'cdk.json': { requireApproval: 'broadening' } });
    const { shown } = await answering('deploy Data --app new', '\r');
    expect(shown).toMatch(/DATA LOSS.*loses the data of Data\/Orders/s);
    expect(await tablesOf('Data')).toEqual(['Data-Orders']);

    write({ 'cdk.json': { requireApproval: 'never' } });
    await expectNoQuestion('deploy Data --app new');
    expect(await tablesOf('Data')).toEqual(['Data-Purchases']);
  });

  test('a parameter that would return to its default is asked about, unless it is kept', async () => {
    await deployed('Sized --app old --parameters Size=large');
    await expectNoQuestion('deploy Sized --app old --previous-parameters');
    expect(await settingOf('Sized')).toBe('large');
    const { shown } = await answering('deploy Sized --app old', 'yes\r');
    expect(shown).toContain('returns the parameter Size to its default');
    expect(await settingOf('Sized')).toBe('small');
  });

  test('several stages are asked about when nothing chose them, and are a warning in a script', async () => {
    const { shown } = await answering('deploy --app stages', 'n\r');
    expect(shown).toContain('deploys several stages: Dev, Prod');
    expect([await settingOf('Dev-Api'), await settingOf('Prod-Api')]).toEqual([undefined, undefined]);
    await expectNoQuestion('deploy --app stages --all');
    expect([await settingOf('Dev-Api'), await settingOf('Prod-Api')]).toEqual(['staged', 'staged']);
    expect(await inScript('deploy --app stages')).toMatchObject({
      exitCode: 0,
      stderr: expect.stringMatching(/^Warning: .*several stages: Dev, Prod/m),
    });
  });

  test('a harmless change takes one execution and no question', async () => {
    await deployed('Quiet --app old');
    expect((await expectNoQuestion('deploy Quiet --app new --progress events')).match(/Started arn/g)).toHaveLength(1);
    expect(await settingOf('Quiet')).toBe('new');
  });

  test('a colleague can deploy while the question is open, and the plan is then stale', async () => {
    const terminal = atTerminal('deploy Stale --app new --require-approval any-change');
    await terminal.asked();
    await deployed('Stale --app old --lock-timeout-seconds 0');
    terminal.type('y\r');
    expect(await terminal.ended).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('PLAN_STALE: The plan went stale while you were deciding.'),
    });
    expect(await settingOf('Stale')).toBe('old');
  });

  test('a return to a release shows its diff', async () => {
    const { runId } = await deployed('Back --app old');
    await deployed('Back --app new');
    const { shown, exitCode } = await answering(`deploy Back --release ${runId}`, 'y\r');
    expect(shown).toMatch(new RegExp(`"new".*"old".*returns to the release ${runId}`, 's'));
    expect([exitCode, await settingOf('Back')]).toEqual([0, 'old']);
  });

  test('a stack that could not be planned is asked about in its turn, and the outputs of both are written', async () => {
    const terminal = atTerminal('deploy --app chain --outputs-file outputs.json');
    expect(await terminal.asked()).toContain('Deploy First, Later in');
    terminal.type('y\r');
    expect(await terminal.asked()).toMatch(/Later: this deploy broadens permissions.*Deploy Later in/s);
    expect(await settingOf('Later')).toBeUndefined();
    terminal.type('y\r');
    expect(await terminal.ended).toMatchObject({ exitCode: 0 });
    expect(await settingOf('Later')).toBe('later');
    expect(JSON.parse(readFileSync('outputs.json', 'utf8'))).toEqual({
      First: { Url: expect.stringContaining('Jobs') },
      Later: { Name: '/Later' },
    });
  });

  test("the installation's rule stops --yes, and is asked about despite never", async () => {
    expect(await atTerminal('deploy Guarded --app new --yes').ended).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/APPROVAL_REQUIRED.*installation's rule/s),
    });
    expect(await settingOf('Guarded')).toBeUndefined();
    await answering('deploy Guarded --app new --require-approval never', 'y\r');
    expect(await settingOf('Guarded')).toBe('new');
  });

  test('--detach asks first, and then leaves the approved run alone', async () => {
    await deployed('Detached --app old');
    expect(await answering('deploy Detached --app new --detach --json > result', 'y\r')).toMatchObject({ exitCode: 0 });
    const { executionArn } = JSON.parse(readFileSync('result', 'utf8'));
    expect(inputOf(executionArn)).toHaveProperty('planId');
    expect(await local.finished(executionArn)).toMatchObject({ status: 'SUCCEEDED' });
    expect(await settingOf('Detached')).toBe('new');
  });

  test('destroy lists the data that would go, and destroys no more than that', async () => {
    await deployed('Gone --app old');
    // Neither this setting nor the lack of a terminal lets a destroy through unasked.
    write({ 'cdk.json': { requireApproval: 'never' } });
    expect((await inScript('destroy Gone')).stderr).toContain('CONFIRMATION_REQUIRED');
    const { shown, afterwards } = await answering('destroy Gone', 'n\r');
    expect(shown).toMatch(/DATA LOSS.*Orders.*Destroy Gone in/s);
    expect(shown).not.toContain('Archive');
    expect(afterwards).toContain('Nothing was destroyed.');

    const outdated = atTerminal('destroy Gone');
    await outdated.asked();
    await deployed('Gone --app new');
    outdated.type('y\r');
    expect(await outdated.ended).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('PLAN_STALE') });
    expect(await tablesOf('Gone')).toEqual(['Gone-Archive', 'Gone-Newer', 'Gone-Orders']);

    expect(await answering('destroy Gone', 'y\r')).toMatchObject({ exitCode: 0 });
    expect(await tablesOf('Gone')).toEqual(['Gone-Archive']);
  });
});

test('a script is warned, or with a setting is stopped and given a command that approves', async () => {
  // The new role trusts a service, which broadens permissions.
  expect(await inScript('deploy Script --app old')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('Warning: Script: this deploy broadens permissions'),
  });

  write({ 'cdk.json': { requireApproval: 'broadening' } });
  const { exitCode, stdout, stderr } = await inScript('deploy Script --app new --detach');
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('iam:*')]);
  expect([await settingOf('Script'), await policiesOf('Script')]).toEqual(['old', []]);

  const [, command] = /APPROVAL_REQUIRED.*`cdkplane (deploy --plan \S+)`/s.exec(stderr);
  expect(await inScript(command)).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining('Warning') });
  expect(await settingOf('Script')).toBe('new');
});
