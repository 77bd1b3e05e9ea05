import { stripVTControlCharacters } from 'node:util';
import type { IoMessage } from '@aws-cdk/toolkit-lib';
import { App, type Stack } from 'aws-cdk-lib';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import { progress } from '../shared/output';
import { toolkitFor } from '../shared/toolkit';
import { withOutdir } from './outdir';
import type { Site } from './site';

/** The toolkit reports each CloudFormation stack event with this code. */
const STACK_EVENT = 'CDK_TOOLKIT_I5502';

async function notify({ level, code, message }: IoMessage<unknown>): Promise<void> {
  if (level === 'error' || level === 'warn' || code === STACK_EVENT) progress(`  ${stripVTControlCharacters(message)}`);
}

/** Publishes the bundles of a synthesized assembly, and creates or updates its stack. Returns the stack's outputs. */
export async function deployAssembly(
  { backend }: Site,
  directory: string,
  stackName: string,
): Promise<Record<string, string>> {
  const toolkit = toolkitFor(backend, notify);
  // The app's aws-cdk-lib may be newer than the toolkit.
  const loadAssemblyOptions = { checkVersion: false };
  try {
    const source = await toolkit.fromAssemblyDirectory(directory, { loadAssemblyOptions });
    const { stacks } = await toolkit.deploy(source, { deploymentMethod: { method: 'direct' } });
    return stacks[0]?.outputs ?? {};
  } catch (cause) {
    throw new CdkplaneError(
      'RESOURCE_FAILED',
      `CloudFormation did not deploy the stack ${stackName}: ${stripVTControlCharacters(messageOf(cause)).trim()}\n` +
        'State and assets are kept. Fix the cause, and run this command again.',
      { cause },
    );
  }
}

/** Creates or updates a stack that has no assets. */
export function deployStack(site: Site, define: (app: App) => Stack): Promise<void> {
  return withOutdir(async (outdir) => {
    const app = new App({ outdir, analyticsReporting: false });
    const { stackName } = define(app);
    app.synth();
    await deployAssembly(site, outdir, stackName);
  });
}
