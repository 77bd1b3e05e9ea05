import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type { LocalCloud, LocalCloudOptions } from '../../emulator';
import type { Moto } from '../../emulator/moto/server';
import { administratorIn, clientAt } from '../../emulator/shared/account';
import { parseEnvironmentUri } from '../../functions/core/environment';
import type { Connection } from '../../functions/store/backend';
import { connect } from '../../functions/store/environments/connect';
import type { SharedCloud } from './jest/shared-cloud';
import { withTiming } from './timing';

/** The first start on a machine installs moto. */
const START_TIMEOUT_MS = 600_000;

/** The moto and the local cloud of this jest worker. */
export const sharedCloud = (): SharedCloud => globalThis.sharedCloud();

/** Gives a test file moto with an empty account, and points process.env at it. The result is filled in before the tests run. */
export function useMoto(): Moto {
  const moto = {} as Moto;
  beforeAll(async () => {
    Object.assign(moto, await sharedCloud().moto());
    process.env.AWS_ENDPOINT_URL = moto.url;
  }, START_TIMEOUT_MS);
  return moto;
}

/** Stops this worker's moto and local cloud first, for a file that starts its own or needs a new moto process. */
export function stopSharedCloudFirst() {
  beforeAll(() => sharedCloud().stop());
}

/**
 * Gives a test file a local cloud with a new installation, and points process.env at it.
 * `cloud` and `backend` exist only once the tests run, so read them as `local.cloud`; the functions can be destructured.
 */
export function useCloud(options?: LocalCloudOptions) {
  const clients = new Map();
  let cloud: LocalCloud;
  let connection: Connection;

  beforeAll(async () => {
    cloud = await sharedCloud().cloud(withTiming(options));
    Object.assign(process.env, cloud.env);
    connection = connect(cloud.installation);
  }, START_TIMEOUT_MS);

  /** An administrator's client, at home or in the environment with this URI. */
  function client<Client>(Constructor: new (config: object) => Client, uri = ''): Client {
    const made = clients.get(uri) ?? clients.set(uri, new Map()).get(uri);
    const settings = uri ? administratorIn(parseEnvironmentUri(uri)) : {};
    if (!made.has(Constructor)) made.set(Constructor, clientAt(Constructor, cloud.endpoint, settings));
    return made.get(Constructor);
  }

  /** Starts `deploy`, `destroy` and so on as the console does, and returns the execution's ARN. A string is sent as it is. */
  async function start(machine: string, input: unknown = {}, name?: string): Promise<string> {
    const text = typeof input === 'string' ? input : JSON.stringify(input);
    const command = new StartExecutionCommand({ stateMachineArn: cloud.machineArn(machine), input: text, name });
    return (await client(SFNClient).send(command)).executionArn as string;
  }

  /** Waits for an execution to end, without a call that would be counted. `output` is parsed. */
  async function finished(executionArn: string) {
    const execution = cloud.execution(executionArn);
    await execution.ended;
    const { status, output, error, cause } = execution;
    return { status, output: output && JSON.parse(output), error, cause, executionArn };
  }

  return {
    get cloud() {
      return cloud;
    },
    get backend() {
      return connection.backend;
    },
    get target() {
      return connection.target;
    },
    client,
    start,
    finished,
    run: async (machine: string, input?: unknown) => finished(await start(machine, input)),
  };
}
