import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useBrowser } from '../support/browser';
import { useHistory } from '../support/history';

const folder = join(process.env.CDKPLANE_SAMPLES, 'cdkd-bucket');
const keys = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((key) => /\.jsonl?$/.test(key));
const read = (key: string) => readFileSync(join(folder, key), 'utf8');
const named = (file: string) =>
  keys.filter((key) => key.endsWith(file)).map((key) => ({ key, stack: key.split('/')[1] }));

const indexes = named('/index.json').map(({ key, stack }) => ({ key, stack, runs: JSON.parse(read(key)).runs }));
const runs = indexes.flatMap(({ key, stack, runs }) =>
  runs.map((run) => {
    const lines = read(key.replace('index.json', `${run.runId}.jsonl`)).trim();
    const events = lines.split('\n').map((line) => JSON.parse(line));
    const cause = events.find(({ eventType }) => eventType === 'RESOURCE_FAILED') ?? events.find(({ error }) => error);
    return { stack, runId: run.runId, run, events, cause };
  }),
);

const history = useHistory();
beforeAll(async () => {
  for (const key of keys) await history.bucket.put(key, read(key));
});

describe('the API', () => {
  it('lists every stack, the destroyed one included', async () => {
    const { stacks } = (await history.get('/v1/stacks')).body;
    const deployed = named('/state.json').map(({ stack }) => stack);
    const names = (destroyed) => stacks.filter((s) => s.destroyed === destroyed).map(({ stackName }) => stackName);
    expect(names(false).sort()).toEqual(deployed.sort());
    expect(names(true)).toEqual(['Race']);
  });

  it.each(named('/state.json'))('shows the resources of $stack without their properties', async ({ key, stack }) => {
    const { resources, outputs } = JSON.parse(read(key));
    const { body } = await history.get(`/v1/stacks/${stack}`);
    expect(body.outputs).toEqual(outputs);
    expect(body.resources).toEqual(
      Object.entries(resources).map(([logicalId, { resourceType, physicalId, provisionedBy }]) => ({
        logicalId,
        resourceType,
        physicalId,
        provisionedBy,
      })),
    );
  });

  it.each(indexes)('lists the runs of $stack as its index does', async ({ stack, runs }) => {
    expect((await history.get(`/v1/stacks/${stack}/runs`)).body.runs).toMatchObject(runs);
    expect(history.calls.length).toBeLessThanOrEqual(4);
  });

  it.each(runs)('returns $stack $runId whole', async ({ stack, runId, run, events, cause }) => {
    const { body } = await history.get(`/v1/stacks/${stack}/runs/${runId}`);
    expect(body.run).toMatchObject(run);
    expect([body.events, body.rootCause]).toEqual([events, cause]);
  });
});

describe('the terminal', () => {
  it.each(runs)('prints a row for each event of $stack $runId', async ({ stack, runId, run, events, cause }) => {
    const { stdout, stderr } = await history.cli('events', stack, '--run', runId);
    const rows = stdout.split('\n').filter((line) => /^\S/.test(line));
    expect(rows).toEqual(
      events.map((e) =>
        expect.stringMatching(`^${e.timestamp} ${e.eventType}.*${e.logicalId ?? ''}.*${e.durationMs ?? ''}`),
      ),
    );
    expect(stderr).toContain(run.result);
    expect(stderr.includes('Root cause')).toBe(cause !== undefined);
  });
});

describe('the page', () => {
  const browser = useBrowser();

  it.each(runs)('draws $stack $runId', async ({ stack, runId, run, events, cause }) => {
    const { page, section, screenshot } = browser;
    await page.goto(`${history.apiUrl}/#/stacks/${stack}/runs/${runId}`);
    expect((await page.locator('.title .badge').innerText()).toUpperCase()).toBe(run.result);
    const resources = new Set(events.flatMap(({ logicalId }) => logicalId?.replace(/NestedStack.+$/, '') ?? []));
    expect(await page.locator('.lane .id').allInnerTexts()).toEqual([...resources]);
    if (cause) expect(await section('Root cause')).toContain(cause.error.message.split('\n')[0]);
    await screenshot(`${stack}-${runId.slice(-8)}`);
  });
});
