import { existsSync, readFileSync } from 'node:fs';
import { STSClient } from '@aws-sdk/client-sts';
import { parse } from 'yaml';
import { captureCli } from '../../support/cli';
import { useProject } from '../harness';

const write = useProject();
const TEMPLATE = { Resources: { Flag: { Type: 'AWS::SSM::Parameter', Properties: { Value: 'on' } } } };

const stack = (more = {}) => ({
  type: 'aws:cloudformation:stack',
  environment: 'aws://unknown-account/unknown-region',
  properties: { templateFile: 'template.json' },
  ...more,
});
const MANIFEST = {
  version: '36.0.0',
  artifacts: {
    Api: stack({ dependencies: ['Data'], metadata: { '/Api': [{ type: 'aws:cdk:warning', data: 'Mind this' }] } }),
    Data: stack({ environment: 'aws://111111111111/eu-west-1' }),
    Broken: stack({ metadata: { '/Broken': [{ type: 'aws:cdk:error', data: 'No good' }] } }),
  },
};

let sts: jest.SpyInstance;
beforeEach(() => {
  write({ 'out/manifest.json': MANIFEST, 'out/template.json': TEMPLATE, 'cdk.json': { app: 'out' } });
  sts = jest.spyOn(STSClient.prototype, 'send').mockRejectedValue(new Error('Could not load credentials'));
});
afterEach(() => jest.restoreAllMocks());

const run = (line: string) => captureCli(line.split(' '));

test('list prints the stacks as the CDK CLI does, also of an app with errors', async () => {
  expect(await run('ls')).toMatchObject({ stdout: 'Api\nData\nBroken\n', stderr: '', exitCode: 0 });
  expect(JSON.parse((await run('list A* --json')).stdout)).toEqual(['Api', 'Data']);
  expect(parse((await run('list Api -d')).stdout)[0]).toEqual({
    id: 'Api',
    dependencies: [{ id: 'Data', dependencies: [] }],
  });
  const environment = { account: '111111111111', region: 'eu-west-1', name: 'aws://111111111111/eu-west-1' };
  expect(parse((await run('list Data --long')).stdout)).toEqual([{ id: 'Data', name: 'Data', environment }]);
  expect((await run('list Dta')).failure.message).toContain('Did you mean "Data"?');
  expect(sts).not.toHaveBeenCalled();
});

test("synth prints one stack's template, in the YAML that CloudFormation reads", async () => {
  const { stdout, stderr } = await run('synth Api');
  expect(parse(stdout, { version: '1.1' })).toEqual(TEMPLATE);
  expect(stderr).toContain('Mind this');
  expect(JSON.parse((await run('synth Api -j')).stdout)).toEqual(TEMPLATE);
  expect(await run('synth Api -q')).toMatchObject({ stdout: '', exitCode: 0 });
  expect(await run('synth Api Data')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('one of Api, Data'),
  });
});

test('synth fails on errors, and with --strict on warnings', async () => {
  expect(await run('synth')).toMatchObject({ stdout: '', failure: { code: 'SYNTH_FAILED' } });
  expect(await run('synth Api --strict')).toMatchObject({ stdout: '', failure: { code: 'SYNTH_FAILED' } });
  expect(await run('synth Data --strict')).toMatchObject({ exitCode: 0 });
});

test('an app runs without credentials, learns its account with them, and bundles nothing for list', async () => {
  const app =
    'cp out/*.json "$CDK_OUTDIR"; printf %s "$CDK_CONTEXT_JSON" >context; echo "$CDK_DEFAULT_ACCOUNT,$CDK_DEBUG" >env';
  write({ 'cdk.json': { app } });
  const seen = () => ({ env: readFileSync('env', 'utf8').trim(), ...JSON.parse(readFileSync('context', 'utf8')) });
  expect(await run('list Data')).toMatchObject({ stdout: 'Data\n' });
  expect(seen()).toMatchObject({ env: ',', 'aws:cdk:bundling-stacks': [], 'aws:cdk:enable-path-metadata': true });

  sts.mockResolvedValue({ Account: '222222222222' });
  await captureCli(['synth', 'Data', '--debug', '--no-path-metadata', '--build', 'touch built']);
  expect(seen()).toMatchObject({ env: '222222222222,true', 'aws:cdk:bundling-stacks': ['**'] });
  expect(seen()['aws:cdk:enable-path-metadata']).toBeUndefined();
  expect(existsSync('built')).toBe(true);
}, 60_000);
