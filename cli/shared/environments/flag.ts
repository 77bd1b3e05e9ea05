import { InvalidArgumentError, Option } from 'commander';
import { parseEnvironmentUri } from '../../../functions/core/environment';

function environmentUri(typed: string): string {
  const uri = typed.trim().toLowerCase().replace(/\/$/, '');
  if (parseEnvironmentUri(uri)) return uri;
  throw new InvalidArgumentError('Give it as aws://ACCOUNT/REGION, such as aws://123456789012/eu-west-1.');
}

export const environmentFlag = (description = "the stack's environment (default: the control plane's own)"): Option =>
  new Option('--environment <aws://account/region>', description).argParser(environmentUri);
