import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Call } from '../../emulator/gateway/call-log';
import type { Fault, Match } from '../../emulator/gateway/faults';
import { collect } from '../../functions/core/collect';
import type { StackState } from '../../functions/store/state';
import { zipped } from '../functions/assembly/fixtures';
import { upload } from '../support/assembly';
import { useCloud } from '../support/cloud';
import { stacksIn } from '../support/stacks';
import { callsOf } from './calls';
import { HANDLER_RESOURCES } from './handler';
import { keyOwners, whatExists, whatIsRecorded } from './inventory';
import { REFUSED_LATE, TABLE_SETTLE_MS } from './overlaps';
import { expectReleases } from './releases';
import type { Bench, Command, Names, Scenario } from './scenario';
import { CHILD_TEMPLATES } from './scenarios';
import { type CallCounts, chosenScenarios, commandFor, type Trial } from './trials';

/** Trials mostly wait for deadlines, so several share the cloud. More than this only adds cold workers. */
const TRIALS_AT_ONCE = 6;
const TRIALS_BETWEEN_RESETS = 96;
const POLL_MS = 200;
/** How many polls a clean-up gets before recovery is asked for it, and before the trial fails. */
const [POLLS_BEFORE_RECOVERY, MOST_POLLS] = [15, 300];

interface Prepared {
  names: Names;
  /** The account that a scenario `restores`. */
  original?: string[];
  /** The result of the scenario's own set-up. */
  made: unknown;
}

const say = (line: string) => process.stderr.write(`Crash sweep: ${line}\n`);

/** Interrupts each scenario at the calls that `choose` picks, runs its command again, and compares the account with the state. */
export function crashSweep(choose: (counts: CallCounts) => Trial[], timeoutMs: number): void {
  const scenarios = chosenScenarios(process.env);
  const local = useCloud({ plane: { sliceSeconds: 2 }, settleMs: { 'AWS::DynamoDB::Table': TABLE_SETTLE_MS } });
  const { deployed, journal } = stacksIn(local);
  let stacksUsed = 0;

  /** An account with nothing in it but what the scenarios share. */
  async function startAfresh(): Promise<void> {
    await local.cloud.idle();
    await local.cloud.reset();
    keyOwners.clear();
    // It is refused on its way back, so that a trial's own fault sees it too.
    local.cloud.faults.fail({ operation: REFUSED_LATE }, { code: 'ValidationException' }, 'after');
    for (const [file, template] of Object.entries(CHILD_TEMPLATES))
      await local.backend.work.put(`uploads/${file}`, JSON.stringify(template));
    await deployed('Handler', HANDLER_RESOURCES);
  }

  async function run({ machine, input, ends }: Command, options: { orEnds?: string; name?: string } = {}) {
    const { status, error = status, cause } = await local.finished(await local.start(machine, input, options.name));
    if (error !== ends && error !== options.orEnds)
      throw new Error(`A ${machine} that should end in ${ends} ended in ${error}: ${cause}`);
  }

  const benchOf = (names: Names): Bench => ({ ...names, local, run });

  async function prepare({ assembly, before, restores, setUp }: Scenario): Promise<Prepared> {
    const templatesUrl = `https://${local.backend.work.name}.s3.us-east-1.amazonaws.com/uploads/`;
    const names = { stackName: `Sweep${++stacksUsed}x`, templatesUrl };
    if (assembly) await upload(local.backend, `${names.stackName}.zip`, await zipped(assembly(names)));
    let original: string[] | undefined;
    for (const command of before?.(names) ?? []) {
      await run(command);
      if (restores) original ??= await whatExists(local, names.stackName);
    }
    return { names, original, made: await setUp?.(benchOf(names)) };
  }

  async function count(scenario: Scenario): Promise<[Scenario, number]> {
    const { names } = await prepare(scenario);
    await run(scenario.command(names), { name: names.stackName });
    const calls = callsOf(local.cloud, names.stackName, scenario);
    while (calls.isCleaningUp()) await sleep(POLL_MS);
    if (scenario.shows?.(calls.all()) === false)
      throw new Error(`${scenario.name} does not show what it is there for.`);
    await expectNoParts(names);
    return [scenario, calls.all().length];
  }

  const keysOf = async ({ stackName }: Names) =>
    (await collect(local.backend.state.list(`cdkd/${stackName}`))).map(({ key }) => key);

  /**
   * Each run's clean-up must remove its event parts. That of an interrupted execution may be left to the daily
   * recovery, which would wait an hour. A recovery that names the execution does the same at once.
   */
  async function expectNoParts(names: Names, endedExecutionArn?: string): Promise<void> {
    const parts = async () => (await keysOf(names)).filter((key) => key.includes('.parts/'));
    for (let poll = 1; poll <= MOST_POLLS; poll++) {
      if ((await parts()).length === 0) return;
      if (endedExecutionArn && poll % POLLS_BEFORE_RECOVERY === 0)
        await run({ machine: 'recover', input: { endedExecutionArn }, ends: 'SUCCEEDED' });
      else await sleep(POLL_MS);
    }
    expect(await parts()).toEqual([]);
  }

  /** Requires that the account equals the states, and that no run is open. */
  async function settled(names: Names, { handsOver }: Scenario) {
    const keys = await keysOf(names);
    const read = async (key: string) => JSON.parse((await local.backend.state.get(key)).text);
    const states: StackState[] = await Promise.all(keys.filter((key) => key.endsWith('/state.json')).map(read));
    const existing = await whatExists(local, names.stackName);
    if (!handsOver) expect(existing).toEqual(whatIsRecorded(states));
    expect(keys.filter((key) => key.endsWith('lock.json'))).toEqual([]);
    return { existing, states, keys };
  }

  async function expectRecovery(scenario: Scenario, { names, original, made }: Prepared): Promise<void> {
    const { stackName } = names;
    const bench = benchOf(names);
    const command = scenario.command(names);
    await scenario.invariant?.(bench, made);
    await scenario.meanwhile?.(bench, made);
    await run(command, { orEnds: scenario.endsWhenDone });
    // A deploy that fails again undoes only its own work. What the interrupted one did is still in the journal.
    if (command.ends !== 'SUCCEEDED' && (await journal(stackName))) {
      await settled(names, scenario);
      await run({ machine: 'rollback', input: { stackName }, ends: 'SUCCEEDED' });
    }
    const { existing, states, keys } = await settled(names, scenario);
    expect({
      ids: states.flatMap(({ resources }) => Object.keys(resources)).sort(),
      values: existing.map((line) => line.split(' ').at(-1)),
      existing,
      unfinished: states.flatMap((state) => [
        ...(state.pendingDeletes ?? []),
        ...(state.claimedExports ?? []),
        ...(state.withdrawingExports ?? []),
      ]),
      journals: keys.filter((key) => key.endsWith('journal.json')),
    }).toEqual({
      ids: scenario.leaves.toSorted(),
      values: expect.arrayContaining(scenario.holds ?? []),
      existing: original ?? existing,
      unfinished: [],
      journals: [],
    });
    await scenario.invariant?.(bench, made);
    await scenario.finally?.(bench, made);
    if (!scenario.after) return;
    for (const later of scenario.after(names)) await run(later);
    await settled(names, scenario);
  }

  /** Runs the scenario's command into the trial's fault. Returns the call that it struck, if the run got that far. */
  async function interrupt({ scenario, nth, manner, moment }: Trial, names: Names, armed: Fault[]) {
    const calls = callsOf(local.cloud, names.stackName, scenario);
    const atNth = (applies: (call: Call) => boolean): Match => {
      let seen = 0;
      return { where: (call) => calls.includes(call) && ++seen === nth && applies(call) };
    };
    // A clean-up outlives its execution, and can then only crash.
    const onlyStops = (call: Call) => manner === 'stop' && calls.canBeStopped(call);
    const { faults } = local.cloud;
    const crash = faults.cutOffTask(
      atNth((call) => !onlyStops(call)),
      moment,
    );
    armed.push(crash, faults.stopExecution(atNth(onlyStops), moment));
    const struck = () => armed.flatMap(({ hits }) => hits).at(0);

    const { machine, input } = scenario.command(names);
    const executionArn = await local.start(machine, input, names.stackName);
    if (manner === 'stop and crash') void crash.struck.then(() => local.cloud.execution(executionArn).end('ABORTED'));
    await local.finished(executionArn);
    while (!struck() && calls.isCleaningUp()) await sleep(POLL_MS);
    return { executionArn, call: struck() };
  }

  /** Returns what went wrong, if anything did. */
  async function attempt(trial: Trial): Promise<string | undefined> {
    const { scenario, nth, manner, moment } = trial;
    const armed: Fault[] = [];
    let at = 'not reached';
    try {
      const prepared = await prepare(scenario);
      const { names } = prepared;
      const { executionArn, call } = await interrupt(trial, names, armed);
      // With fewer polls, the run can end before its nth call. Every trial must interrupt one, so an earlier is taken.
      if (!call) {
        expect(nth).toBeGreaterThan(1);
        const made = callsOf(local.cloud, names.stackName, scenario).all().length;
        return await attempt({ ...trial, nth: Math.min(nth - 1, made) });
      }
      at = `${call.caller} ${call.operation} ${call.resource}`;
      await expectRecovery(scenario, prepared);
      await expectNoParts(names, executionArn);
      await expectReleases(local.backend.state, names.stackName);
      return undefined;
    } catch (error) {
      const failure = `${scenario.name}: ${manner} ${moment} call ${nth} (${at})\n${commandFor(trial)}\n${error.message}`;
      say(failure);
      return failure;
    } finally {
      // Only now may the crashed task's worker, with all that it remembers, serve again.
      for (const fault of armed) fault.release();
    }
  }

  test(
    'whatever call a run is interrupted at, the account and the state agree once it is run again',
    async () => {
      const limit = pLimit(TRIALS_AT_ONCE);
      await startAfresh();
      const counts = await Promise.all(scenarios.map((scenario) => limit(count, scenario)));
      say(`the calls are ${counts.map(([{ name }, calls]) => `${calls} in ${name}`).join(', ')}.`);
      const trials = choose(counts);
      expect(trials).not.toHaveLength(0);

      const failures: string[] = [];
      for (let start = 0; start < trials.length; start += TRIALS_BETWEEN_RESETS) {
        if (start > 0) await startAfresh();
        const batch = trials.slice(start, start + TRIALS_BETWEEN_RESETS);
        failures.push(...(await Promise.all(batch.map((trial) => limit(attempt, trial)))).filter(Boolean));
        say(`${start + batch.length} of ${trials.length} trials done, ${failures.length} failed.`);
      }
      expect(failures).toEqual([]);
    },
    timeoutMs,
  );
}
