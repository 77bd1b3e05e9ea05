import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import {
  deleteLeftPlaceholders,
  placeholderName,
} from '../../../../functions/orchestrator/planning/transforms/placeholder';
import { parameter, queue, ref, resource } from '../../../support/stacks';
import { awsError } from '../../gc/support/memory-s3';
import { Region, refusal } from '../region';

const SAM = 'AWS::Serverless-2016-10-31';
const APPLICATION = 'https://awsserverlessrepo-changesets-1.s3.us-east-1.amazonaws.com/1/arn%3Aaws/app.yaml';

let region: Region;
/** CloudFormation's placeholder stacks, by name. */
let stacks: Map<string, object>;
let created: object[];
let macro: (template, parameters, input) => object;
let ending: object;

beforeEach(() => {
  region = new Region();
  [stacks, created, ending] = [new Map(), [], { Status: 'CREATE_COMPLETE' }];
  macro = ({ Transform, ...template }) => ({ ...template, Resources: { ...template.Resources, Added: queue() } });
  const operations = {
    ListExports: () => ({}),
    DescribeStacks: () => Promise.reject(awsError('ValidationError', 400)),
    ListStacks: () => ({ StackSummaries: [...stacks].map(([StackName, rest]) => ({ StackName, ...rest })) }),
    DeleteStack: async ({ StackName }) => stacks.delete(StackName),
    async CreateChangeSet(input) {
      created.push(input);
      const key = input.TemplateURL?.replace(`https://${region.backend.work.name}.s3.us-east-1.amazonaws.com/`, '');
      const template = JSON.parse(input.TemplateBody ?? (await region.backend.work.get(key)).text);
      const values = Object.fromEntries(input.Parameters.map((one) => [one.ParameterKey, one.ParameterValue]));
      stacks.set(input.StackName, { CreationTime: new Date(), processed: macro(template, values, input) });
    },
    DescribeChangeSet: ({ StackName }) => ({ StackId: `arn:stack/${StackName}/1`, ...ending }),
    GetTemplate: ({ StackName }) => ({
      TemplateBody: JSON.stringify(stacks.get(StackName).processed).replace(/\P{ASCII}/gu, '?'),
    }),
  };
  jest
    .spyOn(CloudFormationClient.prototype, 'send')
    .mockImplementation(async (command) => operations[command.constructor.name.replace('Command', '')](command.input));
});
afterEach(() => jest.restoreAllMocks());

const inputOf = (sections, fields = {}) => ({
  stackName: 'Shop',
  template: { Transform: SAM, Resources: { Queue: queue() }, ...sections },
  cloudFormationFallback: true,
  ...fields,
});
const preview = (sections = {}, fields = {}) => region.preview('deploy', inputOf(sections, fields));
const planned = async (sections = {}, fields = {}) =>
  (await region.plan('run', 'deploy', inputOf(sections, fields))).spec.stacks;

test.each([
  [{ Globals: {} }, `Transform: "${SAM}" is not supported`],
  [{ Transform: undefined, Resources: { 'Fn::Transform': {} } }, 'Resources: Fn::Transform is not supported'],
])('without the option %j is refused, and the refusal names the option', async (sections, text) => {
  const template = JSON.stringify(inputOf(sections).template);
  const { code, message } = await preview({}, { template, cloudFormationFallback: false }).catch((error) => error);
  expect(code).toBe('INVALID_TEMPLATE');
  expect(message).toContain(text);
  expect(message).toContain('--cloud-formation-fallback');
  expect(created).toEqual([]);
});

test('a dry run shows the processed template, and leaves no placeholder', async () => {
  const [{ changes }] = await preview();
  expect(changes.map(({ logicalId }) => logicalId).sort()).toEqual(['Added', 'Queue']);
  expect(created).toMatchObject([
    { StackName: expect.stringMatching(/^cdkplane-transform-/), ChangeSetType: 'CREATE' },
  ]);
  expect(stacks.size).toBe(0);
});

test('a large template goes by URL, and one that CloudFormation cannot take is refused', async () => {
  await preview({ Metadata: { Note: 'x'.repeat(52_000) } });
  expect(created).toMatchObject([{ TemplateURL: expect.stringContaining('/requests/') }]);
  await expect(preview({ Metadata: { Note: 'x'.repeat(2 ** 20) } })).rejects.toMatchObject(
    refusal('LIMIT_EXCEEDED', '1 MB'),
  );
});

test("the placeholder's name and id become the stack's own", async () => {
  macro = (_template, _values, { StackName }) => ({
    Resources: { It: parameter(`${StackName} arn:stack/${StackName}/1`) },
  });
  expect((await planned()).Shop.resources.It.properties.Value).toMatch(
    /^Shop arn:aws:cloudformation:\S+:stack\/Shop\//,
  );
});

test('text outside ASCII survives, in values, keys and the parameters that a transform writes out', async () => {
  macro = ({ Resources }, { Name }) => ({ Resources: { ...Resources, Added: parameter(`for ${Name}`) } });
  const It = parameter('Grüße? 日本 🚀', { Tags: { Größe: 'é' } });
  const sections = { Parameters: { Name: { Type: 'String' } }, Resources: { It } };
  const { resources } = (await planned(sections, { parameters: { Name: 'Zoë' } })).Shop;
  expect(resources.It.properties).toEqual(It.Properties);
  expect(resources.Added.properties.Value).toBe('for Zoë');
});

test('a change set that fails after its transforms have run still gives the template', async () => {
  ending = { Status: 'FAILED', StatusReason: 'No export named Vpc found' };
  expect(Object.keys((await planned()).Shop.resources)).toEqual(['Queue', 'Added']);
});

test.each([
  ['Transform Macro failed with: no', undefined],
  ['No transform named Macro found.', (template) => template],
])('"%s" is reported, and the placeholder is deleted', async (StatusReason, unprocessed) => {
  ending = { Status: 'FAILED', StatusReason };
  macro = unprocessed ?? macro;
  await expect(preview()).rejects.toMatchObject(refusal('INVALID_TEMPLATE', StatusReason));
  expect(stacks.size).toBe(0);
});

test("a template's constraints and rules are enforced here, and not sent", async () => {
  const sections = {
    Parameters: { Size: { Type: 'Number', MaxValue: 5 }, Names: { Type: 'CommaDelimitedList', Default: 'a, b' } },
    Rules: { R: { Assertions: [{ Assert: { 'Fn::Equals': [ref('Size'), 1] } }] } },
  };
  await expect(preview(sections, { parameters: { Size: 9 } })).rejects.toMatchObject(refusal('INVALID_INPUT', 'Size'));
  await expect(preview(sections, { parameters: { Size: 2 } })).rejects.toMatchObject(
    refusal('INVALID_INPUT', 'Rules.R'),
  );
  expect(created.map(({ Parameters }) => Parameters.map((one) => one.ParameterValue))).toEqual([['2', 'a,b']]);
  expect(JSON.parse(created[0].TemplateBody).Rules).toBeUndefined();
});

describe("an application, which is how the CDK's secret rotation comes", () => {
  const child = { Transform: SAM, Parameters: { Url: { Type: 'String' } }, Resources: { It: parameter(ref('Url')) } };
  const TemplateURL = `${APPLICATION}?X-Amz-Signature=abc`;
  const parent = {
    Resources: {
      Queue: queue(),
      App: resource('CloudFormation::Stack', { TemplateURL, Parameters: { Url: ref('Queue') } }),
    },
  };
  const serve = (body, status = 200) =>
    jest.spyOn(globalThis, 'fetch').mockImplementation(async () => new Response(JSON.stringify(body), { status }));

  test('is read from its presigned URL and expanded, and the signature is not kept', async () => {
    const fetched = serve(child);
    const stacksPlanned = await planned(parent);
    expect(fetched.mock.calls[0][0]).toBe(TemplateURL);
    expect(Object.keys(stacksPlanned['Shop~App'].resources)).toEqual(['It', 'Added']);
    expect(stacksPlanned['Shop~App'].resources.It.properties.Value).toEqual({ 'Fn::Parameter': 'Url' });
    expect(JSON.stringify(stacksPlanned)).not.toContain('Signature');
  });

  test('is refused if its URL has expired', async () => {
    serve({}, 403);
    await expect(preview(parent)).rejects.toMatchObject(refusal('INVALID_TEMPLATE', 'app.yaml cannot be read (403)'));
  });

  test('is refused if a transform uses a value that is not known yet', async () => {
    serve(child);
    macro = ({ Transform, ...template }, { Url }) => (Url ? { Resources: { It: parameter(`at ${Url}`) } } : template);
    await expect(preview(parent)).rejects.toMatchObject(
      refusal('INVALID_TEMPLATE', 'Parameters.Url: a transform needs'),
    );
    serve({ ...child, Transform: ['AWS::LanguageExtensions', SAM] });
    await expect(preview(parent)).rejects.toMatchObject(refusal('INVALID_TEMPLATE', 'AWS::LanguageExtensions needs'));
  });
});

test("only an owner's own placeholders and old ones are deleted", async () => {
  const nameOf = (executionArn, stackName = 'Shop') => placeholderName({ executionArn, stackName });
  const [own, sibling, running, old] = [nameOf('a'), nameOf('a', 'Other'), nameOf('b'), nameOf('c')];
  for (const name of [own, sibling, running]) stacks.set(name, { CreationTime: new Date() });
  for (const name of [old, 'Shop', 'cdkplane-transform-mine']) stacks.set(name, { CreationTime: new Date(0) });
  await deleteLeftPlaceholders(region.context.target, { executionArn: 'a', stackName: 'Shop' });
  expect([...stacks.keys()]).toEqual([sibling, running, 'Shop', 'cdkplane-transform-mine']);
  await deleteLeftPlaceholders(region.context.target, { executionArn: 'a' });
  expect([...stacks.keys()]).toEqual([running, 'Shop', 'cdkplane-transform-mine']);
});
