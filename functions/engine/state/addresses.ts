import type { ResourceAddress } from '../../protocol/operation';
import { NESTED_SEPARATOR } from '../../store/keys';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import { pendingOf, recordOf } from './working-state';

// Options name a resource by its logical id, by its construct path, or as `StackName:LogicalId`.

export type AddressOption =
  | 'pinCcApi'
  | 'recreateViaCcApi'
  | 'recreateViaSdkProvider'
  | 'recreate'
  | 'allowDataLoss'
  | 'retain'
  | 'skip'
  | 'forget';

export interface Addressable extends ResourceAddress {
  constructPath?: string;
}

/** This form is never ambiguous, so advice that is to be typed uses it. */
export const fullAddress = ({ stackName, logicalId }: ResourceAddress): string => `${stackName}:${logicalId}`;

/** For naming a resource in a message: the logical id in a root stack, and the full form in a nested one. */
export function shortAddress(run: Run, address: ResourceAddress): string {
  return address.stackName === run.spec.stackName ? address.logicalId : fullAddress(address);
}

/** Every way to name a resource, with the plainest first. */
export function addressesOf(resource: Addressable): string[] {
  const { stackName, logicalId, constructPath } = resource;
  const asInDiff = [...stackName.split(NESTED_SEPARATOR).slice(1), logicalId].join('/');
  // People name the construct that they wrote, rather than the child that holds its resource.
  const paths = constructPath ? [constructPath, constructPath.replace(/(\/(Resource|Default))+$/, '')] : [];
  return [logicalId, fullAddress(resource), asInDiff, ...paths, ...paths.map((path) => `/${path}`)];
}

export function addressableIn(run: Run, { stackName, logicalId }: ResourceAddress): Addressable {
  const address = { stackName, logicalId };
  const pending = pendingOf(run, address).map(({ record }) => record);
  const sources = [plannedResource(run, address), recordOf(run, address), ...pending];
  return { ...address, constructPath: sources.find((source) => source?.constructPath)?.constructPath };
}

export function isNamedBy(run: Run, option: AddressOption, address: ResourceAddress): boolean {
  const given = run.spec.options[option];
  return given.length > 0 && addressesOf(addressableIn(run, address)).some((form) => given.includes(form));
}
