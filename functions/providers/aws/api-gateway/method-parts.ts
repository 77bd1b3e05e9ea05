import {
  APIGatewayClient,
  type ConnectionType,
  type ContentHandlingStrategy,
  DeleteIntegrationCommand,
  DeleteIntegrationResponseCommand,
  DeleteMethodResponseCommand,
  type Integration,
  type IntegrationType,
  type Method,
  PutIntegrationCommand,
  type PutIntegrationRequest,
  PutIntegrationResponseCommand,
  PutMethodResponseCommand,
  type ResponseTransferMode,
} from '@aws-sdk/client-api-gateway';
import { pickBy } from 'es-toolkit/object';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import type { LiveProperties } from '../../contract';
import type { Sync } from '../../kit/changes';
import { changed, difference } from '../../kit/changes';
import type { PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { ignoreError } from '../../kit/refusals';
import { callEach, syncSettings } from '../../kit/settings';
import { asDeclared, comparedIf, sameIgnoringCase } from '../../kit/spelling';
import { choice, flag, integer, text, textMap, texts } from '../../kit/values';

export interface MethodAddress {
  restApiId: string;
  resourceId: string;
  httpMethod: string;
}

export const flagMap = z.record(z.string(), flag);
/** YAML reads a template that is left empty as null. */
const templates = z.record(
  z.string(),
  z.preprocess((value) => value ?? '', text),
);

const integrationResponse = z.object({
  ContentHandling: choice<ContentHandlingStrategy>().optional(),
  ResponseParameters: textMap.optional(),
  ResponseTemplates: templates.optional(),
  SelectionPattern: text.optional(),
  StatusCode: text,
});

const integration = z.object({
  CacheKeyParameters: texts.optional(),
  CacheNamespace: text.optional(),
  ConnectionId: text.optional(),
  ConnectionType: choice<ConnectionType>().optional(),
  ContentHandling: choice<ContentHandlingStrategy>().optional(),
  Credentials: text.optional(),
  IntegrationHttpMethod: text.optional(),
  IntegrationResponses: z.array(integrationResponse).optional(),
  IntegrationTarget: text.optional(),
  PassthroughBehavior: text.optional(),
  RequestParameters: textMap.optional(),
  RequestTemplates: templates.optional(),
  ResponseTransferMode: choice<ResponseTransferMode>().optional(),
  TimeoutInMillis: integer.optional(),
  Type: choice<IntegrationType>(),
  Uri: text.optional(),
});

const methodResponse = z.object({
  ResponseModels: textMap.optional(),
  ResponseParameters: flagMap.optional(),
  StatusCode: text,
});

export const partProperties = {
  Integration: integration.optional(),
  MethodResponses: z.array(methodResponse).optional(),
};

type Parts = PropertiesOf<typeof partProperties>;

function integrationRequest(address: MethodAddress, wanted: z.output<typeof integration>): PutIntegrationRequest {
  return {
    ...address,
    cacheKeyParameters: wanted.CacheKeyParameters,
    cacheNamespace: wanted.CacheNamespace,
    connectionId: wanted.ConnectionId,
    connectionType: wanted.ConnectionType,
    contentHandling: wanted.ContentHandling,
    credentials: wanted.Credentials,
    integrationHttpMethod: wanted.IntegrationHttpMethod,
    integrationTarget: wanted.IntegrationTarget,
    passthroughBehavior: wanted.PassthroughBehavior,
    requestParameters: wanted.RequestParameters,
    requestTemplates: wanted.RequestTemplates,
    responseTransferMode: wanted.ResponseTransferMode,
    timeoutInMillis: wanted.TimeoutInMillis,
    type: wanted.Type,
    uri: wanted.Uri,
  };
}

/** API Gateway returns an empty template as null, which the SDK may drop. */
const filled = (live: Record<string, string> = {}): object => pickBy(live, Boolean);

function liveIntegration(live: Integration, declared: Parts['Integration']): LiveProperties {
  const callsBackend = live.type !== 'MOCK';
  return {
    ...inShapeOf(integration.shape, live),
    IntegrationHttpMethod: comparedIf(callsBackend, live.httpMethod),
    IntegrationResponses: Object.values(live.integrationResponses ?? {}).map((response) => ({
      ...inShapeOf(integrationResponse.shape, response),
      ResponseTemplates: filled(response.responseTemplates),
    })),
    PassthroughBehavior: asDeclared(declared?.PassthroughBehavior, live.passthroughBehavior, sameIgnoringCase),
    RequestTemplates: filled(live.requestTemplates),
    Type: asDeclared(declared?.Type, live.type, sameIgnoringCase),
    Uri: comparedIf(callsBackend, live.uri),
  };
}

export const liveParts = ({ methodIntegration, methodResponses = {} }: Method, declared: Parts): LiveProperties => ({
  Integration: methodIntegration && liveIntegration(methodIntegration, declared.Integration),
  MethodResponses: Object.values(methodResponses).map((response) => inShapeOf(methodResponse.shape, response)),
});

/** A method response cannot be overwritten, so one that changes is deleted and put again. */
const syncMethodResponses: Sync<Parts, MethodAddress> = async (context, address, before, after) => {
  const gateway = context.client(APIGatewayClient);
  const { added, removed } = difference(before.MethodResponses, after.MethodResponses);
  await callEach(context, 'delete method response', removed, ({ StatusCode: statusCode }) =>
    unlessMissing(gateway.send(new DeleteMethodResponseCommand({ ...address, statusCode }))),
  );
  await callEach(context, 'method response', added, (response) => {
    const { StatusCode: statusCode, ResponseModels: responseModels, ResponseParameters: responseParameters } = response;
    const command = new PutMethodResponseCommand({ ...address, statusCode, responseModels, responseParameters });
    return ignoreError(/already exists/i, gateway.send(command));
  });
};

/** Updates a method's integration and responses from `before` to `after`. */
export const syncParts: Sync<Parts, MethodAddress> = async (context, address, before, after) => {
  const gateway = context.client(APIGatewayClient);
  if (!changed(before, after, 'Integration', 'MethodResponses')) return;
  const codesOf = ({ Integration }: Parts): string[] | undefined =>
    Integration?.IntegrationResponses?.map(({ StatusCode }) => StatusCode);
  const { removed } = difference(codesOf(before), codesOf(after));
  await callEach(context, 'delete integration response', removed, (statusCode) =>
    unlessMissing(gateway.send(new DeleteIntegrationResponseCommand({ ...address, statusCode }))),
  );
  await syncSettings(context, before, after, {
    Integration: {
      step: 'integration',
      put: (wanted) => gateway.send(new PutIntegrationCommand(integrationRequest(address, wanted))),
      remove: () => unlessMissing(gateway.send(new DeleteIntegrationCommand(address))),
    },
  });
  await syncMethodResponses(context, address, before, after);
  // Every integration response is put again, since the integration or the method response under it may be new.
  await callEach(context, 'integration response', after.Integration?.IntegrationResponses, (response) => {
    const command = new PutIntegrationResponseCommand({
      ...address,
      contentHandling: response.ContentHandling,
      responseParameters: response.ResponseParameters,
      responseTemplates: response.ResponseTemplates,
      selectionPattern: response.SelectionPattern,
      statusCode: response.StatusCode,
    });
    return gateway.send(command);
  });
};
