import { Stack, Token } from 'aws-cdk-lib';
import { AccountPrincipal, type CfnRole, type IManagedPolicy, Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { type TargetRole, targetRoleName } from '../../functions/store/environments/names';
import { grantAssets } from '../asset-grants';
import { readStatements } from '../drift/read-policy';
import { checkAccount } from '../environments';
import { grantExporting } from '../export/grants';
import { acknowledge } from '../nag';
import { checkPrefix, DEFAULT_PREFIX, functionName } from '../names';
import { Permissions } from '../permissions';
import { denyHelperOutputs, grantLookups, grantTransforms } from '../planning-grants';
import { attachProvisioningPolicies, grantProvisioningLayers } from '../provisioning-grants';
import { trustPolicy } from './trust';

export interface TargetRolesProps {
  /** The id of the account that the control plane is installed in. */
  readonly trustedAccount: string;

  /**
   * The control plane's prefix.
   * @default 'cdkplane'
   */
  readonly prefix?: string;

  /**
   * What deploys may do in this account. Whoever may start a deploy in the trusted account has these permissions.
   * @default AdministratorAccess
   */
  readonly provisioningPolicies?: readonly IManagedPolicy[];

  /**
   * A permissions boundary for the role that provisions.
   * @default none
   */
  readonly permissionsBoundary?: IManagedPolicy;

  /**
   * More policies for the role that reads resources, for services that its own policy does not cover.
   * @default none
   */
  readonly readPolicies?: readonly IManagedPolicy[];

  /**
   * The ARNs of the trusted account's roles and users that may upload assets from the command line. They may have `*`.
   * @default whoever the trusted account allows to, as `grantDeploy` does
   */
  readonly uploaders?: readonly string[];
}

/** What the CDK's context providers call, for such lookups as `Vpc.fromLookup`, while the command line synthesizes. */
const CONTEXT_LOOKUPS = Object.entries({
  cloudformation: 'GetResource ListResources',
  ec2:
    'DescribeAvailabilityZones DescribeImages DescribeManagedPrefixLists DescribeRouteTables DescribeSecurityGroups ' +
    'DescribeSubnets DescribeVpcEndpointServices DescribeVpcs DescribeVpnGateways GetManagedPrefixListEntries',
  ecr: 'DescribeRepositories GetLifecyclePolicy GetRepositoryPolicy ListTagsForResource',
  elasticloadbalancing: 'DescribeListeners DescribeLoadBalancers DescribeTags',
  iam: 'GetRole GetRolePolicy ListAttachedRolePolicies ListRolePolicies',
  kms: 'ListAliases',
  rds: 'DescribeDBClusters DescribeDBInstances',
  route53: 'GetHostedZone ListHostedZonesByName',
  ssm: 'GetParameter',
}).flatMap(([service, actions]) => actions.split(' ').map((action) => `${service}:${action}`));

const DESCRIPTIONS: Record<TargetRole, string> = {
  deploy: 'cdkplane deploys with this role',
  read: 'cdkplane makes plans and finds drift with this role',
  assets: 'cdkplane publishes and collects assets with this role',
};

/** The three roles through which a control plane in another account works in this one. They serve every region. */
export class TargetRoles extends Construct {
  readonly deployRole: Role;
  readonly readRole: Role;
  readonly assetsRole: Role;

  constructor(scope: Construct, id: string, props: TargetRolesProps) {
    super(scope, id);
    const { prefix = DEFAULT_PREFIX, trustedAccount, uploaders } = props;
    checkPrefix(prefix);
    if (!Token.isUnresolved(trustedAccount)) checkAccount(trustedAccount, 'trustedAccount');
    const { partition, account } = Stack.of(this);
    const everywhere = { partition, account, regions: ['*'] };
    const create = (name: string, kind: TargetRole): Role => {
      const role = new Role(this, name, {
        roleName: targetRoleName(prefix, kind),
        description: DESCRIPTIONS[kind],
        assumedBy: new AccountPrincipal(trustedAccount),
      });
      const trust = { partition, prefix, trustedAccount, uploaders };
      (role.node.defaultChild as CfnRole).assumeRolePolicyDocument = trustPolicy(kind, trust);
      acknowledge(
        role,
        'IAM5',
        'The wildcards stand for regions, names known only at run time, and read-only actions.',
      );
      return role;
    };

    this.deployRole = create('Deploy', 'deploy');
    attachProvisioningPolicies(this.deployRole, props);
    const deploy = new Permissions(this.deployRole);
    // A template that is too large for a call to CloudFormation goes through the asset bucket.
    grantAssets(deploy, everywhere, [prefix], ['read', 'fetch', 'upload']);
    grantLookups(deploy, everywhere);
    grantTransforms(deploy, everywhere);
    grantProvisioningLayers(deploy, everywhere);
    grantExporting(deploy, everywhere);

    this.readRole = create('Read', 'read');
    const read = new Permissions(this.readRole);
    grantAssets(read, everywhere, [prefix], ['read']);
    grantLookups(read, everywhere);
    denyHelperOutputs(read, everywhere);
    for (const statement of readStatements(partition)) this.readRole.addToPrincipalPolicy(statement);
    for (const policy of props.readPolicies ?? []) this.readRole.addManagedPolicy(policy);

    this.assetsRole = create('Assets', 'assets');
    const assets = new Permissions(this.assetsRole);
    grantAssets(assets, everywhere, [prefix], ['read', 'push']);
    // A session's user id ends with its name, and the trust policy keeps gc's name from those who upload.
    const asGc = { StringLike: { 'aws:userid': `*:${functionName(prefix, 'gc')}` } };
    grantAssets(assets, everywhere, [prefix], ['collect'], asGc);
    assets.allow(CONTEXT_LOOKUPS, ['*']);
    // The key that AWS manages for Parameter Store lets the whole account decrypt a SecureString.
    assets.deny(['kms:Decrypt'], ['*'], { StringLike: { 'kms:ViaService': 'ssm.*' } });
  }
}
