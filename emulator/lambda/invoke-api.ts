import { randomUUID } from 'node:crypto';
import { tryParseJson } from '../../functions/core/json';
import { AwsError } from '../gateway/errors';
import type { Layer } from '../gateway/request';
import { placeOf } from '../shared/account';
import type { LambdaHost } from './host';

/** Answers `Invoke`, which moto accepts without running any code. */
export function invokeApi(host: LambdaHost): Layer {
  return async (request, next) => {
    if (request.operation !== 'lambda:Invoke') return next(request);
    const event = String(request.body) || '{}';
    if (!request.internal && tryParseJson(event) === undefined) {
      throw new AwsError('InvalidRequestContentException', 'Could not parse request body into json');
    }
    const name = [request.labels.FunctionName, request.query.get('Qualifier')].filter(Boolean).join(':');
    const { account, region } = placeOf(name, request);
    if (region !== request.region) {
      const message = `Functions from '${region}' are not reachable in this region ('${request.region}')`;
      throw new AwsError('ResourceNotFoundException', message, 404);
    }
    // A function's own policy is not read, so no other account may invoke it.
    if (account !== request.account)
      throw new AwsError('AccessDeniedException', `Account ${request.account} may not invoke ${name}`, 403);
    const target = await host.find(name, request);
    const type = request.headers['x-amz-invocation-type'];
    const headers = {
      'content-type': 'application/json',
      'x-amzn-requestid': randomUUID(),
      'x-amz-executed-version': '$LATEST',
    };
    if (type === 'DryRun') return { status: 204, headers, body: '' };
    if (type === 'Event') {
      host.enqueue(target, event, request.caller.executionArn);
      return { status: 202, headers, body: '' };
    }
    const { payload, errorType } = await host.invoke(target, event, request.caller.executionArn);
    return {
      status: 200,
      headers: { ...headers, ...(errorType && { 'x-amz-function-error': 'Unhandled' }) },
      body: payload,
    };
  };
}
