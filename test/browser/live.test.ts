import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { packagePath } from '../../infra/package-root';
import { assemblyOf, zipped } from '../functions/assembly/fixtures';
import { upload } from '../support/assembly';
import { useBrowser } from '../support/browser';
import { useCloud } from '../support/cloud';

const SLOW_TYPE = 'AWS::Athena::WorkGroup';
const local = useCloud({ settleMs: { [SLOW_TYPE]: 8_000 } });
const browser = useBrowser();

const queue = (fields = {}) => ({ Type: 'AWS::SQS::Queue', ...fields });
const template = {
  Resources: {
    DeadLetters: queue(),
    Orders: queue({
      Properties: { RedrivePolicy: { deadLetterTargetArn: { 'Fn::GetAtt': 'DeadLetters.Arn' }, maxReceiveCount: 3 } },
    }),
    Receipts: { Type: 'AWS::S3::Bucket' },
    Reports: { Type: SLOW_TYPE, DependsOn: 'Receipts', Properties: { Name: 'reports' } },
    Alerts: { Type: 'AWS::SNS::Topic' },
    OnCall: {
      Type: 'AWS::SNS::Subscription',
      DependsOn: 'Reports',
      Properties: { TopicArn: { Ref: 'Alerts' }, Protocol: 'sms', Endpoint: '<b>ask Sam</b>' },
    },
    NeverStarted: queue({ DependsOn: 'OnCall' }),
  },
};

let ui: ReturnType<typeof spawn>;
let url: string;
beforeAll(async () => {
  ui = spawn(process.execPath, [packagePath('bin/cdkplane.mjs'), 'ui', '--no-open'], {
    env: process.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  [url] = await once(createInterface(ui.stdout), 'line');
});
afterAll(() => ui?.kill());

it('follows a live deploy that fails, through `cdkplane ui`, and finds the cause on the page', async () => {
  const { page, section, screenshot } = browser;
  page.setDefaultTimeout(60_000);
  await page.goto(url);
  expect(await section('All stacks')).toContain('No stacks yet');

  const execution = await local.start('deploy', { stackName: 'Shop', template });
  await page.getByRole('link', { name: 'Running' }).click();
  await page
    .getByRole('region', { name: /^Now: \d of 7 done/ })
    .getByRole('button', { name: 'Reports' })
    .waitFor();
  expect(await page.getByRole('region', { name: 'Root cause' }).count()).toBe(0);
  await screenshot('live');

  await page.locator('.title').getByText('Failed').waitFor();
  expect(await section('Root cause')).toMatch(/OnCall.*Invalid SMS endpoint: <b>ask Sam<\/b>.*InvalidParameter/s);
  // Before these comes whichever task held up the first round.
  expect((await page.locator('.lane.critical .id').allInnerTexts()).slice(-2)).toEqual(['Reports', 'OnCall']);
  expect((await page.locator('.lane .status').allInnerTexts()).join()).toMatch(/(deleted.*){5}failed/s);
  expect(await section('Rolled back')).toContain('cdkplane deploy Shop');
  // The two take about as long, so either may come first.
  expect((await section(/^What took/)).split('\n')).toEqual(expect.arrayContaining(['Resources', 'The rollback']));
  await screenshot('failed');

  // The page took these in over many polls, some from parts and some from the run's file.
  expect((await local.finished(execution)).error).toBe('RESOURCE_FAILED');
  const { events } = await (await fetch(`${url}v1/stacks/Shop/runs/latest`)).json();
  expect(await page.locator('.log > summary').innerText()).toBe(`All ${events.length} events`);
}, 240_000);

it('shows a deploy that is refused while planning as failed, on each stack that it named', async () => {
  const { page, section, screenshot } = browser;
  const sound = { Resources: { Jobs: queue() } };
  await local.run('deploy', { stackName: 'Billing', template: sound });
  const broken = { Resources: { Index: queue({ DependsOn: 'Missing' }) } };
  const app = await zipped(assemblyOf({ Billing: { template: sound }, Search: { template: broken } }));
  const assembly = await upload(local.backend, 'app.zip', app);
  expect((await local.run('deploy', { assembly })).error).toBe('INVALID_TEMPLATE');

  await page.goto(url);
  expect(await section('All stacks')).toMatch(
    /Billing\s+Failed.*refused.*Missing.*Search\s+Never deployed.*refused.*Missing.*Shop/s,
  );
  await screenshot('live-refused');
});

it('stops `cdkplane ui` on Ctrl-C', async () => {
  ui.kill('SIGINT');
  expect(await once(ui, 'exit')).toEqual([0, null]);
});
