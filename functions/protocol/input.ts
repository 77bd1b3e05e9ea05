import * as z from 'zod';
import { typedEnvironment, typedFlag, typedList, typedSeconds } from '../core/input';
import { isObject, type JsonObject } from '../core/json';

/** The destroy machine starts a `forget`. Each of the others has its own. */
export const commandSchema = z.enum(['deploy', 'destroy', 'rollback', 'forget']);
export type Command = z.output<typeof commandSchema>;

const flag = typedFlag.default(false);
const list = typedList.default([]);
const uri = z.string('expected an s3:// URI').trim();

/** Checked against the stored key's grammar later: with an assembly it may also be a path such as `Prod/Api`. */
const stackName = z.string('expected a stack name').trim().min(1, 'cannot be empty');

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected a string or a number').transform(String);
const parameterValue = z.union(
  [scalar, z.array(scalar).transform((items) => items.join(','))],
  'expected a string, a number or a list',
);

const TAG_KEY_RULE = 'a key has 1 to 128 characters, and does not start with "aws:"';
const stackTags = z
  .record(
    z.string(),
    scalar.refine((value) => value.length <= 256, 'a value has at most 256 characters'),
    'expected an object of keys and values',
  )
  .refine((tags) => Object.keys(tags).every((key) => /^(?!aws:).{1,128}$/iu.test(key)), TAG_KEY_RULE)
  .refine((tags) => Object.keys(tags).length <= 50, 'a stack has at most 50 tags');

/** Who asked for a run, and why. Step Functions does not tell an execution its caller, so these are the caller's word. */
export const provenanceSchema = z.object({
  caller: z.string('expected text').trim().max(2_048, 'has at most 2,048 characters').optional(),
  gitCommit: z.string('expected text').trim().max(100, 'has at most 100 characters').optional(),
  message: z.string('expected text').trim().max(1_000, 'has at most 1,000 characters').optional(),
});
export type Provenance = z.output<typeof provenanceSchema>;

export const APPROVAL_LEVELS = ['never', 'broadening', 'destructive', 'parameter-reset', 'any-change'] as const;
export type ApprovalLevel = (typeof APPROVAL_LEVELS)[number];

/** One level, or several of which any may apply. */
export const approvalLevelsSchema = typedList.pipe(
  z.array(z.enum(APPROVAL_LEVELS, `expected one or more of ${APPROVAL_LEVELS.join(', ')}`)),
);

const approving = {
  requireApproval: approvalLevelsSchema.default([]),
  planId: z.string('expected the id of a plan').trim().optional(),
};

const STACK_COUNT = 'expected a whole number of stacks, from 1';
/** How many stacks may run at once. More than the state machine allows counts as that many. */
const concurrency = z
  .preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    z.int(STACK_COUNT).min(1, STACK_COUNT),
  )
  .optional();

const common = {
  ...provenanceSchema.shape,
  stackName: stackName.optional(),
  /** Where the stacks are that do not say so themselves. By default, the control plane's own account and region. */
  environment: typedEnvironment.optional(),
  dryRun: flag,
  skipFinalSnapshot: flag,
  lockTimeoutSeconds: typedSeconds.default(900),
  /** How long one resource may take. By default four hours, which the slowest databases need. */
  resourceTimeoutSeconds: typedSeconds.refine((seconds) => seconds > 0, 'must be at least 1').default(4 * 3_600),
};

const deleting = {
  allowUnaddressed: flag,
  /** Addresses to forget instead of deleting, whatever their policy. */
  retain: list,
};

const byAddress = (what: string): z.ZodDefault<z.ZodRecord<z.ZodString, z.ZodString>> =>
  z
    .record(z.string().trim(), z.string(`expected ${what}`).trim().min(1, 'cannot be empty'), 'expected an object')
    .default({});

const deploying = {
  /** From each old address to the new one. */
  moves: byAddress('the new address'),
  /** From each address to the physical id of the resource that it adopts. */
  import: byAddress('a physical id'),
  importExisting: flag,
  fromCloudFormation: flag,
  revertDrift: flag,
  noRollback: flag,
  /** The run says in its events when it only waits for AWS, so that whoever follows it can stop there. */
  noWait: flag,
  preferSdkRoute: list,
  pinCcApi: list,
  recreateViaCcApi: list,
  recreateViaSdkProvider: list,
  recreate: list,
  allowDataLoss: list,
  ignoreCloudFormation: flag,
  cloudFormationFallback: flag,
  ignoreOtherPrefixes: flag,
  yes: flag,
  replace: flag,
  forceStatefulRecreation: flag,
};

export const deployInput = z.strictObject({
  ...common,
  stackNames: list,
  concurrency,
  assembly: uri.optional(),
  /** The command line sets this to the execution's name if it is still uploading the assembly's assets. */
  uploadId: z.uuid('expected the id that the command line gives an upload. Leave this field out').optional(),
  template: z
    .union([z.string(), z.custom<JsonObject>(isObject)], 'expected an object, or JSON or YAML text')
    .optional(),
  templateUrl: uri.optional(),
  /** Keyed by `Name`, or by `Stack:Name` for one stack of several. */
  parameters: z.record(z.string(), parameterValue, 'expected an object of names and values').default({}),
  /** Instead of those that the assembly gives its stacks. */
  tags: stackTags.optional(),
  exclusively: flag,
  previousParameters: flag,
  /** The run id of an earlier deploy of `stackName`. */
  release: z.string('expected the run id of a release').trim().optional(),
  ...approving,
  ...deploying,
  ...deleting,
});

/** The installation lists these, because the command line may send them unasked only to a control plane that has them. */
export const INPUT_FEATURES = [
  'uploadId',
  'planId',
  'requireApproval',
  'caller',
  'release',
  'forget',
  'environment',
  'concurrency',
] as const;

export const destroyInput = z.strictObject({
  ...common,
  stackNames: list,
  concurrency,
  purgeEvents: flag,
  /** With this nothing is destroyed: these addresses leave the state, and stay in AWS. */
  forget: typedList.refine(({ length }) => length > 0, 'needs at least one address').optional(),
  ...approving,
  ...deleting,
});

export const rollbackInput = z.strictObject({ ...common, stackName, skip: list });

/** The fields of any command's input that steer a run. Those that a command or an older release lacks get defaults. */
export const runOptionsSchema = z
  .object({
    ...common,
    ...approving,
    ...deploying,
    ...deleting,
    previousParameters: flag,
    release: deployInput.shape.release,
    purgeEvents: flag,
    skip: list,
    forget: list,
  })
  .omit({ stackName: true, environment: true, dryRun: true, lockTimeoutSeconds: true });

export type RunOptions = z.output<typeof runOptionsSchema>;
export type DeployInput = z.output<typeof deployInput>;
