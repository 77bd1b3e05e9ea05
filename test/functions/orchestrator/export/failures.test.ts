import { randomBytes } from 'node:crypto';
import {
  CloudFormationClient,
  DescribeStackEventsCommand,
  DescribeStacksCommand,
} from '@aws-sdk/client-cloudformation';
import { DecryptCommand, GenerateDataKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { mockClient } from 'aws-sdk-client-mock';
import { runExportTask } from '../../../../functions/orchestrator/export';
import { exportPlanFormat, exportPlanKey } from '../../../../functions/orchestrator/export/plan/model';
import { openCipher } from '../../../../functions/secrets/encryption';
import { Account } from '../../gc/support/account';

const SECRET = 'correct-horse-battery';
const runId = '20300102T030405678Z-0123abcd';

test.each(['transfer', 'restore-policies'])('a failure in %s does not repeat a NoEcho value', async (phase) => {
  const Plaintext = randomBytes(32);
  const kms = mockClient(KMSClient);
  kms.on(GenerateDataKeyCommand).resolves({ CiphertextBlob: randomBytes(8), Plaintext });
  kms.on(DecryptCommand).resolves({ Plaintext });
  const cloudFormation = mockClient(CloudFormationClient);
  cloudFormation.on(DescribeStacksCommand).resolves({ Stacks: [{ StackStatus: 'UPDATE_ROLLBACK_COMPLETE' }] });
  cloudFormation.on(DescribeStackEventsCommand).resolves({
    StackEvents: [{ ResourceStatus: 'CREATE_FAILED', ResourceStatusReason: `The handler refused ${SECRET} today` }],
  });

  const cipher = await openCipher({ region: 'us-east-1', documents: [], keyArn: 'key', durable: true });
  const parameters = { Password: cipher.encrypt(SECRET) };
  const step = { stackName: 'Shop', action: 'update', templateKey: 'k', parameters, tags: {}, adds: [] };
  const plan = { steps: [step], last: step, terminationProtection: false, resources: [], warnings: [] };
  const account = new Account();
  account.buckets.work.put(exportPlanKey(runId), exportPlanFormat.format(plan));
  const exporting = { exportId: runId, runId, stacks: [{ stackName: 'Shop', name: 'Shop' }] };
  account.putJson('cdkd/Shop/us-east-1/state.json', { exporting });

  const job = { stackName: 'Shop', runId, startedAt: 0, executionArn: 'e' };
  const next = await runExportTask(account.collector(), {}, { cursor: { job, phase, step: 0, looks: 1 } });
  expect(JSON.stringify(next)).toContain('The handler refused **** today');
});
