import {
  AddTagsToResourceCommand,
  DeleteParameterCommand,
  GetParameterCommand,
  ListTagsForResourceCommand,
  type ParameterMetadata,
  type ParameterTier,
  PutParameterCommand,
  paginateDescribeParameters,
  RemoveTagsFromResourceCommand,
  SSMClient,
} from '@aws-sdk/client-ssm';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import { tryParseJson } from '../../../core/json';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, named } from '../../kit/identity';
import { asDeclared, comparedIf, sameOnce } from '../../kit/spelling';
import { someTags, tagsFromMap } from '../../kit/tags';
import { choice, text, textMap } from '../../kit/values';

const IMAGE_CHECK_SECONDS = 120;
const NO_POLICIES = '[{}]';

const withoutSlash = (name: string): string => name.replace(/^\//, '');

function identify(
  environment: Environment,
  name: string,
  { Type, Value }: { Type?: string; Value?: string },
): FullIdentity {
  return {
    physicalId: name,
    attributes: { Type, Value, Arn: arnOf(environment, 'ssm', `parameter/${withoutSlash(name)}`) },
  };
}

/** SSM checks an image id after it has replied, and silently drops the write when the check fails. */
async function awaitImageCheck(context: ProviderContext, Name: string, value: string): Promise<void> {
  const live = await unlessMissing(context.client(SSMClient).send(new GetParameterCommand({ Name })));
  if (live?.Parameter?.Value === value) return;
  const error = new ProvisioningError(
    `SSM did not accept the value of ${Name}. It must be the id of an available image.`,
  );
  context.retryLater(error, IMAGE_CHECK_SECONDS);
}

/** A page may be empty although a later one has the parameter. */
async function detailsOf(context: ProviderContext, name: string): Promise<ParameterMetadata | undefined> {
  const ParameterFilters = [{ Key: 'Name', Option: 'Equals', Values: [name] }];
  for await (const page of paginateDescribeParameters({ client: context.client(SSMClient) }, { ParameterFilters })) {
    if (page.Parameters?.length) return page.Parameters[0];
  }
  return undefined;
}

export const parameter = defineProvider({
  type: 'AWS::SSM::Parameter',
  client: SSMClient,
  properties: {
    Name: text.optional(),
    // As in CloudFormation, SecureString is refused. The value is an attribute, so it would be stored in the state.
    Type: z.enum(['String', 'StringList']),
    Value: text,
    AllowedPattern: text.optional(),
    DataType: text.optional(),
    Description: text.optional(),
    Policies: text.optional(),
    Tags: textMap.optional(),
    Tier: choice<ParameterTier>().optional(),
  },
  returnsFromCloudControl: 'on-change',
  describe: ({ physicalId: Name }, { send }) => send(new GetParameterCommand({ Name })),
  tags: ({ physicalId: ResourceId }, { send }) => ({
    set: (Tags) => send(new AddTagsToResourceCommand({ ResourceType: 'Parameter', ResourceId, Tags })),
    remove: (TagKeys) => send(new RemoveTagsFromResourceCommand({ ResourceType: 'Parameter', ResourceId, TagKeys })),
  }),

  async toProperties({ Parameter = {} }, { physicalId: Name, properties: declared }, context) {
    const { AllowedPattern, Description, Policies, Tier, Tags } = declared;
    const needsDetails = [AllowedPattern, Description, Policies, Tier].some((value) => value !== undefined);
    const details = needsDetails ? await detailsOf(context, Name) : undefined;
    const policies = details?.Policies?.flatMap(({ PolicyText }) => tryParseJson(PolicyText ?? '') ?? []) ?? [];
    const tagged =
      Tags && (await context.send(new ListTagsForResourceCommand({ ResourceType: 'Parameter', ResourceId: Name })));
    return {
      ...details,
      Name: asDeclared(declared.Name, Parameter.Name, sameOnce(withoutSlash)),
      Type: Parameter.Type,
      DataType: Parameter.DataType,
      // Someone may have put a SecureString in its place.
      Value: comparedIf(Parameter.Type !== 'SecureString', Parameter.Value),
      Policies: policies.length === 0 && Policies === NO_POLICIES ? NO_POLICIES : JSON.stringify(policies),
      // Intelligent-Tiering is a way to choose the tier, and SSM reports the one that it chose.
      Tier: comparedIf(Tier !== 'Intelligent-Tiering', details?.Tier),
      Tags: tagged?.TagList,
    };
  },

  async create({ Tags, ...declared }, context) {
    const Name = named(declared.Name, 'Name');
    // The identity from `createNamed` is stored between tasks, so the value is added only afterwards.
    await context.createNamed(Name, () =>
      context.send(new PutParameterCommand({ ...declared, Name, Tags: someTags(tagsFromMap(Tags)) })),
    );
    if (declared.DataType === 'aws:ec2:image') await awaitImageCheck(context, Name, declared.Value);
    return identify(context.environment, Name, declared);
  },

  async update({ physicalId: Name, properties: before }, after, context) {
    if (changed(before, after, 'Type', 'Value', 'AllowedPattern', 'DataType', 'Description', 'Policies', 'Tier')) {
      const command = new PutParameterCommand({
        Name,
        Overwrite: true,
        Type: after.Type,
        Value: after.Value,
        AllowedPattern: orReset(before.AllowedPattern, after.AllowedPattern, ''),
        DataType: orReset(before.DataType, after.DataType, 'text'),
        Description: orReset(before.Description, after.Description, ''),
        Policies: orReset(before.Policies, after.Policies, NO_POLICIES),
        // SSM has no way back from the advanced tier, so a removal leaves the tier as it is.
        Tier: after.Tier,
      });
      await context.call('put', () => context.send(command));
      if (after.DataType === 'aws:ec2:image') await awaitImageCheck(context, Name, after.Value);
    }
    return identify(context.environment, Name, after);
  },

  deleteIfExists: ({ physicalId: Name }, { send }) => send(new DeleteParameterCommand({ Name })),

  async readAttributes({ physicalId: Name }, context) {
    const { Parameter = {} } = await context.send(new GetParameterCommand({ Name }));
    return identify(context.environment, Name, Parameter).attributes;
  },
});
