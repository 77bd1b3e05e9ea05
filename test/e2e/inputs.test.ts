import { GetRoleCommand, IAMClient } from '@aws-sdk/client-iam';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { collect } from '../../functions/core/collect';
import { zipped } from '../functions/assembly/fixtures';
import { upload } from '../support/assembly';
import { useCloud } from '../support/cloud';
import { getAtt, parameter, queue, ref, resource, stacksIn } from '../support/stacks';

const local = useCloud();
const { client, run } = local;
const { deployed } = stacksIn(local);

const parameterValue = async (Name: string) =>
  (await client(SSMClient).send(new GetParameterCommand({ Name }))).Parameter?.Value;
const inline = (Resources: object, sections = {}) => ({ stackName: 'Bad', template: { Resources, ...sections } });
const nested = (depth: number): unknown => (depth === 0 ? 'x' : [nested(depth - 1)]);
const many = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`Q${index}`, { Type: 'AWS::SQS::Queue' }]));

function filling(bytes: number) {
  const described = (Description: string) => inline(many(1), { Description });
  return described('x'.repeat(bytes - JSON.stringify(described('')).length));
}

function assemblyFor(environment: string, entries = {}) {
  const artifact = { type: 'aws:cloudformation:stack', environment, properties: { templateFile: 'Bad.json' } };
  return zipped({
    'manifest.json': JSON.stringify({ version: '36.0.0', artifacts: { Bad: artifact } }),
    'Bad.json': JSON.stringify({ Resources: { Queue: queue() } }),
    ...entries,
  });
}

const storedBesideHistory = async () =>
  (await collect(local.backend.state.list(''))).filter(({ key }) => !key.includes('/deployments/'));

describe('bad input fails before any change, with a code, the place and the cause', () => {
  const fromZip = (environment: string) => async () => ({
    assembly: await upload(local.backend, 'bad.zip', await assemblyFor(environment)),
  });
  const fromFile = (text: string) => async () => ({
    stackName: 'Bad',
    templateUrl: await upload(local.backend, 'bad.yaml', text),
  });

  test.each([
    [
      'an unknown field',
      { ...inline(many(1)), noRolback: true },
      'INVALID_INPUT',
      /"noRolback".*Did you mean "noRollback"/,
    ],
    [
      'a mistyped field',
      { ...inline(many(1)), dryRun: 'perhaps' },
      'INVALID_INPUT',
      /"dryRun": expected true or false/,
    ],
    ['no stack name', { template: { Resources: many(1) } }, 'INVALID_INPUT', /"stackName" is missing/],
    [
      'a stack name that is a path',
      { ...inline(many(1)), stackName: '../x' },
      'INVALID_INPUT',
      /"stackName".*must start with a letter/,
    ],
    ['nothing to deploy', { stackName: 'Bad' }, 'INVALID_INPUT', /one of "assembly", "template", "templateUrl"/],
    ['two things to deploy', { ...inline(many(1)), assembly: 's3://b/k' }, 'INVALID_INPUT', /cannot be given together/],
    ['an input that is no object', [], 'INVALID_INPUT', /must be a JSON object/],
    [
      'a file that is not there',
      () => ({ stackName: 'Bad', templateUrl: `s3://${local.backend.work.name}/uploads/none.json` }),
      'INVALID_INPUT',
      /none\.json does not exist/,
    ],
    ['malformed JSON', { stackName: 'Bad', template: '{\n"Resources": {,}\n}' }, 'INVALID_TEMPLATE', /line 2/],
    ['malformed YAML', fromFile('Resources:\n  Q:\n Type: [x\n'), 'INVALID_TEMPLATE', /bad\.yaml.*line \d/],
    [
      'a reference to nothing',
      inline({ Queue: queue(), P: parameter(ref('Queu')) }),
      'INVALID_TEMPLATE',
      /Resources\.P\.Properties\.Value.*Did you mean "Queue"/,
    ],
    [
      'an unknown attribute',
      inline({ Q: queue(), P: parameter(getAtt('Q', 'Arm')) }),
      'INVALID_TEMPLATE',
      /Arm.*Did you mean "Arn"/,
    ],
    [
      'an unknown property',
      inline({ Q: queue({ DelaySecond: 1 }) }),
      'INVALID_TEMPLATE',
      /Resources\.Q.*Did you mean "DelaySeconds"/,
    ],
    [
      'a value of the wrong kind',
      inline({ Ok: queue(), Q: queue({ DelaySeconds: '1e3' }, { DependsOn: 'Ok' }) }),
      'INVALID_TEMPLATE',
      /Resources\.Q\.Properties\.DelaySeconds/,
    ],
    [
      'an unknown type',
      inline({ Q: resource('SQS::Queeu') }),
      'UNSUPPORTED_TYPE',
      /Resources\.Q.*Did you mean "AWS::SQS::Queue"/,
    ],
    [
      'a missing parameter',
      inline({ P: parameter(ref('Stage')) }, { Parameters: { Stage: { Type: 'String' } } }),
      'INVALID_INPUT',
      /Stage/,
    ],
    [
      'a parameter that nothing declares',
      { ...inline(many(1)), parameters: { Stage: 1 } },
      'INVALID_INPUT',
      /declares Stage/,
    ],
    ['another account', fromZip('aws://999999999999/us-east-1'), 'WRONG_ENVIRONMENT', /account 999999999999/],
    ['another region', fromZip('aws://123456789012/eu-west-1'), 'WRONG_ENVIRONMENT', /eu-west-1.*us-east-1/],
    ['a template over 5 MB', fromFile(`# ${'x'.repeat(5 * 1024 * 1024)}`), 'LIMIT_EXCEEDED', /5 MB a template/],
    ['an input just under the limit of an execution', filling(256 * 1024 - 10), 'LIMIT_EXCEEDED', /templateUrl/],
    ['over 64 levels of nesting', inline({ P: parameter(nested(65)) }), 'LIMIT_EXCEEDED', /64 levels/],
  ])('%s', async (_, input, error, cause) => {
    const result = await run('deploy', typeof input === 'function' ? await input() : input);
    expect(result).toMatchObject({ status: 'FAILED', error, cause: expect.stringMatching(cause) });
    expect(local.cloud.invocations('provision')).toEqual([]);
    expect(await storedBesideHistory()).toEqual([]);
  });

  test('destroying a stack that does not exist', async () => {
    expect(await run('destroy', { stackName: 'Bad' })).toMatchObject({ error: 'STACK_NOT_FOUND' });
    expect(await storedBesideHistory()).toEqual([]);
  });
});

describe('a template deploys like a clean one', () => {
  const yaml = `AWSTemplateFormatVersion: 2010-09-09
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      Description: !Sub "Café of \${AWS::StackName}"
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
Outputs:
  Role: {Value: !Ref Role}
`;
  test.each([
    ['with unquoted dates', 'Dates', Buffer.from(yaml)],
    ['with a byte-order mark', 'Bom', Buffer.from(`\uFEFF${yaml}`)],
    ['in UTF-16', 'Little', Buffer.from(`\uFEFF${yaml}`, 'utf16le')],
  ])('%s', async (_, stackName, bytes) => {
    const { output } = await run('deploy', {
      stackName,
      templateUrl: await upload(local.backend, `${stackName}.yaml`, bytes),
    });
    const { Role } = await client(IAMClient).send(new GetRoleCommand({ RoleName: output.outputs.Role }));
    expect(Role?.Description).toBe(`Café of ${stackName}`);
    expect(JSON.parse(decodeURIComponent(Role?.AssumeRolePolicyDocument ?? '')).Version).toBe('2012-10-17');
  });
});

test('the template language reaches AWS, with values as people type them', async () => {
  const template = `
Parameters:
  Size: {Type: Number}
  Names: {Type: CommaDelimitedList}
Mappings:
  Tiers: {us-east-1: {Name: gold}}
Conditions:
  Large: !Equals [!Ref Size, 3]
  Small: !Not [!Condition Large]
Resources:
  Queue: {Type: AWS::SQS::Queue, Properties: {QueueName: language}}
  Absent: {Type: AWS::SQS::Queue, Condition: Small}
  All:
    Type: AWS::SSM::Parameter
    DependsOn: Queue
    Properties:
      Name: /language
      Type: String
      Value: !Join
        - ' '
        - - !If [Large, large, !Ref Absent]
          - !Select [1, !Ref Names]
          - !FindInMap [Tiers, !Ref AWS::Region, Name]
          - !Select [5, !Split [':', !GetAtt Queue.Arn]]
          - !Base64 hi
          - !Select [0, !GetAZs '']
          - !Select [1, !Cidr [10.0.0.0/16, 2, 8]]
          - !Sub '\${AWS::AccountId}'
`;
  const input = {
    stackName: 'Language',
    template,
    parameters: { Size: 3, Names: ['a', 'b'] },
    noRollback: 'true',
    lockTimeoutSeconds: '5',
  };
  expect((await run('deploy', input)).output.counts.created).toBe(2);
  expect(await parameterValue('/language')).toBe('large b gold language aGk= us-east-1a 10.0.1.0/24 123456789012');
});

test('a logical id or a stack may be named like a member of every object', async () => {
  const { outputs } = await deployed(
    'constructor',
    { toString: queue(), constructor: parameter(ref('toString')) },
    {},
    { Outputs: { valueOf: { Value: ref('constructor') } } },
  );
  expect(await parameterValue(outputs.valueOf)).toContain('constructor-toString');
  expect((await run('destroy', { stackName: 'constructor' })).output.counts.deleted).toBe(2);
});

test('an output that is too large for an execution is stored, and named by outputUrl', async () => {
  const Outputs = Object.fromEntries(
    Array.from({ length: 80 }, (_, index) => [`O${index}`, { Value: { 'Fn::Sub': '${Big}' } }]),
  );
  const output = await deployed(
    'Large',
    { Queue: queue() },
    {},
    { Parameters: { Big: { Type: 'String', Default: 'x'.repeat(4_000) } }, Outputs },
  );
  expect(output).toMatchObject({ stackName: 'Large', result: 'SUCCEEDED' });
  const whole = await local.backend.work.get(output.outputUrl.replace(`s3://${local.backend.work.name}/`, ''));
  expect(Object.keys(JSON.parse(whole?.text ?? '').outputs)).toHaveLength(80);
});

test('termination protection and the order of stacks are kept from the assembly, for a destroy by name', async () => {
  async function deployApp(terminationProtection: boolean) {
    const stack = (properties: object, dependencies: string[]) => ({
      type: 'aws:cloudformation:stack',
      environment: 'aws://unknown-account/unknown-region',
      properties: { templateFile: 'one.json', ...properties },
      dependencies,
    });
    const artifacts = { Lower: stack({ terminationProtection }, []), Upper: stack({}, ['Lower']) };
    const zip = await zipped({
      'manifest.json': { version: '36.0.0', artifacts },
      'one.json': { Resources: { Queue: queue() } },
    });
    expect(await run('deploy', { assembly: await upload(local.backend, 'two.zip', zip) })).toMatchObject({
      status: 'SUCCEEDED',
    });
  }
  const destroyBoth = () => run('destroy', { stackNames: 'Lower,Upper' });

  await deployApp(true);
  expect(await destroyBoth()).toMatchObject({ error: 'STACK_PROTECTED' });
  await deployApp(false);
  expect((await destroyBoth()).output.stacks).toMatchObject([
    { stackName: 'Upper', counts: { deleted: 1 } },
    { stackName: 'Lower' },
  ]);
});
