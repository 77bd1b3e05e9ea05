import { createHash } from 'node:crypto';
import * as z from 'zod';
import { tryParseJson } from '../core/json';
import type { Backend } from './backend';
import { formatDocument } from './document';
import { WORK_FOLDERS } from './keys';
import { isOpen } from './open-run';

const nameLockSchema = z.object({
  runId: z.string(),
  /** The run's root stack. */
  stackName: z.string(),
  takenAt: z.number(),
  /** The run creates a resource of this name, or a setting that only one resource can have. */
  creates: z.boolean(),
});

/** The lock is held only while its run is open, so nothing releases it. A lifecycle rule removes the file. */
export type NameLock = z.infer<typeof nameLockSchema>;

/** Takes the lock on a name or setting, given by its `claimId`. If another run holds it, returns that run's lock. */
export async function takeNameLock(backend: Backend, id: string, lock: NameLock): Promise<NameLock | undefined> {
  const { region } = backend;
  const digest = createHash('sha256').update(id).digest('hex');
  const key = `${WORK_FOLDERS.names}${backend.state.keys.environmentFolder(region)}${digest}.json`;
  const text = formatDocument(lock);
  let result = await backend.work.putIf(key, text, 'absent');
  while ('found' in result) {
    const holder = nameLockSchema.safeParse(tryParseJson(result.found?.text ?? '')).data;
    const isAnother = holder !== undefined && holder.runId !== lock.runId;
    if (isAnother && (await isOpen(backend.state, { stackName: holder.stackName, region }, holder.runId)))
      return holder;
    result = await backend.work.putIf(key, text, result.found ?? 'absent');
  }
  return undefined;
}
