import { Hono } from 'hono';
import { CdkplaneError, messageOf, nameOf } from '../core/errors';
import { log } from '../core/log';
import type { Environments } from '../store/backend';
import type { Bucket } from '../store/bucket';
import type { StateBucket } from '../store/state-bucket';
import { describeApi } from './openapi';
import page from './page.generated.json';
import { getGcReportRoute, listGcReportsRoute } from './routes/gc';
import { getDriftRoute } from './routes/get-drift';
import { getPlanRoute } from './routes/get-plan';
import { getRunRoute } from './routes/get-run';
import { getStackRoute } from './routes/get-stack';
import { listPlansRoute } from './routes/list-plans';
import { listReleasesRoute } from './routes/list-releases';
import { listRunsRoute } from './routes/list-runs';
import { listStacksRoute } from './routes/list-stacks';
import { ApiError, isApiErrorCode } from './shared/api-error';
import { MOST_BODY_BYTES } from './shared/paging';
import { storageOf } from './shared/storage';

const ROUTES = [
  listStacksRoute,
  getStackRoute,
  listRunsRoute,
  getRunRoute,
  listReleasesRoute,
  getDriftRoute,
  listPlansRoute,
  getPlanRoute,
  listGcReportsRoute,
  getGcReportRoute,
];

/** Serves the read-only API and the web page from the state bucket, and stored plans from the work bucket. */
export function createApp(state: StateBucket, work: Bucket, environments?: Environments): Hono {
  const storage = storageOf(state, work, environments);
  const app = new Hono({ strict: false });
  app.use(async (context, next) => {
    await next();
    context.header('cache-control', 'no-store');
    context.header('x-content-type-options', 'nosniff');
    context.header('content-security-policy', page.policy);
  });
  app.use(async ({ req }, next) => {
    if (req.method === 'GET' || req.method === 'HEAD') return next();
    throw new ApiError(
      'METHOD_NOT_ALLOWED',
      'This API only reads. To change a stack, start one of the state machines.',
    );
  });

  for (const route of ROUTES) {
    app.get(route.path.replace(/\{(\w+)\}/g, ':$1'), async ({ req }) =>
      withinLimit(await route.respond(req.param(), req.query(), storage)),
    );
  }
  app.get('/openapi.json', (context) => context.json(describeApi(ROUTES)));
  app.get('/', (context) => context.html(page.html));

  app.notFound(() => new ApiError('ROUTE_NOT_FOUND', 'There is no such route. /openapi.json lists them.').toResponse());
  app.onError((error) => asApiError(error).toResponse());
  return app;
}

/** Lists are cut to fit, so only one huge item can exceed the limit. Lambda would answer that with a bare 502. */
async function withinLimit(response: Response): Promise<Response> {
  const body = await response.arrayBuffer();
  if (body.byteLength <= MOST_BODY_BYTES) return new Response(body, response);
  throw new ApiError(
    'LIMIT_EXCEEDED',
    "The reply would pass Lambda's limit of 6 MB. Use `cdkplane state show STACK` or `cdkplane diff --plan ID`.",
  );
}

function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof CdkplaneError && isApiErrorCode(error.code)) return new ApiError(error.code, error.message);
  log.error('The request failed', { errorName: nameOf(error), errorMessage: messageOf(error) });
  return new ApiError('INTERNAL_ERROR', `The request failed with ${nameOf(error)}. The query function's log has more.`);
}
