import type { Environment } from '../../functions/core/environment';
import type { ClientClass } from '../../functions/core/target';

export const ENVIRONMENT: Environment = {
  account: '123456789012',
  region: 'us-east-1',
  partition: 'aws',
  urlSuffix: 'amazonaws.com',
};

/** An account and a region of the local cloud. Each exists as soon as it is called. */
export type Place = Pick<Environment, 'account' | 'region'>;

export const rootOf = (account: string): string => `arn:${ENVIRONMENT.partition}:iam::${account}:root`;

export const ACCOUNT_ROOT = rootOf(ENVIRONMENT.account);

/** What an ARN leaves out, or a mere name, is taken from `otherwise`. */
export function placeOf(nameOrArn: string | undefined, otherwise: Place = ENVIRONMENT): Place {
  const [, region, account] = /^arn:[^:]*:[^:]*:([\w-]*):(\d{12})?:/.exec(nameOrArn ?? '') ?? [];
  return { account: account ?? otherwise.account, region: region || otherwise.region };
}

const SECRET_KEY = 'local';
/** Any key that the gateway did not issue to a function is the home account's administrator. */
export const ADMINISTRATOR_KEY = 'local';

/** The key of another account's administrator names that account. moto reads it too. */
export const administratorOf = (account: string): string =>
  account === ENVIRONMENT.account ? ADMINISTRATOR_KEY : ADMINISTRATOR_KEY + account;

export const accountOfKey = (key: string): string => /^local(\d{12})$/.exec(key)?.[1] ?? ENVIRONMENT.account;

/** The settings that make a client the administrator there. */
export const administratorIn = ({ account, region }: Place): { region: string; credentials: object } => ({
  region,
  credentials: { accessKeyId: administratorOf(account), secretAccessKey: SECRET_KEY },
});

/** These variables point an AWS SDK at the local cloud. */
export function sdkEnvironment(
  endpoint: string,
  accessKey: string,
  region = ENVIRONMENT.region,
): Record<SdkVariable, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: region,
    // boto3 and version 1 of the AWS CLI read the region only from this variable.
    AWS_DEFAULT_REGION: region,
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: SECRET_KEY,
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

export type SdkVariable =
  | 'AWS_ENDPOINT_URL'
  | 'AWS_REGION'
  | 'AWS_DEFAULT_REGION'
  | 'AWS_ACCESS_KEY_ID'
  | 'AWS_SECRET_ACCESS_KEY'
  | 'AWS_EC2_METADATA_DISABLED';

/** An SDK client that acts as the administrator, whatever the user's environment and profile say. */
export function clientAt<Client>(Class: ClientClass<Client>, endpoint: string, overrides?: object): Client {
  return new Class({
    endpoint,
    ...administratorIn(ENVIRONMENT),
    // Other values of these three would make the SDK refuse the endpoint, or ask the metadata service.
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    defaultsMode: 'standard',
    ...overrides,
  });
}
