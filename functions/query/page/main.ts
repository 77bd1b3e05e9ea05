import { plansView } from './plan/list';
import { planView } from './plan/view';
import { runView } from './run/view';
import { h } from './shared/dom';
import { links } from './shared/links';
import { link, notice } from './shared/parts';
import type { RefreshNow, View } from './shared/view';
import { messageOf, Visit } from './shared/visit';
import { gcListView, gcReportView } from './views/gc';
import { stackView } from './views/stack';
import { stacksView } from './views/stacks';

const MOST_VISITS_KEPT = 20;

/** The key is in the state of the history's entry. The visit that was shown longest ago comes first. */
const visits = new Map<string, Visit>();

function viewAt(hash: string, refreshNow: RefreshNow): View {
  const { pathname, searchParams } = new URL(hash.slice(1), location.origin);
  const [section, name, , runId] = pathname.split('/').filter(Boolean).map(decodeURIComponent);
  if (section === 'gc') return name ? gcReportView(name) : gcListView(refreshNow);
  if (section === 'plans') return name ? planView(name) : plansView(refreshNow);
  if (section !== 'stacks' || !name) return stacksView();
  const [region, account] = ['region', 'account'].map((parameter) => searchParams.get(parameter) ?? undefined);
  const stack = { stackName: name, region, account };
  return runId ? runView(stack, runId) : stackView(stack, refreshNow);
}

/** Back and Forward return to a visit. A link starts a new one. */
async function showCurrent(main: HTMLElement, left: AbortSignal): Promise<void> {
  const key = typeof history.state === 'string' ? history.state : `${Math.random()}`;
  history.replaceState(key, '');
  const visit = visits.get(key) ?? new Visit(main, (refreshNow) => viewAt(location.hash, refreshNow));
  visits.delete(key);
  visits.set(key, visit);
  for (const old of [...visits.keys()].slice(0, -MOST_VISITS_KEPT)) visits.delete(old);
  await visit.show(left);
}

function start(main: HTMLElement): void {
  history.scrollRestoration = 'manual';
  let shown = new AbortController();
  const navigate = (): void => {
    shown.abort();
    shown = new AbortController();
    const { signal } = shown;
    const section = `nav-${/^#\/(gc|plans)/.exec(location.hash)?.[1] ?? 'stacks'}`;
    for (const tab of document.querySelectorAll('.masthead nav a')) {
      tab.ariaCurrent = tab.id === section ? 'page' : null;
    }
    showCurrent(main, signal).catch((error: unknown) => {
      const body = [h('p', {}, messageOf(error)), link(links.stacks, 'All stacks')];
      if (!signal.aborted) main.replaceChildren(notice('warn', 'Nothing to show', ...body));
    });
  };
  addEventListener('hashchange', () => {
    navigate();
    // As after a page load, the keyboard and a screen reader start at the new content.
    if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
  });
  addEventListener('keydown', (event) => {
    const search = main.querySelector<HTMLElement>('input[type=search]');
    if (event.key !== '/' || !search || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  navigate();
}

start(document.querySelector('main') ?? document.body);
