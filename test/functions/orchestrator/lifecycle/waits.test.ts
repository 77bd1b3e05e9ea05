import { hasEndedLongWait, openWaits } from '../../../../functions/events/waits';
import { emitWaits } from '../../../../functions/orchestrator/lifecycle/waits';
import { at, EPOCH, resourceEvent } from '../../../support/events';

const HOUR = 3_600_000;
const ServiceToken = 'arn:aws:lambda:us-east-1:123456789012:function:handler';

/** The events for one activity that is looked at every second for this long. */
function told(seconds: number, active: object, resourceTimeoutSeconds = 4 * 3_600) {
  const operation = { verb: 'create', resourceType: 'AWS::RDS::DBInstance', layer: 'cc-api', properties: {} };
  const step = {
    stackName: 'Shop',
    logicalId: 'Slow',
    active: { operation, startedAt: EPOCH, isPolling: true, ...active },
  };
  const run = {
    spec: { options: { resourceTimeoutSeconds }, stacks: {} },
    state: { stacks: {} },
    schedule: { steps: [step] },
    history: { events: [] },
    now: EPOCH,
  };
  for (; run.now <= EPOCH + seconds * 1_000; run.now += 1_000) emitWaits(run);
  return run.history.events;
}

const asking = (properties: object) => ({
  operation: { verb: 'delete', resourceType: 'Custom::Thing', layer: 'sdk', existing: { properties } },
  callbackContext: { memo: { 'answer due': EPOCH + HOUR } },
});

test('a rollout is named, and its time is added to the timeout', () => {
  const callbackContext = { memo: {}, rollout: { what: 'the canary', seconds: 3_600 } };
  expect(told(15, { callbackContext })).toMatchObject([{ waitingFor: 'the canary', until: at(5 * HOUR) }]);
});

test('a quick resource gets no event, and a slow one gets one every five minutes', () => {
  expect(told(14, {})).toEqual([]);
  expect(told(3_600, { startedAt: undefined })).toEqual([]);
  expect(told(700, {})).toMatchObject(
    [15, 315, 615].map((second) => ({
      timestamp: at(second * 1_000),
      eventType: 'RESOURCE_WAITING',
      waitingFor: 'AWS to finish creating it',
      until: at(4 * HOUR),
    })),
  );
});

test.each([
  ['a handler', asking({ ServiceToken }), `the handler ${ServiceToken} to answer the delete request`, HOUR],
  [
    'a handler whose ARN is secret',
    asking({ ServiceToken: '{{resolve:cdkplane-sealed:key:data}}' }),
    'its handler to answer the delete request',
    HOUR,
  ],
  [
    'a call that is being retried',
    { callbackContext: { retrying: { kind: 'DependencyViolation', until: EPOCH + 2_700_000 } } },
    'AWS to stop answering DependencyViolation',
    2_700_000,
  ],
  [
    'a task that crashed',
    { isPolling: false, inFlight: { lostAfter: EPOCH + 40_000 } },
    'the result of a task that did not report back',
    40_000,
  ],
])('the wait for %s has its own words and deadline', (_, active, waitingFor, untilMs) => {
  const until = at(untilMs);
  expect(told(20, active)).toMatchObject([
    { waitingFor, until, reason: `Waiting for ${waitingFor}, until ${until} at the latest.` },
  ]);
});

test("the deadline is the resource's own when that comes first, and is always a date", () => {
  expect(told(20, asking({ ServiceToken }), 60)).toMatchObject([{ until: at(60_000) }]);
  expect(told(20, {}, Number.MAX_SAFE_INTEGER)).toMatchObject([{ until: expect.stringMatching(/^9999-/) }]);
});

test('a wait holds until the next event about its resource', () => {
  const [over, first, latest] = [
    resourceEvent(1, 'WAITING', 'A'),
    resourceEvent(2, 'WAITING', 'B'),
    resourceEvent(4, 'WAITING', 'B'),
  ];
  expect(openWaits([over, first, resourceEvent(3, 'SUCCEEDED', 'A'), latest])).toEqual([latest]);
});

test('a long wait has ended when a slow resource is the last to succeed, and no other is under way', () => {
  const [a, b] = ['A', 'B'].map((id) => resourceEvent(0, 'STARTED', id));
  const ended = (id: string, durationMs: number) => ({ ...resourceEvent(1, 'SUCCEEDED', id), durationMs });
  const runs = [[], [a], [a, ended('A', 200)], [a, b, ended('A', 9_000)], [a, b, ended('B', 200), ended('A', 9_000)]];
  expect(runs.map(hasEndedLongWait)).toEqual([false, false, false, false, true]);
});
