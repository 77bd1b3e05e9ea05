import { mapValues } from 'es-toolkit/object';
import { innermostSdkError } from '../core/aws-errors';
import { CdkplaneError, messageOf, nameOf } from '../core/errors';
import { type Json, mapStrings } from '../core/json';
import { isCustomResource } from '../core/resource-types';
import type { Target } from '../core/target';
import type { EventError } from '../protocol/event';
import type { CallbackContext, Operation } from '../protocol/operation';
import type { TaskEnd, TaskRequest } from '../protocol/task';
import { sdkProviderFor } from '../providers/aws';
import {
  type Identity,
  type Operations,
  type PolicyUpdate,
  type ProviderContext,
  ProvisioningError,
  Unaddressable,
} from '../providers/contract';
import { clientWithin } from '../providers/runtime/clients';
import { invokeProvider } from '../providers/runtime/invoke';
import type { TaskSetting } from '../providers/runtime/task';
import { updateUnderPolicyOf } from '../providers/update-policies';
import { openCipher } from '../secrets/encryption';
import { Secrets } from '../secrets/resolve';

const LONGEST_MESSAGE = 2_000;

async function operationsFor(operation: Operation): Promise<Operations> {
  const { resourceType, layer } = operation;
  if (isCustomResource(resourceType)) return (await import('../providers/custom')).customResource;
  if (layer === 'cc-api') return (await import('../providers/cloud-control')).cloudControl;
  if (layer === 'cloudformation') return (await import('../providers/cloudformation')).throughCloudFormation(operation);
  const provider = await sdkProviderFor(resourceType);
  if (!provider) throw new CdkplaneError('UNSUPPORTED_TYPE', `There is no SDK provider for ${resourceType}.`);
  return provider;
}

/** Secrets are decrypted only in this function and below it. */
async function call(operation: Operation, context: ProviderContext, secrets: Secrets): Promise<Partial<Identity>> {
  if (operation.verb === 'read' && operation.references)
    return { attributes: await secrets.plainValues(operation.references) };
  if (operation.verb === 'read' && operation.takeOver) {
    const existing = {
      ...operation.existing,
      properties: await secrets.resolveRecorded(operation.existing.properties),
    };
    return (await import('../providers/take-over')).takeOver(operation.takeOver, operation.layer, existing, context);
  }
  const operations = await operationsFor(operation);
  if (operation.verb === 'create') return operations.create(await secrets.resolve(operation.properties), context);
  const existing = {
    ...operation.existing,
    attributes: await secrets.resolveRecorded(operation.existing.attributes),
    properties: await secrets.resolveRecorded(operation.existing.properties),
  };
  if (operation.verb === 'update') {
    const { resourceType, updatePolicy, isRollback = false } = operation;
    const properties = await secrets.resolve(operation.properties);
    const update: PolicyUpdate['update'] = (from, to) => operations.update(from, to, context);
    if (!updatePolicy) return (await update(existing, properties)) ?? {};
    const [underPolicy, policy] = await Promise.all([updateUnderPolicyOf(resourceType), secrets.resolve(updatePolicy)]);
    return (await underPolicy({ existing, properties, policy, isRollback, update }, context)) ?? {};
  }
  if (operation.verb === 'read') return { attributes: await operations.readAttributes?.(existing, context) };
  if (operation.verb === 'exists') return { gone: (await operations.exists?.(existing, context)) === false };
  if (operation.verb === 'snapshot') {
    return { snapshotId: await (await import('../providers/snapshot')).takeSnapshot(existing, context) };
  }
  await operations.delete(existing, context);
  return {};
}

/** An attribute that repeats a secret gets the secret's token. */
function concealed<T extends Partial<Identity>>(identity: T, physicalId: string, secrets: Secrets): T {
  const attributes =
    identity.attributes &&
    mapValues(identity.attributes, (value) => (value === undefined ? value : secrets.conceal(value, physicalId)));
  return { ...identity, attributes };
}

async function encrypted(identity: Partial<Identity>, region: string, keyArn: string): Promise<Partial<Identity>> {
  if (!identity.noEcho || !identity.attributes) return identity;
  const cipher = await openCipher({ region, keyArn, documents: [], durable: true });
  const encrypt = (value: Json): Json =>
    typeof value === 'object' ? mapStrings(value, cipher.encrypt) : cipher.encrypt(String(value));
  return {
    ...identity,
    attributes: mapValues(identity.attributes, (value) => (value === undefined ? value : encrypt(value))),
  };
}

function describeError(error: unknown, secrets: Secrets): EventError {
  const sdkError = innermostSdkError(error);
  const details = error instanceof ProvisioningError ? error.details : {};
  return {
    name: sdkError === error ? 'ProvisioningError' : nameOf(error),
    message: secrets.mask(messageOf(error)).slice(0, LONGEST_MESSAGE),
    awsErrorCode: sdkError?.name ?? details.awsErrorCode,
    requestId: sdkError?.$metadata.requestId ?? details.requestId,
  };
}

function failure(
  error: unknown,
  { operation, maySkip }: TaskRequest,
  callbackContext: CallbackContext,
  secrets: Secrets,
): TaskEnd {
  if (error instanceof Unaddressable && maySkip) return { status: 'skipped', reason: secrets.mask(error.message) };
  const described = describeError(error, secrets);
  if (operation.verb === 'create' && callbackContext.uncertain && !callbackContext.tracked) {
    described.message += ' An earlier try got no answer, so check that it left nothing behind.';
  }
  return { status: 'failed', error: described, code: error instanceof CdkplaneError ? error.code : undefined };
}

/** Runs one task of an operation. Nothing that it returns or saves holds a secret. */
export async function perform(
  request: TaskRequest,
  setting: TaskSetting,
  encryptionKeyArn: string,
): Promise<{ ending: TaskEnd; callbackContext: CallbackContext }> {
  const { operation } = request;
  const { backend, target } = setting;
  const client: Target['client'] = (Class) => clientWithin(Class, target, setting);
  const homeClient: Target['client'] = (Class) => clientWithin(Class, backend.environments.home.target, setting);
  const secrets = new Secrets({ region: target.environment.region, client, homeClient });
  const hide = <T extends Partial<Identity>>(identity: T): T =>
    concealed(
      identity,
      identity.physicalId ?? (operation.verb === 'create' ? '' : operation.existing.physicalId),
      secrets,
    );
  const storable = (callbackContext: CallbackContext): CallbackContext => ({
    ...callbackContext,
    created: callbackContext.created && hide(callbackContext.created),
    tracked: callbackContext.tracked && hide(callbackContext.tracked),
    reported: callbackContext.reported && hide(callbackContext.reported),
    unverified: callbackContext.unverified && {
      ...callbackContext.unverified,
      reason: secrets.mask(callbackContext.unverified.reason),
    },
  });

  const result = await invokeProvider(
    {
      ...setting,
      save: (callbackContext) => setting.save(storable(callbackContext)),
      resolve: (texts) => secrets.resolveRecorded(texts),
    },
    request.callbackContext,
    (context) => call(operation, context, secrets),
  );
  const callbackContext = storable(result.callbackContext);
  if (result.status === 'pending')
    return { ending: { status: 'pending', retryInMs: result.retryInMs }, callbackContext };
  if (result.status === 'failed') {
    return { ending: failure(result.error, request, callbackContext, secrets), callbackContext };
  }
  const identity = result.value.noEcho
    ? await encrypted(result.value, backend.homeRegion, encryptionKeyArn)
    : hide(result.value);
  // JSON would lose an attribute that is returned as `undefined` to clear it.
  const attributes = identity.attributes && mapValues(identity.attributes, (value) => value ?? null);
  return { ending: { status: 'done', identity: { ...identity, attributes } }, callbackContext };
}
