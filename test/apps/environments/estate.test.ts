import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { useCloud } from '../../support/cloud';
import { useAssemblies } from '../command-line';

const HOME = 'aws://123456789012/us-east-1';
const EUROPE = 'aws://123456789012/eu-west-1';
const PROD = 'aws://222222222222/eu-west-1';
const UNUSED = 'aws://222222222222/us-east-1';

const local = useCloud({ environments: [EUROPE, PROD] });
const { cdkplane } = useAssemblies('environments/estate.ts');
const json = async (commandLine: string, exitCode = 0) =>
  JSON.parse((await cdkplane(`${commandLine} --json`, exitCode)).stdout);

async function handlersIn(uri: string) {
  const { Functions } = await local.client(Lambda, uri).listFunctions({});
  return Functions.filter(({ FunctionName }) => /^(Certificates|Site|Shop)-Handler/.test(FunctionName));
}

const certificatesIn = (uri: string) =>
  local.cloud.cloudControlResources(uri).filter(({ type }) => type === 'AWS::CertificateManager::Certificate');

/** What the environment's functions answer, and its queues and certificates. */
async function contentsOf(uri: string) {
  const answer = async ({ FunctionName }) =>
    JSON.parse((await local.client(Lambda, uri).invoke({ FunctionName })).Payload.transformToString());
  const { QueueUrls = [] } = await local.client(SQS, uri).listQueues({ QueueNamePrefix: 'orders' });
  return [
    ...(await Promise.all((await handlersIn(uri)).map(answer))).sort(),
    ...QueueUrls.map((url) => url.split('/').slice(-2).join('/')),
    ...certificatesIn(uri).map(({ model }) => model.DomainName),
  ];
}

const estate = () => Promise.all([HOME, EUROPE, PROD, UNUSED].map(contentsOf));
const estateOf = (release: string) => [
  [`Certificates ${release}`, 'example.com'],
  [`Dev/Shop ${release}`, `Site ${release}`, '123456789012/orders'],
  [`Prod/Shop ${release}`, '222222222222/orders'],
  [],
];

async function assetCounts() {
  const count = async (uri: string) => {
    const Bucket = `cdkplane-assets-${uri.slice('aws://'.length).replace('/', '-')}`;
    return (await local.client(S3, uri).listObjectsV2({ Bucket })).KeyCount;
  };
  return Promise.all([HOME, EUROPE, PROD].map(count));
}

test('one command deploys an app to two regions and a second account, and each resource is only where it belongs', async () => {
  const { stacks } = await json('deploy --all --app ./first');
  const order = stacks.map(({ stackName, environment }) => `${stackName} ${environment}`);
  expect(order.toSorted()).toEqual(['Certificates undefined', `Shop ${EUROPE}`, `Shop ${PROD}`, `Site ${EUROPE}`]);
  expect(await estate()).toEqual(estateOf('first'));

  const [{ identifier }] = certificatesIn(HOME);
  const site = (await handlersIn(EUROPE)).find(({ FunctionName }) => FunctionName.startsWith('Site'));
  expect(site.Environment.Variables).toEqual({ CERTIFICATE: identifier });
  await cdkplane('diff --app ./first --fail');
  expect(local.cloud.denials).toEqual([]);
});

test('a stored plan updates every environment, and each stack has its own releases', async () => {
  const { planId } = await json('plan --app ./second');
  await cdkplane(`deploy --plan ${planId}`);
  expect(await estate()).toEqual(estateOf('second'));

  const { releases } = await json(`releases ${PROD}/Shop`);
  expect(releases).toHaveLength(2);
  await cdkplane(`deploy Shop --environment ${PROD} --release ${releases[1].runId}`);
  expect(await estate()).toEqual(estateOf('second').with(2, estateOf('first')[2]));
});

test("a failed deploy's advice reaches the stack that failed, and not its namesake", async () => {
  const { stderr } = await cdkplane('deploy Prod/* --app ./broken --no-rollback', 1);
  expect(await contentsOf(PROD)).toContain('Prod/Shop broken');
  for (const [, command] of stderr.matchAll(/`cdkplane ((?:rollback|events) [^`]+)`/g)) await cdkplane(command);
  expect(await contentsOf(PROD)).toContain('Prod/Shop first');
  await cdkplane('deploy Prod/* --app ./second');
  expect(await estate()).toEqual(estateOf('second'));
});

test('drift is found and reverted in the one environment that has it', async () => {
  const sqs = local.client(SQS, PROD);
  const { QueueUrl } = await sqs.getQueueUrl({ QueueName: 'orders' });
  await sqs.deleteQueue({ QueueUrl });
  const { stacks } = await json('drift --fail', 1);
  expect(stacks).toHaveLength(4);
  expect(stacks.filter(({ drifted }) => drifted.length > 0)).toMatchObject([
    { stackName: 'Shop', environment: PROD, drifted: [{ status: 'DELETED' }] },
  ]);
  await cdkplane('deploy Prod/* --app ./second --revert-drift --force-stateful-recreation');
  await cdkplane('drift --fail');
  expect(await estate()).toEqual(estateOf('second'));
});

test("gc deletes each environment's unused assets, and leaves what is deployed", async () => {
  // The CDK's handlers for references between regions are assets too.
  const before = await assetCounts();
  for (const { backend } of local.backend.environments.all()) await backend.state.purge('cdkplane/pins/');
  await cdkplane('gc --older-than 0s --keep-releases 0 --yes');
  expect((await assetCounts()).map((count, index) => before[index] - count)).toEqual([1, 2, 2]);
  await cdkplane('deploy --all --app ./second');
  expect((await assetCounts()).map((count, index) => before[index] - count)).toEqual([1, 2, 2]);
});

test('destroy takes a consumer before its producer in another region, and leaves nothing', async () => {
  await cdkplane('destroy Site --app ./second --dry-run');
  const { stacks } = await json('destroy --all --yes --app ./second');
  const names = stacks.map(({ stackName }) => stackName);
  expect(names.indexOf('Site')).toBeLessThan(names.indexOf('Certificates'));
  expect(await estate()).toEqual([[], [], [], []]);
  const { Parameters } = await local.client(SSM, EUROPE).describeParameters({});
  expect(Parameters.filter(({ Name }) => Name.startsWith('/cdk/'))).toEqual([]);
  expect((await json('state list')).stacks).toEqual([]);
  expect(local.cloud.denials).toEqual([]);
});
