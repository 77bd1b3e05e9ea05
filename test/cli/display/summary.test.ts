import pc from 'picocolors';
import { lastingLines } from '../../../cli/display/lasting';
import { renderEnded, renderResult } from '../../../cli/display/summary';
import { event, resourceEvent } from '../../support/events';

const NONE = { created: 0, updated: 0, deleted: 0 };
const counts = { ...NONE, created: 1, failed: 1 };
const error = { name: 'InvalidParameter', message: 'Not a number.' };
const failure = resourceEvent(1, 'FAILED', 'Alerts0A1B2C3D', { constructPath: 'Shop/Alerts/Resource', error });
const undone = (kind: string) => event(2, `ROLLBACK_RESOURCE_${kind}`, { logicalId: 'Jobs', operation: 'CREATE' });
const START = event(0, 'RUN_STARTED', { command: 'deploy', executionArn: 'arn' });
const run = (end: object, ...events) => [START, ...events, event(9, 'RUN_FINISHED', { result: 'FAILED', ...end })];

test('a change of outputs alone is a change', () => {
  const result = { stackName: 'Shop', counts: NONE, outputs: { Url: 'x' } };
  expect(renderResult({ ...result, changedOnly: ['outputs'] }, 'deploy')).toEqual([
    'Shop: deployed (only outputs changed)',
    '  Url = x',
  ]);
  expect(renderResult(result, 'deploy')[0]).toBe('Shop: no changes');
  expect(renderResult({ ...result, retained: 1 }, 'deploy')[0]).toBe('Shop: 1 retained');
});

test.each([
  ['not started', []],
  ['interrupted', [START]],
  ['not deployed, and unchanged', run({ ending: 'refused' })],
  ['failed, and rolled back (1 deleted)', run({ ending: 'rolled-back', counts }, failure, undone('SUCCEEDED'))],
  [
    'cancelled, and rolled back (1 deleted)',
    run({ ending: 'cancelled', error: { name: 'CANCELLED', message: '' } }, undone('SUCCEEDED')),
  ],
  ['failed, and only partly rolled back (1 not deleted)', run({ ending: 'rollback-incomplete' }, undone('FAILED'))],
  ['failed (+1/~0/-0 ✗1)', run({ counts }, failure)],
  ['deployed (+0/~0/-0)', run({ result: 'SUCCEEDED', counts: NONE })],
])('a stack is said to be "%s"', (words, events) => {
  expect(renderEnded([{ stackName: 'Shop', events }], 'deploy', '')).toEqual([`Shop: ${words}`]);
});

test('when several stacks fail, each has its cause, and what is left has the command that undoes it', () => {
  const stacks = [
    { stackName: 'Shop', events: run({ ending: 'not-rolled-back', needsRollback: true, counts }, failure) },
    { stackName: 'Mail', events: run({ ending: 'rolled-back' }, resourceEvent(1, 'FAILED', 'Out', { error })) },
  ];
  expect(renderEnded(stacks, 'deploy', ' --profile prod')).toEqual([
    'Shop: failed, and not rolled back (+1/~0/-0 ✗1)',
    '  Alerts (AWS::SQS::Queue): Not a number.',
    '  To undo what is left: cdkplane rollback Shop --profile prod',
    'Mail: failed, and rolled back',
    '  Out (AWS::SQS::Queue): Not a number.',
  ]);
});

test('failures and what is left behind stay on the screen, and successes do not', () => {
  const events = [resourceEvent(0, 'SUCCEEDED', 'A'), failure, resourceEvent(3, 'RETAINED', 'Orders')];
  expect(events.flatMap((one) => lastingLines(one, { colors: pc.createColors(false), stackName: 'Shop' }))).toEqual([
    '✗ Alerts (AWS::SQS::Queue) was not created\n    InvalidParameter: Not a number.',
    '! Orders (AWS::SQS::Queue) was retained',
  ]);
});
