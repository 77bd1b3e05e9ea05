import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { kebabCase } from 'es-toolkit/string';
import * as z from 'zod';
import { CdkplaneError } from '../../functions/core/errors';
import { formatRule } from '../../functions/protocol/approval';
import { gcInputSchema } from '../../functions/protocol/gc';
import { parseStatePrefix } from '../../functions/store/prefixes/parse';
import { rulesOf } from '../shared/approval-rules';

/** This flag value removes a boundary, a schedule or the approval rules that an earlier install set. */
export const NONE = 'none';

const POLICY_ARN = /^arn:[\w-]+:iam::(aws|\d{12}):policy\/.+$/;
const POLICY_HINT = 'expected the ARN of a managed policy';
const RETENTION_DAYS = Object.values(RetentionDays).filter((days) => typeof days === 'number');

const bucketName = z.string().regex(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/, "expected a bucket's name, without s3://");

const schedule = z.string().regex(/^((rate|cron)\(.+\)|none)$/, `expected rate(...), cron(...) or "${NONE}"`);

export const storageSchema = z.object({
  stateBucket: bucketName.optional(),
  workBucket: bucketName.optional(),
  assetBucket: bucketName.optional(),
  assetRepository: z
    .string()
    .regex(/^[a-z0-9][a-z0-9._/-]+$/, "expected a repository's name")
    .optional(),
  sealingKey: z
    .string()
    .regex(/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/.+$/, 'expected the ARN of a KMS key')
    .optional(),
});

/** Each field is a flag of `install`. */
export const settingsSchema = storageSchema.extend({
  statePrefix: z.string().optional(),
  /** Unlike the other lists, what is given is added to it. */
  environment: z.array(z.string()).optional(),
  provisioningPolicy: z.array(z.string().regex(POLICY_ARN, POLICY_HINT)).optional(),
  permissionsBoundary: z
    .string()
    .refine((arn) => arn === NONE || POLICY_ARN.test(arn), `${POLICY_HINT}, or "${NONE}"`)
    .optional(),
  gcSchedule: schedule.optional(),
  gcOlderThan: gcInputSchema.shape.olderThan,
  gcDryRun: z.boolean().optional(),
  gcKeepReleases: z.number().optional(),
  driftSchedule: schedule.optional(),
  readPolicy: z.array(z.string().regex(POLICY_ARN, POLICY_HINT).or(z.literal(NONE))).optional(),
  /** Each is `PATTERN=LEVEL`. */
  requireApproval: z.array(z.string()).optional(),
  functionUrl: z.boolean().optional(),
  logRetentionDays: z.literal(RETENTION_DAYS, `expected one of ${RETENTION_DAYS.join(', ')}`).optional(),
  sliceSeconds: z.number().optional(),
});

/** Holds the names of storage. In a list of existing storage, a missing name means that the stack creates it. */
export type NamedStorage = z.infer<typeof storageSchema>;
export type Settings = z.infer<typeof settingsSchema>;

export const STORAGE_FIELDS = storageSchema.keyof().options;

export const flagOf = (field: string): string => `--${kebabCase(field)}`;

/** Returns only the settings that were given as flags, so that they can be merged into earlier ones. */
export function givenSettings(options: object): Settings {
  const given = parseFlags(settingsSchema, options);
  const { statePrefix, requireApproval } = given;
  if (requireApproval) given.requireApproval = rulesOf(requireApproval).map(formatRule);
  if (statePrefix === undefined) return given;
  return { ...given, statePrefix: parseStatePrefix(statePrefix, flagOf('statePrefix')) };
}

export function parseFlags<Flags>(schema: z.ZodType<Flags>, options: object): Flags {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${flagOf(String(path[0]))}: ${message}.`);
  throw new CdkplaneError('INVALID_INPUT', problems.join(' '));
}

/** Refuses the first of these flags that was given. */
export function refuseFlags(options: object, fields: readonly string[], reason: string): void {
  const [given] = Object.entries(options).find(([field, value]) => value !== undefined && fields.includes(field)) ?? [];
  if (given) throw new CdkplaneError('INVALID_INPUT', `${flagOf(given)} ${reason}.`);
}
