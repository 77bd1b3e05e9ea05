import { nameOf } from '../../../functions/review/names';
import { hasChanges, review } from '../../../functions/review/stack';
import { change, stackPlan, statement } from '../../support/plan-views';

const risksOf = (stack) => review([stackPlan(stack)]).risks.map(({ label, text }) => `${label}: ${text}`);
const labelsOf = (row) => review([stackPlan({ securityChanges: [row] })]).risks.map(({ label }) => label);

test.each([
  ['Shop/Orders/Resource', 'Shop', 'Orders'],
  ['/Shop/Api/Default/Default', 'Shop', 'Api/Default'],
  ['Prod/Shop/Orders/Resource', 'Prod-Shop', 'Orders'],
  ['ShopStack/Orders/Resource', 'shop-production', 'Orders'],
  ['Shop/Resource', 'Shop', 'Resource'],
  ['Shop', 'Shop', 'Id'],
  [undefined, 'Shop', 'Id'],
])('the path %s in the stack %s is shown as %s', (constructPath, stackName, name) => {
  expect(nameOf({ logicalId: 'Id', constructPath }, stackName)).toBe(name);
});

test('a changed output, or a plan that cannot be made yet, counts as a change', () => {
  const stacks = [{}, { outputChanges: [{ path: 'Url' }] }, { note: 'waits' }, { securityChanges: [statement()] }];
  expect(stacks.slice(0, 3).map((stack) => hasChanges(stackPlan(stack)))).toEqual([false, true, true]);
  expect(hasChanges(stackPlan({ settingChanges: [{ path: 'terminationProtection' }] }))).toBe(true);
  expect(stacks.map((stack) => hasChanges(stackPlan(stack), { securityOnly: true }))).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test.each([
  ['REPLACE', { properties: [{ path: 'Key', forcesReplacement: true }] }, 'is replaced, and its data is not copied.'],
  [
    'REPLACE',
    { properties: [{ path: 'Key', forcesReplacement: true, unknown: true }] },
    'may be replaced, and its data is not copied.',
  ],
  ['UPDATE', { note: 'may be replaced, because of Engine' }, 'may be replaced, and its data is not copied.'],
  ['DELETE', { note: 'empties Files' }, 'empties Files.'],
])('the loss of data in a %s with %j is put into words', (action, rest, text) => {
  expect(risksOf({ changes: [change('Db', 'T', action, { losesData: true, ...rest })] })).toEqual([
    `DATA LOSS: Db (T) ${text}`,
  ]);
});

test.each([
  [{ actions: ['*'], resources: ['*'] }, ['ADMIN ACCESS']],
  [{ actions: ['IAM:*'], resources: ['NOT arn:aws:iam::1:role/a'], condition: '{}' }, ['ADMIN ACCESS']],
  [{ actions: ['iam:*'] }, ['WILDCARD']],
  [{ actions: ['*'] }, ['WILDCARD']],
  [{ actions: ['s3:*'], resources: ['*'] }, ['WILDCARD']],
  [{ actions: ['NOT s3:DeleteBucket'], resources: ['*'] }, ['WILDCARD']],
  [{ principals: ['AWS:*'] }, ['PUBLIC ACCESS']],
  [{ principals: ['AWS:*'], condition: '{"StringEquals":{"lambda:FunctionUrlAuthType":"NONE"}}' }, ['PUBLIC ACCESS']],
  [{ principals: ['*'], condition: '{"ArnEquals":{}}' }, []],
  [{ actions: ['xray:PutTraceSegments'], resources: ['*'] }, []],
  [{ actions: ['*'], resources: ['*'], effect: 'Deny' }, []],
  [{ actions: ['*'], resources: ['*'], change: 'removed', broadens: false }, []],
  [
    { kind: 'managed-policy', principal: 'R', policy: 'arn:aws-cn:iam::aws:policy/AdministratorAccess' },
    ['ADMIN ACCESS'],
  ],
  [{ kind: 'managed-policy', principal: 'R', policy: 'arn:aws:iam::aws:policy/ReadOnlyAccess' }, []],
  ...[
    ['in', '::/0', ['PUBLIC ACCESS']],
    ['in', '10.0.0.0/8', []],
    ['out', '0.0.0.0/0', []],
  ].map(([direction, peer, labels]) => [
    { kind: 'security-group-rule', group: 'G', protocol: 'TCP 22', direction, peer },
    labels,
  ]),
])('the permission %j is marked with %j', (row, labels) => {
  expect(labelsOf(statement(row))).toEqual(labels);
});

test('an import, a move and a forgotten resource say where they come from or stay', () => {
  const changes = [
    change('Orders', 'AWS::DynamoDB::Table', 'IMPORT', { physicalId: 'orders\u001b[2J' }),
    change('Jobs', 'AWS::SQS::Queue', 'MOVE', { movedFrom: 'Shop:Work' }),
    change('News', 'AWS::SNS::Topic', 'REPLACE', { movedFrom: 'Old:News' }),
    change('Files', 'AWS::S3::Bucket', 'FORGET', { physicalId: 'files' }),
  ];
  const { headline, stacks } = review([stackPlan({ stackName: 'Shop', changes })]);
  expect(headline).toBe('1 to import, 1 to move, 1 to replace, 1 to forget');
  expect(stacks[0].changes.map(({ note }) => note)).toEqual([
    'imported from orders\\u001b[2J',
    'moved from Work',
    'moved from Old:News',
    'files stays in AWS',
  ]);
});
