import { SQSClient } from '@aws-sdk/client-sqs';
import { AssumeRoleCommand, GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { mockClient } from 'aws-sdk-client-mock';
import { isNotFound } from '../../../../functions/core/aws-errors';
import { newTimedId, timeOfId } from '../../../../functions/core/timed-id';
import { connect } from '../../../../functions/store/environments/connect';

const place = { account: '111111111111', region: 'us-east-1', partition: 'aws', urlSuffix: 'amazonaws.com' };
const [PROD, PROD_ASIA] = ['aws://222222222222/eu-west-1', 'aws://222222222222/ap-south-1'];
const sts = mockClient(STSClient);

function connected() {
  let issued = 0;
  sts.reset();
  sts.on(GetCallerIdentityCommand).resolves({ Arn: 'arn:aws:sts::111111111111:assumed-role/Provision/session' });
  sts.on(AssumeRoleCommand).callsFake(async ({ DurationSeconds }) => ({
    Credentials: {
      AccessKeyId: `key-${++issued}`,
      SecretAccessKey: 's',
      Expiration: new Date(Date.now() + DurationSeconds * 1_000),
    },
  }));
  const { environments } = connect(
    { place, environments: [PROD, PROD_ASIA] },
    {},
    { role: 'deploy', sessionName: 'test' },
  ).backend;
  const keyIn = async (uri) =>
    (await environments.connect(uri).target.client(SQSClient).config.credentials()).accessKeyId;
  return { environments, keyIn };
}

beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'setTimeout'] }));
afterEach(() => jest.useRealTimers());

test("an account's regions share a session, which a client that is kept for hours goes on renewing", async () => {
  const { keyIn } = connected();
  expect(await Promise.all([keyIn(PROD), keyIn(PROD_ASIA)])).toEqual(['key-1', 'key-1']);
  jest.advanceTimersByTime(59_000);
  expect(await keyIn(PROD)).toBe('key-1');
  for (const key of ['key-2', 'key-3']) {
    jest.advanceTimersByTime(3_600_000);
    expect(await keyIn(PROD)).toBe(key);
  }
  expect(sts.commandCalls(AssumeRoleCommand)[0].args[0].input.RoleArn).toBe(
    'arn:aws:iam::222222222222:role/cdkplane-target',
  );
});

test('a run does not use a session from before its start, and renews only once', async () => {
  const { environments, keyIn } = connected();
  await keyIn(PROD);
  jest.advanceTimersByTime(5);
  const runId = newTimedId(Date.now());
  for (const _task of [1, 2]) {
    environments.forgetSessionBefore('222222222222', timeOfId(runId));
    expect(await keyIn(PROD)).toBe('key-2');
  }
});

test('a refusal names both roles, is not taken for a missing resource, and is not kept', async () => {
  const { keyIn } = connected();
  const Credentials = { AccessKeyId: 'again', SecretAccessKey: 's' };
  sts.on(AssumeRoleCommand).rejectsOnce({ name: 'AccessDenied' }).resolves({ Credentials });
  const error = await keyIn(PROD).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: 'TARGET_UNREACHABLE',
    message: expect.stringMatching(/cdkplane-target .*role\/Provision /),
  });
  expect(isNotFound(error)).toBe(false);
  expect(await keyIn(PROD)).toBe('again');
});

test('the home account assumes no role', async () => {
  await connected().environments.assertReachable(place.account);
  expect(sts.calls()).toEqual([]);
});
