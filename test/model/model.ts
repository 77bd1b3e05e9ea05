import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { CdkplaneError } from '../../functions/core/errors';
import { Rehearsal } from '../functions/engine/rehearsal';
import { Account } from './account';
import { carryOut, type Mishaps } from './driver';
import { documentOf, edit, edited, FIRST, FOREIGN, type Sketch, type Sketches, templateOf } from './edits';
import { differences } from './expected';

const sometimes = <T>(value: fc.Arbitrary<T>, oneIn: number) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary: value, weight: 1 });

const write = fc.integer({ min: 1, max: 9 });
const fate = fc.record({
  looks: fc.integer({ min: 1, max: 6 }),
  end: fc.constantFrom('active', 'active', 'fails', 'role', 'role'),
});
export const mishaps = fc.record({
  refusals: sometimes(fc.array(write, { minLength: 1, maxLength: 2 }), 3).map((writes = []) => writes),
  crash: sometimes(write, 4),
  stop: sometimes(
    fc.record({ at: fc.integer({ min: 1, max: 5 }), how: fc.constantFrom('cancelled', 'interrupted') }),
    6,
  ),
  fates: fc.array(fate, { maxLength: 3 }),
  order: fc.array(fc.nat(1), { minLength: 5, maxLength: 5 }),
});
const deploy = fc.record({
  command: fc.constant('deploy'),
  edits: fc.array(edit, { maxLength: 4 }),
  withBad: fc.constantFrom(false, false, true),
  options: fc.record({ noRollback: fc.boolean(), replace: fc.constantFrom(false, false, true) }),
  mishaps,
});
const other = (command: string, weight: number) => ({
  arbitrary: fc.record({ command: fc.constant(command), mishaps }),
  weight,
});

const command = fc.oneof({ arbitrary: deploy, weight: 7 }, other('rollback', 3), other('destroy', 1));
// Dropping whole commands shortens a failing story quickly, where shrinking each number would take minutes.
const sequence = fc.array(fc.noShrink(command), { minLength: 1, maxLength: 12, size: 'max' });
const edits = fc.array(edit, { minLength: 1, maxLength: 2 });
const lastDeploy = fc.noShrink(fc.record({ planned: edits, later: edits }));

const NO_MISHAPS: Mishaps = { refusals: [], order: [1] };
const ALLOWED_BY = { create: ['CREATE', 'REPLACE'], update: ['UPDATE', 'REPLACE'], delete: ['DELETE', 'REPLACE'] };
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const PLANNING_REFUSALS = ['INVALID_TEMPLATE', 'REPLACEMENT_NEEDS_NEW_NAME'];

/** How often each thing was checked, so that a model which never gets there cannot pass. */
const tally = {
  runs: 0,
  refused: 0,
  succeeded: 0,
  rolledBack: 0,
  rollbackCommands: 0,
  destroyed: 0,
  retainedKept: 0,
  handOvers: 0,
  earlyStarts: 0,
  failedAfterEarlyStart: 0,
  appliedAgain: 0,
  plansApplied: 0,
  plansExceeded: 0,
};

/** One stack's life, and what must be true of the account at each point in it. */
class Life {
  private readonly account = new Account();
  private readonly stack = new Rehearsal();
  private readonly story: string[] = [];
  private readonly tally: typeof tally;
  private runs = 0;
  /** What the next deploy edits. */
  private latest: Sketches = FIRST;
  /** What a rollback returns to. A destroy that fails leaves nothing to compare with. */
  private committed: Sketches | undefined = {};
  private foreignPolicy: string | undefined = JSON.stringify(documentOf(FOREIGN.document));
  /** Queues, by serial number, that some template has said to retain; and those that the last word on is Retain. */
  private readonly mayStay = new Set<number>();
  private readonly mustStay = new Map<number, string>();

  /** With `byPlan`, each deploy and destroy is planned first, and is then bound by that plan. */
  constructor(private readonly byPlan: boolean) {
    // The two lives of a sequence count once.
    this.tally = byPlan ? tally : { ...tally };
    const { operations } = this.account;
    operations.CreateRole({ RoleName: FOREIGN.role, Path: '/' });
    operations.PutRolePolicy({
      RoleName: FOREIGN.role,
      PolicyName: FOREIGN.policyName,
      PolicyDocument: this.foreignPolicy,
    });
    operations.CreateQueue({ QueueName: 'outsider', Attributes: { Policy: this.foreignPolicy } });
  }

  private require(problems: string[]): void {
    if (problems.length > 0) throw new Error([...problems, ...this.story].join('\n'));
  }

  private get isAtRest(): boolean {
    return !this.stack.journal && !this.stack.state.pendingDeletes;
  }

  private requireTemplate(sketches: Sketches): void {
    const { state } = this.stack;
    const allowed = {
      retained: this.mayStay,
      extras: state.pendingDeletes !== undefined,
      foreignPolicy: this.foreignPolicy,
    };
    this.require(differences(this.account, sketches, state, allowed));
  }

  private serialOf = (logicalId: string, state = this.stack.state) =>
    this.account.queues.get(state.resources[logicalId]?.physicalId)?.serial;

  /** Every call so far and what is stored, without the create tokens, which are random. */
  get record() {
    const { state, journal } = this.stack;
    return JSON.parse(JSON.stringify({ story: this.story, state, journal }).replace(UUID, 'token'));
  }

  /** `planned` is the template that the plan was made from, if that is another. */
  private async plan(command: string, template, options, planned) {
    const plan = await this.stack.plan(command, planned ?? template, options);
    if (!this.byPlan || command === 'rollback') return plan;
    const approved = { bounds: plan.bounds };
    // Planning would refuse most of another template, and it is the steps that are to stop it.
    this.stack.approved = planned ? undefined : approved;
    const { run } = await this.stack.plan(command, template, options).finally(() => {
      this.stack.approved = undefined;
    });
    run.spec.approved = approved;
    this.tally.plansApplied++;
    return { run, changes: plan.changes };
  }

  private async run(command: string, template, options, trouble: Mishaps, planned?) {
    const { run, changes } = await this.plan(command, template, options, planned);
    run.spec.runId = `run-${++this.runs}`;
    this.account.revoked = [];
    const result = await carryOut(run, this.account, trouble);
    const [states, journal] = [result.end.state.stacks, result.end.journal.file];
    Object.assign(this.stack, {
      state: states.Shop ?? { ...new Rehearsal().state, stackInstanceId: `${this.runs}` },
      journal,
    });
    this.story.push(...result.log, `  => ${result.failure?.code ?? 'SUCCEEDED'} ${result.failure?.message ?? ''}`);
    this.tally.runs++;
    this.tally.earlyStarts += result.early.size;
    this.tally.appliedAgain += result.repeated.size;
    if (result.failure && result.early.size > 0) this.tally.failedAfterEarlyStart++;
    return { ...result, changes };
  }

  /** A handler may answer an update with a new id, which no dry run can know. */
  private requireNoMoreThan(changes, tasks): void {
    const isListed = ({ verb, logicalId, type }) =>
      changes.some(
        (change) =>
          change.logicalId === logicalId &&
          !change.note?.startsWith('retained') &&
          (ALLOWED_BY[verb].includes(change.action) ||
            (type.startsWith('Custom::') && change.action === 'UPDATE') ||
            (verb === 'create' && change.note?.includes('created again'))),
      );
    const beyond = tasks.filter((task) => task.phase !== 'rollback' && !isListed(task));
    this.require(
      beyond.map(({ verb, logicalId }) => `${verb} ${logicalId} is not in the dry run ${JSON.stringify(changes)}`),
    );
  }

  /** A rule that two templates both have on one group is never absent in between. */
  private requireNoGap(before: Sketches, after: Sketches, state): void {
    const portsOf = (sketches: Sketches, group: string) => [
      ...Object.keys(sketches[group]?.kind === 'group' ? sketches[group].inline : {}),
      ...Object.values(sketches).flatMap((one) => (one.kind === 'rule' && one.on.includes(group) ? [one.name] : [])),
    ];
    const lasting = Object.keys(before)
      .filter((group) => before[group].description === after[group]?.description)
      .flatMap((group) =>
        portsOf(before, group)
          .filter((port) => portsOf(after, group).includes(port))
          .map((port) => ({
            rule: `${state.resources[group].physicalId} ${port}`,
            moved: port in before[group].inline !== port in after[group].inline,
          })),
      );
    this.tally.handOvers += lasting.filter(({ moved }) => moved).length;
    this.require(
      lasting
        .filter(({ rule }) => this.account.revoked.includes(rule))
        .map(({ rule }) => `${rule} was absent for a while`),
    );
  }

  private requireRetainedKept(): void {
    const live = [...this.account.queues.values()].map(({ serial }) => serial);
    this.tally.retainedKept += this.mustStay.size;
    this.require(
      [...this.mustStay].filter(([serial]) => !live.includes(serial)).map(([, id]) => `the retained ${id} was deleted`),
    );
  }

  /** `afterPlan` are edits that are made to the template once its plan is approved. */
  async deploy({ edits, withBad, options, mishaps: trouble }, afterPlan?) {
    const sketches = edited(edited(this.latest, edits), afterPlan ?? []);
    const planned = afterPlan && templateOf(edited(this.latest, edits), withBad);
    this.story.push(
      `deploy ${JSON.stringify({ ...options, withBad, ...trouble })}`,
      ...Object.entries(sketches).map((entry) => `  ${JSON.stringify(entry)}`),
    );
    const [before, wasAtRest, hadJournal] = [this.stack.state, this.isAtRest, this.stack.journal !== undefined];
    const result = await this.run('deploy', templateOf(sketches, withBad), options, trouble, planned).catch((error) => {
      if (!(error instanceof CdkplaneError && PLANNING_REFUSALS.includes(error.code))) throw error;
      this.story.push(`  => refused: ${error.message}`);
      this.tally.refused++;
    });
    if (!result) return undefined;
    const { failure, end, changes, tasks, isCommitted, repeated } = result;
    this.latest = sketches;
    if (failure?.code === 'PLAN_EXCEEDED') this.tally.plansExceeded++;
    // Under another template's plan, a run may still send a record's own properties again.
    const isResent = ({ kind, verb, logicalId }) =>
      afterPlan && verb === 'update' && (kind === 'rewrite' || before.resources[logicalId]?.attemptedProperties);
    // What this very deploy created early may have to be created or updated again.
    this.requireNoMoreThan(
      changes,
      tasks.filter((task) => !repeated.has(task.logicalId) && !isResent(task)),
    );
    if (wasAtRest && this.committed && !failure) this.requireNoGap(this.committed, sketches, before);

    this.notePolicies(sketches, isCommitted, before);
    this.requireRetainedKept();
    if (isCommitted) this.commit(sketches);

    if (!failure) {
      this.tally.succeeded++;
      this.requireTemplate(sketches);
      const again = await this.stack.plan('deploy', templateOf(sketches), {});
      this.require(again.changes.map((change) => `a second deploy would change ${JSON.stringify(change)}`));
    } else if (
      end.result.rollback &&
      !hadJournal &&
      !this.stack.journal &&
      failure.code !== 'ROLLBACK_INCOMPLETE' &&
      !end.result.interrupted &&
      this.committed
    ) {
      this.tally.rolledBack++;
      this.requireTemplate(this.committed);
    }
    return failure;
  }

  /** Only a deploy that succeeds can take a queue's protection away: by replacing it, or by changing its policy. */
  private notePolicies(sketches: Sketches, isCommitted: boolean, before): void {
    const retainOf = (sketch: Sketch | undefined) => sketch?.kind === 'queue' && sketch.retain;
    for (const [serial, id] of isCommitted ? this.mustStay : []) {
      const decider = sketches[id]?.kind === 'queue' ? sketches[id] : this.committed?.[id];
      if (sketches[id] && retainOf(decider) !== true) this.mustStay.delete(serial);
    }
    for (const [id, sketch] of Object.entries(sketches).filter(([, one]) => retainOf(one))) {
      const isIts = ([url]) => (sketch.name ? url.endsWith(`/${sketch.name}`) : url.includes(`/Shop-${id}-`));
      for (const [, { serial }] of [...this.account.queues].filter(isIts)) this.mayStay.add(serial);
      this.mayStay.add(this.serialOf(id, before));
      if (isCommitted) this.mustStay.set(this.serialOf(id), id);
    }
  }

  private commit(sketches: Sketches | undefined): void {
    this.committed = sketches;
    // What a template no longer has is out of its hands for good.
    for (const [serial, id] of this.mustStay)
      if (this.serialOf(id) !== serial) this.mustStay.set(serial, `${id} (let go)`);
    this.foreignPolicy =
      this.foreignPolicy && this.account.queues.get(FOREIGN.queue).attributes.Policy === this.foreignPolicy
        ? this.foreignPolicy
        : undefined;
  }

  async rollback({ mishaps: trouble }) {
    if (!this.stack.journal) return;
    this.story.push(`rollback ${JSON.stringify(trouble)}`);
    const { failure } = await this.run('rollback', undefined, {}, trouble);
    this.requireRetainedKept();
    if (failure || !this.committed) return;
    this.tally.rollbackCommands++;
    this.requireTemplate(this.committed);
  }

  async destroy({ mishaps: trouble }) {
    this.story.push(`destroy ${JSON.stringify(trouble)}`);
    const { failure, changes, tasks } = await this.run('destroy', undefined, {}, trouble);
    this.requireNoMoreThan(changes, tasks);
    this.requireRetainedKept();
    this.commit(failure ? undefined : {});
    if (failure) return failure;
    this.tally.destroyed++;
    this.requireTemplate({});
    return undefined;
  }

  /** Whatever has happened, a deploy and a destroy with nothing in their way still work. */
  async end(): Promise<void> {
    const failure = await this.deploy({ edits: [], withBad: false, options: {}, mishaps: NO_MISHAPS });
    const metAnother = /did not (create|write)/.test(failure?.message ?? '');
    this.require(failure && !metAnother ? ['the last deploy failed'] : []);
    this.require((await this.destroy({ mishaps: NO_MISHAPS })) ? ['the last destroy failed'] : []);
  }
}

/** Two lives take the same steps. One deploys each source, and the other applies a plan of it. */
async function live(startsDeployed: boolean, commands, beyondPlan): Promise<void> {
  const [bySource, byPlan] = [new Life(false), new Life(true)];
  const first = { command: 'deploy', edits: [], withBad: false, options: {}, mishaps: NO_MISHAPS };
  for (const step of startsDeployed ? [first, ...commands] : commands) {
    for (const life of [bySource, byPlan]) await life[step.command](step);
    deepStrictEqual(byPlan.record, bySource.record);
  }
  await byPlan.deploy({ ...first, edits: beyondPlan.planned }, beyondPlan.later);
  await byPlan.end();
}

/** Throws the story of a life that went wrong. Otherwise gives how often each requirement was checked. */
export async function checkModel(numRuns: number, seed: number) {
  await fc.assert(fc.asyncProperty(fc.constantFrom(true, true, true, false), sequence, lastDeploy, live), {
    numRuns,
    seed,
  });
  return tally;
}
