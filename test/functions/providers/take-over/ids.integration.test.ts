import { identify } from '../../../../functions/providers/take-over/identify';
import { useMoto } from '../../../support/cloud';
import { allCases } from '../harness/case';
import { canned, drive, recordOf, succeeded } from '../harness/drive';
import { Trial } from '../harness/trial';

useMoto();

/** CloudFormation makes up a name for these, or did when many of today's stacks were created. */
const MADE_UP = [
  'ApiGateway::Account',
  'ApiGateway::Method',
  'EC2::NetworkAclEntry',
  'EC2::Route',
  'EC2::SecurityGroupEgress',
  'EC2::SecurityGroupIngress',
  'EC2::VPCGatewayAttachment',
  'IAM::Policy',
  'Lambda::EventInvokeConfig',
  'S3::BucketPolicy',
  'SNS::TopicPolicy',
  'SQS::QueuePolicy',
].map((type) => `AWS::${type}`);

test.each(allCases())("$type is found by CloudFormation's id, with the id and attributes of a create", async (item) => {
  const trial = await Trial.of(item);
  const { properties } = trial.scenario.created;
  const created = succeeded(await trial.create());
  const ref = created.refValue ?? trial.provider.ref?.(recordOf(created, properties)) ?? created.physicalId;
  const physicalId = MADE_UP.includes(item.type) ? 'Shop-Resou-1A2B3C4D5E6F' : ref;

  const find = (context) => identify('sdk', { physicalId, attributes: {}, properties }, undefined, context);
  const options = { resourceType: item.type, wires: [canned(trial.scenario.replies)] };
  const found = succeeded(await drive(find, options));

  expect(found.physicalId).toBe(created.physicalId);
  for (const [name, value] of Object.entries(found.attributes ?? {})) {
    expect({ [name]: value }).toEqual({ [name]: created.attributes?.[name] ?? value });
  }
  await trial.delete(found, properties);
});
