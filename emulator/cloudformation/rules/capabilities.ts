import { isObject, type JsonObject, own } from '../../../functions/core/json';
import { AwsError } from '../../gateway/errors';

/** The property that gives an IAM resource a name of the template's choice. */
const NAMES: Record<string, string> = {
  'AWS::IAM::Group': 'GroupName',
  'AWS::IAM::InstanceProfile': 'InstanceProfileName',
  'AWS::IAM::ManagedPolicy': 'ManagedPolicyName',
  'AWS::IAM::Role': 'RoleName',
  'AWS::IAM::User': 'UserName',
};
const UNNAMED = ['AWS::IAM::AccessKey', 'AWS::IAM::Policy', 'AWS::IAM::UserToGroupAddition'];

export function capabilityFor(resources: JsonObject[]): 'CAPABILITY_IAM' | 'CAPABILITY_NAMED_IAM' | undefined {
  const iam = resources.filter(({ Type }) => own(NAMES, String(Type)) || UNNAMED.includes(String(Type)));
  if (iam.length === 0) return undefined;
  const isNamed = ({ Type, Properties }: JsonObject): boolean =>
    isObject(Properties) && own(Properties, own(NAMES, String(Type)) ?? '') !== undefined;
  return iam.some(isNamed) ? 'CAPABILITY_NAMED_IAM' : 'CAPABILITY_IAM';
}

export function requireCapabilities(resources: JsonObject[], given: string[]): void {
  const needed = capabilityFor(resources);
  if (!needed || given.includes(needed) || given.includes('CAPABILITY_NAMED_IAM')) return;
  throw new AwsError('InsufficientCapabilitiesException', `Requires capabilities : [${needed}]`);
}
