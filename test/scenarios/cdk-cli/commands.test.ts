import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { DynamoDBClient, ListTablesCommand } from '@aws-sdk/client-dynamodb';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { packagePath } from '../../../infra/package-root';
import { spawnCli, useProject } from '../../cli/harness';
import { assemblyOf, under } from '../../functions/assembly/fixtures';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';

const local = useCloud();
const write = useProject();

const cli = (line: string) => captureCli(line.split(' '));
const stored = async (Name) => (await local.client(SSMClient).send(new GetParameterCommand({ Name }))).Parameter.Value;
const stackWith = (Name, Value = 'first', more = {}) => ({
  template: {
    Resources: { Setting: { Type: 'AWS::SSM::Parameter', Properties: { Name, Type: 'String', Value } }, ...more },
    Outputs: { Value: { Value } },
  },
});

test("a line from a CDK pipeline deploys one stack at a time, and loads none of the emulator's code", async () => {
  const app = assemblyOf({ A: stackWith('/a'), B: stackWith('/b'), C: stackWith('/c') });
  write({ ...under('out/', app), 'cdk.json': { outputsFile: 'outputs.json' } });
  const line = '--app out deploy --all --ci -f --require-approval never --concurrency 1 --method=direct --no-notices';
  const { stderr, exitCode } = await spawnCli(line.split(' '), { ...process.env, NODE_V8_COVERAGE: 'loaded' }).ended;
  expect({ exitCode, notes: stderr.match(/^Note: \S+/gm) }).toEqual({ exitCode: 0, notes: ['Note: -f'] });
  expect(Object.keys(JSON.parse(readFileSync('outputs.json', 'utf8')))).toEqual(['A', 'B', 'C']);

  const times = [];
  for (const name of ['A', 'B', 'C']) {
    const { stdout } = await cli(`events ${name} --run latest --json`);
    const stamps = [...stdout.matchAll(/"timestamp": "([^"]+)"/g)].map(([, stamp]) => stamp);
    times.push(stamps[0], stamps.at(-1));
  }
  expect(times).toEqual(times.filter(Boolean).sort());

  const loaded = readdirSync('loaded')
    .flatMap((file) => JSON.parse(readFileSync(`loaded/${file}`, 'utf8')).result)
    .flatMap(({ url }) => (url.startsWith('file:') ? fileURLToPath(url) : []));
  const chunks = readdirSync(packagePath('dist/cli')).map((name) => packagePath(`dist/cli/${name}`));
  const holding = (text: string) => chunks.filter((chunk) => readFileSync(chunk, 'utf8').includes(text));
  expect(loaded).toEqual(expect.arrayContaining(holding('Nothing was deployed.')));
  expect(loaded.filter((file) => !chunks.includes(file))).toEqual([packagePath('bin/cdkplane.mjs')]);
  for (const text of ['which serves the local cloud', 'some files are not watched']) {
    expect(holding(text)).not.toEqual([]);
    expect(holding(text).filter((chunk) => loaded.includes(chunk))).toEqual([]);
  }
});

const table = (key: string) => ({
  OrdersA9B65338: {
    Type: 'AWS::DynamoDB::Table',
    Metadata: { 'aws:cdk:path': 'Shop/Orders/Resource' },
    Properties: {
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: [{ AttributeName: key, AttributeType: 'S' }],
      KeySchema: [{ AttributeName: key, KeyType: 'HASH' }],
    },
  },
});

test('watch deploys each change, survives a broken app, and loses no data unasked', async () => {
  const save = (value, more) => write(under('out/', assemblyOf({ Shop: stackWith('/shop', value, more) })));
  write({ 'cdk.json': { app: 'out', watch: {} } });
  save('first', table('id'));
  const { child, printed } = spawnCli(['watch', '-O', 'outputs.json']);
  const turn = () => printed('Watching for changes', { isNew: true });
  try {
    await turn();
    expect(await stored('/shop')).toBe('first');
    write({ 'out/manifest.json': '{' });
    expect(await turn()).toContain('SYNTH_FAILED');
    save('second', table('id'));
    await turn();
    expect(await stored('/shop')).toBe('second');
    save('third', {});
    expect(await turn()).toContain('APPROVAL_REQUIRED');
    expect((await local.client(DynamoDBClient).send(new ListTablesCommand({}))).TableNames).toHaveLength(1);
  } finally {
    child.kill();
  }
  expect((await cli('diff --fail-on destructive')).exitCode).toBe(1);
  expect((await cli('diff --fail-on broadening')).exitCode).toBe(0);

  // The advice of a refusal works as it is printed.
  save('fourth', table('sku'));
  const { stderr } = await cli('deploy');
  const [advice] = /--allow-data-loss \S+/.exec(stderr);
  expect(advice).toBe('--allow-data-loss Shop/Orders');
  expect((await cli(`deploy ${advice}`)).failure).toBeUndefined();
  expect(await stored('/shop')).toBe('fourth');
});
