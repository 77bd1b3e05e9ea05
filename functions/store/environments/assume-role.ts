import type { AwsCredentialIdentity } from '@smithy/types';
import { isAccessDenied } from '../../core/aws-errors';
import { CdkplaneError } from '../../core/errors';
import type { Target } from '../../core/target';

/** A task is far shorter than this, so its credentials never expire under it. The SDK asks again at five minutes. */
const RENEW_BEFORE_MS = 15 * 60_000;
/** A session goes on working after its trust is removed, so this is also how long a removal can go unnoticed. */
const SESSION_SECONDS = 3_600;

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
  /** Calls that overlap share one answer from STS. */
  renew(): Promise<AwsCredentialIdentity>;
}

export function sessionOf(home: Target, assumption: Assumption): RoleSession {
  let current: AwsCredentialIdentity | undefined;
  let renewal: Promise<AwsCredentialIdentity> | undefined;
  const renew = async (): Promise<AwsCredentialIdentity> => {
    renewal ??= assume(home, assumption).finally(() => {
      renewal = undefined;
    });
    current = await renewal;
    return current;
  };
  const credentials = async (): Promise<AwsCredentialIdentity> =>
    current && Number(current.expiration) - Date.now() > RENEW_BEFORE_MS ? current : renew();
  return { credentials, renew };
}
