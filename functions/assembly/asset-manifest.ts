import * as z from 'zod';
import type { Environment } from '../core/environment';
import { pathNamedIn, readManifest } from './files';
import type { AssemblyFiles } from './model';
import { fillPlaceholders } from './redirect';

// Sources are loose, because the CLI hands them whole to the CDK's own publisher.
const fileSource = z.looseObject({ path: z.string().optional(), packaging: z.enum(['file', 'zip']).default('file') });
const imageSource = z.looseObject({ directory: z.string().optional() });
const region = z.string().optional();
/** The construct's path within its stack. Older versions of the CDK write none. */
const displayName = z.string().optional().catch(undefined);
const mapOf = <T>(value: z.ZodType<T>): z.ZodType<Record<string, T>> => z.record(z.string(), value).default({});

const assetManifestSchema = z.object({
  files: mapOf(
    z.object({
      displayName,
      source: fileSource,
      destinations: mapOf(z.object({ bucketName: z.string(), objectKey: z.string(), region })),
    }),
  ),
  dockerImages: mapOf(
    z.object({
      displayName,
      source: imageSource,
      destinations: mapOf(z.object({ repositoryName: z.string(), imageTag: z.string(), region })),
    }),
  ),
});

/** One entry for each destination in this region. Paths in a source start at the assembly's root. */
export interface DeclaredAssets {
  files: { id: string; displayName?: string; source: z.infer<typeof fileSource>; bucket: string; key: string }[];
  images: { id: string; displayName?: string; source: z.infer<typeof imageSource>; repository: string; tag: string }[];
}

export async function readDeclaredAssets(
  files: AssemblyFiles,
  manifests: readonly string[],
  environment: Environment,
): Promise<DeclaredAssets> {
  const fill = (text: string): string => fillPlaceholders(text, environment);
  const local = <T extends { region?: string }>(destinations: Record<string, T>): T[] =>
    Object.values(destinations).filter(({ region }) => fill(region ?? environment.region) === environment.region);

  const declared: DeclaredAssets = { files: [], images: [] };
  for (const manifestPath of manifests) {
    const manifest = await readManifest(files, manifestPath, assetManifestSchema);
    const fromRoot = (path?: string): string | undefined => path && pathNamedIn(files, manifestPath, path);
    for (const [id, asset] of Object.entries(manifest.files)) {
      const source = { ...asset.source, path: fromRoot(asset.source.path) };
      for (const { bucketName, objectKey } of local(asset.destinations)) {
        declared.files.push({
          id,
          displayName: asset.displayName,
          source,
          bucket: fill(bucketName),
          key: fill(objectKey),
        });
      }
    }
    for (const [id, asset] of Object.entries(manifest.dockerImages)) {
      const source = { ...asset.source, directory: fromRoot(asset.source.directory) };
      for (const { repositoryName, imageTag } of local(asset.destinations)) {
        declared.images.push({
          id,
          displayName: asset.displayName,
          source,
          repository: fill(repositoryName),
          tag: fill(imageTag),
        });
      }
    }
  }
  return declared;
}
