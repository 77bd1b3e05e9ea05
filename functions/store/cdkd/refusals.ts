import { CdkplaneError, type Failure } from '../../core/errors';
import type { Command } from '../../protocol/input';
import type { Journal } from '../journal';
import type { StackState } from '../state';
import { isUnreadable } from './leftovers';
import { hasEntries } from './masks';
import { unreadableUnsettled } from './unsettled';

const CHANGEABLE_VERSIONS = { oldest: 2, newest: 17 };

const KEEP_CDKD = 'Upgrade cdkplane, or keep using the cdkd that wrote it.';

export function assertChangeable(state: StackState, key: string): void {
  const { oldest, newest } = CHANGEABLE_VERSIONS;
  // cdkd tolerates a missing version, and a key with a region in it is version 2 or later.
  const { version = oldest, minReaderVersion } = state;
  const needed = minReaderVersion ?? version;
  if (version >= oldest && typeof needed === 'number' && needed <= newest) return;
  const found = minReaderVersion === undefined ? '' : ` with minReaderVersion ${JSON.stringify(minReaderVersion)}`;
  const remedy = version < oldest ? 'Deploy it once with cdkd, which upgrades it.' : KEEP_CDKD;
  throw new CdkplaneError(
    'STATE_UNREADABLE',
    `${key} is version ${version}${found}, and cdkplane changes stacks of versions ${oldest} to ${newest} only. ${remedy}`,
  );
}

const needsCdkd = (message: string): Failure => ({ code: 'STATE_NEEDS_CDKD', message });

function refusalsOf(command: Command, stackName: string, state: StackState, isRemoved: boolean): Failure[] {
  const records = Object.entries(state.resources);
  const inRecords = (field: string): boolean => records.some(([, record]) => hasEntries(record[field]));
  const unreadable = (field: string, danger: string): string =>
    `The state of ${stackName} has ${field} in a form that cdkplane cannot read, so ${danger}. ` +
    `Run this ${command} with cdkd.`;
  const problems: string[] = [];
  if (hasEntries(state.pendingMovesOut) || inRecords('pendingMovesOut')) {
    problems.push(
      `The state of ${stackName} has pendingMovesOut: a move of resources to another stack is half done. ` +
        'Finish the move with cdkd first.',
    );
  }
  if (inRecords('supersededResources') || (isRemoved && isUnreadable(state, 'supersededResources'))) {
    problems.push(unreadable('supersededResources', 'resources that are yet to be deleted would be forgotten'));
  }
  if (command === 'deploy' && isUnreadable(state, 'orphans')) {
    problems.push(unreadable('orphans', 'resources that a rollback retained would be created again'));
  }
  for (const [logicalId, record] of command === 'destroy' ? [] : records) {
    const field = unreadableUnsettled(record);
    if (field) problems.push(unreadable(`${field} of ${logicalId}`, 'what a failed update changed would stay'));
  }
  return problems.map(needsCdkd);
}

/** cdkd may not undo these operations as it does others, and we do not know how it does. */
function supersededInJournal({ stackName, segments }: Journal): Failure[] {
  const listed = segments.flatMap(({ supersededLogicalIds }) => supersededLogicalIds ?? []);
  const operations = segments.flatMap(({ operations, failedOperations = [] }) => [...operations, ...failedOperations]);
  const found = operations.find(({ logicalId }) => listed.includes(logicalId));
  if (!found) return [];
  const remedy = 'Roll back with cdkd, or deploy the version that you want.';
  return [
    needsCdkd(`The rollback journal of ${stackName} lists ${found.logicalId} in supersededLogicalIds. ${remedy}`),
  ];
}

/** What cdkd left that keeps this command from being safe. `planned` names the stacks that a deploy's template has. */
export function refusalsFor(
  command: Command,
  stacks: Readonly<Record<string, StackState>>,
  journal: Journal | undefined,
  planned: readonly string[],
): Failure[] {
  const isRemoved = (stackName: string): boolean =>
    (command === 'deploy' || command === 'destroy') && !planned.includes(stackName);
  return [
    ...Object.entries(stacks).flatMap(([stackName, state]) =>
      refusalsOf(command, stackName, state, isRemoved(stackName)),
    ),
    ...(command === 'rollback' && journal ? supersededInJournal(journal) : []),
  ];
}
