import { cloudControl } from '../../../../functions/providers/cloud-control';
import { awsError, canned, drive, type Replies, succeeded, TaskLost } from '../harness/drive';

const text = { type: 'string' };
const schema = {
  typeName: 'Acme::Shop::Widget',
  properties: {
    Name: text,
    Password: text,
    ClientSecret: text,
    Size: { type: 'integer' },
    Settings: { type: 'object', properties: { Mode: text, Variables: { patternProperties: { '.+': text } } } },
    Endpoint: { type: 'object', properties: { Address: text } },
  },
  primaryIdentifier: ['/properties/Name'],
  createOnlyProperties: ['/properties/Name'],
  readOnlyProperties: ['/properties/Endpoint/Address', '/properties/ClientSecret'],
  writeOnlyProperties: ['/properties/Password'],
};
const backend = {
  work: { get: async () => ({ text: JSON.stringify({ provisioningType: 'FULLY_MUTABLE', schema }) }) },
};

const event = (OperationStatus: string, rest = {}) => ({
  ProgressEvent: { OperationStatus, RequestToken: 'request', ...rest },
});
const started = event('IN_PROGRESS');
const done = event('SUCCESS', { Identifier: 'w' });
const failed = (ErrorCode: string, StatusMessage = 'no', rest = {}) =>
  event('FAILED', { ErrorCode, StatusMessage, ...rest });
const model = (properties: object) => ({ ResourceDescription: { Properties: JSON.stringify(properties) } });
const missing = awsError('ResourceNotFoundException');

/** Each reply in turn, and then the last one for ever. */
function inTurn(...replies: object[]) {
  return () => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    if (reply instanceof Error) throw reply;
    return reply;
  };
}

async function run(operation, replies: Replies, options = {}) {
  const defaults = {
    CreateResource: started,
    UpdateResource: started,
    DeleteResource: started,
    GetResourceRequestStatus: done,
  };
  const wires = [canned({ ...defaults, GetResource: model({}), ...replies })];
  const outcome = await drive(operation, {
    backend: backend as never,
    resourceType: schema.typeName,
    wires,
    ...options,
  });
  const sent = (name: string) => outcome.calls.filter((call) => call.operation === name).map((call) => call.input);
  return { ...outcome, sent };
}

const existing = { physicalId: 'w', attributes: {}, properties: { Size: 1, Password: 'hunter2' } };
const create = (replies, properties = {}, options = {}) =>
  run((context) => cloudControl.create(properties, context), replies, options);
const update = (replies) =>
  run((context) => cloudControl.update(existing, { Size: '2', Password: 'hunter2' }, context), replies);
const remove = (replies, options = {}) => run((context) => cloudControl.delete(existing, context), replies, options);

describe('create', () => {
  test('sends coerced values, and reads attributes back under their dotted names', async () => {
    const outcome = await create(
      { GetResource: model({ Endpoint: { Address: 'host' }, ClientSecret: 's' }) },
      { Size: '3' },
    );
    expect(outcome.sent('CreateResource')[0].DesiredState).toBe('{"Size":3}');
    expect(succeeded(outcome)).toEqual({ physicalId: 'w', attributes: { 'Endpoint.Address': 'host' } });
  });

  test('a credential is left out of the record, and can be read', async () => {
    const outcome = await run((context) => cloudControl.readAttributes?.(existing, context), {
      GetResource: model({ ClientSecret: 's' }),
    });
    expect(succeeded(outcome)).toEqual({ ClientSecret: 's' });
  });

  test('a lost reply is replayed under the same client token', async () => {
    const outcome = await create({ CreateResource: inTurn(new TaskLost(), started) });
    const [first, second] = outcome.sent('CreateResource');
    expect([outcome.status, second]).toEqual(['done', first]);
    expect(first.ClientToken).toMatch(/^[-A-Za-z0-9]{36,128}$/);
  });

  test('a replay that differs follows the original request', async () => {
    const original = '11111111-2222-4333-8444-555555555555';
    const conflict = ({ ClientToken }) => {
      throw awsError('ClientTokenConflictException', `${ClientToken} belongs to ${original}`);
    };
    const outcome = await create({ CreateResource: conflict });
    expect([outcome.status, outcome.sent('GetResourceRequestStatus')]).toEqual(['done', [{ RequestToken: original }]]);
  });

  test('a failed poll is repeated, and the create is not', async () => {
    const outcome = await create({
      GetResourceRequestStatus: inTurn(awsError('InternalFailure', 'oops', 500), started, done),
    });
    expect([outcome.status, outcome.sent('CreateResource').length]).toEqual(['done', 1]);
  });

  test('a denied read-back still gives the identifier', async () => {
    const outcome = await create({ GetResource: inTurn(awsError('AccessDeniedException')) });
    expect(succeeded(outcome)).toEqual({ physicalId: 'w', attributes: {} });
  });

  test('the identifier is tracked while the request is in progress', async () => {
    const outcome = await create({ CreateResource: event('IN_PROGRESS', { Identifier: 'w' }) }, {}, { maxTasks: 1 });
    expect(outcome.callbackContext.tracked).toEqual({ physicalId: 'w' });
  });

  test("a failure gives the handler's code and the service's request id, and its remnant stays tracked", async () => {
    const status = failed('InvalidRequest', 'Bad hunter2 (Service: Shop, Request ID: abc-1)', { Identifier: 'w' });
    const outcome = await create({ GetResourceRequestStatus: status });
    expect(outcome.error).toMatchObject({
      name: 'ProvisioningError',
      details: { awsErrorCode: 'InvalidRequest', requestId: 'abc-1' },
    });
    expect(outcome.callbackContext.tracked).toEqual({ physicalId: 'w' });
    expect(JSON.stringify(outcome.callbackContext)).not.toContain('hunter2');
  });

  test('a resource that exists already is not tracked', async () => {
    const replies = {
      CreateResource: event('IN_PROGRESS', { Identifier: 'w' }),
      GetResourceRequestStatus: failed('AlreadyExists'),
    };
    const outcome = await create(replies);
    expect([outcome.status, outcome.callbackContext.tracked]).toEqual(['failed', undefined]);
  });

  test.each([
    ['was free', missing, { physicalId: 'w' }],
    ['was taken', model({}), undefined],
    ['could not be looked up', awsError('AccessDeniedException'), undefined],
  ])('a declared name that a failure echoes is tracked only if it was free: it %s', async (_case, before, tracked) => {
    const status = failed('AccessDenied', 'no', { Identifier: 'w' });
    const outcome = await create({ GetResource: inTurn(before), GetResourceRequestStatus: status }, { Name: 'w' });
    expect([outcome.status, outcome.callbackContext.tracked]).toEqual(['failed', tracked]);
  });

  test.each([
    ['Throttling', 'no'],
    ['NetworkFailure', 'no'],
    ['ServiceInternalError', 'no'],
    ['ResourceConflict', 'no'],
    ['NotStabilized', 'no'],
    ['InvalidRequest', 'The role cannot be assumed by the service'],
  ])('%s (%s) is tried again under a new token', async (code, message) => {
    const outcome = await create({ GetResourceRequestStatus: inTurn(failed(code, message), done) });
    expect(outcome.status).toBe('done');
    expect(new Set(outcome.sent('CreateResource').map(({ ClientToken }) => ClientToken)).size).toBe(2);
  });

  test.each([
    [5, 'done'],
    [0, 'failed'],
  ])('a role that stays unseen for over a minute, with IAM given %i more minutes, is %s', async (minutes, status) => {
    const propagatingUntil = Date.now() + minutes * 60_000;
    const unseen = failed('InvalidRequest', 'The role cannot be assumed by the service');
    const statuses = inTurn(unseen, unseen, unseen, done);
    const clock = jest.spyOn(Date, 'now');
    const GetResourceRequestStatus = () => {
      clock.mockReturnValue(Date.now() + 31_000);
      return statuses();
    };
    const outcome = await create({ GetResourceRequestStatus }, {}, { propagatingUntil, notAfter: Infinity });
    clock.mockRestore();
    expect(outcome.status).toBe(status);
  });

  test.each([
    [20, expect.closeTo(20_000, -3.5)],
    [3_600, 60_000],
    [-1, undefined],
  ])('a RetryAfter in %i s sets the time of the next look', async (seconds, waitMs) => {
    const CreateResource = event('IN_PROGRESS', { RetryAfter: new Date(Date.now() + seconds * 1_000) });
    expect((await create({ CreateResource })).waits).toEqual([waitMs]);
  });

  test.each([
    ['InvalidRequest', "Role validation failed for 'arn'", { iam: true, newIds: [] }],
    ['NotFound', "The subnet ID 'subnet-1' does not exist", { iam: false, newIds: ['subnet-1'] }],
  ])(
    '%s "%s" is tried again only after a recent change, and its remnant is deleted first',
    async (code, message, recent) => {
      const changes = async (options) => {
        const GetResourceRequestStatus = inTurn(
          failed(code, message, { Identifier: 'remnant' }),
          failed(code, message, { Identifier: 'remnant' }),
          done,
        );
        const { calls } = await create({ GetResourceRequestStatus }, {}, options);
        return calls.map(({ operation }) => operation).filter((name) => !name.startsWith('Get'));
      };
      expect(await changes({ recent })).toEqual(['CreateResource', 'DeleteResource', 'CreateResource']);
      expect(await changes({})).toEqual(['CreateResource']);
    },
  );

  test('a remnant is deleted before another try', async () => {
    const statuses = inTurn(failed('Throttling'), failed('Throttling'), done, done);
    const CreateResource = inTurn(event('IN_PROGRESS', { Identifier: 'remnant' }), started);
    const outcome = await create({ CreateResource, GetResourceRequestStatus: statuses });
    const changes = outcome.calls.filter(({ operation }) => !operation.startsWith('Get'));
    expect(changes.map(({ operation, input }) => input.Identifier ?? operation)).toEqual([
      'CreateResource',
      'remnant',
      'CreateResource',
    ]);
    expect(new Set(changes.map(({ input }) => input.ClientToken)).size).toBe(3);
    expect(outcome.callbackContext.tracked).toEqual({ physicalId: 'w' });
  });

  test('a remnant that will not go ends the create with its own error', async () => {
    const GetResourceRequestStatus = failed('Throttling', 'Rate exceeded', { Identifier: 'remnant' });
    const outcome = await create({
      GetResourceRequestStatus,
      DeleteResource: inTurn(awsError('AccessDeniedException')),
    });
    expect(outcome).toMatchObject({
      error: { message: 'Rate exceeded' },
      callbackContext: { tracked: { physicalId: 'remnant' } },
    });
    expect(outcome.sent('CreateResource')).toHaveLength(1);
  });
});

describe('update', () => {
  test('leaves the entries that others added to an unchanged map, and resets the members that the read added', async () => {
    const Settings = { Variables: { ours: '1' } };
    const widget = { ...existing, properties: { Size: 1, Settings } };
    const pathsFor = async (live) => {
      const GetResource = model({ Size: 1, Settings: live });
      const { sent } = await run((context) => cloudControl.update(widget, { Size: 2, Settings }, context), {
        GetResource,
      });
      return JSON.parse(sent('UpdateResource')[0].PatchDocument).map(({ path }) => path);
    };
    expect(await pathsFor({ Variables: { ours: '1', theirs: '2' } })).toEqual(['/Size']);
    expect(await pathsFor({ ...Settings, Mode: 'default' })).toEqual(['/Size', '/Settings']);
  });

  test('a replay sends the same patch though the live model has changed, and no value is stored', async () => {
    const outcome = await update({
      GetResource: inTurn(model({ Size: 1 }), model({ Size: 2 })),
      UpdateResource: inTurn(new TaskLost(), started),
    });
    const [first, second] = outcome.sent('UpdateResource');
    expect(JSON.parse(first.PatchDocument)).toEqual([
      { op: 'replace', path: '/Size', value: 2 },
      { op: 'add', path: '/Password', value: 'hunter2' },
    ]);
    expect([outcome.status, second]).toEqual(['done', first]);
    expect(JSON.stringify(outcome.callbackContext)).not.toContain('hunter2');
  });

  test('a resource that is gone fails the update', async () => {
    expect((await update({ GetResource: inTurn(missing) })).error).toBe(missing);
  });

  test('a refusal of the patched model says that the fault may be in the live one', async () => {
    const { error } = await update({
      UpdateResource: inTurn(awsError('ValidationException', 'Model validation failed (#/A)')),
    });
    expect(error).toMatchObject({
      message: expect.stringMatching(/#\/A.*live resource/),
      details: { awsErrorCode: 'ValidationException' },
    });
  });

  test.each(['ConcurrentOperationException', 'ResourceConflictException'])('%s is waited out', async (name) => {
    const outcome = await update({ UpdateResource: inTurn(awsError(name), started) });
    expect(outcome.status).toBe('done');
  });
});

describe('delete', () => {
  test('NotFound is success, whether it is thrown or reported', async () => {
    expect((await remove({ DeleteResource: inTurn(missing) })).status).toBe('done');
    expect((await remove({ GetResourceRequestStatus: failed('NotFound') })).status).toBe('done');
  });

  const inWords = awsError('GeneralServiceException', 'Handler returned status FAILED: No widget found for name: w');

  test.each([
    ['finds nothing', missing, 'done'],
    ['says so in words too', inWords, 'done'],
    ['finds it', model({}), 'failed'],
    ['misses something else', awsError('GeneralServiceException', 'The role worker does not exist'), 'failed'],
    ['misses a role of its name', awsError('GeneralServiceException', 'The role w does not exist'), 'failed'],
    ['misses its key', awsError('GeneralServiceException', 'The KMS key of w was not found'), 'failed'],
    ['is denied', awsError('AccessDeniedException', 'w not found, or access denied'), 'failed'],
  ])('a failure that says "not found" only in words is checked by a read, which %s', async (_case, read, status) => {
    const GetResourceRequestStatus = failed('GeneralServiceException', 'The widget does not exist');
    expect((await remove({ GetResourceRequestStatus, GetResource: inTurn(read) })).status).toBe(status);
  });

  test('a resource is gone when a read says so in words', async () => {
    const outcome = await run((context) => cloudControl.exists?.(existing, context), { GetResource: inTurn(inWords) });
    expect(succeeded(outcome)).toBe(false);
  });

  test('words that name nothing do not show that a resource whose identifier ends in a slash is gone', async () => {
    const GetResource = inTurn(awsError('GeneralServiceException', 'The template does not exist.'));
    const folder = { ...existing, physicalId: 'reports/' };
    expect((await run((context) => cloudControl.exists?.(folder, context), { GetResource })).status).toBe('failed');
  });

  test('a guessed identifier counts only if it finds the resource', async () => {
    const guessed = { ...existing, guessedId: true };
    const removal = (replies) => run((context) => cloudControl.delete(guessed, context), replies);
    const unaddressable = {
      status: 'failed',
      error: { name: 'Unaddressable', message: expect.stringMatching(/retain/) },
    };
    expect((await removal({})).status).toBe('done');
    expect(await removal({ GetResource: inTurn(missing), DeleteResource: inTurn(missing) })).toMatchObject(
      unaddressable,
    );
    expect(
      await run((context) => cloudControl.exists?.(guessed, context), { GetResource: inTurn(missing) }),
    ).toMatchObject(unaddressable);
  });

  test.each(['TypeNotFoundException', 'RequestTokenNotFoundException'])('%s is not success', async (name) => {
    expect((await remove({ GetResourceRequestStatus: inTurn(awsError(name)) })).status).toBe('failed');
  });

  test('what is still in use is deleted once it is free', async () => {
    const inUse = failed('InvalidRequest', 'resource sg-1 has a dependent object', { Operation: 'DELETE' });
    const outcome = await remove({ GetResourceRequestStatus: inTurn(inUse, done) });
    expect([outcome.status, outcome.sent('DeleteResource').length]).toEqual(['done', 2]);
  });

  test('a bucket in another region is not deleted', async () => {
    const outcome = await remove(
      { GetBucketLocation: { LocationConstraint: 'eu-west-2' } },
      { resourceType: 'AWS::S3::Bucket' },
    );
    expect([outcome.status, outcome.sent('DeleteResource')]).toEqual(['failed', []]);
  });

  test('a bucket whose region cannot be checked is deleted, and the guard is recorded', async () => {
    const outcome = await remove(
      { GetBucketLocation: inTurn(awsError('AccessDenied')) },
      { resourceType: 'AWS::S3::Bucket' },
    );
    expect([outcome.status, outcome.callbackContext.unverified?.guard]).toEqual(['done', 'cc-delete-region-identity']);
  });
});
