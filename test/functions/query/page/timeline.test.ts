import { formatBytes } from '../../../../functions/core/bytes';
import { timeSpans } from '../../../../functions/events/time/spans';
import { criticalPath, lanesOf } from '../../../../functions/query/page/run/lanes';
import { duration } from '../../../../functions/query/page/shared/format';
import { pathOf } from '../../../../functions/query/page/shared/names';
import { EPOCH, event, resourceEvent } from '../../../support/events';

const span = (logicalId, from, to, fields = {}) => [
  resourceEvent(from, 'STARTED', logicalId, fields),
  resourceEvent(to, 'SUCCEEDED', logicalId, fields),
];
const after = (logicalId) => ({ after: { stackName: 'Shop', logicalId } });
const spansOf = (events) =>
  lanesOf(events).map((lane) =>
    lane.spans.map((s) => [s.operation, s.outcome, s.start - EPOCH, s.end && s.end - EPOCH]),
  );
const chainOf = (spans) =>
  criticalPath(lanesOf(spans.flat()), timeSpans(spans.flat())).map(
    ({ lane, operation }) => `${operation} ${lane.logicalId}`,
  );

describe('lanes', () => {
  it('give a replaced resource one lane with both of its operations', () => {
    const events = [...span('A', 0, 5, { operation: 'UPDATE' }), ...span('A', 8, 9, { operation: 'DELETE' })];
    expect(spansOf(events.reverse())).toEqual([
      [
        ['UPDATE', 'succeeded', 0, 5],
        ['DELETE', 'succeeded', 8, 9],
      ],
    ]);
  });

  it('place a rollback, which has no start, by its duration', () => {
    const undone = event(20, 'ROLLBACK_RESOURCE_SUCCEEDED', { logicalId: 'A', operation: 'CREATE', durationMs: 4 });
    expect(spansOf([...span('A', 0, 5), undone])[0][1]).toEqual(['CREATE', 'undone', 16, 20]);
  });

  it('leave an operation open until an event ends it, which a guard or an unknown type does not', () => {
    const events = ['STARTED', 'GUARD_INDETERMINATE', 'PONDERED'].map((kind, ms) => resourceEvent(ms, kind, 'A'));
    expect(spansOf(events)).toEqual([[['CREATE', 'running', 0, undefined]]]);
  });

  it('tell apart the same logical id in a nested stack', () => {
    expect(lanesOf([...span('A', 0, 5), ...span('A', 1, 2, { stackName: 'Shop~Child' })])).toHaveLength(2);
  });
});

describe('the critical path', () => {
  const spans = [span('Role', 0, 10), span('Other', 0, 11), span('Fn', 12, 30, after('Role'))];

  it('follows the recorded links back from the last operation to end', () => {
    expect(chainOf(spans)).toEqual(['CREATE Role', 'CREATE Fn']);
  });

  it('is inferred from the times in a run without links', () => {
    expect(chainOf([span('A', 0, 10), span('B', 0, 25), span('C', 10, 30)])).toEqual(['CREATE A', 'CREATE C']);
  });

  it('goes on through cleanup, which waits for everything', () => {
    const cleanup = span('Role', 31, 35, { operation: 'DELETE' });
    expect(chainOf([...spans, cleanup])).toEqual(['CREATE Role', 'CREATE Fn', 'DELETE Role']);
  });

  it('goes through the resources of a nested stack', () => {
    const nested = [
      span('A', 0, 5),
      span('Child', 5, 30, { resourceType: 'AWS::CloudFormation::Stack' }),
      span('Inner', 6, 29, { stackName: 'Shop~Child' }),
    ];
    expect(chainOf(nested)).toEqual(['CREATE A', 'CREATE Inner']);
  });

  it('leaves out an operation that only happened to start first', () => {
    expect(chainOf([span('Early', 0, 8), span('A', 1, 10), span('B', 10, 30, after('A'))])).toEqual([
      'CREATE A',
      'CREATE B',
    ]);
  });

  it('ends even when the links form a circle', () => {
    expect(chainOf([span('A', 0, 5, after('B')), span('B', 5, 9, after('A'))])).toHaveLength(2);
  });
});

it('durations and sizes are rounded into the unit that fits', () => {
  expect([0, 999.6, 1_840, 59_990, 125_000, 7_260_000, Number.NaN].map(duration)).toEqual([
    '0 ms',
    '1 s',
    '1.8 s',
    '1 min',
    '2 min 5 s',
    '2 h 1 min',
    '',
  ]);
  expect([0, 1_023, 1_536, 5 * 2 ** 30].map(formatBytes)).toEqual(['0 B', '1023 B', '1.5 KiB', '5.0 GiB']);
});

it.each([
  [{ logicalId: 'Jobs4A2B', constructPath: 'Shop/Work/Jobs/Resource' }, 'Work/Jobs'],
  [{ logicalId: 'X', constructPath: 'Shop/Search.NestedStack/Search.NestedStackResource' }, 'Search'],
  [{ logicalId: 'Index', stackName: 'Shop~SearchNestedStackSearchNestedStackResource0A1B2C3D' }, 'Search/Index'],
  [{ logicalId: 'X', constructPath: 'Shop/a\u202eb' }, 'a\\u202eb'],
])('the resource %j is named %s', (resource, name) => {
  expect(pathOf({ stackName: 'Shop', ...resource })).toBe(name);
});
