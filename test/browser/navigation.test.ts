import { useBrowser } from '../support/browser';
import { runIdAt, stackRef } from '../support/events';
import { useHistory } from '../support/history';
import { stateKeys } from '../support/keys';
import { begun, RUNS } from './runs';

const history = useHistory({ inMemory: true });
const browser = useBrowser();
const RUN = runIdAt(0);

const open = (hash: string) => browser.page.goto(`${history.apiUrl}/#${hash}`);

it('times out a request that hangs, says so, and tries again', async () => {
  const { page, section, screenshot } = browser;
  const stack = stackRef('Slow');
  await history.openRun(stack, RUN);
  await history.putRun(stack, RUN, [begun()], { indexed: false });
  await page.clock.install();
  await open('/stacks/Slow/runs/latest');
  await section('Now');

  await new Promise((hung) => page.route('**/v1/**', hung, { times: 1 }));
  await history.putRun(stack, RUN, RUNS.succeeded);
  await page.clock.fastForward(10_000);
  await page
    .getByRole('status')
    .getByText(/did not answer within 10 s.*how things stood at.*Trying again/)
    .waitFor();
  expect(await page.locator('main.stale').count()).toBe(1);
  await screenshot('hung');

  await page.clock.fastForward(5_000);
  await page.locator('.title').getByText('Succeeded').waitFor();
  expect(await page.getByRole('status').textContent()).toBe('');
  expect(await page.locator('main.stale').count()).toBe(0);
});

it('does not say that it is trying again once it has given up', async () => {
  const { page, section } = browser;
  await page.clock.install();
  await page.route('**/v1/**', (route) => route.abort(), { times: 1 });
  await open('/stacks/Gone/runs/latest');
  await page.getByRole('status').getByText('Trying again').waitFor();
  await page.clock.fastForward(5_000);
  await section('Nothing to show');
  expect(await page.getByRole('status').textContent()).toBe('');
  expect(await page.locator('main.stale').count()).toBe(0);
});

it('shows the history and the next step of a stack whose state is damaged', async () => {
  const { page, section, screenshot } = browser;
  await history.bucket.put(stateKeys.state(stackRef('Damaged')), '{"version": 8, "resou');
  await history.putRun(stackRef('Damaged'), RUN, RUNS.notRolledBack);
  await open('/');
  await page.getByRole('link', { name: 'Damaged' }).click();
  expect(await section('The state cannot be read')).toContain('state.json');
  expect(await section('Not rolled back')).toContain('cdkplane rollback Damaged');
  await screenshot('damaged');
  await page.getByRole('region', { name: 'Runs' }).getByRole('link', { name: RUN }).click();
  expect(await section('Root cause')).toContain('555-CALL-SAM');
});

it("leads from a second-level nested stack to its root's runs", async () => {
  const { page, screenshot } = browser;
  const [search, index] = ['Search', 'Index'].map((id) => `${id}NestedStack${id}NestedStackResource0A1B2C3D`);
  for (const name of ['Shop', `Shop~${search}`, `Shop~${search}~${index}`]) await history.putState(stackRef(name));
  await history.putRun(stackRef('Shop'), RUN, RUNS.succeeded);
  await open('/');
  await page.getByRole('link', { name: 'Search/Index' }).click();
  const run = page.getByRole('region', { name: 'Runs of Shop' }).getByRole('link', { name: RUN });
  await run.waitFor();
  expect(await page.locator('.trail a, h1').allInnerTexts()).toEqual(['Stacks', 'Shop', 'Search', 'Index']);
  await screenshot('nested');
  await run.click();
  await page.getByRole('heading', { name: 'Deploy Shop' }).waitFor();
});

it("keeps the list's filter, place and focus on Back, and starts afresh from a link", async () => {
  const { page, section } = browser;
  for (let team = 10; team < 90; team++) await history.putState(stackRef(`Team${team}`));
  await open('/');
  await page.getByLabel('Filter stacks').fill('team');
  const link = page.getByRole('link', { name: 'Team70' });
  await link.scrollIntoViewIfNeeded();
  const place = await page.evaluate('scrollY');
  expect(place).toBeGreaterThan(1_000);
  await link.click();
  await section('Resources');
  expect(await page.evaluate('scrollY')).toBe(0);

  await history.putState(stackRef('Team99'));
  await page.goBack();
  await page.getByRole('link', { name: 'Team99' }).waitFor();
  expect(await page.evaluate('scrollY')).toBe(place);
  expect(await page.getByLabel('Filter stacks').inputValue()).toBe('team');
  expect(await page.locator(':focus').innerText()).toBe('Team70');

  await page.goForward();
  await page.locator('.trail').getByRole('link', { name: 'Stacks' }).click();
  expect(await page.getByLabel('Filter stacks').inputValue()).toBe('');
});
