import { EventBridgeClient, PutPermissionCommand, PutTargetsCommand } from '@aws-sdk/client-eventbridge';
import { AttachRolePolicyCommand, IAMClient, PutRolePolicyCommand, TagRoleCommand } from '@aws-sdk/client-iam';
import { SFNClient, UpdateStateMachineCommand } from '@aws-sdk/client-sfn';
import { SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { SetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { detectDrift } from '../../../../functions/providers/drift';
import { useMoto } from '../../../support/cloud';
import { allCases } from '../harness/case';
import { drive, recordOf, succeeded } from '../harness/drive';
import { newWorld, providerOf, Trial } from '../harness/trial';

useMoto();

const statement = (Action: string, rest = {}) => ({ Effect: 'Allow', Action, Resource: '*', ...rest });
const allowing = (...Statement: object[]) => ({ Version: '2012-10-17', Statement });
const AssumeRolePolicyDocument = allowing({ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { AWS: '*' } });

/** Creates a resource. `revert` gives the paths that had drifted, and checks that an update leaves none. */
async function deployed(resourceType: string, properties) {
  const identity = await newWorld().make(resourceType, properties);
  const existing = recordOf(identity, properties);
  async function revert(ownedByOthers: string[] = []): Promise<string[]> {
    const options = { resourceType, ownedByOthers };
    const detect = async () => succeeded(await drive((it) => detectDrift({ layer: 'sdk', existing }, it), options));
    const drift = await detect();
    if (!('current' in drift)) throw new Error(JSON.stringify(drift));
    const provider = await providerOf(resourceType);
    succeeded(
      await drive((it) => provider.update({ ...existing, properties: drift.current }, properties, it), options),
    );
    expect(await detect()).toMatchObject({ status: 'IN_SYNC' });
    return drift.differences.map(({ path }) => path);
  }
  return { id: identity.physicalId, revert };
}

test("a role loses the policies that were added by hand, and keeps others' policies and tags", async () => {
  const { name: RoleName, client, make } = newWorld();
  const role = await deployed('AWS::IAM::Role', {
    RoleName,
    AssumeRolePolicyDocument,
    ManagedPolicyArns: [],
    Policies: [{ PolicyName: 'own', PolicyDocument: allowing(statement('s3:*')) }],
    Tags: [{ Key: 'a', Value: '1' }],
  });
  const PolicyDocument = allowing(statement('*'));
  const other = await deployed('AWS::IAM::Policy', { PolicyName: 'Default', PolicyDocument, Roles: [RoleName] });
  const admin = await make('AWS::IAM::ManagedPolicy', { ManagedPolicyName: RoleName, PolicyDocument });
  const iam = client(IAMClient);
  const ownedByOthers = [`role/${RoleName}/default`];
  await iam.send(new TagRoleCommand({ RoleName, Tags: [{ Key: 'b', Value: '2' }] }));
  expect(await role.revert(ownedByOthers)).toEqual([]);

  await iam.send(
    new PutRolePolicyCommand({ RoleName, PolicyName: 'x', PolicyDocument: JSON.stringify(PolicyDocument) }),
  );
  await iam.send(new AttachRolePolicyCommand({ RoleName, PolicyArn: admin.physicalId }));
  expect(await role.revert(ownedByOthers)).toEqual(['ManagedPolicyArns.0', 'Policies.1']);
  expect(await other.revert()).toEqual([]);
});

test('a policy that was changed on only the second of its holders is put back', async () => {
  const { name, client, make } = newWorld();
  const [PolicyDocument, wide] = [allowing(statement('sqs:SendMessage')), JSON.stringify(allowing(statement('*')))];
  const [Queues, Roles] = [[] as string[], [`${name}a`, `${name}b`]];
  for (const RoleName of Roles) {
    await make('AWS::IAM::Role', { RoleName, AssumeRolePolicyDocument });
    Queues.push((await make('AWS::SQS::Queue', { QueueName: RoleName })).physicalId);
  }
  const onRoles = await deployed('AWS::IAM::Policy', { PolicyName: 'p', PolicyDocument, Roles });
  const onQueues = await deployed('AWS::SQS::QueuePolicy', { PolicyDocument, Queues });
  await client(IAMClient).send(new PutRolePolicyCommand({ RoleName: Roles[1], PolicyName: 'p', PolicyDocument: wide }));
  await client(SQSClient).send(new SetQueueAttributesCommand({ QueueUrl: Queues[1], Attributes: { Policy: wide } }));
  const paths = ['PolicyDocument.Statement.0.Action.0', 'PolicyDocument.Statement.0.Action.1'];
  expect([await onRoles.revert(), await onQueues.revert()]).toEqual([paths, paths]);
});

test('a topic loses a subscriber that was added by hand, and keeps one that is a resource', async () => {
  const { name, client } = newWorld();
  const queue = (id: string) => ({ Protocol: 'sqs', Endpoint: `arn:aws:sqs:us-east-1:123456789012:${id}` });
  const topic = await deployed('AWS::SNS::Topic', { TopicName: name, Subscription: [queue('own')] });
  const other = await deployed('AWS::SNS::Subscription', { TopicArn: topic.id, ...queue('other') });
  await client(SNSClient).send(new SubscribeCommand({ TopicArn: topic.id, ...queue('stray') }));
  expect(await topic.revert([`${topic.id}|sqs|${queue('other').Endpoint}`])).toEqual(['Subscription.1']);
  expect(await other.revert()).toEqual([]);
});

test('a bus loses a statement and a rule loses a target that were added by hand', async () => {
  const { name: Name, client } = newWorld();
  const events = client(EventBridgeClient);
  const granting = (...ids: string[]) =>
    allowing(...ids.map((Sid) => statement('events:PutEvents', { Sid, Principal: { AWS: '111111111111' } })));
  const bus = await deployed('AWS::Events::EventBus', { Name, Policy: granting('own') });
  const Policy = JSON.stringify(granting('own', 'other', 'stray'));
  await events.send(new PutPermissionCommand({ EventBusName: Name, Policy }));
  expect(await bus.revert([`${Name}|other`])).toEqual(['Policy.Statement.1']);
  expect(await bus.revert()).toEqual(['Policy.Statement.1']);

  const target = (Id: string) => ({ Id, Arn: `arn:aws:sqs:us-east-1:123456789012:${Id}` });
  const rule = await deployed('AWS::Events::Rule', { Name, EventPattern: { source: ['a'] }, Targets: [target('own')] });
  await events.send(new PutTargetsCommand({ Rule: Name, Targets: [target('stray')] }));
  expect(await rule.revert()).toEqual(['Targets.1']);
});

test("a state machine's definition is compared with its substitutions made", async () => {
  const { name, client } = newWorld();
  const passing = (Result: string) =>
    JSON.stringify({ StartAt: 'A', States: { A: { Type: 'Pass', Result, End: true } } });
  const machine = await deployed('AWS::StepFunctions::StateMachine', {
    StateMachineName: name,
    RoleArn: 'arn:aws:iam::123456789012:role/r',
    DefinitionString: passing('${word}'),
    DefinitionSubstitutions: { word: 'one' },
  });
  expect(await machine.revert()).toEqual([]);
  await client(SFNClient).send(
    new UpdateStateMachineCommand({ stateMachineArn: machine.id, definition: passing('two') }),
  );
  expect(await machine.revert()).toEqual(['DefinitionString.States.A.Result']);
});

/** A case's variants set the paths that its stages do not. These are the ones that moto can create. */
test.each([
  'AWS::ECR::Repository',
  'AWS::Events::Rule',
  'AWS::KMS::Key',
  'AWS::Lambda::Permission',
  'AWS::Scheduler::Schedule',
  'AWS::SNS::Subscription',
  'AWS::SNS::Topic',
  'AWS::SSM::Parameter',
])('the first variant of %s shows no drift', async (type) => {
  const trial = await Trial.of(allCases().find((item) => item.type === type));
  const [properties] = trial.scenario.variants;
  trial.scenario.created = { properties, live: {} };
  const drift = succeeded(await trial.drift(succeeded(await trial.create()), properties));
  expect(drift).toMatchObject({ status: 'IN_SYNC', differences: [] });
});
