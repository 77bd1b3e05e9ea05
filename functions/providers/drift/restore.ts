import { unlessMissing } from '../../core/aws-errors';
import { own } from '../../core/json';
import type { ProviderContext } from '../contract';

type Ask = (physicalId: string, context: ProviderContext) => Promise<string | undefined>;

/** The AWS CLI may ignore the variable, and a user of the local cloud would then call AWS. */
const awsCommand = (words: string, { environment }: ProviderContext): string =>
  `aws \${AWS_ENDPOINT_URL:+--endpoint-url=$AWS_ENDPOINT_URL} --region ${environment.region} ${words}`;

async function ofKey(KeyId: string, context: ProviderContext): Promise<string | undefined> {
  const { KMSClient, DescribeKeyCommand } = await import('@aws-sdk/client-kms');
  const { KeyMetadata } = await context.client(KMSClient).send(new DescribeKeyCommand({ KeyId }));
  if (!KeyMetadata?.KeyState?.endsWith('Deletion')) return undefined;
  // A key whose deletion is cancelled is left disabled.
  return ['cancel-key-deletion', 'enable-key']
    .map((call) => awsCommand(`kms ${call} --key-id ${KeyMetadata.KeyId}`, context))
    .join(' && ');
}

async function ofSecret(SecretId: string, context: ProviderContext): Promise<string | undefined> {
  const { SecretsManagerClient, DescribeSecretCommand } = await import('@aws-sdk/client-secrets-manager');
  const { ARN, DeletedDate } = await context.client(SecretsManagerClient).send(new DescribeSecretCommand({ SecretId }));
  return DeletedDate && awsCommand(`secretsmanager restore-secret --secret-id ${ARN}`, context);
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
