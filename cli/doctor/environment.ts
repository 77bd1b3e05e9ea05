import { IAMClient } from '@aws-sdk/client-iam';
import { CdkplaneError } from '../../functions/core/errors';
import { isObject, type Json, same } from '../../functions/core/json';
import { resolveAssetStorage } from '../../functions/store/asset-storage';
import type { Connection } from '../../functions/store/backend';
import { targetRoleName } from '../../functions/store/environments/names';
import { TARGET_ROLES } from '../../infra/names';
import { trustPolicy } from '../../infra/targets/trust';
import { inspectAssets } from '../install/target-assets';
import { commandAt } from '../install/text';
import type { Session } from '../shared/session';
import { readTargetRoles } from '../target/live-roles';
import { type Checks, type Finding, failed, ok, warning } from './check';
import { dryRun, policiesOf } from './target';

const statementsOf = (policy: Json | undefined): (Json | undefined)[] =>
  isObject(policy) ? [policy.Statement].flat() : [];

function setUp(session: Session, { backend: { account, region } }: Connection): string {
  const command = commandAt(session, region, `install --target --trust ${session.backend.account}`);
  return `Run ${command} in account ${account}.`;
}

async function roles(session: Session, connection: Connection): Promise<Finding> {
  const { prefix, backend } = session;
  const { target } = connection;
  const found = await readTargetRoles(target, prefix);
  const missing = TARGET_ROLES.find((kind) => !found.some((role) => role.kind === kind));
  const deploy = found.find(({ kind }) => kind === 'deploy');
  if (missing || !deploy) {
    return failed(
      `The role ${targetRoleName(prefix, missing ?? 'deploy')} does not exist.`,
      setUp(session, connection),
    );
  }
  const trust = { partition: target.environment.partition, prefix, trustedAccount: backend.account };
  const edited = found.find((role) => {
    const [forControlPlane] = statementsOf(trustPolicy(role.kind, trust));
    return !statementsOf(role.trust).some((statement) => same(statement, forControlPlane));
  });
  // Another statement may admit the control plane too, so this alone is no failure.
  if (edited) {
    return warning(
      `The role ${edited.role.RoleName} has lost its trust in the control plane.`,
      setUp(session, connection),
    );
  }
  return policiesOf(target.client(IAMClient), deploy.role, 'install --target');
}

async function assetStorage(session: Session, connection: Connection): Promise<Finding> {
  const storage = await resolveAssetStorage(connection.backend, { writeMarker: false });
  const found = await inspectAssets(connection.target, storage);
  const missing = (['bucket', 'repository'] as const).find((kind) => found[kind] === 'missing');
  if (missing) return failed(`The ${missing} ${storage[missing]} does not exist.`, setUp(session, connection));
  return ok(`Assets go to the bucket ${storage.bucket} and the repository ${storage.repository}.`);
}

/** The caller looks into another account through its role for assets. The dry run shows what the control plane may. */
function unlessRefused(check: Promise<Finding>): Promise<Finding> {
  return check.catch((error: unknown) => {
    if (!(error instanceof CdkplaneError) || error.code !== 'TARGET_UNREACHABLE') throw error;
    return { status: 'unchecked', message: error.message, remedy: 'Or run doctor as someone who may deploy there.' };
  });
}

/** The checks of one of the other environments that the installation lists. */
export function environmentChecks(session: Session, connection: Connection): Checks {
  const { account, environment } = connection.backend;
  return {
    ...(account !== session.backend.account && { 'target-roles': () => unlessRefused(roles(session, connection)) }),
    'asset-storage': () => unlessRefused(assetStorage(session, connection)),
    'dry-run': () => dryRun(session, environment),
  };
}
