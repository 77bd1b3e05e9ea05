import { plural } from '../../../review/text';
import type { StackList, StackSummary } from '../../routes/list-stacks';
import { getPages } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { links } from '../shared/links';
import {
  badge,
  type Column,
  card,
  code,
  empty,
  filter,
  heading,
  lengthOf,
  link,
  muted,
  resultBadge,
  type Tone,
  table,
  when,
} from '../shared/parts';
import { POLL_MS, type View } from '../shared/view';

/** The last word follows a count in the heading. */
const STATUSES: Record<StackSummary['status'], [tone: Tone, text: string, counted?: string]> = {
  running: ['live', 'Running', 'running'],
  'needs-rollback': ['bad', 'Needs a rollback', 'to roll back'],
  failed: ['bad', 'Failed', 'failed'],
  drifted: ['warn', 'Drifted', 'drifted'],
  healthy: ['good', 'Healthy'],
  destroyed: ['quiet', 'Destroyed'],
};

export function stacksView(): View {
  let stacks: StackSummary[] = [];
  const top = h('div');
  const list = h('div');
  const search = filter('Filter stacks', draw);

  function draw(): void {
    const counts = Object.entries(STATUSES).map(([status, [tone, , counted]]) => {
      const count = stacks.filter((stack) => stack.status === status && !stack.parentStack).length;
      return count > 0 && counted !== undefined && badge(tone, `${count} ${counted}`);
    });
    update(top, heading([], 'Stacks', ...counts));
    const shown = stacks.filter(({ stackName, account, region, status }) =>
      search.matches(stackName, account, region, STATUSES[status][1]),
    );
    const hasAccounts = stacks.some(({ account }) => account);
    if (shown.length > 0) update(list, stackTable(shown, hasAccounts));
    else if (stacks.length > 0) update(list, empty(`None of the ${plural(stacks.length, 'stack')} matches.`));
    else update(list, empty('No stacks yet. Deploy one with ', code('cdkplane deploy'), '.'));
  }

  return {
    title: 'Stacks',
    element: h('div.view', {}, top, card('All stacks', [search.element], list)),
    async refresh(): Promise<number> {
      const pages = await getPages<StackList>(['stacks'], {});
      // This sort key puts a nested stack directly after its parent, and stacks of one name next to each other.
      const order = ({ stackName, account, region }: StackSummary): string => {
        const [root, ...nested] = stackName.toLowerCase().split('~');
        return [root, account, region, ...nested].join('\0');
      };
      stacks = pages.flatMap((page) => page.stacks).sort((a, b) => (order(a) < order(b) ? -1 : 1));
      draw();
      return POLL_MS.idle;
    },
  };
}

function stackTable(stacks: readonly StackSummary[], hasAccounts: boolean): HTMLElement {
  const account: Column<StackSummary> = ['Account', (stack) => muted(stack.account ?? '')];
  return table(stacks, [
    ['Stack', nameOf, 'long'],
    ['Status', statusOf],
    ...(hasAccounts ? [account] : []),
    ['Region', ({ region }) => muted(region ?? 'not recorded')],
    ['Last run', lastRunOf],
    ['Started', ({ lastRun }) => lastRun && when(lastRun.startedAt)],
    ['Took', ({ lastRun }) => lastRun && lengthOf(lastRun), 'number'],
  ]);
}

function nameOf(stack: StackSummary): Child[] {
  const { stackName, parentStack, destroyed, lastRun } = stack;
  const name = parentStack
    ? h('a.nested', { href: links.stack(stack), title: stackName }, stackName.slice(parentStack.length + 1))
    : h('a.strong', { href: links.stack(stack) }, stackName);
  return [name, destroyed && h('span.tag', {}, lastRun?.command === 'destroy' ? 'destroyed' : 'not deployed')];
}

/** A nested stack's status is its root's, and a destroyed stack has a tag. */
function statusOf({ status, parentStack }: StackSummary): Child {
  const [tone, text] = STATUSES[status];
  return !parentStack && status !== 'destroyed' && badge(tone, text);
}

function lastRunOf(stack: StackSummary): Child {
  const { lastRun, parentStack } = stack;
  if (!lastRun) return muted(parentStack ? `with ${parentStack}` : 'none recorded');
  return link(links.run(stack, lastRun.runId), resultBadge(lastRun), h('span.beside', {}, lastRun.command));
}
