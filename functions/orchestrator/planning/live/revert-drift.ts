import { groupBy } from 'es-toolkit/array';
import { same } from '../../../core/json';
import { NESTED_STACK } from '../../../core/resource-types';
import {
  allHolders,
  checkEnvironment,
  fullAddress,
  type Holder,
  isNamedBy,
  listed,
  noteDeleted,
  noteModified,
  plannedResource,
  type Run,
  replacingPaths,
  shortAddress,
  warn,
} from '../../../engine';
import type { Refusal } from '../../../protocol/change-set';
import type { Reading } from '../../../protocol/reading';
import { withPathsOf } from '../../../resource-types/compare';
import { type Found, type LivePlanning, livePropertiesOf, readRecords, withMark } from './read-records';

/** What the deploy removes or replaces for its type has no drift to revert. */
function isKept(run: Run, { isPending, record, ...address }: Holder): boolean {
  const { resourceType } = record;
  return !isPending && resourceType !== NESTED_STACK && plannedResource(run, address)?.type === resourceType;
}

/** A read may spell a value otherwise than the template does, so drift alone never replaces a resource. */
function takeLiveProperties(run: Run, holder: Holder, reading: Found): void {
  const { record } = holder;
  const resource = plannedResource(run, holder);
  // Another resource has written the same setting since, and reverting would only take turns with it.
  if (!resource || record.overwritten?.length) return;
  const live = livePropertiesOf(run, record, reading);
  const { stackInstanceId } = run.spec.stacks[holder.stackName] ?? {};
  const revert = { ...holder, resource, record: { ...record, properties: live }, properties: record.properties };
  const fixed = replacingPaths({ ...revert, stackInstanceId }, run.types.layerFor(record), run);
  if (fixed.length > 0) {
    warn(
      run,
      `The drift in ${fixed.join(', ')} of ${shortAddress(run, holder)} is not reverted, because that takes a ` +
        `replacement. To replace it, deploy with recreate: ${fullAddress(holder)}.`,
    );
  }
  const properties = withPathsOf(record.properties, live, fixed);
  if (!same(properties, record.properties)) noteModified(run, holder, withMark(properties));
}

/** A resource of another account or region is not found here, though it may well exist. */
function takeAsDeleted(run: Run, holder: Holder): void {
  const foreign = checkEnvironment(run, holder, holder.record);
  if (foreign) warn(run, foreign.message);
  else noteDeleted(run, holder);
}

/** A new key cannot decrypt what the old one encrypted, and a new secret has another value. So the user chooses. */
function refuseIfRestorable(run: Run, [holder, reading]: [Holder, Reading]): Refusal[] {
  if (reading.status !== 'DELETED' || !reading.restoreCommand || isNamedBy(run, 'recreate', holder)) return [];
  const message =
    `${shortAddress(run, holder)} is scheduled for deletion, and a new one would not have its contents. ` +
    `To restore it, run \`${reading.restoreCommand}\` and deploy again. ` +
    `To create a new one instead, deploy with recreate: ${fullAddress(holder)}.`;
  return [{ code: 'STATEFUL_REPLACE_BLOCKED', message, stackName: holder.stackName, logicalId: holder.logicalId }];
}

function warnOfUnread(run: Run, readings: readonly [Holder, Reading][]): void {
  const unchecked = readings.flatMap(([holder, reading]) =>
    reading.status === 'UNCHECKED' ? { name: shortAddress(run, holder), reason: reading.reason } : [],
  );
  for (const [reason, alike] of Object.entries(groupBy(unchecked, (one) => one.reason))) {
    warn(run, `${listed(alike.map(({ name }) => name))} could not be read, so any drift there stays. ${reason}`);
  }
  const skipped = readings.flatMap(([holder, reading]) =>
    'skipped' in reading ? reading.skipped.map(({ path }) => `${shortAddress(run, holder)}.${path}`) : [],
  );
  if (skipped.length > 0) warn(run, `These values cannot be read, so any drift in them stays: ${listed(skipped)}.`);
}

/** Reads the stack's resources, and has the run start from what is really there. Returns what stands in the way. */
export async function readDrift(planning: LivePlanning): Promise<Refusal[]> {
  const { run } = planning;
  const readings = await readRecords(
    planning,
    [...allHolders(run)].filter((holder) => isKept(run, holder)),
  );
  for (const [holder, reading] of readings) if (reading.status === 'MODIFIED') takeLiveProperties(run, holder, reading);
  // These come last, because each marks the children that went with it.
  for (const [holder, { status }] of readings) if (status === 'DELETED') takeAsDeleted(run, holder);
  warnOfUnread(run, readings);
  return readings.flatMap((one) => refuseIfRestorable(run, one));
}
