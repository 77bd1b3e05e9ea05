import { readingsOf } from '../../harness/readings';

test.each([
  [7_200, {}],
  [10_800, { Expires: 10_800 }],
])("a key's expiry is compared to the hour, when AppSync has %d", async (expires, differences) => {
  const ListApiKeys = { apiKeys: [{ id: 'da2-a', expires }] };
  const key = readingsOf('AWS::AppSync::ApiKey', 'api|da2-a');
  expect(await key.differences({ ApiId: 'api', Expires: 9_000.5 }, { ListApiKeys })).toEqual(differences);
});
