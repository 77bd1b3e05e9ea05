import { SQS } from '@aws-sdk/client-sqs';
import { useCloud } from '../../support/cloud';
import { cloudFormationIn } from '../../support/cloudformation';
import { getAtt, queue, resource } from '../../support/stacks';

const local = useCloud();
const { client, settled, physicalIds } = cloudFormationIn(local);
const RETAIN = { DeletionPolicy: 'Retain' };
const body = (Resources, sections = {}) => ({ TemplateBody: JSON.stringify({ Resources, ...sections }) });
const makeQueue = async (QueueName) => (await local.client(SQS).createQueue({ QueueName })).QueueUrl;
const wanted = (ResourceIdentifier, ResourceType = 'AWS::SQS::Queue') => ({
  ResourcesToImport: [{ LogicalResourceId: 'It', ResourceType, ResourceIdentifier }],
});

async function review(StackName, request) {
  const { Id } = await client().createChangeSet({
    StackName,
    ChangeSetName: 'in',
    ChangeSetType: 'IMPORT',
    ...request,
  });
  return client().describeChangeSet({ ChangeSetName: Id });
}

test('an imported resource keeps its name through an update, and no other stack can import it', async () => {
  const QueueUrl = await makeQueue('adopted');
  const request = { ...body({ It: queue({}, RETAIN) }), ...wanted({ QueueUrl }) };
  const { ChangeSetId, Changes } = await review('Adopter', request);
  expect(Changes).toMatchObject([{ ResourceChange: { Action: 'Import', PhysicalResourceId: QueueUrl } }]);
  await client().executeChangeSet({ ChangeSetName: ChangeSetId });
  expect((await settled('Adopter')).StackStatus).toBe('IMPORT_COMPLETE');

  const Outputs = { Name: { Value: getAtt('It', 'QueueName') } };
  await client().updateStack({ StackName: 'Adopter', ...body({ It: queue({ DelaySeconds: 7 }) }, { Outputs }) });
  expect((await settled('Adopter')).Outputs).toMatchObject([{ OutputValue: 'adopted' }]);
  expect(await physicalIds('Adopter')).toEqual({ It: QueueUrl });
  const { Attributes } = await local.client(SQS).getQueueAttributes({ QueueUrl, AttributeNames: ['All'] });
  expect(Attributes.DelaySeconds).toBe('7');

  expect((await review('Second', request)).StatusReason).toContain('already exists in stack');
  const missing = { ...request, ...wanted({ QueueUrl: `${QueueUrl}-not` }) };
  expect((await review('Third', missing)).StatusReason).toContain('was not found');
});

test('a summary gives the identifiers of the types that can be imported', async () => {
  const { ResourceIdentifierSummaries } = await client().getTemplateSummary(
    body({ A: queue(), B: resource('IAM::Policy'), C: resource('Lambda::Permission'), D: resource('Custom::Thing') }),
  );
  expect(ResourceIdentifierSummaries.map((it) => [it.LogicalResourceIds, it.ResourceIdentifiers])).toEqual([
    [['A'], ['QueueUrl']],
    [['C'], ['FunctionName', 'Id']],
  ]);
});

const It = queue({}, RETAIN);
test.each([
  ['must have DeletionPolicy', body({ It: queue() })],
  ['cannot modify or add [Outputs]', body({ It }, { Outputs: { A: { Value: 'a' } } })],
  ['cannot modify or add [Tags]', { ...body({ It }), Tags: [{ Key: 'a', Value: 'b' }] }],
  ['[Other] is missing from ResourceToImport', body({ It, Other: It })],
  ['Expected [QueueUrl]', { ...body({ It }), ...wanted({ QueueName: 'a' }) }],
  [
    'not supported for Import',
    { ...body({ It: resource('SQS::QueuePolicy', {}, RETAIN) }), ...wanted({ Id: 'a' }, 'AWS::SQS::QueuePolicy') },
  ],
])('an import is refused: %s', async (message, request) => {
  await expect(review('Refused', { ...wanted({ QueueUrl: 'a' }), ...request })).rejects.toThrow(message);
});
