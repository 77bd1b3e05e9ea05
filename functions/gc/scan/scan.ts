import { isAccessDenied } from '../../core/aws-errors';
import type { GcState, Job } from '../../protocol/gc';
import { Marks } from '../../store/asset-marks';
import { RUN_ID } from '../../store/keys';
import { type Pin, PUBLISH_PIN_MS } from '../../store/pins';
import { mapAtMost } from '../shared/batches';
import { type Collector, readJobFile, writeJobFile } from '../shared/job';
import { Summary } from '../shared/summary';
import { readDocuments, readsAtOnce } from '../state/documents';
import type { StateFile } from '../state/list-state';
import { readFindings, saveFindings } from './cache';
import { type DocumentFinding, type Findings, findingIn, findSuperseded, type SupersededFinding } from './findings';
import { saveReferences, type Use } from './references';
import type { Shard } from './shards';

/** The CLI pins before its run exists, so no open-run marker shows whether the CLI is still running. */
const SHORTEST_CLIENT_PIN_MS = 86_400_000;

/** The version of a document that the scan's references come from. */
export interface Seen {
  key: string;
  etag: string;
  /** Set on a pin that protects nothing any more. */
  expired?: boolean;
}

function isExpired({ kind, id, pinnedAt, closedAt }: Pin, job: Job, openRunIds: readonly string[]): boolean {
  const hasLasted = (ms: number): boolean => pinnedAt < Math.min(job.cutoff, job.startedAt - ms);
  if (kind === 'export') return false;
  if (kind === 'publish') return hasLasted(PUBLISH_PIN_MS);
  if (openRunIds.includes(id)) return false;
  if (closedAt !== undefined) return closedAt < job.cutoff;
  return hasLasted(RUN_ID.test(id) ? 0 : SHORTEST_CLIENT_PIN_MS);
}

/** One scan task, with what the last scan found. */
interface Scan {
  job: Job;
  shard: Shard;
  cached: Findings;
  summary: Summary;
}

const isExpiredPin = (finding: DocumentFinding, { job, shard }: Scan): boolean =>
  'pin' in finding && isExpired(finding.pin, job, shard.openRunIds);

/** cdkd leaves no pins, so gc also keeps what each changed state referenced at the cutoff. */
async function scanSuperseded(
  collector: Collector,
  { job, shard, cached, summary }: Scan,
): Promise<SupersededFinding[]> {
  const known = new Map(cached.superseded.map((finding) => [finding.key, finding]));
  const listed = new Map(shard.documents.map(({ key, etag, modifiedAt }) => [key, `${etag} ${modifiedAt}`]));
  const found: SupersededFinding[] = [];
  try {
    await mapAtMost(readsAtOnce(collector, shard.documents), shard.changedStates, async (key) => {
      const [earlier, listedAs = 'absent'] = [known.get(key), listed.get(key)];
      const holds = earlier?.listedAs === listedAs && earlier.after < job.cutoff && job.cutoff <= earlier.until;
      found.push(holds ? earlier : await findSuperseded(collector, job, key, listedAs));
    });
  } catch (error) {
    if (!isAccessDenied(error)) throw error;
    summary.warn(
      'Earlier versions of state cannot be read without s3:ListBucketVersions and s3:GetObjectVersion, ' +
        'so an asset that cdkd superseded has its grace period counted from its upload.',
    );
  }
  return found;
}

/** Reads the documents that have changed. One that changes after the listing is caught by the check before a delete. */
async function scanCurrent(collector: Collector, task: Scan): Promise<DocumentFinding[]> {
  const known = new Map(task.cached.documents.map((finding) => [finding.key, finding]));
  const found: DocumentFinding[] = [];
  const toRead: StateFile[] = [];
  for (const file of task.shard.documents) {
    const earlier = known.get(file.key);
    // A pin expires only as it is after the open runs were listed, since its run may have closed it in between.
    if (file.etag && earlier?.etag === file.etag && !isExpiredPin(earlier, task)) found.push(earlier);
    else toRead.push(file);
  }
  task.summary.entries.unchanged = found.length;
  await readDocuments(collector, toRead, (document) => found.push(findingIn(document, task.job)));
  task.summary.entries.scanned = found.length;
  return found;
}

function marksByUse({ documents, superseded }: Findings, task: Scan): Record<Use, Marks> {
  const marks = { referenced: new Marks(), release: new Marks(), pinned: new Marks(), superseded: new Marks() };
  for (const finding of documents) {
    if ('assets' in finding) marks.referenced.add(finding.assets);
    else if ('release' in finding) marks.release.add(finding.release);
    else if (!isExpiredPin(finding, task)) marks.pinned.add(finding.pin.assets);
  }
  for (const { assets } of superseded) marks.superseded.add(assets);
  return marks;
}

/** Collects the references of one shard's states, journals, pins and releases. */
export async function scan(
  collector: Collector,
  { job, shard: index }: GcState<'scan'>,
): Promise<Record<string, never>> {
  const { backend } = collector;
  const shard = await readJobFile<Shard>(backend, job, `shards/${index}`);
  const task = { job, shard, cached: await readFindings(collector, job, shard.cached ?? []), summary: new Summary() };
  const [documents, superseded] = await Promise.all([scanCurrent(collector, task), scanSuperseded(collector, task)]);
  const seen = documents.map(
    (finding): Seen => ({ key: finding.key, etag: finding.etag, expired: isExpiredPin(finding, task) || undefined }),
  );
  await Promise.all([
    saveReferences(backend, job, index, marksByUse({ documents, superseded }, task)),
    saveFindings(backend, job, index, { documents, superseded }),
    writeJobFile(backend, job, `seen/${index}`, seen),
    task.summary.save(backend, job, `scan-${index}`),
  ]);
  return {};
}
