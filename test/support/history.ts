import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { CreateBucketCommand, PutBucketVersioningCommand, S3Client } from '@aws-sdk/client-s3';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { recordInIndex } from '../../functions/events/run-index';
import { parseEvents, summarize } from '../../functions/events/stored';
import { formatEvents } from '../../functions/protocol/event';
import { createApp } from '../../functions/query/app';
import type { Environments } from '../../functions/store/backend';
import { Bucket } from '../../functions/store/bucket';
import { connect } from '../../functions/store/environments/connect';
import { StateBucket } from '../../functions/store/state-bucket';
import { captureCli } from './cli';
import { useMoto } from './cloud';
import { EPOCH, REGION } from './events';
import { stateKeys } from './keys';
import { memoryS3 } from './memory-s3';

const ACCOUNT = '123456789012';

/** A versioned state bucket in moto, with the API served over it and the CLI pointed at both. `inMemory` has only the API. */
export function useHistory({ environments = [] as string[], inMemory = false } = {}) {
  let server: Server;
  const replies: (Response | Promise<Response>)[] = [];
  const history = {
    bucket: undefined as StateBucket,
    work: undefined as Bucket,
    environments: undefined as Environments,
    apiUrl: '',
    /** The S3 calls made through `bucket`, and the requests that the API got. Each test starts with none. */
    calls: [] as { name: string; key: string }[],
    requests: [] as IncomingMessage[],

    async putRun(stack, runId: string, events, { indexed = true } = {}) {
      await history.bucket.put(stateKeys.runFile(stack, runId), formatEvents(events));
      if (indexed) await recordInIndex(history.bucket, stack, summarize(runId, parseEvents(formatEvents(events))));
    },
    putPart: (stack, runId: string, part: string, events) =>
      history.bucket.put(stateKeys.runParts(stack, runId) + part, formatEvents(events.map((e) => ({ ...e, part })))),
    putState: (stack, state = {}) =>
      history.bucket.put(stateKeys.state(stack), JSON.stringify({ version: 8, ...stack, resources: {}, ...state })),
    openRun(stack, runId: string, fields = {}) {
      const marker = { openRunVersion: 1, runId, ...stack, command: 'deploy', startedAt: EPOCH };
      const arns = { executionArn: 'arn:execution', driverArn: 'arn:driver' };
      return history.bucket.put(stateKeys.openRun(stack), JSON.stringify({ ...marker, ...arns, ...fields }));
    },
    async get(path: string, init?: RequestInit) {
      const response = await fetch(history.apiUrl + path, init);
      const text = await response.text();
      const body = text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
      return { status: response.status, headers: response.headers, text, body };
    },
    cli: (...args: string[]) => captureCli(args),
  };

  const answerFromMemory = inMemory ? memoryS3() : undefined;
  if (!inMemory) useMoto();
  beforeAll(async () => {
    const s3 = new S3Client({});
    answerFromMemory?.(s3);
    for (const name of ['state', 'work']) await s3.send(new CreateBucketCommand({ Bucket: name }));
    await s3.send(new PutBucketVersioningCommand({ Bucket: 'state', VersioningConfiguration: { Status: 'Enabled' } }));
    s3.middlewareStack.add((next, { commandName }) => (args) => {
      history.calls.push({ name: commandName, key: args.input.Key ?? args.input.Prefix });
      return next(args);
    });
    history.bucket = new StateBucket(s3, 'state', ACCOUNT, stateKeys.prefix);
    history.work = new Bucket(s3, 'work', ACCOUNT);

    const storage = {
      place: { account: ACCOUNT, region: REGION, partition: 'aws', urlSuffix: 'amazonaws.com' },
      stateBucket: 'state',
      workBucket: 'work',
      defaultAssetStorage: { bucket: 'assets', repository: 'assets' },
      environments,
    };
    history.environments = connect(storage).backend.environments;
    answerFromMemory?.(history.environments.home.backend.s3);
    const app = createApp(history.bucket, history.work, history.environments);
    server = createServer(async (request, response) => {
      history.requests.push(request);
      replies.push(app.request(request.url, { method: request.method }));
      const reply = await replies.at(-1);
      response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(Buffer.from(await reply.arrayBuffer()));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    history.apiUrl = `http://127.0.0.1:${server.address().port}`;
    if (inMemory) return;

    const installation = { ...storage, apiUrl: `${history.apiUrl}/` };
    const parameter = { Name: '/cdkplane/installation', Type: 'String', Value: JSON.stringify(installation) } as const;
    await new SSMClient({}).send(new PutParameterCommand(parameter));
  });
  beforeEach(() => {
    history.calls.length = 0;
    history.requests.length = 0;
  });
  afterAll(async () => {
    await Promise.all(replies);
    server?.close().closeAllConnections();
  });
  return history;
}
