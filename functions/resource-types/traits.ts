import { type JsonObject, own } from '../core/json';
import { GROUP_UPDATE_POLICIES, ignoredInGroupPolicy } from './auto-scaling';
import type { Emptying } from './data';
import { isDeletedByImport, needsImport } from './http-api';
import type { PropertyPath } from './schema/facts';

/** What we know of a type that no schema says. It holds whichever layer provisions the resource. */
export interface TypeTraits {
  /** Whether replacing it loses data, where the service specification says otherwise. */
  stateful?: boolean;
  /**
   * What `Ref` gives instead of the identifier, where the service specification does not say. Types that are older than
   * the registry kept their `Ref`. Newer ones return the identifier, even where CloudFormation's manual says otherwise.
   */
  refIdentifier?: string[];
  /** A path that both sources call read-only, though a template sets it to name an existing resource. */
  alsoInput?: string;
  /** An attribute that no read returns. */
  givenOnlyAtCreation?: string;
  /** The types to delete before this one. AWS needs that order, and templates do not state it. */
  deletedAfter?: string[];
  /** Whether CloudFormation's default deletion policy for such a resource is Snapshot, instead of Delete. */
  snapshotsByDefault?(properties: JsonObject): boolean;
  /** The conditionally create-only paths that are create-only given these properties. */
  replacedUnder?(properties: JsonObject): PropertyPath[];
  /** The attributes of the resources that it depends on that change when it is created or deleted. */
  changesAttributesOfParent?: string[];
  /** Whether an update between these properties deletes the resources of `childType` that refer to it. */
  updateDeletes?(childType: string, previous: JsonObject, desired: JsonObject): boolean;
  /** Its delete empties the resource that its properties name. */
  emptiesOnDelete?: Emptying;
  /** Why it cannot be deleted on one layer and created on the other. */
  cannotChangeLayer?: string;
  /** Why it cannot work alone in a helper stack with these properties, and what to do instead. */
  cannotFallBack?(properties: JsonObject): string | undefined;
  /** Top-level properties that the service specification calls create-only, and that CloudFormation changes in place. */
  changesInHelperStack?: string[];
  /** Where generated names are fixed, its SDK provider makes every change in place, which a rollback can undo. */
  updatesUnderFixedName?: boolean;
  /** The entries of an `UpdatePolicy` that are carried out, by `providers/update-policies/`. */
  updatePolicies?: string[];
  /** The fields within those entries that are not carried out, dotted. */
  ignoredInUpdatePolicy?(updatePolicy: JsonObject): string[];
}

const ADDRESS_LISTS = ['Ipv6CidrBlocks', 'CidrBlockAssociations'];

const TRAITS: Record<string, TypeTraits> = {
  'AWS::ApiGateway::Deployment': { deletedAfter: ['AWS::ApiGateway::Stage'] },
  'AWS::ApiGatewayV2::Api': {
    updateDeletes: (childType, previous, desired) => isDeletedByImport(childType) && needsImport(previous, desired),
  },
  'AWS::ApiGatewayV2::Integration': { deletedAfter: ['AWS::ApiGatewayV2::Route'] },
  'AWS::ApplicationAutoScaling::ScalingPolicy': { refIdentifier: ['Arn'] },
  'AWS::AutoScaling::AutoScalingGroup': {
    updatePolicies: GROUP_UPDATE_POLICIES,
    ignoredInUpdatePolicy: ignoredInGroupPolicy,
  },
  'AWS::AutoScaling::LifecycleHook': { refIdentifier: ['LifecycleHookName'] },
  'AWS::AutoScaling::ScheduledAction': { refIdentifier: ['ScheduledActionName'] },
  'AWS::Backup::BackupSelection': { refIdentifier: ['SelectionId'] },
  'AWS::CloudFormation::Stack': { stateful: false },
  'AWS::CloudFormation::WaitCondition': {
    cannotFallBack: ({ Handle }) =>
      Handle === undefined
        ? undefined
        : 'Its Handle would receive no signal. Remove it, or wait in a custom resource instead.',
  },
  'AWS::CloudFront::Distribution': { stateful: true },
  'AWS::CodeCommit::Repository': { stateful: true },
  'AWS::DirectoryService::MicrosoftAD': { stateful: true },
  'AWS::DocDB::DBCluster': { changesInHelperStack: ['EngineVersion'] },
  'AWS::DynamoDB::GlobalTable': { cannotChangeLayer: 'has replicas in other regions that would go with it' },
  'AWS::EC2::RouteTable': { deletedAfter: ['AWS::EC2::SubnetRouteTableAssociation', 'AWS::EC2::Route'] },
  'AWS::EC2::SecurityGroup': {
    deletedAfter: ['AWS::Lambda::Function', 'AWS::EC2::SecurityGroupIngress', 'AWS::EC2::SecurityGroupEgress'],
  },
  'AWS::EC2::Subnet': {
    deletedAfter: [
      'AWS::Lambda::Function',
      'AWS::EC2::NatGateway',
      'AWS::EC2::VPCEndpoint',
      'AWS::EC2::SubnetRouteTableAssociation',
    ],
  },
  'AWS::EC2::SubnetCidrBlock': { changesAttributesOfParent: ADDRESS_LISTS },
  'AWS::EC2::VPCCidrBlock': {
    refIdentifier: ['Id'],
    deletedAfter: ['AWS::EC2::Subnet'],
    changesAttributesOfParent: ADDRESS_LISTS,
  },
  'AWS::EC2::VPCGatewayAttachment': {
    deletedAfter: [
      'AWS::EC2::NatGateway',
      'AWS::EC2::EIP',
      'AWS::EC2::EIPAssociation',
      'AWS::EC2::Route',
      'AWS::EC2::Instance',
      'AWS::ElasticLoadBalancingV2::LoadBalancer',
    ],
  },
  'AWS::ECR::Repository': { stateful: true },
  'AWS::ElasticBeanstalk::ApplicationVersion': { refIdentifier: ['Id'] },
  'AWS::ElasticBeanstalk::ConfigurationTemplate': { refIdentifier: ['TemplateName'] },
  'AWS::FraudDetector::Detector': { alsoInput: 'EventType.Arn' },
  'AWS::FSx::Volume': { stateful: true },
  'AWS::Glue::Connection': { refIdentifier: ['Name'] },
  'AWS::Glue::Database': { stateful: true },
  'AWS::Glue::Table': { stateful: true },
  'AWS::GuardDuty::Filter': { refIdentifier: ['Name'] },
  'AWS::GuardDuty::IPSet': { refIdentifier: ['Id'] },
  'AWS::GuardDuty::ThreatIntelSet': { refIdentifier: ['Id'] },
  'AWS::IAM::AccessKey': { givenOnlyAtCreation: 'SecretAccessKey' },
  'AWS::Lambda::Alias': { updatePolicies: ['CodeDeployLambdaAliasUpdate'] },
  'AWS::Lambda::Permission': { refIdentifier: ['Id'], updatesUnderFixedName: true },
  'AWS::Logs::MetricFilter': { refIdentifier: ['FilterName'] },
  'AWS::RDS::DBCluster': { snapshotsByDefault: () => true },
  'AWS::RDS::DBInstance': { snapshotsByDefault: ({ DBClusterIdentifier }) => DBClusterIdentifier === undefined },
  'AWS::SageMaker::NotebookInstance': { stateful: true },
  'AWS::ServiceDiscovery::Instance': { refIdentifier: ['InstanceId'] },
  'AWS::SES::ReceiptRule': { refIdentifier: ['RuleName'] },
  'AWS::SQS::Queue': { stateful: false },
  'AWS::SSM::Document': { replacedUnder: ({ UpdateMethod }) => (UpdateMethod === 'NewVersion' ? [] : [['Content']]) },
  'AWS::SSM::Parameter': { stateful: true },
  'Custom::ECRAutoDeleteImages': {
    emptiesOnDelete: { type: 'AWS::ECR::Repository', property: 'RepositoryName', tag: 'aws-cdk:auto-delete-images' },
  },
  'Custom::S3AutoDeleteObjects': {
    emptiesOnDelete: { type: 'AWS::S3::Bucket', property: 'BucketName', tag: 'aws-cdk:auto-delete-objects' },
  },
};

export const traitsOf = (type: string): TypeTraits => own(TRAITS, type) ?? {};
