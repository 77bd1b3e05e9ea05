import type { Run } from '../../../events/read';
import { prose } from '../../../review/text';
import type { StackResource, StackView } from '../../routes/get-stack';
import { getPages, PermanentError } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { ago, shortType } from '../shared/format';
import { links, placeOf, type StackAddress } from '../shared/links';
import { nestingOf, pathOf, rootOf } from '../shared/names';
import { outcomeNotice } from '../shared/outcome';
import {
  badge,
  type Column,
  card,
  code,
  empty,
  facts,
  filter,
  heading,
  link,
  muted,
  notice,
  table,
  when,
} from '../shared/parts';
import { POLL_MS, type RefreshNow, type View } from '../shared/view';
import { driftCard } from './drift';
import { releasesCard } from './releases';
import { runsCard } from './runs';

const LAYERS: Record<StackResource['provisionedBy'], string> = {
  sdk: 'SDK',
  'cc-api': 'Cloud Control',
  cloudformation: 'CloudFormation',
};
const CAUSES = { removed: 'removed from the template', replaced: 'replaced', remnant: 'left by a failed create' };

export function stackView(address: StackAddress, refreshNow: RefreshNow): View {
  let resources: StackResource[] = [];
  const top = h('div.view');
  const resourceList = h('div');
  const bottom = h('div.view');
  const search = filter('Filter resources', drawResources);
  const drift = driftCard(address);
  const root = { ...address, stackName: rootOf(address.stackName) };
  // A nested stack's events are in its root's runs.
  const runs = runsCard(root.stackName === address.stackName ? 'Runs' : `Runs of ${root.stackName}`, root, refreshNow);
  const resourceCard = card('Resources', [search.element], resourceList);
  const nameOf = (resource: StackResource): string => pathOf({ ...address, ...resource });
  const releases = releasesCard(address, refreshNow);

  function drawResources(): void {
    const shown = resources.filter((resource) =>
      search.matches(...Object.values(resource), LAYERS[resource.provisionedBy]),
    );
    const nothing = resources.length > 0 ? 'No resource matches.' : 'This stack has no resources.';
    update(resourceList, shown.length > 0 ? table(shown, resourceColumns(address)) : empty(nothing));
  }

  return {
    title: address.stackName,
    element: h('div.view', {}, top, drift.element, runs.element, releases.element, resourceCard, bottom),
    async refresh(): Promise<number> {
      const [pages, latestRuns] = await Promise.all([
        getPages<StackView>(['stacks', address.stackName], placeOf(address)).catch(unlessUnreadable),
        runs.refresh(),
        drift.refresh(),
        releases.refresh(),
      ]);
      const outcomes = latestRuns.filter(({ nextStep }) => nextStep).map((run) => runNotice(root, run));
      const isUnreadable = pages instanceof PermanentError;
      resourceCard.hidden = isUnreadable || pages[0].neverDeployed === true;
      drift.element.hidden = isUnreadable || pages[0].destroyed;
      if (isUnreadable) {
        const problem = notice('bad', 'The state cannot be read', h('p', {}, pages.message));
        update(top, titleOf(address), problem, ...outcomes);
        update(bottom);
        return POLL_MS.idle;
      }
      const [stack] = pages;
      resources = pages.flatMap((page) => page.resources).sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
      update(top, ...summary(stack, resources), ...outcomes);
      drawResources();
      update(bottom, ...extras(stack));
      return stack.lock?.expired === false ? 2 * POLL_MS.live : POLL_MS.idle;
    },
  };
}

/** A state that cannot be read must not hide the history, which is stored apart from it. */
function unlessUnreadable(error: unknown): PermanentError {
  if (error instanceof PermanentError && ['STATE_UNREADABLE', 'LIMIT_EXCEEDED'].includes(error.code ?? ''))
    return error;
  throw error;
}

function titleOf(stack: StackAddress, ...beside: Child[]): HTMLElement {
  const ids = stack.stackName.split('~');
  const names = nestingOf(stack.stackName);
  const ancestors = names
    .slice(0, -1)
    .map((name, depth) => link(links.stack({ ...stack, stackName: ids.slice(0, depth + 1).join('~') }), name));
  return heading([link(links.stacks, 'Stacks'), ...ancestors], names.at(-1) ?? '', ...beside);
}

function runNotice(stack: StackAddress, run: Run): HTMLElement {
  const { runId, startedAt, error } = run;
  return outcomeNotice(
    run,
    h('p.subject', {}, link(links.run(stack, runId), code(runId)), h('span.muted', {}, when(startedAt))),
    error && error.name !== 'CANCELLED' && h('p.message', {}, prose(error.message)),
  );
}

function summary(stack: StackView, resources: readonly StackResource[]): Child[] {
  const { account, region, destroyed, neverDeployed, lock } = stack;
  if (neverDeployed) {
    const story = 'This stack does not exist. Every run that named it was refused, and created nothing.';
    return [titleOf(stack, badge('quiet', 'Never deployed')), h('p.muted', {}, story)];
  }
  const count = (layer: string): string => `${resources.filter(({ provisionedBy }) => provisionedBy === layer).length}`;
  return [
    titleOf(stack, destroyed && badge('quiet', 'Only history is left')),
    facts([
      ['Account', account],
      ['Region', region],
      ['Resources', `${resources.length}`],
      ['Through the SDK', count('sdk')],
      ['Through Cloud Control', count('cc-api')],
      ['Through CloudFormation', count('cloudformation') === '0' ? undefined : count('cloudformation')],
    ]),
    lock && lockNotice(stack, lock),
  ];
}

function lockNotice(stack: StackAddress, lock: NonNullable<StackView['lock']>): HTMLElement {
  const holder = lock.runId ? link(links.run(stack, lock.runId), code(lock.runId)) : code(lock.owner);
  const expiry = lock.expired ? ` It expired ${ago(lock.expiresAt)}, so the next run takes it over.` : '';
  const story = h(
    'p',
    {},
    holder,
    ` took the lock ${ago(lock.timestamp)}${lock.operation ? ` to ${lock.operation}` : ''}.`,
    expiry,
  );
  return lock.expired ? notice('quiet', 'Expired lock', story) : notice('live', 'Locked', story);
}

function resourceColumns(stack: StackAddress): Column<StackResource>[] {
  const name = (resource: StackResource): Child => {
    const { logicalId, resourceType } = resource;
    const path = h('span', { title: logicalId }, pathOf({ ...stack, ...resource }));
    const nested = { ...stack, stackName: `${stack.stackName}~${logicalId}` };
    return resourceType === 'AWS::CloudFormation::Stack' ? link(links.stack(nested), path) : path;
  };
  return [
    ['Resource', name, 'long'],
    ['Type', ({ resourceType }) => muted(shortType(resourceType))],
    ['Layer', ({ provisionedBy }) => h('span.tag', { 'data-layer': provisionedBy }, LAYERS[provisionedBy])],
    ['Physical id', ({ physicalId }) => code(physicalId), 'long'],
  ];
}

function extras(stack: StackView): Child[] {
  const { pendingDeletes, truncated } = stack;
  const outputs = Object.entries(stack.outputs);
  return [
    pendingDeletes &&
      card(
        'Waiting to be deleted',
        [muted('The next run deletes these')],
        table(pendingDeletes, [...resourceColumns(stack), ['Why', ({ cause }) => CAUSES[cause]]]),
      ),
    outputs.length > 0 &&
      card(
        'Outputs and exports',
        [],
        table(outputs, [
          ['Name', ([name]) => name, 'long'],
          ['Value', ([, value]) => code(typeof value === 'string' ? value : JSON.stringify(value)), 'long'],
        ]),
      ),
    truncated &&
      empty('Some outputs or pending deletes are too large to show. ', code('cdkplane state show STACK'), ' has all.'),
  ];
}
