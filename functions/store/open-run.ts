import * as z from 'zod';
import { collect } from '../core/collect';
import { tryParseJson } from '../core/json';
import { commandSchema } from '../protocol/input';
import type { Backend } from './backend';
import type { Listed } from './bucket';
import { parseDocument, readDocument } from './document';
import { OPEN_RUNS_PREFIX, type StackRef } from './keys';
import type { StateBucket } from './state-bucket';

const openRunSchema = z.object({
  openRunVersion: z.literal(1),
  runId: z.string(),
  stackName: z.string(),
  region: z.string(),
  /** Absent for the home environment. */
  environment: z.string().optional(),
  command: z.enum([...commandSchema.options, 'export']),
  startedAt: z.number(),
  /** The entry execution, or the one that recovers it. While it runs, the run is alive. */
  executionArn: z.string(),
  /** The execution that wrote this marker: the entry execution or a child of it. */
  driverArn: z.string(),
  /** The run was interrupted, and is being recovered. */
  recovering: z.boolean().optional(),
  /** During a recovery, this is the execution that started the run. */
  startedBy: z.string().optional(),
});

/** The marker exists from before a run's first write until after its last, so an interrupted run is always found. */
export type OpenRun = z.infer<typeof openRunSchema>;

export function parseOpenRun(text: string, key: string): OpenRun {
  return parseDocument(openRunSchema, text, key);
}

export async function readOpenRun(bucket: StateBucket, stack: StackRef): Promise<OpenRun | undefined> {
  return (await readDocument(bucket, openRunSchema, bucket.keys.openRun(stack)))?.document;
}

/** Unlike `readOpenRun`, this treats a damaged marker as absent. */
export async function readMarker(bucket: StateBucket, stack: StackRef): Promise<OpenRun | undefined> {
  const stored = await bucket.get(bucket.keys.openRun(stack));
  return stored && openRunSchema.safeParse(tryParseJson(stored.text)).data;
}

/** The execution that asked for the run, rather than one that is recovering it. */
export function starterOf({ executionArn, recovering, startedBy }: OpenRun): string | undefined {
  return recovering ? startedBy : executionArn;
}

/** Whether the stack's marker names this run. */
export async function isOpen(bucket: StateBucket, root: StackRef, runId: string): Promise<boolean> {
  return (await readMarker(bucket, root))?.runId === runId;
}

async function readAll(bucket: StateBucket, listing: AsyncIterable<Listed>): Promise<OpenRun[]> {
  const listed = await collect(listing);
  const read = await Promise.all(listed.map(({ key }) => readDocument(bucket, openRunSchema, key)));
  return read.flatMap((marker) => marker?.document ?? []);
}

/** The open runs of the stacks under this control plane's own state prefix. */
export function listOpenRuns(bucket: StateBucket, region: string): Promise<OpenRun[]> {
  return readAll(bucket, bucket.list(bucket.keys.openRuns(region), { shallow: true }));
}

/** The same, in every environment of the installation. */
export async function listAllOpenRuns({ environments }: Backend): Promise<OpenRun[]> {
  const lists = environments.all().map(({ backend }) => listOpenRuns(backend.state, backend.region));
  return (await Promise.all(lists)).flat();
}

/** The open runs under every state prefix, in one region or in all. gc collects for the whole bucket. */
export function listOpenRunsOfBucket(bucket: StateBucket, region?: string): Promise<OpenRun[]> {
  return readAll(bucket, bucket.list(region ? `${OPEN_RUNS_PREFIX}${region}/` : OPEN_RUNS_PREFIX));
}
