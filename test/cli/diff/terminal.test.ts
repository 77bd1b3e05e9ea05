import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { renderDataLoss, renderDiff } from '../../../cli/diff/render';
import { wrap } from '../../../cli/diff/wrap';
import { change, planOf, RISKY, stackPlan, stackSaying, statement } from '../../support/plan-views';

const render = (stacks, options = {}, { columns = 120, plan = undefined } = {}) =>
  renderDiff([stacks].flat(), options, { stream: { columns }, plan });
/** The lines of one stack, without the summary. */
const body = (stack) => render(stackPlan(stack)).join('\n').split('\n\nSummary')[0].split('\n');

test('a renamed table and iam:* on * stand out without colour, in 80 columns', () => {
  expect(render(RISKY, {}, { columns: 80 }).join('\n')).toMatchInlineSnapshot(`
"Shop: 1 to create, 1 to update, 1 to replace, 1 to delete
  !! PARAMETER RESET: Size returns from "large" to its default, "small". To
     keep the value, pass it again or use --previous-parameters.
  [+] Sales (AWS::DynamoDB::Table, Sales5F2C)
  [~] Worker/Policy (AWS::IAM::Policy, WorkerPolicy7E3A)
      PolicyDocument.Statement.2:
        + {
        +   "Action": ["iam:*","sts:AssumeRole"]
        +   "Effect": "Allow"
        +   "Resource": "*"
        + }
  [-/+] Jobs (AWS::SQS::Queue)
      !! DELETED FIRST: it is deleted before its replacement is created.
      FifoQueue: false -> true (forces replacement)
  [-] Orders (AWS::DynamoDB::Table, OrdersA9B6)
      !! DATA LOSS: it is deleted with its data.
      Was it renamed to Sales? To keep it, deploy with --moves
      Shop/Orders=Shop/Sales

  IAM statement changes
      Effect  Action            Resource                 Principal
      ------  ----------------  -----------------------  -----------------------
    + Allow   iam:*             *                        AWS:\${Worker/
              sts:AssumeRole                              ServiceRole}
      !! ADMIN ACCESS: it allows iam:* on * to AWS:\${Worker/ServiceRole}.
    - Allow   dynamodb:GetItem  arn:aws:dynamodb:        AWS:\${Worker/
              dynamodb:PutItem   us-east-1:               ServiceRole}
                                 123456789012:table/
                                 Shop-OrdersA9B6-3f9a1c
                                 07b2d4
      Condition: {"Bool":{"aws:SecureTransport":"true"}}

  Security group changes
      Group   Direction  Protocol  Peer
      ------  ---------  --------  ---------
    + \${Web}  in         TCP 22    0.0.0.0/0
      !! PUBLIC ACCESS: it opens \${Web} to every address, for TCP 22.

To keep what was only renamed:
  cdkplane deploy Shop --moves Shop/Orders=Shop/Sales

Summary: 1 to create, 1 to update, 1 to replace, 1 to delete
  !! DATA LOSS: Shop: Orders (AWS::DynamoDB::Table, OrdersA9B6) is deleted with
     its data.
  !! ADMIN ACCESS: Shop: Worker/Policy allows iam:* on * to
     AWS:\${Worker/ServiceRole}.
  !! DELETED FIRST: Shop: Jobs (AWS::SQS::Queue) is deleted before its
     replacement is created.
  !! PUBLIC ACCESS: Shop: Web opens \${Web} to every address, for TCP 22.
  !! PARAMETER RESET: Shop: Size returns from "large" to its default, "small".
     To keep the value, pass it again or use --previous-parameters.
  !! MORE ACCESS: Shop: Permissions broaden, in 2 rows of the tables."
`);
});

test('colour adds nothing that the plain text lacks', () => {
  const coloured = renderDiff([RISKY], {}, { stream: { isTTY: true, hasColors: () => true, columns: 120 } });
  expect(coloured).not.toEqual(render(RISKY));
  expect(coloured.map(stripVTControlCharacters)).toEqual(render(RISKY));
});

test('a move between layers is shown before it happens', () => {
  const changes = [
    change('HttpApi', 'AWS::ApiGatewayV2::Api', 'UPDATE', { note: 'via CC API: Body' }),
    change('MyTopic', 'AWS::SNS::Topic', 'UPDATE', { note: 'returning to SDK provider' }),
  ];
  expect(render(stackPlan({ changes }))).toEqual([
    'Shop: 2 to update',
    '  [~] HttpApi (AWS::ApiGatewayV2::Api) [via CC API: Body]',
    '  [~] MyTopic (AWS::SNS::Topic) [returning to SDK provider]',
    '',
    'Summary: 2 to update',
  ]);
});

test('properties, nested stacks and outputs are shown, with what cannot be seen spelled out', () => {
  const properties = [
    { path: 'Name', before: 'a', after: 'a\u200b', forcesReplacement: true },
    { path: 'Key', before: 1, unknown: true, forcesReplacement: true },
    { path: 'Env', after: { Url: '(known after deploy)' }, unknown: true },
    { path: 'Tags.0', before: { Key: 'k' } },
  ];
  const changes = [
    change('New', 'T', 'CREATE', { stackName: 'Shop~Child' }),
    change('Db', 'T', 'REPLACE', { properties }),
    change('Old\x1b[2J', 'T', 'DELETE'),
  ];
  expect(body({ changes, outputChanges: [{ path: 'Url', unknown: true }] })).toEqual([
    'Shop: 1 to create, 1 to replace, 1 to delete',
    '  [+] Child/New (T)',
    '  [-/+] Db (T)',
    '      Name: "a" -> "a\\u200b" (forces replacement)',
    '      Key: 1 -> (known after deploy) (may force replacement)',
    '      Env: (not set) -> {"Url":"(known after deploy)"}',
    '      Tags.0:',
    '        - {"Key":"k"}',
    '  [-] Old\\u001b[2J (T)',
    '  Outputs',
    '      Url: (not set) -> (known after deploy)',
  ]);
});

test('a refusal stands beside its change, or else under its stack', () => {
  const changes = [change('Db', 'T', 'REPLACE'), change('Db', 'T', 'REPLACE', { stackName: 'Shop~Child' })];
  const refusals = [
    { code: 'STATEFUL_REPLACE_BLOCKED', message: 'It holds data.', logicalId: 'Db', stackName: 'Shop~Child' },
    { code: 'UNSUPPORTED_TYPE', message: 'Typo has no\nprovider.', logicalId: 'Typo' },
  ];
  expect(body({ changes, refusals })).toEqual([
    'Shop: 2 to replace',
    '  !! REFUSED: UNSUPPORTED_TYPE: Typo has no provider.',
    '  [-/+] Db (T)',
    '  [-/+] Child/Db (T)',
    '      !! REFUSED: it is refused with STATEFUL_REPLACE_BLOCKED: It holds data.',
  ]);
});

test('a stack that cannot be planned yet is never said to have no changes', () => {
  const stacks = [stackPlan({ stackName: 'Db' }), stackPlan({ note: 'It waits for Db.' })];
  expect(render(stacks)).toEqual([
    'Db: no changes',
    '',
    'Shop: changes not known yet',
    '  !! INCOMPLETE: It waits for Db.',
    '',
    'Summary of 2 stacks: changes not known yet',
    '  !! INCOMPLETE: Shop: It waits for Db.',
  ]);
  expect(render(stacks, { securityOnly: true })).toContain('Shop: changes not known yet');
  expect(render(stackPlan())).toEqual(['Shop: no changes']);
});

test('securityOnly shows the tables and their risks, and no resource', () => {
  const text = render(RISKY, { securityOnly: true }).join('\n');
  expect(text).toMatch(/^Shop: 3 permission changes\n\n {2}IAM statement changes\n.*ADMIN ACCESS.*Security group/s);
  expect(text).not.toMatch(/\[[-+~]\]|DATA LOSS|PARAMETER RESET/);
  expect(render({ ...RISKY, securityChanges: [], broadensPermissions: false }, { securityOnly: true })).toEqual([
    'Shop: no permission changes',
  ]);
});

test('a plan ends with the command that applies it, unless it is refused or applied', () => {
  const lastLine = (stack, rest) => render(stack, {}, { plan: planOf('ID', [stack], rest) }).at(-1);
  expect(lastLine(RISKY, { command: 'destroy' })).toBe('To apply it: cdkplane destroy --plan ID');
  expect(lastLine(stackPlan({ refusals: [{ code: 'X', message: 'No.' }] }), {})).toMatch(/cannot be applied/);
  expect(lastLine(RISKY, { status: 'applied' })).toMatch(/cannot be applied again/);
});

test('a plan shows the options that its author chose', () => {
  const plan = planOf('ID', [RISKY], { options: { skipFinalSnapshot: true, retain: ['Orders'] } });
  expect(render(RISKY, {}, { plan }).slice(-3, -1)).toEqual([
    '  Option skipFinalSnapshot: true',
    '  Option retain: ["Orders"]',
  ]);
});

test('the data that would be lost can be listed alone', () => {
  expect(renderDataLoss([RISKY, stackPlan()], {})).toEqual([
    '  !! DATA LOSS: Shop: Orders (AWS::DynamoDB::Table, OrdersA9B6) is deleted with its data.',
  ]);
  expect(renderDataLoss([stackPlan({ securityChanges: [statement()] })], {})).toEqual([]);
});

const SEEDED = { seed: 17, numRuns: 60 };

test('whatever users write, no line is too wide or holds a control character', () => {
  const text = fc.string({ unit: 'binary', size: 'medium' });
  fc.assert(
    fc.property(text, fc.integer({ min: 60, max: 120 }), (said, columns) => {
      const lines = render(stackSaying(`\x1b[2J\n${said}`), {}, { columns });
      expect(lines.filter((line) => [...line].length > columns || /[\p{Cc}\p{Cf}]/u.test(line))).toEqual([]);
    }),
    SEEDED,
  );
});

test('wrapping loses no character', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', size: 'medium' }), fc.integer({ min: 1, max: 40 }), (text, width) => {
      expect(wrap(text, width).join('')).toBe(text);
    }),
    SEEDED,
  );
});

test("a change of the stack's settings alone is shown", () => {
  const settingChanges = [{ path: 'terminationProtection', before: true, after: false }];
  expect(body({ settingChanges })).toEqual([
    'Shop: stack settings change',
    '  Settings',
    '      terminationProtection: true -> false',
  ]);
});
