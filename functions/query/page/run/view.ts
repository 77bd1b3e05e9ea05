import { Follower } from '../../../events/follower';
import { progressOf } from '../../../events/progress';
import type { Run } from '../../../events/read';
import type { StoredEvent } from '../../../events/stored';
import { type TimeSpan, timeSpans } from '../../../events/time/spans';
import { provenanceOf } from '../../../review/plan';
import { plural } from '../../../review/text';
import type { RunView } from '../../routes/get-run';
import { get } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { duration, timeOf } from '../shared/format';
import { links, placeOf, type StackAddress } from '../shared/links';
import { endingTag, outcomeNotice, resultBadge } from '../shared/outcome';
import { badge, code, facts, heading, lengthOf, link, notice, when } from '../shared/parts';
import { POLL_MS, type View } from '../shared/view';
import { eventTable, withPathsInError } from './event-text';
import { criticalPath, lanesOf } from './lanes';
import { notUndone, progressNotice, rootCauseNotice, waitingNotice } from './notices';
import type { Chart } from './row';
import { timeNotice } from './time';
import { Timeline } from './timeline';

const NO_END = 'This run recorded no end, so its result is unknown. It was interrupted, or cdkd is still running it.';
/** A shorter wait before a run's first event is not worth a fact of its own. */
const NOTABLE_WAIT_MS = 100;

export function runView(stack: StackAddress, wanted: string): View {
  const follower = new Follower();
  let events: StoredEvent[] = [];
  let runId = wanted;
  let origin = 0;

  const top = h('div.view');
  const cause = h('div.view', { 'aria-live': 'polite' });
  const outcome = h('div.view');
  const notices = h('div.view');
  const time = h('div.view');
  const timeline = new Timeline();
  const logTitle = h('summary');
  const logBody = h('div');
  const log = h('details.card.log', {}, logTitle, logBody);
  const element = h('div.view', {}, top, cause, outcome, notices, time, timeline.element, log);

  const drawLog = (): void => update(logBody, log.open && eventTable(events, origin));
  log.addEventListener('toggle', drawLog);
  element.addEventListener('click', ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.lane) timeline.reveal(target.dataset.lane);
  });

  async function read(after: number): Promise<RunView> {
    const reply = await get<RunView>(['stacks', stack.stackName, 'runs', runId], { ...placeOf(stack), after });
    // Later polls use the run's id, because a newer run may become "latest".
    runId = reply.run.runId;
    return reply;
  }

  return {
    title: `${stack.stackName} ${wanted}`,
    element,
    async refresh(): Promise<number | undefined> {
      const { fresh, reply } = await follower.poll(read);
      const { run, waiting } = reply;
      const all = [...events, ...fresh];
      events = [...events, ...fresh.map((event) => withPathsInError(event, all))];
      const rootCause = reply.rootCause && withPathsInError(reply.rootCause, all);
      const times = timeSpans(events, run.running && Date.now());
      const chart = chartOf(run, events, times);
      const hasNoEnd = !run.running && run.result === 'UNKNOWN';
      origin = chart.start;
      update(top, ...summary(reply, events, times));
      // Being cancelled is no fault, and the notice of the outcome says it.
      update(cause, rootCause && rootCause.error?.name !== 'CANCELLED' && rootCauseNotice(rootCause, chart));
      update(outcome, (run.ending || run.nextStep) && outcomeNotice(run, ...notUndone(events)));
      update(
        notices,
        hasNoEnd && !run.ending && notice('warn', 'No end recorded', h('p', {}, NO_END)),
        run.running && progressNotice(events, chart),
        waiting && waitingNotice(waiting),
      );
      // An operation of a rollback is recorded only when it ends, so a live run's time cannot be divided fairly yet.
      update(time, !run.running && run.ending !== 'refused' && timeNotice(events, times, chart));
      timeline.element.hidden = run.ending === 'refused';
      timeline.draw(chart);
      update(logTitle, `All ${plural(events.length, 'event')}`);
      drawLog();
      if (run.running) return POLL_MS.live;
      if (hasNoEnd) return POLL_MS.idle;
      // A later run makes the next step stale.
      return run.nextStep && POLL_MS.slow;
    },
  };
}

function chartOf(run: Run, events: readonly StoredEvent[], spans: readonly TimeSpan[]): Chart {
  const lanes = lanesOf(events);
  const stored = [run.startedAt, run.finishedAt, ...events.map(({ timestamp }) => timestamp)];
  const times = stored.map(timeOf).filter(Number.isFinite);
  times.sort((left, right) => left - right);
  const running = run.running === true;
  return {
    lanes,
    critical: new Set(criticalPath(lanes, spans)),
    start: times[0] ?? 0,
    end: Math.max(times.at(-1) ?? 0, running ? Date.now() : 0),
    running,
  };
}

function summary(view: RunView, events: readonly StoredEvent[], times: readonly TimeSpan[]): Child[] {
  const { stackName, account, region, run } = view;
  const counts = events.findLast(({ eventType }) => eventType === 'RUN_FINISHED')?.counts ?? {};
  const changes = Object.entries(counts).flatMap(([name, count]) => (count === 0 ? [] : `${count ?? '?'} ${name}`));
  const undone = events.filter(({ eventType }) => eventType === 'ROLLBACK_RESOURCE_SUCCEEDED').length;
  if (undone > 0) changes.push(`${undone} rolled back`);
  if (run.changedOnly) changes.push(`only ${run.changedOnly.join(' and ')}`);
  const waited = timeOf(run.startedAt) - (times[0]?.start ?? Number.NaN);
  const isRollingBack = run.running && progressOf(events).isRollback;
  const result = isRollingBack ? badge('live', 'Rolling back') : resultBadge(run);
  const trail = [link(links.stacks, 'Stacks'), link(links.stack(view), stackName), code(run.runId)];
  const command = run.command ?? 'run';
  return [
    heading(trail, `${command.charAt(0).toUpperCase()}${command.slice(1)} ${stackName}`, result, endingTag(run)),
    facts([
      ['Started', when(run.startedAt)],
      ['Before it started', waited >= NOTABLE_WAIT_MS && duration(waited)],
      [run.running ? 'Running for' : 'Took', lengthOf(run)],
      ['Changes', changes.join(', ')],
      ['Account', account],
      ['Region', region],
      ['Version', run.cdkdVersion],
      ['Plan', run.planId && link(links.plan(run.planId), code(run.planId))],
      ['Returns to', run.release && link(links.run(view, run.release), code(run.release))],
      ...provenanceOf(run),
    ]),
  ];
}
