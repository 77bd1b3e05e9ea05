import { environmentUri, parseQualifiedName, qualifiedName, type StackLocation } from '../../core/environment';
import type { Backend } from '../backend';
import { rootNameOf } from '../keys';

/** How a state names the stack that it imports from, or reads an output of. */
export interface StackSource {
  sourceStack: string;
  sourceRegion: string;
  /** Absent for the reader's own account. */
  sourceAccount?: string;
}

/** Only the home environment has two spellings, and this gives the one without a URI. */
function normalized({ environments }: Backend, stackName: string, uri: string | undefined): StackLocation {
  const isHome = uri === undefined || uri === environmentUri(environments.home.target.environment);
  return isHome ? { stackName } : { stackName, environment: uri };
}

/** The stack that a name stands for. One that is not qualified is in the backend's own environment. */
export function locate(backend: Backend, name: string): StackLocation {
  const { stackName, environment = backend.environment } = parseQualifiedName(name);
  return normalized(backend, stackName, environment);
}

/** `backend` is the reader's. */
export function locateSource(backend: Backend, source: StackSource): StackLocation {
  const { sourceStack, sourceRegion: region, sourceAccount: account = backend.account } = source;
  return normalized(backend, sourceStack, environmentUri({ account, region }));
}

/** The qualified name of the root stack that is read from. */
export const sourceRootOf = (backend: Backend, source: StackSource): string =>
  rootNameOf(qualifiedName(locateSource(backend, source)));
