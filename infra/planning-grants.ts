import { HELPER_STACK_PREFIX } from '../functions/core/resource-types';
import { TRANSFORM_STACK_PREFIX } from '../functions/protocol/execution';
import { planKeys } from '../functions/store/plans';
import { inRegions, type Permissions, type Regions } from './permissions';

/** The files of a stored plan that people may read. Its other files hold templates and encrypted values. */
export const PLAN_DOCUMENTS = [planKeys.plan('*'), planKeys.applied('*')];

/** A source's URL may name a version. */
export const READ_SOURCE = ['s3:GetObject', 's3:GetObjectVersion'];

/** What `Fn::RefAll`, `Fn::ValueOf` and `Fn::ValueOfAll` read. None of these actions takes a resource. */
const RULE_LOOKUPS = [
  ...['Instances', 'KeyPairs', 'NetworkAcls', 'SecurityGroups', 'Subnets', 'Volumes', 'Vpcs'].map(
    (kind) => `ec2:Describe${kind}`,
  ),
  'route53:ListHostedZones',
];

/** An import asks whether a CloudFormation stack has the resource, and a take-over reads the stack. */
const STACK_READS = ['DescribeStackResources', 'ListStackResources', 'GetTemplate', 'GetStackPolicy', 'ListImports'];

/** Covers the values that a template can look up. Parameters are read without decryption. */
export function grantLookups(planner: Permissions, where: Regions): void {
  planner.allow(['ssm:GetParameter'], inRegions(where, 'ssm', 'parameter/*', '*'));
  planner.allow(
    [
      'cloudformation:DescribeType',
      'cloudformation:ListExports',
      'cloudformation:DescribeStacks',
      ...STACK_READS.map((action) => `cloudformation:${action}`),
      'ec2:DescribeAvailabilityZones',
      ...RULE_LOOKUPS,
    ],
    ['*'],
  );
}

/** `Fn::GetStackOutput` reads CloudFormation's stacks too, and a helper stack's output may repeat a secret. */
export function denyHelperOutputs(reader: Permissions, where: Regions): void {
  const helpers = inRegions({ ...where, regions: ['*'] }, 'cloudformation', `stack/${HELPER_STACK_PREFIX}*`);
  reader.deny(['cloudformation:DescribeStacks', 'cloudformation:GetTemplate'], helpers);
}

/** CloudFormation runs a transform with its caller's permissions. These do not allow executing the change set. */
export function grantTransforms(planner: Permissions, where: Regions): void {
  const { partition, account } = where;
  planner.allow(
    ['CreateChangeSet', 'DescribeChangeSet', 'GetTemplate', 'DeleteStack'].map((action) => `cloudformation:${action}`),
    ['stack', 'changeSet'].flatMap((kind) => inRegions(where, 'cloudformation', `${kind}/${TRANSFORM_STACK_PREFIX}*`)),
  );
  planner.allow(
    ['cloudformation:CreateChangeSet'],
    ['aws', account].flatMap((owner) => inRegions(where, 'cloudformation', 'transform/*', owner)),
  );
  planner.allow(['cloudformation:ListStacks'], ['*']);
  const throughCloudFormation = { 'ForAnyValue:StringEquals': { 'aws:CalledVia': ['cloudformation.amazonaws.com'] } };
  planner.allow(['lambda:InvokeFunction'], inRegions(where, 'lambda', 'function:*', '*'), throughCloudFormation);
  planner.allow(['ssm:GetParameters'], inRegions(where, 'ssm', 'parameter/*', '*'), throughCloudFormation);
  // The CDK's secret rotation is an application of the Serverless Application Repository, or a template of AWS's.
  planner.allow(
    ['GetApplication', 'CreateCloudFormationTemplate', 'GetCloudFormationTemplate'].map(
      (action) => `serverlessrepo:${action}`,
    ),
    [`arn:${partition}:serverlessrepo:*:*:applications/*`],
  );
  planner.allow(['s3:GetObject'], [`arn:${partition}:s3:::secrets-manager-rotation-apps-*/*`]);
}
