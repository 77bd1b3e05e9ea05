import type { PatchOperation, Stage } from '@aws-sdk/client-api-gateway';
import * as z from 'zod';
import { same } from '../../../core/json';
import type { LiveProperties } from '../../contract';
import { lacking } from '../../kit/claims';
import { inShapeOf } from '../../kit/from-api';
import { decimal, flag, integer, text } from '../../kit/values';
import { replace } from './common';

export const methodSetting = z
  .object({
    CacheDataEncrypted: flag,
    CacheTtlInSeconds: integer,
    CachingEnabled: flag,
    DataTraceEnabled: flag,
    HttpMethod: text,
    LoggingLevel: text,
    MetricsEnabled: flag,
    ResourcePath: text,
    ThrottlingBurstLimit: integer,
    ThrottlingRateLimit: decimal,
  })
  .partial();

type MethodSetting = z.output<typeof methodSetting>;

const FIELDS = [
  ['CacheDataEncrypted', 'caching/dataEncrypted'],
  ['CacheTtlInSeconds', 'caching/ttlInSeconds'],
  ['CachingEnabled', 'caching/enabled'],
  ['DataTraceEnabled', 'logging/dataTrace'],
  ['LoggingLevel', 'logging/loglevel'],
  ['MetricsEnabled', 'metrics/enabled'],
  ['ThrottlingBurstLimit', 'throttling/burstLimit'],
  ['ThrottlingRateLimit', 'throttling/rateLimit'],
] as const;

/** A template has escaped its resource path already, except for the root's. */
function pathOf({ ResourcePath = '/*', HttpMethod = '*' }: MethodSetting): string {
  return `/${ResourcePath.replace(/^\//, '') || '~1'}/${HttpMethod}`;
}

/** A single field cannot be unset. So a method that loses one has all its settings removed, and the rest set again. */
export function methodsToClear(before: MethodSetting[] = [], after: MethodSetting[] = []): string[] {
  const losesField = (old: MethodSetting): boolean => {
    const kept = after.filter((setting) => pathOf(setting) === pathOf(old));
    return FIELDS.some(([name]) => old[name] !== undefined && kept.every((setting) => setting[name] === undefined));
  };
  return [...new Set(before.filter(losesField).map(pathOf))];
}

export function patchMethods(before: MethodSetting[] = [], after: MethodSetting[] = []): PatchOperation[] {
  if (same(before, after)) return [];
  return after.flatMap((setting) =>
    FIELDS.flatMap(([name, field]) => {
      const value = setting[name];
      return value === undefined ? [] : [replace(`${pathOf(setting)}/${field}`, value)];
    }),
  );
}

/** A stage reports a path with or without its escapes, as it was given. */
const plainPath = (path: string): string => path.replaceAll('~1', '/').replace(/^\/+/, '');

/** The live settings, under the paths as the template spells them. */
export function liveMethodSettings(
  live: Stage['methodSettings'] = {},
  declared: MethodSetting[] = [],
): LiveProperties[] {
  const found = Object.entries(live).flatMap(([key, values]) => {
    const alike = declared.filter((setting) => plainPath(pathOf(setting)) === plainPath(key));
    const cut = key.lastIndexOf('/');
    const places =
      alike.length > 0 ? alike : [{ ResourcePath: `/${key.slice(0, cut)}`, HttpMethod: key.slice(cut + 1) }];
    return places.map(({ ResourcePath, HttpMethod }) => ({
      ...inShapeOf(methodSetting.shape, values),
      ResourcePath,
      HttpMethod,
    }));
  });
  // An entry that sets nothing is never sent, so the stage rightly lacks it.
  const unsent = declared.filter((setting) => FIELDS.every(([name]) => setting[name] === undefined));
  return [...found, ...lacking<MethodSetting>(unsent, found, pathOf)];
}
