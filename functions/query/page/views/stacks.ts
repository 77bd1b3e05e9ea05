import { plural } from '../../../review/text';
import type { StackList, StackSummary } from '../../routes/list-stacks';
import { getPages } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { links } from '../shared/links';
import { nestingOf, rootOf } from '../shared/names';
import { endingTag, hasFailed, resultBadge, shortCause, wasCutShort } from '../shared/outcome';
import {
  badge,
  type Column,
  card,
  choice,
  code,
  empty,
  filter,
  heading,
  lengthOf,
  link,
  muted,
  type Tone,
  table,
  when,
} from '../shared/parts';
import { POLL_MS, type View } from '../shared/view';

type Status = StackSummary['status'] | 'cancelled' | 'stopped' | 'never-deployed';

/** `counted` follows the number of such stacks in the heading. */
const STATUSES: Record<Status, [tone: Tone, text: string, counted?: string]> = {
  running: ['live', 'Running', 'running'],
  'needs-rollback': ['bad', 'Needs a rollback', 'to roll back'],
  failed: ['bad', 'Failed', 'failed'],
  cancelled: ['warn', 'Cancelled', 'cancelled'],
  stopped: ['warn', 'Stopped', 'stopped'],
  drifted: ['warn', 'Drifted', 'drifted'],
  healthy: ['good', 'Healthy'],
  destroyed: ['quiet', 'Destroyed'],
  'never-deployed': ['quiet', 'Never deployed'],
};

const SHOW = {
  '': 'Any status',
  failed: 'Failed',
  'needs-rollback': 'Needs a rollback',
  'cut-short': 'Cancelled or stopped',
  running: 'Running',
  drifted: 'Drifted',
  healthy: 'Healthy',
};

/** The API has one status for every stack whose last run did not succeed. Older releases recorded no ending. */
function statusOf({ status, neverDeployed, lastRun }: StackSummary): Status {
  if (status !== 'failed') return status;
  if (neverDeployed) return 'never-deployed';
  if (lastRun?.ending === 'cancelled') return 'cancelled';
  return lastRun?.result === 'UNKNOWN' ? 'stopped' : 'failed';
}

/** A stack has only one status, so its last run counts too: one that has drifted may also have failed. */
function isWanted(stack: StackSummary, wanted: string): boolean {
  const { lastRun, parentStack } = stack;
  if (wanted === '') return true;
  if (parentStack) return false;
  const status = statusOf(stack);
  if (wanted === 'cut-short') return status === 'stopped' || (lastRun !== undefined && wasCutShort(lastRun));
  return status === wanted || (wanted === 'failed' && lastRun !== undefined && hasFailed(lastRun));
}

export function stacksView(): View {
  let stacks: StackSummary[] = [];
  const top = h('div');
  const list = h('div');
  const search = filter('Filter stacks', draw);
  const show = choice('Status', SHOW, draw);

  function draw(): void {
    const counts = Object.entries(STATUSES).map(([status, [tone, , counted]]) => {
      const count = stacks.filter((stack) => statusOf(stack) === status && !stack.parentStack).length;
      return count > 0 && counted !== undefined && badge(tone, `${count} ${counted}`);
    });
    update(top, heading([], 'Stacks', ...counts));
    const shown = stacks.filter(
      (stack) =>
        isWanted(stack, show.value) &&
        search.matches(stack.stackName, stack.account, stack.region, STATUSES[statusOf(stack)][1]),
    );
    const hasAccounts = stacks.some(({ account }) => account);
    if (shown.length > 0) update(list, stackTable(shown, hasAccounts));
    else if (stacks.length > 0) update(list, empty(`None of the ${plural(stacks.length, 'stack')} matches.`));
    else update(list, empty('No stacks yet. Deploy one with ', code('cdkplane deploy'), '.'));
  }

  return {
    title: 'Stacks',
    element: h('div.view', {}, top, card('All stacks', [show, search.element], list)),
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
    ['Status', statusBadge],
    ...(hasAccounts ? [account] : []),
    ['Region', ({ region }) => muted(region ?? 'not recorded')],
    ['Last run', lastRunOf],
    ['Started', ({ lastRun }) => lastRun && when(lastRun.startedAt)],
    ['Took', ({ lastRun }) => lastRun && lengthOf(lastRun), 'number'],
  ]);
}

function nameOf(stack: StackSummary): Child[] {
  const { stackName, parentStack, destroyed, neverDeployed, lastRun } = stack;
  const href = links.stack(stack);
  if (neverDeployed) return [h('a.muted', { href }, stackName)];
  const name = parentStack
    ? h('a.nested', { href, title: stackName }, nestingOf(stackName).slice(1).join('/'))
    : h('a.strong', { href }, stackName);
  return [name, destroyed && h('span.tag', {}, lastRun?.command === 'destroy' ? 'destroyed' : 'not deployed')];
}

/** A nested stack's status is its root's, and a destroyed stack has a tag. */
function statusBadge(stack: StackSummary): Child {
  const [tone, text] = STATUSES[statusOf(stack)];
  return !stack.parentStack && stack.status !== 'destroyed' && badge(tone, text);
}

function lastRunOf(stack: StackSummary): Child[] {
  const { lastRun, parentStack, stackName } = stack;
  if (!lastRun) {
    const root = { ...stack, stackName: rootOf(stackName) };
    return [parentStack ? link(links.stack(root), `with ${root.stackName}`) : muted('none recorded')];
  }
  return [
    link(links.run(stack, lastRun.runId), resultBadge(lastRun), h('span.beside', {}, lastRun.command)),
    endingTag(lastRun),
    shortCause(lastRun),
  ];
}
