import { review } from '../../../functions/review/stack';

const change = (action, resourceType, constructPath, more = {}) => ({
  action,
  resourceType,
  constructPath,
  logicalId: constructPath.split('/').slice(1).join('').replace(/\W/g, ''),
  provisionedBy: 'sdk',
  ...more,
});
const gone = (type, path, more?) => change('DELETE', type, path, more);
const added = (type, path, more?) => change('CREATE', type, path, more);
const bare = (logicalId, more = {}) => ({ logicalId, constructPath: undefined, ...more });
const DATA = { losesData: true };

function suggested(...stacks) {
  const { stacks: reviews, moveCommand } = review(stacks.map((changes) => ({ stackName: 'Shop', ...changes })));
  return { command: moveCommand, hints: reviews.flatMap(({ changes }) => changes.flatMap(({ hint }) => hint ?? [])) };
}

test('one command has every rename, and a construct stands for all that is under it', () => {
  const changes = [
    gone('Table', 'Shop/Orders/Resource', DATA),
    added('Table', 'Shop/Sales/Resource'),
    gone('Function', 'Shop/Worker/Resource'),
    gone('Role', 'Shop/Worker/ServiceRole/Resource'),
    added('Function', 'Shop/Runner/Resource'),
    added('Role', 'Shop/Runner/ServiceRole/Resource'),
    added('Role', 'Shop/Admin/Resource'),
  ];
  expect(suggested({ changes })).toEqual({
    command: 'cdkplane deploy Shop --moves Shop/Orders=Shop/Sales --moves Shop/Worker=Shop/Runner',
    hints: [
      'Was it renamed to Sales? To keep it, deploy with --moves Shop/Orders=Shop/Sales',
      'Was it renamed to Runner? To keep it, deploy with --moves Shop/Worker=Shop/Runner',
    ],
  });
});

test('a move to another stack of the diff is found, but none to another environment', () => {
  const giver = { changes: [gone('Table', 'Shop/Orders/Resource', DATA)] };
  const receiver = { stackName: 'Data', changes: [added('Table', 'Data/Orders/Resource')] };
  expect(suggested(giver, receiver)).toEqual({
    command: 'cdkplane deploy Shop Data --moves Shop/Orders=Data/Orders',
    hints: ['Was it renamed to Data/Orders? To keep it, deploy with --moves Shop/Orders=Data/Orders'],
  });
  expect(suggested(giver, { ...receiver, environment: 'aws://222222222222/eu-west-1' })).toEqual({ hints: [] });
});

test('a renamed nested stack stands for its resources, and addresses stand in for paths', () => {
  const changes = [
    gone('AWS::CloudFormation::Stack', '', bare('Old')),
    gone('Table', '', bare('Orders', { stackName: 'Shop~Old', ...DATA })),
    added('AWS::CloudFormation::Stack', '', bare('New')),
    added('Table', '', bare('Orders', { stackName: 'Shop~New' })),
  ];
  const { command, hints } = suggested({ changes });
  expect(command).toBe('cdkplane deploy Shop --moves Shop:Old=Shop:New');
  expect(hints[1]).toBe('Was it renamed to New/Orders? To keep it, deploy with --moves Shop:Old=Shop:New');
});

test('a choice that is in doubt is asked about if it holds data, and is in no command', () => {
  const successors = [added('Queue', 'Shop/B'), added('Queue', 'Shop/C')];
  expect(suggested({ changes: [gone('Queue', 'Shop/A', { note: 'retained' }), ...successors] })).toEqual({
    hints: ['Was it renamed to B or C? To keep it, deploy with a move such as --moves Shop/A=Shop/B'],
  });
  expect(suggested({ changes: [gone('Queue', 'Shop/A'), ...successors] })).toEqual({ hints: [] });
});

test.each([
  ['another type', gone('Table', 'Shop/A', DATA), added('Queue', 'Shop/B')],
  ['a new version', gone('AWS::Lambda::Version', 'Shop/A'), added('AWS::Lambda::Version', 'Shop/B')],
  ['a leftover', gone('Table', 'Shop/A', { note: 'left by an earlier run' }), added('Table', 'Shop/B')],
])('%s is no rename', (_, ...changes) => {
  expect(suggested({ changes })).toEqual({ hints: [] });
});

test('nothing that a shell would act on gets into the command', () => {
  const changes = [gone('Table', 'Shop/$(rm a), b'), added('Table', 'Shop/New')];
  expect(suggested({ changes }).command).toBe('cdkplane deploy Shop --moves Shop:rmab=Shop:New');
  changes[0].logicalId = 'a;b';
  expect(suggested({ changes }).command).toBeUndefined();
});
