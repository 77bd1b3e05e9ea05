import type { ResourceToImport } from '../../../engine';
import type { Refusal } from '../../../protocol/change-set';

export function cannotImport(
  { stackName, logicalId, record }: ResourceToImport,
  problem: string,
  id = record.physicalId,
): Refusal {
  const message = `${logicalId} (${record.resourceType}) cannot be imported from ${id}: ${problem.replace(/\.?$/, '.')}`;
  return { code: 'IMPORT_FAILED', message, stackName, logicalId };
}
