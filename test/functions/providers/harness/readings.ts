import type { JsonObject } from '../../../../functions/core/json';
import { detectDrift } from '../../../../functions/providers/drift';
import { canned, drive, type Options, type Replies, recordOf, succeeded, type Wire } from './drive';
import { providerOf } from './trial';

const unexpected: Wire = ({ operation }) => Promise.reject(new Error(`The test has no reply to ${operation}`));

/** Reads of one resource, for tests that give AWS's replies themselves. No call leaves the process. */
export function readingsOf(resourceType: string, physicalId: string) {
  async function drift(declared: JsonObject, replies: Replies, options?: Options) {
    const existing = recordOf({ physicalId }, declared);
    const wires = [canned(replies), unexpected];
    const outcome = await drive((context) => detectDrift({ layer: 'sdk', existing }, context), {
      resourceType,
      wires,
      ...options,
    });
    return succeeded(outcome);
  }

  async function compared(declared: JsonObject, replies: Replies, options?: Options) {
    const found = await drift(declared, replies, options);
    if (!('differences' in found)) throw new Error(`The resource was not compared: ${JSON.stringify(found)}`);
    return found;
  }

  return {
    status: async (declared: JsonObject, replies: Replies) => (await drift(declared, replies)).status,

    /** The live value at each path that differs. */
    async differences(declared: JsonObject, replies: Replies, options?: Options) {
      const { differences } = await compared(declared, replies, options);
      return Object.fromEntries(differences.map(({ path, actual }) => [path, actual]));
    },

    skipped: async (declared: JsonObject, replies: Replies) =>
      (await compared(declared, replies)).skipped.map(({ path }) => path),

    /** Runs the update from the live properties to the declared ones. A write that has no reply succeeds. */
    async revert(declared: JsonObject, replies: Replies, options?: Options) {
      const { current } = await compared(declared, replies, options);
      const provider = await providerOf(resourceType);
      const wires = [canned(replies), async () => ({})];
      return drive((context) => provider.update(recordOf({ physicalId }, current), declared, context), {
        wires,
        ...options,
      });
    },
  };
}
