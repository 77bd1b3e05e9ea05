import { plansView } from './plan/list';
import { planView } from './plan/view';
import { runView } from './run/view';
import { PermanentError } from './shared/api';
import { h, update } from './shared/dom';
import { links } from './shared/links';
import { link, notice } from './shared/parts';
import { POLL_MS, type RefreshNow, type View } from './shared/view';
import { gcListView, gcReportView } from './views/gc';
import { stackView } from './views/stack';
import { stacksView } from './views/stacks';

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

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

function report(problem: string): void {
  const status = document.querySelector('#connection');
  if (status) update(status, problem);
}

/** `wait` resolves after the pause, or sooner when woken. In a hidden tab it waits until the tab is visible. */
class Pause {
  private woken = false;
  private end?: () => void;

  readonly wake = (): void => {
    this.woken = true;
    this.end?.();
  };

  async wait(ms: number): Promise<void> {
    while (!this.woken) {
      await new Promise<void>((resolve) => {
        this.end = resolve;
        setTimeout(resolve, ms);
      });
      if (!document.hidden) break;
    }
    this.woken = false;
  }
}

/** Keeps the view of the current address fresh, until the address changes. */
async function show(main: HTMLElement, left: AbortSignal): Promise<void> {
  const pause = new Pause();
  document.addEventListener('visibilitychange', pause.wake, { signal: left });
  const view = viewAt(location.hash, pause.wake);
  document.title = `${view.title} · cdkplane`;
  main.replaceChildren(h('p.loading', {}, 'Loading…'));
  while (!left.aborted) {
    let next: number | undefined = POLL_MS.idle;
    let problem = '';
    try {
      next = await view.refresh();
    } catch (error) {
      if (error instanceof PermanentError) throw error;
      problem = `${messageOf(error)} Trying again…`;
    }
    if (left.aborted) return;
    report(problem);
    if (!problem && !view.element.isConnected) main.replaceChildren(view.element);
    if (next === undefined) return;
    await pause.wait(next);
  }
}

function start(main: HTMLElement): void {
  let visit = new AbortController();
  const navigate = (): void => {
    visit.abort();
    visit = new AbortController();
    const { signal } = visit;
    const section = `nav-${/^#\/(gc|plans)/.exec(location.hash)?.[1] ?? 'stacks'}`;
    for (const tab of document.querySelectorAll('.masthead nav a')) {
      tab.ariaCurrent = tab.id === section ? 'page' : null;
    }
    show(main, signal).catch((error: unknown) => {
      const body = [h('p', {}, messageOf(error)), link(links.stacks, 'All stacks')];
      if (!signal.aborted) main.replaceChildren(notice('warn', 'Nothing to show', ...body));
    });
  };
  addEventListener('hashchange', () => {
    navigate();
    // As after a page load, the keyboard and a screen reader start at the new content.
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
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
