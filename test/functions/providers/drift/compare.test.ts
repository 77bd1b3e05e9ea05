import fc from 'fast-check';
import * as z from 'zod';
import { mapScalars } from '../../../../functions/core/json';
import { UNKNOWN } from '../../../../functions/core/unknown';
import { MASKED } from '../../../../functions/protocol/masked';
import { UNCOMPARED, UNREADABLE } from '../../../../functions/providers/contract';
import { compareProperties } from '../../../../functions/providers/drift/compare';
import { layoutOfProvider, layoutOfSchema } from '../../../../functions/providers/drift/layout';
import { document, flag, integer, tagList, text, textMap, texts } from '../../../../functions/providers/kit/values';
import { resourceSchema } from '../../../../functions/resource-types/schema/resource-schema';

const rule = z.object({ Name: text, Port: integer, Peer: text, Password: text }).partial();
const schema = z
  .object({
    Name: text,
    Size: integer,
    Enabled: flag,
    Key: text,
    Layers: texts,
    Zones: texts,
    Rules: z.array(rule),
    Settings: z.object({ Mode: text, Variables: textMap }).partial(),
    Policy: document,
    Pattern: document,
    Definition: text,
    Tags: tagList,
  })
  .partial();
const layout = layoutOfProvider({ schema, writeOnly: ['Key', 'Rules.Password'], ordered: ['Layers'] } as never);

const compare = (declared, live) => compareProperties(declared, live, layout);
const found = (declared, live) => compare(declared, live).differences.map((it) => [it.path, it.expected, it.actual]);

const SECRET = '{{resolve:secretsmanager:db}}';
const allow = (rest = {}) => ({ Effect: 'Allow', Action: 's3:GetObject', Resource: '*', ...rest });
const policy = (...Statement) => ({ Policy: { Version: '2012-10-17', Statement } });
const variables = (Variables) => ({ Settings: { Variables } });

test.each([
  ['a number or a flag as text', { Size: '60', Enabled: 'True', Name: 5 }, { Size: 60, Enabled: 'true', Name: '5' }],
  ['what is not declared', { Settings: { Mode: 'a' } }, { Size: 1, Settings: { Mode: 'a', Variables: { A: 'b' } } }],
  ['what is empty or off', { Name: '', Enabled: false, Zones: [], Settings: { Variables: {} }, Size: null }, {}],
  ['a number that was left blank', { Size: '' }, { Size: 30 }],
  ['another order', { Zones: ['a', 'b', 'a'] }, { Zones: ['b', 'a'] }],
  ['defaults in an item', { Rules: [{ Port: 1 }] }, { Rules: [{ Port: 1, Peer: 'any' }] }],
  [
    'a sparse item that matches two',
    { Rules: [{ Port: 1 }, { Port: 1, Peer: 'a' }] },
    {
      Rules: [
        { Port: 1, Peer: 'a' },
        { Port: 1, Peer: 'b' },
      ],
    },
  ],
  ["others' tags, in a map", { Tags: [{ Key: 'a', Value: '1' }, { Key: 'b' }] }, { Tags: { a: '1', b: '', c: '3' } }],
  ['JSON as text', { Pattern: { a: [1] }, Definition: '{"a": 1}' }, { Pattern: '{"a":[1]}', Definition: '{"a":1}' }],
  [
    'a policy as AWS rewrites it',
    {
      Policy: {
        Statement: allow({
          Action: ['sqs:SendMessage'],
          Principal: { AWS: ['123456789012', 'arn:aws:iam::1:role/r'] },
          Condition: { Bool: { 'aws:SecureTransport': [false] } },
        }),
      },
    },
    {
      Policy: JSON.stringify({
        Version: '2008-10-17',
        Id: 'given',
        Statement: [
          allow({
            Sid: '',
            Action: 'SQS:SendMessage',
            Principal: { AWS: ['arn:aws:iam::1:role/r', 'arn:aws:iam::123456789012:root'] },
            Condition: { Bool: { 'aws:SecureTransport': 'false' } },
          }),
        ],
      }),
    },
  ],
  ['everyone, spelled in two ways', policy(allow({ Principal: '*' })), policy(allow({ Principal: { AWS: '*' } }))],
])('no drift: %s', (_name, declared, live) => {
  expect(compare(declared, live)).toEqual({ differences: [], skipped: [], current: declared });
});

test.each([
  ['a changed value', { Size: 1 }, { Size: '2' }, [['Size', 1, 2]]],
  ['a zero that was removed', { Size: 0 }, {}, [['Size', 0, null]]],
  ['text that looks like the same number', { Name: '1.0' }, { Name: '1' }, [['Name', '1.0', '1']]],
  ['a flag that was turned on', { Enabled: false }, { Enabled: true }, [['Enabled', false, true]]],
  ['an added item', { Zones: ['a'] }, { Zones: ['b', 'a'] }, [['Zones.1', null, 'b']]],
  ['an item in an empty list', { Zones: [] }, { Zones: ['a'] }, [['Zones.0', null, 'a']]],
  ['a removed item', { Zones: ['a', 'b'] }, { Zones: ['a'] }, [['Zones.1', 'b', null]]],
  [
    'an order that matters',
    { Layers: ['a', 'b'] },
    { Layers: ['b', 'a'] },
    [
      ['Layers.0', 'a', 'b'],
      ['Layers.1', 'b', 'a'],
    ],
  ],
  [
    'a changed item',
    { Rules: [{ Name: 'a' }, { Name: 'b', Port: 1 }] },
    { Rules: [{ Name: 'b', Port: 2 }, { Name: 'a' }] },
    [['Rules.1.Port', 1, 2]],
  ],
  ['an added variable', variables({}), variables({ A: '' }), [['Settings.Variables.A', null, '']]],
  ['a removed variable', variables({ A: 'false' }), variables({}), [['Settings.Variables.A', 'false', null]]],
  ['a changed tag', { Tags: [{ Key: 'a', Value: '1' }] }, { Tags: { a: '2' } }, [['Tags.0.Value', '1', '2']]],
  ['a removed tag', { Tags: [{ Key: 'a' }] }, { Tags: { b: '' } }, [['Tags.0', { Key: 'a' }, null]]],
  ['a key added to a document', { Pattern: { a: '' } }, { Pattern: { a: '', b: false } }, [['Pattern.b', null, false]]],
  ['a blank in a document', { Pattern: { a: '' } }, { Pattern: { a: 'x' } }, [['Pattern.a', '', 'x']]],
  ['a change inside JSON text', { Definition: '{"a":[1]}' }, { Definition: '{"a":[2]}' }, [['Definition.a.0', 1, 2]]],
  [
    'an added action',
    policy(allow()),
    policy(allow({ Action: ['*', 's3:GetObject'] })),
    [['Policy.Statement.0.Action.1', null, '*']],
  ],
  [
    'an added statement',
    policy(allow()),
    policy(allow({ Action: '*' }), allow()),
    [['Policy.Statement.1', null, allow({ Action: ['*'], Resource: ['*'] })]],
  ],
  [
    'a removed condition',
    policy(allow({ Condition: { Bool: { a: false } } })),
    policy(allow()),
    [['Policy.Statement.0.Condition', { Bool: { a: ['false'] } }, null]],
  ],
])('drift: %s', (_name, declared, live, expected) => {
  expect(found(declared, live)).toEqual(expected);
});

test('lists what it did not compare, and keeps the declared value there', () => {
  const declared = { Key: 'k', Name: SECRET, Size: UNKNOWN, Definition: MASKED, Zones: ['a'], Layers: [], Other: 1 };
  const { differences, skipped, current } = compare(declared, { Name: 'x', Zones: UNCOMPARED, Layers: UNREADABLE });
  expect(Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]))).toEqual({
    Key: 'write-only',
    Name: 'secret',
    Size: 'unknown',
    Definition: 'secret',
    Zones: 'write-only',
    Layers: 'unreadable',
    Other: 'unreadable',
  });
  expect({ differences, current }).toEqual({ differences: [], current: declared });
});

test('what is there now has all of a changed item, and of an object only what is declared', () => {
  const declared = { Rules: [{ Name: 'a', Port: 1, Password: 'p' }], Settings: { Mode: 'a' }, Size: 1 };
  const live = {
    Rules: [
      { Name: 'a', Port: 2, Peer: 'x', Hidden: { Key: UNCOMPARED } },
      { Name: 'b', Peer: UNCOMPARED },
    ],
    Settings: { Mode: 'b', Variables: {} },
  };
  expect(compare(declared, live).current).toEqual({
    Rules: [{ Name: 'a', Port: 2, Peer: 'x', Password: 'p' }, { Name: 'b' }],
    Settings: { Mode: 'b' },
  });
});

test("a firewall's rule is no policy, and its empty action is a choice", () => {
  const firewall = layoutOfSchema(resourceSchema.parse({ typeName: 'Acme::Web::Firewall', properties: { Rule: {} } }));
  const blocking = { Statement: { Geo: 'AQ' }, Action: { Block: {} } };
  const paths = (Rule) => compareProperties({ Rule: blocking }, { Rule }, firewall).differences.map(({ path }) => path);
  expect(paths({ ...blocking, Labels: [], Statement: { Geo: 'AQ', Forwarded: false } })).toEqual([]);
  expect(paths({ ...blocking, Action: { Allow: {} } })).toEqual(['Rule.Action']);
});

test('compares a list of ten thousand items in any order', () => {
  const Zones = Array.from({ length: 10_000 }, (_, index) => `zone ${index}`);
  expect(found({ Zones }, { Zones: Zones.slice(1).reverse() })).toEqual([['Zones.0', 'zone 0', null]]);
});

test('shows no live value from a property that holds a secret', () => {
  const moved = compare(variables({ A: SECRET }), variables({ B: 'hunter2' }));
  expect(moved.differences.map(({ path }) => path)).toEqual(['Settings.Variables.A', 'Settings.Variables.B']);
  expect(JSON.stringify(moved.differences)).not.toMatch(/hunter2|resolve/);

  const guarded = (Action, token) => policy(allow({ Action, Condition: { StringEquals: { token } } }));
  const widened = compare(guarded('s3:GetObject', SECRET), guarded('*', 'hunter2'));
  expect(widened.differences).not.toEqual([]);
  expect(JSON.stringify(widened)).not.toContain('hunter2');
});

describe('for any properties', () => {
  const word = fc.constantFrom('a', 'b', 'c', 'constructor', 'x.y');
  const words = fc.array(word, { maxLength: 3 });
  const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
  const Effect = fc.constantFrom('Allow', 'Deny');
  const statement = some({ Sid: word, Action: fc.oneof(word, words) }).chain((rest) =>
    Effect.map((it) => ({ ...rest, Effect: it })),
  );
  const properties = some({
    Name: word,
    Size: fc.nat(3),
    Enabled: fc.boolean(),
    Layers: words,
    Zones: words,
    Rules: fc.array(some({ Name: word, Port: fc.nat(2), Peer: word }), { maxLength: 4 }),
    Settings: some({ Mode: word, Variables: fc.dictionary(word, word, { noNullPrototype: true }) }),
    Policy: fc.record({ Statement: fc.array(statement, { maxLength: 3 }) }, { noNullPrototype: true }),
    Tags: fc.uniqueArray(fc.record({ Key: word, Value: word }, { noNullPrototype: true }), {
      selector: (it) => it.Key,
    }),
  });
  const holds = (check: (declared, live) => void) =>
    fc.assert(fc.property(properties, properties, check), { seed: 18, numRuns: 300 });

  test('the order of unordered lists and the spelling of scalars are no drift', () =>
    holds((declared) => {
      const live = mapScalars(declared, String) as never;
      for (const list of ['Zones', 'Rules', 'Tags']) live[list]?.reverse();
      live.Policy?.Statement.reverse();
      expect(found(declared, live)).toEqual([]);
    }));

  test('what is there now is the declared value exactly when nothing differs', () =>
    holds((declared, live) => {
      const { differences, current } = compare(declared, live);
      if (differences.length === 0) expect(current).toEqual(declared);
      else expect(found(declared, current)).not.toEqual([]);
    }));

  test('what is there now shows no drift from the live properties', () =>
    holds((declared, live) => expect(found(compare(declared, live).current, live)).toEqual([])));

  test('an item that is added to a declared list is drift, and a tag is not', () =>
    holds((declared) => {
      const added = { Zones: 'new', Layers: 'new', Rules: { Name: 'new' }, Tags: { Key: 'new', Value: '' } };
      for (const [list, item] of Object.entries(added).filter(([name]) => declared[name])) {
        const differences = found(declared, { ...declared, [list]: [item, ...declared[list]] });
        expect(differences.length > 0).toBe(list !== 'Tags');
      }
    }));
});
