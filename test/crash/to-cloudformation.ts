import { cloudFormationIn } from '../support/cloudformation';
import { getAtt, parameter, queue, ref, resource, stacksIn } from '../support/stacks';
import { whatExists } from './inventory';
import { type Bench, deploy, destroy, type Names, type Scenario } from './scenario';

const IDS = ['Child', 'Child/Dropped', 'Child/Inner', 'Policy', 'Queue', 'Reader'];

/** CloudFormation cannot import the queue's policy, so a delete that did not retain it would show. */
function resourcesOf({ stackName, templatesUrl }: Names): object {
  const statement = { Effect: 'Allow', Principal: '*', Action: 'sqs:SendMessage', Resource: getAtt('Queue') };
  return {
    Queue: queue({ QueueName: `${stackName}-queue` }),
    Policy: resource('SQS::QueuePolicy', { Queues: [ref('Queue')], PolicyDocument: { Statement: [statement] } }),
    Child: resource('CloudFormation::Stack', {
      TemplateURL: `${templatesUrl}child-1.json`,
      Parameters: { Thing: 'a' },
    }),
    Reader: parameter({ 'Fn::Sub': 'read-${Child.Outputs.Value}' }),
  };
}

async function inCloudFormation({ local, stackName }: Bench): Promise<string[]> {
  const cloudFormation = cloudFormationIn(local);
  return (await cloudFormation.describe(stackName)) ? Object.keys(await cloudFormation.physicalIds(stackName)) : [];
}

/** Nothing is deleted or made twice, and each resource is in our states or in CloudFormation's stacks. */
async function invariant(bench: Bench, existing: string[]): Promise<void> {
  const { local, stackName } = bench;
  // Ours are read first, because a task that outlives its execution may still be removing them.
  const [root, child] = await Promise.all([stackName, `${stackName}~Child`].map(stacksIn(local).state));
  const ours = [
    ...Object.keys(root?.resources ?? {}),
    ...Object.keys(child?.resources ?? {}).map((id) => `Child/${id}`),
  ];
  expect([...ours, ...(await inCloudFormation(bench))]).toEqual(expect.arrayContaining(IDS));
  expect(await whatExists(local, stackName)).toEqual(existing);
}

/** Once the export has begun, both are refused. Before that, the deploy has nothing to do. */
async function meanwhile(bench: Bench, existing: string[]): Promise<void> {
  const { local, stackName } = bench;
  const { status, error } = await local.run('deploy', deploy(stackName, resourcesOf(bench)).input);
  if (status === 'SUCCEEDED') {
    expect(await inCloudFormation(bench)).toEqual([]);
  } else {
    expect(error).toBe('STACK_IN_CLOUDFORMATION');
    const destroyed = await local.run('destroy', destroy(bench).input);
    expect(['STACK_IN_CLOUDFORMATION', 'STACK_NOT_FOUND']).toContain(destroyed.error);
  }
  await invariant(bench, existing);
}

export const TO_CLOUDFORMATION: Scenario<string[]> = {
  name: 'to-cloudformation',
  before: (names) => [deploy(names.stackName, resourcesOf(names))],
  setUp: ({ local, stackName }) => whatExists(local, stackName),
  command: ({ stackName }) => ({ machine: 'export', input: { stackName }, ends: 'SUCCEEDED' }),
  shows: (calls) => calls.some(({ operation }) => operation === 'cloudformation:ExecuteChangeSet'),
  invariant,
  meanwhile,
  async finally(bench) {
    const { local, stackName } = bench;
    expect((await inCloudFormation(bench)).sort()).toEqual(IDS);
    const { TemplateBody } = await cloudFormationIn(local).client().getTemplate({ StackName: stackName });
    expect(TemplateBody).not.toContain('Retain');
    expect(await stacksIn(local).state(stackName)).toBeUndefined();
  },
  handsOver: true,
  leaves: [],
};
