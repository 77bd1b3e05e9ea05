import type { AwsCredentialIdentity } from '@smithy/types';
import { isAccessDenied } from '../../core/aws-errors';
import { CdkplaneError } from '../../core/errors';
import type { Target } from '../../core/target';

/** A warm function uses a session for this long, so that it soon notices a lost trust, or gets past a revocation. */
const REUSED_MS = 60_000;
/** The shortest that STS gives. */
const SESSION_SECONDS = 900;

export interface Assumption {
  roleArn: string;
  /** CloudTrail in the other account shows it. */
  sessionName: string;
  /** The error for a role that refuses. */
  refusal(): Promise<string>;
}

async function assume(home: Target, { roleArn, sessionName, refusal }: Assumption): Promise<AwsCredentialIdentity> {
  const { AssumeRoleCommand, STSClient } = await import('@aws-sdk/client-sts');
  const input = { RoleArn: roleArn, RoleSessionName: sessionName, DurationSeconds: SESSION_SECONDS };
  const { Credentials } = await home
    .client(STSClient)
    .send(new AssumeRoleCommand(input))
    .catch(async (cause: unknown) => {
      throw isAccessDenied(cause) ? new CdkplaneError('TARGET_UNREACHABLE', await refusal()) : cause;
    });
  const { AccessKeyId, SecretAccessKey, SessionToken, Expiration } = Credentials ?? {};
  if (!AccessKeyId || !SecretAccessKey) throw new CdkplaneError('INTERNAL_ERROR', `STS gave no keys for ${roleArn}.`);
  return {
    accessKeyId: AccessKeyId,
    secretAccessKey: SecretAccessKey,
    sessionToken: SessionToken,
    expiration: Expiration,
  };
}

export interface RoleSession {
  /** All clients of one account share these. They are renewed when needed, and a failure is not kept. */
  credentials(): Promise<AwsCredentialIdentity>;
  /** A session that began before this time is not used again. */
  forgetBefore(time: number): void;
}

export function sessionOf(home: Target, assumption: Assumption): RoleSession {
  let current: { since: number; keys: Promise<AwsCredentialIdentity> } | undefined;
  const forgetBefore = (time: number): void => {
    if (current && current.since < time) current = undefined;
  };
  const credentials = async (): Promise<AwsCredentialIdentity> => {
    forgetBefore(Date.now() - REUSED_MS);
    current ??= { since: Date.now(), keys: assume(home, assumption) };
    const used = current;
    try {
      // A client keeps credentials until five minutes before they expire. With this time, it asks before each call.
      return { ...(await used.keys), expiration: new Date(Date.now() + REUSED_MS) };
    } catch (error) {
      if (current === used) current = undefined;
      throw error;
    }
  };
  return { credentials, forgetBefore };
}
