import { type JsonObject, mapStrings } from '../../core/json';
import { decrypt } from '../../secrets/cipher';
import { type Connect, dataKeysOf } from '../../secrets/data-keys';
import { encryptedToken, holdsSecret, replaceEncrypted } from '../../secrets/tokens';

export interface Decrypted {
  properties: JsonObject;
  /** Each NoEcho value, and its token. */
  secrets: Map<string, string>;
  /** Each text that was decrypted, and how the properties spell it. */
  originals: Map<string, string[]>;
}

export const undecrypted = (properties: JsonObject): Decrypted => ({
  properties,
  secrets: new Map(),
  originals: new Map(),
});

/** Decrypts the NoEcho values. A text that also has a dynamic reference stays as it is, since that is never resolved. */
export async function decryptNoEcho(declared: JsonObject, home: Connect): Promise<Decrypted> {
  const keys = await dataKeysOf(declared, home);
  const { secrets, originals } = undecrypted(declared);
  const properties = mapStrings(declared, (text) => {
    const plain = replaceEncrypted(text, (encrypted) => {
      const token = encryptedToken(encrypted);
      const secret = decrypt(token, keys);
      if (secret !== '') secrets.set(secret, token);
      return secret;
    });
    if (plain === text || holdsSecret(plain)) return text;
    originals.set(plain, [...(originals.get(plain) ?? []), text]);
    return plain;
  });
  return { properties, secrets, originals };
}
