import { isObject, type Json, own } from '../core/json';
import { isCustomResource, NESTED_STACK, serviceOf } from '../core/resource-types';
import type { Operation } from '../protocol/operation';

/** At most `limit` units may be spent in any `windowMs`, and a task spends `cost` of them. */
export interface RateLimit {
  name: string;
  limit: number;
  windowMs: number;
  cost: number;
}

/** Each figure leaves a task room for about two calls under the service's own limit. */
const TASKS_PER_SECOND: Record<string, number> = {
  Lambda: 7,
  IAM: 10,
  Route53: 3,
  Logs: 10,
  EC2: 20,
  CloudControl: 15,
};

/** API Gateway takes 10 calls a second with a burst of 40, for both of its versions together. */
const GATEWAY = { name: 'ApiGateway', limit: 40, windowMs: 4_000 };
const GET_RESOURCES = { name: 'ApiGateway GetResources', limit: 5, windowMs: 2_000, cost: 1 };
/** CloudFormation throttles an account at a few calls a second, and a task makes up to four. */
const HELPER_STACKS = { name: 'Helper stacks', limit: 4, windowMs: 1_000, cost: 1 };
/** `GetFunction` has a limit of its own, of 100 calls a second. */
const GET_FUNCTION = { name: 'Lambda GetFunction', limit: 50, windowMs: 1_000, cost: 1 };
const USUAL_CALLS = 2;

export const LONGEST_WINDOW_MS = GATEWAY.windowMs;

const countOf = (list: Json | undefined): number => (Array.isArray(list) ? list.length : 0);

/** A method is put piece by piece. One more call checks that it is absent, or reads it for an update. */
function methodCalls(operation: Operation): number {
  if (!('properties' in operation)) return 1;
  const { Integration, MethodResponses } = operation.properties;
  const integration = isObject(Integration) ? 1 + countOf(Integration.IntegrationResponses) : 0;
  return (operation.verb === 'create' && operation.freshName ? 1 : 2) + integration + countOf(MethodResponses);
}

function gatewayLimits(operation: Operation): RateLimit[] {
  const { resourceType, verb } = operation;
  if (resourceType === 'AWS::ApiGateway::Method') return [{ ...GATEWAY, cost: methodCalls(operation) }];
  if (resourceType !== 'AWS::ApiGateway::Resource') return [{ ...GATEWAY, cost: USUAL_CALLS }];
  const lists = operation.verb === 'create' && !operation.freshName;
  return [
    { ...GATEWAY, cost: lists ? 2 : 1 },
    { name: `ApiGateway ${verb} Resource`, limit: 5, windowMs: 1_000, cost: 1 },
    ...(lists ? [GET_RESOURCES] : []),
  ];
}

/** The name of the rate that a type counts against on a layer, if it has one. */
export function rateOf({ resourceType, layer }: Pick<Operation, 'resourceType' | 'layer'>): string | undefined {
  if (isCustomResource(resourceType) || resourceType === NESTED_STACK) return undefined;
  if (layer === 'cloudformation') return HELPER_STACKS.name;
  const service = serviceOf(resourceType);
  if (service === 'ApiGateway' || service === 'ApiGatewayV2') return GATEWAY.name;
  if (own(TASKS_PER_SECOND, service)) return service;
  return layer === 'cc-api' ? 'CloudControl' : undefined;
}

/** Once a new function is active, only its reserved concurrency is left to set. */
function pollsWithGetFunction(operation: Operation): boolean {
  if (operation.resourceType !== 'AWS::Lambda::Function' || operation.layer !== 'sdk') return false;
  return operation.verb === 'create' && operation.properties.ReservedConcurrentExecutions === undefined;
}

/** The limits that one task of an operation counts against. They all belong to its rate. */
export function rateLimitsOf(operation: Operation, isPolling = false): RateLimit[] {
  if (isPolling && pollsWithGetFunction(operation)) return [GET_FUNCTION];
  const name = rateOf(operation);
  if (name === undefined) return [];
  if (name === HELPER_STACKS.name) return [HELPER_STACKS];
  const limit = own(TASKS_PER_SECOND, name);
  return limit === undefined ? gatewayLimits(operation) : [{ name, limit, windowMs: 1_000, cost: 1 }];
}

const GLOBAL = ['CloudFront', 'IAM', 'Route53'];

/** Whether resources of the type belong to an account as a whole, and to none of its regions. */
export const isGlobalService = (type: string): boolean => GLOBAL.includes(serviceOf(type));
