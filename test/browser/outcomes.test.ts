import { useBrowser } from '../support/browser';
import { event, runIdAt, stackRef } from '../support/events';
import { useHistory } from '../support/history';
import { stateKeys } from '../support/keys';
import { begun, created, finished, HANDLER, JOBS, MARKUP, ROLE, RUNS, undone, wait } from './runs';

const history = useHistory({ inMemory: true });
const browser = useBrowser();
const [FIRST, LAST] = [0, 1].map(runIdAt);

const open = (hash: string) => browser.page.goto(`${history.apiUrl}/#${hash}`);
const row = (name: string) => browser.page.getByRole('row', { name: new RegExp(`^${name}`) }).innerText();
const badge = () => browser.page.locator('.title .badge').innerText();
const listed = () => browser.page.locator('tbody td:first-child a').allInnerTexts();

async function putStack(name: string, runs, { journal = false } = {}) {
  const resources = Object.fromEntries(
    [ROLE, HANDLER, JOBS].map(({ logicalId, ...record }) => [logicalId, { ...record, physicalId: `${name}-3f9a1c07` }]),
  );
  await history.putState(stackRef(name), { resources });
  for (const [minute, events] of runs.entries()) await history.putRun(stackRef(name), runIdAt(minute), events);
  if (journal) await history.bucket.put(stateKeys.journal(stackRef(name)), '{}');
}

async function putLiveRun(name: string, events) {
  await history.openRun(stackRef(name), LAST);
  await history.putRun(stackRef(name), LAST, events, { indexed: false });
}

beforeAll(async () => {
  await putStack('Billing', [RUNS.succeeded, RUNS.refused]);
  await history.putRun(stackRef('Biling'), LAST, RUNS.refused);
  await putStack('Shop', [RUNS.succeeded, RUNS.incomplete], { journal: true });
  await putStack('Kept', [RUNS.notRolledBack, RUNS.refused], { journal: true });
  await putStack('Reports', [RUNS.cancelled]);
  await putStack('Mail', [RUNS.stopped]);
  await putStack('Network', [RUNS.notRolledBack, RUNS.succeeded]);
});

it('shows a refused deploy as failed with its cause, and a mistyped name as no stack', async () => {
  const { page, section, screenshot } = browser;
  await open('/');
  expect(await row('Billing')).toMatch(/^Billing\s+Failed.*Failed\s*deploy\s*refused\s+Search\/Index depends on <img/s);
  expect(await row('Biling')).toMatch(/^Biling\s+Never deployed.*Failed.*depends on <img/s);
  await screenshot('outcomes');

  await open('/stacks/Biling');
  expect(await section('Refused')).toContain(MARKUP);
  expect(await badge()).toBe('Never deployed');
  expect(await page.getByRole('region', { name: /Resources|Drift/ }).count()).toBe(0);
  await screenshot('never-deployed');

  await open('/stacks/Billing/runs/latest');
  expect(await section('Root cause')).toContain(MARKUP);
  expect(await section('Refused')).toContain('changed nothing');
  expect(await badge()).toBe('Failed');
  expect(await page.getByRole('region', { name: /Timeline|What took/ }).count()).toBe(0);
  expect(await page.locator('.facts').innerText()).not.toContain('Took');
  expect(await page.locator('img').count()).toBe(0);
  await screenshot('run-refused');
});

it.each([
  ['Shop', LAST, 'Rollback incomplete'],
  ['Kept', FIRST, 'Not rolled back'],
])('gives the next step for %s, on the stack and on the run', async (name, runId, title) => {
  const { page, section, screenshot } = browser;
  const notice = page.getByRole('region', { name: title });
  await open(`/stacks/${name}`);
  expect(await notice.locator('.command').innerText()).toBe(`cdkplane rollback ${name}`);
  await screenshot(`stack-${name}`);
  await page.getByLabel('Result', { exact: true }).selectOption('SUCCEEDED');
  await page.getByRole('region', { name: 'Runs' }).getByRole('link', { name: runId }).waitFor({ state: 'detached' });

  await notice.getByRole('link', { name: runId }).click();
  expect(await section('Root cause')).toMatch(/Alerts\/OnCall.*555-CALL-SAM/s);
  expect(await notice.locator('.command').innerText()).toBe(`cdkplane rollback ${name}`);
  await screenshot(`run-${name}`);
});

it('says what a rollback did and what it left, by construct path', async () => {
  const { page, section } = browser;
  await open('/stacks/Shop/runs/latest');
  expect(await section('Rollback incomplete')).toMatch(
    /Api\/Handler\/ServiceRole\s+not deleted: Detach all.*\s+--skip Shop\/Api\/Handler\/ServiceRole\/Resource/,
  );
  expect(await page.locator('.lane .name').allTextContents()).toEqual([
    'Api/Handler/ServiceRole',
    'Orders/Jobs',
    'Api/Handler',
    'Alerts/OnCall',
  ]);
  await page.locator('.log > summary').click();
  await page.getByText('Orders/Jobs deleted').waitFor();
  expect(await page.locator('main').innerText()).not.toContain('4F2A91C7');
  await page.getByLabel('Filter resources').fill(JOBS.logicalId);
  expect(await page.locator('.lane:visible').innerText()).toMatch(/Jobs.*deleted/s);

  await open('/stacks/Shop');
  expect(await section('Resources')).toMatch(/Api\/Handler\s.*Api\/Handler\/ServiceRole\s.*Orders\/Jobs\s/s);
  expect(await page.locator('main').innerText()).not.toContain('4F2A91C7');
});

it('gives no next step once a later run has succeeded', async () => {
  await open(`/stacks/Network/runs/${FIRST}`);
  expect(await browser.section('Not rolled back')).toContain('another run since');
  expect(await browser.page.locator('.command').count()).toBe(0);
});

it.each([
  ['Reports', 'Cancelled'],
  ['Mail', 'Stopped'],
])('names the run of %s as %s, and not as a failure', async (name, word) => {
  const { page, section, screenshot } = browser;
  await open('/');
  expect(await row(name)).toMatch(new RegExp(`^${name}\\s+${word}\\s+us-east-1\\s+${word}`));
  await open(`/stacks/${name}/runs/latest`);
  expect(await section(word)).toContain(`cdkplane deploy ${name}`);
  expect(await badge()).toBe(word);
  expect(await page.locator('[data-tone=bad]').count()).toBe(0);
  await screenshot(`run-${word}`);
});

it('filters the stacks by status', async () => {
  const status = browser.page.getByLabel('Status');
  await open('/');
  await status.selectOption('Failed');
  expect(await listed()).toEqual(['Biling', 'Billing', 'Kept', 'Shop']);
  await status.selectOption('Needs a rollback');
  expect(await listed()).toEqual(['Kept', 'Shop']);
  await status.selectOption('Cancelled or stopped');
  expect(await listed()).toEqual(['Mail', 'Reports']);
});

it('keeps every result on the screen of a phone', async () => {
  const { page, screenshot } = browser;
  await page.setViewportSize({ width: 360, height: 800 });
  for (const [name, hash, selector] of [
    ['stacks', '/', 'td .badge'],
    ['stack', '/stacks/Shop', 'td .badge, .command'],
    ['run', '/stacks/Shop/runs/latest', '.lane .status, .title .badge, .command'],
  ]) {
    await open(hash);
    await page.locator('.loading').waitFor({ state: 'detached' });
    const boxes = await page
      .locator(`:is(${selector}):visible`)
      .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    expect(boxes.length).toBeGreaterThan(2);
    expect(boxes.filter(({ right, width }) => right > 360 || width < 40)).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    await screenshot(`phone-${name}`);
  }
});

it("follows a live rollback's progress", async () => {
  const { page, section, screenshot } = browser;
  await putLiveRun('Undoing', RUNS.rollingBack);
  await open('/stacks/Undoing/runs/latest');
  expect(await section('Rolling back: 1 of 3 done')).toMatch(/Api\/Handler\s+deleted/);
  expect(await badge()).toBe('Rolling back');
  await history.putPart(stackRef('Undoing'), LAST, 'a', [undone(JOBS, 3_600)]);
  expect(await section('Rolling back: 2 of 3 done')).toMatch(/Orders\/Jobs\s+deleted/);
  expect(await page.getByRole('progressbar').evaluate((bar) => bar.position)).toBeCloseTo(2 / 3);
  await screenshot('run-rolling-back');
});

it('does not blame the control plane for the gaps in a run that recorded no waits', async () => {
  await open(`/stacks/Billing/runs/${FIRST}`);
  expect(await browser.section('What took the 900 ms')).toMatch(/Resources\s+700 ms.*Not recorded\s+200 ms/s);
});

describe('300 log groups', () => {
  const opening = begun({ total: 300, waits: [wait('lock', -4_000, 0), wait('publish', 0, 2_000)] });
  const groups = Array.from({ length: 300 }, (_, index) => {
    const group = { logicalId: `Group${index}`, resourceType: 'AWS::Logs::LogGroup' };
    const start = 2_500 + Math.floor(index / 10) * 900;
    return created(group, start, start + 200, { waits: [wait('rate-limit', 2_500, start, { service: 'Logs' })] });
  }).flat();

  it('have their whole duration accounted for', async () => {
    const { page, section, screenshot } = browser;
    await putStack('Logs', [[opening, ...groups, finished(30_000)]]);
    await open('/stacks/Logs/runs/latest');
    await section('What took the 34 s');
    expect(await page.locator('.causes li').allTextContents()).toEqual([
      'Waiting for the rate limit of Logs26.1 s77%',
      "Waiting for another run's lock4 s12%",
      'Waiting for the publishing of assets2 s6%',
      'The control plane1.7 s5%',
      'Resources200 ms1%',
    ]);
    expect(await page.locator('.facts').innerText()).toMatch(/Before it started\s+4 s\s+Took\s+30 s/);
    await screenshot('run-log-groups');
  });

  it('say what holds them back while they are deployed', async () => {
    const held = event(2_700, 'RESOURCE_STARTED', {
      logicalId: 'Last',
      queued: [{ cause: 'rate-limit', service: MARKUP, count: 289 }],
    });
    await putLiveRun('Held', [opening, ...groups.slice(0, 20), held]);
    await open('/stacks/Held/runs/latest');
    expect(await browser.section('Now: 10 of 300 done')).toContain(
      `Waiting for the rate limit of ${MARKUP} (289 resources)`,
    );
  });
});
