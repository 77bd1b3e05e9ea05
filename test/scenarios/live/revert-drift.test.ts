import { CancelKeyDeletionCommand, EnableKeyCommand, KMSClient, ScheduleKeyDeletionCommand } from '@aws-sdk/client-kms';
import {
  GetFunctionConfigurationCommand,
  LambdaClient,
  UpdateFunctionConfigurationCommand,
} from '@aws-sdk/client-lambda';
import { DeleteSecretCommand, RestoreSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import {
  DeleteQueueCommand,
  GetQueueAttributesCommand,
  SetQueueAttributesCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { failing, inlineHandler, parameter, queue, ref, resource, stacksIn } from '../../support/stacks';

const local = useCloud();
const { deploy, deployed, state } = stacksIn(local);

const sqs = () => local.client(SQSClient);
const setTimeoutOf = (QueueUrl: string, VisibilityTimeout: string) =>
  sqs().send(new SetQueueAttributesCommand({ QueueUrl, Attributes: { VisibilityTimeout } }));
const timeoutOf = async (QueueUrl: string) =>
  (await sqs().send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }))).Attributes.VisibilityTimeout;
const idOf = async (stackName: string, logicalId: string) => (await state(stackName)).resources[logicalId].physicalId;
const revertDrift = true;

test('what was changed is put back, and what was deleted is made again for its dependents', async () => {
  const resources = {
    Jobs: queue({ VisibilityTimeout: 60 }),
    Lost: queue(),
    Named: queue({ QueueName: 'named' }),
    Pointer: parameter(ref('Lost'), { Name: '/pointer' }),
  };
  const exporting = { Outputs: { Url: { Value: ref('Named'), Export: { Name: 'named-url' } } } };
  await deployed('Shop', resources, {}, exporting);
  await deployed('Reader', { Copy: parameter({ 'Fn::ImportValue': 'named-url' }) });
  const [jobs, lost, named] = await Promise.all(['Jobs', 'Lost', 'Named'].map((id) => idOf('Shop', id)));
  await setTimeoutOf(jobs, '5');
  for (const QueueUrl of [lost, named]) await sqs().send(new DeleteQueueCommand({ QueueUrl }));

  const { changes } = await deployed('Shop', resources, { revertDrift, dryRun: true }, exporting);
  expect(changes).toMatchObject([
    { action: 'UPDATE', note: 'reverts drift', properties: [{ path: 'VisibilityTimeout', before: 5, after: 60 }] },
    { action: 'CREATE', logicalId: 'Lost', note: 'reverts drift: it was deleted' },
    { action: 'CREATE', logicalId: 'Named' },
    { action: 'UPDATE', logicalId: 'Pointer' },
  ]);

  await deployed('Shop', resources, { revertDrift }, exporting);
  const { Parameter } = await local.client(SSMClient).send(new GetParameterCommand({ Name: '/pointer' }));
  expect(Parameter.Value).not.toBe(lost);
  expect(await Promise.all([jobs, Parameter.Value, named].map(timeoutOf))).toEqual(['60', '30', '30']);
  expect((await deployed('Shop', resources, { revertDrift, dryRun: true }, exporting)).changes).toEqual([]);
});

test('a failed revert returns to what was live, never writes a mask, and leaves the drift visible', async () => {
  const resources = {
    Jobs: queue({ VisibilityTimeout: 60 }),
    ...inlineHandler('exports.handler = () => {}', { Environment: { Variables: { API_TOKEN: 'declared' } } }),
  };
  await deployed('Failing', resources);
  const [before, jobs] = [(await state('Failing')).resources, await idOf('Failing', 'Jobs')];
  const lambda = local.client(LambdaClient);
  await setTimeoutOf(jobs, '5');
  const Environment = { Variables: { API_TOKEN: 'by-hand' } };
  await lambda.send(new UpdateFunctionConfigurationCommand({ FunctionName: 'handler', Timeout: 9, Environment }));

  const failed = await deploy('Failing', { ...resources, Bad: failing('Jobs', 'Handler') }, { revertDrift });
  expect(failed).toMatchObject({ error: 'RESOURCE_FAILED', cause: expect.stringContaining('rolled back') });
  expect(await timeoutOf(jobs)).toBe('5');
  expect(await lambda.send(new GetFunctionConfigurationCommand({ FunctionName: 'handler' }))).toMatchObject({
    Timeout: 9,
    Environment: { Variables: { API_TOKEN: 'declared' } },
  });
  const after = (await state('Failing')).resources;
  expect([after.Jobs.properties, after.Handler.properties]).toEqual([
    before.Jobs.properties,
    before.Handler.properties,
  ]);

  // The same holds when the journal is read by a later run.
  await lambda.send(new UpdateFunctionConfigurationCommand({ FunctionName: 'handler', Environment }));
  await deploy('Failing', { ...resources, Bad: failing('Jobs', 'Handler') }, { revertDrift, noRollback: true });
  expect(await timeoutOf(jobs)).toBe('60');
  expect((await local.run('rollback', { stackName: 'Failing' })).status).toBe('SUCCEEDED');
  expect(await lambda.send(new GetFunctionConfigurationCommand({ FunctionName: 'handler' }))).toMatchObject({
    Timeout: 9,
    Environment: { Variables: { API_TOKEN: 'declared' } },
  });

  const { warnings, counts } = await deployed('Failing', resources, { revertDrift });
  expect([counts.updated, await timeoutOf(jobs)]).toEqual([2, '60']);
  expect(warnings).toEqual([expect.stringContaining('Handler.Code')]);
});

test('a key or a secret that can still be restored is replaced only on request', async () => {
  const resources = {
    Key: resource('KMS::Key', { Description: 'orders' }),
    Password: resource('SecretsManager::Secret', { GenerateSecretString: {} }),
  };
  await deployed('Vault', resources);
  const [kms, secrets] = [local.client(KMSClient), local.client(SecretsManagerClient)];
  const ids = () => Promise.all([idOf('Vault', 'Key'), idOf('Vault', 'Password')]);
  const [KeyId, SecretId] = await ids();
  const schedule = async () => {
    await kms.send(new ScheduleKeyDeletionCommand({ KeyId, PendingWindowInDays: 7 }));
    await secrets.send(new DeleteSecretCommand({ SecretId, RecoveryWindowInDays: 7 }));
  };
  await schedule();

  const aws = 'aws ${AWS_ENDPOINT_URL:+--endpoint-url=$AWS_ENDPOINT_URL} --region us-east-1';
  const commands = [
    `${aws} kms cancel-key-deletion --key-id ${KeyId} && ${aws} kms enable-key --key-id ${KeyId}`,
    `${aws} secretsmanager restore-secret --secret-id ${SecretId}`,
  ];
  const { output } = await local.run('drift', { stackName: 'Vault' });
  expect(output.stacks[0].drifted).toMatchObject(
    commands.map((restoreCommand) => ({ status: 'DELETED', restoreCommand })),
  );
  const lines = (await captureCli(['drift', 'Vault'])).stdout.split('\n').map((line) => line.trim());
  expect(lines).toEqual(expect.arrayContaining(commands));
  const refused = await deploy('Vault', resources, { revertDrift });
  expect(refused.error).toBe('STATEFUL_REPLACE_BLOCKED');
  for (const command of commands) expect(refused.cause).toContain(command);
  const imported = await deploy('Other', { Key: resources.Key }, { import: { Key: KeyId } });
  expect(imported).toMatchObject({ error: 'IMPORT_FAILED', cause: expect.stringContaining(commands[0]) });

  await kms.send(new CancelKeyDeletionCommand({ KeyId }));
  await kms.send(new EnableKeyCommand({ KeyId }));
  await secrets.send(new RestoreSecretCommand({ SecretId }));
  expect((await deployed('Vault', resources, { revertDrift, dryRun: true })).changes).toEqual([]);

  await schedule();
  await deployed('Vault', resources, { revertDrift, recreate: ['Vault:Key', 'Vault:Password'] });
  expect((await ids()).filter((id) => id === KeyId || id === SecretId)).toEqual([]);
});
