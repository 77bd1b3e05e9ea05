import { log } from '../../../../functions/core/log';
import { forgetRun } from '../../../../functions/orchestrator/checkpoint/round-file';
import { dryRun } from '../../../../functions/orchestrator/execution/dry-run';
import { arrange } from '../../../../functions/orchestrator/execution/order';
import { readRequests } from '../../../../functions/orchestrator/execution/requests';
import { Refused } from '../../../../functions/orchestrator/planning/refusal';
import { requestFormat } from '../../../../functions/orchestrator/planning/request';
import { runOptionsSchema } from '../../../../functions/protocol/input';
import { parseTemplate } from '../../../../functions/template/read/parse';
import { stateKeys } from '../../../support/keys';
import { REGION, resource } from '../../../support/stacks';
import { MemoryRuns } from '../memory-runs';
import { stateKey } from '../region';

export const at = (path: string, declared: object) => ({ ...declared, Metadata: { 'aws:cdk:path': path } });

/** A nested stack with these resources. */
export const nested = (inner: object) => ({ inner });

function sourceOf(stackName: string, resources: object) {
  const nestedTemplates = {};
  const templateOf = (name: string, declared: object) => {
    const entries = Object.entries(declared).map(([logicalId, one]) => {
      if (!one.inner) return [logicalId, one];
      const path = `${name}-${logicalId}`;
      nestedTemplates[path] = templateOf(path, one.inner);
      const Metadata = { ...one.Metadata, 'aws:asset:path': path };
      return [logicalId, resource('CloudFormation::Stack', { TemplateURL: `https://s3/${path}` }, { Metadata })];
    });
    // An empty stack is accepted only from the CDK, which this rule stands for.
    const Rules = { CheckBootstrapVersion: { Assertions: [] } };
    return parseTemplate(entries.length > 0 ? { Resources: Object.fromEntries(entries) } : { Rules }, name);
  };
  return { template: templateOf(stackName, resources), nestedTemplates, parameters: {} };
}

/** Whole deploys of several stacks in memory. Each stack is given as its resources, and they run in the given order. */
export class App extends MemoryRuns {
  /** What the tasks were asked, such as `create Shop:Orders`. */
  operations = [];
  requests = [];
  /** The physical ids of what exists. A generated name is its resource's id. */
  live = new Set<string>();
  /** The create of this logical id fails. */
  failing = 'Bad';

  constructor() {
    super();
    jest.spyOn(log, 'warn').mockReturnValue();
    this.endingOf = (request) => {
      const { stackName, logicalId, operation } = request;
      const { verb, existing, generatedName } = operation;
      this.operations.push(`${verb} ${stackName}:${logicalId}`);
      this.requests.push(request);
      if (verb === 'create' && logicalId === this.failing) {
        return { status: 'failed', error: { name: 'Refused', message: 'refused' } };
      }
      const physicalId =
        existing?.physicalId ?? generatedName ?? operation.properties.BucketName ?? `id-${this.requests.length}`;
      if (verb === 'delete') this.live.delete(physicalId);
      else this.live.add(physicalId);
      return { status: 'done', identity: { physicalId } };
    };
  }

  stateOf(stackName: string) {
    return this.state.current(stateKey(stackName)) ? this.state.json(stateKey(stackName)) : undefined;
  }

  idAt(address: string) {
    const [stackName, logicalId] = address.split(':');
    return this.stateOf(stackName)?.resources[logicalId]?.physicalId;
  }

  /** Lets the calls that a crashed task left running meet the crash too. */
  settle() {
    return new Promise((resolve) => setImmediate(resolve));
  }

  /** What was asked since the last call. */
  asked() {
    return this.operations.splice(0);
  }

  async diff(stacks: object, fields = {}) {
    const options = runOptionsSchema.parse(fields);
    const names = Object.keys(stacks);
    const requests = names.map((stackName) => ({
      command: 'deploy' as const,
      stackName,
      options,
      optionsChecked: names.length > 1,
      deploy: sourceOf(stackName, stacks[stackName]),
    }));
    const dependencies = new Map(names.map((name) => [name, []]));
    return dryRun(this.context, { waves: arrange(requests, dependencies), dependencies });
  }

  /** Stops after the stack `last`, as a crash between two runs would. Returns the runs' warnings. */
  async deploy(stacks: object, fields = {}, last?: string) {
    const { waves, refusals } = await this.diff(stacks, fields);
    if (refusals.length > 0) throw new Refused(refusals);
    const warnings = [];
    for (const request of waves.flat()) {
      warnings.push(...(await this.runRequest(request)));
      if (request.stackName === last) break;
    }
    return warnings;
  }

  async command(command: 'destroy' | 'rollback', stackName: string, fields = {}) {
    const [[request]] = (await readRequests(this.context, command, { stackName, ...fields })).waves;
    await this.runRequest(request);
  }

  async runRequest(request) {
    const { command, stackName } = request;
    this.buckets.work.put('request', requestFormat.format(request));
    this.now += 1_000;
    // biome-ignore lint/complexity/useLiteralKeys: it is private to the class that runs one stack
    const ended = await this['drive']({ stackName, request: { command, key: 'request' } }, 'arn:driver');
    if (ended.failed) throw ended.refusal ?? ended.outcome.failure;
    return ended.outcome.output.warnings ?? [];
  }

  async recoverRun(stackName: string) {
    const key = stateKeys.openRun({ stackName, region: REGION });
    if (!this.state.current(key)) return;
    forgetRun(this.state.json(key).runId);
    // biome-ignore lint/complexity/useLiteralKeys: it is private to the class that runs one stack
    await this['drive']({ stackName }, 'arn:recovery');
  }
}
