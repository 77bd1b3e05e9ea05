import type { IManagedPolicy } from 'aws-cdk-lib/aws-iam';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import type { ApprovalRule } from '../functions/protocol/approval';

export interface GcProps {
  /**
   * The schedule on which gc runs. With `false`, it runs only when you start it.
   * A `rate` schedule also starts gc as soon as it is deployed, and a `cron` schedule does not.
   * @default daily at 03:00 UTC
   */
  readonly schedule?: ScheduleExpression | false;

  /**
   * How long a scheduled run keeps an asset after its last use: a number and `d`, `h`, `m` or `s`.
   * @default '30d'
   */
  readonly olderThan?: string;

  /**
   * Scheduled runs only report what they would delete.
   * @default false
   */
  readonly dryRun?: boolean;

  /**
   * For how many of each live stack's latest releases gc keeps the assets. Releases of one source count once.
   * It also holds for a gc that you start without a number.
   * @default 10
   */
  readonly keepReleases?: number;
}

export interface DriftProps {
  /**
   * The schedule on which every stack is checked for drift.
   * @default only when you start a check
   */
  readonly schedule?: ScheduleExpression;
}

export interface ControlPlaneProps {
  /**
   * The prefix of every state machine, bucket and repository name: up to 24 lower-case letters, digits and hyphens.
   * @default 'cdkplane'
   */
  readonly prefix?: string;

  /**
   * An existing, versioned state bucket in this account, such as cdkd's.
   * @default a new bucket, kept on uninstall
   */
  readonly stateBucketName?: string;

  /**
   * The folder of the state bucket that holds the stacks, like cdkd's `--state-prefix`.
   * Changing it moves nothing: the control plane no longer sees the earlier stacks, and refuses to create them again.
   * @default 'cdkd'
   */
  readonly statePrefix?: string;

  /**
   * An existing bucket for file assets. If the state bucket has a marker for this region, give the name that it holds.
   * gc deletes whatever the state bucket does not refer to, so nothing else may publish here.
   * @default a new bucket, kept on uninstall
   */
  readonly assetBucketName?: string;

  /**
   * An existing repository for image assets, on the same terms as `assetBucketName`.
   * @default a new repository, kept on uninstall
   */
  readonly assetRepositoryName?: string;

  /**
   * The work bucket that an earlier installation left.
   * @default a new bucket, kept on uninstall
   */
  readonly workBucketName?: string;

  /**
   * The KMS key that encrypts NoEcho values. State from an earlier installation needs that installation's key.
   * @default a new key, kept on uninstall
   */
  readonly sealingKeyArn?: string;

  /**
   * The other environments that it may deploy to, such as `['aws://123456789012/us-east-1']`. Each needs a
   * `TargetStorage`, and each other account needs `TargetRoles`.
   * @default only the environment that it is installed in
   */
  readonly environments?: readonly string[];

  /**
   * What deploys may do in the account. Whoever may start a deploy has these permissions.
   * @default AdministratorAccess
   */
  readonly provisioningPolicies?: readonly IManagedPolicy[];

  /**
   * More policies for the role that reads resources, for services that its own policy does not cover.
   * Whoever may plan an import can see the properties that these allow it to read.
   * @default none
   */
  readonly readPolicies?: readonly IManagedPolicy[];

  /**
   * A permissions boundary for the role that provisions.
   * @default none
   */
  readonly permissionsBoundary?: IManagedPolicy;

  /**
   * Whether the query API has a function URL. Without one, the command line invokes the function itself.
   * @default only in the regions where CloudFormation is known to have function URLs
   */
  readonly functionUrl?: boolean;

  /**
   * The stacks whose deploys and destroys need an approved plan, such as `[{ stacks: 'Prod*', level: 'destructive' }]`.
   * No input of a caller overrides this. A rollback never needs approval.
   * @default none
   */
  readonly requireApproval?: readonly ApprovalRule[];

  /** When and what the garbage collector collects. */
  readonly gc?: GcProps;

  /** When stacks are checked for drift. */
  readonly drift?: DriftProps;

  /** @default RetentionDays.THREE_MONTHS */
  readonly logRetention?: RetentionDays;

  /**
   * For how many seconds after it is requested a task may still start a call to AWS, from 1 to 30.
   * Recovery waits up to twice this long for a task that has not reported a result.
   * @default 20
   */
  readonly sliceSeconds?: number;
}
