import type { CloudAssembly } from '@aws-cdk/cloud-assembly-api';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { parseEnvironmentUri } from '../../functions/core/environment';
import { type AppStack, loadAssembly } from '../app/assembly';
import { folderOf } from '../app/open-app';
import type { SynthTarget } from '../app/synth';
import type { AppOptions } from '../shared/flags';
import type { GlobalOptions } from '../shared/options';

export type InspectOptions = GlobalOptions & AppOptions;

/** The CDK CLI falls back on this region too. */
const LAST_RESORT_REGION = 'us-east-1';

/** The app learns its account if there are credentials, and otherwise runs without one. */
async function targetOf(options: InspectOptions): Promise<SynthTarget> {
  const given = parseEnvironmentUri(options.environment ?? '');
  const region = given?.region ?? (await new STSClient({}).config.region().catch(() => LAST_RESORT_REGION));
  const sts = new STSClient({ region, maxAttempts: 1, requestHandler: { connectionTimeout: 5_000 } });
  const account = given?.account ?? (await sts.send(new GetCallerIdentityCommand({})).catch(() => undefined))?.Account;
  let opening: ReturnType<SynthTarget['environments']> | undefined;
  const open = async (): ReturnType<SynthTarget['environments']> =>
    (await (await import('../shared/session')).openSession(options)).backend.environments;
  // An installation is only looked for when context has to be looked up in another account.
  const environments: SynthTarget['environments'] = () => {
    opening ??= open().catch(() => undefined);
    return opening;
  };
  return { account, region, credentials: sts.config.credentials, environments };
}

/** Gives `use` the app's assembly. This needs no installation, and credentials only for context that is missing. */
export async function withAssembly(
  options: InspectOptions & { bundles?: boolean },
  use: (assembly: CloudAssembly, stacks: AppStack[]) => Promise<void> | void,
): Promise<void> {
  const folder = await folderOf(() => targetOf(options), options);
  try {
    const { assembly, stacks } = loadAssembly(folder.directory);
    await use(assembly, stacks);
  } finally {
    await folder.unlock();
  }
}
