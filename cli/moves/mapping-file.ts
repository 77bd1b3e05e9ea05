import { readFile, stat } from 'node:fs/promises';
import * as z from 'zod';
import { environmentUri } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { isObject, type Json } from '../../functions/core/json';
import { readText } from '../../functions/template/read/parse';

export type Move = [from: string, to: string];

const MOST_BYTES = 1024 * 1024;

const pairsSchema = z.record(
  z.string(),
  z.string('expected the new address').trim().min(1, 'cannot be empty'),
  'expected an object of old and new addresses',
);

const ACCOUNT_FORM = 'expected the 12 digits of an account';
const REGION_FORM = 'expected a region, such as eu-west-1';

const groupsSchema = z.array(
  z.object(
    {
      account: z.coerce
        .string()
        .trim()
        .regex(/^\d{12}$/, ACCOUNT_FORM),
      region: z
        .string(REGION_FORM)
        .trim()
        .regex(/^[a-z]+(-[a-z]+)+-\d+$/, REGION_FORM),
      resources: pairsSchema,
    },
    'expected an object with account, region and resources',
  ),
  'expected a list',
);

/** The CDK's code reads the first of these, and its manual gives the second. */
const GROUP_KEYS = ['environments', 'mappings'];

function checked<T>(schema: z.ZodType<T>, value: unknown, file: string, within: string[]): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = [...within, ...(issue?.path ?? [])].join('.') || 'its top level';
  throw new CdkplaneError('INVALID_INPUT', `${file}, at ${place}: ${issue?.message}.`);
}

async function readDocument(file: string): Promise<Json> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats || stats.isDirectory()) {
    throw new CdkplaneError('INVALID_INPUT', `--moves takes OLD=NEW or a file, and there is no file ${file}.`);
  }
  if (stats.size > MOST_BYTES) {
    throw new CdkplaneError('LIMIT_EXCEEDED', `${file} is past the limit of 1 MB for a file of moves.`);
  }
  const bytes = await readFile(file);
  try {
    return readText(bytes, file);
  } catch (error) {
    throw error instanceof CdkplaneError ? new CdkplaneError('INVALID_INPUT', error.message) : error;
  }
}

/** Reads the mapping file of `cdk refactor`, or an object like the input's `moves`. */
export async function readMappingFile(file: string): Promise<Move[]> {
  const document = await readDocument(file);
  const keys = GROUP_KEYS.filter((key) => isObject(document) && typeof document[key] === 'object');
  if (!isObject(document) || keys.length === 0) return Object.entries(checked(pairsSchema, document, file, []));
  return keys
    .flatMap((key) => checked(groupsSchema, document[key], file, [key]))
    .flatMap((group) => {
      const inGroup = (location: string): string => `${environmentUri(group)}/${location.trim()}`;
      return Object.entries(group.resources).map(([from, to]): Move => [inGroup(from), inGroup(to)]);
    });
}
