import type { JsonObject } from '../../functions/core/json';
import type { Existing } from '../../functions/providers/contract';

/** What made a resource, and so changes and deletes it. */
export type HandlerName = 'sdk' | 'cloud-control' | 'moto' | 'custom' | 'nested' | 'metadata';

/** A resource that exists. Its `properties` are the `declared` ones and the generated name. */
export interface Provisioned extends Existing {
  type: string;
  handler: HandlerName;
  /** CloudFormation also gives this as the resource's physical id. */
  ref: string;
  declared: JsonObject;
  generatedName: JsonObject;
  /** A custom resource's handler has asked for its attributes to be hidden. */
  noEcho?: boolean;
  /** The stack of moto's own CloudFormation that holds it. */
  motoStack?: string;
}

/** A create failed, and the rollback is to delete what it made. */
export class FailedCreate extends Error {
  constructor(
    message: string,
    readonly resource: Provisioned,
  ) {
    super(message);
  }
}
