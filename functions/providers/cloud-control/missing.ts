import { messageOf, nameOf } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { type Existing, type ProviderContext, Unaddressable } from '../contract';
import { liveModel } from './model';
import { isResourceMissing } from './request';

/** Some handlers pass on the service's "not found" under a general error code. */
export const saysNotFound = (message = ''): boolean =>
  /not ?found|(does ?n[o'’]t|no longer) exists?|no such|\bno .{1,60} found/i.test(message);

const GENERAL_ERROR = /^(GeneralService|InvalidRequest|HandlerFailure|HandlerInternalFailure)Exception$/;

/** What a handler may miss while the resource itself is there. */
const DEPENDENCIES = ['role', 'policy', 'key', 'secret', 'bucket', 'certificate', 'subnet', 'vpc'];

/** The words must name the resource, and nothing that it depends on, since that often has the same name. */
function isMissingInWords(error: unknown, type: string, identifier: string): boolean {
  const message = messageOf(error);
  const words: string[] = message.match(/[\w-]+/g) ?? [];
  const namesDependency = words
    .map((word) => word.toLowerCase())
    .some((word) => DEPENDENCIES.includes(word) && !type.toLowerCase().includes(word));
  const namesResource = words.includes(identifier.split(/[|/:]/).at(-1) ?? '');
  return GENERAL_ERROR.test(nameOf(error)) && saysNotFound(message) && namesResource && !namesDependency;
}

async function modelUnlessGone(context: ProviderContext, identifier: string): Promise<JsonObject | undefined> {
  try {
    return await liveModel(context, identifier);
  } catch (error) {
    if (isResourceMissing(error) || isMissingInWords(error, context.resourceType, identifier)) return undefined;
    throw error;
  }
}

/** Whether a read shows that there is no such resource. */
export async function isGone(context: ProviderContext, identifier: string): Promise<boolean> {
  try {
    return (await modelUnlessGone(context, identifier)) === undefined;
  } catch (error) {
    // The type has no read handler.
    if (nameOf(error) === 'UnsupportedActionException') return false;
    throw error;
  }
}

export async function exists(existing: Existing, context: ProviderContext): Promise<boolean> {
  if (!(await isGone(context, existing.physicalId))) return true;
  refuseGuess(existing);
  return false;
}

export async function read(existing: Existing, context: ProviderContext): Promise<JsonObject | undefined> {
  const model = await modelUnlessGone(context, existing.physicalId);
  if (!model) refuseGuess(existing);
  return model;
}

function refuseGuess({ physicalId, guessedId }: Existing): void {
  if (!guessedId) return;
  throw new Unaddressable(
    `Cloud Control finds nothing under ${physicalId}, but cdkd's record does not confirm that this is the identifier, ` +
      'so the resource may still exist. Delete it with cdkd, or delete it by hand and pass retain to drop the record.',
  );
}
