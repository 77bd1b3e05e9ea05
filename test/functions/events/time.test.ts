import { sumBy } from 'es-toolkit/math';
import fc from 'fast-check';
import { timeSpans } from '../../../functions/events/time/spans';
import { describeCause, timeTotals } from '../../../functions/events/time/totals';

const EPOCH = Date.UTC(2030, 0, 1);
const at = (ms) => new Date(EPOCH + ms).toISOString();
const event = (ms, eventType, fields = {}) => ({ timestamp: at(ms), eventType, stackName: 'Shop', ...fields });
const wait = (cause, from, to?, service?) => ({ cause, service, startedAt: at(from), durationMs: to && to - from });
const work = (logicalId, from, to, fields = {}) => [
  event(from, 'RESOURCE_STARTED', { logicalId, ...fields }),
  event(to, 'RESOURCE_SUCCEEDED', { logicalId, durationMs: to - from }),
];
const after = (logicalId) => ({ after: { stackName: 'Shop', logicalId } });
const told = (events, now?) =>
  timeSpans(events, now && EPOCH + now).map(({ cause, service, event: { logicalId } = {}, end }) =>
    [cause, service, logicalId, end - EPOCH].filter(Boolean).join(' '),
  );

test('a run is told from its queue to its end, along what each resource waited for', () => {
  const opening = [wait('lock', -9_000, 10), wait('planning', 10, 900), wait('upload', 500, 900), wait('publish', 900)];
  expect(
    told([
      event(0, 'RUN_STARTED', { waits: opening }),
      ...work('Role', 2_000, 2_500),
      ...work('Aside', 2_000, 2_600),
      ...work('Handler', 15_000, 16_000, { ...after('Role'), waits: [wait('permissions', 2_700, 14_900)] }),
      event(16_200, 'RUN_FINISHED'),
    ]),
  ).toEqual([
    'lock 10',
    'planning 500',
    'upload 900',
    'publish 2000',
    'resource Role 2500',
    'resource 2600',
    'control-plane 2700',
    'permissions 14900',
    'control-plane 15000',
    'resource Handler 16000',
    'control-plane 16200',
  ]);
});

test('a rate limit that held up nothing in the end takes none of the time', () => {
  const limited = work('Logs', 5_000, 5_100, { waits: [wait('rate-limit', 100, 5_000, 'Logs')] });
  const events = [event(0, 'RUN_STARTED'), ...work('Database', 100, 9_000), ...limited, event(9_000, 'RUN_FINISHED')];
  expect(told(events)).toEqual(['control-plane 100', 'resource Database 9000']);
});

test('a rollback, which has no events for its starts, is told by its durations', () => {
  expect(
    told([
      event(0, 'RUN_STARTED'),
      ...work('Queue', 0, 1_000),
      event(20_000, 'RESOURCE_WAITING', { logicalId: 'Queue', rollbackAction: 'DELETE' }),
      event(31_000, 'ROLLBACK_RESOURCE_SUCCEEDED', { logicalId: 'Queue', durationMs: 30_000 }),
      event(31_000, 'RUN_FINISHED'),
    ]),
  ).toEqual(['resource Queue 1000', 'rollback Queue 31000']);
});

test("the time that a round waits for its slowest task is that task's, and not the control plane's", () => {
  const round = [...work('DeadLetters', 100, 130), ...work('Topic', 100, 340)];
  const next = work('Queue', 400, 430, after('DeadLetters'));
  expect(told([event(0, 'RUN_STARTED'), ...round, ...next, event(430, 'RUN_FINISHED')])).toEqual([
    'control-plane 100',
    'resource Topic 340',
    'control-plane 400',
    'resource Queue 430',
  ]);
});

test('a live run is told until now, and a stopped one until its last event', () => {
  const events = [event(0, 'RUN_STARTED'), ...work('A', 100, 200), ...work('B', 200, 1_200).slice(0, 1)];
  expect(told(events, 3_000).at(-1)).toBe('resource B 3000');
  expect(told(events).at(-1)).toBe('resource A 200');
});

test('a live run that is publishing keeps the time that it planned for', () => {
  const fields = { waits: [wait('planning', 0, 900), wait('publish', 900)], queued: [{ cause: 'publish', count: 2 }] };
  expect(told([event(0, 'RUN_STARTED', fields)], 3_000)).toEqual(['planning 900', 'publish 3000']);
});

test('a cause that a later release adds is named as it is', () => {
  expect(['constructor', 'rate-limit'].map((cause) => describeCause({ cause, service: 'IAM' }))).toEqual([
    'constructor',
    'the rate limit of IAM',
  ]);
});

test('whatever the events say, the spans cover the run exactly once', () => {
  const time = fc.integer({ min: -2_000, max: 12_000 });
  const id = fc.constantFrom('A', 'B', 'C', 'D');
  const cause = fc.constantFrom('rate-limit', 'permissions', 'lock');
  const waits = fc.array(fc.tuple(cause, time, fc.option(time, { nil: undefined })).map((one) => wait(...one)));
  const middle = fc.record({
    timestamp: fc.oneof({ weight: 9, arbitrary: time.map(at) }, { weight: 1, arbitrary: fc.constant('soon') }),
    eventType: fc.constantFrom(
      'RESOURCE_STARTED',
      'RESOURCE_WAITING',
      'RESOURCE_SUCCEEDED',
      'ROLLBACK_RESOURCE_FAILED',
    ),
    stackName: fc.constant('Shop'),
    logicalId: id,
    durationMs: time,
    after: id.map((logicalId) => after(logicalId).after),
    waits,
  });
  const property = fc.property(fc.nat(5_000), fc.array(middle, { maxLength: 20 }), (queuedMs, events) => {
    const start = event(0, 'RUN_STARTED', { waits: [wait('lock', -queuedMs, 1)] });
    const spans = timeSpans([start, ...events, event(10_000, 'RUN_FINISHED')]);
    expect([EPOCH - queuedMs, ...spans.map(({ end }) => end)]).toEqual([
      ...spans.map(({ start }) => start),
      EPOCH + 10_000,
    ]);
    expect(spans.filter(({ start, end }) => end <= start)).toEqual([]);
    expect(sumBy(timeTotals(spans), ({ durationMs }) => durationMs)).toBe(queuedMs + 10_000);
  });
  fc.assert(property, { seed: 20, numRuns: 500 });
});
