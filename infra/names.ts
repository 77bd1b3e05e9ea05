import { arnOf, type Environment } from '../functions/core/environment';
import { CdkplaneError } from '../functions/core/errors';
import { assetStorageNames, type TargetRole } from '../functions/store/environments/names';

// The command line finds an installation by these names, so this file must not load the CDK.

export const DEFAULT_PREFIX = 'cdkplane';

export const TARGET_ROLES: readonly TargetRole[] = ['deploy', 'read', 'assets'];

/** A role of the control plane has this tag, whose value is the name of the target role that trusts it. */
export const TRUST_TAG = 'cdkplane:target-role';

export const RATE_SCHEDULE_NOTE =
  'A rate schedule starts gc as soon as it is created or changed. A cron schedule waits for its time.';

export interface StorageNames {
  stateBucket: string;
  workBucket: string;
  assetBucket: string;
  assetRepository: string;
  keyAlias: string;
}

export function checkPrefix(prefix: string): void {
  // A bucket name has at most 63 characters, which leaves 24 for the prefix in the region with the longest name.
  if (/^[a-z]([a-z0-9-]{0,22}[a-z0-9])?$/.test(prefix) && !/^(aws|ssm)|--/.test(prefix)) return;
  throw new CdkplaneError(
    'INVALID_INPUT',
    `prefix "${prefix}" must be 1 to 24 lower-case letters, digits and single inner hyphens. ` +
      'It must start with a letter, and not with "aws" or "ssm", which Parameter Store reserves.',
  );
}

export function storageNames(
  prefix: string,
  { account, region }: Pick<Environment, 'account' | 'region'>,
): StorageNames {
  const named = (kind: string): string => `${prefix}-${kind}-${account}-${region}`;
  const assets = assetStorageNames(prefix, { account, region });
  return {
    stateBucket: named('state'),
    workBucket: named('work'),
    assetBucket: assets.bucket,
    assetRepository: assets.repository,
    keyAlias: `alias/${prefix}-sealing`,
  };
}

export const installationParameter = (prefix: string): string => `/${prefix}/installation`;

export const functionName = (prefix: string, handler: string): string => `${prefix}-${handler}`;

export const machineArn = (prefix: string, environment: Environment, name: string): string =>
  arnOf(environment, 'states', `stateMachine:${prefix}-${name}`);

/** The CloudFormation stacks of a target: one with the account's roles, and one with each region's asset storage. */
export const targetStackNames = (prefix: string): { roles: string; storage: string } => ({
  roles: `${prefix}-target`,
  storage: `${prefix}-target-assets`,
});
