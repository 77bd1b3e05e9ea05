import { createHash, randomUUID } from 'node:crypto';
import { mapValues } from 'es-toolkit/object';
import * as z from 'zod';
import { CdkplaneError } from '../../../core/errors';
import { type Json, own } from '../../../core/json';
import { holdsUnknown } from '../../../core/unknown';
import { openDecrypter } from '../../../secrets/encryption';
import { PLAN_AGAIN } from '../../../store/plans';

const texts = z.record(z.string(), z.string());

export const approvedBasisSchema = z.object({
  planId: z.string(),
  /** The qualified names of the plan's root stacks that come before this one. */
  earlierStacks: z.array(z.string()),
  digests: texts,
  stackInstanceIds: texts,
  /** Each is encrypted, because a template may declare it NoEcho. */
  ssmValues: texts,
});
export type ApprovedBasis = z.output<typeof approvedBasisSchema>;

const digestOf = (value: Json): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

export function planStale(planId: string, problem: string): CdkplaneError {
  return new CdkplaneError('PLAN_STALE', `The plan ${planId} is stale: ${problem}. ${PLAN_AGAIN}`);
}

/**
 * What one stack's changes were worked out from, apart from its request. Planning notes it here, and a stored plan keeps
 * it. When that plan is applied, some of it must be unchanged, and the rest is given back as it was.
 */
export class Basis {
  /** Descriptions and SSM names may be built from a NoEcho value, so the keys of these two are digests too. */
  readonly digests: Record<string, string> = {};
  readonly ssmValues: Record<string, string> = {};
  readonly stackInstanceIds: Record<string, string> = {};
  /** The approved values, once they are decrypted. */
  private frozenSsmValues: Record<string, string> = {};

  constructor(readonly approved?: ApprovedBasis) {}

  /**
   * Notes a value, and throws if the approved plan saw another. What that plan did not know cannot have changed, and
   * what comes from one of its earlier stacks may.
   */
  expectSame(description: string, value: Json, sourceRoot?: string): void {
    if (holdsUnknown(value)) return;
    const [key, digest] = [digestOf(description), digestOf(value)];
    this.digests[key] = digest;
    const { approved } = this;
    if (!approved || (own(approved.digests, key) ?? digest) === digest) return;
    if (sourceRoot !== undefined && approved.earlierStacks.includes(sourceRoot)) return;
    throw planStale(approved.planId, `${description} has changed since it was made`);
  }

  /** For a stack that has no state yet. Its generated names come from this id, so a plan keeps it. */
  newInstanceId(stackName: string): string {
    this.stackInstanceIds[stackName] ??= own(this.approved?.stackInstanceIds, stackName) ?? randomUUID();
    return this.stackInstanceIds[stackName];
  }

  /** Call this before `ssmValue`. */
  async decryptSsmValues(region: string): Promise<void> {
    const encrypted = this.approved?.ssmValues ?? {};
    const decrypt = await openDecrypter({ region, documents: [encrypted] });
    this.frozenSsmValues = mapValues(encrypted, (value) => decrypt(value));
  }

  /** The value that the approved plan saw under this name or reference, or else what `read` gives. */
  async ssmValue(name: string, read: () => Promise<string | undefined>): Promise<string | undefined> {
    const key = digestOf(name);
    const value = own(this.frozenSsmValues, key) ?? (await read());
    if (value !== undefined && !holdsUnknown(value)) this.ssmValues[key] = value;
    return value;
  }
}
