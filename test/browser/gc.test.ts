import { writeGcReport } from '../../functions/store/gc-reports';
import { useBrowser } from '../support/browser';
import { runIdAt } from '../support/events';
import { gcReport } from '../support/gc-report';
import { useHistory } from '../support/history';

const history = useHistory({ inMemory: true });
const browser = useBrowser();
const [EARLIER, SMALL, LARGE] = [0, 1, 2].map(runIdAt);
const PROD = 'aws://210987654321/eu-west-1';
const MARKUP = '<img src=x onerror=alert(1)>';

const open = (hash: string) => browser.page.goto(`${history.apiUrl}/#${hash}`);
const item = (id: string, fields = {}) => ({ kind: 'objects', id, bytes: 2_048, createdAt: 1.77e12, ...fields });
const none = { count: 0, bytes: 0 };

beforeAll(async () => {
  const reports = [
    gcReport(EARLIER, { dryRun: true }),
    gcReport(SMALL, {
      objects: none,
      images: { count: 1, bytes: 400_000_000 },
      placeholders: none,
      kept: ['referenced', 'pinned'].map((reason) => ({ kind: 'objects', reason, count: 1, bytes: 2_048 })),
      largestKept: [item(`${'a1'.repeat(32)}.zip`, { reason: 'referenced' }), item(MARKUP, { reason: 'pinned' })],
    }),
    gcReport(LARGE, {
      environment: PROD,
      planId: EARLIER,
      warnings: ['The bucket is versioned.'],
      largest: Array.from({ length: 100 }, (_, index) => item(`${index}.zip`)),
    }),
  ];
  for (const report of reports) await writeGcReport(history.bucket, report);
});

it("gives a report's environment, and says when it shows only 100 deletions", async () => {
  const { page, section, screenshot } = browser;
  await open('/gc');
  expect(await section('Reports')).toMatch(new RegExp(`${LARGE}.*${PROD}.*${EARLIER}\\s*dry run`, 's'));
  await screenshot('gc-reports');
  await page.getByRole('link', { name: LARGE }).click();
  expect(await section('Deleted')).toMatch(
    new RegExp(`Only the 100 largest of 219 items are shown.*cdkplane/gc/details/${LARGE}/deleted/`),
  );
  expect(await page.locator('h1').innerText()).toBe('2.4 GiB deleted');
  expect(await page.locator('.facts').innerText()).toContain(PROD);
  await screenshot('gc-report-large');
});

it('names what was kept, each with its reason', async () => {
  const { page, section, screenshot } = browser;
  await open(`/gc/${SMALL}`);
  expect(await section('Kept')).toMatch(/a1\.zip[^\n]*A stack refers to it\s+<img[^\n]*A run has pinned it/);
  expect(await page.locator('.note, img').count()).toBe(0);
  await screenshot('gc-report');
});

it("says where the kept items of an earlier release's report are listed", async () => {
  await open(`/gc/${EARLIER}`);
  expect(await browser.section('Kept')).toMatch(/refers to it\s+40 objects.*names none of them.*\/kept\//s);
  expect(await browser.section('To delete')).toContain(`${EARLIER}/garbage/`);
});
