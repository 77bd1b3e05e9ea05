import { SQS } from '@aws-sdk/client-sqs';
import { useCloud } from '../../support/cloud';
import { inlineHandler, queue, stacksIn } from '../../support/stacks';

const [REGION, ACCOUNT] = ['aws://123456789012/eu-west-1', 'aws://210987654321/eu-west-1'];
const local = useCloud({ environments: [REGION, ACCOUNT] });
const { deploy, deployed, state } = stacksIn(local);

test('a role that a stack of another region has is refused', async () => {
  const { Role } = inlineHandler('');
  await deployed('Home', { Role });
  const { physicalId } = (await state('Home')).resources.Role;
  expect(await deploy('Abroad', { Role }, { environment: REGION, import: { Role: physicalId } })).toMatchObject({
    error: 'IMPORT_FAILED',
    cause: expect.stringContaining('First run `cdkplane state rm Home Home:Role`'),
  });
});

test('a queue of another account is imported, reverted and forgotten there', async () => {
  const sqs = local.client(SQS, ACCOUNT);
  const { QueueUrl } = await sqs.createQueue({ QueueName: 'jobs' });
  const timeout = async () =>
    (await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes.VisibilityTimeout;
  const resources = { Jobs: queue({ VisibilityTimeout: 60 }) };

  await deployed('Shop', resources, { environment: ACCOUNT, import: { Jobs: QueueUrl } });
  expect(await timeout()).toBe('60');
  await sqs.setQueueAttributes({ QueueUrl, Attributes: { VisibilityTimeout: '5' } });
  await deployed('Shop', resources, { environment: ACCOUNT, revertDrift: true });
  await local.run('destroy', { stackName: `${ACCOUNT}/Shop`, forget: 'Jobs' });
  expect((await local.run('destroy', { stackName: `${ACCOUNT}/Shop` })).status).toBe('SUCCEEDED');
  expect(await timeout()).toBe('60');
});
