import { type Stack, Tags, Token } from 'aws-cdk-lib';
import type { Role } from 'aws-cdk-lib/aws-iam';
import { uniq } from 'es-toolkit/array';
import { environmentUri } from '../functions/core/environment';
import { type TargetRole, targetRoleArn, targetRoleName } from '../functions/store/environments/names';
import { type AssetUse, grantAssets } from './asset-grants';
import { parseEnvironments } from './environments';
import { TARGET_ROLES, TRUST_TAG } from './names';
import { Permissions, type Regions } from './permissions';

/** With more regions than this, a role's policy would outgrow IAM's limits, so `*` stands for them. */
const MOST_NAMED_REGIONS = 6;

/** Where a control plane deploys beyond its home environment, and the grants that take its roles there. */
export class Reach implements Regions {
  readonly partition: string;
  readonly account: string;
  readonly uris: string[];
  /** The accounts in which a role is assumed. */
  readonly accounts: string[];
  /** The regions of the home account, in which each function acts as itself. The home region comes first. */
  readonly regions: string[];

  constructor(
    stack: Stack,
    private readonly prefix: string,
    uris: readonly string[] = [],
  ) {
    this.partition = stack.partition;
    this.account = stack.account;
    const listed = parseEnvironments(uris, 'environments').filter(
      ({ account, region }) => account !== stack.account || region !== stack.region,
    );
    this.uris = listed.map(environmentUri);
    this.accounts = uniq(listed.map(({ account }) => account)).filter((account) => account !== stack.account);
    // In a stack without an account, any listed account may turn out to be the home account.
    const atHome = listed.filter(({ account }) => account === stack.account || Token.isUnresolved(stack.account));
    const others = uniq(atHome.map(({ region }) => region)).filter((region) => region !== stack.region);
    this.regions = [stack.region, ...(others.length > MOST_NAMED_REGIONS ? ['*'] : others)];
  }

  /** Covers the asset storage of the home account's other regions. A marker there may name cdkd's. */
  grantAssets(permissions: Permissions, ...uses: AssetUse[]): void {
    const { partition, account } = this;
    const regions = this.regions.slice(1);
    if (regions.length > 0) grantAssets(permissions, { partition, account, regions }, [this.prefix, 'cdkd'], uses);
  }

  grantAssuming(permissions: Permissions, role: TargetRole): void {
    if (this.accounts.length === 0) return;
    permissions.allow(
      ['sts:AssumeRole'],
      this.accounts.map((account) => this.roleArn(role, account)),
    );
  }

  /** Makes a function's role one that this target role trusts, and lets it assume that one alone. */
  entrust(own: Role, role: TargetRole): void {
    if (this.accounts.length === 0) return;
    const permissions = new Permissions(own);
    Tags.of(own).add(TRUST_TAG, targetRoleName(this.prefix, role));
    this.grantAssuming(permissions, role);
    // The provisioning policies may allow any role, in any account.
    permissions.deny(
      ['sts:AssumeRole'],
      TARGET_ROLES.filter((other) => other !== role).map((other) => this.roleArn(other, '*')),
    );
    permissions.deny(['sts:AssumeRole'], [this.roleArn(role, '*')], {
      StringNotEquals: { 'aws:ResourceAccount': this.accounts },
      Null: { 'aws:ResourceAccount': 'false' },
    });
  }

  private roleArn(role: TargetRole, account: string): string {
    return targetRoleArn(this.prefix, role, { partition: this.partition, account });
  }
}
