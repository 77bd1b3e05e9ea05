import { spawnSync } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { CdkAppMultiContext, type IIoHost } from '@aws-cdk/toolkit-lib';
import { CdkplaneError } from '../../functions/core/errors';
import type { Connection } from '../../functions/store/backend';
import type { AppOptions } from '../shared/flags';
import { colorsFor, progress } from '../shared/output';
import { accessOf, type ToolkitAccess, toolkitWith } from '../shared/toolkit';
import { type LockedFolder, synthFailed } from './assembly';
import type { Project } from './project';

/** Where the app is told that it runs. Without credentials there is no account. */
export interface SynthTarget extends ToolkitAccess {
  account?: string;
}

export interface SynthOptions extends AppOptions {
  verbose?: boolean;
  /** A command that reads no asset sets this to false. */
  bundles?: boolean;
}

export const targetIn = ({ backend }: Connection): SynthTarget => ({ ...accessOf(backend), account: backend.account });

/** These toolkit messages are the app's own stdout, and the notice that context is being looked up. */
const SHOWN_CODES = ['CDK_ASSEMBLY_I1001', 'CDK_ASSEMBLY_I0241'];

/** Traces are never shown, because they hold the SDK's requests and replies. */
function notifier({ verbose }: SynthOptions): IIoHost['notify'] {
  const levels = verbose ? ['error', 'warn', 'info', 'debug'] : ['error', 'warn'];
  return async ({ level, code, message }) => {
    if (!levels.includes(level) && !SHOWN_CODES.includes(code ?? '')) return;
    progress(colorsFor(process.stderr).isColorSupported ? message : stripVTControlCharacters(message));
  };
}

/** Runs the app, and looks up the context that it lacks. Only this needs the toolkit, which is slow to load. */
export async function synthesize(
  target: SynthTarget,
  app: string,
  project: Project,
  options: SynthOptions,
): Promise<LockedFolder> {
  const { build, output, lookups, assetMetadata, pathMetadata, validation } = { ...project, ...options };
  if (build && spawnSync(build, { shell: true, stdio: ['ignore', process.stderr, process.stderr] }).status !== 0) {
    throw new CdkplaneError('SYNTH_FAILED', `The build command${options.build ? '' : ' of cdk.json'} failed: ${build}`);
  }
  progress('Synthesizing');
  // The toolkit reads these as the CDK CLI's settings, whose last two its own type lacks.
  const synthOptions = {
    assetMetadata,
    pathMetadata,
    validation,
    versionReporting: false,
    debugApp: options.debug ?? (project.debug || project.debugApp),
    bundlingStacks: options.bundles === false ? [] : undefined,
  };
  const source = await toolkitWith(target, notifier(options)).fromCdkApp(app, {
    outdir: output,
    lookups: lookups !== false,
    contextStore: new CdkAppMultiContext(process.cwd(), options.context),
    resolveDefaultEnvironment: false,
    env: { CDK_DEFAULT_REGION: target.region, ...(target.account && { CDK_DEFAULT_ACCOUNT: target.account }) },
    synthOptions,
    loadAssemblyOptions: { checkVersion: false, checkEnums: false },
  });
  const assembly = await source.produce().catch(synthFailed);
  return { directory: assembly.cloudAssembly.directory, unlock: () => assembly.dispose() };
}
