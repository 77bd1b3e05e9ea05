import { CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import {
  CreateSecretCommand,
  type CreateSecretResponse,
  DeleteSecretCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { OutOfTime } from '../../../functions/core/aws-errors';
import { targetAt } from '../../../functions/core/target';
import { clientWithin } from '../../../functions/providers/runtime/clients';
import { openCipher, openDecrypter } from '../../../functions/secrets/encryption';
import { Secrets } from '../../../functions/secrets/resolve';
import { encodeOrWrap } from '../../../functions/secrets/tokens';
import { useMoto } from '../../support/cloud';

const region = 'us-east-1';
const reference = (text) => `{{resolve:${text}}}`;
let keyArn: string;
let db: CreateSecretResponse;

/** A task's secrets, and the commands that it has sent. */
function task(Class = Secrets) {
  const sent = [];
  const client = (Constructor) => ({
    send(command) {
      sent.push(command.constructor.name);
      return new Constructor({ region }).send(command);
    },
  });
  return { secrets: new Class({ region, client, homeClient: client }), sent };
}

function failingWith(error) {
  const client = () => ({ send: () => Promise.reject(error) });
  return new Secrets({ region, client, homeClient: client });
}
const durableCipher = (...documents) => openCipher({ region, keyArn, documents, durable: true });

useMoto();
beforeAll(async () => {
  keyArn = (await new KMSClient().send(new CreateKeyCommand({}))).KeyMetadata.Arn;
  const manager = new SecretsManagerClient();
  db = await manager.send(new CreateSecretCommand({ Name: 'db', SecretString: '{"password":"old-pass"}' }));
  await manager.send(
    new PutSecretValueCommand({ SecretId: 'db', SecretString: '{"password":"new-pass","port":5432}' }),
  );
  await manager.send(new CreateSecretCommand({ Name: 'tricky', SecretString: '$& {{resolve:ssm:/plain}}' }));
  await manager.send(new CreateSecretCommand({ Name: 'deleted', SecretString: 'x' }));
  await manager.send(new DeleteSecretCommand({ SecretId: 'deleted' }));
  for (const [Name, Value, Type] of [
    ['/plain', 'first', 'String'],
    ['/plain', 'second', 'String'],
    ['/secure', 'hush-hush', 'SecureString'],
  ]) {
    await new SSMClient().send(new PutParameterCommand({ Name, Value, Type, Overwrite: true }));
  }
});

describe('dynamic references', () => {
  test.each([
    ['secretsmanager:db', '{"password":"new-pass","port":5432}'],
    ['secretsmanager:db::::', '{"password":"new-pass","port":5432}'],
    ['secretsmanager:db:SecretString:port', '5432'],
    ['secretsmanager:ARN:SecretString:password::', 'new-pass'],
    ['secretsmanager:db:SecretString:password:AWSPREVIOUS', 'old-pass'],
    ['secretsmanager:ARN:SecretString:password::VERSION', 'old-pass'],
    ['secretsmanager:tricky', '$& {{resolve:ssm:/plain}}'],
    ['ssm:/plain', 'second'],
    ['ssm:/plain:1', 'first'],
    ['ssm-secure:/secure', 'hush-hush'],
  ])('%s is %s', async (text, value) => {
    const token = reference(text.replace('VERSION', db.VersionId).replace('ARN', db.ARN));
    expect(await task().secrets.resolve({ A: [`<${token}>`, 1] })).toEqual({ A: [`<${value}>`, 1] });
  });

  test('a secret is fetched once, whichever of its keys are used', async () => {
    const { secrets, sent } = task();
    await secrets.resolve([
      reference('secretsmanager:db:SecretString:port'),
      reference('secretsmanager:db:SecretString:password'),
    ]);
    await secrets.resolveRecorded(reference('secretsmanager:db'));
    expect(sent).toEqual(['GetSecretValueCommand']);
  });

  test('a SecureString is a secret even behind a plain reference, and a String is not', async () => {
    const { secrets } = task();
    const text = await secrets.resolve(`${reference('ssm:/plain')} ${reference('ssm:/secure')}`);
    expect(secrets.mask(text)).toBe(`second ${reference('ssm:/secure')}`);
    expect(secrets.conceal({ A: [text] })).toEqual({ A: [`second ${reference('ssm:/secure')}`] });
  });

  test.each([
    ['secretsmanager:absent', 'ResourceNotFoundException'],
    ['secretsmanager:deleted', 'InvalidRequestException'],
    ['secretsmanager:db:SecretString:constructor', 'ValueNotFound'],
    ['ssm-secure:/absent', 'ParameterNotFound'],
  ])('%s fails a new value, and stays as text in a recorded one', async (text, name) => {
    await expect(task().secrets.resolve(reference(text))).rejects.toMatchObject({
      code: 'DYNAMIC_REFERENCE_FAILED',
      cause: { name },
    });
    expect(await task().secrets.resolveRecorded([reference(text), reference('ssm:/plain')])).toEqual([
      reference(text),
      'second',
    ]);
  });

  test('an unsupported reference in a recorded value stays as text', async () => {
    expect(await task().secrets.resolveRecorded(reference('vault:x'))).toBe(reference('vault:x'));
  });

  test.each([
    '{{resolve:vault:x}}',
    '{{resolve:ssm:x',
    '{{resolve:secretsmanager:db:SecretBinary}}',
    '{{resolve:secretsmanager:db:SecretString:a:stage:id}}',
    '{{resolve:secretsmanager:arn:aws:secretsmanager:eu-west-1:123456789012:secret:db}}',
  ])('%s fails without a call', async (text) => {
    const { secrets, sent } = task();
    await expect(secrets.resolve(text)).rejects.toMatchObject({ code: 'DYNAMIC_REFERENCE_FAILED' });
    expect(sent).toEqual([]);
  });

  test('a secret that may not be read has not gone', async () => {
    const secrets = failingWith({ name: 'AccessDeniedException', message: 'No' });
    await expect(secrets.resolveRecorded(reference('ssm:/plain'))).rejects.toMatchObject({
      code: 'DYNAMIC_REFERENCE_FAILED',
    });
  });

  test.each([{ name: 'ThrottlingException' }, { name: 'InternalFailure', $metadata: { httpStatusCode: 500 } }])(
    '$name passes through, to be retried',
    async (error) => {
      await expect(failingWith(error).resolve(reference('ssm:/plain'))).rejects.toBe(error);
    },
  );

  test('running out of time passes through, to end the slice', async () => {
    const client = (Constructor) =>
      clientWithin(Constructor, targetAt({ region } as never), { notAfter: 0, abortAt: 0 });
    await expect(
      new Secrets({ region, client, homeClient: client }).resolve(reference('ssm:/plain')),
    ).rejects.toBeInstanceOf(OutOfTime);
  });
});

describe('encrypted values', () => {
  afterEach(() => jest.restoreAllMocks());

  test('another process opens them with one KMS call, and conceals them again', async () => {
    const cipher = await durableCipher();
    const stored = [cipher.encrypt('hunter2'), encodeOrWrap(`${cipher.encrypt('a')}:${reference('ssm:/plain')}`)];
    let Fresh = Secrets;
    jest.isolateModules(() => {
      Fresh = require('../../../functions/secrets/resolve').Secrets;
    });
    const { secrets, sent } = task(Fresh);
    const plain = await secrets.resolve(stored);
    expect(plain).toEqual(['hunter2', Buffer.from('a:second').toString('base64')]);
    expect(sent).toEqual(['DecryptCommand', 'GetParameterCommand']);
    expect(secrets.conceal(plain)).toEqual(stored);
    expect(secrets.mask(plain.join())).toBe('****,****');
  });

  test('one may name the secret of a dynamic reference', async () => {
    const token = reference(`secretsmanager:${(await durableCipher()).encrypt('db')}:SecretString:password`);
    expect(await task().secrets.resolve(token)).toBe('new-pass');
  });

  test('an unchanged secret keeps its token from one deploy to the next', async () => {
    const token = (await durableCipher()).encrypt('hunter2');
    const next = await durableCipher({ state: [encodeOrWrap(token)] });
    expect(next.encrypt('hunter2')).toBe(token);
    expect(next.encrypt('hunter3')).not.toBe(token);
  });

  test('values encrypted with different keys can be compared', async () => {
    const documents = [await durableCipher(), await durableCipher()].map((cipher) =>
      encodeOrWrap(cipher.encrypt('abc')),
    );
    expect(documents[0]).not.toBe(documents[1]);
    expect(documents.map(await openDecrypter({ region, documents }))).toEqual(['YWJj', 'YWJj']);
  });

  test('a dry run, and a stack without tokens, never call KMS', async () => {
    const send = jest.spyOn(KMSClient.prototype, 'send');
    const token = (await openCipher({ region, keyArn, documents: [], durable: false })).encrypt('hunter2');
    expect((await openDecrypter({ region, documents: [token] }))(token)).toBe('hunter2');
    expect((await openDecrypter({ region, documents: [{}] }))('text')).toBe('text');
    expect(send).not.toHaveBeenCalled();
  });

  test('an altered token, or one whose key is lost, fails even in a recorded value', async () => {
    const token = (await durableCipher()).encrypt('hunter2');
    await expect(task().secrets.resolveRecorded(token.replace(/:(?=[^:]*$)/, ':AAAA'))).rejects.toThrow(
      /has been altered/,
    );
    const lost = failingWith({ name: 'NotFoundException', message: 'No key' });
    await expect(lost.resolveRecorded('{{resolve:cdkplane-sealed:AAAA:AAAA}}')).rejects.toThrow(/KMS key/);
  });
});
