import { randomBytes } from 'node:crypto';

export const TIMED_ID = /^\d{8}T\d{9}Z-[0-9a-f]{8}$/;

/** The id of a run or a gc report: its start in UTC, so that ids sort by time, and eight random hex digits. */
export function newTimedId(startedAt: number): string {
  return `${new Date(startedAt).toISOString().replace(/[-:.]/g, '')}-${randomBytes(4).toString('hex')}`;
}

/** When the id was made, in epoch milliseconds. */
export const timeOfId = (id: string): number =>
  Date.parse(id.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})Z.*/, '$1-$2-$3T$4:$5:$6.$7Z'));
