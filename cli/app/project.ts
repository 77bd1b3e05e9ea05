import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import { PROGRESS_MODES } from '../shared/options';

const PROJECT_FILE = 'cdk.json';

const patterns = z.union([z.string().transform((one) => [one]), z.array(z.string())], 'expected a pattern or a list');

/** As in the CDK, an empty list leaves the app's own tags in force. */
const tags = z
  .array(z.object({ Key: z.string(), Value: z.string() }), 'expected a list of objects with Key and Value')
  .transform((list) => (list.length > 0 ? Object.fromEntries(list.map(({ Key, Value }) => [Key, Value])) : undefined));

/** `context` is not read here, because the CDK toolkit merges it with the other sources of context. */
export const projectSchema = z
  .looseObject({
    app: z.string(),
    build: z.string(),
    output: z.string(),
    profile: z.string(),
    region: z.string(),
    lookups: z.boolean(),
    assetMetadata: z.boolean(),
    pathMetadata: z.boolean(),
    validation: z.boolean(),
    debug: z.boolean(),
    debugApp: z.boolean(),
    debugCli: z.boolean(),
    verbose: z.union([z.boolean(), z.number()]),
    outputsFile: z.string(),
    progress: z.enum(PROGRESS_MODES),
    rollback: z.boolean(),
    quiet: z.boolean(),
    ignoreNoStacks: z.boolean(),
    tags,
    watch: z.object({ include: patterns, exclude: patterns }).partial(),
    /** It is checked by `deploy`, so that a bad value stops no other command. */
    requireApproval: z.unknown(),
  })
  .partial();

export type Project = z.infer<typeof projectSchema>;

function readSettings(file: string): Project {
  if (!existsSync(file)) return {};
  const unreadable = (problem: string): CdkplaneError =>
    new CdkplaneError('INVALID_INPUT', `${file} cannot be read (${problem}). Correct it.`);
  let json: unknown;
  try {
    // The decoder drops a byte order mark, as the CDK CLI does. To the CDK, null is the same as no value.
    json = JSON.parse(new TextDecoder().decode(readFileSync(file)), (_, value) => value ?? undefined);
  } catch (cause) {
    throw unreadable(`it is not valid JSON in UTF-8: ${messageOf(cause)}`);
  }
  const result = projectSchema.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw unreadable([issue?.path.join('.'), issue?.message].filter(Boolean).join(': '));
}

/** The settings in the current folder's cdk.json, over those in ~/.cdk.json. Either file may be absent. */
export function readProject(): Project {
  // The CDK takes a build command only from the project.
  const { build: _, ...personal } = readSettings(join(homedir(), '.cdk.json'));
  return { ...personal, ...readSettings(PROJECT_FILE) };
}
