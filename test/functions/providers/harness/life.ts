import type { Identity } from '../../../../functions/providers/contract';
import { differences } from '../../../../functions/resource-types/compare';
import { type Account, asOnMoto } from './account';
import { CASE_NAME, type Case, type Stage } from './case';
import { handledBy, Recording } from './claims';
import { DriftChecks } from './drift';
import { isRead, succeeded } from './drive';
import { deny, throttleEachCall } from './faults';
import { specOf } from './spec';
import { surfaceOf } from './surface';
import { Trial } from './trial';

export interface Check {
  name: string;
  /** Why the type has nothing to check here. */
  skip?: string | false;
  run(): Promise<void>;
}

/** Runs a step of a resource's life once, for whichever test needs it first, so that `-t` can pick any test. */
function lazily<T>(step: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= step();
    return result;
  };
}

export async function expectDeleted(item: Case, trial: Trial, identity: Identity, stage: Stage) {
  if (item.keptOnDelete) await trial.expectLive(identity, stage);
  else await trial.expectGone(identity);
}

/** For a resource that has no name to be found by. AWS may refuse the second, or make it beside the first. */
async function expectSecondCreateKeepsFirst(item: Case, account: Account, overwrites: boolean) {
  const trial = await Trial.of(item, account);
  const first = succeeded(await trial.create());
  const second = await trial.create();
  const made = second.callbackContext.tracked;
  expect(second.status).toBe(made ? 'done' : 'failed');
  // A setting is written again in the same place, or is accepted with a note that it was there before.
  const wasThere = Object.values(second.callbackContext.displaced ?? {}).includes(true);
  if (made) expect(made.physicalId === first.physicalId).toBe(overwrites || wasThere);
  await account.eventually(async () => expect(await trial.observe(first)).toBeDefined());
}

/**
 * The checks that follow one resource from its create to its delete. They run on moto and on AWS. None of them loses a
 * reply, so the account hears of everything that they create.
 */
export function lifeOf(item: Case, account: Account) {
  const recording = new Recording();
  const { provider, changeable, removable } = surfaceOf(item);
  const spec = specOf(item.type);
  const isFixed = changeable.length === 0 && 'no property changes in place';
  const driftChecks = new DriftChecks(item, account);
  const checks: Check[] = [];
  const checkUnless = (skip: Check['skip'], name: string, run: Check['run']) => checks.push({ name, skip, run });
  const check = (name: string, run: Check['run']) => checkUnless(false, name, run);

  const created = lazily(async () => {
    const trial = await Trial.of(item, account);
    const outcome = await trial.create([recording.record('create')]);
    const identity = succeeded(outcome);
    await trial.expectLive(identity, trial.scenario.created);
    const read = await trial.read(identity, trial.scenario.created.properties);
    const [exists, denied] = await Promise.all(
      [[], [deny]].map((wires) => trial.exists(identity, trial.scenario.created.properties, wires)),
    );
    const drift = await driftChecks.afterCreate(trial, identity);
    const again = outcome.foundBy === 'name' ? await trial.create() : undefined;
    return { trial, outcome, identity, read, exists, denied, drift, again, stage: trial.scenario.created };
  });

  const movedTo = (name: 'updated' | 'reduced', previous) =>
    lazily(async () => {
      const { trial, identity: old, stage: from } = await previous();
      const stage = trial.scenario[name];
      if (!stage) return { trial, identity: old, stage: from };
      const identity: Identity = await trial.update(old, from.properties, stage.properties, [
        throttleEachCall(),
        recording.record('update'),
      ]);
      await trial.expectLive(identity, stage);
      if (identity.physicalId === old.physicalId) {
        // A lost task repeats an update, and a rollback undoes what may never have been done.
        await trial.update(old, from.properties, stage.properties);
        await trial.expectLive(identity, stage);
      }
      return { trial, identity, stage, drift: await driftChecks.afterUpdate(trial, identity, stage) };
    });
  const updated = movedTo('updated', created);
  const reverted = lazily(async () => {
    const { trial, identity, stage } = await updated();
    return { trial, stage, ...(await driftChecks.revert(trial, identity)) };
  });
  const reduced = movedTo('reduced', reverted);

  const deleted = lazily(async () => {
    const { trial, identity, stage } = await reduced();
    await trial.delete(identity, stage.properties, [throttleEachCall(), recording.record('delete')]);
    return { trial, identity, stage };
  });

  check('creates the resource, tracked and with a physical id of the expected shape', async () => {
    const { identity, outcome } = await created();
    expect(asOnMoto(account, identity.physicalId)).toMatch(item.physicalId ?? CASE_NAME);
    expect(outcome.callbackContext.tracked?.physicalId).toBeDefined();
  });

  check('has only properties and attributes that the type has', async () => {
    const { identity, read } = await created();
    const properties = [...spec.properties, ...(item.extraProperties ?? [])];
    const known = [...spec.attributes, ...(item.extraAttributes ?? [])];
    expect(Object.keys({ ...identity.attributes, ...read }).filter((name) => !known.includes(name))).toEqual([]);
    expect(handledBy(provider).filter((path) => !properties.includes(path.replace(/\..*/, '')))).toEqual([]);
  });

  const readsNothing = spec.attributes.length > 0 ? 'the provider reads no attributes' : 'the type has no attributes';
  checkUnless(!provider.readAttributes && readsNothing, 'reads the attributes that it stored', async () => {
    const { identity, read } = await created();
    const readable = spec.attributes.filter((name) => !item.returnedOnce?.includes(name));
    const stored = Object.entries(identity.attributes ?? {}).filter(([name]) => readable.includes(name));
    expect(read).not.toEqual({});
    expect(stored.map(([name]) => [name, read[name]])).toEqual(stored);
  });

  checkUnless(isFixed, 'updates in place, throttled at each call, and again with the same result', async () => {
    const { trial, identity } = await updated();
    expect(trial.scenario.updated).toBeDefined();
    expect(asOnMoto(account, identity.physicalId)).toMatch(item.physicalId ?? CASE_NAME);
  });

  const losesNothing = removable.length === 0 && 'no optional property changes in place';
  checkUnless(losesNothing || item.notReduced, 'resets the properties that were removed', async () => {
    const { trial, identity, stage } = await reduced();
    expect(stage).toBe(trial.scenario.reduced);
    const changes = differences(trial.scenario.updated?.properties, stage.properties);
    expect(changes.filter(({ after }) => after === undefined)).not.toEqual([]);
    await trial.expectLive(identity, stage);
  });

  checkUnless(!provider.exists && 'the provider cannot tell', 'says whether the resource exists', async () => {
    const { exists, denied } = await created();
    expect(succeeded(exists)).toBe(true);
    // A call that is denied says nothing of the resource.
    expect(denied.status).toBe(exists.calls.length > 0 ? 'failed' : 'done');
    const { trial, identity, stage } = await deleted();
    expect(exists.calls.filter((call) => !isRead(call))).toEqual([]);
    await account.eventually(async () => {
      const afterwards = await trial.exists(identity, stage.properties);
      expect(succeeded(afterwards)).toBe(item.keptOnDelete !== undefined);
      expect(afterwards.calls.filter((call) => !isRead(call))).toEqual([]);
    });
  });

  const cannotRead = !provider.read && 'the provider reads through Cloud Control';
  checkUnless(cannotRead, 'shows no drift after a create or an update', async () => {
    for (const step of [created, updated, reduced]) (await step()).drift?.();
  });

  const cannotDrift = cannotRead || driftChecks.whyNoRevert || (isFixed && item.keptOnDelete);
  checkUnless(cannotDrift, 'finds the drift of a change behind its back, and reverts it', async () => {
    if (isFixed) await driftChecks.revertDelete(await Trial.of(item, account));
    else (await reverted()).drift();
  });

  checkUnless(cannotRead || item.keptOnDelete || item.neverChecked, 'shows a delete as drift', async () => {
    const { trial, identity, stage } = await deleted();
    await driftChecks.expectDeleted(trial, identity, stage);
  });

  check('deletes the resource, and succeeds when it is gone already', async () => {
    const { trial, identity, stage } = await deleted();
    await expectDeleted(item, trial, identity, stage);
    await trial.delete(identity, stage.properties);
  });

  check('a second create of the same properties never adopts the first', async () => {
    const { again, outcome } = await created();
    if (again) {
      expect(String(again.error)).toMatch(/already/i);
      expect(again.callbackContext.tracked).toBeUndefined();
      expect(again.calls.filter((call) => !isRead(call))).toEqual([]);
    } else {
      await deleted();
      await account.removeAll();
      await expectSecondCreateKeepsFirst(item, account, outcome.foundBy === 'overwrite');
    }
  });

  return { checks, recording, created, deleted, isFixed };
}
