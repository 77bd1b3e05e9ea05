import { unlessMissing } from '../../core/aws-errors';
import { own } from '../../core/json';
import type { ProviderContext } from '../contract';

type LookUp = (name: string, context: ProviderContext) => Promise<string | undefined>;

/** For the types whose physical id does not follow from their name. Each loads only its own client. */
const LOOK_UPS: Record<string, LookUp> = {
  async 'AWS::ElasticLoadBalancingV2::LoadBalancer'(name, context) {
    const sdk = await import('@aws-sdk/client-elastic-load-balancing-v2');
    const command = new sdk.DescribeLoadBalancersCommand({ Names: [name] });
    return (await context.client(sdk.ElasticLoadBalancingV2Client).send(command)).LoadBalancers?.[0]?.LoadBalancerArn;
  },
  async 'AWS::ElasticLoadBalancingV2::TargetGroup'(name, context) {
    const sdk = await import('@aws-sdk/client-elastic-load-balancing-v2');
    const command = new sdk.DescribeTargetGroupsCommand({ Names: [name] });
    return (await context.client(sdk.ElasticLoadBalancingV2Client).send(command)).TargetGroups?.[0]?.TargetGroupArn;
  },
  async 'AWS::KMS::Key'(KeyId, context) {
    const { KMSClient, DescribeKeyCommand } = await import('@aws-sdk/client-kms');
    return (await context.client(KMSClient).send(new DescribeKeyCommand({ KeyId }))).KeyMetadata?.KeyId;
  },
  async 'AWS::SecretsManager::Secret'(SecretId, context) {
    const { SecretsManagerClient, DescribeSecretCommand } = await import('@aws-sdk/client-secrets-manager');
    return (await context.client(SecretsManagerClient).send(new DescribeSecretCommand({ SecretId }))).ARN;
  },
  // The SDK sends a request to the host of its queue's URL, so only a URL that SQS gave is ever used.
  async 'AWS::SQS::Queue'(QueueName, context) {
    const { SQSClient, GetQueueUrlCommand } = await import('@aws-sdk/client-sqs');
    return (await context.client(SQSClient).send(new GetQueueUrlCommand({ QueueName }))).QueueUrl;
  },
};

/** The physical id of the resource that has this name, or `undefined` if there is none. */
export async function lookUpId(name: string, context: ProviderContext): Promise<string | undefined> {
  const lookUp = own(LOOK_UPS, context.resourceType);
  return lookUp ? unlessMissing(lookUp(name, context)) : name;
}
