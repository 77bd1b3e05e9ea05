import { type Environment, environmentUri, parseEnvironmentUri } from '../functions/core/environment';
import { CdkplaneError } from '../functions/core/errors';
import { typedEnvironment } from '../functions/core/input';

// The command line reads its flags with this file, so it must not load the CDK.

/** The list must fit into a function's variables and into a standard SSM parameter, which both hold 4 KB. */
const MOST_ENVIRONMENTS = 40;

export type Place = Pick<Environment, 'account' | 'region'>;

/** Reads URIs as people type them, and leaves out repeats. `source` names the property or the flag in an error. */
export function parseEnvironments(uris: readonly string[], source: string): Place[] {
  if (!Array.isArray(uris)) throw new CdkplaneError('INVALID_INPUT', `${source} must be a list of URIs.`);
  const places = new Map<string, Place>();
  for (const uri of uris) {
    const { data = '', error } = typedEnvironment.safeParse(uri);
    const place = parseEnvironmentUri(data);
    if (!place)
      throw new CdkplaneError('INVALID_INPUT', `${source} ${JSON.stringify(uri)}: ${error?.issues[0]?.message}.`);
    places.set(environmentUri(place), place);
  }
  if (places.size <= MOST_ENVIRONMENTS) return [...places.values()];
  throw new CdkplaneError(
    'INVALID_INPUT',
    `${source} makes ${places.size} environments, and one control plane lists at most ${MOST_ENVIRONMENTS}. ` +
      'Install a second one with another prefix.',
  );
}

export function checkAccount(account: string, source: string): void {
  if (/^\d{12}$/.test(account)) return;
  throw new CdkplaneError('INVALID_INPUT', `${source} ${JSON.stringify(account)}: expected an account's 12 digits.`);
}
