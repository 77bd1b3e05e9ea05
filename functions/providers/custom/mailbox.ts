import { randomBytes } from 'node:crypto';
import { HeadBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { nameOf } from '../../core/errors';
import { log } from '../../core/log';
import type { Backend } from '../../store/backend';
import { RESPONSES_PREFIX } from '../../store/keys';
import type { ProviderContext } from '../contract';
import { mailboxMemo } from './memo';

/** Twice the longest time that a handler is given. */
const URL_SECONDS = 7_200;

/** The object in the state bucket that a handler overwrites with its response. */
interface Mailbox {
  key: string;
  /** Empty until a handler has written to it. */
  body: string;
}

/** Opens this operation's mailbox. It makes a new one if a lost task never wrote the last, or if that was deleted. */
export async function openMailbox(context: ProviderContext): Promise<Mailbox> {
  const { s3, state } = context.connection.backend;
  for (let serial = 0; ; serial++) {
    let fresh = false;
    const key = await context.once(mailboxMemo(serial), async () => {
      fresh = true;
      return `${RESPONSES_PREFIX}cdkd-${Date.now()}-${randomBytes(6).toString('hex')}.json`;
    });
    if (fresh) {
      // The key is saved first, so that no crash leaves an object that the run does not know.
      await context.checkpoint();
      // Without the length, the SDK takes an empty body for a stream and warns.
      await s3.send(new PutObjectCommand({ ...state.target, Key: key, Body: '', ContentLength: 0 }));
    }
    const body = fresh ? '' : (await state.get(key))?.text;
    if (body !== undefined) return { key, body };
  }
}

/** Signs neither a checksum nor a content type, since the body is not known yet and handlers send an empty type. */
export async function responseUrl({ s3, state, homeRegion }: Backend, key: string): Promise<string> {
  // A signature holds for one region, and the state bucket may be in any.
  const { BucketRegion: region = homeRegion } = await s3.send(new HeadBucketCommand(state.target));
  const signer = new S3Client({
    region,
    credentials: s3.config.credentials,
    requestChecksumCalculation: 'WHEN_REQUIRED',
  });
  return getSignedUrl(signer, new PutObjectCommand({ Bucket: state.name, Key: key }), { expiresIn: URL_SECONDS });
}

/** A response may hold secrets, so every version is deleted. A failure is only logged, and gc deletes what stays. */
export async function purgeMailbox({ state }: Backend, key: string): Promise<void> {
  const reason = await state.purge(key).then(([failure]) => failure?.code, nameOf);
  if (reason !== undefined) log.warn("A custom resource's response could not be purged", { key, reason });
}
