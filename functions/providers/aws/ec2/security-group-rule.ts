import type { SecurityGroupRule } from '@aws-sdk/client-ec2';
import { unlessMissing } from '../../../core/aws-errors';
import { nameOf } from '../../../core/errors';
import { DEFAULT_EGRESS, type Direction, trafficKey } from '../../../resource-types/claims/security-groups';
import { holdsSecret } from '../../../secrets/tokens';
import {
  type Existing,
  type Identity,
  type LiveProperties,
  type ProviderContext,
  ProvisioningError,
} from '../../contract';
import { digestOf, isHeld, mustStay } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { needed, returned } from '../../kit/identity';
import { text } from '../../kit/values';
import { despiteLag, LAG_SECONDS, tagsOnCreate } from './common';
import { LiveRules } from './live-rules';
import { anyRule, egressProperties, ingressProperties, keyOfLive, type Rule, Rules } from './rules';

type GroupRule = Rule & { GroupId: string };
type Recorded = Existing<Partial<GroupRule>>;

const groupRule = anyRule.extend({ GroupId: text });

/** A run that version 0.1 left open lists a rule in `ownedByOthers` under a key that has no direction. */
const bareKeyOf = (rule: GroupRule): string => `${rule.GroupId}|${trafficKey(rule)}`;

const isOwnedByOthers = (context: ProviderContext, rules: Rules, rule: GroupRule): boolean =>
  context.ownedByOthers.includes(rules.keyOf(rule)) || context.ownedByOthers.includes(bareKeyOf(rule));

/** cdkd's id for an ingress rule. It leaves out the peer, so several rules may share it. */
const portsIdOf = ({ GroupId, IpProtocol, FromPort = -1, ToPort = -1 }: GroupRule): string =>
  [GroupId, IpProtocol, FromPort, ToPort].join('|');

function ruleIdOf({ physicalId, attributes }: Existing<unknown>): string | undefined {
  return [physicalId, String(attributes.Id)].find((id) => id.startsWith('sgr-'));
}

function createRule(context: ProviderContext, direction: Direction, rule: GroupRule): Promise<Identity> {
  const rules = new Rules(context, rule.GroupId, direction);
  function identify(live: SecurityGroupRule): Identity {
    const Id = returned(live.SecurityGroupRuleId, 'SecurityGroupRuleId');
    return { physicalId: direction === 'ingress' ? portsIdOf(rule) : Id, attributes: { Id } };
  }
  const identifyOurs = (live: SecurityGroupRule): Identity => ({ ...identify(live), madeElsewhere: false });
  const hasOurTag = ({ Tags = [] }: SecurityGroupRule): boolean =>
    Tags.some(({ Value }) => Value === context.tag.Value);
  const findAlike = async (): Promise<SecurityGroupRule | undefined> =>
    (await rules.live()).find((live) => keyOfLive(live) === trafficKey(rule));

  // The group's own list or another resource may have made the rule, and EC2 would refuse a second one.
  const isClaimed = isHeld(context, rules.keyOf(rule)) || isOwnedByOthers(context, rules, rule);
  const takeOver = (live: SecurityGroupRule): Promise<Identity> =>
    rules.setDescription(rule).then(() => identify(live));

  /** As in CloudFormation, a rule that exists already is no failure. */
  async function acceptDuplicate(error: unknown): Promise<Identity> {
    if (nameOf(error) !== 'InvalidPermission.Duplicate') throw error;
    const live = (await findAlike()) ?? context.retryLater(error, LAG_SECONDS);
    if (hasOurTag(live)) return identifyOurs(live);
    if (isClaimed) return takeOver(live);
    if (!live.Tags?.some(({ Key }) => Key === context.tag.Key)) return { ...identify(live), madeElsewhere: true };
    // Another stack or a lost run made it. The last stack that declares it revokes it, but a rollback must leave it.
    await context.displace(digestOf(rules.keyOf(rule)), async () => true);
    return identifyOurs(live);
  }

  return context.create({
    foundBy: 'tag',
    find: async () => (await rules.live()).filter(hasOurTag).map(identifyOurs)[0],
    async create() {
      const held = isClaimed && (await findAlike());
      if (held) return takeOver(held);
      const call = rules.authorize([rule], tagsOnCreate('security-group-rule', [context.tag]));
      return despiteLag(context, call).then(
        ({ SecurityGroupRules }) => identifyOurs(returned(SecurityGroupRules?.[0], 'rule')),
        acceptDuplicate,
      );
    },
  });
}

async function deleteRule(context: ProviderContext, direction: Direction, existing: Recorded): Promise<void> {
  const rule = groupRule.safeParse(existing.properties).data;
  const GroupId = needed(existing.properties.GroupId, 'GroupId');
  const rules = new Rules(context, GroupId, direction);
  const restored = rules.displaced();
  const isOwn = (other: Rule): boolean => rule !== undefined && trafficKey(other) === trafficKey(rule);
  for (const other of restored) {
    // A declared allow-all rule may have replaced the default one. It is revoked by id below, so this new rule stays.
    if (isOwn(other) || isOwnedByOthers(context, rules, { ...other, GroupId }))
      await unlessMissing(rules.revoke(other));
    await unlessMissing(rules.ensure([other]));
  }
  const existedBefore = restored.some(isOwn) || (rule && mustStay(context, digestOf(rules.keyOf(rule))));
  if (existedBefore || (rule && isOwnedByOthers(context, rules, rule))) return;
  await unlessMissing(rules.revoke(ruleIdOf(existing) ?? needed(rule, 'IpProtocol')));
}

async function ruleExists(context: ProviderContext, direction: Direction, existing: Recorded): Promise<boolean> {
  const rule = groupRule.safeParse(existing.properties).data;
  if (!rule) return true;
  const live = (await unlessMissing(new Rules(context, rule.GroupId, direction).live())) ?? [];
  return live.some(
    (other) => other.SecurityGroupRuleId === ruleIdOf(existing) || keyOfLive(other) === trafficKey(rule),
  );
}

/** A rule keeps its id when someone edits it, and its traffic when someone revokes it and adds it again. */
async function readRule(
  context: ProviderContext,
  direction: Direction,
  existing: Recorded,
): Promise<LiveProperties | undefined> {
  const declared = groupRule.parse(existing.properties);
  const rules = await unlessMissing(LiveRules.of(context, declared.GroupId, direction, [declared]));
  const live = rules?.find(declared) ?? rules?.all.find((rule) => rule.SecurityGroupRuleId === ruleIdOf(existing));
  if (!live && holdsSecret(trafficKey(declared)))
    throw new ProvisioningError('The rule can be found only by a secret value.');
  return live && { ...rules?.spelled(live, declared), GroupId: live.GroupId };
}

interface DefaultRule {
  rule: Rule;
  /** The rule is revoked by its id, because a declared allow-all rule may replace it at any time. */
  id: string | undefined;
}

/** An allow-all rule with a description, a tag or a record was declared by someone, and is not EC2's default. */
function defaultsAmong(
  context: ProviderContext,
  rules: Rules,
  GroupId: string,
  live: SecurityGroupRule[],
): DefaultRule[] {
  const unmarked = live.filter(({ Description, Tags }) => !Description && !Tags?.length);
  return DEFAULT_EGRESS.flatMap((rule) => {
    const found = unmarked.find((other) => keyOfLive(other) === trafficKey(rule));
    return found && !isOwnedByOthers(context, rules, { ...rule, GroupId })
      ? [{ rule, id: found.SecurityGroupRuleId }]
      : [];
  });
}

export const securityGroupIngress = defineProvider({
  type: 'AWS::EC2::SecurityGroupIngress',
  properties: { ...ingressProperties, GroupId: text },
  attachedBy: ['GroupId'],
  ref: (existing) => ruleIdOf(existing) ?? existing.physicalId,
  toCloudControlId: (existing) => ruleIdOf(existing) ?? existing.physicalId,
  fromCloudControlId: ({ properties }) => portsIdOf(groupRule.parse(properties)),

  create: (rule, context) => createRule(context, 'ingress', rule),

  async update(_existing, rule, context) {
    await new Rules(context, rule.GroupId, 'ingress').setDescription(rule);
  },

  delete: (existing, context) => deleteRule(context, 'ingress', existing),
  exists: (existing, context) => ruleExists(context, 'ingress', existing),
  read: (existing, context) => readRule(context, 'ingress', existing),

  async readAttributes({ properties }, context) {
    const rule = groupRule.safeParse(properties).data;
    if (!rule) return {};
    return { Id: (await LiveRules.of(context, rule.GroupId, 'ingress', [rule])).find(rule)?.SecurityGroupRuleId };
  },
});

export const securityGroupEgress = defineProvider({
  type: 'AWS::EC2::SecurityGroupEgress',
  properties: { ...egressProperties, GroupId: text },
  attachedBy: ['GroupId'],

  /** As in CloudFormation, a declared egress rule revokes the group's default ones. */
  async create(rule, context) {
    const { GroupId } = rule;
    const rules = new Rules(context, GroupId, 'egress');
    if (!context.ours.includes(rules.keyOf(rule))) {
      await rules.displace((live) => defaultsAmong(context, rules, GroupId, live).map((found) => found.rule));
    }
    if (DEFAULT_EGRESS.map(trafficKey).includes(trafficKey(rule))) {
      await context.call('make room', async () => {
        for (const other of defaultsAmong(context, rules, GroupId, await rules.live())) {
          if (trafficKey(other.rule) !== trafficKey(rule)) continue;
          // The rule is tracked early, so that a failed create is followed by a delete, which restores the default
          // rule.
          context.track({ physicalId: portsIdOf(rule) });
          await rules.revoke(other.id ?? other.rule);
        }
      });
    }
    const identity = await createRule(context, 'egress', rule);
    await context.until('default rules gone', async () => {
      const live = await rules.live();
      // A listing that lacks the new rule is stale, and may lack the default ones too.
      if (!live.some(({ SecurityGroupRuleId }) => SecurityGroupRuleId === identity.physicalId)) return false;
      // If EC2 listed the default rule too late to make room, that rule now stands for the declared one.
      const others = live.filter(({ SecurityGroupRuleId }) => SecurityGroupRuleId !== identity.physicalId);
      for (const other of defaultsAmong(context, rules, GroupId, others)) await rules.revoke(other.id ?? other.rule);
      return true;
    });
    return identity;
  },

  async update(_existing, rule, context) {
    await new Rules(context, rule.GroupId, 'egress').setDescription(rule);
  },

  delete: (existing, context) => deleteRule(context, 'egress', existing),
  exists: (existing, context) => ruleExists(context, 'egress', existing),
  read: (existing, context) => readRule(context, 'egress', existing),
  readAttributes: async ({ physicalId }) => ({ Id: physicalId }),
});
