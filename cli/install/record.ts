import { GetParameterCommand, PutParameterCommand } from '@aws-sdk/client-ssm';
import * as z from 'zod';
import { unlessMissing } from '../../functions/core/aws-errors';
import { CdkplaneError } from '../../functions/core/errors';
import { tryParseJson } from '../../functions/core/json';
import type { Connection } from '../../functions/store/backend';
import { connect } from '../../functions/store/environments/connect';
import { installationParameter } from '../../infra/names';
import { type FoundStack, readStack, refuseWhileChanging } from './cloudformation';
import { type Settings, settingsSchema, storageSchema } from './settings';
import { describeSite, type Site } from './site';

/** The record is stored in the template's metadata, so that it is updated and rolled back with the stack. */
export const RECORD_KEY = 'cdkplane:install';

const recordSchema = z.object({
  version: z.string(),
  settings: settingsSchema,
  /** This storage existed before the stack. The stack manages the rest. */
  existing: storageSchema,
});
const templateSchema = z.object({ Metadata: z.object({ [RECORD_KEY]: recordSchema }) });

export type InstallRecord = z.infer<typeof recordSchema>;

export interface InstalledStack extends FoundStack {
  hasFunctionUrl: boolean;
  record: InstallRecord;
}

export const settingsParameter = ({ prefix }: Site): string => `/${prefix}/settings`;

async function readParameter({ ssm }: Site, Name: string): Promise<string | undefined> {
  return (await unlessMissing(ssm.send(new GetParameterCommand({ Name }))))?.Parameter?.Value;
}

export const hasControlPlane = async (site: Site): Promise<boolean> =>
  (await readParameter(site, installationParameter(site.prefix))) !== undefined;

/** Returns the stack that `install` created. It throws if any other stack or control plane has this prefix. */
export async function findStack(site: Site): Promise<InstalledStack | undefined> {
  const stack = await readStack(site, site.prefix);
  if (!stack && !(await hasControlPlane(site))) return undefined;
  const record = templateSchema.safeParse(stack?.template).data?.Metadata[RECORD_KEY];
  if (!stack || !record) {
    throw new CdkplaneError(
      'INVALID_INPUT',
      `The ${stack ? 'CloudFormation stack' : 'control plane'} ${describeSite(site)} was not made by \`cdkplane install\`. ` +
        'Change it through the app that deployed it, or choose another --prefix.',
    );
  }
  refuseWhileChanging(stack);
  return { ...stack, hasFunctionUrl: stack.outputNames.includes('ApiUrl'), record };
}

/** Saves the settings outside the stack, so that an install after an uninstall can start from them. */
export async function rememberSettings(site: Site, settings: Settings): Promise<void> {
  const parameter = { Name: settingsParameter(site), Value: JSON.stringify(settings), Overwrite: true };
  const Description = 'The flags that cdkplane was last installed with';
  await site.ssm.send(new PutParameterCommand({ ...parameter, Type: 'String', Description }));
}

export async function recallSettings(site: Site): Promise<Settings> {
  const name = settingsParameter(site);
  const settings = settingsSchema.safeParse(tryParseJson((await readParameter(site, name)) ?? '{}')).data;
  if (settings) return settings;
  throw new CdkplaneError('INVALID_INPUT', `The SSM parameter ${name} holds no settings. Delete it, and use flags.`);
}

/** Connects as the command line would to the control plane that the record describes. */
export function connectAs(
  { prefix, environment, names, backend }: Site,
  { existing, settings }: InstallRecord,
): Connection {
  return connect({
    prefix,
    place: environment,
    stateBucket: existing.stateBucket ?? names.stateBucket,
    statePrefix: settings.statePrefix,
    workBucket: existing.workBucket ?? names.workBucket,
    defaultAssetStorage: backend.defaultAssetStorage,
    environments: settings.environment,
  });
}
