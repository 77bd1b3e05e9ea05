import { isObject, tryParseJson } from './json';

/** Scripts match on these, so a code is never renamed or removed. docs/reference/inputs-and-errors.md explains each. */
export const ERROR_CODES = [
  'INVALID_INPUT',
  'INVALID_TEMPLATE',
  'INVALID_ASSEMBLY',
  'WRONG_ENVIRONMENT',
  'TARGET_UNREACHABLE',
  'LIMIT_EXCEEDED',
  'UNSUPPORTED_TYPE',
  'ASSET_MISSING',
  'ASSET_PUBLISH_FAILED',
  'STACK_NOT_FOUND',
  'STACK_PROTECTED',
  'STACK_LOCKED',
  'STACK_IN_CLOUDFORMATION',
  'STACK_UNDER_OTHER_PREFIX',
  'STATE_UNREADABLE',
  'STATE_CONFLICT',
  'STATE_NEEDS_CDKD',
  'VALUE_MASKED',
  'CONFIRMATION_REQUIRED',
  'APPROVAL_REQUIRED',
  'PLAN_NOT_FOUND',
  'PLAN_STALE',
  'PLAN_EXCEEDED',
  'NEEDS_DEPLOY_RIGHTS',
  'RELEASE_NOT_FOUND',
  'MOVE_BLOCKED',
  'IMPORT_FAILED',
  'EXPORT_FAILED',
  'STATEFUL_REPLACE_BLOCKED',
  'CREATE_ONLY_DROP_NEEDS_REPLACEMENT',
  'REPLACEMENT_NEEDS_NEW_NAME',
  'SNAPSHOT_UNSUPPORTED',
  'EXPORT_IN_USE',
  'EXPORT_NOT_FOUND',
  'EXPORT_NAME_TAKEN',
  'ATTRIBUTE_UNAVAILABLE',
  'DYNAMIC_REFERENCE_FAILED',
  'RESOURCE_FAILED',
  'RESOURCES_SKIPPED',
  'NOTHING_TO_ROLL_BACK',
  'ROLLBACK_INCOMPLETE',
  'CANCELLED',
  'RUN_SUPERSEDED',
  'RUN_INTERRUPTED',
  'RUN_NOT_FOUND',
  'GC_LOCKED',
  'GC_STATE_UNREADABLE',
  'GC_DELETE_FAILED',
  'INVALID_BOOTSTRAP_MARKER',
  'UNSUPPORTED_BOOTSTRAP_MARKER_VERSION',
  'ASSET_STORAGE_FOREIGN_BUCKET',
  'NOT_INSTALLED',
  'SYNTH_FAILED',
  'LOCAL_CLOUD_UNAVAILABLE',
  'ACCESS_DENIED',
  'INTERNAL_ERROR',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export const knownCode = (name: string | undefined): ErrorCode | undefined => ERROR_CODES.find((code) => code === name);

/** An error as data, which a task hands to a Fail state. */
export interface Failure {
  code: ErrorCode;
  message: string;
}

/** An error that a user can act on. Its message says where it arose, why, and how to fix it. */
export class CdkplaneError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    // Lambda reports `name` as the error type, which is what Step Functions matches on.
    this.name = code;
  }

  toFailure(): Failure {
    return { code: this.code, message: this.message };
  }
}

// Errors from another realm (a worker, a test sandbox) fail `instanceof Error`, so these two read fields instead.
export function messageOf(error: unknown): string {
  return isObject(error) && 'message' in error ? String(error.message) : String(error);
}

export function nameOf(error: unknown): string {
  return isObject(error) && 'name' in error ? String(error.name) : 'Error';
}

/** The message in a Step Functions cause, which is JSON when a Lambda threw, and plain text from a Fail state. */
export function messageOfCause(cause: string): string {
  const thrown = tryParseJson(cause);
  return isObject(thrown) && typeof thrown.errorMessage === 'string' ? thrown.errorMessage : cause;
}

/** A plan for someone who may not deploy cannot do this. `alternative` is a sentence with another way, if there is one. */
export function needsDeployRights(problem: string, alternative?: string): CdkplaneError {
  const remedy = 'Someone who may deploy can get the plan from a deploy with "requireApproval": "any-change".';
  return new CdkplaneError('NEEDS_DEPLOY_RIGHTS', [problem, alternative, remedy].filter(Boolean).join(' '));
}
