import * as z from 'zod';
import { type Json, type JsonObject, mapScalars } from '../../core/json';
import { type Existing, type ProviderContext, ProvisioningError } from '../contract';
import { integer } from '../kit/values';

const LONGEST_TIMEOUT_SECONDS = 3_600;

/** A Lambda function or an SNS topic. */
const SERVICE_TOKEN = /^arn:[^:]+:(lambda|sns):([a-z0-9-]+):\d{12}:.+$/;

export interface Handler {
  arn: string;
  service: string;
  region: string;
}

/** What a handler is asked to do. */
export interface Request {
  type: 'Create' | 'Update' | 'Delete';
  handler: Handler;
  timeoutSeconds: number;
  properties: JsonObject;
  existing?: Existing;
}

export function handlerOf({ ServiceToken }: JsonObject): Handler | undefined {
  const [arn, service, region] = (typeof ServiceToken === 'string' && SERVICE_TOKEN.exec(ServiceToken)) || [];
  return arn && service && region ? { arn, service, region } : undefined;
}

export function requestOf(type: Request['type'], properties: JsonObject, existing?: Existing): Request {
  const handler = handlerOf(properties);
  if (!handler) throw new ProvisioningError('ServiceToken must be the ARN of a Lambda function or of an SNS topic.');
  const timeoutSeconds = integer
    .pipe(z.number().min(1).max(LONGEST_TIMEOUT_SECONDS))
    .safeParse(properties.ServiceTimeout ?? LONGEST_TIMEOUT_SECONDS).data;
  // A bad timeout in the record must not block a delete.
  if (timeoutSeconds === undefined && type !== 'Delete') {
    throw new ProvisioningError(
      `ServiceTimeout must be a whole number of seconds from 1 to ${LONGEST_TIMEOUT_SECONDS}.`,
    );
  }
  return { type, handler, timeoutSeconds: timeoutSeconds ?? LONGEST_TIMEOUT_SECONDS, properties, existing };
}

/** CloudFormation knows numbers and booleans only as strings, and handlers are written to expect that. */
export function withStringScalars(value: Json): Json {
  return mapScalars(value, (scalar) => (scalar === null ? null : String(scalar)));
}

export function eventOf(
  { type, handler, properties, existing }: Request,
  context: ProviderContext,
  ResponseURL: string,
): string {
  // A handler may make its physical id of these two, and would then answer a move with a replacement.
  const { stackId, logicalId } = existing?.origin ?? context;
  return JSON.stringify({
    RequestType: type,
    ServiceToken: handler.arn,
    ResponseURL,
    StackId: stackId,
    RequestId: context.token,
    LogicalResourceId: logicalId,
    PhysicalResourceId: existing?.physicalId,
    ResourceType: context.resourceType,
    ResourceProperties: withStringScalars(properties),
    OldResourceProperties: existing && type === 'Update' ? withStringScalars(existing.properties) : undefined,
  });
}
