import type { Run } from '../../../events/read';
import type { RunList } from '../../routes/list-runs';
import { get, getPages, PermanentError } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { links, placeOf, type StackAddress } from '../shared/links';
import { endingTag, resultBadge, shortCause } from '../shared/outcome';
import { card, choice, code, empty, lengthOf, link, moreButton, table, when } from '../shared/parts';
import { whoAndWhy } from '../shared/provenance';
import type { RefreshNow } from '../shared/view';

const FIRST_RUNS = 5;
const MORE_RUNS = 20;
const RESULTS = {
  '': 'Any result',
  SUCCEEDED: 'Succeeded',
  FAILED: 'Failed or cancelled',
  UNKNOWN: 'Stopped or unfinished',
};
const COMMANDS = {
  '': 'Any command',
  deploy: 'deploy',
  destroy: 'destroy',
  rollback: 'rollback',
  forget: 'forget',
  export: 'export',
};

const runsIn = (pages: readonly RunList[]): Run[] => pages.flatMap((page) => page.runs);

/** Shows a stack's runs, with the filters that the API offers. `refresh` returns the latest runs, whatever the filters. */
export function runsCard(
  title: string,
  stack: StackAddress,
  refreshNow: RefreshNow,
): { element: HTMLElement; refresh(): Promise<Run[]> } {
  let wanted = FIRST_RUNS;
  const list = h('div');
  const result = choice('Result', RESULTS, refreshNow);
  const command = choice('Command', COMMANDS, refreshNow);
  const more = moreButton('Show older runs', () => {
    wanted += MORE_RUNS;
    refreshNow();
  });

  async function load(): Promise<Run[]> {
    const query = { ...placeOf(stack), result: result.value, command: command.value };
    const isFiltered = query.result !== '' || query.command !== '';
    const path = ['stacks', stack.stackName, 'runs'];
    const runs = runsIn(await getPages<RunList>(path, query, (pages) => runsIn(pages).length > wanted));
    more.hidden = runs.length <= wanted;
    const nothing = isFiltered ? 'No run matches.' : 'No runs are recorded.';
    update(list, runs.length > 0 ? runTable(stack, runs.slice(0, wanted)) : empty(nothing));
    return isFiltered ? (await get<RunList>(path, placeOf(stack))).runs : runs;
  }

  return {
    element: card(title, [result, command], list, more),
    refresh: () =>
      load().catch((error: unknown) => {
        // A history that cannot be read must not hide the stack.
        if (!(error instanceof PermanentError)) throw error;
        update(list, empty(error.message));
        return [];
      }),
  };
}

function runTable(stack: StackAddress, runs: readonly Run[]): HTMLElement {
  const resultOf = (run: Run): Child[] => [resultBadge(run), endingTag(run), shortCause(run)];
  return table(runs, [
    ['Run', ({ runId }) => link(links.run(stack, runId), code(runId))],
    ['Result', resultOf],
    ['Command', ({ command }) => command ?? '?'],
    ['Who and why', whoAndWhy, 'text'],
    ['Started', ({ startedAt }) => when(startedAt)],
    ['Took', lengthOf, 'number'],
    ['Events', ({ eventCount }) => `${eventCount ?? '?'}`, 'number'],
  ]);
}
