import * as z from 'zod';
import { listRuns } from '../../events/list';
import { type Run, runSchema } from '../../events/read';
import { RUN_ID } from '../../store/keys';
import { locateStack } from '../shared/locate';
import { fitting, pagedReply } from '../shared/paging';
import { cursorParameter, limitParameter, oneOf, stackInput } from '../shared/parameters';
import { defineRoute } from '../shared/route';

const output = pagedReply({ stackName: z.string(), region: z.string().optional(), runs: z.array(runSchema) });

export type RunList = z.infer<typeof output>;

export const listRunsRoute = defineRoute({
  operationId: 'listRuns',
  path: '/v1/stacks/{stack}/runs',
  summary: "A stack's runs, newest first",
  input: stackInput.extend({
    result: oneOf(['SUCCEEDED', 'FAILED', 'UNKNOWN']).optional(),
    command: oneOf(['deploy', 'destroy', 'rollback', 'forget']).optional(),
    limit: limitParameter(20, 200),
    cursor: cursorParameter(RUN_ID),
  }),
  output,
  async handle({ stack: stackName, region, result, command, limit, cursor }, bucket) {
    const stack = await locateStack(bucket, stackName, region);
    if (!stack) return { stackName, runs: [] };
    const matches = (run: Run): boolean => (!result || run.result === result) && (!command || run.command === command);
    const page = await listRuns(bucket, stack, { limit, before: cursor, matches });
    const runs = fitting(page.runs);
    return { ...stack, runs, nextCursor: runs.length < page.runs.length ? runs.at(-1)?.runId : page.next };
  },
});
