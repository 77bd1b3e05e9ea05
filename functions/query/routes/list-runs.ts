import * as z from 'zod';
import { listRuns } from '../../events/list';
import { type Run, runSchema } from '../../events/read';
import { RUN_ID } from '../../store/keys';
import { findStack } from '../shared/locate';
import { fitting, pagedReply } from '../shared/paging';
import { cursorParameter, limitParameter, oneOf, stackInput } from '../shared/parameters';
import { defineRoute } from '../shared/route';
import { placeShape } from '../shared/storage';

const output = pagedReply({
  stackName: z.string(),
  region: z.string().optional(),
  ...placeShape,
  runs: z.array(runSchema),
});

export type RunList = z.infer<typeof output>;

export const listRunsRoute = defineRoute({
  operationId: 'listRuns',
  path: '/v1/stacks/{stack}/runs',
  summary: "A stack's runs, newest first",
  input: stackInput.extend({
    result: oneOf(['SUCCEEDED', 'FAILED', 'UNKNOWN']).optional(),
    command: oneOf(['deploy', 'destroy', 'rollback', 'forget', 'export']).optional(),
    limit: limitParameter(20, 200),
    cursor: cursorParameter(RUN_ID),
  }),
  output,
  async handle(input, storage) {
    const { stack: stackName, result, command, limit, cursor } = input;
    const { bucket, stack, place } = await findStack(storage, input);
    if (!stack) return { stackName, runs: [] };
    const matches = (run: Run): boolean => (!result || run.result === result) && (!command || run.command === command);
    const page = await listRuns(bucket, { ...stack, ...place }, { limit, before: cursor, matches });
    const runs = fitting(page.runs);
    return { ...stack, ...place, runs, nextCursor: runs.length < page.runs.length ? runs.at(-1)?.runId : page.next };
  },
});
