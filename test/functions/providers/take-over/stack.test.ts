import { deleteRetained } from '../../../../functions/providers/take-over/stack';
import { canned, drive } from '../harness/drive';

const NESTED = 'AWS::CloudFormation::Stack';

/** A root with one nested stack, which holds a queue. */
async function deleting({ queuePolicy = 'Retain', nestedPolicy = 'Delete', endsAs = 'DELETE_COMPLETE' }) {
  const stacks = {
    root: { Child: { Type: NESTED, DeletionPolicy: nestedPolicy } },
    Child: { Queue: { Type: 'AWS::SQS::Queue', DeletionPolicy: queuePolicy } },
  };
  let StackStatus = 'UPDATE_COMPLETE';
  const replies = {
    DescribeStacks: ({ StackName }) => ({
      Stacks: [{ StackName, StackStatus, StackStatusReason: 'Export is in use' }],
    }),
    DescribeStackEvents: {},
    GetTemplate: ({ StackName }) => ({ TemplateBody: JSON.stringify({ Resources: stacks[StackName] }) }),
    ListStackResources: ({ StackName }) => ({
      StackResourceSummaries: Object.keys(stacks[StackName]).map((id) => ({
        LogicalResourceId: id,
        PhysicalResourceId: id,
        ResourceType: stacks[StackName][id].Type,
      })),
    }),
    DeleteStack() {
      StackStatus = endsAs;
    },
  };
  const { status, error, calls } = await drive((context) => deleteRetained(context, 'root', []), {
    wires: [canned(replies)],
  });
  return { status, error: error && String(error), isSent: calls.some(({ operation }) => operation === 'DeleteStack') };
}

test.each([
  ['all is retained', {}, { status: 'done', isSent: true }],
  ['a nested resource is not retained', { queuePolicy: 'Delete' }, { status: 'failed', isSent: false }],
  ['the nested stack would outlive its parent', { nestedPolicy: 'Retain' }, { status: 'failed', isSent: false }],
  [
    'CloudFormation cancels the delete',
    { endsAs: 'UPDATE_COMPLETE' },
    { error: expect.stringContaining('Export is in use') },
  ],
])('deleting the stack when %s', async (_name, setting, expected) => {
  expect(await deleting(setting)).toMatchObject(expected);
});
