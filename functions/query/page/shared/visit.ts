import { PermanentError } from './api';
import { h, update } from './dom';
import { POLL_MS, type RefreshNow, type View } from './view';

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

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

/** One entry of the browser's history. It keeps its view, so Back finds the filters, the rows and the place as they were. */
export class Visit {
  private readonly view: View;
  private pause = new Pause();
  private refreshing?: Promise<number | undefined>;
  private loadedAt?: Date;
  private scrolled = 0;
  private focused?: HTMLElement;

  constructor(
    private readonly main: HTMLElement,
    createView: (refreshNow: RefreshNow) => View,
  ) {
    this.view = createView(() => this.pause.wake());
  }

  /** Shows the view and keeps it fresh, until it is left. */
  async show(left: AbortSignal): Promise<void> {
    const { view, main } = this;
    const pause = new Pause();
    this.pause = pause;
    document.addEventListener('visibilitychange', pause.wake, { signal: left });
    left.addEventListener('abort', () => this.leave());
    this.enter();
    // A view cannot refresh twice at once, and the last time that it was shown may have left a request behind.
    await this.refreshing?.catch(() => undefined);
    while (!left.aborted) {
      let next: number | undefined = POLL_MS.idle;
      let problem: string | undefined;
      try {
        this.refreshing = view.refresh();
        next = await this.refreshing;
        this.loadedAt = new Date();
      } catch (error) {
        if (error instanceof PermanentError && !left.aborted) {
          this.report(undefined);
          throw error;
        }
        problem = messageOf(error);
      }
      if (left.aborted) return;
      this.report(problem);
      if (this.loadedAt && !view.element.isConnected) main.replaceChildren(view.element);
      if (next === undefined) return;
      await pause.wait(next);
    }
  }

  private enter(): void {
    document.title = `${this.view.title} · cdkplane`;
    this.main.replaceChildren(this.loadedAt ? this.view.element : h('p.loading', {}, 'Loading…'));
    this.focused?.focus({ preventScroll: true });
    scrollTo(0, this.scrolled);
  }

  private leave(): void {
    const focused = document.activeElement;
    this.focused = focused instanceof HTMLElement && this.view.element.contains(focused) ? focused : undefined;
    this.scrolled = scrollY;
    this.report(undefined);
  }

  /** What is on the page may be out of date, so it must not look live. */
  private report(problem: string | undefined): void {
    const age = this.loadedAt ? ` This is how things stood at ${this.loadedAt.toLocaleTimeString()}.` : '';
    const status = document.querySelector('#connection');
    if (status) update(status, problem !== undefined && `${problem}${age} Trying again…`);
    this.main.classList.toggle('stale', problem !== undefined);
  }
}
