import { mapValues } from 'es-toolkit/object';
import * as z from 'zod';
import type { JsonObject } from '../../core/json';
import { jsonObject } from '../../protocol/message';
import { openCipher } from '../../secrets/encryption';
import { layerOf } from '../../store/state';
import { defaultTextOf, withSecretDefaultIn } from '../../template/read/no-echo-defaults';
import type { Draft } from '../planning/plan-run';
import { type DeploySource, deploySourceSchema } from '../planning/request';

/**
 * All that deploying a release again needs. Nothing in it may differ between two deploys of one app, as the name of
 * the upload does, because equal sources are stored once and count once for gc.
 */
export const releaseSourceSchema = deploySourceSchema
  .pick({ parameters: true, tags: true, settings: true, releaseAssets: true, outsideTemplates: true })
  .extend({
    sourceVersion: z.literal(1),
    template: jsonObject,
    nestedTemplates: z.record(z.string(), jsonObject),
    /** Options without which the templates would be refused, or provisioned differently. */
    preferSdkRoute: z.array(z.string()),
    cloudFormationFallback: z.boolean(),
  });
export type ReleaseSource = z.output<typeof releaseSourceSchema>;

/** Inputs and lookups come in any order. */
const sorted = <T>(record: Readonly<Record<string, T>>): Record<string, T> =>
  Object.fromEntries(Object.entries(record).sort(([left], [right]) => (left < right ? -1 : 1)));

/**
 * Encrypts the NoEcho defaults under the stack's own key, which gives the same tokens at each deploy. A stored plan has
 * encrypted them under a key of its own.
 */
async function withDefaultsEncrypted(source: ReleaseSource, { planning, simulations }: Draft): Promise<ReleaseSource> {
  if (secretDefaultsIn(source).length === 0) return source;
  const copy = structuredClone(source);
  const cipher = await openCipher({
    region: planning.backend.homeRegion,
    keyArn: planning.settings.encryptionKeyArn,
    documents: [simulations.certain.end.state.stacks, secretDefaultsIn(copy)],
    durable: true,
  });
  for (const declared of secretDefaultsIn(copy))
    declared.Default = cipher.encrypt(cipher.decrypt(defaultTextOf(declared)));
  return copy;
}

function secretDefaultsIn({ template, nestedTemplates, outsideTemplates }: ReleaseSource): JsonObject[] {
  const { fetched = {}, processed = {} } = outsideTemplates ?? {};
  const bodies = [...Object.values(nestedTemplates), ...Object.values(processed)];
  return [template, ...bodies, ...Object.values(fetched).map(({ body }) => body)].flatMap(withSecretDefaultIn);
}

export function sourceOf(deploy: DeploySource, draft: Draft): Promise<ReleaseSource> {
  const {
    run: { spec },
    simulations,
    lookups,
  } = draft;
  const { files = [], images = [] } = deploy.assets ?? deploy.releaseAssets ?? {};
  const { fetched, processed } = lookups.templates;
  const { stacks } = simulations.certain.end.state;
  const records = Object.values(stacks).flatMap(({ resources }) => Object.values(resources));
  const types = Object.values(spec.stacks).flatMap(({ resources }) => Object.values(resources).map(({ type }) => type));
  const source: ReleaseSource = {
    sourceVersion: 1,
    template: deploy.template.body,
    nestedTemplates: sorted(mapValues(deploy.nestedTemplates, ({ body }) => body)),
    outsideTemplates: { fetched: sorted(fetched), processed: sorted(processed) },
    parameters: sorted(spec.parameters?.given ?? {}),
    tags: sorted(deploy.tags ?? {}),
    settings: deploy.settings,
    releaseAssets: { files: files.map(({ bucket, key }) => ({ bucket, key })), images },
    // In a deploy of several stacks it may also name types that only the others have.
    preferSdkRoute: spec.options.preferSdkRoute
      .filter((waiver) => types.some((type) => waiver.startsWith(`${type}:`)))
      .sort(),
    // Only the deploy that creates a helper stack is given this option, and a return may have to create it again.
    cloudFormationFallback:
      Object.keys(processed).length > 0 || records.some((record) => layerOf(record) === 'cloudformation'),
  };
  return withDefaultsEncrypted(source, draft);
}
