import { groupBy } from 'es-toolkit/array';
import { expect } from 'expect';
import pLimit from 'p-limit';
import type { Site } from '../../../cli/install/site';
import { serviceOf } from '../../../functions/core/resource-types';
import { allCases, type Case } from '../../functions/providers/harness/case';
import { lifeOf } from '../../functions/providers/harness/life';
import { invalid } from '../options';
import type { Results } from '../results';
import { accountFor } from './account';
import type { Ledger } from './ledger';

// The cases are written for jest, which provides this global.
globalThis.expect ??= expect;

/** The cases of one service run in turn, to stay within its quotas and rate limits. */
const SERVICES_AT_ONCE = 4;

/** The cases of the types that start with one of these texts. */
export function casesOf(types: string[] = ['AWS::']): Case[] {
  const cases = allCases();
  const unknown = types.find((start) => !cases.some(({ type }) => type.startsWith(start)));
  if (unknown !== undefined) {
    throw invalid(
      `No type with a provider starts with "${unknown}". docs/reference/types.md lists them, as in AWS::SQS::Queue.`,
    );
  }
  return cases.filter(({ type }) => types.some((start) => type.startsWith(start)));
}

export async function runContract(site: Site, ledger: Ledger, results: Results, types?: string[]): Promise<void> {
  async function runCase(item: Case): Promise<void> {
    if (results.stop.aborted) return;
    if (item.notOnAws) return results.skip(item.type, 'every check', item.notOnAws);
    const account = accountFor(item.type, site, ledger, results.stop);
    for (const { name, skip, run } of lifeOf(item, account).checks) {
      if (!skip) await results.step(item.type, name, run);
    }
    await account.removeAll();
  }

  const limit = pLimit(SERVICES_AT_ONCE);
  const services = Object.values(groupBy(casesOf(types), ({ type }) => serviceOf(type)));
  // The clean-up must not start while any case is still running.
  const outcomes = await Promise.allSettled(
    services.map((cases) =>
      limit(async () => {
        for (const item of cases) await runCase(item);
      }),
    ),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}
