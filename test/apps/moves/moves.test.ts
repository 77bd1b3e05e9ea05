import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { useCloud } from '../../support/cloud';
import { stacksIn } from '../../support/stacks';
import { useAssemblies } from '../command-line';

const local = useCloud();
const { state } = stacksIn(local);
const { cdkplane } = useAssemblies('moves/app.ts');

/** The command that a diff suggests, without the program's name. */
async function suggestedFor(release: string) {
  const { stdout } = await cdkplane(`diff --app ./${release}`);
  return /^ {2}cdkplane (deploy .*) --app \S+$/m.exec(stdout)[1];
}

test('a table and a bucket keep their data and names through a rename, an update and a move to a new stack', async () => {
  const [dynamodb, s3, lambda, iam] = [
    local.client(DynamoDB),
    local.client(S3),
    local.client(Lambda),
    local.client(IAM),
  ];
  await cdkplane('deploy --app ./first');
  const { resources } = await state('Shop');
  const idOf = (path: string) =>
    resources[Object.keys(resources).find((id) => resources[id].constructPath === path)].physicalId;
  const [TableName, Bucket, FunctionName, RoleName] = ['Orders', 'Files', 'Worker', 'Worker/ServiceRole'].map((path) =>
    idOf(`Shop/${path}/Resource`),
  );
  const Item = { id: { S: 'kept' } };
  await dynamodb.putItem({ TableName, Item });
  await s3.putObject({ Bucket, Key: 'kept', Body: '' });
  async function expectKept() {
    expect({
      tables: (await dynamodb.listTables({})).TableNames,
      items: (await dynamodb.scan({ TableName })).Items,
      objects: (await s3.listObjectsV2({ Bucket })).Contents?.map(({ Key }) => Key),
      variables: (await lambda.getFunctionConfiguration({ FunctionName })).Environment.Variables,
      policies: (await iam.listRolePolicies({ RoleName })).PolicyNames.length,
    }).toEqual({ tables: [TableName], items: [Item], objects: ['kept'], variables: { TABLE: TableName }, policies: 1 });
  }

  const rename = await suggestedFor('renamed');
  expect(rename.split(' --moves ').sort()).toEqual([
    'Shop/Files=Shop/Uploads',
    'Shop/Orders=Shop/Sales',
    'Shop/Worker=Shop/Runner',
    'deploy Shop',
  ]);
  const failed = await cdkplane(`${rename} --app ./broken`, 1);
  expect(failed.stderr).toContain('RESOURCE_FAILED Bad');
  await expectKept();
  await cdkplane(`${rename} --app ./renamed`);
  await cdkplane('diff --app ./renamed --fail');
  await expectKept();

  await cdkplane('deploy --app ./updated');
  expect((await dynamodb.describeTimeToLive({ TableName })).TimeToLiveDescription.AttributeName).toBe('expires');
  await expectKept();

  // Shop now imports from Data, so the receiver goes first, and writes to a state that the plan was made on.
  const split = (await suggestedFor('split')).replace('deploy', 'plan');
  const { planId } = JSON.parse((await cdkplane(`${split} --app ./split --json`)).stdout);
  await cdkplane(`deploy --plan ${planId}`);
  await cdkplane('diff --app ./split --fail');
  await expectKept();
  await cdkplane('destroy Shop --yes');
  expect((await dynamodb.scan({ TableName })).Items).toEqual([Item]);
  expect((await s3.getBucketPolicy({ Bucket })).Policy).toContain('s3:DeleteObject');
  await cdkplane('destroy Data --yes');
  expect((await dynamodb.listTables({})).TableNames).toEqual([]);
  await expect(s3.headBucket({ Bucket })).rejects.toMatchObject({ name: 'NotFound' });
});
