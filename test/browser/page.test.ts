import { useBrowser } from '../support/browser';
import { at, event, resourceEvent, runIdAt, stackRef, started, wholeRun } from '../support/events';
import { useHistory } from '../support/history';

const history = useHistory({ inMemory: true });
const browser = useBrowser();
const RUN = runIdAt(30);
const MARKUP = '<img src=x onerror=alert(1)>';
const TYPES = ['IAM::Role', 'Lambda::Function', 'SQS::Queue', 'DynamoDB::Table', 'Logs::LogGroup'];

const open = (hash: string) => browser.page.goto(`${history.apiUrl}/#${hash}`);
const lanes = (selector = '') => browser.page.locator(`.lane${selector}:not([hidden]) .name`).allInnerTexts();
const focused = () => browser.page.locator(':focus').innerText();

/** A hundred chains of five resources. Chain 42 is the slow one. */
function wideStack() {
  const resources = {};
  const events = Array.from({ length: 100 }, (_, chain) => {
    let time = 400 + chain * 90;
    let after: object;
    return TYPES.flatMap((type, step) => {
      const logicalId = `Service${chain}${type.split('::')[1]}`;
      const durationMs = (chain === 42 ? 6_000 : 300) + ((chain * 7 + step * 13) % 11) * 250;
      const fields = { resourceType: `AWS::${type}`, provisionedBy: step === 3 ? 'cc-api' : 'sdk' };
      resources[logicalId] = { ...fields, physicalId: `Shop-${logicalId}-3f9a1c07b2d4` };
      const waits =
        step === 0 ? [{ cause: 'rate-limit', service: 'IAM', startedAt: at(0), durationMs: time }] : undefined;
      const start = resourceEvent(time, 'STARTED', logicalId, { ...fields, after, waits });
      time += durationMs + 150;
      after = { stackName: 'Shop', logicalId };
      return [start, resourceEvent(time - 150, 'SUCCEEDED', logicalId, { ...fields, durationMs })];
    });
  });
  const counts = { created: 500, updated: 0, deleted: 0 };
  return {
    resources,
    events: [started(), ...events.flat(), event(42_000, 'RUN_FINISHED', { result: 'SUCCEEDED', counts })],
  };
}

beforeAll(async () => {
  const { resources, events } = wideStack();
  await history.putState(stackRef('Shop'), { resources, outputs: { Url: 'https://shop.example' } });
  await history.putState(stackRef('Shop~Search'));
  for (let minute = 0; minute < 24; minute++) {
    await history.putRun(stackRef('Shop'), runIdAt(minute), wholeRun(minute === 2 ? 'FAILED' : 'SUCCEEDED'));
  }
  await history.putRun(stackRef('Shop'), RUN, events);
  await history.putRun(stackRef('Preview'), RUN, wholeRun('SUCCEEDED', 'destroy'));
  await history.putState(stackRef('Interrupted'));
  await history.putRun(stackRef('Interrupted'), RUN, [
    started(),
    resourceEvent(100, 'STARTED', 'Jobs'),
    resourceEvent(900, 'RETAINED', 'Archive'),
  ]);
  await history.putState(stackRef(MARKUP), { outputs: { [MARKUP]: MARKUP } });
  await history.putRun(stackRef(MARKUP), RUN, [
    started(),
    resourceEvent(1, 'SKIPPED', 'Skipped', { reason: `reason ${MARKUP}` }),
    resourceEvent(2, 'FAILED', MARKUP, { error: { name: MARKUP, message: `error ${MARKUP}` } }),
    event(3, 'RUN_FINISHED', { result: 'FAILED' }),
  ]);
});

it('leads from the stacks to a stack, with its resources, layers, outputs and runs', async () => {
  const { page, section, screenshot } = browser;
  await open('/');
  expect(await section('All stacks')).toMatch(/Preview\s*destroyed.*Shop.*Succeeded.*Search/s);
  await screenshot('stacks');
  await page.getByRole('link', { name: 'Shop', exact: true }).click();
  expect(await section('Outputs')).toContain('https://shop.example');
  expect(await page.locator('.facts').innerText()).toMatch(/Resources\s+500.*SDK\s+400.*Cloud Control\s+100/s);
  await screenshot('stack');

  await page.getByLabel('Filter resources').fill('service42 cloud control');
  expect(await page.getByRole('region', { name: 'Resources' }).locator('tbody tr').allInnerTexts()).toEqual([
    expect.stringMatching(/^Service42Table\s+DynamoDB::Table\s+Cloud Control/),
  ]);
});

it('finds runs that are older than the index, by paging and by result', async () => {
  const { page } = browser;
  await open('/stacks/Shop');
  await page.getByRole('button', { name: 'Show older runs' }).click();
  await page.getByRole('link', { name: runIdAt(0) }).waitFor();
  await page.getByLabel('Result', { exact: true }).selectOption('FAILED');
  await page.getByRole('link', { name: RUN }).waitFor({ state: 'detached' });
  expect(await page.getByRole('region', { name: 'Runs' }).getByRole('link').allInnerTexts()).toEqual([runIdAt(2)]);
});

it('draws one bar for each of 500 resources, to scale, and marks the critical path', async () => {
  const { page, section, screenshot } = browser;
  await open('/stacks/Shop/runs/latest');
  expect(await section('What took the 42 s')).toContain('Critical path, 5 operations');
  expect(await page.locator('.lane .bar').count()).toBe(500);
  await screenshot('run-500');

  await page.getByLabel('Show', { exact: true }).selectOption('critical');
  expect(await lanes()).toEqual(TYPES.map((type) => `Service42${type.split('::')[1]}`));
  const row = page.locator('.lane.critical').first();
  const [track, bar] = [await row.locator('.track').boundingBox(), await row.locator('.bar').boundingBox()];
  expect((bar.x - track.x) / track.width).toBeCloseTo(4_180 / 42_000, 2);
  expect(bar.width / track.width).toBeCloseTo(8_000 / 42_000, 2);
  await page.setViewportSize({ width: 360, height: 800 });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  const [axis, narrow] = [await page.locator('.axis .track').boundingBox(), await row.locator('.track').boundingBox()];
  expect([axis.x, axis.width]).toEqual([narrow.x, narrow.width]);
  await screenshot('run-narrow');
});

it('works by keyboard, with the timeline as one stop', async () => {
  const { page } = browser;
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await open('/');
  await page.getByRole('heading', { name: 'All stacks' }).waitFor();
  await press('/', 's', 'h', 'Tab', 'Tab', 'Enter');
  await page.getByRole('heading', { name: 'Timeline' }).waitFor();
  await press('/', 'Tab', 'ArrowDown', 'Enter');
  expect(await focused()).toContain('Service1Role');
  expect(await page.locator('.lane[open] table').innerText()).toContain('RESOURCE_SUCCEEDED');
  await browser.screenshot('run-unfolded');
  await press('End');
  expect(await focused()).toContain('Service42LogGroup');
  await press('Home', 'Tab');
  expect(await focused()).toBe('All 1,002 events');
});

it('keeps the focus and an unfolded row while a live run grows around them', async () => {
  const { page, section } = browser;
  const live = stackRef('Live');
  await history.openRun(live, RUN);
  await history.putRun(live, RUN, [started(), resourceEvent(50, 'STARTED', 'Slow')], { indexed: false });
  await open('/stacks/Live/runs/latest');
  expect(await section(/^Now/)).toContain('Slow');
  await page.getByRole('button', { name: 'Slow' }).focus();
  await history.putPart(live, RUN, '0', [resourceEvent(60, 'STARTED', 'Later')]);
  await section(/2 in progress/);
  await page.keyboard.press('Enter');

  await history.putPart(live, RUN, 'a', [
    resourceEvent(10, 'STARTED', 'Earlier'),
    resourceEvent(90, 'SUCCEEDED', 'Slow'),
  ]);
  await page.locator('.lane[open]').getByText('RESOURCE_SUCCEEDED').waitFor();
  expect(await lanes()).toEqual(['Earlier', 'Slow', 'Later']);
  expect(await focused()).toContain('Slow');
});

it.each(['SUCCEEDED', 'RETAINED'])('shows a replacement whose delete %s as one row with two bars', async (kind) => {
  const steps = [
    resourceEvent(100, 'STARTED', 'Jobs', { operation: 'UPDATE' }),
    resourceEvent(300, 'SUCCEEDED', 'Jobs', { operation: 'UPDATE' }),
    resourceEvent(400, 'STARTED', 'Jobs', { operation: 'DELETE' }),
    resourceEvent(600, kind, 'Jobs', { operation: 'DELETE' }),
  ];
  await history.putRun(stackRef('Renamed'), RUN, [...wholeRun(), ...steps]);
  await open('/stacks/Renamed/runs/latest');
  expect(await browser.page.locator('.lane').innerText()).toMatch(/^Jobs.*replaced.*400 ms$/s);
  expect(await browser.page.locator('.lane .bar').count()).toBe(2);
});

it("shows a run of cdkd's that has no end as unknown, not as failed or running", async () => {
  await open('/stacks/Interrupted/runs/latest');
  expect(await browser.section('Timeline')).toMatch(/Jobs.*unfinished.*Archive.*retained/s);
  expect(await browser.page.locator('.title .badge').innerText()).toBe('Unknown');
  await browser.screenshot('run-interrupted');
  await open('/');
  await browser.page.getByLabel('Status').selectOption('Cancelled or stopped');
  expect(await browser.page.locator('tbody').innerText()).toMatch(/^Interrupted\s+Stopped/);
});

it('shows markup in a stack name, an output, a reason and an error as text', async () => {
  const { page, section } = browser;
  await open('/');
  await page.getByRole('link', { name: MARKUP }).click();
  expect(await section('Outputs')).toContain(MARKUP);
  await page.getByRole('region', { name: 'Runs' }).getByRole('link', { name: RUN }).click();
  expect(await section('Root cause')).toContain(`error ${MARKUP}`);
  expect(await page.locator('h1').innerText()).toBe(`Deploy ${MARKUP}`);
  await page.getByText('All 4 events').click();
  await page.getByText(`reason ${MARKUP}`).waitFor();
  expect(await page.locator('img').count()).toBe(0);
});

it('follows the colour scheme of the system', async () => {
  const { page } = browser;
  const brightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return Number(/\d+/.exec(await page.evaluate('getComputedStyle(document.body).backgroundColor')));
  };
  await open('/');
  expect(await brightness('light')).toBeGreaterThan(220);
  expect(await brightness('dark')).toBeLessThan(40);
});

it('explains a wrong address, and recovers from a lost connection', async () => {
  const { page, section } = browser;
  await open('/stacks/Shopp');
  expect(await section('Nothing to show')).toContain('Did you mean "Shop"?');
  await page.route('**/v1/stacks', (route) => route.abort(), { times: 1 });
  await page.getByRole('link', { name: 'All stacks' }).click();
  await page.getByRole('status').getByText('Trying again').waitFor();
  expect(await section('All stacks')).toContain('Shop');
  expect(await page.getByRole('status').innerText()).toBe('');
});

it('says what a run is waiting for, as text', async () => {
  const reason = `Waiting for ${MARKUP}, until noon at the latest.`;
  await history.openRun(stackRef('Waiting'), RUN);
  await history.putRun(
    stackRef('Waiting'),
    RUN,
    [started('rollback'), resourceEvent(5_000, 'WAITING', 'Seed', { reason })],
    { indexed: false },
  );
  await open(`/stacks/Waiting/runs/${RUN}`);
  expect(await browser.section(/^Waiting$/)).toContain(reason);
});
