import { DescribeSecurityGroupsCommand, EC2Client, type SecurityGroupRule } from '@aws-sdk/client-ec2';
import { DEFAULT_EGRESS, type Direction, trafficKey } from '../../../resource-types/claims/security-groups';
import type { ProviderContext } from '../../contract';
import { keyOfLive, type Rule, Rules } from './rules';

function ruleOf(live: SecurityGroupRule, direction: Direction): Rule {
  const { CidrIpv4: CidrIp, CidrIpv6, Description, FromPort, IpProtocol = '-1', PrefixListId, ToPort } = live;
  const groupId = live.ReferencedGroupInfo?.GroupId;
  const peer =
    direction === 'ingress'
      ? { SourcePrefixListId: PrefixListId, SourceSecurityGroupId: groupId }
      : { DestinationPrefixListId: PrefixListId, DestinationSecurityGroupId: groupId };
  return { CidrIp, CidrIpv6, Description, IpProtocol, ...(IpProtocol !== '-1' && { FromPort, ToPort }), ...peer };
}

/** One direction of a group, as it is now. */
export class LiveRules {
  private constructor(
    readonly all: SecurityGroupRule[],
    private readonly direction: Direction,
    private readonly groupNames: Map<string | undefined, string | undefined>,
  ) {}

  /** EC2 reports a peer group by its id. So the names are read too, if a declared rule uses one. */
  static async of(
    context: ProviderContext,
    groupId: string,
    direction: Direction,
    declared: readonly Rule[],
  ): Promise<LiveRules> {
    const all = await new Rules(context, groupId, direction).live();
    const Values = all.flatMap(({ ReferencedGroupInfo }) => ReferencedGroupInfo?.GroupId ?? []);
    const needsNames = Values.length > 0 && declared.some((rule) => rule.SourceSecurityGroupName);
    const command = new DescribeSecurityGroupsCommand({ Filters: [{ Name: 'group-id', Values }] });
    const groups = needsNames ? (await context.client(EC2Client).send(command)).SecurityGroups : [];
    return new LiveRules(all, direction, new Map(groups?.map(({ GroupId, GroupName }) => [GroupId, GroupName])));
  }

  /** The live rule for the same traffic. */
  find(declared: Rule): SecurityGroupRule | undefined {
    return this.all.find((live) => {
      const GroupId = this.groupNames.get(live.ReferencedGroupInfo?.GroupId);
      const spellings = GroupId ? [live, { ...live, ReferencedGroupInfo: { GroupId } }] : [live];
      return spellings.map(keyOfLive).includes(trafficKey(declared));
    });
  }

  /** A live rule in a template's shape, with the declared spelling of its traffic if that means the same. */
  spelled(live: SecurityGroupRule, declared?: Rule): Rule {
    const isSameTraffic = declared && this.find(declared) === live;
    return isSameTraffic ? { ...declared, Description: live.Description } : ruleOf(live, this.direction);
  }
}

/** EC2 gives a group its allow-all egress rules by itself, and the one for IPv6 as late as its VPC gets a block. */
function isDefault(live: SecurityGroupRule, declared: readonly Rule[]): boolean {
  const keys = DEFAULT_EGRESS.map(trafficKey);
  const keepsDefaults = declared.length === 0 || declared.some((rule) => trafficKey(rule) === keys[0]);
  return live.IsEgress === true && keepsDefaults && !live.Description && keys.includes(keyOfLive(live));
}

/** The rules of a group's own list. One that has our tag was made by a resource of its own, in whichever stack. */
export async function liveInline(
  context: ProviderContext,
  groupId: string,
  direction: Direction,
  declared: readonly Rule[] | undefined,
): Promise<Rule[] | undefined> {
  if (!declared) return undefined;
  const rules = await LiveRules.of(context, groupId, direction, declared);
  return rules.all.flatMap((live) => {
    const alike = declared.filter((rule) => rules.find(rule) === live);
    // Of rules for the same traffic, only the last one is written.
    const written = alike.at(-1);
    if (written) return [...alike.slice(0, -1), rules.spelled(live, written)];
    const isResource = live.Tags?.some(({ Key }) => Key === context.tag.Key);
    return isResource || isDefault(live, declared) ? [] : [rules.spelled(live)];
  });
}
