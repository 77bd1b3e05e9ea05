import * as z from 'zod';
import { RUN_ID } from '../../store/keys';
import { listReleaseRegions, listReleases, releaseSummarySchema } from '../../store/releases';
import { listRegions } from '../../store/stacks';
import type { StateBucket } from '../../store/state-bucket';
import { accountOf, locateStack, regionOf } from '../shared/locate';
import { pagedReply } from '../shared/paging';
import { cursorParameter, limitParameter, stackInput } from '../shared/parameters';
import { defineRoute } from '../shared/route';
import { placeShape } from '../shared/storage';

const output = pagedReply({
  stackName: z.string(),
  region: z.string().optional(),
  ...placeShape,
  releases: z.array(releaseSummarySchema),
});

export type ReleaseList = z.infer<typeof output>;

const regionsOf = async (bucket: StateBucket, stackName: string): Promise<string[]> =>
  (await Promise.all([listReleaseRegions(bucket, stackName), listRegions(bucket, stackName)])).flat();

export const listReleasesRoute = defineRoute({
  operationId: 'listReleases',
  path: '/v1/stacks/{stack}/releases',
  summary: "A stack's successful deploys, which it can return to, newest first",
  input: stackInput.extend({ limit: limitParameter(20, 100), cursor: cursorParameter(RUN_ID) }),
  output,
  async handle(input, storage) {
    const { stack: stackName } = input;
    const account = await accountOf(storage, input, regionsOf);
    const wanted = await regionOf(storage, account, input, regionsOf);
    const { bucket } = account;
    // Releases outlive a stack's state and history, so they are asked for the region first.
    const regions = (await listReleaseRegions(bucket, stackName)).filter((one) => one === (wanted ?? one));
    const [region] = regions;
    const stack = region && regions.length === 1 ? { stackName, region } : await locateStack(bucket, stackName, wanted);
    if (!stack) return { stackName, releases: [] };
    return { ...stack, ...storage.placeOf(account, stack.region), ...(await listReleases(bucket, stack, input)) };
  },
});
