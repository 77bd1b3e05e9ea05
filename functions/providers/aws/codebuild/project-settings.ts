import type {
  ArtifactNamespace,
  ArtifactPackaging,
  ArtifactsType,
  BatchReportModeType,
  CacheMode,
  CacheType,
  ComputeType,
  CredentialProviderType,
  EnvironmentType,
  EnvironmentVariableType,
  FileSystemType,
  HostKernel,
  ImagePullCredentialsType,
  LogsConfigStatusType,
  Project,
  ProjectArtifacts,
  ProjectSource,
  SourceAuthType,
  SourceType,
} from '@aws-sdk/client-codebuild';
import * as z from 'zod';
import { type LiveProperties, UNCOMPARED } from '../../contract';
import type { PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { asDeclared, comparedIf, keyAsDeclared } from '../../kit/spelling';
import { choice, flag, integer, tagList, text, texts } from '../../kit/values';

const source = z
  .object({
    Auth: z.object({ Resource: text.optional(), Type: choice<SourceAuthType>() }),
    BuildSpec: text,
    BuildStatusConfig: z.object({ Context: text, TargetUrl: text }).partial(),
    GitCloneDepth: integer,
    GitSubmodulesConfig: z.object({ FetchSubmodules: flag }),
    InsecureSsl: flag,
    Location: text,
    ReportBuildStatus: flag,
    SourceIdentifier: text,
  })
  .partial()
  .extend({ Type: choice<SourceType>() })
  .transform(({ BuildSpec, ...rest }) => ({ ...rest, Buildspec: BuildSpec }));

const artifacts = z
  .object({
    ArtifactIdentifier: text,
    EncryptionDisabled: flag,
    Location: text,
    Name: text,
    NamespaceType: choice<ArtifactNamespace>(),
    OverrideArtifactName: flag,
    Packaging: choice<ArtifactPackaging>(),
    Path: text,
  })
  .partial()
  .extend({ Type: choice<ArtifactsType>() });

const environment = z
  .object({
    Certificate: text,
    DockerServer: z.object({ ComputeType: choice<ComputeType>(), SecurityGroupIds: texts.optional() }),
    EnvironmentVariables: z.array(
      z.object({ Name: text, Type: choice<EnvironmentVariableType>().optional(), Value: text }),
    ),
    Fleet: z.object({ FleetArn: text.optional() }),
    HostKernel: choice<HostKernel>(),
    ImagePullCredentialsType: choice<ImagePullCredentialsType>(),
    PrivilegedMode: flag,
    RegistryCredential: z.object({ Credential: text, CredentialProvider: choice<CredentialProviderType>() }),
  })
  .partial()
  .extend({ ComputeType: choice<ComputeType>(), Image: text, Type: choice<EnvironmentType>() });

const batch = z
  .object({
    BatchReportMode: choice<BatchReportModeType>(),
    CombineArtifacts: flag,
    Restrictions: z
      .object({ ComputeTypesAllowed: texts, FleetsAllowed: texts, MaximumBuildsAllowed: integer })
      .partial(),
    ServiceRole: text,
    TimeoutInMins: integer,
  })
  .partial();

const cache = z
  .object({ CacheNamespace: text, Location: text, Modes: z.array(choice<CacheMode>()) })
  .partial()
  .extend({ Type: choice<CacheType>() });

const fileSystem = z.object({
  Identifier: text,
  Location: text,
  MountOptions: text.optional(),
  MountPoint: text,
  Type: choice<FileSystemType>(),
});

const logStatus = choice<LogsConfigStatusType>();

const logs = z.object({
  CloudWatchLogs: z
    .object({ GroupName: text.optional(), Status: logStatus, StreamName: text.optional() })
    .default({ Status: 'ENABLED' }),
  S3Logs: z
    .object({ EncryptionDisabled: flag.optional(), Location: text.optional(), Status: logStatus })
    .default({ Status: 'DISABLED' }),
});

/** The properties that `CreateProject` and `UpdateProject` take. */
export const settings = {
  Artifacts: artifacts,
  AutoRetryLimit: integer.optional(),
  BadgeEnabled: flag.optional(),
  BuildBatchConfig: batch.optional(),
  Cache: cache.optional(),
  ConcurrentBuildLimit: integer.optional(),
  Description: text.optional(),
  EncryptionKey: text.optional(),
  Environment: environment,
  FileSystemLocations: z.array(fileSystem).optional(),
  LogsConfig: logs.optional(),
  QueuedTimeoutInMinutes: integer.optional(),
  SecondaryArtifacts: z.array(artifacts).optional(),
  SecondarySources: z.array(source).optional(),
  SecondarySourceVersions: z.array(z.object({ SourceIdentifier: text, SourceVersion: text.default('') })).optional(),
  ServiceRole: text,
  Source: source,
  SourceVersion: text.optional(),
  Tags: tagList.optional(),
  TimeoutInMinutes: integer.optional(),
  VpcConfig: z.object({ SecurityGroupIds: texts, Subnets: texts, VpcId: text }).partial().optional(),
};

function liveArtifacts(live: ProjectArtifacts = { type: undefined }): LiveProperties {
  // Only an output to S3 has these.
  const ignored = ['Location', 'Name', 'NamespaceType', 'Packaging', 'Path'].map((name) => [name, UNCOMPARED]);
  return { ...inShapeOf(artifacts.shape, live), ...(live.type !== 'S3' && Object.fromEntries(ignored)) };
}

function liveSource(live: ProjectSource = { type: undefined }): LiveProperties {
  const Location = comparedIf(live.type !== 'CODEPIPELINE' && live.type !== 'NO_SOURCE', live.location);
  return { GitCloneDepth: 0, ...inShapeOf(source.in.shape, live), Location };
}

export const liveSettings = (live: Project, declared: Partial<PropertiesOf<typeof settings>>): LiveProperties => ({
  AutoRetryLimit: 0,
  ...inShapeOf(settings, live),
  Artifacts: liveArtifacts(live.artifacts),
  BadgeEnabled: live.badge?.badgeEnabled,
  Cache: live.cache && {
    ...inShapeOf(cache.shape, live.cache),
    Location: comparedIf(live.cache.type === 'S3', live.cache.location),
  },
  EncryptionKey: keyAsDeclared(declared.EncryptionKey, live.encryptionKey),
  SecondaryArtifacts: live.secondaryArtifacts?.map(liveArtifacts),
  SecondarySources: live.secondarySources?.map(liveSource),
  ServiceRole: asDeclared(declared.ServiceRole, live.serviceRole),
  Source: liveSource(live.source),
});
