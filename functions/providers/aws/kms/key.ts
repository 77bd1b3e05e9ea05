import {
  CreateKeyCommand,
  DescribeKeyCommand,
  DisableKeyCommand,
  DisableKeyRotationCommand,
  EnableKeyCommand,
  EnableKeyRotationCommand,
  GetKeyPolicyCommand,
  GetKeyRotationStatusCommand,
  type KeySpec,
  type KeyUsageType,
  KMSClient,
  type Tag as KmsTag,
  ListResourceTagsCommand,
  type OriginType,
  PutKeyPolicyCommand,
  ScheduleKeyDeletionCommand,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateKeyDescriptionCommand,
} from '@aws-sdk/client-kms';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import type { JsonObject } from '../../../core/json';
import { ProvisioningError } from '../../contract';
import type { Sync } from '../../kit/changes';
import { changed, orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { type FullIdentity, returned } from '../../kit/identity';
import { ignoreError, retryOn } from '../../kit/refusals';
import { comparedIf } from '../../kit/spelling';
import { syncTags, type Tag } from '../../kit/tags';
import { choice, document, flag, integer, tagList, text } from '../../kit/values';
import { findKeyTagged } from './find-key';

const properties = {
  BypassPolicyLockoutSafetyCheck: flag.optional(),
  Description: text.optional(),
  Enabled: flag.optional(),
  EnableKeyRotation: flag.optional(),
  KeyPolicy: document.optional(),
  KeySpec: choice<KeySpec>().optional(),
  KeyUsage: choice<KeyUsageType>().optional(),
  MultiRegion: flag.optional(),
  Origin: choice<OriginType>().optional(),
  PendingWindowInDays: integer.optional(),
  RotationPeriodInDays: integer.optional(),
  Tags: tagList.optional(),
};

type Properties = PropertiesOf<typeof properties>;

/** As in CloudFormation, a change of one of these is refused: a new key could not read what the old one encrypted. */
const FIXED = {
  KeySpec: 'SYMMETRIC_DEFAULT',
  KeyUsage: 'ENCRYPT_DECRYPT',
  MultiRegion: false,
  Origin: 'AWS_KMS',
} as const;
const FIXED_NAMES = Object.keys(FIXED) as (keyof typeof FIXED)[];

const USUAL_ROTATION_DAYS = 365;
/** It takes a while for all of KMS to know that a key exists, or is enabled. */
const VISIBLE_SECONDS = 60;

const toKmsTags = (tags: Tag[]): KmsTag[] => tags.map(({ Key, Value }) => ({ TagKey: Key, TagValue: Value }));

function identify(environment: Environment, KeyId: string): FullIdentity {
  return { physicalId: KeyId, attributes: { Arn: arnOf(environment, 'kms', `key/${KeyId}`), KeyId } };
}

/** KMS gives this policy to a key that is created without one. */
function initialPolicy({ partition, account }: Environment): JsonObject {
  const Principal = { AWS: `arn:${partition}:iam::${account}:root` };
  const Statement = [
    { Sid: 'Enable IAM User Permissions', Effect: 'Allow', Principal, Action: 'kms:*', Resource: '*' },
  ];
  return { Version: '2012-10-17', Id: 'key-default-1', Statement };
}

async function assertSameKind(kms: KMSClient, KeyId: string, after: Properties): Promise<void> {
  const { KeyMetadata } = await kms.send(new DescribeKeyCommand({ KeyId }));
  const name = FIXED_NAMES.find((name) => (KeyMetadata?.[name] ?? FIXED[name]) !== (after[name] ?? FIXED[name]));
  if (name) throw new ProvisioningError(`The ${name} of a key cannot change. Declare another key instead.`);
}

/** Rotation can be set only while the key is enabled, so enabling comes first and disabling last. */
const writeSwitches: Sync<Properties> = async (context, KeyId, before, after) => {
  const kms = context.client(KMSClient);
  const [wasEnabled, enabled] = [before.Enabled ?? true, after.Enabled ?? true];
  if (enabled && !wasEnabled) await context.call('enable', () => kms.send(new EnableKeyCommand({ KeyId })));
  if (after.EnableKeyRotation && changed(before, after, 'EnableKeyRotation', 'RotationPeriodInDays')) {
    const RotationPeriodInDays = orReset(before.RotationPeriodInDays, after.RotationPeriodInDays, USUAL_ROTATION_DAYS);
    await context.call('rotation', () => kms.send(new EnableKeyRotationCommand({ KeyId, RotationPeriodInDays })));
  } else if (before.EnableKeyRotation && !after.EnableKeyRotation) {
    await context.call('rotation', () => kms.send(new DisableKeyRotationCommand({ KeyId })));
  }
  if (wasEnabled && !enabled) await context.call('disable', () => kms.send(new DisableKeyCommand({ KeyId })));
};

export const key = defineProvider({
  type: 'AWS::KMS::Key',
  client: KMSClient,
  properties,
  describe: ({ physicalId: KeyId }, { send }) => send(new DescribeKeyCommand({ KeyId })),
  isDeleting: ({ KeyMetadata }) => KeyMetadata?.KeyState?.endsWith('Deletion'),
  writeOnly: ['BypassPolicyLockoutSafetyCheck', 'PendingWindowInDays'],

  async toProperties({ KeyMetadata }, { physicalId: KeyId, properties: declared }, { send }) {
    const policy = declared.KeyPolicy && (await send(new GetKeyPolicyCommand({ KeyId, PolicyName: 'default' })));
    const rotation =
      declared.EnableKeyRotation === undefined ? undefined : await send(new GetKeyRotationStatusCommand({ KeyId }));
    const tagged = declared.Tags && (await send(new ListResourceTagsCommand({ KeyId })));
    return {
      ...KeyMetadata,
      EnableKeyRotation: rotation?.KeyRotationEnabled,
      KeyPolicy: policy?.Policy,
      RotationPeriodInDays: comparedIf(declared.EnableKeyRotation, rotation?.RotationPeriodInDays),
      Tags: tagged?.Tags?.map(({ TagKey, TagValue }) => ({ Key: TagKey, Value: TagValue })),
    };
  },

  async create(declared, context) {
    const kms = context.client(KMSClient);
    const { BypassPolicyLockoutSafetyCheck, Description, KeyPolicy, KeySpec, KeyUsage, MultiRegion, Origin } = declared;
    const identity = await context.create({
      foundBy: 'tag',
      async find() {
        const found = await findKeyTagged(kms, context.tag);
        return found && identify(context.environment, returned(found.KeyId, 'KeyId'));
      },
      async create() {
        const Policy = KeyPolicy && JSON.stringify(KeyPolicy);
        const Tags = toKmsTags([...(declared.Tags ?? []), context.tag]);
        const kind = { KeySpec, KeyUsage, MultiRegion, Origin };
        const command = new CreateKeyCommand({ ...kind, BypassPolicyLockoutSafetyCheck, Description, Policy, Tags });
        const { KeyMetadata } = await kms.send(command);
        return identify(context.environment, returned(KeyMetadata?.KeyId, 'KeyId'));
      },
    });
    await retryOn(context, /^NotFound/, VISIBLE_SECONDS, writeSwitches(context, identity.physicalId, {}, declared));
    return identity;
  },

  async update({ physicalId: KeyId, properties: before }, after, context) {
    const kms = context.client(KMSClient);
    const { BypassPolicyLockoutSafetyCheck, Description = '', KeyPolicy = initialPolicy(context.environment) } = after;
    if (changed(before, after, ...FIXED_NAMES)) await assertSameKind(kms, KeyId, after);
    await retryOn(context, /^DisabledException/, VISIBLE_SECONDS, writeSwitches(context, KeyId, before, after));
    if (changed(before, after, 'Description')) {
      await context.call('description', () => kms.send(new UpdateKeyDescriptionCommand({ KeyId, Description })));
    }
    await syncTags(context, before.Tags, after.Tags, {
      set: (tags) => kms.send(new TagResourceCommand({ KeyId, Tags: toKmsTags(tags) })),
      remove: (TagKeys) => kms.send(new UntagResourceCommand({ KeyId, TagKeys })),
    });
    // The policy is written last, because the new one may deny the calls above.
    if (changed(before, after, 'KeyPolicy')) {
      const Policy = JSON.stringify(KeyPolicy);
      await kms.send(new PutKeyPolicyCommand({ KeyId, PolicyName: 'default', Policy, BypassPolicyLockoutSafetyCheck }));
    }
  },

  async delete({ physicalId: KeyId, properties: { PendingWindowInDays } }, context) {
    const call = context.send(new ScheduleKeyDeletionCommand({ KeyId, PendingWindowInDays }));
    await ignoreError(/^KMSInvalidStateException:.*pending (replica )?deletion/i, unlessMissing(call));
  },

  readAttributes: async ({ physicalId }, context) => identify(context.environment, physicalId).attributes,
});
