import {
  DescribeSecretCommand,
  GetSecretValueCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import { isEqual } from 'es-toolkit/predicate';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { own } from '../../../core/json';
import {
  type Existing,
  type Identity,
  type ProviderContext,
  ProvisioningError,
  type SdkProvider,
  UNREADABLE,
} from '../../contract';
import { displaceForeign, madeElsewhere } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { identifiedBy, returned } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { text } from '../../kit/values';
import {
  CONNECTION_KEYS,
  connectionTo,
  formerConnection,
  keysOf,
  TARGET_TYPES,
  type Target,
  targetIn,
} from './connection';
import { edited, type Member, membersOf, printed, valueIn } from './members';

// Nothing of the secret's value leaves a task. Each task reads it again, and a rollback gets only a version's id.

/** An instance has no endpoint until its create is nearly done. */
const ENDPOINT_SECONDS = 3_600;
const GONE = /^ResourceNotFoundException|marked (for deletion|deleted)/;

interface Version {
  arn: string;
  id: string;
  members: Member[];
}

/** Gives `undefined` for a value that is not a JSON object. */
async function readVersion(
  context: ProviderContext,
  SecretId: string,
  VersionId?: string,
): Promise<Version | undefined> {
  const reply = await context.client(SecretsManagerClient).send(new GetSecretValueCommand({ SecretId, VersionId }));
  const members = membersOf(reply.SecretString);
  return members && { arn: returned(reply.ARN, 'ARN'), id: returned(reply.VersionId, 'VersionId'), members };
}

async function write(context: ProviderContext, current: Version, members: readonly Member[]): Promise<void> {
  const SecretString = printed(members);
  if (SecretString === printed(current.members)) return;
  const request = { SecretId: current.arn, SecretString, ClientRequestToken: context.token };
  // The token names the version. If it exists, a write whose reply was lost has made it.
  const call = context.client(SecretsManagerClient).send(new PutSecretValueCommand(request));
  await ignoreError(/^ResourceExistsException/, call);
}

interface Attachment {
  current: Version;
  /** The secret's members once it is attached. */
  attached: Member[];
  /** The secret names another database, which still exists. */
  isTaken: boolean;
}

async function prepare(context: ProviderContext, secretId: string, target: Target): Promise<Attachment> {
  const [current, connection] = await Promise.all([readVersion(context, secretId), connectionTo(context, target)]);
  if (!current) {
    throw new ProvisioningError(
      `The value of the secret ${secretId} is not a JSON object, so the connection details cannot be added to it. ` +
        'Store an object with the keys "username" and "password".',
    );
  }
  if (valueIn(connection, 'host') === undefined) {
    context.retryLater(new ProvisioningError(`The database ${target.TargetId} has no endpoint.`), ENDPOINT_SECONDS);
  }
  const { members } = current;
  const former = isEqual(targetIn(members), targetIn(connection))
    ? undefined
    : await formerConnection(context, members);
  return { current, attached: edited(members, connection, keysOf(former, members)), isTaken: former !== undefined };
}

const secretOf = ({ physicalId, properties }: Existing<{ SecretId?: string }>): string =>
  physicalId.startsWith('arn:') ? physicalId : (properties.SecretId ?? physicalId);

const identityOf = ({ arn }: Version): Identity => identifiedBy('Id', arn);

const toRds = defineProvider({
  type: 'AWS::SecretsManager::SecretTargetAttachment',
  properties: { SecretId: text, TargetId: text, TargetType: z.enum(TARGET_TYPES) },
  attachedBy: ['SecretId'],
  leavesUnhandledBehind: true,
  attributes: ({ physicalId }) => ({ Id: physicalId }),

  async describe(existing, context) {
    const current = await ignoreError(GONE, readVersion(context, secretOf(existing)));
    return current && targetIn(current.members);
  },

  /** The attachment is part of the secret's value, which a read never sees. */
  async read(existing, context) {
    const command = new DescribeSecretCommand({ SecretId: secretOf(existing) });
    const live = await unlessMissing(context.client(SecretsManagerClient).send(command));
    if (!live || live.DeletedDate) return undefined;
    return { SecretId: existing.properties.SecretId, TargetId: UNREADABLE, TargetType: UNREADABLE };
  },

  async create({ SecretId, ...target }, context) {
    const { current, attached, isTaken } = await prepare(context, SecretId, target);
    await displaceForeign(context, current.arn, async () => {
      if (!isTaken) return current.id;
      throw madeElsewhere(
        `The secret ${SecretId} has an attachment to another database`,
        'Use another secret, or remove that attachment, or the key dbInstanceIdentifier or dbClusterIdentifier.',
      );
    });
    const create = (): Promise<void> => write(context, current, attached);
    return context.create({ foundBy: 'overwrite', identity: identityOf(current), create });
  },

  async update(existing, target, context) {
    const { current, attached } = await prepare(context, secretOf(existing), target);
    await write(context, current, attached);
  },

  async delete(existing, context) {
    const current = await ignoreError(GONE, readVersion(context, secretOf(existing)));
    if (!current || !targetIn(current.members) || context.ownedByOthers.includes(current.arn)) return;
    const versionId = own(context.restore, current.arn);
    const [former, earlier] = await Promise.all([
      formerConnection(context, current.members),
      typeof versionId === 'string' ? ignoreError(GONE, readVersion(context, current.arn, versionId)) : undefined,
    ]);
    // Only the connection goes back, because the password may have been rotated since.
    const restored = earlier?.members.filter(({ key }) => key === 'dbname' || CONNECTION_KEYS.includes(key)) ?? [];
    const detached = edited(current.members, restored, keysOf(former, current.members));
    await ignoreError(GONE, write(context, current, detached));
  },
});

/** Other targets, such as Redshift and DocumentDB, get other keys. They go through Cloud Control. */
export const targetAttachment: SdkProvider = {
  ...toRds,
  unhandled(declared) {
    const isHandled = declared.TargetType === undefined || TARGET_TYPES.some((type) => type === declared.TargetType);
    return [...(isHandled ? [] : ['TargetType']), ...toRds.unhandled(declared)];
  },
};
