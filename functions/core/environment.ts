/** An account and a region, in which stacks live. */
export interface Environment {
  readonly account: string;
  readonly region: string;
  readonly partition: string;
  readonly urlSuffix: string;
}

/** How the CDK writes an environment, and how inputs, outputs and settings name one. */
export const environmentUri = ({ account, region }: Pick<Environment, 'account' | 'region'>): string =>
  `aws://${account}/${region}`;

export function parseEnvironmentUri(uri: string): Pick<Environment, 'account' | 'region'> | undefined {
  const [, account, region] = /^aws:\/\/(\d{12})\/([a-z]{2,4}(?:-[a-z]+)+-\d{1,2})$/.exec(uri) ?? [];
  return account && region ? { account, region } : undefined;
}

/** What tells one stack from every other. `environment` is a URI, and is absent for the home environment. */
export interface StackLocation {
  readonly stackName: string;
  readonly environment?: string;
}

/** One text for a stack of any environment: `Shop` at home, and `aws://123456789012/eu-west-1/Shop` elsewhere. */
export const qualifiedName = ({ stackName, environment }: StackLocation): string =>
  environment === undefined ? stackName : `${environment}/${stackName}`;

export function parseQualifiedName(name: string): StackLocation {
  const [, environment, stackName = name] = /^(aws:\/\/[^/]+\/[^/]+)\/(.+)$/s.exec(name) ?? [];
  return environment === undefined ? { stackName } : { stackName, environment };
}

export const isSameStack = (one: StackLocation, other: StackLocation): boolean =>
  one.stackName === other.stackName && one.environment === other.environment;

/** The ARN of a regional resource in this environment. */
export function arnOf(environment: Environment, service: string, resource: string): string {
  return `arn:${environment.partition}:${service}:${environment.region}:${environment.account}:${resource}`;
}

/** The pseudo parameters that depend only on the environment. */
export function pseudoValues(environment: Environment): Record<string, string> {
  return {
    'AWS::AccountId': environment.account,
    'AWS::Region': environment.region,
    'AWS::Partition': environment.partition,
    'AWS::URLSuffix': environment.urlSuffix,
  };
}
