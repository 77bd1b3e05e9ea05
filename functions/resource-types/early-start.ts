import { type JsonObject, own } from '../core/json';

// A type is listed only if AWS accepts its create while what it refers to is not yet stable, and if creating it runs no
// code. docs/reference/layers.md gives the sources.

/** Lets a new resource be created before all that it depends on is stable. */
export interface EarlyStart {
  /** The property that names its parent. A parent that exists may be serving, so this deploy must have created it. */
  parent?: string;
}

const EARLY_STARTS: Record<string, EarlyStart> = {
  'AWS::ApiGateway::Deployment': { parent: 'RestApiId' },
  'AWS::ApiGateway::Method': { parent: 'RestApiId' },
  'AWS::ApiGateway::Stage': { parent: 'RestApiId' },
  'AWS::ApiGatewayV2::Integration': {},
  'AWS::ApiGatewayV2::Route': { parent: 'ApiId' },
  'AWS::ApiGatewayV2::Stage': { parent: 'ApiId' },
  'AWS::CloudFront::Distribution': {},
  'AWS::EC2::SecurityGroup': {},
  'AWS::EC2::SecurityGroupEgress': { parent: 'GroupId' },
  'AWS::EC2::SecurityGroupIngress': { parent: 'GroupId' },
  'AWS::ECS::TaskDefinition': {},
  'AWS::ElasticLoadBalancingV2::Listener': { parent: 'LoadBalancerArn' },
  'AWS::ElasticLoadBalancingV2::ListenerRule': { parent: 'ListenerArn' },
  'AWS::IAM::Policy': { parent: 'Roles' },
  'AWS::IAM::Role': {},
  'AWS::Lambda::Function': {},
  'AWS::Lambda::Permission': { parent: 'FunctionName' },
  'AWS::Lambda::Url': { parent: 'TargetFunctionArn' },
  'AWS::RDS::DBInstance': { parent: 'DBClusterIdentifier' },
  'AWS::Route53::RecordSet': { parent: 'HostedZoneId' },
  'AWS::S3::BucketPolicy': { parent: 'Bucket' },
};

export const earlyStartOf = (type: string): EarlyStart | undefined => own(EARLY_STARTS, type);

/**
 * Whether it only gives a subnet its way out. The CDK makes all parts of a function in a VPC depend on these, though
 * only running code needs them.
 */
export function isOutboundRouting(type: string, properties: JsonObject): boolean {
  if (type === 'AWS::EC2::Route') return properties.NatGatewayId !== undefined;
  return type === 'AWS::EC2::SubnetRouteTableAssociation';
}
