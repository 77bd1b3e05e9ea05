import {
  CreateTargetGroupCommand,
  DeleteTargetGroupCommand,
  DeregisterTargetsCommand,
  DescribeTargetGroupAttributesCommand,
  DescribeTargetGroupsCommand,
  DescribeTargetHealthCommand,
  ElasticLoadBalancingV2Client,
  ModifyTargetGroupAttributesCommand,
  ModifyTargetGroupCommand,
  type ProtocolEnum,
  RegisterTargetsCommand,
  type TargetDescription,
  type TargetGroup,
  type TargetGroupIpAddressTypeEnum,
  type TargetTypeEnum,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { partition } from 'es-toolkit/array';
import * as z from 'zod';
import type { Identity } from '../../contract';
import { difference } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { named, returned } from '../../kit/identity';
import { ignoreError, retryOn } from '../../kit/refusals';
import { callEach } from '../../kit/settings';
import { someTags } from '../../kit/tags';
import { choice, integer, tagList, text } from '../../kit/values';
import { attributesToSend, liveAttributes, targetGroupDefaults } from './attributes';
import { type Context, despiteLag, liveTags, tagCalls } from './common';
import { healthCheck, healthCheckToSend } from './health-check';

/** A listener that was just deleted still counts as a user of the group. One that counts for longer is really there. */
const RELEASE_SECONDS = 120;
/** A function's new permission takes a moment to be seen. */
const PERMISSION_SECONDS = 30;

const properties = {
  ...healthCheck,
  IpAddressType: choice<TargetGroupIpAddressTypeEnum>().optional(),
  Name: text.optional(),
  Port: integer.optional(),
  Protocol: choice<ProtocolEnum>().optional(),
  ProtocolVersion: text.optional(),
  Tags: tagList.optional(),
  TargetGroupAttributes: tagList.optional(),
  Targets: z.array(z.object({ AvailabilityZone: text.optional(), Id: text, Port: integer.optional() })).optional(),
  TargetType: choice<TargetTypeEnum>().optional(),
  VpcId: text.optional(),
};
type Properties = PropertiesOf<typeof properties>;

/** `LoadBalancerArns` is left to `readAttributes`, because it stays empty until a listener uses the group. */
function identify({ TargetGroupArn, TargetGroupName }: TargetGroup = {}): Identity {
  const physicalId = returned(TargetGroupArn, 'TargetGroupArn');
  const TargetGroupFullName = physicalId.split(':').at(-1);
  return { physicalId, attributes: { TargetGroupArn, TargetGroupFullName, TargetGroupName } };
}

async function describe({ send }: Context, arnOrName: string): Promise<TargetGroup | undefined> {
  const input = arnOrName.startsWith('arn:') ? { TargetGroupArns: [arnOrName] } : { Names: [arnOrName] };
  return (await send(new DescribeTargetGroupsCommand(input))).TargetGroups?.[0];
}

async function syncAttributes(context: Context, arn: string, before: Properties, after: Properties): Promise<void> {
  const defaults = targetGroupDefaults(after);
  const Attributes = attributesToSend(before.TargetGroupAttributes, after.TargetGroupAttributes, defaults);
  if (!Attributes) return;
  const command = new ModifyTargetGroupAttributesCommand({ TargetGroupArn: arn, Attributes });
  await context.call('attributes', () => context.send(command));
}

/** Targets that the template never declared, such as the tasks of an ECS service, are left alone. */
async function syncTargets(context: Context, arn: string, before: Properties, after: Properties): Promise<void> {
  const targetsOf = ({ Targets = [] }: Properties): TargetDescription[] =>
    Targets.map(({ AvailabilityZone, Id, Port = after.Port }) => ({ AvailabilityZone, Id, Port }));
  const { added, removed } = difference(targetsOf(before), targetsOf(after));
  const holdsOnlyOne = after.TargetType === 'lambda' || after.TargetType === 'alb';
  const [inTheWay, others] = partition(
    removed,
    (old) => holdsOnlyOne || added.some(({ Id, Port }) => Id === old.Id && Port === old.Port),
  );
  // Each has a call of its own, because one target that is gone would fail the call for all of them.
  const deregister = (target: TargetDescription): Promise<unknown> =>
    ignoreError(
      /^InvalidTarget/,
      context.send(new DeregisterTargetsCommand({ TargetGroupArn: arn, Targets: [target] })),
    );

  await callEach(context, 'make room', inTheWay, deregister);
  if (added.length > 0) {
    const command = new RegisterTargetsCommand({ TargetGroupArn: arn, Targets: added });
    await context.call('register', () =>
      retryOn(context, /does not have permission to invoke/, PERMISSION_SECONDS, context.send(command)),
    );
  }
  await callEach(context, 'deregister', others, deregister);
}

/** Gives the declared targets that are registered. Any other is put there by a service or an Auto Scaling group. */
async function liveTargets({ send }: Context, group: TargetGroup, declared: Properties['Targets']): Promise<unknown> {
  if (!declared?.length) return undefined;
  const reply = await send(new DescribeTargetHealthCommand({ TargetGroupArn: group.TargetGroupArn }));
  const registered = reply.TargetHealthDescriptions?.filter(({ TargetHealth }) => TargetHealth?.State !== 'draining');
  return declared.flatMap(({ Id, Port = group.Port }) => {
    const isAlike = (live?: TargetDescription): boolean => live?.Id === Id && (live.Port ?? Port) === Port;
    return registered?.find(({ Target }) => isAlike(Target))?.Target ?? [];
  });
}

export const targetGroup = defineProvider({
  type: 'AWS::ElasticLoadBalancingV2::TargetGroup',
  client: ElasticLoadBalancingV2Client,
  properties,
  returnsFromCloudControl: 'on-change',
  describe: ({ physicalId }, context) => describe(context, physicalId),
  identify,
  tags: tagCalls,
  toProperties: async (live, { physicalId: TargetGroupArn, properties: declared }, context) => ({
    ...live,
    Name: live.TargetGroupName,
    Tags: declared.Tags && (await liveTags(context, TargetGroupArn)),
    TargetGroupAttributes: await liveAttributes(declared.TargetGroupAttributes, () =>
      context.send(new DescribeTargetGroupAttributesCommand({ TargetGroupArn })),
    ),
    Targets: await liveTargets(context, live, declared.Targets),
  }),

  async create(declared, context) {
    const { Tags, TargetGroupAttributes: _attributes, Targets: _targets, ...settings } = declared;
    const Name = named(declared.Name, 'Name');
    const command = new CreateTargetGroupCommand({ ...settings, Name, Tags: someTags(Tags) });
    const identity = await context.createNamed(Name, async () => (await context.send(command)).TargetGroups?.[0] ?? {});
    await despiteLag(context, syncAttributes(context, identity.physicalId, {}, declared));
    await despiteLag(context, syncTargets(context, identity.physicalId, {}, declared));
    return identity;
  },

  async update({ physicalId: TargetGroupArn, properties: before }, after, context) {
    const settings = healthCheckToSend(before, after);
    if (settings) {
      await context.call('health check', () =>
        context.send(new ModifyTargetGroupCommand({ ...settings, TargetGroupArn })),
      );
    }
    await syncAttributes(context, TargetGroupArn, before, after);
    await syncTargets(context, TargetGroupArn, before, after);
  },

  deleteIfExists: ({ physicalId: TargetGroupArn }, context) =>
    retryOn(context, /^ResourceInUse/, RELEASE_SECONDS, context.send(new DeleteTargetGroupCommand({ TargetGroupArn }))),

  async readAttributes({ physicalId }, context) {
    const live = await describe(context, physicalId);
    return { ...identify(live).attributes, LoadBalancerArns: live?.LoadBalancerArns ?? [] };
  },
});
