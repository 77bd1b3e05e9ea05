import { qualifiedName, type StackLocation } from '../../../core/environment';
import type { ReleaseSummary } from '../../../store/releases';
import type { ReleaseList } from '../../routes/list-releases';
import { getPages, PermanentError } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { links, placeOf, type StackAddress } from '../shared/links';
import { card, code, command, empty, link, moreButton, muted, table, when } from '../shared/parts';
import { whoAndWhy } from '../shared/provenance';
import type { RefreshNow } from '../shared/view';

const PAGE = 5;

/** Shows a stack's releases, each with the command that returns to it. It is hidden while there is none. */
export function releasesCard(
  stack: StackAddress,
  refreshNow: RefreshNow,
): { element: HTMLElement; refresh(): Promise<void> } {
  let wantedPages = 1;
  const list = h('div');
  const more = moreButton('Show older releases', () => {
    wantedPages += 1;
    refreshNow();
  });
  const element = card('Releases', [muted('Going back is checked like any other deploy')], list, more);
  return {
    element,
    async refresh(): Promise<void> {
      try {
        const path = ['stacks', stack.stackName, 'releases'];
        const query = { ...placeOf(stack), limit: PAGE };
        const pages = await getPages<ReleaseList>(path, query, ({ length }) => length >= wantedPages);
        const releases = pages.flatMap((page) => page.releases);
        element.hidden = releases.length === 0;
        more.hidden = pages.at(-1)?.nextCursor === undefined;
        update(list, releaseTable({ ...stack, environment: pages[0].environment }, releases));
      } catch (error) {
        // A damaged release must not hide the stack.
        if (!(error instanceof PermanentError)) throw error;
        element.hidden = false;
        update(list, empty(error.message));
      }
    },
  };
}

function releaseTable(stack: StackAddress & StackLocation, releases: readonly ReleaseSummary[]): HTMLElement {
  const name = ({ runId, returnedTo }: ReleaseSummary): Child[] => [
    link(links.run(stack, runId), code(runId)),
    returnedTo && h('div.particulars', {}, `returned to ${returnedTo}`),
  ];
  return table(releases, [
    ['Release', name],
    ['Deployed', ({ deployedAt }) => when(deployedAt)],
    ['Who and why', whoAndWhy, 'long'],
    ['To go back', ({ runId }) => command(`cdkplane deploy ${qualifiedName(stack)} --release ${runId}`)],
  ]);
}
