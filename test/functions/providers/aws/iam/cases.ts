import {
  CreateGroupCommand,
  CreateUserCommand,
  GetGroupCommand,
  GetInstanceProfileCommand,
  GetPolicyCommand,
  GetPolicyVersionCommand,
  GetRoleCommand,
  GetRolePolicyCommand,
  IAMClient,
  ListAccessKeysCommand,
  ListAttachedRolePoliciesCommand,
  ListEntitiesForPolicyCommand,
  ListGroupPoliciesCommand,
  ListRolePoliciesCommand,
  ListUserPoliciesCommand,
} from '@aws-sdk/client-iam';
import { sortBy } from 'es-toolkit/array';
import type { Case, World } from '../../harness/case';

const Version = '2012-10-17';
const trusting = (Service: string) => ({
  Version,
  Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service } }],
});
const allowing = (Action: string) => ({ Version, Statement: [{ Effect: 'Allow', Action, Resource: '*' }] });
const parsed = (document = '') => JSON.parse(decodeURIComponent(document));

/** Returns the role's ARN. */
export async function makeRole(
  { make }: World,
  RoleName: string,
  service = 'lambda.amazonaws.com',
  rest = {},
): Promise<string> {
  const { attributes } = await make('AWS::IAM::Role', {
    RoleName,
    AssumeRolePolicyDocument: trusting(service),
    ...rest,
  });
  return String(attributes?.Arn);
}

/** A role, a user and a group, each called by the world's name. */
async function makePrincipals(world: World) {
  const { name, client } = world;
  await makeRole(world, name);
  await client(IAMClient).send(new CreateUserCommand({ UserName: name }));
  await client(IAMClient).send(new CreateGroupCommand({ GroupName: name }));
  return { Roles: [name], Users: [name], Groups: [name] };
}

const role: Case = {
  type: 'AWS::IAM::Role',
  async arrange({ name: RoleName, make, client }) {
    const policy = { ManagedPolicyName: RoleName, PolicyDocument: allowing('s3:*') };
    const { physicalId: arn } = await make('AWS::IAM::ManagedPolicy', policy);
    const base = { RoleName, Path: '/app/', AssumeRolePolicyDocument: trusting('lambda.amazonaws.com') };
    return {
      async observe() {
        const iam = client(IAMClient);
        const { Role } = await iam.send(new GetRoleCommand({ RoleName }));
        const { AttachedPolicies = [] } = await iam.send(new ListAttachedRolePoliciesCommand({ RoleName }));
        const { PolicyNames } = await iam.send(new ListRolePoliciesCommand({ RoleName }));
        return {
          ...Role,
          trust: parsed(Role?.AssumeRolePolicyDocument),
          Description: Role?.Description ?? '',
          Tags: Role?.Tags ?? [],
          attached: AttachedPolicies.map(({ PolicyArn }) => PolicyArn),
          PolicyNames,
        };
      },
      created: {
        properties: {
          ...base,
          ManagedPolicyArns: [arn],
          Policies: [{ PolicyName: 'first', PolicyDocument: allowing('sqs:*') }],
          Tags: [{ Key: 'team', Value: 'a' }],
        },
        live: { Path: '/app/', attached: [arn], PolicyNames: ['first'], Tags: [{ Key: 'team', Value: 'a' }] },
      },
      updated: {
        properties: {
          ...base,
          AssumeRolePolicyDocument: trusting('ec2.amazonaws.com'),
          Description: 'Runs jobs',
          MaxSessionDuration: '7200',
          PermissionsBoundary: arn,
          Policies: [{ PolicyName: 'second', PolicyDocument: allowing('sns:*') }],
          Tags: [{ Key: 'env', Value: 'b' }],
        },
        live: {
          trust: trusting('ec2.amazonaws.com'),
          Description: 'Runs jobs',
          MaxSessionDuration: 7200,
          PermissionsBoundary: { PermissionsBoundaryArn: arn },
          attached: [],
          PolicyNames: ['second'],
          Tags: [{ Key: 'env', Value: 'b' }],
        },
      },
      reduced: {
        properties: base,
        live: { Description: '', MaxSessionDuration: 3600, PermissionsBoundary: undefined, PolicyNames: [], Tags: [] },
      },
    };
  },
};

const policy: Case = {
  type: 'AWS::IAM::Policy',
  physicalId: /^(first|second)$/,
  extraAttributes: ['PolicyName'],
  async arrange(world) {
    const { name, client } = world;
    const principals = await makePrincipals(world);
    return {
      async observe({ physicalId: PolicyName }) {
        const iam = client(IAMClient);
        const { PolicyDocument } = await iam.send(new GetRolePolicyCommand({ RoleName: name, PolicyName }));
        return {
          document: parsed(PolicyDocument),
          role: (await iam.send(new ListRolePoliciesCommand({ RoleName: name }))).PolicyNames,
          user: (await iam.send(new ListUserPoliciesCommand({ UserName: name }))).PolicyNames,
          group: (await iam.send(new ListGroupPoliciesCommand({ GroupName: name }))).PolicyNames,
        };
      },
      created: {
        properties: { PolicyName: 'first', PolicyDocument: allowing('s3:*'), Roles: [name], Users: [name] },
        live: { document: allowing('s3:*'), role: ['first'], user: ['first'], group: [] },
      },
      updated: {
        properties: { PolicyName: 'second', PolicyDocument: allowing('sqs:*'), ...principals },
        live: { document: allowing('sqs:*'), role: ['second'], user: ['second'], group: ['second'] },
      },
      drifted: { PolicyName: 'second', PolicyDocument: allowing('*'), Roles: [name], Users: [name] },
      reduced: {
        properties: { PolicyName: 'second', PolicyDocument: allowing('sqs:*'), Roles: [name] },
        live: { role: ['second'], user: [], group: [] },
      },
    };
  },
};

const managedPolicy: Case = {
  type: 'AWS::IAM::ManagedPolicy',
  physicalId: /^arn:aws:iam::123456789012:policy\/app\/case\d+$/,
  async arrange(world) {
    const { name, client } = world;
    const principals = await makePrincipals(world);
    const base = { ManagedPolicyName: name, Path: '/app/', Description: 'Shared' };
    return {
      async observe({ physicalId: PolicyArn }) {
        const iam = client(IAMClient);
        const { Policy } = await iam.send(new GetPolicyCommand({ PolicyArn }));
        const version = await iam.send(new GetPolicyVersionCommand({ PolicyArn, VersionId: Policy?.DefaultVersionId }));
        const entities = await iam.send(new ListEntitiesForPolicyCommand({ PolicyArn }));
        return { ...Policy, ...entities, document: parsed(version.PolicyVersion?.Document) };
      },
      created: {
        properties: { ...base, PolicyDocument: allowing('s3:*'), Roles: [name] },
        live: { Description: 'Shared', document: allowing('s3:*'), PolicyRoles: [{ RoleName: name }] },
      },
      updated: {
        properties: { ...base, PolicyDocument: allowing('sqs:*'), ...principals },
        live: { document: allowing('sqs:*'), PolicyUsers: [{ UserName: name }], PolicyGroups: [{ GroupName: name }] },
      },
      reduced: {
        properties: { ...base, PolicyDocument: allowing('sqs:*') },
        live: { PolicyRoles: [], PolicyUsers: [], PolicyGroups: [] },
      },
    };
  },
};

const instanceProfile: Case = {
  type: 'AWS::IAM::InstanceProfile',
  async arrange(world) {
    const { name: InstanceProfileName, client } = world;
    const [first, second] = [`${InstanceProfileName}a`, `${InstanceProfileName}b`];
    await makeRole(world, first);
    await makeRole(world, second);
    const holding = (RoleName: string) => ({
      properties: { InstanceProfileName, Path: '/app/', Roles: [RoleName] },
      live: { Path: '/app/', Roles: [{ RoleName }] },
    });
    return {
      observe: async () =>
        (await client(IAMClient).send(new GetInstanceProfileCommand({ InstanceProfileName }))).InstanceProfile,
      created: holding(first),
      updated: holding(second),
    };
  },
};

const userToGroupAddition: Case = {
  type: 'AWS::IAM::UserToGroupAddition',
  physicalId: /^Stack-Resource$/,
  async arrange({ name: GroupName, client }) {
    const iam = client(IAMClient);
    const [first, second, third] = ['a', 'b', 'c'].map((letter) => GroupName + letter);
    await iam.send(new CreateGroupCommand({ GroupName }));
    for (const UserName of [first, second, third]) await iam.send(new CreateUserCommand({ UserName }));
    const adding = (...Users: string[]) => ({
      properties: { GroupName, Users },
      live: { Users: Users.map((UserName) => ({ UserName })) },
    });
    return {
      async observe() {
        const { Users = [] } = await iam.send(new GetGroupCommand({ GroupName }));
        return Users.length > 0 ? { Users: sortBy(Users, ['UserName']) } : undefined;
      },
      created: adding(first),
      updated: adding(second, third),
      drifted: adding(second).properties,
    };
  },
};

const accessKey: Case = {
  type: 'AWS::IAM::AccessKey',
  physicalId: /^AKIA\w+$/,
  inert: { Serial: 'a change of it only replaces the key' },
  returnedOnce: ['SecretAccessKey'],
  async arrange({ name: UserName, client }) {
    const iam = client(IAMClient);
    await iam.send(new CreateUserCommand({ UserName }));
    return {
      async observe({ physicalId }) {
        const { AccessKeyMetadata: keys } = await iam.send(new ListAccessKeysCommand({ UserName }));
        const key = keys.find(({ AccessKeyId }) => AccessKeyId === physicalId);
        return key && { ...key, count: keys.length };
      },
      created: { properties: { UserName, Serial: 1 }, live: { Status: 'Active', count: 1 } },
      updated: { properties: { UserName, Serial: 1, Status: 'Inactive' }, live: { Status: 'Inactive' } },
      reduced: { properties: { UserName, Serial: 1 }, live: { Status: 'Active' } },
    };
  },
};

export const cases = [accessKey, role, policy, managedPolicy, instanceProfile, userToGroupAddition];
