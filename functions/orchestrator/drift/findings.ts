import type { Json } from '../../core/json';
import type { Difference, Reading } from '../../protocol/reading';
import { hideEncrypted } from '../../secrets/tokens';
import { writeMasks } from '../../store/cdkd/masks';
import type { DriftedResource, Findings, FoundResource } from '../../store/drift/result';
import type { Recorded } from './records';

const MOST_DIFFERENCES = 50;
const LONGEST_VALUE = 2_000;

function shortened(value: Json): Json {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : value;
}

function fitted(all: readonly Difference[]): Pick<DriftedResource, 'differences' | 'truncated'> {
  const differences = all
    .slice(0, MOST_DIFFERENCES)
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
  findings.drifted.push({ ...resource, physicalId, status: reading.status, ...fitted(differences) });
}
