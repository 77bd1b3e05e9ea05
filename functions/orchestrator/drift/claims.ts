import pLimit from 'p-limit';
import { collect } from '../../core/collect';
import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { settingsOf } from '../../engine';
import { claimRuleOf } from '../../resource-types/claims';
import type { TypeRegistry } from '../../resource-types/type-registry';
import type { Connection } from '../../store/backend';
import { listStacks } from '../../store/stacks';
import { readState, recordsOf, type StackState } from '../../store/state';
import { ClaimIndex } from '../live/claim-index';
import { type Recorded, typesOf } from './records';

const STATES_AT_ONCE = 16;

const holderOf = ({ backend }: Connection, { stackName, logicalId }: Omit<Recorded, 'record'>): string =>
  `${qualifiedName({ stackName, environment: backend.environment })}:${logicalId}`;

/** The claims of some stacks' records. */
export class Claims {
  private readonly index = new ClaimIndex<string>();

  async add(connection: Connection, stackName: string, state: StackState): Promise<void> {
    const claimants = recordsOf(state).filter(({ record }) => claimRuleOf(record.resourceType));
    const types = await typesOf(connection, claimants);
    for (const { logicalId, record } of claimants) {
      this.index.add(holderOf(connection, { stackName, logicalId }), settingsOf(types, record));
    }
  }

  ownedByOthers(connection: Connection, types: TypeRegistry, resource: Recorded): string[] {
    const { record } = resource;
    return this.index.ownedByOthers(holderOf(connection, resource), record.physicalId, settingsOf(types, record));
  }
}

/** The claims of every stack in the account's environments, because IAM is global. A damaged state claims nothing. */
export async function claimsOfAccount({ backend }: Connection): Promise<Claims> {
  const claims = new Claims();
  const limit = pLimit(STATES_AT_ONCE);
  const regions = backend.environments.all().filter((other) => other.backend.account === backend.account);
  const adding = (await collect(listStacks(backend.state))).map(({ stackName, region, hasState }) =>
    limit(async () => {
      const connection = regions.find((other) => other.backend.region === region);
      if (!connection || !hasState) return;
      const stored = await readState(backend.state, { stackName, region: connection.backend.region }).catch(
        (error: unknown) => (error instanceof CdkplaneError ? undefined : Promise.reject(error)),
      );
      if (stored) await claims.add(connection, stackName, stored.state);
    }),
  );
  await Promise.all(adding);
  return claims;
}
