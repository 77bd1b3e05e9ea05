import { ECSClient, type LogDriver, TagResourceCommand, UntagResourceCommand } from '@aws-sdk/client-ecs';
import * as z from 'zod';
import type { LiveProperties, ProviderContext } from '../../contract';
import { type CamelCased, camelCased } from '../../kit/camel-case';
import { inShapeOf } from '../../kit/from-api';
import { comparedIf } from '../../kit/spelling';
import type { TagCalls } from '../../kit/tags';
import { choice, text, textMap } from '../../kit/values';

const RENAMED = {
  EFSVolumeConfiguration: 'efsVolumeConfiguration',
  FilesystemId: 'fileSystemId',
  IAM: 'iam',
  PlacementStrategies: 'placementStrategy',
  ProxyConfigurationProperties: 'properties',
} as const;
const MAPS = ['DockerLabels', 'DriverOpts', 'Labels', 'Options'];

/** Spells properties as ECS's API does. */
export const forEcs = <T>(properties: T): CamelCased<T, typeof RENAMED> =>
  camelCased(properties, { renamed: RENAMED, maps: MAPS });

export const fromEcs = (shape: z.ZodRawShape, live: object | undefined): LiveProperties =>
  inShapeOf(shape, live, { renamed: RENAMED });

/** ECS reports a Cloud Map namespace that was given by its name under its ARN, which has only the id. */
export const namespaceAsDeclared = (declared: string | undefined, live: string | undefined): unknown =>
  comparedIf(!declared || declared.startsWith('arn:') || !live?.startsWith('arn:'), live);

export const secrets = z.array(z.object({ Name: text, ValueFrom: text }));

export const logConfiguration = z.object({
  LogDriver: choice<LogDriver>(),
  Options: textMap.optional(),
  SecretOptions: secrets.optional(),
});

export function ecsTags(context: ProviderContext, resourceArn: string): TagCalls {
  const ecs = context.client(ECSClient);
  return {
    set: (tags) => ecs.send(new TagResourceCommand({ resourceArn, tags: forEcs(tags) })),
    remove: (tagKeys) => ecs.send(new UntagResourceCommand({ resourceArn, tagKeys })),
  };
}
