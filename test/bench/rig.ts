import assert from 'node:assert/strict';
import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { type LocalCloud, type LocalCloudOptions, startLocalCloud } from '../../emulator';
import { clientAt } from '../../emulator/shared/account';
import { ROUND_WIDTH } from '../../functions/protocol/cursor';
import { resolveAssetStorage } from '../../functions/store/asset-storage';
import type { Backend } from '../../functions/store/backend';
import { connect } from '../../functions/store/environments/connect';
import { upload } from '../support/assembly';
import { addProbes } from './probing';
import { type Trace, traceOf } from './trace';
import { WORKLOADS, type Workload } from './workloads';

export type Conditions = Required<Pick<LocalCloudOptions, 'latencyMs' | 'settleMs'>>;

export const INSTANT: Conditions = { latencyMs: 0, settleMs: {} };
export const REALISTIC: Conditions = {
  latencyMs: 100,
  settleMs: { 'AWS::DynamoDB::Table': 3_000, 'AWS::Lambda::Function': 1_000 },
};

const TYPES = [
  ...new Set(Object.values(WORKLOADS).flatMap(({ resources }) => Object.values(resources).map(({ Type }) => Type))),
];

export interface RigOptions {
  /** Workers start, load their chunks and do some work before anything is timed. */
  prewarm?: boolean;
  lambdaConcurrency?: number;
  /** Replaces every function's memory size, which the local cloud enforces on the heap. */
  memoryMb?: number;
}

/** A local cloud whose conditions can change between runs, with process.env pointing at it. */
export class Rig {
  private readonly backend: Backend;

  private constructor(
    readonly cloud: LocalCloud,
    readonly conditions: Conditions,
  ) {
    Object.assign(process.env, cloud.env);
    this.backend = connect(cloud.installation).backend;
  }

  static async start(options: RigOptions = {}, startCloud = startLocalCloud): Promise<Rig> {
    // Evaluating policies costs the gateway more time than it costs AWS, and other tests check the roles.
    const settings = {
      ...INSTANT,
      iam: false,
      lambdaConcurrency: options.lambdaConcurrency,
      editTemplate: (template) =>
        addProbes(template, { preload: options.prewarm ? TYPES : [], memoryMb: options.memoryMb }),
    };
    const cloud = await startCloud(settings);
    const workers = { plan: 1, advance: 1, publish: 1, provision: options.lambdaConcurrency ?? ROUND_WIDTH };
    const rig = new Rig(cloud, settings);
    if (!options.prewarm) return rig;
    try {
      for (const [name, count] of Object.entries(workers)) await cloud.prewarm(name, count);
      // With latency the tasks overlap, so every worker gets some, and makes its clients.
      await rig.reset({ ...REALISTIC, settleMs: {} });
      await rig.deploy(WORKLOADS.warmUp);
      return rig;
    } catch (error) {
      await cloud.stop();
      throw error;
    }
  }

  /** An empty account that has its asset marker, as it does from its first run on. The cloud reads its settings anew. */
  async reset(conditions: Conditions): Promise<void> {
    Object.assign(this.conditions, conditions);
    await this.cloud.reset();
    await resolveAssetStorage(this.backend, { writeMarker: true });
  }

  /** Uploads what the workload needs, and returns the input of `deploy`. */
  private async inputFor({ stackName, resources }: Workload): Promise<object> {
    const template = { Resources: resources };
    const text = JSON.stringify(template);
    if (text.length < 200_000) return { stackName, template };
    return { stackName, templateUrl: await upload(this.backend, `${stackName}.json`, text) };
  }

  /** Runs `deploy`, however it ends. */
  async attempt(workload: Workload): Promise<Trace> {
    const { cloud } = this;
    const input = JSON.stringify(await this.inputFor(workload));
    const command = new StartExecutionCommand({ stateMachineArn: cloud.machineArn('deploy'), input });
    const { executionArn } = await clientAt(SFNClient, cloud.endpoint).send(command);
    const execution = cloud.execution(executionArn);
    await execution.ended;
    await cloud.idle();
    const trace = traceOf(cloud, execution);
    // A timer may fire a millisecond early, and a call passes two.
    const isDelayed = trace.calls.every(
      ({ startedAt, endedAt }) => endedAt - startedAt >= this.conditions.latencyMs - 5,
    );
    assert.ok(isDelayed, 'The latency was not in force.');
    return trace;
  }

  async deploy(workload: Workload): Promise<Trace> {
    const trace = await this.attempt(workload);
    assert.equal(trace.execution.status, 'SUCCEEDED', `${workload.stackName}: ${trace.execution.cause}`);
    return trace;
  }
}
