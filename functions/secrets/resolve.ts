import { memoize } from 'es-toolkit/function';
import { CdkplaneError, messageOf } from '../core/errors';
import { type Json, mapStrings, stringsOf } from '../core/json';
import { decrypt } from './cipher';
import { type Connect, dataKeysOf } from './data-keys';
import { readFailure } from './failure';
import { concealSecrets, maskSecrets } from './masking';
import { checkReferences, parseReference } from './references';
import { isGone, Sources } from './sources';
import { hideEncrypted, holdsSecret, isEncrypted, replaceTokens, toBase64, tokensIn, unwrap } from './tokens';

function assertWellFormed(text: string): void {
  try {
    checkReferences(text);
  } catch (error) {
    throw new CdkplaneError('DYNAMIC_REFERENCE_FAILED', `A property cannot be resolved: ${messageOf(error)}`);
  }
}

/** The reference is malformed, or its secret is gone. A missing KMS key is never this, so it is never ignored. */
class DanglingReference extends CdkplaneError {}

/** The secrets of one task. It resolves them, and then keeps them out of the task's messages and results. */
export class Secrets {
  private readonly connect: Connect;
  private readonly sources: Sources;
  private readonly lookUp = memoize((token: string) => this.read(token));
  private readonly known = new Map<string, string>();

  /** References are read with `client`, in the stack's environment. The encryption key is always at home. */
  constructor({ region, client, homeClient }: { region: string; client: Connect; homeClient: Connect }) {
    this.connect = homeClient;
    this.sources = new Sources(region, client);
  }

  /** Replaces every token with its value. A token inside a resolved value is not resolved again. */
  async resolve<T extends Json>(value: T): Promise<T> {
    for (const text of stringsOf(value)) assertWellFormed(text);
    return this.replace(value, (token) => this.lookUp(token));
  }

  /** Resolves properties from state. A reference to a deleted secret stays as text, so that a delete can go on. */
  resolveRecorded<T extends Json>(value: T): Promise<T> {
    return this.replace(value, (token) =>
      this.lookUp(token).catch((error: unknown) =>
        error instanceof DanglingReference ? token : Promise.reject(error),
      ),
    );
  }

  mask(text: string): string {
    return maskSecrets(text, this.known);
  }

  /** Turns secrets back into tokens, except those in the physical id: values built from it must survive a rotation. */
  conceal<T extends Json>(value: T, physicalId = ''): T {
    const hidden = new Map(
      [...this.known].filter((secret) => concealSecrets(physicalId, new Map([secret])) === physicalId),
    );
    return hidden.size === 0 ? value : mapStrings(value, (text) => concealSecrets(text, hidden));
  }

  /** The value of each `ssm` reference. A secure or dangling reference maps to itself. */
  async plainValues(references: readonly string[]): Promise<Record<string, string>> {
    const read = async (reference: string): Promise<[string, string]> => {
      const value = await this.resolveRecorded(reference);
      return [reference, this.known.has(value) || holdsSecret(value) ? reference : value];
    };
    return Object.fromEntries(await Promise.all(references.map(read)));
  }

  private async replace<T extends Json>(value: T, valueFor: (token: string) => Promise<string>): Promise<T> {
    const tokens = [...new Set([...stringsOf(value)].flatMap(tokensIn))];
    // The keys are loaded first, so that tokens which share a key do not each ask KMS for it.
    await dataKeysOf(tokens, this.connect);
    const values = new Map(await Promise.all(tokens.map(async (token) => [token, await valueFor(token)] as const)));
    return mapStrings(value, (text) => replaceTokens(text, (token) => values.get(token) ?? token));
  }

  private async read(token: string): Promise<string> {
    const wrapped = unwrap(token);
    if (wrapped !== undefined) return this.remember(toBase64(await this.resolve(wrapped)), token);
    if (isEncrypted(token)) return this.remember(decrypt(token, await dataKeysOf(token, this.connect)), token);

    // Without its first brace the reference is not a token, so only the encrypted tokens inside it are replaced.
    const reference = `{${await this.replace(token.slice(1), (encrypted) => this.lookUp(encrypted))}`;
    try {
      const { value, secret } = await this.sources.fetch(parseReference(reference));
      return secret ? this.remember(value, token) : value;
    } catch (error) {
      const failure = readFailure(hideEncrypted(token), error);
      if (!(failure instanceof CdkplaneError)) throw failure;
      const Failure = isGone(error) || error instanceof CdkplaneError ? DanglingReference : CdkplaneError;
      throw new Failure(failure.code, this.mask(failure.message), { cause: error });
    }
  }

  private remember(secret: string, token: string): string {
    if (secret !== '' && !this.known.has(secret)) this.known.set(secret, token);
    return secret;
  }
}
