import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { dryRun } from '../../../functions/orchestrator/execution/dry-run';
import { withImpliedOrder } from '../../../functions/orchestrator/execution/implied-order';
import { arrange } from '../../../functions/orchestrator/execution/order';
import { readRequests } from '../../../functions/orchestrator/execution/requests';
import { planChanges, unlessRefused } from '../../../functions/orchestrator/planning/plan-run';
import { Refused } from '../../../functions/orchestrator/planning/refusal';
import { requestFormat } from '../../../functions/orchestrator/planning/request';
import { StackTree } from '../../../functions/orchestrator/planning/stack-tree';
import { parseTemplate } from '../../../functions/template/read/parse';
import { stateKeys } from '../../support/keys';
import { REGION } from '../../support/stacks';
import { Account } from '../gc/support/account';
import { awsError } from '../gc/support/memory-s3';

const SETTINGS = { encryptionKeyArn: '', taskMs: 1_000, historyBudget: 1_000 };

export const stateKey = (stackName) => stateKeys.state({ stackName, region: REGION });
export const record = (type, physicalId, properties = {}) => ({ resourceType: `AWS::${type}`, physicalId, properties });
export const refusal = (code, text = '') => ({ code, message: expect.stringContaining(text) });

/** Stored states in memory, with the real planning on top. CloudFormation has only what a test gives it. */
export class Region extends Account {
  /** By stack name, its status. */
  cloudFormation = {};
  context = { ...this.collector(), settings: SETTINGS, executionArn: 'arn:execution' };

  constructor() {
    super();
    this.state.HeadObject = this.state.GetObject;
    jest.spyOn(CloudFormationClient.prototype, 'send').mockImplementation(async (command) => {
      if (!(command instanceof DescribeStacksCommand)) return { Exports: [] };
      const StackStatus = this.cloudFormation[command.input.StackName];
      if (!StackStatus) throw awsError('ValidationError', 400);
      return { Stacks: [{ StackStatus }] };
    });
  }

  store(stackName, fields) {
    this.putJson(stateKey(stackName), { version: 8, stackInstanceId: 'id', resources: {}, exportNames: [], ...fields });
  }

  private async dryRun(requests) {
    const result = await dryRun(this.context, requests);
    if (result.refusals.length > 0) throw new Refused(result.refusals);
    return result;
  }

  /** The dry run of an execution. */
  async preview(command, input) {
    return (await this.dryRun(await readRequests(this.context, command, input))).outputs;
  }

  /** One stack's change set, which lists its refusals too. */
  async changeSet(command, input) {
    const [[request]] = (await readRequests(this.context, command, input)).waves;
    const tree = new StackTree(this.backend, input.stackName, async () => {});
    return (await planChanges({ ...this.context, request, tree })).changeSet;
  }

  /** The dry run of a deploy of several stacks, each given as `{ template, dependencies, nested }`. */
  async several(stacks, fields = {}) {
    const input = { stackName: 'Any', template: { Resources: { Any: { Type: 'AWS::SQS::Queue' } } }, ...fields };
    const [[{ options }]] = (await readRequests(this.context, 'deploy', input)).waves;
    const sources = Object.entries(stacks).map(([stackName, { template, dependencies = [], nested }]) => ({
      stackName,
      dependencies,
      template: parseTemplate(template, stackName),
      nestedTemplates: nested ? { 'nested.json': parseTemplate(nested, 'nested') } : {},
      parameters: {},
    }));
    const requests = sources.map((deploy) => ({
      command: 'deploy',
      stackName: deploy.stackName,
      options,
      optionsChecked: true,
      deploy,
    }));
    const dependencies = withImpliedOrder(sources, this.context.target.environment);
    return this.dryRun({ waves: arrange(requests, dependencies), dependencies });
  }

  async waves(stacks, fields = {}) {
    const { waves, outputs } = await this.several(stacks, fields);
    expect(outputs.map(({ stackName }) => stackName)).toEqual(waves.flat().map(({ stackName }) => stackName));
    return waves.map((wave) => wave.map(({ stackName }) => stackName).join('+')).join(' ');
  }

  /** Opens a run and plans it. A run that is refused is closed again, as a real one is. */
  async plan(runId, command, input, asStored = requestFormat.format) {
    const { backend } = this;
    const { stackName } = input;
    const [[given]] = (await readRequests(this.context, command, input)).waves;
    const request = requestFormat.parse(asStored(given), 'request');
    this.openRun(runId, { stackName });
    const tree = new StackTree(backend, stackName, async () => {});
    try {
      return unlessRefused(await planChanges({ ...this.context, request, tree, identity: { runId, startedAt: 0 } }))
        .run;
    } catch (error) {
      this.close(stackName);
      throw error;
    }
  }

  close(stackName) {
    this.state.remove(stateKeys.openRun({ stackName, region: REGION }));
  }
}
