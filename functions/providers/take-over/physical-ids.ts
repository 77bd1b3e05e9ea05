import { arnOf } from '../../core/environment';
import { isObject, type JsonObject, own } from '../../core/json';
import { aclEntryKey } from '../../resource-types/claims/ec2';
import { zoneGiver } from '../../resource-types/claims/route53';
import type { Existing, ProviderContext } from '../contract';
import { flag, integer, text, texts } from '../kit/values';

// CloudFormation's physical id is a resource's `Ref`. For most types that is our id too, and this file has the others.
// Some were once given a made-up name, which old stacks still have. So an id is built from properties wherever it can be.

/** `undefined` if AWS has nothing that fits. */
type Conversion = (deployed: Existing, context: ProviderContext) => string | undefined | Promise<string | undefined>;

const textAt = (properties: JsonObject, name: string): string | undefined => text.safeParse(own(properties, name)).data;

const joined =
  (...names: string[]): Conversion =>
  ({ properties }) => {
    const parts = names.map((name) => textAt(properties, name));
    return parts.includes(undefined) ? undefined : parts.join('|');
  };

const lastPart = (id: string, separator: string): string => id.slice(id.lastIndexOf(separator) + 1);

/** Only the types that look their id up load an SDK client. */
const lookups = () => import('./ec2-lookups');

async function zoneOf({ HostedZoneId, HostedZoneName }: JsonObject, context: ProviderContext): Promise<string> {
  const { zoneIdOf } = await import('../aws/route53/records');
  return zoneIdOf(context, {
    HostedZoneId: text.safeParse(HostedZoneId).data,
    HostedZoneName: text.safeParse(HostedZoneName).data,
  });
}

const CONVERSIONS: Record<string, Conversion> = {
  'AWS::ApiGateway::Account': () => 'ApiGatewayAccount',
  'AWS::ApiGateway::Method': joined('RestApiId', 'ResourceId', 'HttpMethod'),
  'AWS::AppSync::ApiKey': ({ physicalId, properties }) => `${textAt(properties, 'ApiId')}|${lastPart(physicalId, '/')}`,
  'AWS::AppSync::GraphQLSchema': joined('ApiId'),
  'AWS::EC2::EIP': async ({ physicalId }, context) => (await lookups()).addressId(context, physicalId),
  'AWS::EC2::NetworkAclEntry': ({ properties: { NetworkAclId, RuleNumber, Egress = false } }) =>
    aclEntryKey(text.parse(NetworkAclId), integer.parse(RuleNumber), flag.parse(Egress)),
  'AWS::EC2::Route': ({ properties }) => {
    const { RouteTableId, DestinationCidrBlock, DestinationIpv6CidrBlock, DestinationPrefixListId } = properties;
    return `${RouteTableId}|${DestinationCidrBlock ?? DestinationIpv6CidrBlock ?? DestinationPrefixListId}`;
  },
  'AWS::EC2::SecurityGroup': async ({ physicalId }, context) => (await lookups()).groupId(context, physicalId),
  'AWS::EC2::SecurityGroupEgress': async (deployed, context) => (await lookups()).ruleId(context, deployed, 'egress'),
  'AWS::EC2::SecurityGroupIngress': ({ properties: { GroupId, IpProtocol, FromPort = -1, ToPort = -1 } }) =>
    [GroupId, IpProtocol, FromPort, ToPort].join('|'),
  'AWS::EC2::VPCGatewayAttachment': joined('InternetGatewayId', 'VpcId'),
  'AWS::Events::Rule': ({ physicalId, properties }, { environment }) => {
    if (physicalId.startsWith('arn:') && !physicalId.includes('|')) return physicalId;
    const [bus = 'default', name] = [textAt(properties, 'EventBusName'), lastPart(physicalId, '|')];
    const [, account = arnOf(environment, 'events', ''), busName = bus] = /^(arn:.*?:)event-bus\/(.+)$/.exec(bus) ?? [];
    return `${account}rule/${busName === 'default' ? '' : `${busName}/`}${name}`;
  },
  'AWS::Glue::Table': ({ physicalId, properties }) =>
    `${textAt(properties, 'DatabaseName')}|${lastPart(physicalId, '|')}`,
  'AWS::IAM::Policy': joined('PolicyName'),
  'AWS::Lambda::EventInvokeConfig': joined('FunctionName', 'Qualifier'),
  // CloudFormation's id is the statement's too.
  'AWS::Lambda::Permission': ({ physicalId }) => lastPart(physicalId, '|'),
  'AWS::Route53::RecordSet': async ({ properties }, context) =>
    [await zoneOf(properties, context), properties.Name, properties.Type].join('|'),
  'AWS::Route53::RecordSetGroup': async ({ physicalId, properties }, context) => {
    const records = Array.isArray(properties.RecordSets) ? properties.RecordSets.filter(isObject) : [];
    const inOwnZone = records.find(({ HostedZoneId, HostedZoneName }) => HostedZoneId || HostedZoneName);
    return `${await zoneOf(zoneGiver(properties, inOwnZone ?? properties), context)}|${physicalId}`;
  },
  'AWS::S3::BucketPolicy': joined('Bucket'),
  'AWS::SNS::TopicPolicy': ({ properties }) => texts.parse(properties.Topics).join(','),
  'AWS::SQS::QueuePolicy': ({ properties }) => texts.parse(properties.Queues)[0],
};

export const usesCloudFormationsId = (type: string): boolean => !Object.hasOwn(CONVERSIONS, type);

export const notFoundUnder = (physicalId: string, address: string): string =>
  `AWS has nothing under the id ${physicalId}. If it has another id, pass --import '${address}=ID'. ` +
  `If it was deleted by hand, pass --import '${address}=${physicalId}' to record it all the same.`;

/** The id under which the type's SDK provider knows a resource. `deployed` has CloudFormation's. */
export async function sdkIdOf(deployed: Existing, context: ProviderContext): Promise<string | undefined> {
  const convert = own(CONVERSIONS, context.resourceType);
  return convert ? convert(deployed, context) : deployed.physicalId;
}
