import { AppSync } from '@aws-sdk/client-appsync';
import { useCloud } from '../../support/cloud';
import { useAssemblies } from '../command-line';

const local = useCloud();
const { cdkplane, deploy } = useAssemblies('drift/everyday.ts');

test('everyday constructs show no drift, and a schema that was edited by hand is put back', async () => {
  await deploy('Everyday', 'app');
  const [{ drifted, unchecked, inSync }] = JSON.parse((await cdkplane('drift Everyday --json')).stdout).stacks;
  expect({ drifted, unchecked }).toEqual({ drifted: [], unchecked: [] });
  expect(inSync).toBeGreaterThan(60);

  const appSync = local.client(AppSync);
  const [{ apiId }] = (await appSync.listGraphqlApis()).graphqlApis;
  const schema = async () =>
    Buffer.from(
      (await appSync.getIntrospectionSchema({ apiId, format: 'SDL', includeDirectives: true })).schema,
    ).toString();
  const declared = await schema();
  await appSync.startSchemaCreation({ apiId, definition: Buffer.from(declared.replace('greeting', 'hello')) });
  expect((await cdkplane('drift Everyday --fail', 1)).stdout).toContain('hello: String');

  await cdkplane('deploy Everyday --app ./app --revert-drift');
  expect(await schema()).toBe(declared);
  await cdkplane('destroy Everyday --yes');
});
