import * as z from 'zod';
import { CdkplaneError } from '../../core/errors';
import { tryParseJson } from '../../core/json';
import { type StackRef, WORK_FOLDERS } from '../keys';
import type { StateBucket } from '../state-bucket';
import { type StackDrift, stackDriftSchema } from './result';

/** The files of the checks that are under way, in the work bucket. They expire with the other outcomes. */
export const DRIFT_WORK_PREFIX = `${WORK_FOLDERS.outcomes}drift/`;
export const driftOutputKey = (checkId: string): string => `${DRIFT_WORK_PREFIX}${checkId}/output.json`;

/** By stack name, the ETag of each state that a check compared with. */
export const stateEtagsSchema = z.record(z.string(), z.string());
export type StateEtags = z.infer<typeof stateEtagsSchema>;

const storedSchema = stackDriftSchema.extend({ driftVersion: z.literal(1), stateEtags: stateEtagsSchema });

export async function writeDrift(
  bucket: StateBucket,
  root: StackRef,
  drift: StackDrift,
  stateEtags: StateEtags,
): Promise<void> {
  await bucket.put(bucket.keys.drift(root), JSON.stringify({ driftVersion: 1, ...drift, stateEtags }));
}

/** Whatever changes a resource writes its stack's state, so a run need not touch a stored result to outdate it. */
export async function haveStatesChanged(bucket: StateBucket, region: string, etags: StateEtags): Promise<boolean> {
  const changed = Object.entries(etags).map(
    async ([stackName, etag]) => (await bucket.head(bucket.keys.state({ stackName, region })))?.etag !== etag,
  );
  return (await Promise.all(changed)).includes(true);
}

export interface StoredDrift extends StackDrift {
  /** The stack has changed since, so the findings say nothing about it now. */
  outdated: boolean;
}

export async function readDrift(bucket: StateBucket, root: StackRef): Promise<StoredDrift | undefined> {
  const key = bucket.keys.drift(root);
  const stored = await bucket.get(key);
  if (!stored) return undefined;
  const { data } = storedSchema.safeParse(tryParseJson(stored.text));
  if (!data) throw new CdkplaneError('STATE_UNREADABLE', `${key} is damaged. The next drift check replaces it.`);
  const { driftVersion: _, stateEtags, ...drift } = data;
  return { ...drift, outdated: await haveStatesChanged(bucket, root.region, stateEtags) };
}
