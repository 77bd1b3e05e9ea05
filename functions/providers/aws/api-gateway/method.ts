import {
  APIGatewayClient,
  DeleteMethodCommand,
  GetMethodCommand,
  type Method,
  type PatchOperation,
  PutMethodCommand,
  UpdateMethodCommand,
} from '@aws-sdk/client-api-gateway';
import { own } from '../../../core/json';
import type { ProviderContext } from '../../contract';
import { changed, difference } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { idParts } from '../../kit/identity';
import { asDeclared, sameIgnoringCase } from '../../kit/spelling';
import { flag, text, textMap, texts } from '../../kit/values';
import { entryPath, patchList, removeEntries, replaceChanged, type Scalar } from './common';
import { flagMap, liveParts, type MethodAddress, partProperties, syncParts } from './method-parts';

const settings = {
  ApiKeyRequired: flag.optional(),
  AuthorizationScopes: texts.optional(),
  AuthorizationType: text.optional(),
  AuthorizerId: text.optional(),
  OperationName: text.optional(),
  RequestModels: textMap.optional(),
  RequestParameters: flagMap.optional(),
  RequestValidatorId: text.optional(),
};

type Settings = PropertiesOf<typeof settings>;
type Entries = Record<string, Scalar>;

function addressOf(physicalId: string): MethodAddress {
  const [restApiId, resourceId, httpMethod] = idParts(physicalId, 3);
  return { restApiId, resourceId, httpMethod };
}

function setEntries(path: string, live: Entries = {}, wanted: Entries = {}): PatchOperation[] {
  return Object.entries(wanted)
    .filter(([key, value]) => own(live, key) !== value)
    .map(([key, value]) => ({
      op: own(live, key) === undefined ? 'add' : 'replace',
      path: entryPath(path, key),
      value: String(value),
    }));
}

function patchSettings(live: Method, before: Settings, after: Settings): PatchOperation[] {
  return [
    ...replaceChanged('/apiKeyRequired', before.ApiKeyRequired, after.ApiKeyRequired, false),
    ...replaceChanged('/authorizationType', before.AuthorizationType, after.AuthorizationType, 'NONE'),
    ...replaceChanged('/authorizerId', before.AuthorizerId, after.AuthorizerId, ''),
    ...replaceChanged('/operationName', before.OperationName, after.OperationName, ''),
    ...replaceChanged('/requestValidatorId', before.RequestValidatorId, after.RequestValidatorId, ''),
    ...patchList(
      '/authorizationScopes',
      live.authorizationScopes,
      before.AuthorizationScopes,
      after.AuthorizationScopes,
    ),
    ...removeEntries('/requestModels', live.requestModels, before.RequestModels, after.RequestModels),
    ...setEntries('/requestModels', live.requestModels, after.RequestModels),
    ...setEntries('/requestParameters', live.requestParameters, after.RequestParameters),
  ];
}

async function patch(
  context: ProviderContext,
  address: MethodAddress,
  patchOf: (live: Method) => PatchOperation[],
): Promise<void> {
  const gateway = context.client(APIGatewayClient);
  const patchOperations = patchOf(await gateway.send(new GetMethodCommand(address)));
  if (patchOperations.length > 0) await gateway.send(new UpdateMethodCommand({ ...address, patchOperations }));
}

export const method = defineProvider({
  type: 'AWS::ApiGateway::Method',
  client: APIGatewayClient,
  properties: { ...settings, ...partProperties, HttpMethod: text, ResourceId: text, RestApiId: text },
  describe: ({ physicalId }, { send }) => send(new GetMethodCommand(addressOf(physicalId))),
  toProperties(live, { physicalId, properties: declared }) {
    const { restApiId, resourceId } = addressOf(physicalId);
    return {
      ...inShapeOf(settings, live),
      ...liveParts(live, declared),
      AuthorizationType: asDeclared(declared.AuthorizationType, live.authorizationType, sameIgnoringCase),
      HttpMethod: asDeclared(declared.HttpMethod, live.httpMethod, sameIgnoringCase),
      ResourceId: resourceId,
      RestApiId: restApiId,
    };
  },

  async create(properties, context) {
    const physicalId = [properties.RestApiId, properties.ResourceId, properties.HttpMethod].join('|');
    const address = addressOf(physicalId);
    const command = new PutMethodCommand({
      ...address,
      apiKeyRequired: properties.ApiKeyRequired,
      authorizationScopes: properties.AuthorizationScopes,
      authorizationType: properties.AuthorizationType ?? 'NONE',
      authorizerId: properties.AuthorizerId,
      operationName: properties.OperationName,
      requestModels: properties.RequestModels,
      requestParameters: properties.RequestParameters,
      requestValidatorId: properties.RequestValidatorId,
    });
    const identity = await context.createNamed(physicalId, () => context.send(command));
    await syncParts(context, address, {}, properties);
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    const address = addressOf(physicalId);
    if (changed<Settings>(before, after, ...(Object.keys(settings) as (keyof Settings)[]))) {
      await context.call('settings', () => patch(context, address, (live) => patchSettings(live, before, after)));
    }
    await syncParts(context, address, before, after);
    // A parameter can go only once the integration has stopped mapping it.
    const { RequestParameters: earlier = {} } = before;
    const { RequestParameters: wanted = {} } = after;
    if (difference(Object.keys(earlier), Object.keys(wanted)).removed.length > 0) {
      await patch(context, address, (live) =>
        removeEntries('/requestParameters', live.requestParameters, earlier, wanted),
      );
    }
  },

  deleteIfExists: ({ physicalId }, { send }) => send(new DeleteMethodCommand(addressOf(physicalId))),
});
