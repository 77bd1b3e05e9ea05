import type { Environment } from '../../core/environment';

// The construct, the command line and the functions all find an environment's parts by these names.

/**
 * The roles in another account. `deploy` is for Plan and Provision, `read` for plans and drift, and `assets` for
 * publishing and gc.
 */
export type TargetRole = 'deploy' | 'read' | 'assets';

export const targetRoleName = (prefix: string, role: TargetRole): string =>
  role === 'deploy' ? `${prefix}-target` : `${prefix}-target-${role}`;

export const targetRoleArn = (
  prefix: string,
  role: TargetRole,
  { partition, account }: Pick<Environment, 'partition' | 'account'>,
): string => `arn:${partition}:iam::${account}:role/${targetRoleName(prefix, role)}`;

/** Lambda's code and images must be in the function's region, so each environment has its own asset storage. */
export const assetStorageNames = (
  prefix: string,
  { account, region }: Pick<Environment, 'account' | 'region'>,
): { bucket: string; repository: string } => ({
  bucket: `${prefix}-assets-${account}-${region}`,
  repository: `${prefix}-container-assets-${account}-${region}`,
});

/** The home account keeps cdkd's layout at the top of the state bucket. Each other account has that layout in here. */
export const ACCOUNTS_FOLDER = 'cdkplane-accounts/';

export const accountFolder = (account: string): string => `${ACCOUNTS_FOLDER}${account}/`;
