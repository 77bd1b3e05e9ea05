import * as z from 'zod';
import { parseEnvironmentUri } from './environment';
import { CdkplaneError } from './errors';
import { isObject, type JsonObject } from './json';
import { didYouMean } from './suggest';

const LONGEST_FIELD = 300;

// People type inputs in the console, so these schemas also accept unambiguous spellings such as "true" and "60".

export const typedFlag = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : value),
  z.boolean('expected true or false'),
);

export const typedSeconds = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.number('expected a whole number of seconds').int('expected a whole number of seconds').min(0, 'cannot be negative'),
);

export const typedList = z
  .preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string(), 'expected a list of names'))
  .transform((items) =>
    [...new Set(items.flatMap((item) => item.split(',').map((name) => name.trim())))].filter(Boolean),
  );

const ENVIRONMENT_FORM = 'expected aws://ACCOUNT/REGION, such as aws://123456789012/eu-west-1';

export const typedEnvironment = z
  .string(ENVIRONMENT_FORM)
  .trim()
  .toLowerCase()
  .overwrite((uri) => uri.replace(/\/$/, ''))
  .refine(parseEnvironmentUri, ENVIRONMENT_FORM);

function describe(issue: z.core.$ZodIssue, input: unknown, fields: readonly string[]): string {
  if (issue.code === 'unrecognized_keys') {
    const hint = (key: string): string => didYouMean(key, fields) || ` The fields are ${fields.join(', ')}.`;
    return issue.keys.map((key) => `"${key}" is not a field of this input.${hint(key)}`).join(' ');
  }
  const field = issue.path.join('.');
  if (field === '') return issue.message;
  const missing = issue.path.length === 1 && isObject(input) && input[field] === undefined && issue.code !== 'custom';
  return missing ? `"${field}" is missing. Add it to the input.` : `"${field}": ${issue.message}.`;
}

/** A large integer is rounded before our code runs, so every number beyond the safe range is refused. */
function refuseRoundedNumbers(input: JsonObject): void {
  // The list grows as it is walked, because an input can be nested deeper than the call stack.
  const fields = Object.entries(input);
  for (const [field, value] of fields) {
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      const problem = 'this number is too large for JSON to hold exactly. Put it in quotes.';
      throw new CdkplaneError('INVALID_INPUT', `${JSON.stringify(field.slice(0, LONGEST_FIELD))}: ${problem}`);
    }
    if (typeof value !== 'object' || value === null) continue;
    for (const [key, item] of Object.entries(value)) fields.push([`${field}.${key}`, item]);
  }
}

/** Validates an execution's input against a strict object. Messages name fields and never quote values. */
export function parseInput<Schema extends z.ZodObject>(schema: Schema, input: unknown): z.output<Schema> {
  if (!isObject(input)) throw new CdkplaneError('INVALID_INPUT', 'The input must be a JSON object, in braces.');
  const result = schema.safeParse(input);
  if (result.success) {
    refuseRoundedNumbers(input);
    return result.data;
  }
  const problems = result.error.issues.map((issue) => describe(issue, input, Object.keys(schema.shape)));
  throw new CdkplaneError('INVALID_INPUT', problems.slice(0, 10).join(' '));
}
