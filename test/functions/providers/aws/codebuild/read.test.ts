import { camelCased } from '../../../../../functions/providers/kit/camel-case';
import { awsError } from '../../harness/drive';
import { operations } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';
import { everything } from './cases';

const project = readingsOf('AWS::CodeBuild::Project', 'declared');

/** CodeBuild reports a project as it was requested, apart from these members. */
function replyFor({ BadgeEnabled, Triggers: { Webhook, ...webhook }, Visibility, ...settings }) {
  const live = {
    ...settings,
    Badge: { BadgeEnabled },
    ProjectVisibility: Visibility,
    Webhook: Webhook ? webhook : undefined,
  };
  return { BatchGetProjects: { projects: [camelCased(live, { renamed: { BuildSpec: 'buildspec' } })] } };
}

test('every property is read', async () => {
  expect(await project.differences(everything, replyFor(everything))).toEqual({});
  expect(await project.skipped(everything, replyFor(everything))).toEqual([]);
});

test('a role and a key that were given by name are no drift', async () => {
  const live = {
    ...everything,
    ServiceRole: 'arn:aws:iam::1:role/ci/build',
    EncryptionKey: 'arn:aws:kms:us-east-1:1:alias/ci',
  };
  const declared = { ...everything, ServiceRole: 'build', EncryptionKey: 'alias/ci' };
  expect(await project.differences(declared, replyFor(live))).toEqual({});
});

test('a webhook that was deleted is created again', async () => {
  const outcome = await project.revert(everything, {
    ...replyFor({ ...everything, Triggers: { Webhook: false } }),
    UpdateWebhook: () => Promise.reject(awsError('ResourceNotFoundException')),
  });
  expect(operations(outcome)).toEqual(['UpdateWebhook', 'CreateWebhook']);
});
