import { resolveMoves } from '../../../../functions/orchestrator/moves/resolve';

const [DEV, PROD] = ['aws://111111111111/us-east-1', 'aws://222222222222/eu-west-1'];
const one = (environment, stackName, logicalId, constructPath?) => ({
  environment,
  stackName,
  logicalId,
  constructPath,
  type: 'T',
});

const inventory = {
  stacks: [DEV, PROD].map((environment) => ({ stackName: 'Shop', environment })),
  recorded: [one(DEV, 'Shop', 'Old', 'Dev/Shop/Old/Resource'), one(PROD, 'Shop', 'Old', 'Prod/Shop/Old/Resource')],
  declared: [one(DEV, 'Shop', 'New', 'Dev/Shop/New/Resource'), one(PROD, 'Shop', 'New', 'Prod/Shop/New/Resource')],
  former: [],
  isPartial: true,
};

function resolved(given) {
  const { moves, warnings } = resolveMoves(given, inventory);
  return [
    ...moves.map(({ from, to }) => `${to.environment} ${from.logicalId} ${to.stackName}:${to.logicalId}`),
    ...warnings,
  ];
}

test("an entry of the CDK's mapping file is for its own environment, and one for other stacks is left out", () => {
  const elsewhere = {
    [`${DEV}/Api.A`]: `${DEV}/Api.B`,
    'aws://333333333333/us-east-1/Shop.Old': 'aws://333333333333/us-east-1/Shop.X',
  };
  expect(resolved({ [`${PROD}/Shop.Old`]: `${PROD}/Shop.New`, ...elsewhere })).toEqual([`${PROD} Old Shop:New`]);
  expect(resolved(elsewhere)).toEqual([expect.stringContaining('each move is for another stack or environment')]);
});

test('an address that fits two environments has to name one', () => {
  expect(() => resolved({ 'Shop:Old': 'Shop:New' })).toThrow(`Write one of ${DEV}/Shop:Old, ${PROD}/Shop:Old`);
});

test.each([
  ['Dev/Shop/Old', 'Prod/Shop/New'],
  ['Dev/Shop', 'Prod/Shop'],
  [`${DEV}/Shop:Old`, `${PROD}/Shop:New`],
])('%s cannot move to %s', (from, to) => {
  expect(() => resolved({ [from]: to })).toThrow(expect.objectContaining({ code: 'WRONG_ENVIRONMENT' }));
});

test('a full address may name what the written templates do not show', () => {
  expect(resolved({ 'Dev/Shop/Old': 'Shop~Remote:Orders' })).toEqual([`${DEV} Old Shop~Remote:Orders`]);
  expect(() => resolved({ 'Dev/Shop/Old': 'Other:Orders' })).toThrow('deployed together');
});
