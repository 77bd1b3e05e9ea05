import { setTimeout as sleep } from 'node:timers/promises';
import type { Stack } from '@aws-sdk/client-cloudformation';
import { cloudFormationIn } from '../support/cloudformation';
import { getAtt, parameter, queue, ref, resource, stacksIn } from '../support/stacks';
import { HANDLER_ARN } from './handler';
import { whatExists } from './inventory';
import { type Bench, deploy, destroy, endingIn, type Names, type Scenario } from './scenario';

const POLL_MS = 200;

/** The queue's policy has another id in CloudFormation. The custom resource's `Data` goes into the nested stack. */
function resourcesOf({ stackName, templatesUrl }: Names): object {
  const statement = { Effect: 'Allow', Principal: '*', Action: 'sqs:SendMessage', Resource: getAtt('Queue') };
  return {
    Queue: queue({ QueueName: `${stackName}-queue` }),
    Policy: resource('SQS::QueuePolicy', { Queues: [ref('Queue')], PolicyDocument: { Statement: [statement] } }),
    Thing: resource('Custom::Thing', { ServiceToken: HANDLER_ARN, ServiceTimeout: 300, Version: 1 }),
    Child: resource('CloudFormation::Stack', {
      TemplateURL: `${templatesUrl}child-1.json`,
      Parameters: { Thing: getAtt('Thing', 'Id') },
    }),
    Reader: parameter({ 'Fn::Sub': 'read-${Child.Outputs.Value}' }),
  };
}

interface Made {
  stackId: string;
  existing: string[];
}

/** Other trials keep the cloud busy, so this waits for one stack only. */
async function settled({ local }: Bench, stackId: string): Promise<Stack> {
  for (;;) {
    const stack = await cloudFormationIn(local).describe(stackId);
    if (!stack.StackStatus.endsWith('_IN_PROGRESS')) return stack;
    await sleep(POLL_MS);
  }
}

async function setUp(bench: Bench): Promise<Made> {
  const { local, stackName } = bench;
  const TemplateBody = JSON.stringify({ Resources: resourcesOf(bench) });
  const { StackId } = await cloudFormationIn(local).client().createStack({ StackName: stackName, TemplateBody });
  expect(await settled(bench, StackId)).toMatchObject({ StackStatus: 'CREATE_COMPLETE' });
  return { stackId: StackId, existing: await whatExists(local, stackName) };
}

/** Nothing is deleted or made twice, and if CloudFormation has let go, our stored states have every resource. */
async function invariant(bench: Bench, { stackId, existing }: Made): Promise<void> {
  const { local, stackName } = bench;
  const { StackStatus } = await settled(bench, stackId);
  expect(await whatExists(local, stackName)).toEqual(existing);
  if (!StackStatus.startsWith('DELETE_')) return;
  const states = await Promise.all([stackName, `${stackName}~Child`].map(stacksIn(local).state));
  expect(states.flatMap((state) => Object.keys(state?.resources ?? {})).sort()).toEqual(IDS.toSorted());
}

/** Until the take-over is complete, both must be refused. After that the deploy has nothing to do. */
async function meanwhile(bench: Bench, made: Made): Promise<void> {
  const { local, stackName } = bench;
  const { error, status } = await local.run('deploy', deploy(stackName, resourcesOf(bench)).input);
  if (status === 'SUCCEEDED') {
    expect(await settled(bench, made.stackId)).toMatchObject({ StackStatus: 'DELETE_COMPLETE' });
  } else {
    expect(error).toBe('STACK_IN_CLOUDFORMATION');
    const destroyed = await local.run('destroy', destroy(bench).input);
    expect(['STACK_IN_CLOUDFORMATION', 'STACK_NOT_FOUND']).toContain(destroyed.error);
  }
  await invariant(bench, made);
}

const IDS = ['Queue', 'Policy', 'Thing', 'Child', 'Reader', 'Inner', 'Dropped'];

export const TAKE_OVER: Scenario<Made> = {
  name: 'take-over',
  setUp,
  command: (names) => endingIn('SUCCEEDED', deploy(names.stackName, resourcesOf(names)), { fromCloudFormation: true }),
  shows: (calls) => calls.some(({ operation }) => operation === 'cloudformation:DeleteStack'),
  invariant,
  meanwhile,
  async finally(bench, { stackId }) {
    expect(await settled(bench, stackId)).toMatchObject({ StackStatus: 'DELETE_COMPLETE' });
    expect((await stacksIn(bench.local).state(bench.stackName)).isInCloudFormation).toBeUndefined();
  },
  leaves: IDS,
  holds: ['thing-1', 'read-inner-thing-1'],
  after: (names) => [destroy(names)],
};
