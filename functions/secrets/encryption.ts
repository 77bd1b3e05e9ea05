import { retryingConfig } from '../core/clients';
import type { Cipher } from './cipher';
import { decrypt, encrypt } from './cipher';
import { type Connect, dataKeysOf, generateDataKey, throwawayKey } from './data-keys';
import type { GivenSecrets } from './given';

interface CipherInput {
  /** The control plane's own, where its key is. */
  region: string;
  /** Everything whose tokens must be decrypted, such as state and given parameters. */
  documents: readonly unknown[];
  /** In a read-only plan, only these are decrypted. */
  given?: GivenSecrets;
}

function connectTo(region: string): Connect {
  return (Constructor) => new Constructor(retryingConfig(region));
}

/**
 * Encrypts with the first key that the documents use, so that an unchanged secret keeps its token and changes nothing.
 * `durable` is false for a dry run, whose tokens are never stored.
 */
export async function openCipher(input: CipherInput & { keyArn: string; durable: boolean }): Promise<Cipher> {
  const connect = connectTo(input.region);
  const known = await dataKeysOf(input.documents, connect);
  const key = known[0] ?? (input.durable ? await generateDataKey(input.keyArn, connect) : throwawayKey());
  const cipher: Cipher = {
    encrypt: (secret) => encrypt(secret, key),
    decrypt: (text) => decrypt(text, [key, ...known]),
  };
  return input.given?.guard(cipher) ?? cipher;
}

/** Lets values that were encrypted with different keys be compared. It makes no call when there is no token. */
export async function openDecrypter({ region, documents, given }: CipherInput): Promise<(text: string) => string> {
  const keys = await dataKeysOf(documents, connectTo(region));
  const open = (text: string): string => decrypt(text, keys);
  return given?.comparing(open) ?? open;
}
