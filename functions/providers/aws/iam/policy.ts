import type { Json } from '../../../core/json';
import { ownName } from '../../../resource-types/claims/reading';
import type { Existing } from '../../contract';
import { isOnAny } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { type FullIdentity, needed } from '../../kit/identity';
import { policyOnEach } from '../../kit/shared-policy';
import { document, text } from '../../kit/values';
import { deleteRemoved, type InlinePolicy, liveDocument, putChanged, refuseForeign } from './inline-policies';
import { listsOf, principalLists, principalsOf } from './principals';

const properties = { ...principalLists, PolicyName: text, PolicyDocument: document };

const identify = (name: string): FullIdentity => ({ physicalId: name, attributes: { Id: name, PolicyName: name } });

function policiesOf(PolicyName: string, declared: Partial<PropertiesOf<typeof properties>>): InlinePolicy[] {
  return principalsOf(declared).map((principal) => ({
    ...principal,
    PolicyName,
    PolicyDocument: declared.PolicyDocument,
  }));
}

/** After a rename that failed, only the properties hold the name that was attempted. */
function recordedPolicies(existing: Existing<Partial<PropertiesOf<typeof properties>>>): InlinePolicy[] {
  return policiesOf(ownName(existing, 'PolicyName') ?? existing.physicalId, existing.properties);
}

/** One inline policy, written on each of several principals. */
export const policy = defineProvider({
  type: 'AWS::IAM::Policy',
  properties,
  attachedBy: ['Roles', 'Users', 'Groups'],

  async create(declared, context) {
    const wanted = policiesOf(declared.PolicyName, declared);
    await refuseForeign(context, undefined, wanted);
    const identity = identify(declared.PolicyName);
    return context.create({ foundBy: 'overwrite', identity, create: () => putChanged(context, [], wanted) });
  },

  async update(existing, after, context) {
    const [earlier, wanted] = [recordedPolicies(existing), policiesOf(after.PolicyName, after)];
    await refuseForeign(context, [...earlier, ...policiesOf(existing.physicalId, existing.properties)], wanted);
    await putChanged(context, earlier, wanted);
    await deleteRemoved(context, earlier, wanted);
    return identify(after.PolicyName);
  },

  async delete(existing, context) {
    const recorded = existing.properties;
    needed(recorded.Roles ?? recorded.Users ?? recorded.Groups, 'Roles, Users and Groups');
    await deleteRemoved(context, recordedPolicies(existing), []);
  },

  readAttributes: async ({ physicalId }) => identify(physicalId).attributes,

  exists: (existing, context) => isOnAny(recordedPolicies(existing), (inline) => liveDocument(context, inline)),

  async read(existing, context) {
    const { physicalId, properties: declared } = existing;
    const get = (inline: InlinePolicy): Promise<Json | undefined> => liveDocument(context, inline);
    const live = await policyOnEach(recordedPolicies(existing), declared.PolicyDocument, get);
    if (!live) return undefined;
    const { PolicyName = physicalId } = declared;
    return { ...listsOf(live.holders, declared), PolicyName, PolicyDocument: live.PolicyDocument };
  },
});
