import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SSM } from '@aws-sdk/client-ssm';
import { unlessMissing } from '../../../functions/core/aws-errors';
import { useCloud } from '../../support/cloud';
import { useAssemblies } from '../command-line';

const local = useCloud();
const { cdkplane, deploy } = useAssemblies('drift/serverless.ts');

/** Each drifted resource by its construct's id, with its paths or its status. */
async function drifted() {
  const [{ drifted, unchecked }] = JSON.parse((await cdkplane('drift Serverless --json')).stdout).stacks;
  expect(unchecked).toEqual([]);
  return drifted
    .map(({ logicalId, status, differences }) => {
      return `${logicalId.slice(0, -8)} ${differences.map(({ path }) => path).join(' ') || status}`;
    })
    .sort();
}

test('changes by hand to a serverless app are found and reverted', async () => {
  const [dynamo, events, iam, lambda, s3, ssm] = [DynamoDB, EventBridge, IAM, Lambda, S3, SSM].map((Client) =>
    local.client(Client),
  );
  const ids = await deploy('Serverless', 'working');
  const { BucketId: Bucket, FunctionId: FunctionName, RoleId: RoleName, TableId: TableName } = ids;
  expect(await drifted()).toEqual([]);

  async function live() {
    const backups = (await dynamo.describeContinuousBackups({ TableName })).ContinuousBackupsDescription;
    return {
      mode: (await unlessMissing(ssm.getParameter({ Name: ids.ParameterId })))?.Parameter.Value,
      policies: (await iam.listRolePolicies({ RoleName })).PolicyNames.length,
      recovery: backups.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus,
      rule: (await events.describeRule({ Name: ids.RuleId })).State,
      variables: (await lambda.getFunctionConfiguration({ FunctionName })).Environment.Variables,
      versions: (await s3.getBucketVersioning({ Bucket })).Status,
    };
  }
  const declared = await live();

  const PolicyDocument = JSON.stringify({ Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] });
  await iam.putRolePolicy({ RoleName, PolicyName: 'admin', PolicyDocument });
  await ssm.deleteParameter({ Name: ids.ParameterId });
  await events.disableRule({ Name: ids.RuleId });
  await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Suspended' } });
  const PointInTimeRecoverySpecification = { PointInTimeRecoveryEnabled: false };
  await dynamo.updateContinuousBackups({ TableName, PointInTimeRecoverySpecification });
  await lambda.updateFunctionConfiguration({ FunctionName, Environment: { Variables: { TABLE: 'other' } } });
  const changed = await live();
  expect(await drifted()).toEqual([
    'Files VersioningConfiguration.Status',
    'Mode DELETED',
    'Orders Replicas.0.PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled',
    'Role Policies.1',
    'Worker Environment.Variables.TABLE',
    'Yearly State',
  ]);

  // A deploy that fails goes back to what it found.
  expect((await cdkplane('deploy Serverless --app ./broken --revert-drift', 1)).stderr).toContain('Broken');
  expect(await live()).toEqual(changed);

  await cdkplane('deploy Serverless --app ./working --revert-drift');
  expect(await live()).toEqual(declared);
  expect(await drifted()).toEqual([]);
  expect(local.cloud.denials).toEqual([]);
});
