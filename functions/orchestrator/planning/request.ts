import { uniq } from 'es-toolkit/array';
import * as z from 'zod';
import { assetBatchSchema, assetNamesSchema } from '../../protocol/assets';
import { boundsSchema } from '../../protocol/bounds';
import { commandSchema, runOptionsSchema } from '../../protocol/input';
import { defineMessage } from '../../protocol/message';
import { assignedMovesSchema } from '../../protocol/moves/schemas';
import { takeOverRequestSchema } from '../../protocol/take-over/request';
import { outsideTemplatesSchema, templateSchema } from '../../protocol/templates';
import { type Connection, inEnvironment } from '../../store/backend';
import { approvedBasisSchema } from './lookups/basis';

const texts = z.record(z.string(), z.string());

export const deploySourceSchema = z.object({
  template: templateSchema,
  nestedTemplates: z.record(z.string(), templateSchema),
  /** NoEcho values are encrypted before a request is stored. */
  parameters: texts,
  tags: texts.optional(),
  /** Only an assembly has settings and assets. A dependency in another environment is named with its URI. */
  settings: z.object({ terminationProtection: z.boolean(), stackDependencies: z.array(z.string()) }).optional(),
  assets: assetBatchSchema.optional(),
  /** A release has these instead of `assets`. They cannot be published again. */
  releaseAssets: assetNamesSchema.optional(),
  /** Planning uses these instead of reading or expanding them again. */
  outsideTemplates: outsideTemplatesSchema.optional(),
  /** In a take-over: CloudFormation's id for each stack. */
  stackIds: texts.optional(),
});
export type DeploySource = z.output<typeof deploySourceSchema>;

const approvedSchema = approvedBasisSchema.extend({
  /** No step may go beyond these. */
  bounds: boundsSchema,
});
/** What a stored plan holds for one root stack. */
export type Approved = z.output<typeof approvedSchema>;

export const requestSchema = z.object({
  command: commandSchema,
  stackName: z.string(),
  /** The stack's, as a URI. It is absent for the home environment. */
  environment: z.string().optional(),
  options: runOptionsSchema,
  /** The asset storage that the region's marker names. It is absent until a run has written the marker. */
  markedStorage: z.object({ bucket: z.string(), repository: z.string() }).optional(),
  /** With several stacks, an option may name something in any of them, and was checked against them all. */
  optionsChecked: z.boolean().optional(),
  deploy: deploySourceSchema.optional(),
  /** What people may call the stack by. */
  aliases: z.array(z.string()).optional(),
  /** The object that `assembly` or `templateUrl` named. A stored plan always has its ETag. */
  upload: assetBatchSchema.shape.source.omit({ topFolder: true }).partial({ etag: true }).optional(),
  /** With several stacks: `options.moves` as resolved against them all, where they begin or end in this one. */
  moves: assignedMovesSchema.optional(),
  approved: approvedSchema.optional(),
  takeOver: takeOverRequestSchema.optional(),
});
/** What an execution asks for one root stack, with its input validated and its templates read. */
export type StackRequest = z.output<typeof requestSchema>;

export const requestFormat = defineMessage(requestSchema);

/** Each environment's requests, with the context that is connected to it. */
export function byEnvironment<Context extends Connection>(
  context: Context,
  requests: readonly StackRequest[],
): { context: Context; requests: StackRequest[] }[] {
  return uniq(requests.map(({ environment }) => environment)).map((uri) => ({
    context: inEnvironment(context, uri),
    requests: requests.filter(({ environment }) => environment === uri),
  }));
}
