import { CdkplaneError } from '../../core/errors';
import { didYouMean } from '../../core/suggest';
import type { StackRef } from '../../store/keys';
import { listRegions, listStackNames } from '../../store/stacks';
import type { StateBucket } from '../../store/state-bucket';
import type { StackInput } from './parameters';
import type { Account, Place, Storage } from './storage';

/**
 * Finds a stack's region from its keys, since its history remains after its state is deleted.
 * Returns `undefined` for a stack that has only a version 1 state file, and therefore no history.
 */
export async function locateStack(
  bucket: StateBucket,
  stackName: string,
  wanted?: string,
): Promise<StackRef | undefined> {
  const regions = await listRegions(bucket, stackName);
  if (regions.length === 0) {
    if (await bucket.head(bucket.keys.regionlessState(stackName))) return undefined;
    throw await stackNotFound(bucket, stackName);
  }
  const region = wanted ?? (regions.length === 1 ? regions[0] : undefined);
  if (region !== undefined && regions.includes(region)) return { stackName, region };
  const found = `The stack "${stackName}" is in ${regions.join(' and ')}`;
  throw region === undefined
    ? new CdkplaneError('INVALID_INPUT', `${found}. Choose one with "region" (--stack-region on the command line).`)
    : new CdkplaneError('STACK_NOT_FOUND', `${found}, not in ${region}.`);
}

export async function stackNotFound(bucket: StateBucket, stackName: string): Promise<CdkplaneError> {
  const others = (await listStackNames(bucket)).filter((name) => name !== stackName);
  return new CdkplaneError(
    'STACK_NOT_FOUND',
    `No stack named "${stackName}" has state or history.${didYouMean(stackName, others)}`,
  );
}

type RegionsOf = (bucket: StateBucket, stackName: string) => Promise<string[]>;

/** The account that a request means. If none has the stack, it is the one whose error says most. */
export async function accountOf(
  { accounts }: Storage,
  { stack, region, account }: StackInput,
  regionsOf: RegionsOf = listRegions,
): Promise<Account> {
  const candidates = accounts.filter(({ id }) => id === (account ?? id));
  const [first] = candidates;
  if (!first) {
    const known = accounts.map(({ id }) => id).join(', ');
    throw new CdkplaneError('STACK_NOT_FOUND', `The control plane has no stacks in ${account}, only in ${known}.`);
  }
  if (candidates.length === 1) return first;
  const regions = await Promise.all(candidates.map(({ bucket }) => regionsOf(bucket, stack)));
  const holders = candidates.filter((_, index) => regions[index]?.some((one) => one === (region ?? one)));
  if (holders.length <= 1 || holders[0] === first) {
    return holders[0] ?? candidates.find((_, index) => regions[index]?.length) ?? first;
  }
  throw new CdkplaneError(
    'INVALID_INPUT',
    `The stack "${stack}" is in the accounts ${holders.map(({ id }) => id).join(' and ')}. ` +
      'Choose one with "account" (--environment on the command line).',
  );
}

/** The region that a request means. Without one, the stack at home comes before its namesakes in other regions. */
export async function regionOf(
  { accounts, homeRegion }: Storage,
  account: Account,
  { stack, region }: StackInput,
  regionsOf: RegionsOf = listRegions,
): Promise<string | undefined> {
  if (region !== undefined || homeRegion === undefined || account !== accounts[0]) return region;
  return (await regionsOf(account.bucket, stack)).find((one) => one === homeRegion);
}

/** The stack of a request, as `locateStack` gives it, and the part of the bucket that has it. */
export async function findStack(
  storage: Storage,
  input: StackInput,
): Promise<{ bucket: StateBucket; stack: StackRef | undefined; place: Place }> {
  const account = await accountOf(storage, input);
  const stack = await locateStack(account.bucket, input.stack, await regionOf(storage, account, input));
  return { bucket: account.bucket, stack, place: storage.placeOf(account, stack?.region) };
}
