import {
  AddTagsToResourceCommand,
  DeleteParameterCommand,
  GetParameterCommand,
  type ParameterTier,
  PutParameterCommand,
  RemoveTagsFromResourceCommand,
  SSMClient,
} from '@aws-sdk/client-ssm';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, named } from '../../kit/identity';
import { someTags, tagsFromMap } from '../../kit/tags';
import { choice, text, textMap } from '../../kit/values';

const IMAGE_CHECK_SECONDS = 120;
const NO_POLICIES = '[{}]';

function identify(
  environment: Environment,
  name: string,
  { Type, Value }: { Type?: string; Value?: string },
): FullIdentity {
  return {
    physicalId: name,
    attributes: { Type, Value, Arn: arnOf(environment, 'ssm', `parameter/${name.replace(/^\//, '')}`) },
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
