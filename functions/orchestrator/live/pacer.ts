import type { Environment } from '../../core/environment';
import { serviceOf } from '../../core/resource-types';
import type { ResourceToRead } from '../../protocol/reading';
import { isGlobalService, LONGEST_WINDOW_MS, type RateLimit, rateLimitsOf } from '../../resource-types/services';

/** For a service whose own rate is not known. */
const USUAL = { limit: 20, windowMs: 1_000, cost: 1 };

function limitsOf({ resourceType, layer, existing }: ResourceToRead, { account, region }: Environment): RateLimit[] {
  const known = rateLimitsOf({ verb: 'read', resourceType, layer, existing });
  return (known.length > 0 ? known : [{ ...USUAL, name: serviceOf(resourceType) }]).map((limit) => ({
    ...limit,
    name: [account, isGlobalService(resourceType) ? '' : region, limit.name].join('/'),
  }));
}

/** Keeps the reads of one process within each service's rate, in each account and region. */
export class Pacer {
  /** When each recent unit of a rate was spent, oldest first. */
  private readonly spent = new Map<string, number[]>();

  /** Counts the read against its rates, unless one of them has no room for it now. */
  admit(resource: ResourceToRead, environment: Environment, now: number): boolean {
    const limits = limitsOf(resource, environment);
    const since = (name: string, windowMs: number): number[] =>
      (this.spent.get(name) ?? []).filter((time) => time > now - windowMs);
    if (limits.some(({ name, limit, windowMs, cost }) => since(name, windowMs).length + cost > limit)) return false;
    for (const { name, cost } of limits) {
      this.spent.set(name, [...since(name, LONGEST_WINDOW_MS), ...Array<number>(cost).fill(now)]);
    }
    return true;
  }
}
