import { type JsonObject, own } from '../core/json';

/** A type that stands for nothing. CloudFormation needs one resource to create a stack. */
export const PLACEHOLDER_TYPE = 'AWS::CloudFormation::WaitConditionHandle';

const REWRITTEN = 'It is written over the one that exists.';
const HARMLESS = 'Its handler is sent a Create, which changes nothing.';

/** CloudFormation cannot import these, but creating one again leaves AWS as it is. */
const SAFE_TO_CREATE: Record<string, string> = {
  'AWS::AppSync::GraphQLSchema': REWRITTEN,
  'AWS::CloudFormation::WaitConditionHandle': 'It gets a new URL.',
  'AWS::IAM::Policy': REWRITTEN,
  'AWS::IAM::UserToGroupAddition': 'Its users are in the group already.',
  'AWS::SNS::TopicPolicy': REWRITTEN,
  'AWS::SQS::QueuePolicy': REWRITTEN,
  'Custom::ECRAutoDeleteImages': HARMLESS,
  'Custom::LogRetention': HARMLESS,
  'Custom::S3AutoDeleteObjects': HARMLESS,
  'Custom::S3BucketNotifications': HARMLESS,
  'Custom::VpcRestrictDefaultSG': HARMLESS,
};

/** What a second create of this resource does, if that is known to be safe. */
export function effectOfCreatingAgain(type: string, properties: JsonObject): string | undefined {
  // On another's bucket, the handler tells its own notifications by the stack's id, which changes.
  if (type === 'Custom::S3BucketNotifications' && String(properties.Managed) !== 'true') return undefined;
  return own(SAFE_TO_CREATE, type);
}
