import { isAccessDenied } from '../../functions/core/aws-errors';
import { CdkplaneError, type Failure, messageOf, nameOf } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { inCliWords, learnConstructsIn } from '../wording/translate';
import { printJson, progress } from './output';

export const INTERRUPTED_EXIT_CODE = 130;

/** Ctrl-C has ended the command. */
export class Interrupted extends CdkplaneError {
  constructor(message: string) {
    super('CANCELLED', message);
  }
}

const BAD_CREDENTIALS = /CredentialsProviderError|ExpiredToken|UnrecognizedClient|InvalidClientTokenId/;
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT/;

export function failureOf(error: unknown): Failure {
  if (error instanceof CdkplaneError) return error.toFailure();
  const message = messageOf(error) || nameOf(error);
  if (BAD_CREDENTIALS.test(nameOf(error))) {
    return { code: 'ACCESS_DENIED', message: `${message}. Sign in to AWS, or choose a profile with --profile.` };
  }
  if (isAccessDenied(error)) {
    return {
      code: 'ACCESS_DENIED',
      message: `${message}. The construct's grantDeploy, grantPlan and grantRead give the permissions.`,
    };
  }
  const hint = UNREACHABLE.test(message) ? '. Check the network, --region, and AWS_ENDPOINT_URL if it is set.' : '';
  return { code: 'INTERNAL_ERROR', message: message + hint };
}

/** The JSON keeps the control plane's own message, as the console and the API give it. */
export function printFailure(failure: Failure, json: boolean): void {
  if (json) printJson({ error: failure });
  progress(`${failure.code}: ${inCliWords(failure.message, failure.code).split('\n').map(clean).join('\n')}`);
}

/** Prints what a command threw, with the construct paths of the resources that it names. */
export async function explainFailure(error: unknown, options: { json?: boolean; verbose?: boolean }): Promise<Failure> {
  const failure = failureOf(error);
  await learnConstructsIn(failure.message);
  printFailure(failure, Boolean(options.json));
  if (options.verbose && error instanceof Error && !(error instanceof CdkplaneError)) {
    for (const line of error.stack?.split('\n') ?? []) progress(`  ${clean(line)}`);
  }
  return failure;
}

/** 2 means partly done. As in cdkd, that includes a destroy that an importing stack holds up. */
export function exitCodeOf({ code }: Pick<Failure, 'code'>, commandName: string): 1 | 2 {
  const blockedDestroy = code === 'EXPORT_IN_USE' && commandName === 'destroy';
  return code === 'RESOURCES_SKIPPED' || code === 'ROLLBACK_INCOMPLETE' || blockedDestroy ? 2 : 1;
}
