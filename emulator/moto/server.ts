import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { CdkplaneError } from '../../functions/core/errors';
import type { Place } from '../shared/account';
import { childEnvironment, guestFile } from '../shared/child';
import { deferred } from '../shared/deferred';
import { findTools, type Tools } from './tools';

export interface Moto {
  url: string;
  tools: Tools;
  /** Resolves with an error for the user if moto ends without `stop()`. */
  died: Promise<CdkplaneError>;
  /** The zip file of a Lambda function, or of its layer at an index. moto's API returns neither. */
  functionCode(place: Place, name: string, version: string, layer?: number): Promise<Buffer>;
  /** Forgets every resource. The ids that it makes up from then on are the same after each reset. */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

const KEPT_ERROR_OUTPUT = 2_000;

function exitError(how: string, errorOutput: string): CdkplaneError {
  return new CdkplaneError(
    'LOCAL_CLOUD_UNAVAILABLE',
    `moto, which serves the local cloud, ${how}, and all that the account held is lost. Check that this machine has ` +
      `free memory, and run \`cdkplane local\` again.${errorOutput && `\nmoto's last output:\n${errorOutput}`}`,
  );
}

/** Starts moto on a free loopback port. It ends when its standard input closes, so it cannot outlive this process. */
export async function startMoto(): Promise<Moto> {
  const tools = await findTools();
  const { python } = tools;
  const child = spawn(python, [guestFile('serve_moto.py')], {
    env: { MOTO_IAM_LOAD_MANAGED_POLICIES: 'true', ...childEnvironment() },
    // moto has its own process group, so that Ctrl-C does not end it while the parent is still cleaning up.
    detached: true,
  });
  let errorOutput = '';
  child.stderr.on('data', (chunk: Buffer) => {
    errorOutput = `${errorOutput}${chunk}`.slice(-KEPT_ERROR_OUTPUT);
  });
  const closed = once(child, 'close');
  const url = await Promise.race([
    once(createInterface(child.stdout), 'line').then(([line]) => String(line)),
    closed.then(() => undefined),
  ]);
  if (!url) throw new CdkplaneError('LOCAL_CLOUD_UNAVAILABLE', `moto did not start with ${python}:\n${errorOutput}`);

  let isStopping = false;
  const died = deferred<CdkplaneError>();
  child.on('close', (code, signal) => {
    if (!isStopping)
      died.resolve(exitError(signal ? `was ended by ${signal}` : `exited with code ${code}`, errorOutput));
  });

  const post = async (path: string, body: object): Promise<void> => {
    const headers = { 'content-type': 'application/json' };
    await (await fetch(`${url}/moto-api/${path}`, { method: 'POST', headers, body: JSON.stringify(body) })).text();
  };
  await post('config', { lambda: { use_docker: false } });
  return {
    url,
    tools,
    died: died.promise,
    functionCode: async ({ account, region }, name, version, layer) => {
      const query = new URLSearchParams({ account, region, version, layer: String(layer ?? '') });
      const reply = await fetch(`${url}/_function-code/${name}?${query}`);
      return Buffer.from(await reply.arrayBuffer());
    },
    reset: async () => {
      await post('reset', {});
      await post('seed?a=1', {});
    },
    stop: async () => {
      isStopping = true;
      child.kill('SIGKILL');
      await closed;
    },
  };
}
