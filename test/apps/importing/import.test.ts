import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { useCloud } from '../../support/cloud';
import { useAssemblies } from '../command-line';

const local = useCloud();
const { cdkplane } = useAssemblies('importing/app.ts');

test('a table and a bucket keep their data through a failed import, an import, a revert and state rm', async () => {
  const [dynamo, s3, lambda] = [local.client(DynamoDB), local.client(S3), local.client(Lambda)];
  await dynamo.createTable({
    TableName: 'orders',
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
  });
  await dynamo.putItem({ TableName: 'orders', Item: { id: { S: 'one' } } });
  await s3.createBucket({ Bucket: 'files' });
  await s3.putObject({ Bucket: 'files', Key: 'a', Body: 'a' });
  // A bucket that an earlier CDK stack retained has the tag that lets the CDK's handler empty it.
  const TagSet = [{ Key: 'aws-cdk:auto-delete-objects', Value: 'true' }];
  await s3.putBucketTagging({ Bucket: 'files', Tagging: { TagSet } });
  const data = async () => [
    (await dynamo.scan({ TableName: 'orders' })).Count,
    (await s3.listObjectsV2({ Bucket: 'files' })).KeyCount,
  ];
  const imports = '--import Shop/Orders=orders --import Shop/Files=s3://files';

  const { stdout } = await cdkplane(`diff --app ./good ${imports}`);
  expect(stdout).toMatch(/\[<-\] Orders .*\[imported from orders\]\n +TimeToLiveSpecification/);

  expect((await cdkplane(`deploy --app ./broken ${imports}`, 1)).stderr).toContain('rolled back');
  expect(await data()).toEqual([1, 1]);

  expect((await cdkplane(`deploy --app ./good ${imports}`)).stdout).toContain('2 imported');
  expect((await cdkplane(`deploy --app ./good ${imports}`)).stdout).toContain('Shop: no changes');

  const { Functions } = await lambda.listFunctions({});
  const { FunctionName } = Functions.find(({ Environment }) => Environment?.Variables.TABLE === 'orders');
  await lambda.deleteFunction({ FunctionName });
  await s3.deleteBucketTagging({ Bucket: 'files' });
  expect((await cdkplane('diff --app ./good --revert-drift')).stdout).toContain('Shop: 1 to create, 1 to update');
  await cdkplane('deploy --app ./good --revert-drift');
  expect((await s3.getBucketTagging({ Bucket: 'files' })).TagSet).toEqual(TagSet);

  expect((await cdkplane('state rm Shop Shop/Files')).stdout).toContain('2 forgotten');
  await cdkplane('destroy Shop --yes');
  expect(await data()).toEqual([1, 1]);
});
