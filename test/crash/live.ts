import { SetTopicAttributesCommand, SNSClient } from '@aws-sdk/client-sns';
import { CreateQueueCommand, DeleteQueueCommand, GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { readState } from '../../functions/store/state';
import { failing, getAtt, parameter, queue, REGION, topic } from '../support/stacks';
import { type Bench, deploy, endingIn, type Names, type Scenario } from './scenario';

// Runs that start from what is really in the account: imports, and the revert of drift.

async function timeoutOf({ local }: Bench, QueueUrl: string): Promise<string> {
  const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['VisibilityTimeout'] });
  return (await local.client(SQSClient).send(command)).Attributes.VisibilityTimeout;
}

const queueNameOf = ({ stackName }: Names) => `${stackName}-jobs`;

function importing(ending: 'update' | 'failure'): Scenario<string> {
  const fails = ending === 'failure';
  return {
    name: `import-${ending}`,
    // The rollback forgets the queue.
    handsOver: fails,
    before: ({ stackName }) => [deploy(stackName, { Own: parameter('own') })],
    async setUp(bench) {
      const command = new CreateQueueCommand({
        QueueName: queueNameOf(bench),
        Attributes: { VisibilityTimeout: '45' },
      });
      return (await bench.local.client(SQSClient).send(command)).QueueUrl;
    },
    command(names) {
      const resources = { Own: parameter('own'), Jobs: queue({ VisibilityTimeout: 60 }) };
      const Bad = failing('Jobs');
      Object.assign(Bad.Properties, { Endpoint: `not-a-number-${names.stackName}` });
      const command = deploy(names.stackName, fails ? { ...resources, Bad } : resources);
      return endingIn(fails ? 'RESOURCE_FAILED' : 'SUCCEEDED', command, { import: { Jobs: queueNameOf(names) } });
    },
    invariant: async (bench, url) => expect(['45', '60']).toContain(await timeoutOf(bench, url)),
    finally: async (bench, url) => expect(await timeoutOf(bench, url)).toBe(fails ? '45' : '60'),
    leaves: fails ? ['Own'] : ['Own', 'Jobs'],
  };
}

const DRIFTING = { Lost: queue(), Pointer: parameter(getAtt('Lost')), Changed: topic({ DisplayName: 'declared' }) };

const REVERT: Scenario = {
  name: 'revert-drift',
  before: ({ stackName }) => [deploy(stackName, DRIFTING)],
  async setUp({ local, stackName }) {
    const { Lost, Changed } = (await readState(local.backend.state, { stackName, region: REGION })).state.resources;
    await local.client(SQSClient).send(new DeleteQueueCommand({ QueueUrl: Lost.physicalId }));
    const change = { TopicArn: Changed.physicalId, AttributeName: 'DisplayName', AttributeValue: 'by hand' };
    await local.client(SNSClient).send(new SetTopicAttributesCommand(change));
  },
  command: ({ stackName }) => endingIn('SUCCEEDED', deploy(stackName, DRIFTING), { revertDrift: true }),
  leaves: ['Lost', 'Pointer', 'Changed'],
  holds: ['declared'],
};

export const LIVE: Scenario[] = [importing('update'), importing('failure'), REVERT];
