import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { readMoves } from '../../cli/moves/read-moves';
import { addPlanFlags } from '../../cli/shared/flags';

const folder = mkdtempSync(join(tmpdir(), 'cdkplane-moves-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(content: object | string | Buffer, name = 'moves.json') {
  const isText = typeof content === 'string' || Buffer.isBuffer(content);
  writeFileSync(join(folder, name), isText ? content : JSON.stringify(content));
  return join(folder, name);
}

const parse = (...args: string[]) =>
  addPlanFlags(new Command().exitOverride().configureOutput({ writeErr() {} }))
    .parse(args, { from: 'user' })
    .opts();

const group = { account: '012345678901', region: 'eu-west-1', resources: { 'Shop.Old': 'Data.New' } };
const ofGroup = { 'aws://012345678901/eu-west-1/Shop.Old': 'aws://012345678901/eu-west-1/Data.New' };

test('pairs and files add up', async () => {
  const { moves } = parse('--moves', 'A=B, C = D,', '--moves', file({ E: 'F' }, 'a=b.json'), '--moves', 'A=B');
  expect(await readMoves(moves)).toEqual({ A: 'B', C: 'D', E: 'F' });
});

test.each([
  ["the CDK's code", { environments: [group] }],
  ["the CDK's manual", { mappings: [group] }],
  ['PowerShell', Buffer.from(`\uFEFF${JSON.stringify({ environments: [group] })}\r\n`, 'utf16le')],
  ['YAML', 'environments:\n- account: 012345678901\n  region: eu-west-1\n  resources:\n    Shop.Old: Data.New\n'],
])('a mapping file is read as %s has it', async (_, content) => {
  expect(await readMoves([file(content)])).toEqual(ofGroup);
});

test.each([
  [() => 'A=', 'write "A=" as OLD=NEW'],
  [() => 'A=B,A=C', 'sends A to both B and C'],
  [() => 'missing.json', 'there is no file missing.json'],
  [() => file('{ "A": "B",\n "A": "C" }'), 'line 2, column 2: the key "A" appears twice'],
  [() => file('```json\n{}\n```'), 'Markdown fence'],
  [() => file(''), 'expected an object of old and new addresses'],
  [() => file({ environments: [{ ...group, account: '123' }] }), 'at environments.0.account: expected the 12 digits'],
  [() => file({ environments: group }), 'at environments: expected a list'],
])('a mistake is named (%#)', async (value, message) => {
  await expect(readMoves([value()])).rejects.toMatchObject({
    code: 'INVALID_INPUT',
    message: expect.stringContaining(message),
  });
});

test('an id to import may hold commas and equals signs, and an address has one id', () => {
  expect(parse('--import', 'Role=a=b,c').import).toEqual({ Role: 'a=b,c' });
  expect(() => parse('--import', 'Role=a', '--import', 'Role=b')).toThrow('already given the id a');
});

test('--from-cloudformation is another spelling', () => {
  expect(parse('--from-cloudformation').fromCloudFormation).toBe(true);
});
