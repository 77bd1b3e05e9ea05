import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../../core/errors';
import { tryParseJson } from '../../core/json';
import { log } from '../../core/log';
import { changedOnly, countsOf, failureOf, type Run, type RunSpec, retainedBy, rootOf } from '../../engine';
import type { IndexAhead } from '../../events/run-index';
import type { Backend } from '../../store/backend';
import { releaseSourceKey, writeRelease } from '../../store/releases';
import type { Draft } from '../planning/plan-run';
import { assetsNeeded } from '../planning/release-assets';
import { sourceOf } from './source';

// A deploy carries its release in its spec, so whichever task closes the run can store it, a recovery's too.

const runIndexSchema = z.object({ runs: z.array(z.object({ releaseSource: z.string().optional() })) });

/** A release that cannot be kept never fails its deploy. */
function warn(error: unknown): undefined {
  log.warn('The deploy could not be kept as a release. Deploy again to keep it.', { problem: messageOf(error) });
}

function putSource({ state }: Backend, spec: RunSpec, digest: string, source: string): Promise<string> {
  return state.put(releaseSourceKey(state.keys, rootOf(spec), digest), source);
}

/** A run's summary names its source once that is stored, and no source is ever deleted. */
async function isKnownStored(index: IndexAhead, digest: string): Promise<boolean> {
  const runs = runIndexSchema.safeParse(tryParseJson((await index)?.text ?? '')).data?.runs ?? [];
  return runs.some(({ releaseSource }) => releaseSource === digest);
}

/**
 * Adds the release to a deploy's spec. A run with no changes gives the run index that it reads anyway, and stores a new
 * source at once, because it closes in a single round trip.
 */
export async function prepareRelease(backend: Backend, draft: Draft, noOpIndex?: IndexAhead): Promise<void> {
  const { planning, run, simulations, refusals } = draft;
  const { request } = planning;
  if (!request.deploy || request.takeOver || refusals.length > 0) return;
  // What follows keeps the thread busy, so the calls that go beside it are sent first.
  await nextTurn();
  try {
    const source = JSON.stringify(await sourceOf(request.deploy, draft));
    const sourceDigest = createHash('sha256').update(source).digest('hex');
    const storage = request.markedStorage ?? backend.defaultAssetStorage;
    const assets = assetsNeeded(request, { run, certain: simulations.certain }, storage);
    if (noOpIndex && !(await isKnownStored(noOpIndex, sourceDigest))) {
      await putSource(backend, run.spec, sourceDigest, source);
    }
    run.spec.release = { sourceDigest, assets, source: noOpIndex ? undefined : source };
  } catch (error) {
    warn(error);
  }
}

/** Stores the source of a closed deploy that has succeeded, and returns its digest. It never throws. */
export async function storeSource(backend: Backend, run: Run): Promise<string | undefined> {
  const { release } = run.spec;
  if (!release || failureOf(run)) return undefined;
  const { sourceDigest, source } = release;
  if (source === undefined) return sourceDigest;
  return putSource(backend, run.spec, sourceDigest, source).then(() => sourceDigest, warn);
}

/**
 * Lists a deploy whose source is stored as a release. Call it before the run's marker is removed: until then gc honours
 * the run's pin, and from then on it finds the release. It never throws.
 */
export async function storeRelease(backend: Backend, run: Run): Promise<void> {
  const { spec, history } = run;
  if (!spec.release) return;
  const { caller, gitCommit, message, release: returnedTo } = spec.options;
  const { created, updated, deleted, imported, moved } = countsOf(run);
  await writeRelease(backend.state, rootOf(spec), {
    releaseVersion: 1,
    runId: spec.runId,
    deployedAt: history.events.at(-1)?.timestamp ?? new Date(spec.startedAt).toISOString(),
    caller,
    gitCommit,
    message,
    returnedTo,
    counts: { created, updated, deleted, imported, moved, retained: retainedBy(run) },
    changedOnly: changedOnly(run),
    sourceDigest: spec.release.sourceDigest,
    assets: spec.release.assets,
  }).catch(warn);
}
