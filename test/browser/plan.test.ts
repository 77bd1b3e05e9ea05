import { appliedFormat, planFormat, planKeys } from '../../functions/store/plans';
import { writeRelease } from '../../functions/store/releases';
import { useBrowser } from '../support/browser';
import { runIdAt, stackRef, started, wholeRun } from '../support/events';
import { useHistory } from '../support/history';
import { change, planOf, RISKY, stackPlan, stackSaying } from '../support/plan-views';

const history = useHistory({ inMemory: true });
const browser = useBrowser();
const [EXPIRED, APPLIED, HOSTILE, LONG, READY, RUN] = [0, 1, 2, 3, 4, 30].map(runIdAt);
const MARKUP = '<img src=x onerror=alert(1)>';
const provenance = {
  caller: 'arn:aws:sts::123456789012:assumed-role/Developer/maria',
  gitCommit: '3f9a1c07b2d4e5f60718293a4b5c6d7e8f901234',
  message: 'Rename the orders table',
};
const approvalReasons = ['Shop would change (requireApproval: any-change).'];

const open = (hash: string) => browser.page.goto(`${history.apiUrl}/#${hash}`);
const overflow = () => browser.page.evaluate('document.documentElement.scrollWidth - innerWidth');

beforeAll(async () => {
  const items = Array.from({ length: 100 }, (_, index) => `item ${index}`);
  const long = change('List', 'T', 'UPDATE', { properties: [{ path: 'Items', after: items }] });
  const plans = [
    planOf(EXPIRED, [RISKY], { expiresAt: '2020-01-01T00:00:00.000Z' }),
    planOf(APPLIED, [stackPlan()]),
    planOf(HOSTILE, [stackSaying(`${MARKUP}\u202e`)], { caller: MARKUP, gitCommit: MARKUP, message: MARKUP }),
    planOf(LONG, [stackPlan({ changes: [long] }), stackPlan({ stackName: 'Later', note: 'It waits for Shop.' })]),
    planOf(READY, [RISKY], { ...provenance, options: { skipFinalSnapshot: true }, approvalReasons }),
  ];
  for (const plan of plans) await history.work.put(planKeys.plan(plan.planId), planFormat.format(plan));
  await markApplied(APPLIED);

  const shop = stackRef('Shop');
  await history.putState(shop);
  await history.putRun(shop, RUN, [{ ...started(), ...provenance, planId: APPLIED }, ...wholeRun().slice(1)]);
  for (let minute = 24; minute <= 30; minute++) {
    await writeRelease(history.bucket, shop, {
      releaseVersion: 1,
      runId: runIdAt(minute),
      deployedAt: new Date().toISOString(),
      ...provenance,
      message: minute === 24 ? MARKUP : provenance.message,
      counts: { created: 0, updated: 1, deleted: 0 },
      sourceDigest: 'a'.repeat(64),
      assets: { objects: [], images: [] },
    });
  }
});

function markApplied(planId: string) {
  const executionArn = 'arn:aws:states:us-east-1:123456789012:execution:cdkplane-deploy:one';
  const mark = appliedFormat.format({ appliedAt: new Date().toISOString(), executionArn, runId: RUN });
  return history.work.put(planKeys.applied(planId), mark);
}

it('leads to a plan that awaits approval, and shows its risks, changes and how to apply it', async () => {
  const { page, section, screenshot } = browser;
  await open('/');
  await page.getByRole('link', { name: 'Plans' }).click();
  expect(await section('Stored plans')).toMatch(
    /Awaits approval\s+deploy Shop.*DATA LOSS.*Developer\/maria.*Ready to apply.*Expired/s,
  );
  await screenshot('plans');
  await page.getByRole('link', { name: READY }).click();

  expect(await section('Risks')).toMatch(/DATA LOSS.*Orders.*ADMIN ACCESS.*iam:\* on \*.*PARAMETER RESET/s);
  expect(await page.locator('.facts').innerText()).toMatch(
    /Expires\s+in \d days.*Shop would change.*maria.*3f9a1c07.*Rename.*skipFinal/s,
  );
  expect(await section('Shop')).toMatch(/Added\s+Allow\s+iam:\*.*0\.0\.0\.0\/0.*forces replacement.*renamed to Sales/s);
  expect(await page.locator('.command').allInnerTexts()).toEqual([
    `cdkplane deploy --plan ${READY}`,
    `{"planId":"${READY}"}`,
  ]);
  await page.setViewportSize({ width: 1280, height: 1700 });
  await screenshot('plan');
  await page.setViewportSize({ width: 390, height: 2600 });
  expect(await overflow()).toBe(0);
  const peer = await page.getByText('0.0.0.0/0').boundingBox();
  expect(peer.x + peer.width).toBeLessThan(390);
  await screenshot('plan-narrow');
});

it('shows markup and reordering characters as text, and offers no command for a refused plan', async () => {
  const { page, section } = browser;
  await open('/plans');
  expect(await section('Stored plans')).toContain(MARKUP);
  expect(await page.locator('img').count()).toBe(0);
  await page.getByRole('link', { name: HOSTILE }).click();
  expect(await section('Risks')).toContain(`INVALID_TEMPLATE: ${MARKUP}\\u202e`);
  expect(await section('Cannot be applied')).toContain('Fix what is refused');
  expect(await page.locator('main').textContent()).not.toContain('\u202e');
  expect(await page.locator('img, .command').count()).toBe(0);
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await overflow()).toBe(0);
});

it('keeps an unfolded change open when somebody else applies the plan', async () => {
  const { page, section } = browser;
  await open(`/plans/${LONG}`);
  expect(await section('Later')).toMatch(/changes not known yet.*INCOMPLETE/s);
  await page.getByText('103 lines').click();
  await markApplied(LONG);
  await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
  expect(await section('Already applied')).toContain(RUN);
  expect(await page.getByText('item 99').isVisible()).toBe(true);
});

it('explains a plan that has expired or does not exist', async () => {
  await open(`/plans/${EXPIRED}`);
  expect(await browser.section('Cannot be applied')).toContain('expired');
  await open('/plans/latest');
  expect(await browser.section('Nothing to show')).toContain('is not the id of a plan');
});

it('links an applied plan and its run, which says who deployed and why', async () => {
  const { page } = browser;
  await open(`/plans/${APPLIED}`);
  await page.getByRole('link', { name: RUN }).click();
  await page.getByRole('link', { name: APPLIED }).waitFor();
  const facts = await page.locator('.facts').innerText();
  for (const text of Object.values(provenance)) expect(facts).toContain(text);
});

it("lists a stack's releases, each with the command that returns to it", async () => {
  const { page, section, screenshot } = browser;
  await open('/stacks/Shop');
  expect(await section('Runs')).toMatch(/Rename the orders table\s+Developer\/maria\s+3f9a1c07\s/);
  await screenshot('stack-releases');
  await page.getByRole('button', { name: 'Show older releases' }).click();
  await page.getByText(`cdkplane deploy Shop --release ${runIdAt(24)}`).waitFor();
  expect(await section('Releases')).toContain(MARKUP);
  expect(await page.locator('img').count()).toBe(0);
});
