import { randomUUID } from 'node:crypto';
import { GetRoleCommand, IAMClient, paginateListAttachedRolePolicies, type Role } from '@aws-sdk/client-iam';
import { unlessMissing } from '../../functions/core/aws-errors';
import { collect } from '../../functions/core/collect';
import { CdkplaneError } from '../../functions/core/errors';
import { awaitExecution, startExecution } from '../shared/execution';
import type { Session } from '../shared/session';
import { type Checks, type Finding, failed, ok, warning } from './check';
import { describeFunction } from './control-plane';

const lastPart = (arn = ''): string => arn.slice(arn.lastIndexOf('/') + 1);

async function provisioningRole(session: Session): Promise<Finding> {
  const RoleName = lastPart((await describeFunction(session, 'provision')).Configuration?.Role);
  const client = session.target.client(IAMClient);
  const role = (await unlessMissing(client.send(new GetRoleCommand({ RoleName }))))?.Role;
  if (!role)
    return failed(`The role ${RoleName} does not exist.`, 'Run `cdkplane uninstall` and then `cdkplane install`.');
  return policiesOf(client, role, 'install');
}

/** `command` is the one that sets this role's policies. */
export async function policiesOf(client: IAMClient, role: Role, command: string): Promise<Finding> {
  const { RoleName } = role;
  const pages = await collect(paginateListAttachedRolePolicies({ client }, { RoleName }));
  const policies = pages.flatMap(({ AttachedPolicies = [] }) => AttachedPolicies.map(({ PolicyName }) => PolicyName));
  if (policies.length === 0) {
    const remedy = `Attach the policies again, or name others with \`cdkplane ${command} --provisioning-policy ARN\`.`;
    return warning(`The role ${RoleName} has no managed policy, so deploys may be refused.`, remedy);
  }
  const boundary = role.PermissionsBoundary?.PermissionsBoundaryArn;
  return ok(`Deploys may use ${policies.join(', ')}${boundary ? `, within the boundary ${lastPart(boundary)}` : ''}.`);
}

/** A dry run goes through the state machine, the Plan function and its role, and changes nothing. */
export async function dryRun(session: Session, environment?: string): Promise<Finding> {
  const template = { Resources: { Queue: { Type: 'AWS::SQS::Queue' } } };
  const executionArn = await startExecution(session, 'deploy', {
    stackName: `doctor-${randomUUID()}`,
    template,
    environment,
    dryRun: true,
  });
  try {
    await awaitExecution(session, executionArn);
  } catch (error) {
    // A permission that the control plane lacks is a fault, unlike one that the caller lacks.
    if (!(error instanceof CdkplaneError)) throw error;
    return failed(`${error.code}: ${error.message}`, `The history of ${executionArn} has more.`);
  }
  return ok('A dry run of a stack with one queue succeeded.');
}

export function targetChecks(session: Session): Checks {
  return { 'provisioning-role': () => provisioningRole(session), 'dry-run': () => dryRun(session) };
}
