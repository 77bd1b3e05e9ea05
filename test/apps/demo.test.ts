import { existsSync, readdirSync } from 'node:fs';
import { screenAfter } from '../cli/display/terminal';
import { spawnAtTerminal, spawnCli, useProject } from '../cli/harness';
import { stopSharedCloudFirst } from '../support/cloud';

stopSharedCloudFirst();
const write = useProject();

test("demo takes the example through its whole life, whatever the user's AWS settings", async () => {
  write({ 'tmp/.keep': '' });
  const settings = { AWS_PROFILE: 'none', AWS_REGION: 'eu-west-3', AWS_ENDPOINT_URL_S3: 'http://127.0.0.1:1' };
  const env = { ...process.env, ...settings, TMPDIR: `${process.cwd()}/tmp` };
  const { stdout, stderr, exitCode } = await spawnCli(['demo'], env).ended;

  expect(exitCode === 0 ? '' : stderr).toBe('');
  expect(stdout.match(/^Shop: .*/gm)).toEqual([
    'Shop: deployed (+25/~0/-0)',
    'Shop: deployed (+3/~1/-0)',
    'Shop: destroyed (+0/~0/-28)',
  ]);
  expect(stderr).toContain('✗ Alerts (AWS::SNS::Subscription) was not created');
  expect(stderr).toContain('Shop: failed, and rolled back (1 restored)');
  expect(stdout).toContain('Shop (us-east-1)  failed');
  expect((stdout + stderr).split('\n').length).toBeLessThan(90);
  expect(stdout).toContain('Deleted 3 objects');
  expect(existsSync('cdk.out')).toBe(false);
  expect(readdirSync('tmp').filter((name) => name.startsWith('cdkplane-demo'))).toEqual([]);
});

test('at 80 columns no row of the demo wraps, only the sentences of its error and one URI', async () => {
  const { stdout, exitCode } = await spawnAtTerminal('demo', { columns: 80, rows: 24 }).ended;
  const tooWide = screenAfter(stdout, { columns: 1_000, rows: 24 }).filter((line) => line.length > 80);
  expect([exitCode, ...tooWide.map((line) => line.split(':')[0])]).toEqual([0, 'RESOURCE_FAILED', 'Report']);
});
