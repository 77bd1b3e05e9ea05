import { CreateBucketCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { CreateTopicCommand, SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { CreateQueueCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { collect } from '../../../../functions/core/collect';
import { Unaddressable } from '../../../../functions/providers/contract';
import { customResource } from '../../../../functions/providers/custom';
import type { Backend } from '../../../../functions/store/backend';
import { connect } from '../../../../functions/store/environments/connect';
import { RESPONSES_PREFIX } from '../../../../functions/store/keys';
import { useMoto } from '../../../support/cloud';
import { awsError, canned, drive, environment, type Options, succeeded, TaskLost } from '../harness/drive';

const ServiceToken = 'arn:aws:lambda:us-east-1:123456789012:function:handler';
const existing = { physicalId: 'thing-1', attributes: {}, properties: { ServiceToken, Size: 1 } };

let backend: Backend;

useMoto();
beforeAll(async () => {
  backend = connect({
    place: environment,
    stateBucket: 'state',
    workBucket: 'work',
    defaultAssetStorage: { bucket: 'a', repository: 'r' },
  }).backend;
  await backend.s3.send(new CreateBucketCommand({ Bucket: 'state' }));
  await backend.s3.send(
    new PutBucketVersioningCommand({ Bucket: 'state', VersioningConfiguration: { Status: 'Enabled' } }),
  );
});
afterEach(async () => {
  jest.restoreAllMocks();
  await backend.state.purge(RESPONSES_PREFIX);
});

const leftBehind = () => collect(backend.state.versions(RESPONSES_PREFIX));

async function respond({ ResponseURL, RequestId }, response: object) {
  const body = JSON.stringify({ Status: 'SUCCESS', PhysicalResourceId: 'thing-1', RequestId, ...response });
  const reply = await fetch(ResponseURL, { method: 'PUT', headers: { 'content-type': '' }, body });
  expect(reply.status).toBe(200);
}

/** Runs an operation against a handler, which is given each event and how many came before it. */
async function run(operation, handler: (event, earlier: number) => unknown, options: Options = {}, replies = {}) {
  const events: Record<string, string>[] = [];
  const Invoke = async ({ Payload }) => {
    events.push(JSON.parse(Payload));
    await handler(events.at(-1), events.length - 1);
    return { StatusCode: 202 };
  };
  const settings = {
    backend,
    resourceType: 'Custom::Thing',
    maxTasks: 6,
    wires: [canned({ Invoke, ...replies })],
    ...options,
  };
  return { ...(await drive(operation, settings)), events };
}

const answering = (response: object) => (event) => respond(event, response);
const create =
  (properties = {}) =>
  (context) =>
    customResource.create({ ServiceToken, ...properties }, context);
const update = (context) => customResource.update(existing, { ServiceToken, Size: 2 }, context);
const remove = (context) => customResource.delete(existing, context);

function skipAhead(seconds: number) {
  const now = Date.now;
  jest.spyOn(Date, 'now').mockImplementation(() => now() + seconds * 1_000);
}

describe('the request', () => {
  test('is an asynchronous invocation, with scalars as strings at every depth', async () => {
    const { events, calls } = await run(create({ Size: 1, Rules: [{ On: true }] }), answering({}));
    expect(calls).toMatchObject([{ input: { FunctionName: ServiceToken, InvocationType: 'Event' }, hasToken: true }]);
    expect(events).toEqual([
      {
        RequestType: 'Create',
        ServiceToken,
        ResponseURL: expect.stringMatching(/\/custom-resource-responses\/cdkd-\d{13}-[0-9a-z]+\.json\?/),
        StackId: expect.stringContaining(':stack/Stack/'),
        RequestId: expect.any(String),
        LogicalResourceId: 'Resource',
        ResourceType: 'Custom::Thing',
        ResourceProperties: { ServiceToken, Size: '1', Rules: [{ On: 'true' }] },
      },
    ]);
  });

  test('follows an empty placeholder, and its URL signs only the host', async () => {
    let placeholders: unknown;
    const { events } = await run(create(), async () => {
      placeholders = await leftBehind();
    });
    expect(placeholders).toMatchObject([{ size: 0 }]);
    expect(events[0]?.ResponseURL).toContain('X-Amz-SignedHeaders=host&');
    expect(events[0]?.ResponseURL).not.toMatch(/checksum/i);
  });

  test('is sent once, however long the handler takes', async () => {
    const { status, events } = await run(create(), () => {});
    expect([status, events.length]).toEqual(['pending', 1]);
  });

  test('goes to a topic in its own region', async () => {
    const region = 'eu-west-1';
    const [sns, sqs] = [new SNSClient({ region }), new SQSClient({ region })];
    const { TopicArn } = await sns.send(new CreateTopicCommand({ Name: 'requests' }));
    const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: 'requests' }));
    const Endpoint = `arn:aws:sqs:${region}:${environment.account}:requests`;
    await sns.send(new SubscribeCommand({ TopicArn, Protocol: 'sqs', Endpoint }));
    const Publish = async (_input, send) => {
      await send();
      const { Messages } = await sqs.send(new ReceiveMessageCommand({ QueueUrl }));
      await respond(JSON.parse(JSON.parse(Messages?.[0]?.Body ?? '').Message), {});
    };
    const outcome = await drive(create({ ServiceToken: TopicArn }), { backend, wires: [canned({ Publish })] });
    expect(succeeded(outcome)).toMatchObject({ physicalId: 'thing-1' });
  });

  test.each([
    [{ ServiceToken: 'handler' }, /ServiceToken must be/],
    [{ ServiceTimeout: 0 }, /from 1 to 3600/],
    [{ ServiceTimeout: '3601' }, /from 1 to 3600/],
  ])('is not sent for %j', async (properties, message) => {
    const { error, events, callbackContext } = await run(create(properties), answering({}));
    expect(String(error)).toMatch(message);
    expect([events, callbackContext.tracked]).toEqual([[], undefined]);
  });
});

describe('create', () => {
  test('gives Data as attributes, and keeps the response neither in the bucket nor in the continuation', async () => {
    const Data = { Password: 'hunter2', Port: 80, Zones: ['a', 1], Db: { Host: 'db' }, Nothing: null };
    const outcome = await run(create(), answering({ Data, NoEcho: true }));
    expect(succeeded(outcome)).toEqual({
      physicalId: 'thing-1',
      attributes: { Password: 'hunter2', Port: '80', Zones: ['a', '1'], 'Db.Host': 'db' },
      noEcho: true,
    });
    expect(JSON.stringify(outcome.callbackContext)).not.toContain('hunter2');
    expect(await leftBehind()).toEqual([]);
  });

  test.each([
    [{ Status: 'FAILED', Reason: 'No room' }, /No room/],
    [{ Status: 'FAILED', Reason: 'Rate exceeded' }, /Rate exceeded/],
    [{ Status: 'FAILED', Reason: 'AccessDenied' }, /AccessDenied/],
    [{ Status: 'OK' }, /Status: expected SUCCESS or FAILED/],
    [{ Data: 'text' }, /Data: expected a JSON object/],
    [{ Data: { Big: 'x'.repeat(4_096) } }, /longer than 4096 bytes/],
  ])('fails at once, tracking the id, for a response of kind %#', async (response, message) => {
    const { error, callbackContext, events } = await run(create(), answering(response));
    expect(String(error)).toMatch(message);
    expect([events.length, callbackContext.tracked]).toEqual([1, { physicalId: 'thing-1' }]);
  });

  test('ignores a response to another request, times out, and is tracked for cleanup', async () => {
    const pending = await run(create({ ServiceTimeout: '60' }), answering({ RequestId: 'other' }));
    expect(pending.status).toBe('pending');
    let tasks = 0;
    const slowly = (context) => {
      if (++tasks === 3) skipAhead(61);
      return create({ ServiceTimeout: '60' })(context);
    };
    const { error, callbackContext } = await run(slowly, answering({ RequestId: 'other' }));
    expect(String(error)).toMatch(/did not respond within 60 seconds.*without the RequestId/);
    expect([tasks, callbackContext.tracked?.physicalId]).toEqual([3, expect.stringMatching(/^Stack-Resource-/)]);
  });

  test('leaves nothing to clean up when the handler cannot be invoked', async () => {
    const { status, callbackContext } = await run(create(), () =>
      Promise.reject(awsError('ResourceNotFoundException')),
    );
    expect([status, callbackContext.tracked, await leftBehind()]).toEqual(['failed', undefined, []]);
  });

  test.each([
    ['Custom::AWS', 'User is not authorized to perform: ssm:GetParameter'],
    ['Custom::CDKBucketDeployment', "Command '['/opt/awscli/aws', 's3', 'cp']' returned non-zero exit status 1."],
    ['Custom::S3BucketNotifications', 'Error: Unable to validate the following destination configurations'],
    ['Custom::VpcRestrictDefaultSG', 'UnauthorizedOperation: You are not authorized to perform this operation.'],
  ])('tries %s again, as a new request, while its policy comes into force', async (resourceType, Reason) => {
    const handler = (event, earlier) => respond(event, earlier === 0 ? { Status: 'FAILED', Reason } : {});
    const { status, events } = await run(create(), handler, { resourceType });
    expect([status, new Set(events.map(({ RequestId }) => RequestId)).size]).toEqual(['done', 2]);
  });
});

describe('a denial just after a change to IAM', () => {
  const recent = { iam: true, newIds: [] };
  const cannotInvoke = (name: string) =>
    `User: arn:aws:sts::123456789012:assumed-role/role/${name} is not authorized to perform: lambda:InvokeFunction`;
  const live = { FunctionName: 'handler', Handler: 'framework.onEvent', Description: 'Theirs', RevisionId: '1' };

  async function denied(Reason: string, options = {}, replies = {}) {
    const handler = (event, earlier) => respond(event, earlier === 0 ? { Status: 'FAILED', Reason } : {});
    const lambda = { GetFunction: { Configuration: live }, UpdateFunctionConfiguration: {}, ...replies };
    const { status, calls } = await run(create(), handler, { recent, ...options }, lambda);
    const changes = calls.filter(({ operation }) => operation !== 'GetFunction');
    return { status, changes, operations: changes.map(({ operation }) => operation) };
  }

  test.each([
    cannotInvoke('handler'),
    'AccessDeniedException: Resource is not in the state functionActive',
    'TimeoutError: {"state":"TIMEOUT"}\n    at waitUntilFunctionActiveV2 (/var/runtime/index.js)',
  ])('of the provider framework is repeated in a new execution environment: %s', async (reason) => {
    const { status, operations, changes } = await denied(reason);
    expect([status, operations]).toEqual(['done', ['Invoke', 'UpdateFunctionConfiguration', 'Invoke']]);
    expect(changes[1].input).toEqual({ FunctionName: ServiceToken, Description: 'Theirs', RevisionId: '1' });
  });

  test.each([
    ["the user's function", `${cannotInvoke('handler')}\n\nLogs: /aws/lambda/theirs`, {}, {}],
    ['a later function of the framework', cannotInvoke('another'), {}, {}],
    [
      'a handler of another kind',
      cannotInvoke('handler'),
      {},
      { GetFunction: { Configuration: { ...live, Handler: 'index.handler' } } },
    ],
    ['the framework, long after the change,', cannotInvoke('handler'), { recent: undefined }, {}],
  ])('of %s is final', async (_, reason, options, replies) => {
    expect(await denied(reason, options, replies)).toMatchObject({ status: 'failed', operations: ['Invoke'] });
  });

  test('is repeated although the handler cannot be updated', async () => {
    const UpdateFunctionConfiguration = () => Promise.reject(awsError('AccessDeniedException'));
    const { status } = await denied('AccessDenied', { resourceType: 'Custom::AWS' }, { UpdateFunctionConfiguration });
    expect(status).toBe('done');
  });
});

describe('a lost slice', () => {
  test('sends again under the same RequestId and mailbox when nothing was answered', async () => {
    const handler = (event, earlier) => (earlier === 0 ? Promise.reject(new TaskLost()) : respond(event, {}));
    const { status, events } = await run(create(), handler);
    const addresses = events.map(({ RequestId, ResponseURL }) => `${RequestId} ${ResponseURL?.split('?')[0]}`);
    expect([status, addresses]).toEqual(['done', [addresses[0], addresses[0]]]);
  });

  test('does not send again when the response has arrived', async () => {
    const { status, events } = await run(create(), async (event) => {
      await respond(event, {});
      throw new TaskLost();
    });
    expect([status, events.length]).toEqual(['done', 1]);
  });

  test('sends again under the same RequestId when it had purged the response', async () => {
    const { status, events } = await run(create(), async (event, earlier) => {
      await respond(event, {});
      if (earlier === 0) await backend.state.purge(RESPONSES_PREFIX);
    });
    expect([status, events.length, events[1]?.RequestId]).toEqual(['done', 2, events[0]?.RequestId]);
  });
});

describe('a delivery that gets no reply', () => {
  const noReply = () => Promise.reject(awsError('TimeoutError'));

  test('is not repeated while the handler may still answer', async () => {
    const { status, events } = await run(create(), noReply);
    expect([status, events.length]).toEqual(['pending', 1]);
  });

  test('is repeated under the same RequestId when no answer comes', async () => {
    let tasks = 0;
    const slowly = (context) => {
      if (++tasks === 2) skipAhead(16);
      return create()(context);
    };
    const { status, events } = await run(slowly, (event, earlier) => (earlier === 0 ? noReply() : respond(event, {})));
    expect([status, events.map(({ RequestId }) => RequestId)]).toEqual(['done', Array(2).fill(events[0].RequestId)]);
  });
});

test.each([
  ['a Create', create(), {}],
  ['an Update', update, {}],
  ['a Delete', remove, {}],
  ['a failure', create(), { Status: 'FAILED' }],
])('the response to %s stays until its result is saved', async (_, operation, response) => {
  const deferred = [];
  await run(operation, answering(response), { defer: (action) => deferred.push(action) });
  expect(await leftBehind()).toHaveLength(2);
  for (const action of deferred) await action();
  expect(await leftBehind()).toEqual([]);
});

describe('update', () => {
  test.each([
    ['thing-2', { physicalId: 'thing-2' }],
    ['thing-1', undefined],
    [undefined, undefined],
  ])('that fails with the id %s tracks %j', async (PhysicalResourceId, tracked) => {
    const { status, callbackContext } = await run(update, answering({ Status: 'FAILED', PhysicalResourceId }));
    expect([status, callbackContext.tracked]).toEqual(['failed', tracked]);
  });

  test('sends the id and the old properties', async () => {
    const outcome = await run(update, answering({}));
    expect(succeeded(outcome)).toMatchObject({ physicalId: 'thing-1', supersedes: false });
    expect(outcome.events).toMatchObject([
      { RequestType: 'Update', PhysicalResourceId: 'thing-1', OldResourceProperties: { Size: '1' } },
    ]);
  });

  test('supersedes the resource when the id changes', async () => {
    const outcome = await run(update, answering({ PhysicalResourceId: 'thing-2' }));
    expect(succeeded(outcome)).toMatchObject({ physicalId: 'thing-2', supersedes: true });
  });
});

describe('delete', () => {
  test('sends the id and the recorded properties', async () => {
    const { status, events } = await run(remove, answering({}));
    expect(status).toBe('done');
    expect(events).toMatchObject([
      { RequestType: 'Delete', PhysicalResourceId: 'thing-1', ResourceProperties: { Size: '1' } },
    ]);
  });

  test('fails when the handler answers FAILED', async () => {
    const { error } = await run(remove, answering({ Status: 'FAILED', Reason: 'In use' }));
    expect(String(error)).toMatch(/Delete request to arn:.* failed: In use/);
  });

  test('gives up on a handler that stays denied', async () => {
    const { error, events } = await run(remove, async (event, earlier) => {
      await respond(event, { Status: 'FAILED', Reason: 'AccessDenied' });
      if (earlier === 1) skipAhead(31);
    });
    expect([String(error), events.length]).toEqual([expect.stringContaining('AccessDenied'), 2]);
  });

  test('is skipped when the handler is gone, or the record names none', async () => {
    const gone = await run(remove, () => Promise.reject(awsError('ResourceNotFoundException')));
    const unnamed = await run(
      (context) => customResource.delete({ ...existing, properties: {} }, context),
      answering({}),
    );
    expect([gone.error, unnamed.error]).toEqual([expect.any(Unaddressable), expect.any(Unaddressable)]);
  });
});
