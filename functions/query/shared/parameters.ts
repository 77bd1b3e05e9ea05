import * as z from 'zod';

/**
 * A stack name must be a single key segment, so that a request cannot leave the stack's own prefix. More names are
 * allowed than in a deploy, because every stack that the bucket lists must be readable.
 */
const stackParameter = z
  .string()
  .max(900, 'is too long for the name of a stack')
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it refuses
  .regex(/^(?!\.\.?$|_index$)[^/\\\x00-\x1f\x7f]+$/, 'is not the name of a stack')
  .describe('A nested stack is named `Parent~LogicalId`.');

const regionParameter = z
  .string()
  .regex(/^[a-z]{2,8}(-[a-z]{2,12}){1,3}-\d{1,2}$/, 'must be a region, such as us-east-1')
  .optional()
  .describe('Needed only for a stack that is in several regions.');

const accountParameter = z
  .string()
  .regex(/^\d{12}$/, 'must be the 12 digits of an account')
  .optional()
  .describe("By default the control plane's own account if that has the stack, and otherwise the only one that does.");

/** Every route under `/v1/stacks/{stack}` extends this input. */
export const stackInput = z.object({ stack: stackParameter, region: regionParameter, account: accountParameter });
export type StackInput = z.output<typeof stackInput>;

export function wholeNumber(least: number, most: number): z.ZodCoercedNumber {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.coerce.number({ error }).int({ error, abort: true }).min(least, error).max(most, error);
}

export function limitParameter(usual: number, most: number): z.ZodDefault<z.ZodCoercedNumber> {
  return wholeNumber(1, most).default(usual).describe('The most items to return. A page may hold fewer.');
}

export function cursorParameter(pattern: RegExp): z.ZodOptional<z.ZodString> {
  return z
    .string()
    .regex(pattern, 'must be the nextCursor of an earlier reply')
    .optional()
    .describe('The `nextCursor` of the previous page.');
}

export function oneOf<const Values extends readonly string[]>(
  values: Values,
): z.ZodEnum<z.util.ToEnum<Values[number]>> {
  return z.enum(values, `must be one of ${values.join(', ')}`);
}
