import { throughCloudFormation } from '../../../../functions/providers/cloudformation';
import { connect } from '../../../../functions/store/environments/connect';
import { awsError, canned, drive, environment, succeeded } from '../harness/drive';
import { operations } from '../harness/mocked';

const resourceType = 'AWS::DirectoryService::MicrosoftAD';
const StackId = 'arn:aws:cloudformation:us-east-1:123456789012:stack/cdkplane-helper-Stack-Resource-1/2';
const existing = { physicalId: StackId, attributes: {}, properties: {} };
const SCHEMA = { typeName: resourceType, properties: { Alias: { type: 'string' }, DnsIpAddresses: { type: 'array' } } };
const TEMPLATE = { Parameters: { Secret1: {} }, Resources: { Original: { Type: resourceType } }, Outputs: {} };
const DENIED = 'Action denied by stack policy: Statement [#1] does not allow [Update:Replace] for resource [*]';

/** A helper stack in a status. Each write takes the next of `endings`: a status, and its failures from first to last. */
function helper(StackStatus: string, ...endings: string[][]) {
  const StackEvents = [{ ClientRequestToken: 'older', ResourceStatus: 'UPDATE_FAILED', ResourceStatusReason: 'Old' }];
  const stack = { StackId, StackStatus, Outputs: [] };
  let looksUntilDone = 0;
  const write = ({ ClientRequestToken }) => {
    const [status, ...reasons] = endings.length > 1 ? endings.shift() : endings[0];
    StackEvents.unshift({
      ClientRequestToken,
      ResourceStatus: 'ANY_IN_PROGRESS',
      ResourceStatusReason: 'User Initiated',
    });
    for (const ResourceStatusReason of reasons)
      StackEvents.unshift({ ClientRequestToken, ResourceStatus: 'ANY_FAILED', ResourceStatusReason });
    [stack.StackStatus, looksUntilDone] = [status, 1];
    return { StackId };
  };
  const replies = {
    CreateStack: write,
    UpdateStack: write,
    DeleteStack: write,
    ContinueUpdateRollback: write,
    DescribeStacks: () => ({ Stacks: [looksUntilDone-- > 0 ? { StackStatus: 'ANY_IN_PROGRESS' } : stack] }),
    DescribeStackEvents: { StackEvents },
    GetTemplate: { TemplateBody: JSON.stringify(TEMPLATE) },
  };
  const uploads = {};
  const work = {
    name: 'work',
    get: async () => ({ text: JSON.stringify({ schema: SCHEMA }) }),
    put: async (key, text) => Object.assign(uploads, { [key]: text }),
  };
  const backend = { ...connect({ place: environment }).backend, work };
  const run = (request, operation) =>
    drive((context) => operation(throughCloudFormation(request), context), {
      resourceType,
      backend,
      wires: [canned(replies)],
    });
  return {
    stack,
    replies,
    uploads,
    create: (properties = {}, request = {}) => run(request, (it, context) => it.create(properties, context)),
    update: () => run({}, (it, context) => it.update(existing, { Edition: 'Standard' }, context)),
    delete: () => run({}, (it, context) => it.delete(existing, context)),
    exists: () => run({}, (it, context) => it.exists(existing, context)),
    read: (wantedAttributes) => run({ wantedAttributes }, (it, context) => it.readAttributes(existing, context)),
  };
}

const inputOf = ({ calls }, name) => calls.find(({ operation }) => operation === name).input;
const templateOf = (outcome, name) => JSON.parse(inputOf(outcome, name).TemplateBody);
const writesOf = (outcome) => operations(outcome).filter((name) => !/^(Describe|Get)/.test(name));

describe('a create', () => {
  test('gives Ref and the attributes in use, of which a list is joined on its way', async () => {
    const it = helper('', ['CREATE_COMPLETE']);
    const outputs = { Ref: 'd-1', GetAttAlias: 'corp', GetAttDnsIpAddresses: '10.0.0.1||10.0.0.2' };
    it.stack.Outputs = Object.entries(outputs).map(([OutputKey, OutputValue]) => ({ OutputKey, OutputValue }));
    const outcome = await it.create({ Name: 'corp' }, { wantedAttributes: ['Alias', 'DnsIpAddresses'] });
    expect(succeeded(outcome)).toEqual({
      physicalId: StackId,
      refValue: 'd-1',
      attributes: { Alias: 'corp', DnsIpAddresses: ['10.0.0.1', '10.0.0.2'] },
    });
    expect(templateOf(outcome, 'CreateStack').Outputs).toEqual({
      Ref: { Value: { Ref: 'Resource' } },
      GetAttAlias: { Value: { 'Fn::GetAtt': ['Resource', 'Alias'] } },
      GetAttDnsIpAddresses: { Value: { 'Fn::Join': ['||', { 'Fn::GetAtt': ['Resource', 'DnsIpAddresses'] }] } },
    });
    expect(JSON.parse(inputOf(outcome, 'CreateStack').StackPolicyBody).Statement).toContainEqual(
      expect.objectContaining({ Effect: 'Deny', Action: expect.arrayContaining(['Update:Replace']) }),
    );
  });

  test('sends each text that holds a secret as NoEcho parameters, however short or long it is', async () => {
    const token = '{{resolve:secretsmanager:it}}';
    const long = '🔑'.repeat(1_500);
    const outcome = await helper('', ['CREATE_COMPLETE']).create(
      { Name: 'ab', Password: 'x-ab', List: [{ Key: long }], Empty: '' },
      { properties: { Name: 'ab', Password: `x-${token}`, List: [{ Key: token }], Empty: token } },
    );
    const { Parameters, Resources } = templateOf(outcome, 'CreateStack');
    expect(Resources.Resource.Properties).toEqual({
      Name: 'ab',
      Password: { Ref: 'Secret1' },
      List: [{ Key: { 'Fn::Join': ['', [{ Ref: 'Secret2' }, { Ref: 'Secret3' }]] } }],
      Empty: '',
    });
    expect(Object.values(Parameters)).toEqual(Array(3).fill({ Type: 'String', NoEcho: true }));
    const values = inputOf(outcome, 'CreateStack').Parameters.map(({ ParameterValue }) => ParameterValue);
    expect(values.join('')).toBe(`x-ab${long}`);
    expect(Math.max(...values.map((value) => Buffer.byteLength(value)))).toBeLessThanOrEqual(4_096);
  });

  test.each([
    ['a Ref', { Ref: 'Secret1' }, { Ref: 'Secret1' }],
    ['a function', { 'Fn::ImportValue': 'other' }, { 'Fn::ImportValue': 'other' }],
    ['a macro beside other keys', { 'Fn::Transform': {}, Key: 'a' }, { 'Fn::Transform': {}, Key: 'a' }],
    ['a secret that holds a dynamic reference', 'x{{resolve:ssm:other}}', '{{resolve:secretsmanager:it}}'],
  ])('refuses a value that CloudFormation would evaluate: %s', async (_, value, unresolved) => {
    const outcome = await helper('', ['CREATE_COMPLETE']).create(
      { List: [{ Item: value }] },
      { properties: { List: [{ Item: unresolved }] } },
    );
    expect([outcome.status, outcome.calls]).toEqual(['failed', []]);
    expect(outcome.error.message).toMatch(/^Properties\.List\.0\.Item .* CloudFormation would evaluate/);
    expect(outcome.error.message).not.toContain('other');
  });

  test('passes a template that is too large for the call through the work bucket', async () => {
    const it = helper('', ['CREATE_COMPLETE']);
    const { TemplateBody, TemplateURL } = inputOf(await it.create({ Name: 'x'.repeat(52_000) }), 'CreateStack');
    const [[key, text]] = Object.entries(it.uploads);
    expect([TemplateBody, TemplateURL]).toEqual([undefined, `https://work.s3.us-east-1.amazonaws.com/${key}`]);
    expect(JSON.parse(text).Resources.Resource.Properties.Name).toHaveLength(52_000);
  });

  test("that fails gives the resource's own reason, and removes the empty stack", async () => {
    const outcome = await helper('', ['ROLLBACK_COMPLETE', 'Too weak', 'One failed'], ['DELETE_COMPLETE']).create();
    expect(outcome.error).toMatchObject({ message: 'Too weak' });
    expect([writesOf(outcome), outcome.callbackContext.tracked]).toEqual([['CreateStack', 'DeleteStack'], undefined]);
  });

  test('whose rollback fails leaves the stack tracked for the cleanup', async () => {
    const outcome = await helper('', ['ROLLBACK_FAILED', 'Too weak', 'Still in use']).create();
    expect(outcome.error).toMatchObject({ message: 'Too weak' });
    expect(outcome.callbackContext.tracked).toEqual({ physicalId: StackId });
  });

  test('that a new role fails is tried again in another stack', async () => {
    const unknownRole = ['ROLLBACK_COMPLETE', 'The role cannot be assumed'];
    const outcome = await helper('', unknownRole, ['DELETE_COMPLETE'], ['CREATE_COMPLETE']).create();
    expect([outcome.status, writesOf(outcome)]).toEqual(['done', ['CreateStack', 'DeleteStack', 'CreateStack']]);
    const creates = outcome.calls.filter(({ operation }) => operation === 'CreateStack');
    expect(creates[0].input.StackName).not.toBe(creates[1].input.StackName);
  });
});

describe('an update', () => {
  test('keeps the logical id that the helper stack has', async () => {
    const outcome = await helper('CREATE_COMPLETE', ['UPDATE_COMPLETE']).update();
    expect(outcome.status).toBe('done');
    expect(Object.keys(templateOf(outcome, 'UpdateStack').Resources)).toEqual(['Original']);
  });

  test('with nothing to change succeeds, also after a rollback', async () => {
    const it = helper('UPDATE_ROLLBACK_COMPLETE');
    it.replies.UpdateStack = () => Promise.reject(awsError('ValidationError', 'No updates are to be performed.'));
    expect((await it.update()).status).toBe('done');
  });

  test.each([
    [DENIED, 'UPDATE_ROLLBACK_COMPLETE', 'NotUpdatable'],
    [
      'CloudFormation cannot update a stack when a custom-named resource requires replacing.',
      'UPDATE_ROLLBACK_COMPLETE',
      'NotUpdatable',
    ],
    [DENIED, 'UPDATE_ROLLBACK_FAILED', undefined],
    ['No such edition', 'UPDATE_ROLLBACK_COMPLETE', undefined],
  ])('that fails with "%s" in %s has the code %s', async (message, status, awsErrorCode) => {
    const { error } = await helper('CREATE_COMPLETE', [status, message, 'One failed']).update();
    expect([error.message, error.details.awsErrorCode]).toEqual([message, awsErrorCode]);
  });

  test('first continues a rollback that failed', async () => {
    const outcome = await helper('UPDATE_ROLLBACK_FAILED', ['UPDATE_ROLLBACK_COMPLETE'], ['UPDATE_COMPLETE']).update();
    expect([outcome.status, writesOf(outcome)]).toEqual(['done', ['ContinueUpdateRollback', 'UpdateStack']]);
  });

  test.each([
    ['DELETE_FAILED', 'it is in DELETE_FAILED', undefined],
    ['DELETE_COMPLETE', 'has been deleted', 'NotFound'],
  ])('of a stack in %s says so', async (status, text, awsErrorCode) => {
    const outcome = await helper(status).update();
    expect([outcome.error.details.awsErrorCode, writesOf(outcome)]).toEqual([awsErrorCode, []]);
    expect(outcome.error.message).toContain(text);
  });
});

test('a read adds outputs, and keeps the resource and its secrets as they are', async () => {
  const outcome = await helper('CREATE_COMPLETE', ['UPDATE_COMPLETE']).read(['Alias']);
  expect(templateOf(outcome, 'UpdateStack')).toEqual({
    ...TEMPLATE,
    Outputs: { Ref: { Value: { Ref: 'Original' } }, GetAttAlias: { Value: { 'Fn::GetAtt': ['Original', 'Alias'] } } },
  });
  expect(inputOf(outcome, 'UpdateStack').Parameters).toEqual([{ ParameterKey: 'Secret1', UsePreviousValue: true }]);
});

test('a read keeps text that is not ASCII, of which GetTemplate makes question marks', async () => {
  const it = helper('', ['CREATE_COMPLETE'], ['UPDATE_COMPLETE']);
  const properties = { Description: 'Zürich 請 🔑' };
  const { TemplateBody } = inputOf(await it.create(properties), 'CreateStack');
  it.replies.GetTemplate = { TemplateBody: TemplateBody.replace(/\P{ASCII}/gu, '?') };
  expect(templateOf(await it.read(['Alias']), 'UpdateStack').Resources.Resource.Properties).toEqual(properties);
});

test("a delete that fails gives the resource's own reason", async () => {
  const { error } = await helper('CREATE_COMPLETE', ['DELETE_FAILED', 'It is protected', 'One failed']).delete();
  expect(error).toMatchObject({ message: 'It is protected' });
});

test('only "does not exist" means that the stack is gone', async () => {
  const it = helper('');
  it.replies.DescribeStacks = () =>
    Promise.reject(awsError('ValidationError', `Stack with id ${StackId} does not exist`));
  expect([(await it.delete()).status, (await it.exists()).value]).toEqual(['done', false]);
  it.replies.DescribeStacks = () => Promise.reject(awsError('ValidationError', 'Something else'));
  expect([(await it.delete()).status, (await it.exists()).status]).toEqual(['failed', 'failed']);
});
