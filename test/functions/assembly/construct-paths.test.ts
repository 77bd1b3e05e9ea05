import { readStacks } from '../../../functions/assembly/stacks';
import { assemblyOf, bytesOf, environment, fileAsset, queueTemplate, storage } from './fixtures';

const id = (data) => [
  { type: 'aws:cdk:creationStack', data: [] },
  { type: 'aws:cdk:logicalId', data },
];
const metadata = {
  '/Prod/Shop/Child/Jobs/Resource': id('Queue'),
  '/Prod/Shop/Child.NestedStack/Child.NestedStackResource': id('Child'),
  '/Prod/Shop/Jobs/Resource': id('Queue'),
};
const Child = { Type: 'AWS::CloudFormation::Stack', Properties: { TemplateURL: 'https://s3/child.json' } };

/** The paths of the root's queue and of the nested stack's. */
async function pathsIn(stack, more = {}, Metadata?) {
  const template = { Resources: { Queue: { Type: 'AWS::SQS::Queue', Metadata }, Child } };
  const files = { child: fileAsset('C.nested.template.json', 'child.json') };
  const all = {
    ...assemblyOf({ Shop: { template, files, ...stack } }),
    'C.nested.template.json': queueTemplate(),
    ...more,
  };
  const find = async (path) => all[path] && { size: 1, read: async () => bytesOf(all[path]) };
  const [shop] = await readStacks({ origin: 'cdk.out', find });
  const loaded = await shop.load(environment, storage);
  return [loaded.template, loaded.nestedTemplates['child.json']].map(
    ({ body }) => body.Resources.Queue.Metadata?.['aws:cdk:path'],
  );
}

const inFile = { additionalMetadataFile: 'Shop.metadata.json' };

test.each([
  ['the manifest', { metadata }],
  ['a file of its own', inFile],
])('an app without path metadata gets its construct paths from %s', async (_, stack) => {
  expect(await pathsIn(stack, { 'Shop.metadata.json': metadata })).toEqual([
    'Prod/Shop/Jobs/Resource',
    'Prod/Shop/Child/Jobs/Resource',
  ]);
});

test('a template that has its paths is left as it is, and the file is not read', async () => {
  const paths = await pathsIn(inFile, { 'Shop.metadata.json': metadata }, { 'aws:cdk:path': 'Own' });
  expect(paths).toEqual(['Own', undefined]);
});

test.each([
  ['missing, as from the command line of release 0.1', {}],
  ['damaged', { 'Shop.metadata.json': '{"/Prod' }],
  ['of another shape', { 'Shop.metadata.json': { '/Prod': 1 } }],
])('an assembly still deploys when the file is %s', async (_, more) => {
  expect(await pathsIn(inFile, more)).toEqual([undefined, undefined]);
});
