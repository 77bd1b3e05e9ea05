import { fullAddress } from '../../engine';
import type { ResourceAddress } from '../../protocol/operation';
import { rootNameOf } from '../../store/keys';

/** One resource's old and new address. Both are in one environment. */
export interface Move {
  from: ResourceAddress;
  to: ResourceAddress;
}

export const addressOf = ({ stackName, logicalId }: ResourceAddress): ResourceAddress => ({ stackName, logicalId });

export const isAt = (one: ResourceAddress, other: ResourceAddress): boolean =>
  one.stackName === other.stackName && one.logicalId === other.logicalId;

export const rootAt = ({ stackName }: ResourceAddress): string => rootNameOf(stackName);

export const isBetweenRoots = ({ from, to }: Move): boolean => rootAt(from) !== rootAt(to);

/** As `--moves` takes it. */
export const asOption = ({ from, to }: Move): string => `--moves ${fullAddress(from)}=${fullAddress(to)}`;
