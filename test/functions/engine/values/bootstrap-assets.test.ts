import { resource } from '../../../support/stacks';
import { Rehearsal } from '../rehearsal';

const CDK = {
  bucket: 'cdk-hnb659fds-assets-123456789012-eu-west-1',
  repository: 'cdk-hnb659fds-container-assets-123456789012-eu-west-1',
};
const OURS = { bucket: 'our-assets', repository: 'our-images' };

function resourcesIn({ bucket, repository }, { layerKey = 'a.zip', tag = 'a', codeKey = 'a.zip' } = {}) {
  const Statement = [
    { Effect: 'Allow', Action: 'ecr:BatchGetImage', Resource: `arn:aws:ecr:eu-west-1:1:repository/${repository}` },
  ];
  const script = Buffer.from(`#!/bin/sh\naws s3 cp s3://${bucket}/a.zip .`).toString('base64');
  return {
    Layer: resource('Lambda::LayerVersion', { Content: { S3Bucket: bucket, S3Key: layerKey } }),
    Task: resource('ECS::TaskDefinition', {
      ContainerDefinitions: [{ Name: 'web', Image: `1.dkr.ecr.eu-west-1.amazonaws.com/${repository}:a` }],
      Tags: [{ Key: 'release', Value: tag }],
    }),
    Code: resource('Lambda::Function', { Role: 'arn:aws:iam::1:role/a', Code: { S3Bucket: bucket, S3Key: codeKey } }),
    Launch: resource('AutoScaling::LaunchConfiguration', {
      ImageId: 'ami-1',
      InstanceType: 't3.nano',
      UserData: script,
    }),
    Pull: resource('IAM::Policy', { PolicyName: 'pull', Roles: ['a'], PolicyDocument: { Statement } }),
  };
}

async function takenOver(): Promise<Rehearsal> {
  const stack = await Rehearsal.of(resourcesIn(CDK));
  stack.state.bootstrapStorage = { [CDK.bucket]: OURS.bucket, [CDK.repository]: OURS.repository };
  return stack;
}

const summary = (changes) => changes.map(({ action, logicalId }) => `${action} ${logicalId}`).sort();

test("assets in the CDK's storage are no change, but only in a stack that was taken over", async () => {
  const stack = await takenOver();
  expect(await stack.dryRun(resourcesIn(OURS))).toEqual([]);
  stack.state.bootstrapStorage = undefined;
  expect(summary(await stack.dryRun(resourcesIn(OURS)))).toEqual([
    'REPLACE Launch',
    'REPLACE Layer',
    'REPLACE Task',
    'UPDATE Code',
    'UPDATE Pull',
  ]);
});

test('a resource that changes moves to our storage, unless that alone would replace it', async () => {
  const stack = await takenOver();
  const next = resourcesIn(OURS, { layerKey: 'b.zip', tag: 'b', codeKey: 'b.zip' });
  expect(summary(await stack.dryRun(next))).toEqual(['REPLACE Layer', 'UPDATE Code', 'UPDATE Task']);
  const { sent } = await stack.deploy(next);

  expect(sent.Layer.properties.Content).toEqual({ S3Bucket: OURS.bucket, S3Key: 'b.zip' });
  expect([sent.Code.existing, sent.Code].map(({ properties }) => properties.Code.S3Bucket)).toEqual([
    CDK.bucket,
    OURS.bucket,
  ]);
  expect(sent.Task.properties.ContainerDefinitions[0].Image).toContain(CDK.repository);
  expect(await stack.dryRun(next)).toEqual([]);
});

test('a policy comes to cover both, and then stays as it is', async () => {
  const stack = await takenOver();
  const widening = async () => {
    const { run } = await stack.plan('deploy', resourcesIn(OURS), {});
    Object.assign(run.spec, { widensAssetPolicies: true });
    return stack.carryOut(run).calls;
  };
  expect(await widening()).toEqual(['update Pull sdk']);
  const { Resource } = stack.record('Pull').properties.PolicyDocument.Statement[0];
  expect(Resource.map((arn) => arn.split('/')[1])).toEqual([OURS.repository, CDK.repository]);
  expect(await widening()).toEqual([]);
  expect(await stack.dryRun(resourcesIn(OURS))).toEqual([]);
});
