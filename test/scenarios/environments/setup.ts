import { parseEnvironmentUri } from '../../../functions/core/environment';
import { readState } from '../../../functions/store/state';
import { useCloud } from '../../support/cloud';
import { stacksIn } from '../../support/stacks';

export const EUROPE = 'aws://123456789012/eu-west-1';
export const DEV = 'aws://111111111111/eu-west-1';
export const PROD = 'aws://222222222222/eu-west-1';

export const accountOf = (uri: string) => parseEnvironmentUri(uri).account;

/** A control plane that lists another region of its own account, and two other accounts. */
export function useEnvironments() {
  const local = useCloud({ environments: [EUROPE, DEV, PROD] });
  async function stateIn(uri: string | undefined, stackName: string) {
    const { state, region } = local.backend.environments.connect(uri).backend;
    return (await readState(state, { stackName, region }))?.state;
  }
  return { local, ...stacksIn(local), stateIn };
}
