import { GetPolicyCommand, GetPolicyVersionCommand, IAM, IAMClient, type Tag } from '@aws-sdk/client-iam';
import { unlessMissing } from '../../functions/core/aws-errors';
import type { Json } from '../../functions/core/json';
import { administratorIn, clientAt, placeOf } from '../shared/account';
import type { ResourceSet } from '../stack/resources';

export interface Role {
  policies: Json[];
  boundary?: Json;
  tags?: Tag[];
  trust?: Json;
}

interface Attachable {
  PolicyDocument: Json;
  Roles?: string[];
}

interface RoleProperties {
  Policies?: Attachable[];
  ManagedPolicyArns?: string[];
  PermissionsBoundary?: string;
  AssumeRolePolicyDocument?: Json;
  Tags?: Tag[];
}

const decoded = (document = '{}'): Json => JSON.parse(decodeURIComponent(document));

/** AWS's own policies never change here, and moto is slow to load them after each reset. */
const fromMoto = new Map<string, Json>();

async function storedPolicy(arn: string, motoUrl: string): Promise<Json> {
  const document = fromMoto.get(arn) ?? (await readPolicy(arn, motoUrl));
  if (arn.includes(':iam::aws:')) fromMoto.set(arn, document);
  return document;
}

/** The document of a managed policy's default version. */
export async function readPolicy(PolicyArn: string, motoUrl: string): Promise<Json> {
  const iam = clientAt(IAMClient, motoUrl, administratorIn(placeOf(PolicyArn)));
  const VersionId = (await iam.send(new GetPolicyCommand({ PolicyArn }))).Policy?.DefaultVersionId;
  const text = (await iam.send(new GetPolicyVersionCommand({ PolicyArn, VersionId }))).PolicyVersion?.Document ?? '';
  return decoded(text);
}

/** The role as moto has it now, if it exists. */
export async function readRole(arn: string, motoUrl: string): Promise<Role | undefined> {
  const iam = clientAt(IAM, motoUrl, administratorIn(placeOf(arn)));
  const RoleName = arn.slice(arn.lastIndexOf('/') + 1);
  try {
    const role = (await unlessMissing(iam.getRole({ RoleName })))?.Role;
    if (role?.Arn !== arn) return undefined;
    const { PolicyNames = [] } = await iam.listRolePolicies({ RoleName });
    const { AttachedPolicies = [] } = await iam.listAttachedRolePolicies({ RoleName });
    const policies = await Promise.all([
      ...PolicyNames.map(async (PolicyName) =>
        decoded((await iam.getRolePolicy({ RoleName, PolicyName })).PolicyDocument),
      ),
      ...AttachedPolicies.map(({ PolicyArn = '' }) => storedPolicy(PolicyArn, motoUrl)),
    ]);
    const boundaryArn = role.PermissionsBoundary?.PermissionsBoundaryArn;
    const boundary = boundaryArn && (await storedPolicy(boundaryArn, motoUrl));
    return { policies, boundary, tags: role.Tags, trust: decoded(role.AssumeRolePolicyDocument) };
  } finally {
    iam.destroy();
  }
}

/** The template's roles by ARN, each with every policy that applies to it. */
export async function rolesOf(resources: ResourceSet, motoUrl: string): Promise<Map<string, Role>> {
  const managed = resources.ofType<Attachable>('AWS::IAM::ManagedPolicy');
  const attachable = [...managed, ...resources.ofType<Attachable>('AWS::IAM::Policy')].map(
    ({ properties }) => properties,
  );
  const documentAt = async (arn: string): Promise<Json> =>
    managed.find((policy) => policy.arn === arn)?.properties.PolicyDocument ?? storedPolicy(arn, motoUrl);

  const roles = new Map<string, Role>();
  for (const { name, arn, properties } of resources.ofType<RoleProperties>('AWS::IAM::Role')) {
    const { Policies = [], ManagedPolicyArns = [], PermissionsBoundary } = properties;
    const written = [...Policies, ...attachable.filter(({ Roles }) => Roles?.includes(name))];
    roles.set(arn, {
      policies: [
        ...written.map(({ PolicyDocument }) => PolicyDocument),
        ...(await Promise.all(ManagedPolicyArns.map(documentAt))),
      ],
      boundary: PermissionsBoundary && (await documentAt(PermissionsBoundary)),
      tags: properties.Tags,
      trust: properties.AssumeRolePolicyDocument,
    });
  }
  return roles;
}
