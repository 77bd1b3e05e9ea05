import { takeWhile, zip } from 'es-toolkit/array';
import type { Json } from '../../core/json';
import type { Difference, Reading } from '../../protocol/reading';
import { hideEncrypted } from '../../secrets/tokens';
import { writeMasks } from '../../store/cdkd/masks';
import type { DriftedResource, Findings, FoundResource } from '../../store/drift/result';
import type { Recorded } from './records';

const MOST_DIFFERENCES = 50;
const LONGEST_VALUE = 2_000;
const LINES_OF_CONTEXT = 3;

function shortened(value: Json): Json {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : value;
}

/** Two long texts may first differ beyond the cut, so the lines that both start with are left out. */
function fromFirstChange(difference: Difference): Difference {
  const { path, expected, actual } = difference;
  if (typeof expected !== 'string' || typeof actual !== 'string') return difference;
  if (Math.max(expected.length, actual.length) <= LONGEST_VALUE) return difference;
  const sides = [expected.split('\n'), actual.split('\n')] as const;
  const shared = takeWhile(zip(...sides), ([left, right]) => left === right).length - LINES_OF_CONTEXT;
  if (shared <= 0) return difference;
  const rest = (lines: string[]): string => ['…', ...lines.slice(shared)].join('\n');
  return { path, expected: rest(sides[0]), actual: rest(sides[1]) };
}

function fitted(all: readonly Difference[]): Pick<DriftedResource, 'differences' | 'truncated'> {
  const differences = all
    .slice(0, MOST_DIFFERENCES)
    .map(fromFirstChange)
    .map(({ path, expected, actual }) => ({ path, expected: shortened(expected), actual: shortened(actual) }));
  const isWhole = all.every(
    ({ expected, actual }, index) => differences[index]?.expected === expected && differences[index].actual === actual,
  );
  return { differences, truncated: isWhole ? undefined : true };
}

/** Adds one resource's reading to the findings of its root stack. */
export function addFinding(findings: Findings, rootName: string, recorded: Recorded, reading: Reading): void {
  const { stackName, logicalId, record } = recorded;
  const { resourceType, constructPath } = record;
  const resource: FoundResource = {
    logicalId,
    stackName: stackName === rootName ? undefined : stackName,
    resourceType,
    constructPath,
  };
  if (reading.status === 'UNCHECKED') {
    findings.unchecked.push({ ...resource, reason: reading.reason });
    return;
  }
  const { differences = [], skipped = [] } = reading.status === 'DELETED' ? {} : reading;
  if (skipped.length > 0) findings.skipped.push({ ...resource, properties: skipped.slice(0, MOST_DIFFERENCES) });
  if (reading.status === 'IN_SYNC') {
    findings.inSync += 1;
    return;
  }
  const physicalId = writeMasks(hideEncrypted(record.physicalId));
  const restoreCommand = reading.status === 'DELETED' ? reading.restoreCommand : undefined;
  findings.drifted.push({ ...resource, physicalId, status: reading.status, restoreCommand, ...fitted(differences) });
}
