import type { BuildMiddleware, HttpRequest, MiddlewareStack } from '@smithy/types';
import { memoize } from 'es-toolkit/function';
import type { Environment } from '../../functions/core/environment';
import type { ClientClass, Target } from '../../functions/core/target';
import { administratorIn, clientAt } from '../shared/account';
import { fitRequests } from './backings/kit/request';

/** A target whose clients call moto directly and never retry, whatever this process's AWS settings are. */
export function motoTarget(endpoint: () => string, gateway: () => string, environment: Environment): Target {
  const config = { ...administratorIn(environment), maxAttempts: 1, defaultsMode: 'legacy', forcePathStyle: true };
  // moto makes a queue's URL from the Host header, and that URL must lead to the gateway.
  const setHost: BuildMiddleware<object, object> = (next) => (args) => {
    (args.request as HttpRequest).headers.host = new URL(gateway()).host;
    return next(args);
  };
  const client = <Client>(Class: ClientClass<Client>): Client => {
    const made = clientAt(Class, endpoint(), config) as Client & { middlewareStack: MiddlewareStack<object, object> };
    made.middlewareStack.add(setHost, { step: 'build' });
    made.middlewareStack.add(fitRequests, { step: 'initialize', priority: 'high' });
    return made;
  };
  const inRegion = (region: string): Target => motoTarget(endpoint, gateway, { ...environment, region });
  return { environment, client: memoize(client), inRegion };
}
