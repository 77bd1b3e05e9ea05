import { type LocalCloudOptions, startLocalCloud } from '../../emulator';
import { environmentUri } from '../../functions/core/environment';
import { DEFAULT_STATE_PREFIX } from '../../functions/store/keys';
import { parseStatePrefix } from '../../functions/store/prefixes/parse';
import { parseEnvironments } from '../../infra/environments';
import { DEFAULT_PREFIX } from '../../infra/names';
import { rulesOf } from '../shared/approval-rules';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress, writeResultFile } from '../shared/output';
import { stopSignal } from '../shared/stop-signal';

interface LocalOptions extends GlobalOptions {
  port?: number;
  statePrefix?: string;
  requireApproval?: string[];
  environment?: string[];
  envFile?: string;
  latencyMs?: number;
  latencyProfile?: LocalCloudOptions['latencyProfile'];
  propagationDelay?: number;
  rateLimits?: boolean;
  controlPlane: boolean;
}

export async function runLocal(options: LocalOptions): Promise<void> {
  const { port, latencyMs, propagationDelay: propagationDelaySeconds, rateLimits, envFile, prefix } = options;
  const statePrefix = parseStatePrefix(options.statePrefix ?? DEFAULT_STATE_PREFIX, '--state-prefix');
  const requireApproval = rulesOf(options.requireApproval);
  const environments = parseEnvironments(options.environment ?? [], '--environment').map(environmentUri);
  progress('Starting the local cloud');
  const plane = options.controlPlane && {
    ...(prefix !== DEFAULT_PREFIX && { prefix }),
    ...(statePrefix !== DEFAULT_STATE_PREFIX && { statePrefix }),
    ...(requireApproval.length > 0 && { requireApproval }),
  };
  const cloud = await startLocalCloud({
    port,
    latencyMs,
    latencyProfile: options.latencyProfile,
    propagationDelaySeconds,
    rateLimits,
    plane,
    environments,
    keepRecords: false,
  });
  try {
    const stopped = stopSignal();
    const lines = Object.entries(cloud.env).map(([name, value]) => `${name}=${value}`);
    if (envFile) await writeResultFile(envFile, lines.join('\n'));
    printResult(options, cloud.env, lines);
    progress(`Give the AWS CLI --endpoint-url ${cloud.endpoint}: without it, some of its commands call AWS.`);
    for (const uri of environments) {
      progress(`To look into ${uri}, use its region with AWS_ACCESS_KEY_ID=${cloud.envIn(uri).AWS_ACCESS_KEY_ID}.`);
    }
    if (options.latencyProfile) progress("The latency profile's times are assumed. None was measured on AWS.");
    progress('Ready. Export these in another shell, with AWS_PROFILE unset. Ctrl-C stops it and forgets everything.');
    const death = await Promise.race([stopped.then(() => undefined), cloud.died]);
    if (death) throw death;
  } finally {
    await cloud.stop();
  }
}
