import { createHash } from 'node:crypto';
import { App, CliCredentialsStackSynthesizer, Stack, Tags } from 'aws-cdk-lib';
import { type IManagedPolicy, ManagedPolicy } from 'aws-cdk-lib/aws-iam';
import { ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import type { Construct } from 'constructs';
import type { ControlPlaneProps } from '../../infra/props';
import { ControlPlaneStack } from '../../infra/stack';
import { rulesOf } from '../shared/approval-rules';
import { bundleBucketName } from './bundle-bucket';
import { type InstallRecord, RECORD_KEY } from './record';
import { NONE } from './settings';
import type { Site } from './site';

function propsOf(scope: Construct, prefix: string, { settings, existing }: InstallRecord): ControlPlaneProps {
  const { permissionsBoundary = NONE, gcSchedule, driftSchedule = NONE } = settings;
  const policy = (id: string, arn: string): IManagedPolicy => ManagedPolicy.fromManagedPolicyArn(scope, id, arn);
  const schedule = gcSchedule === undefined ? undefined : ScheduleExpression.expression(gcSchedule);
  return {
    prefix,
    stateBucketName: existing.stateBucket,
    statePrefix: settings.statePrefix,
    environments: settings.environment,
    workBucketName: existing.workBucket,
    assetBucketName: existing.assetBucket,
    assetRepositoryName: existing.assetRepository,
    sealingKeyArn: existing.sealingKey,
    provisioningPolicies: settings.provisioningPolicy?.map((arn, index) => policy(`Policy${index}`, arn)),
    permissionsBoundary: permissionsBoundary === NONE ? undefined : policy('Boundary', permissionsBoundary),
    gc: {
      schedule: gcSchedule !== NONE && schedule,
      olderThan: settings.gcOlderThan,
      dryRun: settings.gcDryRun,
      keepReleases: settings.gcKeepReleases,
    },
    drift: { schedule: driftSchedule === NONE ? undefined : ScheduleExpression.expression(driftSchedule) },
    readPolicies: settings.readPolicy?.filter((arn) => arn !== NONE).map((arn, index) => policy(`Read${index}`, arn)),
    requireApproval: rulesOf(settings.requireApproval),
    functionUrl: settings.functionUrl,
    logRetention: settings.logRetentionDays,
    sliceSeconds: settings.sliceSeconds,
  };
}

/** Returns the CDK app that `install` deploys. It uses the caller's own credentials, and no bootstrap roles. */
export function installerApp(site: Site, record: InstallRecord, outdir: string | undefined): App {
  const app = new App({ outdir, analyticsReporting: false });
  const env = { account: site.environment.account, region: site.environment.region };
  // Policy references need a scope before the real stack exists. This stack is never synthesized.
  const references = new Stack(new App({ autoSynth: false, outdir }), 'References', { env });
  const stack = new ControlPlaneStack(app, site.prefix, {
    env,
    synthesizer: new CliCredentialsStackSynthesizer({ fileAssetsBucketName: bundleBucketName(site) }),
    plane: propsOf(references, site.prefix, record),
  });
  stack.addMetadata(RECORD_KEY, record);
  // CloudFormation ignores an update that changes only the metadata, so the record's digest is a tag on one resource.
  const digest = createHash('sha256').update(JSON.stringify(record)).digest('hex');
  Tags.of(stack).add(RECORD_KEY, digest, { includeResourceTypes: ['AWS::SSM::Parameter'] });
  return app;
}
