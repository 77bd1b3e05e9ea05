import { useBrowser } from '../support/browser';
import { modified, putDrift } from '../support/drift';
import { runIdAt, stackRef, wholeRun } from '../support/events';
import { useHistory } from '../support/history';
import { stateKeys } from '../support/keys';

const PROD = '210987654321';
const MARKUP = '<img src=x onerror=alert(1)>';
const history = useHistory({ environments: [`aws://${PROD}/us-east-1`], inMemory: true });
const browser = useBrowser();
const open = (hash: string) => browser.page.goto(`${history.apiUrl}/#${hash}`);

beforeAll(async () => {
  for (const name of ['Shop', 'Billing']) await history.putState(stackRef(name));
  await history.putRun(stackRef('Shop'), runIdAt(0), wholeRun());
  await history.putRun(stackRef('Billing'), runIdAt(0), wholeRun('FAILED'));
  await history.bucket.put(stateKeys.journal(stackRef('Billing')), '{}');
  await putDrift(history.bucket, stackRef('Shop'), { inSync: 12 });

  const { state: prod } = history.environments.connect(`aws://${PROD}/us-east-1`).backend;
  for (const name of ['Shop', 'Shop~Search']) await prod.put(prod.keys.state(stackRef(name)), '{"resources":{}}');
  const statement = { Effect: 'Allow', Action: ['s3:*'], Resource: ['*'], Sid: 'AddedDuringAnIncident' };
  await putDrift(prod, stackRef('Shop'), {
    inSync: 9,
    drifted: [
      modified('Jobs4A2B', { constructPath: 'Shop/Work/Jobs/Resource' }),
      modified('Policy', {
        resourceType: 'AWS::IAM::Policy',
        differences: [
          { path: 'PolicyDocument.Statement.1', expected: null, actual: statement },
          { path: MARKUP, expected: 'a', actual: MARKUP },
        ],
      }),
      modified('Index', { stackName: 'Shop~Search', status: 'DELETED', differences: [] }),
    ],
    unchecked: [{ logicalId: 'Seed', resourceType: 'Custom::Seed', reason: `It has no read. ${MARKUP}` }],
    skipped: [
      { logicalId: 'Api', resourceType: 'AWS::Lambda::Function', properties: [{ path: 'Code', reason: 'write-only' }] },
    ],
  });
});

it("tells two accounts' stacks apart, and leads from the drifted one to what has drifted", async () => {
  const { page, section, screenshot } = browser;
  await open('/');
  expect(await section('All stacks')).toMatch(
    /Billing\s+Needs a rollback.*Shop\s+Healthy\s+123456789012.*Shop\s+Drifted\s+210987654321.*Search/s,
  );
  expect(await page.locator('.heading').innerText()).toMatch(/1 to roll back\s+1 drifted/);
  await screenshot('stacks-of-two-accounts');
  await page
    .getByRole('row', { name: /Drifted/ })
    .getByRole('link', { name: 'Shop' })
    .click();

  const drift = await section('Drift');
  expect(drift).toMatch(/3 resources drifted, 9 in sync, 1 not checked\. Not compared: 1 value/);
  expect(drift).toMatch(
    /Work\/Jobs .*VisibilityTimeout: 60 -> 300.*s3:\*.*Search\/Index.*deleted.*Seed.*It has no read/s,
  );
  expect(drift).toContain(`cdkplane deploy aws://${PROD}/us-east-1/Shop --exclusively --revert-drift`);
  expect(drift).toContain(MARKUP);
  expect(await page.locator('.facts').innerText()).toContain(PROD);
  await screenshot('drift');
  await page.setViewportSize({ width: 420, height: 800 });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(420);
  await screenshot('drift-narrow');
});

it('stops showing a stack as in sync once it has changed', async () => {
  const { page, section } = browser;
  await open('/stacks/Shop');
  expect(await section('Drift')).toMatch(/In sync.*No drift, 12 in sync/s);
  await history.putState(stackRef('Shop'), { lastModified: 1 });
  await page.getByText('has changed since').waitFor();
  expect(await section('Drift')).toMatch(/^Drift\s+Not checked.*cdkplane drift Shop/s);
});
