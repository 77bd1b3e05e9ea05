import type { JsonObject } from '../../../../functions/core/json';
import type { Identity } from '../../../../functions/providers/contract';
import type { Account } from './account';
import type { Case, Stage } from './case';
import { type Call, isRead, succeeded } from './drive';
import { deny } from './faults';
import type { Trial } from './trial';

/** Throws what a check found. The steps of a resource's life go on meanwhile, so only the drift tests fail. */
type Verdict = () => void;

async function verdictOf(check: () => Promise<void>): Promise<Verdict> {
  try {
    await check();
    return () => {};
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

const readsData = ({ operation, input }: Call) =>
  /^(GetSecretValue|BatchGetSecretValue|GetObject|GetItem|GetRecords|GetLogEvents)$/.test(operation) ||
  input.WithDecryption === true;

/** The contract suite's checks of a provider's `read`. They use the resource that the case has made anyway. */
export class DriftChecks {
  constructor(
    private readonly item: Case,
    private readonly account: Account,
  ) {}

  get whyNoRevert(): string | undefined {
    if (!this.account.isMoto) return 'AWS cannot take every update back at once';
    return this.item.neverChecked;
  }

  private async read(trial: Trial, identity: Identity, properties: JsonObject) {
    const outcome = await trial.drift(identity, properties);
    expect(outcome.calls.filter((call) => !isRead(call) || readsData(call))).toEqual([]);
    return succeeded(outcome);
  }

  private async compare(trial: Trial, identity: Identity, properties: JsonObject) {
    const drift = await this.read(trial, identity, properties);
    if (!('differences' in drift)) throw new Error(`The resource was not compared: ${JSON.stringify(drift)}`);
    return drift;
  }

  private expectNone(trial: Trial, identity: Identity, { properties }: Stage): Promise<void> {
    return this.account.eventually(async () => {
      if (this.item.neverChecked) expect((await this.read(trial, identity, properties)).status).toBe('UNCHECKED');
      else expect((await this.compare(trial, identity, properties)).differences).toEqual([]);
    });
  }

  afterCreate(trial: Trial, identity: Identity): Promise<Verdict> {
    return verdictOf(async () => {
      if (!trial.provider.read) return;
      await this.expectNone(trial, identity, trial.scenario.created);
      // A call that is denied says nothing of the resource.
      const denied = await trial.drift(identity, trial.scenario.created.properties, [deny]);
      expect(succeeded(denied).status).toBe(denied.calls.length > 0 ? 'UNCHECKED' : 'IN_SYNC');
    });
  }

  afterUpdate(trial: Trial, identity: Identity, stage: Stage): Promise<Verdict> {
    return verdictOf(async () => trial.provider.read && this.expectNone(trial, identity, stage));
  }

  /**
   * The resource is in its `updated` stage. Someone takes it back to `created` behind the record's back, and an update
   * from the live properties must restore it, and be undone by an update to them.
   */
  async revert(trial: Trial, recorded: Identity): Promise<{ identity: Identity; drift: Verdict }> {
    const { created, updated } = trial.scenario;
    let identity = recorded;
    const drift = await verdictOf(async () => {
      if (!trial.provider.read || !updated || this.whyNoRevert) return;
      const byHand = trial.scenario.drifted ?? created.properties;
      identity = await trial.update(identity, updated.properties, byHand);
      let current = byHand;
      try {
        await this.account.eventually(async () => {
          const found = await this.compare(trial, identity, updated.properties);
          expect(found.differences).not.toEqual([]);
          current = found.current;
        });
        identity = await trial.update(identity, current, updated.properties);
        await this.expectNone(trial, identity, updated);
        // The rollback of a revert writes what was found.
        identity = await trial.update(identity, updated.properties, current);
        expect((await this.compare(trial, identity, updated.properties)).differences).not.toEqual([]);
        identity = await trial.update(identity, current, updated.properties);
      } finally {
        // A revert leaves what is write-only or undeclared, and the later stages expect all of this one.
        identity = await trial.update(identity, byHand, updated.properties);
      }
      await trial.expectLive(identity, updated);
    });
    return { identity, drift };
  }

  /** A delete is the only change that some resources can undergo, and its revert is a second create. */
  async revertDelete(trial: Trial): Promise<void> {
    const { created } = trial.scenario;
    const first = succeeded(await trial.create());
    await trial.delete(first, created.properties);
    await this.expectDeleted(trial, first, created);
    const second = succeeded(await trial.create());
    await this.expectNone(trial, second, created);
    await trial.delete(second, created.properties);
  }

  expectDeleted(trial: Trial, identity: Identity, { properties }: Stage): Promise<void> {
    return this.account.eventually(async () => {
      expect(succeeded(await trial.drift(identity, properties))).toMatchObject({ status: 'DELETED' });
    });
  }
}
