import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { QueryApi } from '../../infra/parts/query';
import { Storage } from '../../infra/storage';

const stack = new Stack(new App(), 'Plane', { env: { account: '123456789012', region: 'us-east-1' } });
const storage = new Storage(stack, 'Storage', 'cdkplane', {});
new QueryApi(stack, 'Query', { prefix: 'cdkplane', storage, logRetention: RetentionDays.ONE_DAY });
const template = Template.fromStack(stack);

test('the function URL needs a signature', () => {
  template.hasResourceProperties('AWS::Lambda::Url', { AuthType: 'AWS_IAM' });
});

test('apart from writing its log, the query role can only list and read', () => {
  const actions = Object.values(template.findResources('AWS::IAM::Policy'))
    .flatMap(({ Properties }) => Properties.PolicyDocument.Statement)
    .flatMap(({ Action }) => Action);
  const others = new Set(actions.filter((action) => !action.startsWith('logs:')));
  expect(others).toEqual(new Set(['s3:GetObject', 's3:ListBucket']));
  expect(JSON.stringify(template.findResources('AWS::IAM::Role'))).not.toMatch(/ManagedPolicyArns|"Policies"/);
});
