import {
  CreateNetworkAclEntryCommand,
  type CreateNetworkAclEntryRequest,
  DeleteNetworkAclEntryCommand,
  DescribeNetworkAclsCommand,
  EC2Client,
  type NetworkAclEntry,
  ReplaceNetworkAclEntryCommand,
  type RuleAction,
} from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { aclEntryKey } from '../../../resource-types/claims/ec2';
import type { ProviderContext } from '../../contract';
import { createOrTakeOver } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { idParts, malformedId } from '../../kit/identity';
import { asDeclared, comparedIf, sameIgnoringCase } from '../../kit/spelling';
import { choice, flag, integer, text } from '../../kit/values';
import { despiteLag, isSameCidr } from './common';

const properties = {
  CidrBlock: text.optional(),
  Egress: flag.optional(),
  Icmp: z.object({ Code: integer, Type: integer }).partial().optional(),
  Ipv6CidrBlock: text.optional(),
  NetworkAclId: text,
  PortRange: z.object({ From: integer, To: integer }).partial().optional(),
  Protocol: integer,
  RuleAction: choice<RuleAction>(),
  RuleNumber: integer,
};

// EC2 drops the ports or the ICMP type of any other protocol.
const TCP_OR_UDP = /^(6|17)$/;
const ICMP = /^(1|58)$/;

type Entry = PropertiesOf<typeof properties>;

function requestOf({ Egress = false, Icmp, Protocol, ...rest }: Entry): CreateNetworkAclEntryRequest {
  return { ...rest, Egress, IcmpTypeCode: Icmp, Protocol: String(Protocol) };
}

interface Address {
  NetworkAclId: string;
  RuleNumber: number;
  Egress: boolean;
}

function addressOf(physicalId: string): Address {
  const [NetworkAclId, number, egress] = idParts(physicalId, 3);
  if (!/^\d+$/.test(number) || !/^(true|false)$/.test(egress)) throw malformedId();
  return { NetworkAclId, RuleNumber: Number(number), Egress: egress === 'true' };
}

async function findEntry(
  context: ProviderContext,
  { NetworkAclId, RuleNumber, Egress }: Address,
): Promise<NetworkAclEntry | undefined> {
  const command = new DescribeNetworkAclsCommand({ NetworkAclIds: [NetworkAclId] });
  const entries = (await context.client(EC2Client).send(command)).NetworkAcls?.[0]?.Entries ?? [];
  return entries.find((live) => live.RuleNumber === RuleNumber && live.Egress === Egress);
}

export const networkAclEntry = defineProvider({
  type: 'AWS::EC2::NetworkAclEntry',
  client: EC2Client,
  properties,
  attachedBy: ['NetworkAclId'],
  neverCloudControl: true,
  describe: ({ physicalId }, context) => findEntry(context, addressOf(physicalId)),
  toProperties: (live, { physicalId, properties: declared }) => ({
    ...addressOf(physicalId),
    CidrBlock: asDeclared(declared.CidrBlock, live.CidrBlock, isSameCidr),
    Icmp: comparedIf(ICMP.test(live.Protocol ?? ''), live.IcmpTypeCode),
    Ipv6CidrBlock: asDeclared(declared.Ipv6CidrBlock, live.Ipv6CidrBlock, isSameCidr),
    PortRange: comparedIf(TCP_OR_UDP.test(live.Protocol ?? ''), live.PortRange),
    Protocol: Number(live.Protocol),
    RuleAction: asDeclared(declared.RuleAction, live.RuleAction, sameIgnoringCase),
  }),

  create(wanted, context) {
    const request = requestOf(wanted);
    const Id = aclEntryKey(wanted.NetworkAclId, wanted.RuleNumber, wanted.Egress ?? false);
    const identity = { physicalId: Id, attributes: { Id } };
    return createOrTakeOver(context, Id, {
      find: async () =>
        (await despiteLag(context, findEntry(context, { Egress: false, ...wanted }))) ? identity : undefined,
      async overwrite() {
        await context.send(new ReplaceNetworkAclEntryCommand(request));
      },
      async create() {
        await despiteLag(context, context.send(new CreateNetworkAclEntryCommand(request)));
        return identity;
      },
    });
  },

  async update(_existing, after, context) {
    const replaced = await unlessMissing(context.send(new ReplaceNetworkAclEntryCommand(requestOf(after))));
    if (!replaced) await context.send(new CreateNetworkAclEntryCommand(requestOf(after)));
  },

  deleteIfExists: ({ physicalId }, { send }) => send(new DeleteNetworkAclEntryCommand(addressOf(physicalId))),

  readAttributes: async ({ physicalId }) => ({ Id: physicalId }),
});
