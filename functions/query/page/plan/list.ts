import { qualifiedName } from '../../../core/environment';
import type { PlanList, PlanSummary } from '../../routes/list-plans';
import { getPages } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { links } from '../shared/links';
import { badge, card, code, empty, filter, heading, link, moreButton, table, when } from '../shared/parts';
import { whoAndWhy } from '../shared/provenance';
import { POLL_MS, type RefreshNow, type View } from '../shared/view';
import { statusBadge } from './status';

const namesIn = ({ stacks, stackNames }: PlanSummary): string[] => stacks?.map(qualifiedName) ?? stackNames;

export function plansView(refreshNow: RefreshNow): View {
  let plans: PlanSummary[] = [];
  let wantedPages = 1;
  const list = h('div');
  const search = filter('Filter plans', draw);
  const more = moreButton('Show older plans', () => {
    wantedPages += 1;
    refreshNow();
  });

  function draw(): void {
    const shown = plans.filter((plan) =>
      search.matches(plan.planId, plan.status, ...namesIn(plan), plan.caller, plan.gitCommit, plan.message),
    );
    if (shown.length > 0) update(list, planTable(shown));
    else if (plans.length > 0) update(list, empty('No plan matches.'));
    else
      update(
        list,
        empty('No plans are stored. ', code('cdkplane plan'), ' makes one, and so does a run that needs approval.'),
      );
  }

  return {
    title: 'Plans',
    element: h('div.view', {}, heading([], 'Plans'), card('Stored plans', [search.element], list, more)),
    async refresh(): Promise<number> {
      const pages = await getPages<PlanList>(['plans'], {}, ({ length }) => length >= wantedPages);
      plans = pages.flatMap((page) => page.plans);
      more.hidden = pages.at(-1)?.nextCursor === undefined;
      draw();
      return POLL_MS.slow;
    },
  };
}

function risksOf({ losesData, broadensPermissions }: PlanSummary): Child {
  return h(
    'div.badges',
    {},
    losesData && badge('bad', 'DATA LOSS'),
    broadensPermissions && badge('warn', 'MORE ACCESS'),
  );
}

function planTable(plans: readonly PlanSummary[]): HTMLElement {
  return table(plans, [
    ['Plan', ({ planId }) => link(links.plan(planId), code(planId))],
    ['Status', statusBadge],
    ['Would', (plan) => `${plan.command} ${namesIn(plan).join(', ')}`, 'text'],
    ['Changes', ({ changeCount }) => `${changeCount}`, 'number'],
    ['Risks', risksOf],
    ['Who and why', whoAndWhy, 'long'],
    ['Made', ({ createdAt }) => when(createdAt)],
  ]);
}
