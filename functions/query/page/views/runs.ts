import type { Run } from '../../../events/read';
import type { RunList } from '../../routes/list-runs';
import { getPages } from '../shared/api';
import { h, update } from '../shared/dom';
import { links, placeOf, type StackAddress } from '../shared/links';
import { card, choice, code, empty, lengthOf, link, moreButton, resultBadge, table, when } from '../shared/parts';
import { whoAndWhy } from '../shared/provenance';
import type { RefreshNow } from '../shared/view';

const FIRST_RUNS = 5;
const MORE_RUNS = 20;
const RESULTS = { '': 'Any result', SUCCEEDED: 'Succeeded', FAILED: 'Failed', UNKNOWN: 'Unknown' };
const COMMANDS = {
  '': 'Any command',
  deploy: 'deploy',
  destroy: 'destroy',
  rollback: 'rollback',
  forget: 'forget',
  export: 'export',
};

const runsIn = (pages: readonly RunList[]): Run[] => pages.flatMap((page) => page.runs);

/** Shows a stack's runs, with the filters that the API offers. */
export function runsCard(
  stack: StackAddress,
  refreshNow: RefreshNow,
): { element: HTMLElement; refresh(): Promise<void> } {
  let wanted = FIRST_RUNS;
  const list = h('div');
  const result = choice('Result', RESULTS, refreshNow);
  const command = choice('Command', COMMANDS, refreshNow);
  const more = moreButton('Show older runs', () => {
    wanted += MORE_RUNS;
    refreshNow();
  });
  return {
    element: card('Runs', [result, command], list, more),
    async refresh(): Promise<void> {
      const query = { ...placeOf(stack), result: result.value, command: command.value };
      const path = ['stacks', stack.stackName, 'runs'];
      const runs = runsIn(await getPages<RunList>(path, query, (pages) => runsIn(pages).length > wanted));
      more.hidden = runs.length <= wanted;
      const nothing = result.value || command.value ? 'No run matches.' : 'No runs are recorded.';
      update(list, runs.length > 0 ? runTable(stack, runs.slice(0, wanted)) : empty(nothing));
    },
  };
}

function runTable(stack: StackAddress, runs: readonly Run[]): HTMLElement {
  return table(runs, [
    ['Run', ({ runId }) => link(links.run(stack, runId), code(runId))],
    ['Result', resultBadge],
    ['Command', ({ command }) => command ?? '?'],
    ['Who and why', whoAndWhy, 'text'],
    ['Started', ({ startedAt }) => when(startedAt)],
    ['Took', lengthOf, 'number'],
    ['Events', ({ eventCount }) => `${eventCount ?? '?'}`, 'number'],
  ]);
}
