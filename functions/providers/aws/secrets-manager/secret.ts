import {
  CreateSecretCommand,
  DeleteSecretCommand,
  DescribeSecretCommand,
  GetRandomPasswordCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateSecretCommand,
} from '@aws-sdk/client-secrets-manager';
import * as z from 'zod';
import { isObject, tryParseJson } from '../../../core/json';
import { ProvisioningError } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { identifiedBy, named, returned } from '../../kit/identity';
import { ignoreError, retryOn } from '../../kit/refusals';
import { keyAsDeclared } from '../../kit/spelling';
import { someTags, syncTags } from '../../kit/tags';
import { flag, integer, tagList, text } from '../../kit/values';

const recipe = z.object({
  ExcludeCharacters: text.optional(),
  ExcludeLowercase: flag.optional(),
  ExcludeNumbers: flag.optional(),
  ExcludePunctuation: flag.optional(),
  ExcludeUppercase: flag.optional(),
  GenerateStringKey: text.optional(),
  IncludeSpace: flag.optional(),
  PasswordLength: integer.optional(),
  RequireEachIncludedType: flag.optional(),
  SecretStringTemplate: text.optional(),
});

const properties = {
  Name: text.optional(),
  Description: text.optional(),
  GenerateSecretString: recipe.optional(),
  KmsKeyId: text.optional(),
  SecretString: text.optional(),
  Tags: tagList.optional(),
};

/** Secrets Manager names no key for a secret that uses this one. */
const DEFAULT_KEY = 'alias/aws/secretsmanager';

/** A deleted secret keeps its name until Secrets Manager has removed it in the background. */
const NAME_REUSE_SECONDS = 120;

async function generate(secrets: SecretsManagerClient, declared: z.output<typeof recipe>): Promise<string> {
  const { SecretStringTemplate, GenerateStringKey, ...rules } = declared;
  const password = async (): Promise<string> =>
    returned((await secrets.send(new GetRandomPasswordCommand(rules))).RandomPassword, 'RandomPassword');
  if (SecretStringTemplate === undefined && GenerateStringKey === undefined) return password();
  const template = tryParseJson(SecretStringTemplate ?? '');
  if (!isObject(template) || GenerateStringKey === undefined) {
    throw new ProvisioningError(
      'GenerateSecretString needs both GenerateStringKey and a SecretStringTemplate that is a JSON object, or neither.',
    );
  }
  return JSON.stringify({ ...template, [GenerateStringKey]: await password() });
}

/** The value is never stored between tasks. A task that must send it again generates a new one. */
async function secretOf(
  secrets: SecretsManagerClient,
  declared: PropertiesOf<typeof properties>,
): Promise<string | undefined> {
  const { SecretString, GenerateSecretString } = declared;
  if (!GenerateSecretString) return SecretString;
  if (SecretString !== undefined) throw new ProvisioningError('Set SecretString or GenerateSecretString, not both.');
  return generate(secrets, GenerateSecretString);
}

export const secret = defineProvider({
  type: 'AWS::SecretsManager::Secret',
  client: SecretsManagerClient,
  properties,
  attributes: ({ physicalId }) => ({ Id: physicalId }),
  identify: ({ ARN }: { ARN?: string }) => identifiedBy('Id', ARN),

  async describe({ physicalId: SecretId }, { send }) {
    const live = await send(new DescribeSecretCommand({ SecretId }));
    return live.DeletedDate ? undefined : live;
  },
  writeOnly: ['GenerateSecretString', 'SecretString'],
  toProperties: ({ Name, Description, KmsKeyId = DEFAULT_KEY, Tags }, { properties: declared }) => ({
    Name,
    Description,
    KmsKeyId: declared.KmsKeyId ? keyAsDeclared(declared.KmsKeyId, KmsKeyId) : undefined,
    Tags,
  }),

  create(declared, context) {
    const secrets = context.client(SecretsManagerClient);
    const { Name, Description, KmsKeyId, Tags } = declared;
    return context.createNamed(named(Name, 'Name'), async () => {
      const SecretString = await secretOf(secrets, declared);
      const request = { Name, Description, KmsKeyId, SecretString, Tags: someTags(Tags) };
      const call = secrets.send(new CreateSecretCommand({ ...request, ClientRequestToken: context.token }));
      return retryOn(context, /scheduled for deletion/, NAME_REUSE_SECONDS, call);
    });
  },

  async update({ physicalId: SecretId, properties: before }, after, context) {
    const secrets = context.client(SecretsManagerClient);
    if (changed(before, after, 'Description', 'KmsKeyId')) {
      const Description = orReset(before.Description, after.Description, '');
      const KmsKeyId = changed(before, after, 'KmsKeyId') ? (after.KmsKeyId ?? '') : undefined;
      await context.call('settings', () => secrets.send(new UpdateSecretCommand({ SecretId, Description, KmsKeyId })));
    }
    await syncTags(context, before.Tags, after.Tags, {
      set: (Tags) => secrets.send(new TagResourceCommand({ SecretId, Tags })),
      remove: (TagKeys) => secrets.send(new UntagResourceCommand({ SecretId, TagKeys })),
    });
    // The value may have been rotated since, so it is written only when its declaration changes, and is never removed.
    if (!changed(before, after, 'SecretString', 'GenerateSecretString')) return;
    const SecretString = await secretOf(secrets, after);
    if (SecretString === undefined) return;
    // The token names the version. If it exists, a write whose reply was lost has made it.
    const call = secrets.send(new PutSecretValueCommand({ SecretId, SecretString, ClientRequestToken: context.token }));
    await ignoreError(/^ResourceExistsException/, call);
  },

  // As in CloudFormation there is no recovery window, which would hold the name for a week or more.
  deleteIfExists: ({ physicalId: SecretId }, { send }) =>
    send(new DeleteSecretCommand({ SecretId, ForceDeleteWithoutRecovery: true })),
});
