import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { run } from '../../../emulator/shared/child';
import { useCloud } from '../../support/cloud';
import { cloudFormationIn } from '../../support/cloudformation';

const local = useCloud();
const cloudFormation = cloudFormationIn(local);
const folder = mkdtempSync(join(tmpdir(), 'cdkplane-export-'));
beforeAll(() => run(process.execPath, '--import', 'tsx', join(__dirname, 'app.ts'), folder));
afterAll(() => rmSync(folder, { recursive: true }));

test("the local CloudFormation deploys, updates and deletes an app with the CDK's defaults", async () => {
  await cloudFormation.bootstrap();
  const { Orders } = await cloudFormation.cdkDeploy(join(folder, 'first'), { Token: 'hunter2' });
  const ids = await cloudFormation.physicalIds('Orders');
  await local.client(S3).putObject({ Bucket: Orders.BucketName, Key: 'a', Body: 'a' });
  await cloudFormation.cdkDeploy(join(folder, 'second'));
  expect(await cloudFormation.physicalIds('Orders')).toEqual(ids);

  const { StackId } = await cloudFormation.describe('Orders');
  await cloudFormation.client().deleteStack({ StackName: StackId });
  expect(await cloudFormation.settled(StackId)).toMatchObject({ StackStatus: 'DELETE_COMPLETE' });
});
