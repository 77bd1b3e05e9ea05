import { GetQueueUrlCommand, SQSClient } from '@aws-sdk/client-sqs';
import { defineProvider } from '../../../../functions/providers/kit/define';
import { needed } from '../../../../functions/providers/kit/identity';
import { tagList, text, textMap } from '../../../../functions/providers/kit/values';
import { awsError, canned, drive, recordOf, succeeded } from '../harness/drive';
import { inTurn, operationsOf } from '../harness/mocked';

const missing = awsError('ResourceNotFoundException');
const denied = awsError('AccessDeniedException', 'Denied', 403);
const record = recordOf({ physicalId: 'it' }, {});

/** A provider with the least that is required, and these parts. */
const providerWith = (parts) =>
  defineProvider({
    type: 'Test::Test::Test',
    properties: { Name: text.optional(), Tags: tagList.optional() },
    create: (_properties, context) => context.createNamed('it', async () => ({ Id: 'made' })),
    deleteIfExists: async () => {},
    ...parts,
  });
const resourceWith = (parts) => operationsOf(providerWith(parts), 'it');
const ask = (method, parts) => drive((context) => providerWith(parts)[method](record, context));

const attributes = ({ physicalId }, { environment }) => ({ Arn: `${environment.region}/${physicalId}` });
const identify = ({ Id }) => ({ physicalId: Id, attributes: { Id } });

test("send uses the provider's client", async () => {
  const provider = providerWith({
    client: SQSClient,
    describe: ({ physicalId }, { send }) => send(new GetQueueUrlCommand({ QueueName: physicalId })),
  });
  const { calls } = await drive((context) => provider.exists(record, context), {
    wires: [canned({ GetQueueUrl: {} })],
  });
  expect(calls).toMatchObject([{ operation: 'GetQueueUrl', input: { QueueName: 'it' } }]);
});

describe('exists', () => {
  test.each([
    ['a description', inTurn({}), true],
    ['a not-found error', inTurn(missing), false],
    ['undefined', async () => undefined, false],
    ['false', async () => false, false],
    ['a resource that is being deleted', inTurn({ deleting: true }), false],
  ])('follows from describe when that gives %s', async (_name, describe, expected) => {
    expect(succeeded(await ask('exists', { describe, isDeleting: (live) => live.deleting }))).toBe(expected);
  });

  test('fails when describe is denied', async () => {
    expect(await ask('exists', { describe: inTurn(denied) })).toMatchObject({ status: 'failed', error: denied });
  });
});

describe('readAttributes', () => {
  test('makes no call when the attributes follow from the record', async () => {
    expect(succeeded(await ask('readAttributes', { attributes, identify, describe: inTurn(denied) }))).toEqual({
      Arn: 'us-east-1/it',
    });
  });

  test('otherwise identifies what describe gives, and fails when that is nothing', async () => {
    expect(succeeded(await ask('readAttributes', { identify, describe: inTurn({ Id: 'live' }) }))).toEqual({
      Id: 'live',
    });
    expect((await ask('readAttributes', { identify, describe: async () => undefined })).status).toBe('failed');
  });
});

test("a provider's own readAttributes and exists come first", async () => {
  const parts = {
    attributes,
    describe: inTurn(missing),
    readAttributes: async () => ({ Own: 1 }),
    exists: async () => true,
  };
  expect([succeeded(await ask('readAttributes', parts)), succeeded(await ask('exists', parts))]).toEqual([
    { Own: 1 },
    true,
  ]);
});

test('a provider has no readAttributes or exists that its parts do not give, so that the engine falls back', () => {
  expect(providerWith({ identify })).toMatchObject({ readAttributes: undefined, exists: undefined });
  expect(providerWith({ describe: inTurn({}) }).readAttributes).toBeUndefined();
});

describe('createNamed', () => {
  test.each([
    [{}, { physicalId: 'it' }],
    [{ attributes }, { physicalId: 'it', attributes: { Arn: 'us-east-1/it' } }],
    [
      { attributes, identify },
      { physicalId: 'made', attributes: { Id: 'made' } },
    ],
  ])('takes the identity from the parts: %#', async (parts, identity) => {
    const outcome = await resourceWith({ ...parts, describe: inTurn(denied) }).create({});
    expect([outcome.foundBy, outcome.value, outcome.callbackContext.created]).toEqual(['name', identity, identity]);
  });

  test('refuses a declared name that is taken, even by a resource that is being deleted', async () => {
    const describe = jest.fn(inTurn({}));
    const outcome = await resourceWith({ describe, isDeleting: () => true }).create(
      { Name: 'it' },
      { freshName: false },
    );
    expect(String(outcome.error)).toMatch(/it already exists/);
    expect(describe.mock.calls[0][0]).toMatchObject({ physicalId: 'it', properties: { Name: 'it' } });
  });

  test('finds the resource again when the reply to the create is lost', async () => {
    const send = jest.fn(inTurn(awsError('InternalFailure', 'Lost', 500)));
    const create = (_properties, context) => context.createNamed('it', send);
    const outcome = await resourceWith({ create, identify, describe: inTurn({ Id: 'found' }) }).create({});
    expect([succeeded(outcome).physicalId, send.mock.calls.length]).toEqual(['found', 1]);
  });
});

describe('tags', () => {
  const asList = (map) => Object.entries(map).map(([Key, Value]) => ({ Key, Value }));

  test.each([
    ['list', tagList, asList],
    ['map', textMap, (map) => map],
  ])('in a %s are changed after the update, and only where they differ', async (_name, Tags, written) => {
    const sent = [];
    const outcome = await resourceWith({
      properties: { Tags },
      update: async () => ({ attributes: { Order: sent.push('update') } }),
      tags: () => ({ set: async (tags) => sent.push(tags), remove: async (keys) => sent.push(keys) }),
    }).update(
      { Tags: written({ kept: '1', edited: '1', dropped: '1' }) },
      { Tags: written({ kept: '1', edited: '2' }) },
    );
    expect(sent).toEqual(['update', ['dropped'], [{ Key: 'edited', Value: '2' }]]);
    expect(outcome.value).toEqual({ attributes: { Order: 1 } });
    expect(Object.keys(outcome.callbackContext.memo)).toEqual(['untag', 'tag']);
  });
});

describe('deleteIfExists', () => {
  test('succeeds when the resource is gone, and lets every other error out', async () => {
    expect((await resourceWith({ deleteIfExists: inTurn(missing) }).delete()).status).toBe('done');
    expect((await resourceWith({ deleteIfExists: inTurn(denied) }).delete()).error).toBe(denied);
    const unaddressable = await resourceWith({
      deleteIfExists: ({ properties }) => needed(properties.Name, 'Name'),
    }).delete();
    expect(unaddressable.error).toMatchObject({ name: 'Unaddressable' });
  });

  test('with waitUntilGone, deletes once and waits through the deleting state', async () => {
    const deleteIfExists = jest.fn(inTurn({}));
    const parts = { deleteIfExists, waitUntilGone: true, describe: inTurn({}, {}, missing), isDeleting: () => true };
    const { status, tasks, callbackContext } = await resourceWith(parts).delete();
    expect([status, tasks, deleteIfExists.mock.calls.length]).toEqual(['done', 3, 1]);
    expect(callbackContext.memo).toEqual({ delete: null, gone: true });
  });
});
