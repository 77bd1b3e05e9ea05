import * as z from 'zod';
import { compareProperties } from '../../../../functions/providers/drift/compare';
import { layoutOfProvider } from '../../../../functions/providers/drift/layout';
import { encrypt } from '../../../../functions/secrets/cipher';
import { throwawayKey } from '../../../../functions/secrets/data-keys';
import { decryptNoEcho } from '../../../../functions/worker/read/decrypt';
import { Mask } from '../../../../functions/worker/read/mask';

const key = throwawayKey();
const noEcho = (secret: string) => encrypt(secret, key);
const REFERENCE = '{{resolve:secretsmanager:db}}';
const SECRET = 'hunter2-hunter2';
const TYPED = 'typed-by-hand';

const variables = z.array(z.object({ Name: z.string(), Value: z.string() }));
const schema = z.object({
  Text: z.string(),
  Other: z.string(),
  Password: z.string(),
  SecretArn: z.string(),
  Port: z.number(),
  Variables: z.record(z.string(), z.string()),
  Environment: variables,
  Arns: z.array(z.string()),
  Document: z.custom(),
});

/** What the Read function makes of these properties. */
async function read(declared, live) {
  const decrypted = await decryptNoEcho(declared, undefined);
  const { differences, current } = compareProperties(decrypted.properties, live, layoutOfProvider({ schema }));
  const mask = new Mask(declared, decrypted);
  return { differences: mask.differences(differences), properties: mask.properties(current) };
}

test.each([
  ['over a NoEcho value', { Text: noEcho(SECRET) }, { Text: TYPED }],
  ['over text around one', { Text: `user:${noEcho(SECRET)}@host` }, { Text: `user:${TYPED}@host` }],
  ['that repeats one elsewhere', { Text: noEcho(SECRET), Other: 'a' }, { Text: SECRET, Other: `is ${SECRET}` }],
  ['that repeats one in base64', { Text: noEcho(SECRET), Other: 'a' }, { Text: SECRET, Other: btoa(SECRET) }],
  ['beside a reference', { Variables: { A: REFERENCE, B: 'b' } }, { Variables: { A: 'x', B: TYPED } }],
  ['beside a NoEcho value', { Variables: { A: noEcho(SECRET), B: 'b' } }, { Variables: { A: SECRET, B: TYPED } }],
  ['in a property named for secrets', { Password: 'declared' }, { Password: TYPED }],
  ['in a variable named for secrets', { Variables: { API_TOKEN: 'none' } }, { Variables: { API_TOKEN: TYPED } }],
  ['in an added variable', { Variables: { A: 'a' } }, { Variables: { A: 'a', STRIPE: TYPED } }],
  ['in an added item', { Environment: [] }, { Environment: [{ Name: 'STRIPE', Value: TYPED }] }],
  [
    'in an item named for secrets',
    { Environment: [{ Name: 'DB_PASSWORD', Value: 'none' }] },
    { Environment: [{ Name: 'DB_PASSWORD', Value: TYPED }] },
  ],
  [
    'in a renamed item',
    { Environment: [{ Name: 'A', Value: noEcho(SECRET) }] },
    { Environment: [{ Name: 'B', Value: TYPED }] },
  ],
  ['in a connection string', { Text: 'Server=db' }, { Text: `Server=db;Password=${TYPED}` }],
  ['in a URL', { Text: 'postgres://db' }, { Text: `postgres://app:${TYPED}@db` }],
  ['in JSON text under a name for secrets', { Text: '{"password":"none"}' }, { Text: `{"password":"${TYPED}"}` }],
  ['in a document that is a NoEcho value', { Text: noEcho(`{"${SECRET}":1}`) }, { Text: `{"${TYPED}":2}` }],
  ['in a document that holds one', { Document: { a: noEcho(SECRET) } }, { Document: { a: [TYPED] } }],
])('a secret %s is reported as a difference, and never shown', async (_, declared, live) => {
  const reading = await read(declared, live);
  expect(reading.differences).not.toEqual([]);
  expect(reading.properties).not.toEqual(declared);
  expect([SECRET, btoa(SECRET), TYPED].filter((text) => JSON.stringify(reading).includes(text))).toEqual([]);
});

test('a number over a NoEcho value is hidden too', async () => {
  expect(await read({ Port: noEcho('5432') }, { Port: 6543 })).toEqual({
    differences: [{ path: 'Port', expected: '****', actual: '****' }],
    properties: { Port: '****' },
  });
});

test('secrets that are in sync stay as the record has them, beside a difference that is shown', async () => {
  const declared = { Text: noEcho(SECRET), Port: noEcho('5432'), Password: REFERENCE, Other: 'a' };
  expect(await read(declared, { Text: SECRET, Port: 5432, Password: TYPED, Other: 'b' })).toEqual({
    differences: [{ path: 'Other', expected: 'a', actual: 'b' }],
    properties: { ...declared, Other: 'b' },
  });
});

test('ordinary variables, and what names an item or a secret, stay readable', async () => {
  const arn = 'arn:aws:secretsmanager:us-east-1:123456789012:secret:other';
  const live = { Variables: { LEVEL: 'debug' }, SecretArn: arn, Environment: [{ Name: 'ADDED', Value: TYPED }] };
  const { properties } = await read({ Variables: { LEVEL: 'info' }, SecretArn: 'arn:x', Environment: [] }, live);
  expect(properties).toEqual({ ...live, Environment: [{ Name: 'ADDED', Value: '****' }] });
});

test('an attribute that is a credential, or that stands for a secret property, is left out', async () => {
  const declared = { Value: REFERENCE, Text: noEcho(SECRET) };
  const mask = new Mask(declared, await decryptNoEcho(declared, undefined));
  const attributes = { Arn: 'arn:x', ClientSecret: TYPED, Value: TYPED, Echo: [SECRET], Unset: undefined };
  expect(mask.attributes(attributes)).toEqual({ Arn: 'arn:x' });
});
