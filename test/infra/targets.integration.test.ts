import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { App, Stack } from 'aws-cdk-lib';
import { AccountRootPrincipal, ManagedPolicy, PolicyStatement, Role } from 'aws-cdk-lib/aws-iam';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import { AwsSolutionsChecks } from 'cdk-nag';
import { isAdmitted } from '../../emulator/iam/simulation';
import { findTools } from '../../emulator/moto/tools';
import { ControlPlane, TargetRoles, TargetStorage } from '../../infra';
import { trustPolicy } from '../../infra/targets/trust';
import { bucketName, simulate, synthesize } from './synthesized';

const [HOME, PROD, OTHER] = ['123456789012', '210987654321', '333333333333'];
const EVERYTHING = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] };
const targetRole = (account, suffix = '') => `arn:aws:iam::${account}:role/cdkplane-target${suffix}`;
const inState = (key) => `arn:aws:s3:::${bucketName('state')}/${key}`;

/** Provision gets a policy that allows everything, which the simulation can read, unlike AdministratorAccess. */
const listing = (environments, requireApproval?) =>
  synthesize(
    (stack) => {
      const statements = [new PolicyStatement({ actions: ['*'], resources: ['*'] })];
      return { environments, requireApproval, provisioningPolicies: [new ManagedPolicy(stack, 'All', { statements })] };
    },
    (plane, stack) => plane.grantDeploy(new Role(stack, 'Deployer', { assumedBy: new AccountRootPrincipal() })),
  );

describe('a control plane', () => {
  test('that lists only its own environment has the template of one that lists none', () => {
    const { template } = listing([`aws://${HOME}/us-east-1`]);
    expect(template).toEqual(listing(undefined).template);
    expect(JSON.stringify(template)).not.toMatch(/cdkplane-target|cdkplane-accounts|CDKPLANE_ENVIRONMENTS/);
  });

  test('reaches the listed environments, and no others', async () => {
    const may = await simulate(listing([`aws://${HOME}/eu-west-1`, ` AWS://${PROD}/eu-west-1/`]));
    const assume = (role, account, suffix) =>
      may(role, 'sts:AssumeRole', targetRole(account, suffix), { 'aws:ResourceAccount': account });
    const asset = (region) => `arn:aws:s3:::cdkplane-assets-${HOME}-${region}/a.zip`;
    const state = inState(`cdkplane-accounts/${PROD}/cdkd/Shop/eu-west-1/state.json`);
    const allowed = [
      assume('provision', PROD),
      assume('read', PROD, '-read'),
      assume('Deployer', PROD, '-assets'),
      may('publish', 's3:PutObject', asset('eu-west-1')),
      may('advance', 's3:PutObject', state),
      may('query', 's3:GetObject', state),
    ];
    const refused = [
      assume('provision', OTHER),
      assume('provision', PROD, '-assets'),
      assume('plan', OTHER),
      assume('Deployer', PROD),
      may('publish', 's3:PutObject', asset('eu-west-2')),
      may('preview', 's3:PutObject', state),
      may('Deployer', 's3:PutObject', state),
      may('advance', 's3:PutObject', state.replace('/cdkd/', '/theirs/')),
    ];
    expect(await Promise.all(allowed)).toEqual(allowed.map(() => true));
    expect(await Promise.all(refused)).toEqual(refused.map(() => false));
  });

  const regions = RegionInfo.regions.filter(({ partition }) => partition === 'aws').map(({ name }) => name);
  const accounts = Array.from({ length: 40 }, (_, index) => `aws://${200_000_000_000 + index}/ap-southeast-2`);
  const rules = (length) => Array.from({ length }, () => ({ stacks: 'S'.repeat(100), level: 'destructive' }));
  test('refuses approval rules that do not fit beside its environments', () => {
    expect(() => listing(accounts, rules(15))).toThrow(/characters together, and at most 3000 fit/);
  });

  test.each([
    ['accounts', accounts],
    [
      'accounts, and as many regions as are named',
      [...regions.slice(0, 6).map((region) => `aws://${HOME}/${region}`), ...accounts.slice(6)],
    ],
    ['regions', [...regions.map((region) => `aws://${HOME}/${region}`), ...accounts].slice(0, 40)],
  ])("with 40 environments, mostly %s, keeps within AWS's limits on size", (_, environments) => {
    const { propertiesOf } = listing(environments, rules(14));
    const longest = (type, sizeOf) => Math.max(...propertiesOf(type).map(sizeOf));
    const policySize = ({ PolicyDocument }) => JSON.stringify(PolicyDocument).length;
    expect(longest('IAM::Policy', policySize)).toBeLessThan(10_240);
    expect(longest('IAM::ManagedPolicy', policySize)).toBeLessThan(6_144);
    expect(longest('SSM::Parameter', ({ Value }) => Value.length)).toBeLessThan(4_096);
    expect(longest('Lambda::Function', ({ Environment }) => JSON.stringify(Environment.Variables).length)).toBeLessThan(
      4_096,
    );
  });

  test.each([
    [['eu-west-1'], /environments "eu-west-1": expected aws:\/\/ACCOUNT\/REGION/],
    [`aws://${PROD}/eu-west-1`, /must be a list/],
    [[...accounts, `aws://${PROD}/eu-west-1`], /41 environments.*at most 40/],
  ])('refuses a bad list of environments: %#', (environments, message) => {
    expect(() => new ControlPlane(new Stack(), 'Plane', { environments })).toThrow(message);
  });
});

describe('a target', () => {
  test('passes cfn-lint and cdk-nag, and its policies fit', async () => {
    const app = new App();
    const stack = new Stack(app, 'Target');
    new TargetRoles(stack, 'Roles', { trustedAccount: HOME });
    new TargetStorage(stack, 'Storage');
    const { template, templateFullPath } = app.synth({ skipValidation: true }).getStackByName('Target');
    expect(new AwsSolutionsChecks().validateScope(stack).violations).toEqual([]);
    const { stdout } = await promisify(execFile)((await findTools()).cfnLint, [templateFullPath]).catch(
      (error) => error,
    );
    expect(stdout).toBe('');
    const sizes = Object.values(template.Resources).map(({ Properties }) => JSON.stringify(Properties).length);
    expect(Math.max(...sizes)).toBeLessThan(10_240);
  });

  const ci = `arn:aws:iam::${HOME}:role/ci-shop`;
  test.each([
    ['deploy', ci, 'cdkplane-target', true],
    ['deploy', ci, undefined, false],
    ['deploy', ci, 'cdkplane-target-read', false],
    ['deploy', ci, 'other-target', false],
    ['deploy', `arn:aws:iam::${HOME}:user/someone`, 'cdkplane-target', false],
    ['deploy', `arn:aws:iam::${OTHER}:role/ci-shop`, 'cdkplane-target', false],
    ['read', ci, undefined, false],
    ['assets', ci, undefined, true],
    ['assets', `arn:aws:iam::${HOME}:role/intern`, undefined, false],
    ['assets', `arn:aws:iam::${HOME}:role/publish`, 'cdkplane-target-assets', true],
  ])('its role for %s admits %s with the tag %s: %s', async (kind, principal, tag, expected) => {
    const uploaders = [`arn:aws:iam::${HOME}:role/ci-*`];
    const policy = trustPolicy(kind, { partition: 'aws', prefix: 'cdkplane', trustedAccount: HOME, uploaders });
    const role = { policies: [EVERYTHING], tags: tag ? [{ Key: 'cdkplane:target-role', Value: tag }] : [] };
    const permission = {
      action: 'sts:AssumeRole',
      resource: targetRole(PROD),
      context: { 'sts:RoleSessionName': 'x1' },
    };
    expect(await isAdmitted(principal, role, permission, { owner: PROD, policy })).toBe(expected);
  });
});
