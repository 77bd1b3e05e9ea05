import { withAssetLocations } from '../../../../functions/orchestrator/export/plan/assets';
import { withInlined } from '../../../../functions/orchestrator/export/plan/references';
import { withSecretsAsParameters } from '../../../../functions/orchestrator/export/plan/secrets';
import { emptyTemplate, withImports } from '../../../../functions/orchestrator/export/plan/templates';
import { effectOfCreatingAgain } from '../../../../functions/resource-types/export';
import { encryptedToken } from '../../../../functions/secrets/tokens';
import { getAtt, queue, ref } from '../../../support/stacks';

const RETAINED = { DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain' };
const inline = ({ logicalId, attribute = 'ref' }) => (logicalId === 'Gone' ? `\${${attribute}}` : undefined);

test.each([
  [ref('Gone'), '${ref}'],
  [{ 'Fn::GetAtt': 'Gone.A.B' }, '${A.B}'],
  [
    [getAtt('Gone'), getAtt('Kept')],
    ['${Arn}', getAtt('Kept')],
  ],
  [{ 'Fn::Sub': '${Kept} ${!Gone}' }, { 'Fn::Sub': '${Kept} ${!Gone}' }],
  [{ 'Fn::Sub': 'a ${Gone.Arn}' }, { 'Fn::Sub': ['a ${Cdkplane0}', { Cdkplane0: '${Arn}' }] }],
  [{ 'Fn::Sub': ['${Gone}', { Gone: getAtt('Gone') }] }, { 'Fn::Sub': ['${Gone}', { Gone: '${Arn}' }] }],
])('%j is written out as %j', (written, expected) => {
  expect(withInlined(written, inline)).toEqual(expected);
});

test('a later import leaves the resources of an earlier one exactly as they were', () => {
  const template = {
    Resources: {
      First: queue({ A: { 'Fn::If': ['No', ref('Second'), ref('Name')] } }, { DependsOn: 'Policy' }),
      Second: queue({ A: ref('First'), B: ref('Policy') }, { DependsOn: ['First', 'Policy'] }),
      Policy: queue(),
    },
    Outputs: { A: { Value: 'a' } },
  };
  const first = withImports(emptyTemplate(template), template, ['First'], () => 'value');
  expect(withImports(first, template, ['Second'], () => 'value')).toEqual({
    Resources: {
      CdkplaneExportPlaceholder: expect.objectContaining(RETAINED),
      First: queue({ A: { 'Fn::If': ['No', 'value', ref('Name')] } }, RETAINED),
      Second: queue({ A: ref('First'), B: 'value' }, { DependsOn: ['First'], ...RETAINED }),
    },
  });
});

test('no secret stays in a template', () => {
  const token = encryptedToken({ wrappedKey: 'key', data: 'data' });
  const Parameters = { Own: { Type: 'String', NoEcho: true, Default: token } };
  const { template, parameters } = withSecretsAsParameters({
    template: { Parameters, Resources: { Queue: queue({ A: `a ${token}` }) } },
    parameters: {},
  });
  const name = template.Resources.Queue.Properties.A.Ref;
  expect(JSON.stringify(template)).not.toContain(token);
  expect([template.Parameters[name].NoEcho, parameters]).toEqual([true, { Own: token, [name]: `a ${token}` }]);
});

describe('an asset', () => {
  const theirs = 'cdk-hnb659fds-assets-123456789012-us-east-1';
  const places = {
    environment: { account: '123456789012', region: 'us-east-1' },
    ours: { bucket: 'ours', repository: 'images' },
    bootstrapBucket: theirs,
    inherited: { [theirs]: 'ours' },
  };
  const located = (declared, recorded, createOnly = []) =>
    withAssetLocations({ It: declared }, { It: recorded }, { createOnly }, places).It;
  const file = (S3Bucket) => ({ S3Bucket, S3Key: 'ours-a.zip' });

  test('is where the resource has it', () => {
    expect(located(file('ours'), file('ours'))).toEqual(file('ours'));
    expect(located(file('ours'), file(theirs))).toEqual(file(theirs));
    expect(located(['ours/*'], ['ours/*', `${theirs}/*`])).toEqual(['ours/*', `${theirs}/*`]);
    expect(located([{ Value: 'ours' }], [{ Value: 'ours' }], [['It']])).toEqual([{ Value: 'ours' }]);
  });

  test("is in the CDK's bucket if another would replace its resource", () => {
    expect(located(file({ 'Fn::Sub': 'ours' }), file('ours'), [['It']])).toEqual(
      file({ 'Fn::Sub': 'cdk-hnb659fds-assets-${AWS::AccountId}-${AWS::Region}' }),
    );
  });
});

test("notifications on another's bucket are not safe to create again", () => {
  const effects = [true, false].map((Managed) => effectOfCreatingAgain('Custom::S3BucketNotifications', { Managed }));
  expect(effects).toEqual([expect.any(String), undefined]);
});
