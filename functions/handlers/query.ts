import type { APIGatewayProxyResult, LambdaEvent } from 'hono/aws-lambda';
import { handle } from 'hono/aws-lambda';
import { createApp } from '../query/app';
import { handlerFor } from './runtime';

let serve: ReturnType<typeof handle> | undefined;

export const handler = handlerFor<LambdaEvent, APIGatewayProxyResult>((event, { backend }) => {
  serve ??= handle(createApp(backend.state, backend.work, backend.environments));
  return serve(event);
});
