import * as z from 'zod';
import { own } from '../core/json';
import { checked, invalidAssembly, MANIFEST, pathNamedIn, readManifest } from './files';
import { type BuildableStack, loadStack } from './load-stack';
import type { AssemblyFiles, AssemblyStack } from './model';

const STACK = 'aws:cloudformation:stack';
const ASSET_MANIFEST = 'cdk:asset-manifest';
const STAGE = 'cdk:cloud-assembly';
const ENVIRONMENT = /^aws:\/\/([^/]+)\/([^/]+)$/;

const manifestSchema = z.object({
  version: z.string(),
  artifacts: z.record(z.string(), z.looseObject({ type: z.string() })).default({}),
  missing: z.array(z.object({ key: z.string() })).default([]),
});

const stackSchema = z.object({
  environment: z.string().regex(ENVIRONMENT, 'expected aws://account/region'),
  displayName: z.string().optional(),
  dependencies: z.array(z.string()).default([]),
  metadata: z.unknown().optional(),
  additionalMetadataFile: z.string().optional().catch(undefined),
  properties: z.object({
    templateFile: z.string(),
    stackName: z.string().optional(),
    terminationProtection: z.boolean().default(false),
    parameters: z.record(z.string(), z.string()).default({}),
    tags: z.record(z.string(), z.string()).default({}),
  }),
});
const assetManifestSchema = z.object({ properties: z.object({ file: z.string() }) });
const stageSchema = z.object({ properties: z.object({ directoryName: z.string() }) });

/** Every stack of an assembly, those in stages included. Only manifests are read until a stack is loaded. */
export async function readStacks(files: AssemblyFiles): Promise<AssemblyStack<BuildableStack>[]> {
  const stacks: AssemblyStack<BuildableStack>[] = [];
  // Iterating a Set visits what is added on the way, and each manifest once.
  const manifests = new Set([MANIFEST]);
  for (const path of manifests) {
    const { artifacts, missing } = await readManifest(files, path, manifestSchema);
    if (missing.length > 0) {
      throw invalidAssembly(
        files.origin,
        `it was synthesized without the context ${missing.map(({ key }) => key).join(', ')}, so it holds dummy values`,
        'Run `cdkplane deploy`, or `cdk synth` with AWS credentials, which looks the values up.',
      );
    }
    const artifact = <T>(id: string, schema: z.ZodType<T>): T =>
      checked(files, `artifact ${id} of ${path}`, schema, own(artifacts, id));
    const ofType = (type: string, ids: string[]): string[] => ids.filter((id) => own(artifacts, id)?.type === type);
    const byId = new Map<string, AssemblyStack<BuildableStack>>();

    for (const id of ofType(STAGE, Object.keys(artifacts))) {
      manifests.add(pathNamedIn(files, path, `${artifact(id, stageSchema).properties.directoryName}/${MANIFEST}`));
    }
    for (const id of ofType(STACK, Object.keys(artifacts))) {
      const { environment: uri, displayName = id, dependencies, properties, ...notes } = artifact(id, stackSchema);
      const unknown = dependencies.find((other) => !own(artifacts, other));
      if (unknown) throw invalidAssembly(files.origin, `${id} depends on ${unknown}, which ${path} does not have`);
      const [, account = '', region = ''] = ENVIRONMENT.exec(uri) ?? [];
      const paths = {
        template: pathNamedIn(files, path, properties.templateFile),
        assetManifests: ofType(ASSET_MANIFEST, dependencies).map((other) =>
          pathNamedIn(files, path, artifact(other, assetManifestSchema).properties.file),
        ),
        metadata: {
          inline: notes.metadata,
          file: notes.additionalMetadataFile && pathNamedIn(files, path, notes.additionalMetadataFile),
        },
      };
      byId.set(id, {
        stackName: properties.stackName ?? id,
        displayName,
        environment: { account, region },
        // A stack may come before those that it depends on.
        get dependencies() {
          return dependencies.flatMap((other) => byId.get(other) ?? []);
        },
        parameters: properties.parameters,
        tags: properties.tags,
        terminationProtection: properties.terminationProtection,
        load: (environment, storage) => loadStack(files, paths, environment, storage),
      });
    }
    stacks.push(...byId.values());
  }
  if (stacks.length === 0) throw invalidAssembly(files.origin, 'it has no stacks', 'Add a Stack to the app.');
  return stacks;
}
