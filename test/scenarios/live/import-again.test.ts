import { mapValues } from 'es-toolkit/object';
import { useCloud } from '../../support/cloud';
import { getAtt, inlineHandler, parameter, queue, ref, resource, stacksIn, table, topic } from '../../support/stacks';

const local = useCloud();
const { deployed, state } = stacksIn(local);

const PolicyDocument = {
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action: 'sqs:SendMessage', Resource: getAtt('Jobs') }],
};
const { Role, Handler } = inlineHandler('exports.handler = () => {}', {
  Environment: { Variables: { TABLE: ref('Orders') } },
});
const NAMED = {
  Role: { ...Role, Properties: { ...Role.Properties, RoleName: 'worker' } },
  Handler,
  Inline: resource('IAM::Policy', { PolicyName: 'send', Roles: [ref('Role')], PolicyDocument }),
  Managed: resource('IAM::ManagedPolicy', { ManagedPolicyName: 'send', Path: '/shop/', PolicyDocument }),
  Orders: table({ TableName: 'orders' }),
  Jobs: queue({ QueueName: 'jobs' }),
  News: topic({ TopicName: 'news' }),
  Where: parameter(ref('Jobs'), { Name: '/shop/jobs' }),
  Logs: resource('Logs::LogGroup', { LogGroupName: '/shop', RetentionInDays: 7 }),
  Images: resource('ECR::Repository', { RepositoryName: 'shop' }),
  Bus: resource('Events::EventBus', { Name: 'shop' }),
  Nightly: resource('Events::Rule', { Name: 'nightly', EventBusName: ref('Bus'), EventPattern: { source: ['shop'] } }),
  Flow: resource('StepFunctions::StateMachine', {
    StateMachineName: 'flow',
    RoleArn: getAtt('Role'),
    Definition: { StartAt: 'Done', States: { Done: { Type: 'Succeed' } } },
  }),
  Person: resource('IAM::User', { UserName: 'person' }),
  Targets: resource('ElasticLoadBalancingV2::TargetGroup', {
    Name: 'web',
    Port: 80,
    Protocol: 'HTTP',
    VpcId: ref('Network'),
  }),
};
const UNNAMED = {
  Network: resource('EC2::VPC', { CidrBlock: '10.0.0.0/16' }),
  Subnet: resource('EC2::Subnet', { VpcId: ref('Network'), CidrBlock: '10.0.1.0/24' }),
  Key: resource('KMS::Key', { Description: 'data' }),
  Pool: resource('Cognito::UserPool', {}),
  Client: resource('Cognito::UserPoolClient', { UserPoolId: ref('Pool') }),
};

test('resources of many types, on both layers, are forgotten and imported again as they were', async () => {
  const resources = {
    ...NAMED,
    ...UNNAMED,
    Alias: resource('KMS::Alias', { AliasName: 'alias/data', TargetKeyId: ref('Key') }),
  };
  const sections = { Outputs: mapValues(resources, (_, logicalId) => ({ Value: ref(logicalId) })) };
  const { outputs } = await deployed('Old', resources, {}, sections);
  const idsIn = async (stackName: string) =>
    mapValues((await state(stackName)).resources, ({ physicalId }) => physicalId);
  const ids = await idsIn('Old');
  await local.run('destroy', { stackName: 'Old', forget: Object.keys(resources) });

  const options = { importExisting: true, import: { ...mapValues(UNNAMED, (_, id) => ids[id]), Key: 'alias/data' } };
  const { changes } = await deployed('New', resources, { ...options, dryRun: true }, sections);
  expect(changes.filter(({ action, properties }) => action !== 'IMPORT' || properties)).toMatchObject([
    { logicalId: 'Handler', action: 'IMPORT', properties: [{ path: expect.stringMatching(/^Code/), before: '****' }] },
  ]);
  expect((await deployed('New', resources, options, sections)).outputs).toEqual(outputs);
  expect(await idsIn('New')).toEqual(ids);
  expect((await deployed('New', resources, { ...options, dryRun: true }, sections)).changes).toEqual([]);
  expect((await local.run('destroy', { stackName: 'New' })).output.counts.deleted).toBe(Object.keys(resources).length);
});
