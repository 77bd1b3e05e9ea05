import { randomUUID } from 'node:crypto';
import { CdkplaneError, messageOf } from '../../core/errors';
import { INITIAL_CALLBACK_CONTEXT } from '../../protocol/operation';
import type { Reading, ReadReply, ReadRequest, ResourceToRead } from '../../protocol/reading';
import type { ProviderContext } from '../../providers/contract';
import { type Drift, detectDrift } from '../../providers/drift';
import { lookUpId } from '../../providers/drift/look-up-id';
import { invokeProvider } from '../../providers/runtime/invoke';
import type { TaskSetting } from '../../providers/runtime/task';
import { type Connection, inEnvironment } from '../../store/backend';
import { type Decrypted, decryptNoEcho, undecrypted } from './decrypt';
import { Mask } from './mask';

/** A read that needs longer is given up, well before the function's own timeout. */
const CALLS_MS = 30_000;
const LAST_REPLY_MS = 15_000;
const LONGEST_REASON = 500;

function settingFor(connection: Connection, resource: ResourceToRead): TaskSetting {
  const { stackName, logicalId, resourceType, ownedByOthers } = resource;
  const notAfter = Date.now() + CALLS_MS;
  return {
    ...connection,
    stackName,
    stackId: '',
    logicalId,
    resourceType,
    ownedByOthers,
    operationId: randomUUID(),
    deleting: false,
    notAfter,
    abortAt: notAfter + LAST_REPLY_MS,
    propagatingUntil: 0,
    save: () => Promise.resolve(),
  };
}

const unchecked = (reason: string): Reading => ({ status: 'UNCHECKED', reason: reason.slice(0, LONGEST_REASON) });

function masked(drift: Drift, mask: Mask): Reading {
  if (drift.status === 'DELETED') return drift;
  if (drift.status === 'UNCHECKED') return unchecked(mask.text(drift.reason));
  return {
    status: drift.status,
    differences: mask.differences(drift.differences),
    skipped: drift.skipped.map(({ path, reason }) => ({ path: mask.text(path), reason })),
    properties: mask.properties(drift.current),
    attributes: drift.attributes && mask.attributes(drift.attributes),
  };
}

async function compare(connection: Connection, resource: ResourceToRead, decrypted: Decrypted): Promise<Reading> {
  const { layer, existing, wantsAttributes } = resource;
  const request = {
    layer,
    existing: { ...existing, properties: decrypted.properties },
    withAttributes: wantsAttributes,
  };
  let physicalId: string | undefined;
  const read = async (context: ProviderContext): Promise<Drift> => {
    if (!resource.lookUp) return detectDrift(request, context);
    physicalId = await lookUpId(existing.physicalId, context);
    if (physicalId === undefined) return { status: 'DELETED' };
    return detectDrift({ ...request, existing: { ...request.existing, physicalId } }, context);
  };
  const result = await invokeProvider(settingFor(connection, resource), INITIAL_CALLBACK_CONTEXT, read);
  const mask = new Mask(existing.properties, decrypted);
  if (result.status === 'done') return { ...masked(result.value, mask), ...(physicalId && { physicalId }) };
  if (result.status === 'failed') return unchecked(mask.text(messageOf(result.error)));
  const kind = result.callbackContext.retrying?.kind ?? 'no answer in time';
  return { status: 'UNCHECKED', reason: `AWS throttled the read or did not answer it (${kind}).`, temporary: true };
}

/** Secrets are decrypted only in this function and below it. */
async function readOne(connection: Connection, resource: ResourceToRead): Promise<Reading> {
  const { properties } = resource.existing;
  let decrypted = undecrypted(properties);
  try {
    if (!resource.fromTemplate) {
      decrypted = await decryptNoEcho(properties, connection.backend.environments.home.target.client);
    }
  } catch (error) {
    return unchecked(messageOf(error));
  }
  return compare(connection, resource, decrypted);
}

/** Compares resources with their properties, all at once. The caller keeps them within the services' rates. */
export async function readResources(home: Connection, { environment, resources }: ReadRequest): Promise<ReadReply> {
  try {
    // The schema cache is read and never written.
    const connection = inEnvironment({ ...home, backend: { ...home.backend, readOnly: true } }, environment);
    // A role that refuses is the request's failure, and not each resource's.
    await home.backend.environments.assertReachable(connection.backend.account);
    return { readings: await Promise.all(resources.map((resource) => readOne(connection, resource))) };
  } catch (error) {
    if (error instanceof CdkplaneError) return { failure: error.toFailure() };
    throw error;
  }
}
