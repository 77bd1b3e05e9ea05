import { parseEnvironmentUri, parseQualifiedName, type StackLocation } from '../../../functions/core/environment';
import { type Connection, inEnvironment } from '../../../functions/store/backend';
import { locate } from '../../../functions/store/environments/locate';

export interface EnvironmentOptions {
  environment?: string;
}

/** The stack that a typed name stands for. Throws if the installation does not list its environment. */
export function locateTyped(home: Connection, name: string, { environment }: EnvironmentOptions): StackLocation {
  const location = locate(inEnvironment(home, environment).backend, name);
  return { ...location, environment: inEnvironment(home, location.environment).backend.environment };
}

/** For the API, which also has stacks of other regions that cdkd deployed, and finds one whose name is unique. */
export function apiAddressOf(
  name: string,
  options: EnvironmentOptions & { stackRegion?: string },
): { stackName: string; account?: string; region?: string } {
  const { stackName, environment = options.environment ?? '' } = parseQualifiedName(name);
  return { stackName, region: options.stackRegion, ...parseEnvironmentUri(environment) };
}
