import type { JsonObject } from '../../core/json';
import { loadRegistration } from '../cloud-control/registry';
import { type Identity, type Operations, type ProviderContext, ProvisioningError } from '../contract';
import { retryClassOf, retryTimeoutOf } from '../runtime/retry-class';
import { type Change, createStack, deleteStack, describe, reasonOfFailure, updateStack } from './helper-stack';
import {
  attributesIn,
  type HeldResource,
  type HelperTemplate,
  type OutputAttribute,
  outputAttributes,
  outputsFor,
  REF_OUTPUT,
  submissionFor,
} from './template';

/** What this provider needs of an operation beyond what the others get. */
interface Request {
  /** With a token for each secret. */
  properties?: JsonObject;
  wantedAttributes?: readonly string[];
}

/** The helper's stack policy refuses a replacement, and CloudFormation itself refuses one that keeps its name. */
const NEEDS_REPLACEMENT = /denied by stack policy|custom-named resource requires replacing/i;
/** A stack's failure is seen late, when the wait for IAM may have ended. */
const SHORTEST_RETRY_SECONDS = 60;

/** A stack's operation cannot be repeated under its token, so a failure that waiting may fix starts over. */
function fail(context: ProviderContext, reason: string, { mayRetry }: { mayRetry: boolean }): never {
  const error = new ProvisioningError(reason);
  const retryClass = mayRetry ? retryClassOf(error, false, context.recent) : undefined;
  if (!retryClass) return context.retryLater(error, 0);
  const seconds = retryTimeoutOf(retryClass, context.propagatingUntil);
  return context.startOver(error, Math.max(SHORTEST_RETRY_SECONDS, seconds));
}

/** The resource keeps the logical id that it was created under, because another would replace it. */
const logicalIdIn = ({ Resources }: HelperTemplate): string => Object.keys(Resources)[0] ?? '';

function changeFor(context: ProviderContext, resource: HeldResource, attributes: OutputAttribute[]): Change {
  const description =
    `cdkplane manages this stack for ${context.logicalId} of ${context.stackName}. ` +
    'Deleting it deletes that resource.';
  const { template, secrets } = submissionFor(resource, attributes, description);
  const parameters = Object.entries(secrets).map(([ParameterKey, ParameterValue]) => ({
    ParameterKey,
    ParameterValue,
  }));
  return { template, parameters };
}

async function identityOf(context: ProviderContext, stackId: string, attributes: OutputAttribute[]): Promise<Identity> {
  const { Outputs = [] } = (await describe(context, stackId)) ?? {};
  const outputs = Object.fromEntries(Outputs.map(({ OutputKey, OutputValue = '' }) => [OutputKey, OutputValue]));
  return { physicalId: stackId, refValue: outputs[REF_OUTPUT], attributes: attributesIn(outputs, attributes) };
}

async function change(
  context: ProviderContext,
  stackId: string,
  edit: (current: HelperTemplate) => Change,
): Promise<void> {
  const failedAs = await updateStack(context, stackId, edit);
  if (!failedAs) return;
  const reason = await reasonOfFailure(context, stackId, 'update');
  const isRolledBack = failedAs === 'UPDATE_ROLLBACK_COMPLETE';
  if (isRolledBack && NEEDS_REPLACEMENT.test(reason))
    throw new ProvisioningError(reason, { awsErrorCode: 'NotUpdatable' });
  fail(context, reason, { mayRetry: isRolledBack });
}

/**
 * The provider for a type that only CloudFormation can provision. Each resource is alone in a helper stack, and its
 * physical id is that stack's id, which is known before the resource exists.
 */
export function throughCloudFormation({ properties: unresolved = {}, wantedAttributes = [] }: Request): Operations {
  async function attributesOf({ connection, resourceType }: ProviderContext): Promise<OutputAttribute[]> {
    const registration = wantedAttributes.length > 0 ? await loadRegistration(connection, resourceType) : undefined;
    return outputAttributes(wantedAttributes, registration?.schema);
  }

  return {
    async create(properties, context) {
      const attributes = await attributesOf(context);
      const resource = { logicalId: context.logicalId, type: context.resourceType, properties, unresolved };
      const { stackId, status } = await createStack(context, changeFor(context, resource, attributes));
      if (status === 'CREATE_COMPLETE') return identityOf(context, stackId, attributes);
      // After its rollback the stack is empty, so there is nothing for a Retain policy to keep.
      const isGone = status !== 'ROLLBACK_FAILED' && (await deleteStack(context, stackId));
      const reason = await reasonOfFailure(context, stackId, 'create');
      if (isGone) context.track(undefined);
      return fail(context, reason, { mayRetry: isGone });
    },

    async update({ physicalId: stackId }, properties, context) {
      const attributes = await attributesOf(context);
      const resource = { type: context.resourceType, properties, unresolved };
      await change(context, stackId, (current) =>
        changeFor(context, { ...resource, logicalId: logicalIdIn(current) }, attributes),
      );
      return identityOf(context, stackId, attributes);
    },

    async delete({ physicalId: stackId }, context) {
      if (await deleteStack(context, stackId)) return;
      fail(context, await reasonOfFailure(context, stackId, 'delete'), { mayRetry: true });
    },

    exists: async ({ physicalId: stackId }, context) => (await describe(context, stackId)) !== undefined,

    /** Only an output can give an attribute, so this adds outputs. The resource and its secrets stay as they are. */
    async readAttributes({ physicalId: stackId }, context) {
      const attributes = await attributesOf(context);
      await change(context, stackId, (current) => ({
        template: { ...current, Outputs: { ...current.Outputs, ...outputsFor(logicalIdIn(current), attributes) } },
        parameters: Object.keys(current.Parameters ?? {}).map((ParameterKey) => ({
          ParameterKey,
          UsePreviousValue: true,
        })),
      }));
      return (await identityOf(context, stackId, attributes)).attributes ?? {};
    },
  };
}
