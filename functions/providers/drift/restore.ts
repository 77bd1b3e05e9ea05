import { unlessMissing } from '../../core/aws-errors';
import { own } from '../../core/json';
import type { ProviderContext } from '../contract';

type Ask = (physicalId: string, context: ProviderContext) => Promise<string | undefined>;

async function ofKey(KeyId: string, context: ProviderContext): Promise<string | undefined> {
  const { KMSClient, DescribeKeyCommand } = await import('@aws-sdk/client-kms');
  const { KeyMetadata } = await context.client(KMSClient).send(new DescribeKeyCommand({ KeyId }));
  if (!KeyMetadata?.KeyState?.endsWith('Deletion')) return undefined;
  const key = `--region ${context.environment.region} --key-id ${KeyMetadata.KeyId}`;
  // A key whose deletion is cancelled is left disabled.
  return `aws kms cancel-key-deletion ${key} && aws kms enable-key ${key}`;
}

async function ofSecret(SecretId: string, context: ProviderContext): Promise<string | undefined> {
  const { SecretsManagerClient, DescribeSecretCommand } = await import('@aws-sdk/client-secrets-manager');
  const { ARN, DeletedDate } = await context.client(SecretsManagerClient).send(new DescribeSecretCommand({ SecretId }));
  return DeletedDate && `aws secretsmanager restore-secret --region ${context.environment.region} --secret-id ${ARN}`;
}

/** The types that AWS deletes only after a waiting period. They count as deleted on every layer meanwhile. */
const RESTORABLE: Record<string, Ask> = {
  'AWS::KMS::Key': ofKey,
  'AWS::KMS::ReplicaKey': ofKey,
  'AWS::SecretsManager::Secret': ofSecret,
};

/** The command that brings back a deleted resource, while AWS still has it. */
export async function restoreCommandOf(physicalId: string, context: ProviderContext): Promise<string | undefined> {
  const ask = own(RESTORABLE, context.resourceType);
  return ask && unlessMissing(ask(physicalId, context));
}
