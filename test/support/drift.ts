import { driftStatusOf, noFindings } from '../../functions/store/drift/result';
import { writeDrift } from '../../functions/store/drift/stored';
import type { StateBucket } from '../../functions/store/state-bucket';

export const modified = (logicalId: string, fields = {}) => ({
  logicalId,
  resourceType: 'AWS::SQS::Queue',
  physicalId: `shop-${logicalId.toLowerCase()}`,
  status: 'MODIFIED',
  differences: [{ path: 'VisibilityTimeout', expected: 60, actual: 300 }],
  ...fields,
});

/** Stores a check's findings for the states as they are now. */
export async function putDrift(bucket: StateBucket, root, found = {}, nested: string[] = []) {
  const findings = { ...noFindings(), ...found };
  const etags = [root.stackName, ...nested].map(async (stackName) => [
    stackName,
    (await bucket.head(bucket.keys.state({ ...root, stackName }))).etag,
  ]);
  const drift = { ...root, status: driftStatusOf(findings), checkedAt: new Date().toISOString(), ...findings };
  await writeDrift(bucket, root, drift, Object.fromEntries(await Promise.all(etags)));
}
