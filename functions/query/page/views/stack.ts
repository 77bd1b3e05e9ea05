import type { StackResource, StackView } from '../../routes/get-stack';
import { getPages } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { ago, shortType } from '../shared/format';
import { links, placeOf, type StackAddress } from '../shared/links';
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
  const runs = runsCard(address, refreshNow);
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
    element: h(
      'div.view',
      {},
      top,
      drift.element,
      runs.element,
      releases.element,
      card('Resources', [search.element], resourceList),
      bottom,
    ),
    async refresh(): Promise<number> {
      const [pages] = await Promise.all([
        getPages<StackView>(['stacks', address.stackName], placeOf(address)),
        drift.refresh(),
        runs.refresh(),
        releases.refresh(),
      ]);
      const [stack] = pages;
      resources = pages.flatMap((page) => page.resources).sort((a, b) => a.logicalId.localeCompare(b.logicalId));
      drift.element.hidden = stack.destroyed;
      runs.element.hidden = stack.parentStack !== undefined;
      update(top, ...summary(stack, resources));
      drawResources();
      update(bottom, ...extras(stack));
      return stack.lock?.expired === false ? 2 * POLL_MS.live : POLL_MS.idle;
    },
  };
}

function summary(stack: StackView, resources: readonly StackResource[]): Child[] {
  const { stackName, account, region, parentStack, destroyed, lock } = stack;
  const count = (layer: string): string => `${resources.filter(({ provisionedBy }) => provisionedBy === layer).length}`;
  const parent = parentStack ? [link(links.stack({ ...stack, stackName: parentStack }), parentStack)] : [];
  const name = parentStack ? stackName.slice(parentStack.length + 1) : stackName;
  return [
    heading([link(links.stacks, 'Stacks'), ...parent], name, destroyed && badge('quiet', 'Only history is left')),
    facts([
      ['Account', account],
      ['Region', region],
      ['Resources', `${resources.length}`],
      ['Through the SDK', count('sdk')],
      ['Through Cloud Control', count('cc-api')],
      ['Through CloudFormation', count('cloudformation') === '0' ? undefined : count('cloudformation')],
      ['Runs', parentStack && `recorded with ${parentStack}`],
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
  const name = ({ logicalId, resourceType }: StackResource): Child =>
    resourceType === 'AWS::CloudFormation::Stack'
      ? link(links.stack({ ...stack, stackName: `${stack.stackName}~${logicalId}` }), logicalId)
      : logicalId;
  return [
    ['Logical id', name, 'long'],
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
