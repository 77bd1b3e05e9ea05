import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../functions/core/errors';
import type { JsonObject } from '../../functions/core/json';
import { withStringScalars } from '../../functions/providers/custom/request';
import { parseResponse, type Response } from '../../functions/providers/custom/response';
import type { Layer } from '../gateway/request';
import { generatedId, type Owner, type ResourceHandler } from './handler';
import { FailedCreate, type Provisioned } from './provisioned';

const RESPONSE_BUCKET = 'cloudformation-custom-resource-response';
/** AWS waits for up to an hour. */
const WAIT_AFTER_RETURN_MS = 10_000;
const POLL_MS = 20;
const NO_RESPONSE = 'CloudFormation did not receive a response from your Custom Resource.';

/** The part of Lambda that runs a handler. */
export interface Functions {
  find(arn: string): Promise<object>;
  invoke(found: object, event: string): Promise<unknown>;
}

/** Custom resources whose handler is a function. */
export class CustomResources implements ResourceHandler {
  /** The responses so far, by the id of the request that waits for them. */
  private readonly mailboxes = new Map<string, string>();

  constructor(
    private readonly lambda: Functions,
    private readonly gateway: () => string,
  ) {}

  /** Takes the responses, which handlers put to what looks like a bucket. */
  readonly layer: Layer = async (request, next) => {
    const { Bucket, Key = '' } = request.labels;
    if (Bucket !== RESPONSE_BUCKET || !this.mailboxes.has(Key)) return next(request);
    this.mailboxes.set(Key, String(request.body));
    return { status: 200, headers: {}, body: '' };
  };

  async create(type: string, declared: JsonObject, owner: Owner): Promise<Provisioned> {
    const response = await this.ask('Create', type, declared, owner);
    const ref = response.physicalId ?? generatedId(owner);
    const existing = { physicalId: ref, properties: declared, attributes: {} };
    const made: Provisioned = { ...existing, type, handler: 'custom', ref, declared, generatedName: {} };
    if (response.failure !== undefined) throw new FailedCreate(response.failure, made);
    return { ...made, attributes: response.attributes, noEcho: response.noEcho };
  }

  async update(resource: Provisioned, declared: JsonObject, owner: Owner): Promise<Provisioned> {
    if (declared.ServiceToken !== resource.declared.ServiceToken) {
      throw new Error('Modifying service token is not allowed.');
    }
    const old = { PhysicalResourceId: resource.ref, OldResourceProperties: withStringScalars(resource.properties) };
    const response = await this.ask('Update', resource.type, declared, owner, old);
    if (response.failure !== undefined) throw new Error(response.failure);
    const { physicalId: ref = resource.ref, attributes, noEcho } = response;
    return { ...resource, physicalId: ref, ref, attributes, noEcho, declared, properties: declared };
  }

  async delete({ type, declared, ref }: Provisioned, owner: Owner): Promise<void> {
    const { failure } = await this.ask('Delete', type, declared, owner, { PhysicalResourceId: ref });
    if (failure !== undefined) throw new Error(failure);
  }

  private async ask(
    RequestType: string,
    ResourceType: string,
    declared: JsonObject,
    { stack, logicalId }: Owner,
    existing: JsonObject = {},
  ): Promise<Response> {
    const [RequestId, ServiceToken] = [randomUUID(), String(declared.ServiceToken)];
    const event = {
      RequestType,
      ServiceToken,
      ResponseURL: `${this.gateway()}/${RESPONSE_BUCKET}/${RequestId}`,
      StackId: stack.id,
      RequestId,
      LogicalResourceId: logicalId,
      ResourceType,
      ResourceProperties: withStringScalars(declared),
      ...existing,
    };
    this.mailboxes.set(RequestId, '');
    try {
      await this.lambda.invoke(await this.lambda.find(ServiceToken), JSON.stringify(event));
      const deadline = Date.now() + WAIT_AFTER_RETURN_MS;
      while (!this.mailboxes.get(RequestId) && Date.now() < deadline) await sleep(POLL_MS);
      return parseResponse(this.mailboxes.get(RequestId) ?? '', RequestId) ?? { failure: NO_RESPONSE };
    } catch (error) {
      return { failure: messageOf(error) };
    } finally {
      this.mailboxes.delete(RequestId);
    }
  }
}
