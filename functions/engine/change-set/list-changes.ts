import { groupBy, partition } from 'es-toolkit/array';
import { omit } from 'es-toolkit/object';
import type { JsonObject } from '../../core/json';
import type { Change } from '../../protocol/change-set';
import type { ResourceRecord } from '../../store/state';
import { layerOf } from '../../store/state';
import { joinNotes } from '../diff/notes';
import { propertyChanges } from '../diff/property-changes';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import type { StepChange } from '../model/step';
import { addressableIn, fullAddress } from '../state/addresses';
import { importsAndMoves } from '../state/edits';
import { POLICY_ONLY } from '../state/totals';
import { addressKey } from '../state/working-state';
import { withDataLoss } from './data-loss';

type Line = Omit<StepChange, 'callsAws'>;

function policiesOf(holder: Pick<ResourceRecord, 'deletionPolicy' | 'updateReplacePolicy'>): JsonObject {
  const { deletionPolicy, updateReplacePolicy } = holder;
  return {
    ...(deletionPolicy && { DeletionPolicy: deletionPolicy }),
    ...(updateReplacePolicy && { UpdateReplacePolicy: updateReplacePolicy }),
  };
}

/** An edit of a policy calls nothing, but it decides whether a later run deletes the resource. */
function addPolicyEdits(lines: Line[], run: Run): void {
  const listed = new Map(lines.filter(({ action }) => action !== 'DELETE').map((line) => [addressKey(line), line]));
  for (const [stackName, { resources }] of Object.entries(run.state.stacks)) {
    for (const [logicalId, record] of Object.entries(resources)) {
      const address = { stackName, logicalId };
      const resource = plannedResource(run, address);
      const properties = resource ? propertyChanges(run, policiesOf(record), policiesOf(resource)) : [];
      if (properties.length === 0) continue;
      const line = listed.get(addressKey(address));
      const description = {
        action: 'UPDATE',
        provisionedBy: layerOf(record),
        note: POLICY_ONLY,
        properties,
      } as const;
      line?.edits?.push(...properties);
      if (line) line.properties = [...(line.properties ?? []), ...properties];
      else lines.push({ ...address, resourceType: record.resourceType, ...description });
    }
  }
}

/** An import or a move takes over the line of its resource's update. A graver change keeps its own action. */
function addStateEdits(lines: Line[], run: Run): void {
  const listed = new Map(lines.toReversed().map((line) => [addressKey(line), line]));
  for (const line of lines) if (line.action !== 'DELETE') listed.set(addressKey(line), line);
  for (const edit of importsAndMoves(run)) {
    const { stackName, logicalId, resourceType, action, provisionedBy = 'sdk' } = edit;
    const origin = edit.movedFrom ? { movedFrom: fullAddress(edit.movedFrom) } : { physicalId: edit.physicalId };
    const line = listed.get(addressKey(edit));
    const isLeftover = line?.action === 'DELETE' && plannedResource(run, edit) !== undefined;
    if (!line || isLeftover) {
      lines.push({ stackName, logicalId, resourceType, action, provisionedBy, note: edit.note, ...origin });
    } else {
      Object.assign(line, origin, { note: joinNotes(edit.note, line.note) }, line.action === 'UPDATE' && { action });
    }
  }
}

/** Each create that was given up leaves something to delete at the same address. Those that go alike share a line. */
function withoutRepeats(lines: readonly Line[]): Line[] {
  const keyOf = (line: Line, index: number): string =>
    line.action === 'DELETE' ? [addressKey(line), line.resourceType, line.note, line.losesData].join() : `#${index}`;
  return Object.values(groupBy(lines, keyOf)).flatMap(([first, ...others]) =>
    first && others.length > 0
      ? { ...first, note: joinNotes(first.note, `${others.length + 1} instances`) }
      : (first ?? []),
  );
}

/** Turns what the steps of a simulation noted into one change for each resource. */
export function listChanges(start: Run, end: Run): Change[] {
  const noted = withDataLoss(end.changes, start, end);
  const replaced = new Set(noted.filter(({ action }) => action === 'REPLACE').map(addressKey));
  // The replacement's line stands for these, though one may be left by an earlier run and have a policy of its own.
  const [covered, listed] = partition(
    noted,
    (change) => change.ofReplaced === true && replaced.has(addressKey(change)),
  );
  const losing = new Set(covered.filter(({ losesData }) => losesData).map(addressKey));
  for (const change of listed)
    if (change.action === 'REPLACE' && losing.has(addressKey(change))) change.losesData = true;
  const lines = withoutRepeats(
    listed
      .sort((a, b) => Number(b.callsAws) - Number(a.callsAws))
      .map((change) => omit(change, ['ofReplaced', 'callsAws', 'deletes', 'onlyIfGone'])),
  );
  addPolicyEdits(lines, start);
  addStateEdits(lines, start);
  return lines.map(({ stackName, ...change }) => ({
    ...change,
    constructPath: addressableIn(start, { stackName, logicalId: change.logicalId }).constructPath,
    stackName: stackName === start.spec.stackName ? undefined : stackName,
  }));
}
