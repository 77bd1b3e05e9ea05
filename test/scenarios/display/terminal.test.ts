import { screenAfter } from '../../cli/display/terminal';
import { spawnAtTerminal, useProject } from '../../cli/harness';
import { assemblyOf, fileAsset } from '../../functions/assembly/fixtures';
import { table } from '../../functions/engine/samples';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { failing, parameter, stacksIn } from '../../support/stacks';

const local = useCloud();
const write = useProject();
afterEach(() => local.cloud.faults.clear());

const SIZE = { columns: 80, rows: 24 };
const screenOf = (output: string) => screenAfter(output, SIZE);
const at = (path: string) => ({ Metadata: { 'aws:cdk:path': `${path}/Resource` } });
/** The run retries the call until the fault is released, so its resource stays in progress. */
const delaying = (operation: string, name: string) => local.cloud.faults.throttle({ operation, text: `"${name}"` });

const END_OF_FRAME = '\x1b[?7h';

/** The screen once it shows this text. Output arrives in pieces, so that is read at the end of the next frame. */
async function showing(terminal: ReturnType<typeof spawnAtTerminal>, text: string) {
  await terminal.printed(text);
  await terminal.printed(END_OF_FRAME, { isNew: true });
  const output = await terminal.printed(text);
  return screenOf(output.slice(0, output.lastIndexOf(END_OF_FRAME)));
}

test('refusals, warnings and the last lines name the resources of a nested stack by their paths', async () => {
  const Inner = { Type: 'AWS::CloudFormation::Stack', Properties: { TemplateURL: 'inner.json' } };
  Inner.Metadata = {
    'aws:cdk:path': 'Paths/Inner.NestedStack/Inner.NestedStackResource',
    'aws:asset:path': 'inner.json',
  };
  const run = async (command: string, Resources: object) => {
    write({
      ...assemblyOf({ Paths: { template: { Resources: { Inner0000AAAA: Inner } } } }),
      'inner.json': { Resources },
    });
    const { stdout, stderr } = await captureCli([...command.split(' '), '--app', '.']);
    return stdout + stderr;
  };
  const deploy = 'deploy --progress errors-only';
  const orders = (key: string) => ({ Orders1111BBBB: { ...table(key), ...at('Paths/Inner/Orders') } });
  await run(deploy, orders('id'));

  expect(await run('diff', orders('key'))).toMatch(/^STATEFUL_REPLACE_BLOCKED: Paths\/Inner\/Orders \(/m);
  const failed = await run(deploy, {
    ...orders('id'),
    Alerts2222CCCC: { ...failing('Orders1111BBBB'), ...at('Paths/Inner/Alerts') },
  });
  expect(failed).toMatch(/✗ Inner\/Alerts \(.*RESOURCE_FAILED: Paths\/Inner\/Alerts \(/s);
  expect(await run(deploy, { Value: parameter('x') })).toContain('loses the data of Paths/Inner/Orders.');
});

test('at 80 columns a deploy and its rollback are shown live, and only the failure and the last lines stay', async () => {
  const Resources = {
    Quick: parameter('x', { Name: '/quick' }, at('Shop/Settings/Quick')),
    Slow: parameter('x', { Name: '/slow' }, { DependsOn: 'Quick', ...at('Shop/Settings/Slow') }),
    Alerts: { ...failing('Slow'), ...at('Shop/Texts/Alerts') },
  };
  const Outputs = { Answer: { Value: '42' } };
  const code = { ...fileAsset('asset.0a1b', '0a1b.zip', 'zip'), displayName: 'Handler/Code' };
  const stacks = {
    Base: { template: { Resources: { Value: parameter('x') }, Outputs }, files: { code } },
    Shop: { template: { Resources }, dependencies: ['Base'] },
    Site: { template: { Resources: { Value: parameter('x') } }, dependencies: ['Shop'] },
  };
  write({ ...assemblyOf(stacks), 'asset.0a1b/index.js': '' });
  const uploading = local.cloud.faults.hold({ caller: 'user', operation: 's3:PutObject', text: '/0a1b.zip' });
  const [creating, deleting] = [delaying('ssm:PutParameter', '/slow'), delaying('ssm:DeleteParameter', '/quick')];
  const terminal = spawnAtTerminal('deploy --all --app .', SIZE);

  expect((await showing(terminal, 'uploading')).at(-1)).toMatch(/^ {2}uploading {2}Handler\/Code +\d+s$/);
  uploading.release();
  expect((await showing(terminal, 'creating   Settings/Slow')).slice(0, 6)).toEqual([
    'Publishing 1 asset',
    '',
    expect.stringMatching(/^1 of 3 stacks done, 1 not started {2}\d+s$/),
    expect.stringMatching(/^Shop: deploying {2}█+░+ {2}1\/3 {2}\d+s$/),
    expect.stringMatching(/^ {2}created {4}Settings\/Quick +SSM::Parameter +\d+s$/),
    expect.stringMatching(/^ {2}creating {3}Settings\/Slow +SSM::Parameter +\d+s$/),
  ]);
  creating.release();
  expect(await showing(terminal, 'deleted    Settings/Slow')).toContainEqual(
    expect.stringMatching(/^Shop: rolling back .* 1\/2 /),
  );
  deleting.release();

  const { stdout, exitCode } = await terminal.ended;
  expect(exitCode).toBe(1);
  const screen = screenOf(stdout).join('\n');
  expect(screen).toMatch(
    /^Publishing 1 asset\nShop \| ✗ Texts\/Alerts \(AWS::SNS::Subscription\) was not created\n {4}\w+/,
  );
  expect(screen).toContain(
    'Shop | Rolling back\n\nBase: deployed (+1/~0/-0)\n  Answer = 42\n' +
      'Shop: failed, and rolled back (2 deleted)\nSite: not started\nRESOURCE_FAILED: ',
  );
  expect(screen).not.toMatch(/░|█|stacks done|Settings\//);
});

test('Ctrl-C takes the display away, and leaves the way back', async () => {
  const First = parameter('x');
  const Resources = { First, Held: parameter('x', { Name: '/held' }) };
  write({ 'old.json': { Resources }, 'new.json': { Resources, Outputs: { Answer: { Value: '42' } } } });
  await stacksIn(local).deployed('Left', { First });
  const held = delaying('ssm:PutParameter', '/held');
  const terminal = spawnAtTerminal('deploy Left --template old.json', SIZE);
  await terminal.printed('creating   Held');
  terminal.type('\x03');
  const { stdout, exitCode } = await terminal.ended;
  expect((await captureCli(['state', 'list'])).stdout).toMatch(/^Left \S+ +running$/m);
  held.release();

  expect(exitCode).toBe(130);
  expect(screenOf(stdout).join('\n')).toMatch(/^(\^C)?\nDetached\. The run goes on in AWS\.\n {2}Follow it: [^░]*$/);
  const next = await captureCli(['deploy', 'Left', '--template', 'new.json']);
  expect(next.stdout).toBe('Left: deployed (only outputs changed)\n  Answer = 42\n');
});
