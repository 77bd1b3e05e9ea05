import pLimit from 'p-limit';
import * as z from 'zod';
import { unlessMissing } from '../../core/aws-errors';
import { nameOf } from '../../core/errors';
import { same, tryParseJson } from '../../core/json';
import { log } from '../../core/log';
import type { Target } from '../../core/target';
import type { Registration } from '../../resource-types/facts';
import { factsOf } from '../../resource-types/facts';
import type { TypeFacts } from '../../resource-types/schema/facts';
import { resourceSchema } from '../../resource-types/schema/resource-schema';
import type { Connection } from '../../store/backend';
import { WORK_FOLDERS } from '../../store/keys';

const registration = z.object({ provisioningType: z.string().optional(), schema: resourceSchema });

const REGISTRY_TYPE_NAME = /^[A-Za-z0-9]{2,64}(::[A-Za-z0-9]{2,64}){2}$/;

/** DescribeType is throttled at a few calls a second, for the whole account. */
const fewAtOnce = pLimit(3);

/** Another function may renew the cache, so a copy in memory lasts only for a burst of tasks. */
const REMEMBERED_MS = 20_000;
const remembered = new Map<string, { loading: Promise<Registration | undefined>; until: number }>();

async function describeType(target: Target, TypeName: string): Promise<Registration | undefined> {
  const { CloudFormationClient, DescribeTypeCommand } = await import('@aws-sdk/client-cloudformation');
  const client = target.client(CloudFormationClient);
  const reply = await unlessMissing(client.send(new DescribeTypeCommand({ Type: 'RESOURCE', TypeName })));
  return (
    reply && registration.parse({ provisioningType: reply.ProvisioningType, schema: tryParseJson(reply.Schema ?? '') })
  );
}

/** The cache only saves calls, so its failure is nobody else's. */
function withoutCache(error: unknown): undefined {
  log.warn('The schema cache is unavailable', { error: nameOf(error) });
}

/** Each account activates its own third-party types. */
function keyOf({ backend, target }: Connection, type: string): string {
  const { account, region } = target.environment;
  const folder = backend.environment ? `${account}/${region}` : region;
  return `${WORK_FOLDERS.cache}schemas/${folder}/${type.replaceAll('::', '-')}.json`;
}

async function describeAndCache(connection: Connection, type: string): Promise<Registration | undefined> {
  const described = await fewAtOnce(() => describeType(connection.target, type));
  if (described && !connection.backend.readOnly)
    await connection.backend.work.put(keyOf(connection, type), JSON.stringify(described)).catch(withoutCache);
  return described;
}

async function readThrough(connection: Connection, type: string): Promise<Registration | undefined> {
  const stored = await connection.backend.work.get(keyOf(connection, type)).catch(withoutCache);
  const cached = stored && registration.safeParse(tryParseJson(stored.text)).data;
  return cached ?? describeAndCache(connection, type);
}

function remember(key: string, loading: Promise<Registration | undefined>): Promise<Registration | undefined> {
  remembered.set(key, { loading, until: Date.now() + REMEMBERED_MS });
  return loading;
}

/** `undefined` when the region has no such type. That answer is never cached, since a type can be activated. */
export async function loadRegistration(connection: Connection, type: string): Promise<Registration | undefined> {
  if (!REGISTRY_TYPE_NAME.test(type)) return undefined;
  const key = keyOf(connection, type);
  const known = remembered.get(key);
  let loaded: Registration | undefined;
  try {
    loaded = await (known && Date.now() < known.until ? known.loading : remember(key, readThrough(connection, type)));
    return loaded;
  } finally {
    if (!loaded) remembered.delete(key);
  }
}

/** Asks the registry again, and says whether its answer differs from the cached one. Without an answer, that one stands. */
export async function refreshRegistration(connection: Connection, type: string): Promise<boolean> {
  const cached = await loadRegistration(connection, type);
  if (!cached) return false;
  const described = await describeAndCache(connection, type).catch((error: unknown) => {
    log.warn('A cached schema could not be checked', { type, error: nameOf(error) });
  });
  if (!described || same(described, cached)) return false;
  await remember(keyOf(connection, type), Promise.resolve(described));
  return true;
}

/** `undefined` when there is no such type. Without `askRegistry` it calls nothing, and knows only AWS's own types. */
export async function loadTypeFacts(
  connection: Connection,
  type: string,
  { askRegistry }: { askRegistry: boolean },
): Promise<TypeFacts | undefined> {
  return factsOf(type, askRegistry ? { registration: await loadRegistration(connection, type) } : undefined);
}
