import { mapValues } from 'es-toolkit/object';
import * as z from 'zod';
import { latestRun, wasOnlyRefused } from '../../events/list';
import { runSchema } from '../../events/read';
import { layerSchema } from '../../protocol/operation';
import { hideEncrypted } from '../../secrets/tokens';
import { rootNameOf, type StackRef } from '../../store/keys';
import { isLive, parseLock } from '../../store/lock';
import { parentOf, readListedState } from '../../store/stacks';
import { layerOf, type ResourceRecord, type StackState } from '../../store/state';
import type { StateBucket } from '../../store/state-bucket';
import { findStack, stackNotFound } from '../shared/locate';
import { fitting, offsetCursor, pagedReply, pageOf } from '../shared/paging';
import { limitParameter, stackInput } from '../shared/parameters';
import { defineRoute } from '../shared/route';
import { existenceShape } from '../shared/stack-status';
import { placeShape } from '../shared/storage';

const MOST_EXTRA_BYTES = 400_000;

const resourceSchema = z.object({
  logicalId: z.string(),
  resourceType: z.string(),
  constructPath: z.string().optional(),
  physicalId: z.string(),
  provisionedBy: layerSchema,
});
const lockSchema = z.object({
  owner: z.string(),
  operation: z.string().optional(),
  runId: z.string().optional().describe("Absent from cdkd's locks."),
  timestamp: z.number().describe('Milliseconds since the epoch, like `expiresAt`.'),
  expiresAt: z.number(),
  expired: z.boolean(),
});
const output = pagedReply({
  stackName: z.string(),
  region: z.string().optional().describe('Absent only for a version 1 record that names none.'),
  ...placeShape,
  parentStack: z.string().optional().describe("A nested stack's events are in its root stack's runs."),
  rootStack: z.string().optional().describe('Present for a nested stack, however deep.'),
  ...existenceShape,
  lastRun: runSchema.optional(),
  resources: z.array(resourceSchema),
  pendingDeletes: z
    .array(resourceSchema.extend({ cause: z.enum(['removed', 'replaced', 'remnant']) }))
    .optional()
    .describe('Resources that have left the stack and still exist. The next run deletes them.'),
  outputs: z.record(z.string(), z.unknown()),
  truncated: z.literal(true).optional().describe('Some outputs or pending deletes did not fit in the reply.'),
  lock: lockSchema.optional(),
});

export type StackResource = z.infer<typeof resourceSchema>;
export type StackView = z.infer<typeof output>;

export const getStackRoute = defineRoute({
  operationId: 'getStack',
  path: '/v1/stacks/{stack}',
  summary: "A stack's resources, outputs and lock, without any properties",
  input: stackInput.extend({ limit: limitParameter(2_500, 2_500), cursor: offsetCursor }),
  output,
  async handle(input, storage) {
    const { stack: stackName, limit, cursor } = input;
    const { bucket, stack, place } = await findStack(storage, input);
    const [state, lock, lastRun] = await Promise.all([
      readListedState(bucket, stack ?? { stackName }),
      stack && readLock(bucket, stack),
      stack && latestRun(bucket, { ...stack, ...place }),
    ]);
    if (!state && !lastRun && !lock) throw await stackNotFound(bucket, stackName);

    const resources = Object.entries(state?.resources ?? {}).map(([id, record]) => describeResource(id, record));
    const { items, nextCursor } = pageOf(resources, Number(cursor ?? 0), limit);
    return {
      stackName,
      region: stack?.region ?? state?.region,
      ...place,
      parentStack: parentOf(stackName),
      rootStack: parentOf(stackName) && rootNameOf(stackName),
      destroyed: !state && !lastRun?.running && (!lock || lock.expired),
      neverDeployed: (!state && stack && (await wasOnlyRefused(bucket, stack, lastRun))) || undefined,
      lastRun,
      resources: items,
      ...extrasOf(state),
      lock,
      nextCursor,
    };
  },
});

/** Fields are copied by name, so that a record's properties can never reach a reply. */
function describeResource(logicalId: string, record: ResourceRecord): StackResource {
  const { resourceType, constructPath, physicalId } = record;
  return {
    logicalId,
    resourceType,
    constructPath,
    physicalId: String(hideEncrypted(physicalId)),
    provisionedBy: layerOf(record),
  };
}

function extrasOf(state: StackState | undefined): Pick<StackView, 'outputs' | 'pendingDeletes' | 'truncated'> {
  const allOutputs = Object.entries(mapValues(state?.outputs ?? {}, hideEncrypted));
  const allDeletes = (state?.pendingDeletes ?? []).map(({ logicalId, record, cause }) => ({
    ...describeResource(logicalId, record),
    cause,
  }));
  const outputs = fitting(allOutputs, MOST_EXTRA_BYTES);
  const deletes = fitting(allDeletes, MOST_EXTRA_BYTES);
  return {
    outputs: Object.fromEntries(outputs),
    pendingDeletes: deletes.length > 0 ? deletes : undefined,
    truncated: outputs.length < allOutputs.length || deletes.length < allDeletes.length || undefined,
  };
}

async function readLock(bucket: StateBucket, stack: StackRef): Promise<StackView['lock']> {
  const stored = await bucket.get(bucket.keys.lock(stack));
  const lock = stored && parseLock(stored.text);
  return lock && { ...lock, expired: !isLive(lock, Date.now()) };
}
