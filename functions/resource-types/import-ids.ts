import { arnOf, type Environment } from '../core/environment';
import { type JsonObject, own } from '../core/json';
import { holdsUnknown } from '../core/unknown';
import { holdsSecret } from '../secrets/tokens';
import { FOLDS_CASE } from './names/rules';
import type { ResourceTypeInfo } from './type-info';

// People know a resource by its name, its ARN or its URL. A record has one of these as its physical id, and `Ref` is
// made from that, so any other must be converted even where AWS would accept it.

/** A physical id, or with `lookUp` a name by which AWS can give one. */
export interface ImportId {
  id: string;
  lookUp?: true;
}

const shortType = (type: string): string => type.replace(/^AWS::/, '');

/** For types whose id is a part of their ARN. Each pattern is for what follows the account. */
const ID_IN_ARN: Record<string, RegExp> = {
  'ApiGateway::RestApi': /^\/restapis\/([^/]+)$/,
  'ApiGatewayV2::Api': /^\/apis\/([^/]+)$/,
  'CloudFront::Distribution': /^distribution\/(.+)$/,
  'CloudWatch::Alarm': /^alarm:(.+)$/,
  'CodeBuild::Project': /^project\/(.+)$/,
  'Cognito::UserPool': /^userpool\/(.+)$/,
  'DynamoDB::GlobalTable': /^table\/([^/]+)$/,
  'DynamoDB::Table': /^table\/([^/]+)$/,
  'EC2::InternetGateway': /^internet-gateway\/(.+)$/,
  'EC2::NatGateway': /^natgateway\/(.+)$/,
  'EC2::RouteTable': /^route-table\/(.+)$/,
  'EC2::SecurityGroup': /^security-group\/(.+)$/,
  'EC2::Subnet': /^subnet\/(.+)$/,
  'EC2::VPC': /^vpc\/(.+)$/,
  'ECR::Repository': /^repository\/(.+)$/,
  'ECS::Cluster': /^cluster\/(.+)$/,
  'EFS::FileSystem': /^file-system\/(.+)$/,
  'Events::EventBus': /^event-bus\/(.+)$/,
  'IAM::Group': /^group\/(?:.*\/)?([^/]+)$/,
  'IAM::InstanceProfile': /^instance-profile\/(?:.*\/)?([^/]+)$/,
  'IAM::Role': /^role\/(?:.*\/)?([^/]+)$/,
  'IAM::User': /^user\/(?:.*\/)?([^/]+)$/,
  'Kinesis::Stream': /^stream\/([^/]+)$/,
  'KMS::Alias': /^(alias\/.+)$/,
  'KMS::Key': /^(?:key\/|(?=alias\/))(.+)$/,
  'Lambda::Function': /^function:([^:]+)$/,
  'Logs::LogGroup': /^log-group:([^:]+)(?::\*)?$/,
  'RDS::DBCluster': /^cluster:(.+)$/,
  'RDS::DBInstance': /^db:(.+)$/,
  'RDS::DBSubnetGroup': /^subgrp:(.+)$/,
  'Route53::HostedZone': /^hostedzone\/(.+)$/,
  'S3::Bucket': /^([^/:]+)$/,
  'S3::BucketPolicy': /^([^/:]+)$/,
  'Scheduler::Schedule': /^schedule\/[^/]+\/(.+)$/,
  'SQS::Queue': /^([^/:]+)$/,
  // Only a name in a hierarchy starts with a slash.
  'SSM::Parameter': /^parameter(?:\/(?=[^/]+$))?(.+)$/,
};

/** For types whose id is an ARN that follows from their name. */
const ARN_FROM_NAME: Record<string, (name: string, environment: Environment, properties: JsonObject) => string> = {
  'Events::Rule': (name, environment, { EventBusName = 'default' }) => {
    const bus = String(EventBusName).replace(/^arn:.*?:event-bus\//, '');
    return arnOf(environment, 'events', bus === 'default' ? `rule/${name}` : `rule/${bus}/${name}`);
  },
  'IAM::ManagedPolicy': (name, environment, { Path = '/' }) =>
    arnOf({ ...environment, region: '' }, 'iam', `policy${Path}${name}`),
  'SNS::Topic': (name, environment) => arnOf(environment, 'sns', name),
  'StepFunctions::StateMachine': (name, environment) => arnOf(environment, 'states', `stateMachine:${name}`),
};

/** What only AWS can turn into an id. A secret's ARN is often given without its random ending. */
const LOOKED_UP: Record<string, RegExp> = {
  'ElasticLoadBalancingV2::LoadBalancer': /^(?!arn:)/,
  'ElasticLoadBalancingV2::TargetGroup': /^(?!arn:)/,
  'KMS::Key': /^alias\//,
  'SecretsManager::Secret': /^/,
  'SQS::Queue': /^/,
};

/** The property that gives the id, where neither the name rule nor the primary identifier says. */
const ID_PROPERTIES: Record<string, string> = { 'IAM::Policy': 'PolicyName' };

const ARN = /^arn:[^:]+:[^:]+:(?<region>[^:]*):(?<account>[^:]*):(?<rest>.+)$/;
const QUEUE_URL = /^https?:\/\/(?:sqs\.(?<region>[^./]+)\.)?[^/]+\/(?<account>\d{12})\/(?<rest>[^/]+)\/?$/;

/** Completes "Give …" in a message. */
export function wantedIdOf({ type, primaryIdentifier, provider }: ResourceTypeInfo): string {
  const short = shortType(type);
  if (short === 'SQS::Queue') return 'its name, URL or ARN';
  if ([ID_IN_ARN, ARN_FROM_NAME, LOOKED_UP].some((table) => Object.hasOwn(table, short))) {
    return `its ${/Id$/.test(primaryIdentifier.join()) && !/Secret/.test(short) ? 'id' : 'name'} or its ARN`;
  }
  const identifier = `its ${primaryIdentifier.join('|')}`;
  return provider && primaryIdentifier.length > 1 ? `what Ref gives for it, or ${identifier}` : identifier;
}

function fromName(type: string, name: string, properties: JsonObject, environment: Environment): ImportId {
  const short = shortType(type);
  if (own(LOOKED_UP, short)?.test(name)) return { id: name, lookUp: true };
  const arn = name.startsWith('arn:') ? undefined : own(ARN_FROM_NAME, short)?.(name, environment, properties);
  return { id: arn ?? (FOLDS_CASE.test(type) ? name.toLowerCase() : name) };
}

/** The id for what a user typed, or what is wrong with that, as a clause. */
export function importIdOf(
  info: ResourceTypeInfo,
  typed: string,
  properties: JsonObject,
  environment: Environment,
): ImportId | { problem: string } {
  const { type, primaryIdentifier } = info;
  const isQueue = shortType(type) === 'SQS::Queue';
  const { region, account, rest } = (ARN.exec(typed) ?? (isQueue ? QUEUE_URL.exec(typed) : null))?.groups ?? {};
  if (rest === undefined) {
    const name = type.startsWith('AWS::S3::') ? typed.replace(/^s3:\/\/([^/]+)\/?$/, '$1') : typed;
    return fromName(type, name, properties, environment);
  }
  // Its name alone could be that of another resource here.
  if ((account && account !== environment.account) || (region && region !== environment.region)) {
    return {
      problem: `it is not in this stack's account and region, ${environment.account} and ${environment.region}`,
    };
  }
  const pattern = own(ID_IN_ARN, shortType(type));
  const isNamedOnly = pattern !== undefined || /Name$/.test(primaryIdentifier.join());
  const name = isNamedOnly ? pattern?.exec(rest)?.[1] : typed;
  if (name === undefined) return { problem: `its id cannot be told from that ARN. Give ${wantedIdOf(info)}` };
  return fromName(type, name, properties, environment);
}

/** The id of the resource that has the name which these properties declare, if they declare one that gives an id. */
export function declaredIdOf(
  { type, nameRule, primaryIdentifier, provider }: ResourceTypeInfo,
  properties: JsonObject,
  environment: Environment,
): ImportId | undefined {
  const short = shortType(type);
  const isConverted = [ARN_FROM_NAME, LOOKED_UP].some((table) => Object.hasOwn(table, short));
  const property = own(ID_PROPERTIES, short) ?? (isConverted ? nameRule?.property : undefined);
  const parts = (property === undefined ? primaryIdentifier : [property]).map((name) => own(properties, name));
  // An SDK provider has its own form for an id of several parts.
  if (parts.length === 0 || (provider && parts.length > 1)) return undefined;
  if (!parts.every((part) => typeof part === 'string' || typeof part === 'number')) return undefined;
  if (holdsUnknown([parts, properties.EventBusName, properties.Path]) || holdsSecret(parts)) return undefined;
  return fromName(type, parts.join('|'), properties, environment);
}
