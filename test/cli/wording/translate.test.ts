import { withRepeatedFlags } from '../../../cli/shared/command-text';
import { beginInvocation, inCliWords, learnConstructsIn, offerConstructs } from '../../../cli/wording/translate';

beforeEach(() => beginInvocation([]));

test.each([
  [
    'Undo the change, or accept that with allowDataLoss: Shop:Db (or forceStatefulRecreation, for every resource), and replace because its name stays the same.',
    'Undo the change, or accept that with --allow-data-loss Shop:Db (or --force-stateful-recreation, for every resource), and --replace because its name stays the same.',
  ],
  ['deploy again afterwards with recreate: S:A, S:B.', 'deploy again afterwards with --recreate S:A,S:B.'],
  ['deploy with recreate: S:A (--recreate S:A) to make it again.', 'deploy with --recreate S:A to make it again.'],
  ['either, add recreate: S:A and replace.', 'either, add --recreate S:A and --replace.'],
  ['pass cloudFormationFallback (--cloud-formation-fallback).', 'pass --cloud-formation-fallback.'],
  [
    'Pass allowUnaddressed to accept this, or retain to leave them in AWS.',
    'Pass --allow-unaddressed to accept this, or --retain to leave them in AWS.',
  ],
  ['"retain" names X, and the state has no such resource.', '--retain names X, and the state has no such resource.'],
  ['"parameters.Size": expected a string.', '--parameters Size: expected a string.'],
  [
    '"tags" and "retain" cannot be given with "planId", because',
    '--tags and --retain cannot be given with --plan, because',
  ],
])('%s', (message, expected) => {
  expect(inCliWords(message, 'INVALID_INPUT')).toBe(expected);
});

test.each([
  'The handler said: you must pass yes or replace the key, and retain a copy.',
  'Property validation failed: {"tags": 3, "dryRun": true}. "parameters": must be an object',
  'The role arn:aws:iam::1:role/allowDataLoss cannot skip dryRun',
])("someone else's text stays: %s", (message) => {
  expect(inCliWords(message, 'RESOURCE_FAILED')).toBe(message);
});

describe('a hashed id', () => {
  const at = (stackName, logicalId, path) => ({ stackName, logicalId, path });
  const KNOWN = [
    at('Shop', 'OrdersA9B65338', '/Shop/Orders/Resource'),
    at('Shop', 'OrdersA9B65338', 'Shop/Orders/Resource'),
    at('Dev-Api', 'Queue4A7E3555', 'Dev/Api/Queue/Resource'),
    at('Prod-Api', 'Queue4A7E3555', 'Prod/Api/Queue/Resource'),
    at('Shop', 'Old11111111', 'Shop/Same/Resource'),
    at('Shop', 'New22222222', 'Shop/Same/Resource'),
    at('Shop', 'Left44444444', '/Shop/Left.NestedStack/Left.NestedStackResource'),
    at('Shop', 'Right55555555', '/Shop/Right.NestedStack/Right.NestedStackResource'),
    ...['Shop', 'Shop/Left', 'Shop/Right'].map((scope) => at('Shop', 'Jobs66666666', `/${scope}/Jobs/Resource`)),
    at('Shop', 'Odd33333333', 'Shop/a, $(b)/Resource'),
  ];
  async function said(text: string) {
    offerConstructs(async () => KNOWN);
    offerConstructs(() => Promise.reject(new Error('Access denied')));
    await learnConstructsIn(text);
    return inCliWords(text);
  }

  test.each([
    ['OrdersA9B65338 (AWS::DynamoDB::Table) failed', 'Shop/Orders (AWS::DynamoDB::Table) failed'],
    ['To leave it in AWS, pass retain: Shop~Inner:OrdersA9B65338.', 'To leave it in AWS, pass --retain Shop/Orders.'],
    ['Prod-Api: Queue4A7E3555 failed', 'Prod-Api: Prod/Api/Queue failed'],
    ['--import Dev-Api:Queue4A7E3555=ID', '--import Dev/Api/Queue=ID'],
    ['Left44444444/Jobs66666666 (AWS::SQS::Queue) failed', 'Shop/Left/Jobs (AWS::SQS::Queue) failed'],
    [
      'Jobs66666666 stays: --retain Shop~Right55555555:Jobs66666666.',
      'Shop/Right/Jobs stays: --retain Shop/Right/Jobs.',
    ],
    ['--retain Shop:Jobs66666666', '--retain Shop/Jobs'],
    ['The stack Shop~Left44444444 is too large', 'The stack Shop/Left is too large'],
    [
      'Jobs66666666 or Shop:Jobs66666666\nJobs66666666 or Shop~Left44444444:Jobs66666666',
      'Shop/Jobs or Shop/Jobs\nShop/Left/Jobs or Shop/Left/Jobs',
    ],
    ['Resources.OrdersA9B65338.Properties.TableName: No export', 'Shop/Orders (Properties.TableName): No export'],
    ['Resources.OrdersA9B65338 has the type', 'Shop/Orders has the type'],
  ])('becomes its path: %s', async (text, expected) => {
    expect(await said(text)).toBe(expected);
  });

  test.each([
    'The table Shop-OrdersA9B65338-1AB and arn:aws:s3:::b/OrdersA9B65338 and "OrdersA9B65338" and OrdersA9B65338.Arn',
    'Queue4A7E3555 is in two stages',
    '--moves Shop:Old11111111=Shop:New22222222',
    '--retain Odd33333333',
    'Jobs66666666 is in three stacks',
    'Run `cdkplane state show Shop~Left44444444`.',
    'Other:OrdersA9B65338',
  ])('stays: %s', async (text) => {
    expect(await said(text)).toBe(text);
  });

  test('stays if the user typed it', async () => {
    beginInvocation(['deploy', '--retain=OrdersA9B65338']);
    expect(await said('names OrdersA9B65338, and')).toBe('names OrdersA9B65338, and');
  });

  test('nothing is read for a message without one', async () => {
    const read = jest.fn();
    offerConstructs(read);
    await learnConstructsIn('Run 20300102T030405678Z-12345678 failed.');
    expect(read).not.toHaveBeenCalled();
  });
});

test.each([
  ['rollback Shop', "rollback Shop --profile 'my prod' --region eu-west-1 --prefix team"],
  ['--prefix team deploy --plan ID', "--prefix team deploy --plan ID --profile 'my prod' --region eu-west-1"],
  ['publish', "publish --app 'node a.js' --context tier=prod --profile 'my prod' --region eu-west-1 --prefix team"],
  ['install --target --trust 1', 'install --target --trust 1'],
])('the advice `cdkplane %s` repeats the flags that it needs', (words, expected) => {
  const options = {
    profile: 'my prod',
    region: 'eu-west-1',
    prefix: 'team',
    app: 'node a.js',
    context: { tier: 'prod' },
  };
  beginInvocation([], (command) => withRepeatedFlags(command, options));
  expect(inCliWords(`Run \`cdkplane ${words}\`.`)).toBe(`Run \`cdkplane ${expected}\`.`);
});
