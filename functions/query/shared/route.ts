import type * as z from 'zod';
import { didYouMean } from '../../core/suggest';
import { ApiError } from './api-error';
import type { Storage } from './storage';

/** Defines a GET route. The same schemas validate its requests, type its handler and describe it in OpenAPI. */
interface RouteDefinition<Input extends z.ZodObject, Output extends z.ZodType> {
  operationId: string;
  /** The path uses OpenAPI's syntax, as in `/v1/stacks/{stack}`. */
  path: string;
  summary: string;
  /** The input holds both the path parameters and the query parameters. */
  input: Input;
  output: Output;
  /** Describes what `format=text` gives, on a route that has it. */
  text?: string;
  handle(input: z.output<Input>, storage: Storage): Promise<z.output<Output> | Response>;
}

export interface Route extends Omit<RouteDefinition<z.ZodObject, z.ZodType>, 'handle'> {
  respond(path: Record<string, string>, query: Record<string, string>, storage: Storage): Promise<Response>;
}

export function defineRoute<Input extends z.ZodObject, Output extends z.ZodType>(
  definition: RouteDefinition<Input, Output>,
): Route {
  return {
    ...definition,
    async respond(path, query, storage): Promise<Response> {
      refuseUnknown(
        query,
        Object.keys(definition.input.shape).filter((name) => !Object.hasOwn(path, name)),
      );
      const input = definition.input.safeParse({ ...query, ...path });
      if (!input.success) {
        const problems = input.error.issues.map((issue) => `"${issue.path.join('.')}" ${issue.message}.`);
        throw new ApiError('INVALID_INPUT', problems.join(' '));
      }
      const result = await definition.handle(input.data, storage);
      return result instanceof Response ? result : Response.json(result);
    },
  };
}

function refuseUnknown(query: Record<string, string>, known: readonly string[]): void {
  // A presigned URL carries its signature in the query.
  const unknown = Object.keys(query).find((name) => !known.includes(name) && !/^x-amz-/i.test(name));
  if (unknown === undefined) return;
  const hint = didYouMean(unknown, known) || ` It takes ${known.join(', ') || 'none'}.`;
  throw new ApiError('INVALID_INPUT', `This route has no parameter "${unknown}".${hint}`);
}
