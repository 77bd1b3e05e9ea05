import { uniqBy } from 'es-toolkit/array';
import * as z from 'zod';
import { environmentUri } from '../../core/environment';
import type { Environments } from '../../store/backend';
import type { Bucket } from '../../store/bucket';
import type { StateBucket } from '../../store/state-bucket';

/** One account's part of the state bucket. */
export interface Account {
  id: string;
  bucket: StateBucket;
}

export const placeShape = {
  account: z.string().optional().describe('Present when the installation has stacks in several accounts.'),
  environment: z
    .string()
    .optional()
    .describe('As `aws://ACCOUNT/REGION`, for an environment that the installation lists beside its own.'),
};
export type Place = z.infer<z.ZodObject<typeof placeShape>>;

/** What the routes read. */
export interface Storage {
  /** The home account's part of the state bucket. */
  state: StateBucket;
  work: Bucket;
  /** The home account comes first, and the others in the order of their ids. */
  accounts: Account[];
  /** Present only if the installation lists another region of the home account. */
  homeRegion?: string;
  placeOf(account: Account, region: string | undefined): Place;
}

export function storageOf(state: StateBucket, work: Bucket, environments?: Environments): Storage {
  const backends = environments?.all().map(({ backend }) => backend) ?? [];
  const others = backends.map(({ account, state: bucket }) => ({ id: account, bucket }));
  others.sort((one, other) => one.id.localeCompare(other.id));
  const accounts = uniqBy([{ id: state.target.ExpectedBucketOwner, bucket: state }, ...others], ({ id }) => id);
  return {
    state,
    work,
    accounts,
    homeRegion: backends.find(({ account, environment }) => environment && account === accounts[0]?.id)?.homeRegion,
    placeOf({ id: account }, region = '') {
      const uri = environmentUri({ account, region });
      const isListed = backends.some(({ environment }) => environment === uri);
      return { account: accounts.length > 1 ? account : undefined, environment: isListed ? uri : undefined };
    },
  };
}
