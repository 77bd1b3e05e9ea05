import { randomBytes, randomUUID } from 'node:crypto';
import { CreateRepositoryCommand, ECRClient, PutImageCommand } from '@aws-sdk/client-ecr';
import { CreateBucketCommand, GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { publishAssets } from '../../../functions/assembly/publish';
import { readAssembly } from '../../../functions/assembly/read';
import { readTemplateAt } from '../../../functions/assembly/source';
import type { Backend, Connection } from '../../../functions/store/backend';
import { connect } from '../../../functions/store/environments/connect';
import { useMoto } from '../../support/cloud';
import {
  assemblyOf,
  CDK_BUCKET,
  environment,
  fileAsset,
  imageAsset,
  LINK,
  queueTemplate,
  storage,
  under,
  unzipped,
  zipped,
} from './fixtures';

const MB = 1024 * 1024;
let backend: Backend;
let connection: Connection;
let calls = [];
let sabotage: ((input) => void) | undefined;

useMoto();
beforeAll(async () => {
  connection = connect({ place: environment, stateBucket: 'state', workBucket: 'work', defaultAssetStorage: storage });
  backend = connection.backend;
  for (const Bucket of ['work', storage.bucket]) await backend.s3.send(new CreateBucketCommand({ Bucket }));
  await new ECRClient({}).send(new CreateRepositoryCommand({ repositoryName: storage.repository }));
  const record = (next, context) => async (args) => {
    calls.push({ name: context.commandName, ...args.input });
    sabotage?.(args.input);
    return next(args);
  };
  for (const s3 of [backend.s3, connection.target.client(S3Client)])
    s3.middlewareStack.add(record, { step: 'initialize' });
});
afterEach(() => {
  sabotage = undefined;
});

async function put(Body, Key = `uploads/${randomUUID()}`) {
  await backend.s3.send(new PutObjectCommand({ Bucket: 'work', Key, Body, ContentLength: Body.length }));
  calls = [];
  return `s3://work/${Key}`;
}
const readBytes = async (bytes) => readAssembly(connection, await put(bytes));
const read = async (files) => readBytes(await zipped(files));
const load = async (files) => (await read(files)).stacks[0].load(connection.target.environment, storage);
const refusal = (code, text) => ({ code, message: expect.stringMatching(text) });
const asset = async (Key) =>
  Buffer.from(
    await (await backend.s3.send(new GetObjectCommand({ Bucket: storage.bucket, Key }))).Body.transformToByteArray(),
  );

/** Makes zips that no well-behaved writer would. */
const renamed = (zip, from, to) => Buffer.from(zip.toString('latin1').replaceAll(from, to), 'latin1');
const CENTRAL = { crc: 16, size: 24, name: 46 };
function declaring(zip, name, field, value) {
  zip.writeUInt32LE(value, zip.lastIndexOf(name) - CENTRAL.name + CENTRAL[field]);
  return zip;
}

describe('reading', () => {
  test('a small zip costs one S3 call', async () => {
    expect((await load(assemblyOf({ Shop: {} }))).template.body).toEqual(queueTemplate());
    expect(calls).toHaveLength(1);
  });

  test('stacks in stages are found, with their names, dependencies and parameters', async () => {
    const stage = assemblyOf({
      ProdDb1: { displayName: 'Prod/Db', properties: { stackName: 'Prod-Db' } },
      ProdApi2: {
        displayName: 'Prod/Api',
        environment: 'aws://123456789012/us-east-1',
        dependencies: ['ProdDb1'],
        properties: { stackName: 'Prod-Api', parameters: { Size: '2' } },
        files: { a: fileAsset('../asset.a', 'a.zip', 'zip') },
      },
    });
    const artifacts = { Prod: { type: 'cdk:cloud-assembly', properties: { directoryName: 'assembly-Prod' } } };
    const { stacks } = await read({ ...assemblyOf({ Tools: {} }, { artifacts }), ...under('assembly-Prod/', stage) });
    expect(stacks).toMatchObject([
      { stackName: 'Tools', displayName: 'Tools', environment: { account: 'unknown-account' }, dependencies: [] },
      { stackName: 'Prod-Db', displayName: 'Prod/Db' },
      {
        stackName: 'Prod-Api',
        environment: { region: 'us-east-1' },
        dependencies: [{ stackName: 'Prod-Db' }],
        parameters: { Size: '2' },
      },
    ]);
    expect((await stacks[2].load(connection.target.environment, storage)).assets.files).toEqual([
      { bucket: 'our-assets', key: 'a.zip', path: 'asset.a', packaging: 'zip' },
    ]);
  });

  test.each([
    ['with its top folder', (files) => zipped(under('cdk.out/', files)), 'cdk.out/'],
    ['by macOS', (files) => zipped({ ...under('out/', files), '__MACOSX/manifest.json': 'x' }), 'out/'],
    [
      'by Windows',
      async (files) => renamed(await zipped(under('cdk.out/', files)), 'cdk.out/', 'cdk.out\\'),
      'cdk.out/',
    ],
    ['from ./', (files) => zipped(under('./', files)), ''],
    ['beside a website with a manifest', (files) => zipped({ ...files, 'asset.web/manifest.json': '{}' }), ''],
  ])('an assembly may be zipped %s', async (_, zip, topFolder) => {
    const { source, stacks } = await readBytes(await zip(assemblyOf({ Shop: {} })));
    expect(source.topFolder).toBe(topFolder);
    expect((await stacks[0].load(connection.target.environment, storage)).template.body).toEqual(queueTemplate());
  });

  test('an assembly from a newer CDK is read', async () => {
    const newer = { version: '999.0.0', novelty: 1, artifacts: { Next: { type: 'cdk:not-invented-yet' } } };
    expect((await read(assemblyOf({ Shop: {} }, newer))).stacks).toHaveLength(1);
  });

  const url = (key) => ({ 'Fn::Join': ['', ['https://s3.amazonaws.com/', { 'Fn::Sub': CDK_BUCKET }, `/${key}`]] });
  const parentOf = (key, Metadata?) => ({
    Resources: { Child: { Type: 'AWS::CloudFormation::Stack', Properties: { TemplateURL: url(key) }, Metadata } },
  });
  const nesting = (files) => ({
    ...assemblyOf({
      Shop: {
        template: parentOf('c.json', { 'aws:asset:path': 'C.nested.template.json' }),
        files: {
          c: fileAsset('C.nested.template.json', 'c.json'),
          g: fileAsset('G.nested.template.json', 'g.json'),
          ...files,
        },
      },
    }),
    'C.nested.template.json': parentOf('g.json'),
    'G.nested.template.json': queueTemplate({ QueueName: CDK_BUCKET }),
  });

  test('nested templates are found at every depth, by asset path or by object key, and are redirected', async () => {
    const { nestedTemplates, assets } = await load(nesting({ a: fileAsset('asset.a', 'a.zip', 'zip') }));
    expect(Object.keys(nestedTemplates)).toEqual(['C.nested.template.json', 'c.json', 'g.json']);
    expect(nestedTemplates['g.json'].body).toEqual(queueTemplate({ QueueName: 'our-assets' }));
    expect(assets.files.map(({ key }) => key)).toEqual(['a.zip']);
  });

  test('templates are never uploaded, and a stack with no other asset is not rewritten', async () => {
    const { template, assets } = await load(nesting({}));
    expect(assets).toEqual({ files: [], images: [] });
    expect(template.body.Resources.Child.Properties.TemplateURL).toEqual(url('c.json'));
  });

  test("a destination with a name of its own stays, and another region's is left out", async () => {
    const files = {
      a: fileAsset('a.txt', 'a.txt', 'file', { bucketName: 'team-${AWS::Region}' }),
      b: fileAsset('b.txt', 'b.txt', 'file', { region: 'eu-west-1' }),
    };
    const { assets } = await load(assemblyOf({ Shop: { files, dockerImages: { i: imageAsset('asset.i', 'tag') } } }));
    expect(assets).toEqual({
      files: [{ bucket: 'team-us-east-1', key: 'a.txt', path: 'a.txt', packaging: 'file' }],
      images: [{ repository: 'our-images', tag: 'tag' }],
    });
  });

  const shop = assemblyOf({ Shop: {} });
  const loop = { artifacts: { Loop: { type: 'cdk:cloud-assembly', properties: { directoryName: '.' } } } };
  test.each([
    ['no manifest', { 'a.txt': 'a' }, /holds no manifest.json/],
    ['two assemblies', { ...under('a/', shop), ...under('b/', shop) }, /both a\/manifest.json and b\/manifest.json/],
    ['a manifest that is not JSON', { 'manifest.json': '{' }, /manifest.json is not valid JSON/],
    ['some other manifest', { 'manifest.json': { name: 'site' } }, /manifest.json, at version/],
    ['no stacks, and a stage that is itself', assemblyOf({}, loop), /no stacks/],
    ['missing context', assemblyOf({ Shop: {} }, { missing: [{ key: 'vpc:x' }] }), /vpc:x.*cdkplane deploy/],
    ['a dependency on nothing', assemblyOf({ Shop: { dependencies: ['constructor'] } }), /depends on constructor/],
    ['a missing template', assemblyOf({ Shop: { properties: { templateFile: 'x.json' } } }), /x.json is missing/],
    ['a template outside it', assemblyOf({ Shop: { properties: { templateFile: '../t' } } }), /leaves the assembly/],
    ['an asset above it', assemblyOf({ Shop: { files: { a: fileAsset('a/../../b', 'k') } } }), /leaves the assembly/],
    ['an absolute asset', assemblyOf({ Shop: { files: { a: fileAsset('C:\\a', 'k') } } }), /leaves the assembly/],
    [
      'an image outside it',
      assemblyOf({ Shop: { dockerImages: { i: imageAsset('/i', 't') } } }),
      /leaves the assembly/,
    ],
    ['a link that leaves it', { ...shop, 'asset.a/l': ['../../x', LINK] }, /asset.a\/l is a symbolic link that leaves/],
    ['a link for a template', { ...shop, 'Shop.template.json': ['x', LINK] }, /symbolic link where a file/],
    ['one name twice', { ...shop, './manifest.json': '{}' }, /manifest.json twice/],
  ])('an assembly with %s is refused', async (_, files, text) => {
    await expect(load(files)).rejects.toMatchObject(refusal('INVALID_ASSEMBLY', text));
  });

  test('an entry that leaves the assembly is refused', async () => {
    const zip = renamed(await zipped({ ...shop, 'up/x': 'x' }), 'up/x', '../x');
    await expect(readBytes(zip)).rejects.toMatchObject(refusal('INVALID_ASSEMBLY', /leaves the assembly.*\.\.\/x/));
  });

  test('what is not a zip, or not there, is refused by name', async () => {
    await expect(readBytes('{}')).rejects.toMatchObject(refusal('INVALID_ASSEMBLY', /cannot be read as a zip/));
    await expect(readBytes('')).rejects.toMatchObject({ code: expect.stringMatching(/^INVALID_/) });
    for (const uri of ['s3://work/none.zip', 's3://nowhere/none.zip']) {
      await expect(readAssembly(connection, uri)).rejects.toMatchObject(refusal('INVALID_INPUT', `${uri} does not`));
    }
  });

  test('an object that may not be read is refused, with where to upload it', async () => {
    sabotage = () => {
      throw Object.assign(new Error('no'), { name: 'AccessDenied' });
    };
    await expect(readAssembly(connection, 's3://theirs/a.zip')).rejects.toMatchObject(
      refusal('INVALID_INPUT', /s3:\/\/work\/uploads\//),
    );
  });

  test('the limits are enforced from the central directory', async () => {
    const huge = declaring(await zipped({ ...shop, big: 'x' }), 'big', 'size', 1025 * MB);
    await expect(readBytes(huge)).rejects.toMatchObject(refusal('LIMIT_EXCEEDED', /1 GB/));

    const long = await readBytes(declaring(await zipped(shop), 'Shop.template.json', 'size', 6 * MB));
    await expect(long.stacks[0].load(connection.target.environment, storage)).rejects.toMatchObject(
      refusal('LIMIT_EXCEEDED', /5 MB/),
    );

    const zip64End = Buffer.alloc(56 + 20 + 22);
    zip64End.writeUInt32LE(0x06064b50, 0);
    zip64End.writeUInt32LE(100_001, 32);
    zip64End.writeUInt32LE(0x07064b50, 56);
    zip64End.writeUInt32LE(0x06054b50, 76);
    await expect(readBytes(zip64End)).rejects.toMatchObject(refusal('LIMIT_EXCEEDED', /100,000 entries/));
  });

  test('an entry that lies about its size is stopped', async () => {
    const zip = declaring(await zipped({ 'manifest.json': Buffer.alloc(8 * MB) }), 'manifest.json', 'size', 10);
    await expect(readBytes(zip)).rejects.toMatchObject(refusal('INVALID_ASSEMBLY', /too many bytes/));
  });
});

describe('publishing', () => {
  async function prepare(files, contents, dockerImages?, tamper = (zip) => zip) {
    const zip = await zipped(under('cdk.out/', { ...assemblyOf({ Shop: { files, dockerImages } }), ...contents }));
    const { source, stacks, close } = await readBytes(tamper(zip));
    const { assets } = await stacks[0].load(connection.target.environment, storage);
    close();
    return { source, publish: () => publishAssets(connection, source, JSON.parse(JSON.stringify(assets))) };
  }
  const exists = (key) => asset(key).then(Boolean, () => false);

  test('a folder is zipped with its modes and links, and a file goes as it is, once', async () => {
    const { publish } = await prepare(
      { a: fileAsset('asset.a', 'a.zip', 'zip'), b: fileAsset('asset.b.txt', 'b.txt') },
      {
        'asset.a/bootstrap': ['#!', 0o100755],
        'asset.a/lib/empty': '',
        'asset.a/lib/run': ['../bootstrap', LINK],
        'asset.a/from-windows': ['w', 0],
        'asset.ab/other': 'not ours',
        'asset.b.txt': 'plain',
      },
    );
    expect(await publish()).toEqual({ uploaded: 2 });
    expect(calls.filter((call) => call.ExpectedBucketOwner !== environment.account)).toEqual([]);
    expect(await unzipped(await asset('a.zip'))).toEqual({
      bootstrap: [Buffer.from('#!'), 0o100755],
      'from-windows': [Buffer.from('w'), 0o100755],
      'lib/empty': [Buffer.alloc(0), 0o100644],
      'lib/run': [Buffer.from('../bootstrap'), LINK],
    });
    expect(String(await asset('b.txt'))).toBe('plain');

    calls = [];
    expect(await publish()).toEqual({ uploaded: 0 });
    expect(calls.map(({ name }) => name)).toEqual(['HeadObjectCommand', 'HeadObjectCommand']);
  });

  test('the same files give the same zip, in whatever order they come', async () => {
    expect(await zipped({ a: '1', b: '2' })).toEqual(await zipped({ b: '2', a: '1' }));
  });

  test('a large asset is read in ranges and uploaded in parts', async () => {
    const big = randomBytes(9 * MB);
    const { publish } = await prepare({ a: fileAsset('asset.big', 'big.zip', 'zip') }, { 'asset.big/blob': big });
    await publish();
    expect(calls.filter(({ name }) => name === 'UploadPartCommand')).toHaveLength(2);
    expect((await unzipped(await asset('big.zip'))).blob[0].equals(big)).toBe(true);
  });

  test("S3 failing half way is thrown as S3's error, and uploads nothing", async () => {
    const { publish } = await prepare(
      { a: fileAsset('asset.c', 'c.zip', 'zip') },
      { 'asset.c/b': randomBytes(9 * MB) },
    );
    sabotage = ({ Range }) => {
      if (Range?.startsWith(`bytes=${4 * MB}-`)) throw Object.assign(new Error('later'), { name: 'SlowDown' });
    };
    await expect(publish()).rejects.toMatchObject({ name: 'SlowDown' });
    expect(await exists('c.zip')).toBe(false);
  });

  test('an asset that is neither stored nor in the zip is refused before any upload', async () => {
    const files = { a: fileAsset('here', 'here.txt'), b: fileAsset('asset.gone', 'gone.zip', 'zip') };
    const { publish } = await prepare(files, { here: 'x' });
    await expect(publish()).rejects.toMatchObject(refusal('ASSET_MISSING', /asset.gone.*cdkplane publish/));
    expect(await exists('here.txt')).toBe(false);
  });

  test('an image has to be in the repository', async () => {
    const { publish } = await prepare({}, {}, { i: imageAsset('asset.i', 'v1') });
    await expect(publish()).rejects.toMatchObject(refusal('ASSET_MISSING', /our-images:v1.*cdkplane publish/));
    const imageManifest = JSON.stringify({ mediaType: 'application/vnd.oci.image.manifest.v1+json', layers: [] });
    await new ECRClient({}).send(new PutImageCommand({ repositoryName: 'our-images', imageTag: 'v1', imageManifest }));
    expect(await publish()).toEqual({ uploaded: 0 });
  });

  test('a damaged entry is never stored', async () => {
    const damage = (zip) => declaring(zip, 'cdk.out/asset.d/f', 'crc', 1);
    const { publish } = await prepare({ a: fileAsset('asset.d', 'd.zip', 'zip') }, { 'asset.d/f': 'x' }, {}, damage);
    await expect(publish()).rejects.toMatchObject(refusal('INVALID_ASSEMBLY', /asset.d\/f.*checksum/));
    expect(await exists('d.zip')).toBe(false);
  });

  test('a link that would dangle in its own zip is refused', async () => {
    const { publish } = await prepare({ a: fileAsset('asset.e', 'e.zip', 'zip') }, { 'asset.e/l': ['../x', LINK] });
    await expect(publish()).rejects.toMatchObject(refusal('INVALID_ASSEMBLY', /leaves asset.e/));
  });

  test('a zip that was replaced since it was planned from is refused', async () => {
    const { source, publish } = await prepare({ a: fileAsset('f', 'f.txt') }, { f: 'planned' });
    await put(await zipped({ 'cdk.out/manifest.json': '{}', 'cdk.out/f': 'other' }), source.key);
    await expect(publish()).rejects.toMatchObject(refusal('INVALID_INPUT', /was replaced/));
  });

  test('a bucket that does not exist is named', async () => {
    const { publish } = await prepare({ a: fileAsset('g', 'g.txt', 'file', { bucketName: 'no-such' }) }, { g: 'x' });
    await expect(publish()).rejects.toMatchObject(refusal('ASSET_PUBLISH_FAILED', /s3:\/\/no-such\/g.txt/));
  });
});

describe('a template in S3', () => {
  test('is read by URI or by URL', async () => {
    const uri = await put('Resources:\n  Queue: {Type: AWS::SQS::Queue, Properties: {}}\n', 'uploads/a b.yaml');
    for (const given of [uri, 'https://work.s3.us-east-1.amazonaws.com/uploads/a+b.yaml']) {
      expect(await readTemplateAt(connection, given)).toEqual({ origin: uri, body: queueTemplate() });
    }
  });

  test('is refused when it is too large', async () => {
    const uri = await put(Buffer.alloc(5 * MB + 1, ' '));
    await expect(readTemplateAt(connection, uri)).rejects.toMatchObject(refusal('LIMIT_EXCEEDED', /5 MB/));
  });
});
