import { readFileSync } from 'node:fs';
import { join } from 'node:path';

// Hand-made events, for the tests of everything that reads them.

export const REGION = 'us-east-1';
export const EPOCH = Date.parse('2026-08-13T05:00:00.000Z');

export const stackRef = (stackName: string, region = REGION) => ({ stackName, region });
export const at = (ms: number) => new Date(EPOCH + ms).toISOString();
export const runIdFrom = (time: string) => `${time.replace(/[-:.]/g, '')}-1a2b3c4d`;
/** The id of the run that starts this many minutes after the epoch of these tests. */
export const runIdAt = (minute: number) => runIdFrom(at(minute * 60_000));

export const event = (ms: number, eventType: string, fields: object = {}) => ({
  timestamp: at(ms),
  eventType,
  stackName: 'Shop',
  ...fields,
});
export const resourceEvent = (ms: number, kind: string, logicalId: string, fields: object = {}) =>
  event(ms, `RESOURCE_${kind}`, { operation: 'CREATE', logicalId, resourceType: 'AWS::SQS::Queue', ...fields });
export const started = (command = 'deploy') =>
  event(0, 'RUN_STARTED', { command, region: REGION, cdkdVersion: '1.0.0' });
export const wholeRun = (result = 'SUCCEEDED', command = 'deploy') => [
  started(command),
  event(900, 'RUN_FINISHED', { result }),
];

/** The example that the manual gives of an event for EventBridge. */
export function documentedEvent(type: string) {
  const page = readFileSync(join(__dirname, '../../docs/reference/events.md'), 'utf8');
  const examples = [...page.matchAll(/^```json\n(.*?)^```/gms)].map(([, json]) => JSON.parse(json));
  return examples.find((example) => example['detail-type'] === type);
}
