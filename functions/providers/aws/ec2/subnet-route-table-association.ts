import {
  AssociateRouteTableCommand,
  DescribeRouteTablesCommand,
  DisassociateRouteTableCommand,
  EC2Client,
  ReplaceRouteTableAssociationCommand,
  type RouteTableAssociation,
} from '@aws-sdk/client-ec2';
import type { Identity, ProviderContext } from '../../contract';
import { createOrTakeOver, isHeld } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { identifiedBy } from '../../kit/identity';
import { text } from '../../kit/values';
import { despiteLag, filter } from './common';

const properties = { RouteTableId: text, SubnetId: text };

const identify = (id: string | undefined): Identity => identifiedBy('Id', id);

async function associationOf(context: ProviderContext, subnetId: string): Promise<RouteTableAssociation | undefined> {
  const command = new DescribeRouteTablesCommand({ Filters: [filter('association.subnet-id', subnetId)] });
  const { RouteTables = [] } = await context.client(EC2Client).send(command);
  return RouteTables.flatMap(({ Associations }) => Associations ?? []).find(
    ({ SubnetId, AssociationState }) => SubnetId === subnetId && !AssociationState?.State?.startsWith('dis'),
  );
}

async function associate(context: ProviderContext, wanted: PropertiesOf<typeof properties>): Promise<Identity> {
  const call = context.client(EC2Client).send(new AssociateRouteTableCommand(wanted));
  return identify((await despiteLag(context, call)).AssociationId);
}

async function reassociate(context: ProviderContext, wanted: PropertiesOf<typeof properties>): Promise<Identity> {
  // Each swap gives a new id, so the recorded one is stale after a swap whose reply was lost.
  const live = await associationOf(context, wanted.SubnetId);
  if (!live) return associate(context, wanted);
  const AssociationId = live.RouteTableAssociationId;
  if (live.RouteTableId === wanted.RouteTableId) return identify(AssociationId);
  const command = new ReplaceRouteTableAssociationCommand({ AssociationId, RouteTableId: wanted.RouteTableId });
  return identify((await despiteLag(context, context.client(EC2Client).send(command))).NewAssociationId);
}

export const subnetRouteTableAssociation = defineProvider({
  type: 'AWS::EC2::SubnetRouteTableAssociation',
  client: EC2Client,
  properties,
  attachedBy: ['SubnetId'],
  // A subnet has one route table, so a second association cannot be made before the first goes.
  changesInPlace: ['RouteTableId'],

  create: (wanted, context) =>
    createOrTakeOver(context, wanted.SubnetId, {
      async find() {
        const live = await associationOf(context, wanted.SubnetId);
        const counts = live?.RouteTableId === wanted.RouteTableId || isHeld(context, wanted.SubnetId);
        return live && counts ? identify(live.RouteTableAssociationId) : undefined;
      },
      create: () => associate(context, wanted),
      overwrite: () => reassociate(context, wanted),
    }),

  update: (_existing, wanted, context) => reassociate(context, wanted),

  deleteIfExists: ({ physicalId: AssociationId }, { send }) =>
    send(new DisassociateRouteTableCommand({ AssociationId })),

  readAttributes: async ({ physicalId }) => ({ Id: physicalId }),

  /** This goes by the subnet, because the id changes when another of the stack's associations takes the subnet over. */
  describe: async ({ properties: { SubnetId } }, context): Promise<RouteTableAssociation | undefined> =>
    SubnetId ? associationOf(context, SubnetId) : {},
  toProperties: ({ RouteTableId, SubnetId }) => ({ RouteTableId, SubnetId }),
});
