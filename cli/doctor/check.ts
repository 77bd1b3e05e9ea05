import { CdkplaneError, messageOf, nameOf } from '../../functions/core/errors';
import { failureOf } from '../shared/failure';

/** `unchecked` means that AWS did not let the check finish, so it says nothing either way. */
export type Status = 'ok' | 'warning' | 'failed' | 'unchecked';

export interface Finding {
  status: Status;
  message: string;
  remedy?: string;
}

/** The keys are the checks' names, which scripts may rely on. */
export type Checks = Record<string, () => Promise<Finding>>;

export interface CheckResult extends Finding {
  section: string;
  name: string;
  /** The URI of the target that was checked, unless that is the home environment. */
  environment?: string;
}

export const ok = (message: string): Finding => ({ status: 'ok', message });
export const warning = (message: string, remedy: string): Finding => ({ status: 'warning', message, remedy });
export const failed = (message: string, remedy: string): Finding => ({ status: 'failed', message, remedy });

function findingOf(error: unknown, onError: Status): Finding {
  const { code, message } = failureOf(error);
  if (code === 'ACCESS_DENIED') {
    return {
      status: 'unchecked',
      message: messageOf(error),
      remedy: 'Run doctor with credentials that may read this.',
    };
  }
  return { status: onError, message: `${error instanceof CdkplaneError ? code : nameOf(error)}: ${message}` };
}

/** Runs the checks side by side. One that throws gets the status `onError`, unless it only lacked a permission. */
export function runChecks(section: string, checks: Checks, onError: Status = 'failed'): Promise<CheckResult[]> {
  const results = Object.entries(checks).map(async ([name, check]) => ({
    section,
    name,
    ...(await check().catch((error: unknown) => findingOf(error, onError))),
  }));
  return Promise.all(results);
}
