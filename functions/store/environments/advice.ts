import { type Environment, environmentUri, parseEnvironmentUri } from '../../core/environment';
import type { Target } from '../../core/target';

const prefixFlag = (prefix: string): string => (prefix === 'cdkplane' ? '' : ` --prefix ${prefix}`);

const installTarget = (prefix: string, home: Environment, region: string): string =>
  `\`cdkplane install --target --trust ${home.account} --region ${region}${prefixFlag(prefix)}\``;

/** Says which environments there are, and gives the commands that add this one. */
export function notListed(
  { home, prefix, listed }: { home: Environment; prefix: string; listed: readonly string[] },
  uri: string,
): string {
  const problem = `This control plane does not deploy to ${uri}, only to ${[environmentUri(home), ...listed].join(', ')}.`;
  const wanted = parseEnvironmentUri(uri);
  if (!wanted) return problem;
  const add = `\`cdkplane install --environment ${uri} --region ${home.region}${prefixFlag(prefix)}\``;
  if (wanted.account === home.account) return `${problem} To add it, run ${add}.`;
  const first = installTarget(prefix, home, wanted.region);
  return `${problem} To add it, run ${first} in account ${wanted.account}, and then ${add} in account ${home.account}.`;
}

const UPLOADERS =
  ' To upload assets, you also need the permissions of grantDeploy, and to be among any that --uploader named there.';

/** STS gives one answer for a role that is missing and for one that does not trust the caller. */
export async function notTrusted(
  home: Target,
  prefix: string,
  roleArn: string,
  { account, region }: Pick<Environment, 'account' | 'region'>,
): Promise<string> {
  const { GetCallerIdentityCommand, STSClient } = await import('@aws-sdk/client-sts');
  const caller = await home
    .client(STSClient)
    .send(new GetCallerIdentityCommand({}))
    .then(
      ({ Arn }) => Arn?.replace(/:sts(::\d+):assumed-role\/([^/]+)\/.*/, ':iam$1:role/$2'),
      () => undefined,
    );
  return (
    `The role ${roleArn} does not exist, or does not trust ${caller ?? `account ${home.environment.account}`} ` +
    `with sts:AssumeRole. Run ${installTarget(prefix, home.environment, region)} in account ${account}.` +
    (roleArn.endsWith('-assets') ? UPLOADERS : '')
  );
}
