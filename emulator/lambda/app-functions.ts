import { GetFunctionCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { range } from 'es-toolkit/math';
import { unlessMissing } from '../../functions/core/aws-errors';
import { AwsError } from '../gateway/errors';
import type { Caller } from '../gateway/request';
import type { Moto } from '../moto/server';
import { administratorIn, clientAt, type Place, placeOf } from '../shared/account';
import { guestFile } from '../shared/child';
import { CodeFolders, type UnpackedCode } from './code-folders';
import { environmentOf, type FunctionSpec, type LambdaFunction, type Network } from './function';
import { ProcessSandbox } from './process-sandbox';

/** Runs the code of the functions that users deploy, which moto stores. */
export class AppFunctions {
  private readonly folders: CodeFolders;

  constructor(
    private readonly moto: Moto,
    private readonly network: Network,
  ) {
    this.folders = new CodeFolders(moto.tools.python);
  }

  async find(nameOrArn: string, place: Place): Promise<LambdaFunction | undefined> {
    const client = clientAt(LambdaClient, this.moto.url, administratorIn(place));
    const reading = client.send(new GetFunctionCommand({ FunctionName: nameOrArn }));
    const found = await unlessMissing(reading).finally(() => client.destroy());
    if (!found?.Configuration) return undefined;
    const { FunctionName: name = '', FunctionArn: arn = '', Version = '$LATEST' } = found.Configuration;
    const {
      Runtime = 'a container image',
      Handler = '',
      Role,
      Timeout,
      MemorySize,
      Environment,
      Layers = [],
    } = found.Configuration;
    const command = this.commandFor(Runtime);
    const { task, layers } = await this.unpack(place, name, Version, Runtime, Layers.length);
    if (layers) command.push(layers);
    const spec: FunctionSpec = {
      label: name,
      name,
      arn,
      folder: task,
      handler: Handler,
      // With no programs on its path, a handler cannot reach the network through npm, curl or the AWS CLI.
      environment: { ...Environment?.Variables, AWS_EXECUTION_ENV: `AWS_Lambda_${Runtime}`, PATH: this.folders.root() },
      timeoutSeconds: Timeout ?? 3,
      memoryMb: MemorySize ?? 128,
    };
    const caller: Caller = { name, kind: 'app', account: place.account, uncheckedRole: Role };
    return {
      spec,
      withInstance: (use) =>
        use({ caller, sandbox: new ProcessSandbox(command, environmentOf(spec, caller, this.network)) }),
    };
  }

  /** Unpacks the latest code of a Node function that has no layers. */
  async codeFolderOf(name: string, arn: string): Promise<string> {
    return (await this.unpack(placeOf(arn), name, '$LATEST', 'nodejs', 0)).task;
  }

  close(): void {
    this.folders.remove();
  }

  private commandFor(runtime: string): [string, ...string[]] {
    if (runtime.startsWith('nodejs')) return [process.execPath, guestFile('node-function.mjs')];
    if (runtime.startsWith('python')) return [this.moto.tools.python, '-u', guestFile('python_function.py')];
    throw new AwsError(
      'InvalidRuntimeException',
      `The local cloud runs Node and Python functions, not ${runtime}.`,
      502,
    );
  }

  private async unpack(
    place: Place,
    name: string,
    version: string,
    runtime: string,
    layerCount: number,
  ): Promise<UnpackedCode> {
    const code = await this.moto.functionCode(place, name, version);
    const layers = await Promise.all(
      range(layerCount).map((index) => this.moto.functionCode(place, name, version, index)),
    );
    return this.folders.unpack(runtime, code, layers);
  }
}
