import { SetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { queue, ref, stacksIn } from '../../support/stacks';

const PROD_ACCOUNT = '210987654321';
const [EUROPE, PROD] = ['aws://123456789012/eu-west-1', `aws://${PROD_ACCOUNT}/eu-west-1`];
const local = useCloud({ environments: [EUROPE, PROD] });
const { deployed } = stacksIn(local);

const get = async (path: string) => (await fetch(`${local.cloud.env.CDKPLANE_API_URL}v1/${path}`)).json();
const statuses = async (input = {}) =>
  (await local.run('drift', input)).output.stacks.map(({ environment, status }) => [environment, status]);

test('stacks of one name are checked each in its own environment, and one that cannot be reached is unchecked', async () => {
  const resources = { Jobs: queue({ QueueName: 'jobs', VisibilityTimeout: ref('Seconds') }) };
  const sections = {
    Parameters: { Seconds: { Type: 'String', NoEcho: true } },
    Outputs: { Url: { Value: ref('Jobs') } },
  };
  let QueueUrl: string;
  for (const environment of [undefined, EUROPE, PROD]) {
    QueueUrl = (await deployed('Shop', resources, { environment, parameters: { Seconds: 60 } }, sections)).outputs.Url;
  }
  const change = new SetQueueAttributesCommand({ QueueUrl, Attributes: { VisibilityTimeout: '5' } });
  await local.client(SQSClient, PROD).send(change);

  const before = local.cloud.callLog.length;
  expect(await statuses()).toEqual([
    [undefined, 'IN_SYNC'],
    [EUROPE, 'IN_SYNC'],
    [PROD, 'DRIFTED'],
  ]);
  const roles = local.cloud.callLog
    .slice(before)
    .flatMap(({ account, role }) => (account === PROD_ACCOUNT ? role : []));
  expect(new Set(roles)).toEqual(new Set([`arn:aws:iam::${PROD_ACCOUNT}:role/cdkplane-target-read`]));
  expect(await statuses({ environment: EUROPE })).toEqual([[EUROPE, 'IN_SYNC']]);
  expect((await get('stacks')).stacks.map(({ status }) => status)).toEqual(['healthy', 'healthy', 'drifted']);
  const { stdout, stderr } = await captureCli(['drift', `${PROD}/Shop`]);
  expect(stdout).toMatch(/^aws:.*Shop: 1 resource drifted.*VisibilityTimeout: "\*{4}" -> "\*{4}"/s);
  expect(stderr).toContain(`cdkplane deploy ${PROD}/Shop --exclusively --revert-drift`);

  await deployed('Shop', resources, { environment: PROD, parameters: { Seconds: 60 }, revertDrift: true }, sections);
  expect(await get(`stacks/Shop/drift?account=${PROD_ACCOUNT}`)).toMatchObject({ outdated: true });
  expect(await statuses({ stackName: 'Shop', environment: PROD })).toEqual([[PROD, 'IN_SYNC']]);

  await local.cloud.targetAccount(PROD_ACCOUNT).removeTrust();
  expect(await statuses()).toEqual([
    [undefined, 'IN_SYNC'],
    [EUROPE, 'IN_SYNC'],
    [PROD, 'NOT_CHECKED'],
  ]);
  expect((await get(`stacks/Shop/drift?account=${PROD_ACCOUNT}`)).unchecked).toEqual([
    { reason: expect.stringContaining('cdkplane-target-read') },
  ]);
});
