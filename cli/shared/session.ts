import type { SFNClient } from '@aws-sdk/client-sfn';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import * as z from 'zod';
import { unlessMissing } from '../../functions/core/aws-errors';
import { CdkplaneError } from '../../functions/core/errors';
import { tryParseJson } from '../../functions/core/json';
import type { INPUT_FEATURES } from '../../functions/protocol/input';
import type { Connection } from '../../functions/store/backend';
import { DEFAULT_PREFIX, functionName, installationParameter, machineArn } from '../../infra/names';
import { controlPlaneFlags } from './command-text';
import type { GlobalOptions } from './options';
import { regionOf } from './region';

export type MachineName = 'deploy' | 'plan' | 'destroy' | 'rollback' | 'recover' | 'gc' | 'export' | 'drift';

type Feature = (typeof INPUT_FEATURES)[number] | 'planMachine' | 'exportMachine' | 'driftMachine';

/** A connection to one installed control plane. */
export interface Session extends Connection {
  readonly prefix: string;
  /** The flags that chose it. A command that the user is told to run repeats them. */
  readonly flags: string;
  readonly version: string;
  /** The input fields that the command line may send unasked. */
  readonly features: readonly string[];
  readonly sfn: SFNClient;
  /** This is empty if the control plane has no function URL. */
  readonly apiUrl: string;
  readonly queryFunctionName: string;
  /** The user's ARN, if the session was opened with `asksCaller` and STS tells. */
  readonly caller?: Promise<string | undefined>;
  machineArn(name: MachineName): string;
}

const installationSchema = z.object({
  place: z.object({ account: z.string(), region: z.string(), partition: z.string(), urlSuffix: z.string() }),
  stateBucket: z.string(),
  statePrefix: z.string().optional(),
  workBucket: z.string(),
  defaultAssetStorage: z.object({ bucket: z.string(), repository: z.string() }),
  environments: z.array(z.string()).optional(),
  apiUrl: z.string(),
  version: z.string().default('unknown'),
  features: z.array(z.string()).default([]),
});

export async function openSession(options: GlobalOptions, { asksCaller = false } = {}): Promise<Session> {
  const { prefix } = options;
  const ssm = new SSMClient({});
  const reading = readInstallation(ssm, prefix);
  // The other clients load, and STS answers, while that call is on its way.
  const caller = asksCaller ? import('./caller').then(({ callerOf }) => callerOf(ssm)) : undefined;
  const [installation, { clientsFor }] = await Promise.all([reading, import('./clients')]);
  return {
    caller,
    ...clientsFor({ ...installation, prefix }, ssm),
    prefix,
    flags: controlPlaneFlags(options),
    version: installation.version,
    features: installation.features,
    // The variable names one control plane's URL, so it must not redirect the commands for another.
    apiUrl: (prefix === DEFAULT_PREFIX && process.env.CDKPLANE_API_URL) || installation.apiUrl,
    queryFunctionName: functionName(prefix, 'query'),
    machineArn: (name) => machineArn(prefix, installation.place, name),
  };
}

export const howToUpgrade = ({ flags }: Session): string => `Upgrade it with \`cdkplane install${flags}\`.`;

/** Refuses what an older control plane cannot do, or would ignore. `what` names it for the user. */
export function requireFeature(session: Session, feature: Feature, what: string): void {
  if (session.features.includes(feature)) return;
  const problem = `The control plane is older than this command line, and does not have ${what}.`;
  throw new CdkplaneError('INVALID_INPUT', `${problem} ${howToUpgrade(session)}`);
}

async function readInstallation(ssm: SSMClient, prefix: string): Promise<z.infer<typeof installationSchema>> {
  const region = await regionOf(ssm);
  const name = installationParameter(prefix);
  const reply = await unlessMissing(ssm.send(new GetParameterCommand({ Name: name })));
  const installation = installationSchema.safeParse(tryParseJson(reply?.Parameter?.Value ?? '')).data;
  if (installation) return installation;
  throw new CdkplaneError(
    'NOT_INSTALLED',
    `There is no control plane in ${region}: the SSM parameter ${name} ${reply ? 'does not describe one' : 'does not exist'}. ` +
      'Run `cdkplane install`, or check --profile, --region and --prefix.',
  );
}
