import {
  CreateServiceCommand,
  DeleteServiceCommand,
  ECSClient,
  type Service,
  UpdateServiceCommand,
} from '@aws-sdk/client-ecs';
import { unlessMissing } from '../../../core/aws-errors';
import type { Existing } from '../../contract';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, named, returned } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { someTags, syncTags } from '../../kit/tags';
import { ecsTags, forEcs } from './common';
import { awaitDeployment, describeService, primaryOf, type ServiceAddress } from './deployment';
import { liveService } from './live-service';
import { serviceChanges } from './service-changes';
import { type ServiceProperties, serviceProperties } from './service-properties';

/** Cloud Control's identifier is `{arn}|{cluster}`, and a record that names no layer may have that form too. */
const serviceArn = ({ physicalId }: Pick<Existing, 'physicalId'>): string => physicalId.replace(/\|.*/, '');

/** An ARN of the older form does not name the cluster, and ECS then assumes the default one. */
function addressOf(existing: Existing<ServiceProperties>): ServiceAddress {
  const service = serviceArn(existing);
  return { service, cluster: existing.properties.Cluster ?? /:service\/([^/]+)\//.exec(service)?.[1] };
}

function identify({ serviceArn: ServiceArn, serviceName: Name }: Service): FullIdentity {
  return { physicalId: returned(ServiceArn, 'serviceArn'), attributes: { ServiceArn, Name } };
}

const isDeleting = ({ status }: Service): boolean => status === 'DRAINING';

export const service = defineProvider({
  type: 'AWS::ECS::Service',
  client: ECSClient,
  properties: serviceProperties.shape,
  // `UpdateService` takes no launch type. Unlike `replacedOn`, this leaves a service on Cloud Control to its handler.
  replacedBetween: () => ['LaunchType'],
  usualSeconds: 120,
  ref: serviceArn,
  owns: (existing) => [serviceArn(existing)],
  fromCloudControlId: serviceArn,
  toCloudControlId: (existing) => `${serviceArn(existing)}|${existing.properties.Cluster ?? 'default'}`,
  describe: (existing, context) => describeService(context, addressOf(existing)),
  isDeleting,
  identify,
  writeOnly: ['ForceNewDeployment'],
  ordered: ['PlacementStrategies'],

  async read(existing, context) {
    const live = await unlessMissing(describeService(context, addressOf(existing), ['TAGS']));
    return live && !isDeleting(live) ? liveService(context, live, existing.properties) : undefined;
  },

  async create({ ForceNewDeployment: _onlyForUpdates, Tags, ...declared }, context) {
    const ServiceName = named(declared.ServiceName, 'ServiceName');
    const DesiredCount = declared.DesiredCount ?? (declared.SchedulingStrategy === 'DAEMON' ? undefined : 1);
    const input = forEcs({ ...declared, ServiceName, DesiredCount, Tags: someTags(Tags), ClientToken: context.token });
    const identity = await context.createNamed(ServiceName, async () =>
      returned((await context.send(new CreateServiceCommand(input))).service, 'service'),
    );
    context.reportIdentity(identity);
    await awaitDeployment(context, { cluster: declared.Cluster, service: identity.physicalId });
    return identity;
  },

  async update(existing, after, context) {
    const address = addressOf(existing);
    // The tags come first, because a task copies them when it starts.
    await syncTags(context, existing.properties.Tags, after.Tags, ecsTags(context, address.service));
    const changes = serviceChanges(existing.properties, after);
    if (!changes) return;
    const deploymentId = await context.once('update', async () => {
      const reply = await context.send(new UpdateServiceCommand({ ...address, ...changes }));
      return primaryOf(reply.service)?.id;
    });
    await awaitDeployment(context, address, deploymentId);
  },

  /** The delete waits for the tasks to stop, because they block the deletion of the cluster and the security groups. */
  deleteIfExists: (existing, { send }) =>
    ignoreError(/^ServiceNotActive/, send(new DeleteServiceCommand({ ...addressOf(existing), force: true }))),
  waitUntilGone: true,
});
