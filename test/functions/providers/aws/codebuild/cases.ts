import { BatchGetProjectsCommand, CodeBuildClient } from '@aws-sdk/client-codebuild';
import type { Case } from '../../harness/case';
import { awsError } from '../../harness/drive';
import { makeRole } from '../iam/cases';

const Environment = {
  ComputeType: 'BUILD_GENERAL1_SMALL',
  Image: 'aws/codebuild/standard:7.0',
  Type: 'LINUX_CONTAINER',
};

const source = {
  Auth: { Resource: 'arn:connection', Type: 'CODECONNECTIONS' },
  BuildSpec: 'build.yml',
  BuildStatusConfig: { Context: 'ci', TargetUrl: 'https://example.com' },
  GitCloneDepth: 1,
  GitSubmodulesConfig: { FetchSubmodules: true },
  InsecureSsl: true,
  Location: 'https://example.com/repository',
  ReportBuildStatus: true,
  SourceIdentifier: 'main',
  Type: 'GITHUB',
};

const artifacts = {
  ArtifactIdentifier: 'site',
  EncryptionDisabled: true,
  Location: 'bucket',
  Name: 'site',
  NamespaceType: 'BUILD_ID',
  OverrideArtifactName: true,
  Packaging: 'ZIP',
  Path: 'builds',
  Type: 'S3',
};

export const everything = {
  Artifacts: artifacts,
  AutoRetryLimit: 1,
  BadgeEnabled: true,
  BuildBatchConfig: {
    BatchReportMode: 'REPORT_INDIVIDUAL_BUILDS',
    CombineArtifacts: true,
    Restrictions: { ComputeTypesAllowed: ['small'], FleetsAllowed: ['fleet'], MaximumBuildsAllowed: 2 },
    ServiceRole: 'arn:role',
    TimeoutInMins: 10,
  },
  Cache: { CacheNamespace: 'shared', Location: 'bucket', Modes: ['LOCAL_SOURCE_CACHE'], Type: 'S3' },
  ConcurrentBuildLimit: 1,
  Description: 'Builds',
  EncryptionKey: 'arn:key',
  Environment: {
    ...Environment,
    Certificate: 'bucket/certificate.pem',
    DockerServer: { ComputeType: 'BUILD_GENERAL1_SMALL', SecurityGroupIds: ['sg-1'] },
    EnvironmentVariables: [{ Name: 'A', Type: 'PLAINTEXT', Value: 'b' }],
    Fleet: { FleetArn: 'arn:fleet' },
    HostKernel: 'LINUX_KERNEL_6',
    ImagePullCredentialsType: 'SERVICE_ROLE',
    PrivilegedMode: true,
    RegistryCredential: { Credential: 'arn:secret', CredentialProvider: 'SECRETS_MANAGER' },
  },
  FileSystemLocations: [{ Identifier: 'a', Location: 'fs:/', MountOptions: 'ro', MountPoint: '/mnt', Type: 'EFS' }],
  LogsConfig: {
    CloudWatchLogs: { GroupName: 'group', Status: 'ENABLED', StreamName: 'stream' },
    S3Logs: { EncryptionDisabled: true, Location: 'bucket/logs', Status: 'ENABLED' },
  },
  Name: 'declared',
  QueuedTimeoutInMinutes: 10,
  ResourceAccessRole: 'arn:role',
  SecondaryArtifacts: [artifacts],
  SecondarySources: [source],
  SecondarySourceVersions: [{ SourceIdentifier: 'main', SourceVersion: 'v1' }],
  ServiceRole: 'arn:role',
  Source: source,
  SourceVersion: 'main',
  Tags: [{ Key: 'team', Value: 'a' }],
  TimeoutInMinutes: 10,
  Triggers: {
    BuildType: 'BUILD_BATCH',
    FilterGroups: [[{ ExcludeMatchedPattern: true, Pattern: 'PUSH', Type: 'EVENT' }]],
    PullRequestBuildPolicy: { ApproverRoles: ['GITHUB_ADMIN'], RequiresCommentApproval: 'ALL_PULL_REQUESTS' },
    ScopeConfiguration: { Domain: 'example.com', Name: 'team', Scope: 'GITHUB_ORGANIZATION' },
    Webhook: true,
  },
  Visibility: 'PUBLIC_READ',
  VpcConfig: { SecurityGroupIds: ['sg-1'], Subnets: ['subnet-1'], VpcId: 'vpc-1' },
};

const project: Case = {
  type: 'AWS::CodeBuild::Project',
  async arrange(world) {
    const { name, client } = world;
    const ServiceRole = await makeRole(world, name, 'codebuild.amazonaws.com');
    await world.make('AWS::S3::Bucket', { BucketName: name });
    const building = (buildspec: string) => ({
      properties: {
        Name: name,
        Artifacts: { Type: 'NO_ARTIFACTS' },
        Environment,
        ServiceRole,
        Source: { Type: 'S3', Location: `${name}/source.zip`, BuildSpec: buildspec },
      },
      live: { name, source: { type: 'S3', buildspec }, environment: { computeType: Environment.ComputeType } },
    });
    return {
      async observe() {
        const { projects = [] } = await client(CodeBuildClient).send(new BatchGetProjectsCommand({ names: [name] }));
        return projects[0];
      },
      created: building('first.yml'),
      updated: {
        properties: { ...building('second.yml').properties, TimeoutInMinutes: '10' },
        live: { ...building('second.yml').live, timeoutInMinutes: 10 },
      },
      reduced: { properties: building('second.yml').properties, live: { timeoutInMinutes: 60 } },
      variants: [everything],
      offlineReplies: { UpdateWebhook: () => Promise.reject(awsError('ResourceNotFoundException')) },
    };
  },
};

export const cases = [project];
