import type { Environment } from '../../functions/core/environment';
import { messageOf } from '../../functions/core/errors';
import type { JsonObject } from '../../functions/core/json';
import { snapshotsOnDelete } from '../../functions/resource-types/snapshots';
import type { Reply } from '../gateway/request';
import { Api } from './api';
import { Driver } from './lifecycle/driver';
import { ApiError } from './model/errors';
import { Registry } from './model/registry';
import { motoTarget } from './moto-target';
import { Requests } from './requests';
import { Resources } from './resources';
import { jsonAnswer, jsonError, typeDescription, xmlError } from './wire';

interface CloudControlOptions {
  /** moto's URL, or a function that gives it when a handler first calls. */
  endpoint: string | (() => string);
  /** The URL that callers use, where that is not moto's own. */
  gateway?(): string;
  environment: Environment;
  /** An interpreter that has cfn-lint. */
  python: string;
  /** The least time for which a request on this type is in progress. */
  settleMs(type: string): number;
}

/** The local Cloud Control API, which docs/internals/cloud-control-stand-in.md specifies. */
export interface CloudControl {
  /** Answers one of Cloud Control's operations, or CloudFormation's `DescribeType`. */
  answer(operation: string, body: string): Promise<Reply>;
  /** CloudFormation runs the same handlers, without Cloud Control's requests. */
  handlers(): { registry: Registry; resources: Resources };
  /** Forgets the databases that were deleted through RDS, so that `resources` no longer lists them. */
  forgetDeletedDatabases(): Promise<void>;
  /** Forgets every resource and request. moto is left as it is. */
  reset(): void;
  /** Lists the resources as they were last read, with their write-only values. */
  resources(): { type: string; identifier: string; model: JsonObject }[];
}

const asApiError = (error: unknown): ApiError =>
  error instanceof ApiError ? error : new ApiError('GeneralServiceException', messageOf(error));

export function createCloudControl(options: CloudControlOptions): CloudControl {
  const endpoint = (): string => (typeof options.endpoint === 'string' ? options.endpoint : options.endpoint());
  const { gateway = endpoint, environment, python, settleMs } = options;
  const registry = new Registry(python, environment.region);
  const driver = new Driver(motoTarget(endpoint, gateway, environment));
  const freshApi = (): Api => new Api(registry, new Resources(driver), new Requests(settleMs));
  let api = freshApi();
  return {
    answer(operation, body) {
      if (operation !== 'DescribeType') {
        return api.call(operation, body).then(jsonAnswer, (error: unknown) => jsonError(asApiError(error)));
      }
      return registry.get(new URLSearchParams(body).get('TypeName') ?? '').then(
        (type) => typeDescription(environment, type),
        (error: unknown) => xmlError(asApiError(error)),
      );
    },
    handlers: () => ({ registry, resources: api.resources }),
    forgetDeletedDatabases: () => api.resources.refresh(snapshotsOnDelete),
    reset() {
      api = freshApi();
    },
    resources: () => api.resources.all().map(({ type, identifier, model }) => ({ type: type.name, identifier, model })),
  };
}
