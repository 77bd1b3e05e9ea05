import { type Json, own } from '../../core/json';
import { type Claim, type Claimant, type ClaimRule, lowerCase, parentKey, settingRule } from './claim';
import { declaredBy, documentOf, fieldsOf, itemClaims, listOf, ownName, type Setting, textOf } from './reading';

export interface Principal {
  kind: 'role' | 'user' | 'group';
  name: string;
}

const KINDS = [
  { kind: 'role', list: 'Roles', nameProperty: 'RoleName', type: 'AWS::IAM::Role' },
  { kind: 'user', list: 'Users', nameProperty: 'UserName', type: 'AWS::IAM::User' },
  { kind: 'group', list: 'Groups', nameProperty: 'GroupName', type: 'AWS::IAM::Group' },
] as const;

export const INLINE_POLICY = 'inline policy';

// The keys are in lower case, because IAM ignores the case of names.

export const inlinePolicyKey = ({ kind, name }: Principal, policyName: string): string =>
  lowerCase(`${kind}/${name}/${policyName}`);

/** Takes the policy's name or ARN. A name is unique in an account, but an AWS managed policy may share it. */
export const attachmentKey = ({ kind, name }: Principal, policy: string): string =>
  lowerCase(`${kind}/${name}|${policy.includes(':iam::aws:') ? 'aws/' : ''}${parentKey(policy)}`);

export const membershipKey = (group: string, user: string): string => lowerCase(`${group}/${user}`);

function principalOf(kind: Principal['kind'], value: Json | undefined): Principal | undefined {
  const name = textOf(value);
  return name === undefined ? undefined : { kind, name };
}

function inlinePolicy(principal: Principal | undefined, name?: Json, document?: Json): Setting | undefined {
  const policyName = textOf(name);
  if (!principal || !policyName) return undefined;
  const key = inlinePolicyKey(principal, policyName);
  return { kind: INLINE_POLICY, key, parent: parentKey(principal.name), value: documentOf(document), exclusive: true };
}

function attachment(principal: Principal | undefined, value: Json | undefined): Setting | undefined {
  const policy = textOf(value);
  if (!principal || !policy) return undefined;
  const parents = { parent: parentKey(principal.name), otherParent: parentKey(policy) };
  return { kind: 'policy attachment', key: attachmentKey(principal, policy), ...parents };
}

function membership(groupName: Json | undefined, userName: Json | undefined): Setting | undefined {
  const [group, user] = [textOf(groupName), textOf(userName)];
  if (!group || !user) return undefined;
  return {
    kind: 'group membership',
    key: membershipKey(group, user),
    parent: parentKey(group),
    otherParent: parentKey(user),
  };
}

function principalClaims({ kind, nameProperty }: (typeof KINDS)[number], resource: Claimant): Claim[] {
  const { properties } = resource;
  const principal = principalOf(kind, ownName(resource, nameProperty));
  return [
    ...itemClaims(properties, 'Policies', (item) => {
      const { PolicyName, PolicyDocument } = fieldsOf(item);
      return inlinePolicy(principal, PolicyName, PolicyDocument);
    }),
    ...itemClaims(properties, 'ManagedPolicyArns', (arn) => attachment(principal, arn)),
    ...(kind === 'user' ? itemClaims(properties, 'Groups', (group) => membership(group, principal?.name)) : []),
  ];
}

function singlePolicyRule({ kind, nameProperty }: (typeof KINDS)[number]): ClaimRule {
  return settingRule(({ properties }) => {
    const principal = principalOf(kind, own(properties, nameProperty));
    return declaredBy('PolicyDocument', inlinePolicy(principal, properties.PolicyName, properties.PolicyDocument));
  });
}

export const iamRules: Record<string, ClaimRule> = {
  ...Object.fromEntries(
    KINDS.flatMap((entry): [string, ClaimRule][] => [
      [entry.type, { claims: (resource) => principalClaims(entry, resource) }],
      [`${entry.type}Policy`, singlePolicyRule(entry)],
    ]),
  ),

  'AWS::IAM::Policy': settingRule((resource) => {
    const { properties } = resource;
    const name = ownName(resource, 'PolicyName');
    const principals = KINDS.flatMap(({ kind, list }) =>
      listOf(own(properties, list)).map((item) => principalOf(kind, item)),
    );
    const policies = principals.map((principal) => inlinePolicy(principal, name, properties.PolicyDocument));
    return declaredBy('PolicyDocument', ...policies);
  }),

  // A key whose reply was lost is told from the others by being new, so a user's keys are made one at a time.
  'AWS::IAM::AccessKey': {
    claims({ properties }) {
      const user = textOf(properties.UserName);
      if (!user) return [];
      return declaredBy('UserName', { kind: 'access keys', key: lowerCase(user), parent: parentKey(user) });
    },
  },

  'AWS::IAM::ManagedPolicy': {
    claims(resource) {
      const name = ownName(resource, 'ManagedPolicyName');
      return KINDS.flatMap(({ kind, list }) =>
        itemClaims(resource.properties, list, (item) => attachment(principalOf(kind, item), name)),
      );
    },
  },

  'AWS::IAM::UserToGroupAddition': settingRule(({ properties }) =>
    itemClaims(properties, 'Users', (user) => membership(properties.GroupName, user)),
  ),
};
