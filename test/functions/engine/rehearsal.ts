import { groupBy } from 'es-toolkit/array';
import { memoize } from 'es-toolkit/function';
import { mapValues } from 'es-toolkit/object';
import { isProvisionable } from '../../../emulator/cloud-control/model/provisionable';
import { boundsOf } from '../../../functions/engine/bounds/collect';
import { assertOptionsAgree, assertOptionsFit } from '../../../functions/engine/change-set/check-options';
import { simulateBoth } from '../../../functions/engine/change-set/simulate';
import { noteDeleted } from '../../../functions/engine/claims/lost-children';
import { firstCheckpoint } from '../../../functions/engine/model/checkpoint';
import { endTask } from '../../../functions/engine/scheduler/end-task';
import { stepRun } from '../../../functions/engine/scheduler/phases';
import { isActive } from '../../../functions/engine/scheduler/select-tasks';
import { noteModified } from '../../../functions/engine/state/drift';
import { UNTIL_COMMITTED } from '../../../functions/engine/state/imported';
import { failureOf } from '../../../functions/engine/state/result';
import { normalizeCheckpoint } from '../../../functions/orchestrator/checkpoint/load-run';
import { Refused } from '../../../functions/orchestrator/planning/refusal';
import { deployInput, rollbackInput } from '../../../functions/protocol/input';
import { allSdkProviders } from '../../../functions/providers/aws';
import { loadTypeFacts } from '../../../functions/providers/cloud-control/registry';
import { TypeRegistry } from '../../../functions/resource-types/type-registry';
import { referencesOf } from '../../../functions/template/expression';
import { compile } from '../template/support';

const stackName = 'Shop';
const environment = { account: '123456789012', region: 'eu-west-1', partition: 'aws', urlSuffix: 'amazonaws.com' };
const defaults = { ...rollbackInput.parse({ stackName }), purgeEvents: false };

const stored = (value) => JSON.parse(JSON.stringify(value));
const sdkProviders = memoize(allSdkProviders);
const builtInFacts = memoize((type: string) => loadTypeFacts(undefined as never, type, { askRegistry: false }));

async function resourcesOf(Resources) {
  const { resources } = await compile({ Resources });
  const uses = Object.values(resources).flatMap(({ properties }) => Object.values(properties).flatMap(referencesOf));
  const usesOf = new Map(Object.entries(groupBy(uses, ({ logicalId }) => logicalId)));
  return mapValues(resources, (resource, id) => ({
    ...resource,
    wantedAttributes: (usesOf.get(id) ?? []).flatMap(({ attribute }) => attribute || []),
  }));
}

/**
 * One stack, taken through the real planning steps with no AWS. Every task succeeds unless it is listed in `failing`,
 * and a new resource's id is its name or else a serial number.
 */
export class Rehearsal {
  state;
  journal;
  /** Tasks, spelled as in `calls`. */
  failing: string[] = [];
  /** What they fail with. */
  error = { name: 'Refused', message: 'AWS refused.' };
  /** The physical ids that were deleted by hand. */
  gone: string[] = [];
  /** By claim, the other stack that has it. */
  claimedElsewhere = {};
  /** Whether a task that fails has changed something first. */
  failsHalfway = false;
  /** What a task that fails leaves behind. */
  leaves;
  /** By type, what the registry says beyond the built-in table. */
  facts = {};
  /** By type, traits that no real provider has. */
  traits = {};
  /** The plan that the next runs are bound by. */
  approved;
  /** By logical id, the physical id and live properties that the next deploys import, unless they have that record. */
  imports = {};
  /** By logical id, what the next deploys find: live properties, or null for a resource that is gone. */
  drift = {};
  private serial = 0;
  private runs = 0;

  /** `instanceId: false` is a stack that an older cdkd first deployed. */
  constructor({ instanceId = true } = {}) {
    const stackInstanceId = instanceId ? 'instance' : undefined;
    this.state = { version: 8, stackName, resources: {}, outputs: {}, stackInstanceId };
  }

  static async of(resources, options = {}, setting = {}) {
    const stack = new Rehearsal(setting);
    expect((await stack.deploy(resources, options)).failure).toBeUndefined();
    return stack;
  }

  record = (logicalId: string) => this.state.resources[logicalId];

  /** Rejects with what planning refuses. */
  deploy = async (resources, options = {}) => this.carryOut((await this.plan('deploy', resources, options)).run);
  destroy = async (options = {}) => this.carryOut((await this.plan('destroy', undefined, options)).run);
  rollback = async (skip = [], options = {}) =>
    this.carryOut((await this.plan('rollback', undefined, options, skip)).run);
  forget = async (...forget: string[]) => this.carryOut((await this.plan('forget', undefined, { forget })).run);
  dryDestroy = async (options = {}) => (await this.plan('destroy', undefined, options)).changes;
  dryRun = async (resources, options = {}) => (await this.plan('deploy', resources, options)).changes;
  /** Each task as `verb LogicalId layer`. */
  calls = async (resources, options = {}) => (await this.deploy(resources, options)).calls;

  private async registryFor(types: string[]) {
    const facts = {};
    for (const type of types.filter((name) => name.startsWith('AWS::'))) {
      const builtIn = await builtInFacts(type);
      facts[type] = { ...builtIn, cloudControl: isProvisionable(type) ? 'mutable' : 'none', ...this.facts[type] };
    }
    const providers = (await sdkProviders()).map((one) => [one.type, { ...one, ...this.traits[one.type] }] as const);
    return new TypeRegistry(facts, new Map(providers), environment);
  }

  async plan(command, template, { forget = [], ...given }, skip = []) {
    const options = { ...defaults, ...deployInput.parse(given), skip, forget };
    const resources = template && (await resourcesOf(template));
    const { stackInstanceId, pendingDeletes = [] } = this.state;
    const records = [...Object.values(this.state.resources), ...pendingDeletes.map(({ record }) => record)];
    const types = [...Object.values(resources ?? {}), ...records].map((one) => one.type ?? one.resourceType);
    const stacks = resources ? { [stackName]: { stackInstanceId, resources, outputs: {} } } : {};
    const before = { [stackName]: {} };
    const run = {
      spec: {
        runId: `run-${++this.runs}`,
        command,
        stackName,
        environment,
        options,
        tags: options.tags,
        stacks,
        before,
        claimedElsewhere: this.claimedElsewhere,
        approved: this.approved,
        ssmValues: {},
        usualMs: {},
      },
      ...firstCheckpoint({ [stackName]: stored(this.state) }, this.journal && stored(this.journal)),
      types: await this.registryFor(types),
      reveal: (value) => value,
      now: 0,
      changes: [],
    };
    normalizeCheckpoint(stackName, run, run.types);
    assertOptionsAgree(options);
    assertOptionsFit(options, { runs: [run] });
    if (resources) this.readFirst(run, resources);
    const { possible, refusals } = simulateBoth(run);
    if (refusals.length > 0) throw new Refused(refusals);
    return {
      run,
      changes: possible.changes,
      warnings: possible.end.result.warnings,
      bounds: stored(boundsOf(possible)),
    };
  }

  private readFirst(run, resources) {
    for (const [logicalId, properties] of Object.entries(this.drift)) {
      if (properties) noteModified(run, { stackName, logicalId }, { properties });
      else noteDeleted(run, { stackName, logicalId });
    }
    for (const [logicalId, live] of Object.entries(this.imports)) {
      if (!resources[logicalId] || run.state.stacks[stackName].resources[logicalId]) continue;
      const record = { resourceType: resources[logicalId].type, provisionedBy: 'sdk', ...UNTIL_COMMITTED, ...live };
      run.spec.toImport = { ...run.spec.toImport, [`${stackName}/${logicalId}`]: { stackName, logicalId, record } };
    }
  }

  private identityOf(operation, { nameRule, attributes }) {
    if (operation.verb !== 'create' && operation.verb !== 'read') return {};
    const name = operation.generatedName ?? operation.properties?.[nameRule?.property ?? 'StageName'];
    const physicalId = operation.existing?.physicalId ?? name ?? `id-${++this.serial}`;
    const properties = operation.properties ?? operation.existing.properties;
    const values = attributes.map((attribute) => [attribute, properties[attribute] ?? `${physicalId}.${attribute}`]);
    return { physicalId, attributes: Object.fromEntries(values) };
  }

  private endOf(call: string, operation, run) {
    if (this.failing.includes(call)) return { status: 'failed', error: this.error } as const;
    const identity = {
      exists: () => ({ gone: this.gone.includes(operation.existing.physicalId) }),
      snapshot: () => ({ snapshotId: `final-${operation.existing.physicalId}` }),
    }[operation.verb]?.();
    return {
      status: 'done',
      identity: identity ?? this.identityOf(operation, run.types.get(operation.resourceType)),
    } as const;
  }

  carryOut(run) {
    const calls: string[] = [];
    const checks: string[] = [];
    const sent = {};
    const operations = [];
    const eventOptionsSent = [];
    for (stepRun(run); run.schedule.phase !== 'closed'; stepRun(run)) {
      for (const step of run.schedule.steps.filter(isActive)) {
        const { operation, eventOptions, stateChange } = step.active;
        const call = `${operation.verb} ${(stateChange.of ?? step).logicalId} ${operation.layer}`;
        if (operation.verb === 'exists') checks.push(call);
        else calls.push(call);
        if (operation.verb !== 'exists') operations.push(operation);
        if (eventOptions) eventOptionsSent.push(eventOptions);
        if (stateChange.kind !== 'read') {
          sent[step.logicalId] ??= operation;
          step.startedAt = 0;
        }
        step.active.callbackContext = { touched: this.failsHalfway, tracked: this.leaves };
        endTask(run, step, this.endOf(call, operation, run), 0);
      }
    }
    this.state = run.state.stacks[stackName];
    this.journal = run.journal.file;
    const [{ events }, { warnings }] = [run.history, run.result];
    const notices = eventOptionsSent.flatMap(({ notice }) => notice ?? []);
    const { code: failure, message } = failureOf(run) ?? {};
    return { calls, checks, sent, operations, eventOptionsSent, notices, events, warnings, failure, message };
  }
}

export const refused = (code: string, message: string | RegExp = '') => ({
  code,
  message: typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message),
});
