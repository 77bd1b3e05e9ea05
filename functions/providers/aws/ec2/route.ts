import {
  CreateRouteCommand,
  DeleteRouteCommand,
  DescribeRouteTablesCommand,
  EC2Client,
  ReplaceRouteCommand,
  type Route,
} from '@aws-sdk/client-ec2';
import { pickBy } from 'es-toolkit/object';
import { routeKey } from '../../../resource-types/claims/ec2';
import { type LiveProperties, type ProviderContext, ProvisioningError } from '../../contract';
import { createOrTakeOver } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { idParts } from '../../kit/identity';
import { ignoreError, retryOn } from '../../kit/refusals';
import { asDeclared } from '../../kit/spelling';
import { text } from '../../kit/values';
import { despiteLag, isSameCidr, LAG_SECONDS } from './common';

const destinations = {
  DestinationCidrBlock: text.optional(),
  DestinationIpv6CidrBlock: text.optional(),
  DestinationPrefixListId: text.optional(),
};

const targets = {
  CarrierGatewayId: text.optional(),
  CoreNetworkArn: text.optional(),
  EgressOnlyInternetGatewayId: text.optional(),
  GatewayId: text.optional(),
  InstanceId: text.optional(),
  LocalGatewayId: text.optional(),
  NatGatewayId: text.optional(),
  NetworkInterfaceId: text.optional(),
  TransitGatewayId: text.optional(),
  VpcEndpointId: text.optional(),
  VpcPeeringConnectionId: text.optional(),
};

type Targets = PropertiesOf<typeof targets>;
type Destination = PropertiesOf<typeof destinations>;

const destinationOf = (route: Destination): string | undefined =>
  route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId;

function asDestination(destination: string): Destination {
  if (destination.startsWith('pl-')) return { DestinationPrefixListId: destination };
  return destination.includes(':') ? { DestinationIpv6CidrBlock: destination } : { DestinationCidrBlock: destination };
}

/** A route needs its gateway to be attached, and templates often omit that dependency. */
function onceAttached<T>(context: ProviderContext, call: Promise<T>): Promise<T> {
  return despiteLag(context, retryOn(context, /^Gateway\.NotAttached|belong to different networks/, LAG_SECONDS, call));
}

/** A static route may stand beside a propagated one with the same destination. The local route is EC2's own. */
async function findRoute(
  context: ProviderContext,
  routeTableId: string,
  destination: string,
): Promise<Route | undefined> {
  const command = new DescribeRouteTablesCommand({ RouteTableIds: [routeTableId] });
  const routes = (await context.client(EC2Client).send(command)).RouteTables?.[0]?.Routes ?? [];
  return routes
    .filter(({ Origin, GatewayId }) => Origin !== 'EnableVgwRoutePropagation' && GatewayId !== 'local')
    .find((live) => isSameCidr(destination, destinationOf(live) ?? ''));
}

/** EC2 reports a target by its kind, whichever property named it. An endpoint is reported as a gateway. */
function liveTargets(live: Route, declared: Targets): LiveProperties {
  // EC2 goes on listing a target that is gone. The route itself is still there, so it must be replaced, not created.
  if (live.State === 'blackhole') return {};
  const found = inShapeOf(targets, live);
  const ids = Object.values(found);
  return { ...found, ...pickBy(declared, (id, name) => name in targets && ids.includes(id)) };
}

export const route = defineProvider({
  type: 'AWS::EC2::Route',
  client: EC2Client,
  properties: { ...destinations, ...targets, RouteTableId: text },
  attachedBy: ['RouteTableId'],
  describe: ({ physicalId }, context) => findRoute(context, ...idParts(physicalId, 2)),
  toProperties(live, { physicalId, properties: declared }) {
    const [RouteTableId, destination] = idParts(physicalId, 2);
    const wanted = asDeclared(destinationOf(declared), destination, isSameCidr) ?? destination;
    return { ...asDestination(wanted), ...liveTargets(live, declared), RouteTableId };
  },

  create(properties, context) {
    const CidrBlock = destinationOf(properties);
    if (!CidrBlock) throw new ProvisioningError(`Set one of ${Object.keys(destinations).join(', ')}.`);
    const identity = { physicalId: `${properties.RouteTableId}|${CidrBlock}`, attributes: { CidrBlock } };
    return createOrTakeOver(context, routeKey(properties.RouteTableId, CidrBlock), {
      find: async () =>
        (await despiteLag(context, findRoute(context, properties.RouteTableId, CidrBlock))) ? identity : undefined,
      async overwrite() {
        await onceAttached(context, context.send(new ReplaceRouteCommand(properties)));
      },
      async create() {
        await onceAttached(context, context.send(new CreateRouteCommand(properties)));
        return identity;
      },
    });
  },

  async update(_existing, after, context) {
    // A route that led nowhere before its drift was reverted has no target to go back to.
    if (context.isRollback && !Object.keys(targets).some((name) => name in after)) return;
    const replace = ignoreError(
      /^InvalidRoute\.NotFound|no route defined/,
      context.send(new ReplaceRouteCommand(after)),
    );
    if (!(await onceAttached(context, replace)))
      await onceAttached(context, context.send(new CreateRouteCommand(after)));
  },

  deleteIfExists({ physicalId }, { send }) {
    const [RouteTableId, destination] = idParts(physicalId, 2);
    return send(new DeleteRouteCommand({ RouteTableId, ...asDestination(destination) }));
  },

  readAttributes: async ({ physicalId }) => ({ CidrBlock: idParts(physicalId, 2)[1] }),
});
