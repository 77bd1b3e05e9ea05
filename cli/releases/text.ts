import { clean } from '../../functions/events/render';
import type { ReleaseSummary } from '../../functions/store/releases';
import { describeCounts, onlyChanged } from '../display/words';

const INDENT = '    ';

function changesOf({ counts, changedOnly }: ReleaseSummary): string {
  const { inAws, inState } = describeCounts(counts);
  const changes = [inAws, ...inState, changedOnly && onlyChanged(changedOnly)];
  // An older release recorded only the counts in AWS, so it may have changed more than it tells.
  return changes.filter(Boolean).join(', ') || 'no resource changed';
}

function linesOf(release: ReleaseSummary, older: readonly ReleaseSummary[]): string[] {
  const { runId, deployedAt, caller, gitCommit, message, returnedTo, sourceDigest } = release;
  const first = older.findLast((other) => other.sourceDigest === sourceDigest);
  const heading = [
    runId,
    `${deployedAt.slice(0, 19).replace('T', ' ')} UTC`,
    changesOf(release),
    returnedTo ? `returned to ${returnedTo}` : first && `same source as ${first.runId}`,
  ];
  const origin = [gitCommit && `commit ${gitCommit}`, caller && `by ${caller}`].filter(Boolean).join(' ');
  const details = [origin, ...(message?.split(/\r?\n/) ?? [])].filter(Boolean);
  return [clean(heading.filter(Boolean).join('  ')), ...details.map((line) => INDENT + clean(line))];
}

/** The releases come newest first. */
export function releaseLines(releases: readonly ReleaseSummary[]): string[] {
  return releases.flatMap((release, index) => linesOf(release, releases.slice(index + 1)));
}
