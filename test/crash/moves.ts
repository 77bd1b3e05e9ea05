import { DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { readState } from '../../functions/store/state';
import { assemblyOf } from '../functions/assembly/fixtures';
import { parameter, REGION, table } from '../support/stacks';
import { type Bench, deploy, destroy, type Names, type Scenario } from './scenario';

// A table moves from the trial's stack to a new one.

const Item = { id: { S: 'kept' } };
/** What the giver has afterwards. */
const STAYING = { Own: parameter('own') };

const receiverOf = ({ stackName }: Names) => `${stackName}Data`;

/** The giver's is read first. The record goes from there to the receiver, so a recovery cannot make both miss it. */
async function statesOf(bench: Bench) {
  const read = async (stackName: string) =>
    (await readState(bench.local.backend.state, { stackName, region: REGION }))?.state;
  return { giver: await read(bench.stackName), receiver: await read(receiverOf(bench)) };
}

function moveBetweenStacks(first: 'giver' | 'receiver'): Scenario<string> {
  return {
    name: `move-${first}-first`,
    before: ({ stackName }) => [deploy(stackName, { Orders: table(), ...STAYING })],
    assembly: (names) =>
      assemblyOf({
        [names.stackName]: {
          template: { Resources: STAYING },
          dependencies: first === 'receiver' ? [receiverOf(names)] : [],
        },
        [receiverOf(names)]: {
          template: { Resources: { Sales: table() } },
          dependencies: first === 'giver' ? [names.stackName] : [],
        },
      }),
    async setUp(bench) {
      const TableName = (await statesOf(bench)).giver.resources.Orders.physicalId;
      await bench.local.client(DynamoDBClient).send(new PutItemCommand({ TableName, Item }));
      return TableName;
    },
    command: ({ stackName, templatesUrl }) => ({
      machine: 'deploy',
      input: { assembly: `${templatesUrl}${stackName}.zip`, moves: { Orders: 'Sales' } },
      ends: 'SUCCEEDED',
    }),
    async invariant(bench, TableName) {
      const { giver, receiver } = await statesOf(bench);
      const records = [giver?.resources.Orders, giver?.outgoing?.[0].record, receiver?.resources.Sales];
      expect(records.map((record) => record?.physicalId)).toContain(TableName);
      const found = await bench.local.client(DynamoDBClient).send(new GetItemCommand({ TableName, Key: Item }));
      expect(found.Item).toEqual(Item);
    },
    /** The giver is deployed without the table and then destroyed, both without `moves`. Either may be refused. */
    async meanwhile(bench, TableName) {
      const { giver, receiver } = await statesOf(bench);
      // Until the move has left a trace, nothing has told the giver of it.
      if (!giver.outgoing && !receiver) return;
      for (const { machine, input } of [deploy(bench.stackName, STAYING), destroy(bench)]) {
        const { status, error = status } = await bench.local.run(machine, input);
        expect(['SUCCEEDED', 'MOVE_BLOCKED', 'STACK_LOCKED']).toContain(error);
        await this.invariant(bench, TableName);
      }
    },
    async finally(bench, TableName) {
      const { giver, receiver } = await statesOf(bench);
      expect([giver.outgoing, receiver.resources.Sales.physicalId]).toEqual([undefined, TableName]);
    },
    leaves: ['Own', 'Sales'],
  };
}

export const MOVES: Scenario[] = [moveBetweenStacks('giver'), moveBetweenStacks('receiver')];
