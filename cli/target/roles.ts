import { IAMClient, UpdateAssumeRolePolicyCommand } from '@aws-sdk/client-iam';
import { capitalize } from 'es-toolkit/string';
import * as z from 'zod';
import { CdkplaneError } from '../../functions/core/errors';
import { type JsonObject, same } from '../../functions/core/json';
import { type TargetRole, targetRoleName } from '../../functions/store/environments/names';
import { TARGET_ROLES, targetStackNames } from '../../infra/names';
import {
  STACK_REGION_TAG,
  TARGET_SETTINGS_KEY,
  type TargetSettings,
  targetRolesStack,
} from '../../infra/targets/stacks';
import { trustPolicy } from '../../infra/targets/trust';
import { deleteStack, type FoundStack, readStack, refuseWhileChanging } from '../install/cloudformation';
import { deployStack } from '../install/deploy';
import { describeSite, type Site, siteIn } from '../install/site';
import { type LiveRole, readTargetRoles } from './live-roles';
import { targetSettingsSchema } from './settings';

const templateSchema = z.object({ Metadata: z.object({ [TARGET_SETTINGS_KEY]: targetSettingsSchema }) });

/** An account's target roles, as far as they exist. */
export interface FoundRoles {
  /** Where their stack is, or is to be. */
  site: Site;
  roles: LiveRole[];
  stack?: FoundStack;
  /** Absent unless the stack was created successfully. */
  settings?: TargetSettings;
}

export async function findRoles(here: Site): Promise<FoundRoles> {
  const roles = await readTargetRoles(here.target, here.prefix);
  const region = roles.flatMap(({ role }) => role.Tags ?? []).find(({ Key }) => Key === STACK_REGION_TAG)?.Value;
  const site = region ? siteIn(here, region) : here;
  const stack = await readStack(site, targetStackNames(site.prefix).roles);
  if (!stack) return { site, roles };
  const settings = templateSchema.safeParse(stack.template).data?.Metadata[TARGET_SETTINGS_KEY];
  if (!settings) {
    const problem = `The CloudFormation stack ${describeSite({ ...site, prefix: stack.name })} was not made by \`cdkplane install --target\`.`;
    throw new CdkplaneError('INVALID_INPUT', `${problem} Change it through the app that deployed it.`);
  }
  refuseWhileChanging(stack);
  return { site, roles, stack, settings: stack.isLive ? settings : undefined };
}

function trustOf({ prefix, environment }: Site, kind: TargetRole, { trust, uploader }: TargetSettings): JsonObject {
  return trustPolicy(kind, { partition: environment.partition, prefix, trustedAccount: trust, uploaders: uploader });
}

/** What was changed by hand. CloudFormation would not notice it. */
export function damageTo({ site, roles, settings }: FoundRoles): { deleted: TargetRole[]; edited: TargetRole[] } {
  if (!settings) return { deleted: [], edited: [] };
  return {
    deleted: TARGET_ROLES.filter((kind) => !roles.some((role) => role.kind === kind)),
    edited: roles.filter(({ kind, trust }) => !same(trust, trustOf(site, kind, settings))).map(({ kind }) => kind),
  };
}

function deployWithout(site: Site, settings: TargetSettings, leftOut: TargetRole[]): Promise<void> {
  return deployStack(site, (app) => {
    const stack = targetRolesStack(app, site.environment, site.prefix, settings);
    for (const kind of leftOut) stack.node.findChild('Target').node.tryRemoveChild(capitalize(kind));
    return stack;
  });
}

export async function deployRoles(found: FoundRoles, settings: TargetSettings): Promise<void> {
  const { site, stack, roles } = found;
  const { deleted, edited } = damageTo(found);
  // A deleted role has to leave the stack to be created again. The others stay, because policies may name them.
  if (stack && deleted.length > 0) {
    await (roles.length > 0 ? deployWithout(site, settings, deleted) : deleteStack(site, stack));
  }
  await deployWithout(site, settings, []);
  for (const kind of edited) {
    const PolicyDocument = JSON.stringify(trustOf(site, kind, settings));
    const RoleName = targetRoleName(site.prefix, kind);
    await site.target.client(IAMClient).send(new UpdateAssumeRolePolicyCommand({ RoleName, PolicyDocument }));
  }
}
