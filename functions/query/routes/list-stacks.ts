import { memoize } from 'es-toolkit/function';
import pLimit from 'p-limit';
import * as z from 'zod';
import { wasOnlyRefused } from '../../events/list';
import { runSchema } from '../../events/read';
import { rootNameOf } from '../../store/keys';
import { type ListedStack, listStacks, parentOf, positionOf } from '../../store/stacks';
import { ApiError } from '../shared/api-error';
import { fitting, pagedReply } from '../shared/paging';
import { cursorParameter, limitParameter } from '../shared/parameters';
import { defineRoute } from '../shared/route';
import { conditionOf, conditionShape, existenceShape, lastRunOf, unlistedRoot } from '../shared/stack-status';
import { type Account, placeShape, type Storage } from '../shared/storage';

const PARALLEL_READS = 20;

const stackSummarySchema = z.object({
  stackName: z.string(),
  region: z.string().optional().describe('Absent for a version 1 record.'),
  ...placeShape,
  parentStack: z.string().optional(),
  ...conditionShape,
  ...existenceShape,
  lastModified: z.iso.datetime().optional().describe('When its state was last saved.'),
  lastRun: runSchema.optional(),
});
const output = pagedReply({ stacks: z.array(stackSummarySchema) });

export type StackSummary = z.infer<typeof stackSummarySchema>;
export type StackList = z.infer<typeof output>;

interface Found {
  account: Account;
  stack: ListedStack;
}

export const listStacksRoute = defineRoute({
  operationId: 'listStacks',
  path: '/v1/stacks',
  summary: 'The stacks of every environment, with the destroyed ones that still have history',
  input: z.object({ limit: limitParameter(100, 1_000), cursor: cursorParameter(/^[\w-]{1,1400}$/) }),
  output,
  async handle({ limit, cursor }, storage) {
    const listed: Found[] = [];
    // Listing one extra stack shows whether there is a next page.
    for await (const found of stacksAfter(storage, cursor)) if (listed.push(found) > limit) break;
    const stacks = fitting(await summarize(storage, listed.slice(0, limit)));
    const last = stacks.length < listed.length ? listed[stacks.length - 1] : undefined;
    return { stacks, nextCursor: last && Buffer.from(cursorText(storage, last)).toString('base64url') };
  },
});

/** A position in the home account has no account in front. */
const cursorText = ({ accounts }: Storage, { account, stack }: Found): string =>
  (account === accounts[0] ? '' : `${account.id}/`) + positionOf(stack);

async function* stacksAfter({ accounts }: Storage, cursor: string | undefined): AsyncGenerator<Found> {
  const text = Buffer.from(cursor ?? '', 'base64url').toString();
  const [, id, position] = /^(?:(\d{12})\/)?([^/]+\/[\w.-]+)$/.exec(text) ?? [];
  const start = accounts.findIndex((account) => account.id === (id ?? account.id));
  if (cursor !== undefined && (position === undefined || start === -1)) {
    throw new ApiError('INVALID_INPUT', '"cursor" must be the nextCursor of an earlier reply.');
  }
  for (const [index, account] of accounts.slice(start).entries()) {
    for await (const stack of listStacks(account.bucket, index === 0 ? position : undefined)) yield { account, stack };
  }
}

function summarize(storage: Storage, page: readonly Found[]): Promise<StackSummary[]> {
  const byPosition = new Map(page.map((found) => [cursorText(storage, found), found]));
  const rootOf = ({ account, stack }: Found): Found => ({
    account,
    stack: { ...stack, stackName: rootNameOf(stack.stackName) },
  });
  const lastRun = memoize(({ account, stack }: Found) =>
    lastRunOf(account.bucket, stack, storage.placeOf(account, stack.region).environment),
  );
  const condition = memoize(
    async (wanted: Found) => {
      const { account, stack } = wanted;
      const { stackName, region } = stack;
      const root =
        byPosition.get(cursorText(storage, wanted)) ??
        (region === undefined ? wanted : { account, stack: await unlistedRoot(account.bucket, { stackName, region }) });
      return conditionOf(account.bucket, root.stack, await lastRun(root));
    },
    { getCacheKey: (root) => cursorText(storage, root) },
  );

  async function summaryOf(found: Found): Promise<StackSummary> {
    const { stackName, region, hasState, lastModified } = found.stack;
    const parentStack = parentOf(stackName);
    const [run, { status, drift }] = await Promise.all([lastRun(found), condition(rootOf(found))]);
    const neverDeployed =
      !hasState && region !== undefined && (await wasOnlyRefused(found.account.bucket, { stackName, region }, run));
    return {
      stackName,
      region,
      ...storage.placeOf(found.account, region),
      parentStack,
      status: parentStack && !hasState ? 'destroyed' : status,
      drift: parentStack ? undefined : drift,
      destroyed: !hasState && !run?.running,
      neverDeployed: neverDeployed || undefined,
      lastModified: lastModified?.toISOString(),
      lastRun: run,
    };
  }
  const limit = pLimit(PARALLEL_READS);
  return Promise.all(page.map((found) => limit(summaryOf, found)));
}
