import * as z from 'zod';
import { defineMessage } from './message';

const objectSchema = z.object({ bucket: z.string(), key: z.string() });

const uploadSchema = z.object({
  id: z.string(),
  /** When the execution learned of it. */
  since: z.number(),
});
/** The command line's publishing of a deploy's assets, which may still be going on. */
export type Upload = z.output<typeof uploadSchema>;

const imageSchema = z.object({ repository: z.string(), tag: z.string() });

/** Where assets are, without a way to publish them. An image's `tag` may also be a digest. */
export const assetNamesSchema = z.object({ files: z.array(objectSchema), images: z.array(imageSchema) });
export type AssetNames = z.output<typeof assetNamesSchema>;

export const assetBatchSchema = z.object({
  /** The exact zip that was read. The ETag makes a later read fail instead of mixing two uploads. */
  source: objectSchema.extend({
    versionId: z.string().optional(),
    etag: z.string(),
    /** The folder in the zip that holds manifest.json. It is empty, or ends in a slash. */
    topFolder: z.string(),
  }),
  files: z.array(
    objectSchema.extend({
      /** From the assembly's root. It is absent when a command builds the file, which only the CLI can run. */
      path: z.string().optional(),
      packaging: z.enum(['file', 'zip']),
    }),
  ),
  images: z.array(imageSchema),
  upload: uploadSchema.optional(),
  /** Where a task publishes them, unless that is the home environment. */
  environment: z.string().optional(),
});

/** The request of one `Publish` task. */
export type AssetBatch = z.output<typeof assetBatchSchema>;
export type AssemblySource = AssetBatch['source'];
export type FileAsset = AssetBatch['files'][number];
export type ImageAsset = AssetBatch['images'][number];
export type StackAssets = Pick<AssetBatch, 'files' | 'images'>;

export const assetBatchFormat = defineMessage(assetBatchSchema);
