import { readingsOf } from '../../harness/readings';

test.each([
  [7_200, {}],
  [10_800, { Expires: 10_800 }],
])("a key's expiry is compared to the hour, when AppSync has %d", async (expires, differences) => {
  const ListApiKeys = { apiKeys: [{ id: 'da2-a', expires }] };
  const key = readingsOf('AWS::AppSync::ApiKey', 'api|da2-a');
  expect(await key.differences({ ApiId: 'api', Expires: 9_000.5 }, { ListApiKeys })).toEqual(differences);
});

describe('a schema', () => {
  const Definition = `# The shop
"""What can be asked."""
type Query @aws_iam @aws_api_key {
  orders(limit: Int = 10, after: String): [Order!]
  old: String @deprecated(reason: "gone")
}
type Subscription { placed: Order @aws_subscribe(mutations: "place") }
type Order implements Node { id: ID!, size: Size, at: AWSDateTime }
enum Size { SMALL LARGE }
interface Node { id: ID! }
`;
  /** As AppSync exports it. */
  const EXPORTED = `schema {
  query: Query
  subscription: Subscription
}

scalar AWSDateTime

interface Node {
  id: ID!
}

type Order implements Node {
  at: AWSDateTime
  id: ID!
  size: Size
}

type Query @aws_api_key @aws_iam {
  old: String
  orders(after: String, limit: Int): [Order!]
}

type Subscription {
  placed: Order @aws_subscribe(mutations : ["place"])
}

enum Size {
  LARGE
  SMALL
}
`;
  const schema = readingsOf('AWS::AppSync::GraphQLSchema', 'api');
  const declared = { ApiId: 'api', Definition };
  const exporting = (text: string) => ({
    GetSchemaCreationStatus: { status: 'SUCCESS' },
    GetIntrospectionSchema: { schema: Buffer.from(text) },
  });

  test("is in sync in AppSync's order and layout", async () => {
    expect(await schema.status(declared, exporting(EXPORTED))).toBe('IN_SYNC');
  });

  test.each([
    ['a field is removed', '  size: Size\n', ''],
    ['a field gets another type', '[Order!]', '[Order]'],
    ['an argument is added', 'after: String', 'after: String, all: Boolean'],
    ['an authorization mode is removed', ' @aws_iam', ''],
    ['a subscription follows another mutation', '"place"', '"cancel"'],
    ['an interface is dropped', ' implements Node', ''],
    ['a type is added', 'enum Size', 'input Filter { id: ID }\nenum Size'],
    ['a type is removed', /type Subscription[^}]*\}/, ''],
  ])('has drifted when %s, and what was found can be put back', async (_name, from, to) => {
    const replies = exporting(EXPORTED.replace(from, to));
    const { Definition: found } = await schema.differences(declared, replies);
    expect(found).toMatch(/^# The shop/);
    expect(await schema.status({ ApiId: 'api', Definition: found }, replies)).toBe('IN_SYNC');
  });

  test('shows only the type that differs', async () => {
    expect(await schema.differences(declared, exporting(EXPORTED.replace('  SMALL\n', '')))).toEqual({
      Definition: Definition.replace('{ SMALL LARGE }', '{\n  LARGE\n}'),
    });
  });

  test('is not compared in a type that it extends', async () => {
    const extended = { ApiId: 'api', Definition: `${Definition}extend enum Size { HUGE }` };
    expect(await schema.status(extended, exporting(EXPORTED.replace('LARGE', 'HUGE LARGE')))).toBe('IN_SYNC');
  });

  test('is unchecked when it is written in an old syntax', async () => {
    const old = { ApiId: 'api', Definition: Definition.replace('implements Node', 'implements Node, Other') };
    expect(await schema.status(old, exporting(EXPORTED))).toBe('UNCHECKED');
  });
});
