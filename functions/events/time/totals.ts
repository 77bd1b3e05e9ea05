import type { TimeSpan } from './spans';

type Cause = Pick<TimeSpan, 'cause' | 'service'>;

const LABELS: Record<string, string> = {
  lock: "another run's lock",
  recovery: 'the recovery of a stopped run',
  planning: 'planning',
  upload: 'the upload of assets',
  gc: 'gc, which was deleting an asset',
  publish: 'the publishing of assets',
  permissions: 'new IAM permissions to take effect',
  resource: 'resources',
  rollback: 'the rollback',
  'control-plane': 'the control plane',
};

/** Words that fit after "waiting for". They may hold stored text. */
export function describeCause({ cause, service }: Cause): string {
  if (cause === 'rate-limit') return `the rate limit of ${service ?? 'a service'}`;
  return Object.entries(LABELS).find(([known]) => known === cause)?.[1] ?? cause;
}

export type TimeTotal = Cause & { durationMs: number };

/** Adds up the spans of each cause. The longest comes first. */
export function timeTotals(spans: readonly TimeSpan[]): TimeTotal[] {
  const totals = new Map<string, TimeTotal>();
  for (const { cause, service, start, end } of spans) {
    const key = JSON.stringify([cause, service]);
    totals.set(key, { cause, service, durationMs: (totals.get(key)?.durationMs ?? 0) + end - start });
  }
  return [...totals.values()].sort((a, b) => b.durationMs - a.durationMs);
}
