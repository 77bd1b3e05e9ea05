import fc from 'fast-check';
import pc from 'picocolors';
import stringWidth from 'string-width';
import { layOutRuns, layOutUploads } from '../../../cli/display/layout';
import { modeOf } from '../../../cli/display/mode';
import { duration, folded } from '../../../cli/display/text';
import { EPOCH, event, resourceEvent } from '../../support/events';

const frame = (seconds: number, columns = 80, rows = 24) => ({
  columns,
  rows,
  now: EPOCH + seconds * 1_000,
  colors: pc.createColors(false),
});
const start = (total?: number) => event(0, 'RUN_STARTED', { command: 'deploy', total });
const shop = (events, ...size: Parameters<typeof frame>) =>
  layOutRuns([{ stackName: 'Shop', events }], EPOCH, frame(...size));

const DATABASE = { constructPath: 'Shop/Orders/Database/Resource', resourceType: 'AWS::RDS::DBInstance' };
const RUNNING = [
  start(8),
  resourceEvent(100, 'STARTED', 'Jobs1A2B3C4D', { constructPath: 'Shop/Jobs/Resource' }),
  resourceEvent(1_200, 'SUCCEEDED', 'Jobs1A2B3C4D', { constructPath: 'Shop/Jobs/Resource', durationMs: 1_100 }),
  resourceEvent(2_000, 'STARTED', 'Db', DATABASE),
  resourceEvent(30_000, 'WAITING', 'Db', { ...DATABASE, waitingFor: 'the instance to be available' }),
  resourceEvent(60_000, 'STARTED', 'Plain', { queued: [{ cause: 'rate-limit', service: 'Logs', count: 4 }] }),
];

test('a run shows how far it is, what is in progress and for how long, and what that waits for', () => {
  expect(shop(RUNNING, 65)).toEqual([
    'Shop: deploying  ██░░░░░░░░░░░░░░░░░░  1/8  1m 05s',
    '  created    Jobs                            SQS::Queue                      1s',
    '  creating   Orders/Database                 RDS::DBInstance             1m 03s',
    '    waiting for the instance to be available',
    '  creating   Plain                           SQS::Queue                      5s',
    '  4 waiting for the rate limit of Logs',
  ]);
});

test('a narrow terminal loses the types and the bar before the names and the figures', () => {
  expect(shop(RUNNING, 65, 34).slice(0, 3)).toEqual([
    'Shop: deploying  1/8  1m 05s',
    '  created    Jobs              1s',
    '  creating   Orders…abase  1m 03s',
  ]);
});

test("a rollback has its own figures and verbs, and none of the deploy's operations", () => {
  const undoing = [
    event(61_000, 'ROLLBACK_STARTED', { total: 2 }),
    event(62_000, 'ROLLBACK_RESOURCE_SUCCEEDED', { logicalId: 'Jobs', operation: 'UPDATE', rollbackAction: 'RESTORE' }),
    resourceEvent(63_000, 'WAITING', 'Db', { rollbackAction: 'DELETE' }),
  ];
  expect(shop([...RUNNING, ...undoing], 70, 50)).toEqual([
    'Shop: rolling back  ████████░░░░░░░░  1/2  1m 10s',
    '  restored   Jobs',
    '  deleting   Db                                7s',
  ]);
});

test('a start that is read after its end is not in progress', () => {
  const events = [start(), resourceEvent(900, 'SUCCEEDED', 'A'), resourceEvent(100, 'STARTED', 'A')];
  expect(shop(events, 1, 40)).toEqual(['Shop: deploying  1 done  1s', '  created    A']);
});

test('of many resources, those that have taken longest are shown and the others counted', () => {
  const many = Array.from({ length: 300 }, (_, index) => resourceEvent(index, 'STARTED', `Group${index}`));
  const lines = shop([start(300), ...many], 5);
  expect([lines.length, lines[1], lines.at(-1)]).toEqual([
    12,
    expect.stringContaining('Group0 '),
    '  and 290 more in progress',
  ]);
});

test('several stacks are counted, and only those at work are shown', () => {
  const ended = (result) => [start(1), event(5, 'RUN_FINISHED', { result })];
  const stacks = [
    { stackName: 'Done', events: ended('SUCCEEDED') },
    { stackName: 'Broken', events: ended('FAILED') },
    { stackName: 'Held', events: [], prelude: 'locked' as const },
    { stackName: 'Next', events: [], prelude: 'planning' as const },
    { stackName: 'Later', events: [] },
  ];
  expect(layOutRuns(stacks, EPOCH, frame(9))).toEqual([
    '1 of 5 stacks done, 1 failed, 1 not started  9s',
    "Held: waiting for another run's lock  9s",
    'Next: planning  9s',
  ]);
});

test('an upload has the name of its construct', () => {
  expect(layOutUploads([{ name: 'Api/Handler/Code', since: EPOCH }], frame(3, 40))).toEqual([
    '  uploading  Api/Handler/Code        3s',
  ]);
});

test('whatever the events and the size, the display fits, and stored text cannot steer the terminal', () => {
  const text = fc
    .array(fc.constantFrom('a', 'Queue/', '注文', '🙂', 'e\u0301', '\x1b[2J', '\n', '\t', '\u202e'), { maxLength: 30 })
    .map((parts) => parts.join(''));
  const anyEvent = fc
    .tuple(
      fc.nat(1e7),
      fc.constantFrom('STARTED', 'WAITING', 'SUCCEEDED', 'FAILED'),
      fc.record({ logicalId: text, constructPath: text, resourceType: text, waitingFor: text }),
      fc.array(fc.record({ cause: fc.constant('rate-limit'), service: text, count: fc.nat() }), { maxLength: 4 }),
    )
    .map(([ms, kind, fields, queued]) => resourceEvent(ms, kind, '', { ...fields, queued }));
  const stack = fc.record({ stackName: text, events: fc.array(anyEvent).map((events) => [start(5), ...events]) });
  const size = fc.tuple(fc.integer({ min: 1, max: 130 }), fc.integer({ min: 1, max: 60 }));
  const fits = fc.property(fc.array(stack, { maxLength: 14, size: 'max' }), size, (stacks, [columns, rows]) => {
    const lines = layOutRuns(stacks, EPOCH, frame(4_000, columns, rows));
    expect(lines.length).toBeLessThan(rows);
    expect(lines.filter((line) => stringWidth(line) >= columns || /[\p{Cc}\p{Cf}]/u.test(line))).toEqual([]);
  });
  fc.assert(fits, { seed: 1, numRuns: 100 });
});

test.each([
  [-2_000, '0s'],
  [Number.NaN, '0s'],
  [59_999, '59s'],
  [3_720_000, '1h 02m'],
])('%d ms are %s', (ms, text) => expect(duration(ms)).toBe(text));

test.each([
  [{}, { isTTY: true }, 'bar'],
  [{}, {}, 'events'],
  [{}, { isTTY: true, name: 'dumb' }, 'events'],
  [{ ci: true }, { isTTY: true }, 'events'],
  [{ verbose: true }, { isTTY: true }, 'events'],
  [{ progress: 'events' }, { isTTY: true }, 'events'],
  [{ progress: 'bar', ci: true }, { isTTY: true }, 'bar'],
  [{ progress: 'bar' }, {}, 'events'],
  [{ progress: 'errors-only' }, {}, 'errors-only'],
] as const)('the options %j at %j give %s', (options, terminal, mode) => expect(modeOf(options, terminal)).toBe(mode));

test('a row that is too wide for the terminal breaks between its columns, and in a pipe never', () => {
  const row = '  first  \x1b[32msecond\x1b[39m    third column  fourth';
  expect(folded(row, 25)).toEqual(['  first  \x1b[32msecond\x1b[39m', '    third column  fourth']);
  expect(folded(row, undefined)).toEqual([row]);
});
