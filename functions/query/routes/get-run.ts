import * as z from 'zod';
import { latestRun } from '../../events/list';
import { type HistoryRef, type RunHistory, readRun, runSchema } from '../../events/read';
import { renderEvent } from '../../events/render';
import { storedEventSchema } from '../../events/stored';
import { RUN_ID, rootNameOf } from '../../store/keys';
import { parentOf } from '../../store/stacks';
import type { StateBucket } from '../../store/state-bucket';
import { ApiError } from '../shared/api-error';
import { findStack } from '../shared/locate';
import { offsetCursor, pagedReply, pageOf } from '../shared/paging';
import { limitParameter, oneOf, stackInput, wholeNumber } from '../shared/parameters';
import { defineRoute } from '../shared/route';
import { placeShape } from '../shared/storage';

const LATEST = 'latest';

const output = pagedReply({
  stackName: z.string(),
  region: z.string(),
  ...placeShape,
  run: runSchema,
  events: z.array(storedEventSchema),
  settled: z.number().describe('How many events keep their position. To follow a run, pass it as `after`.'),
  rootCause: storedEventSchema.optional().describe('The first real failure, whichever page it is on.'),
  waiting: z
    .array(storedEventSchema)
    .optional()
    .describe('The RESOURCE_WAITING events that still hold, whichever page they are on.'),
});

export type RunView = z.infer<typeof output>;

export const getRunRoute = defineRoute({
  operationId: 'getRun',
  path: '/v1/stacks/{stack}/runs/{runId}',
  summary: 'One run, with its events and the cause of its failure',
  input: stackInput.extend({
    runId: z
      .string()
      .regex(new RegExp(`^${LATEST}$|${RUN_ID.source}`), 'must be "latest" or like 20260813T051530123Z-1a2b3c4d'),
    after: wholeNumber(0, 999_999_999).default(0).describe('Skips this many events.'),
    format: oneOf(['json', 'text']).default('json'),
    limit: limitParameter(10_000, 10_000),
    cursor: offsetCursor,
  }),
  output,
  text: 'One row for each event. The next cursor, if any, is in the header `x-next-cursor`.',
  async handle(input, storage) {
    const { stack: stackName, runId, after, format, limit, cursor } = input;
    const { bucket, stack, place } = await findStack(storage, input);
    const history = stack && (await findRun(bucket, { ...stack, ...place }, runId));
    if (!stack || !history) throw runNotFound(stackName, runId);

    const { items: events, nextCursor } = pageOf(history.events, Number(cursor ?? after), limit);
    if (format === 'json') return { ...stack, ...place, ...history, events, nextCursor };
    return new Response(events.map((event) => `${renderEvent(event, { stackName })}\n`).join(''), {
      headers: { 'content-type': 'text/plain; charset=utf-8', ...(nextCursor && { 'x-next-cursor': nextCursor }) },
    });
  },
});

async function findRun(bucket: StateBucket, stack: HistoryRef, wanted: string): Promise<RunHistory | undefined> {
  const runId = wanted === LATEST ? (await latestRun(bucket, stack))?.runId : wanted;
  return runId === undefined ? undefined : readRun(bucket, stack, runId);
}

function runNotFound(stackName: string, runId: string): ApiError {
  const parent = parentOf(stackName);
  const problem = runId === LATEST ? 'has no recorded runs.' : `has no run ${runId}. It may have been pruned.`;
  const hint = parent ? ` A nested stack's events are in its root stack's runs: see "${rootNameOf(stackName)}".` : '';
  return new ApiError('RUN_NOT_FOUND', `The stack "${stackName}" ${problem}${hint}`);
}
