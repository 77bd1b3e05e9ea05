import { setTimeout as sleep } from 'node:timers/promises';
import { knownCode } from '../../functions/core/errors';
import { Follower } from '../../functions/events/follower';
import type { Run } from '../../functions/events/read';
import { renderEvent, renderRun } from '../../functions/events/render';
import { finishOf, type StoredEvent } from '../../functions/events/stored';
import type { RunView } from '../../functions/query/routes/get-run';
import type { RunList } from '../../functions/query/routes/list-runs';
import { folded } from '../display/text';
import { isSignal } from '../run/no-wait';
import { Api } from '../shared/api';
import { controlPlaneFlags, flagsOf } from '../shared/command-text';
import { apiAddressOf, type EnvironmentOptions } from '../shared/environments/locate';
import { exitCodeOf } from '../shared/failure';
import type { GlobalOptions } from '../shared/options';
import { colorsFor, isClosed, printJson, printResult, progress } from '../shared/output';
import { openSession } from '../shared/session';

const POLL_MS = 1_000;
const MOST_RUNS_A_REQUEST = 200;

interface EventsOptions extends GlobalOptions, EnvironmentOptions {
  run?: string;
  follow?: boolean;
  stackRegion?: string;
  result?: string;
  command?: string;
  limit: number;
}

const runLines = (run: Run, stream: NodeJS.WriteStream): string[] =>
  folded(renderRun(run, { colors: colorsFor(stream) }), stream.columns);

export async function showEvents(stackName: string, options: EventsOptions): Promise<void> {
  const api = new Api(await openSession(options));
  await (options.run !== undefined || options.follow ? showRun : showRuns)(api, stackName, options);
}

async function showRuns(api: Api, name: string, options: EventsOptions): Promise<void> {
  const { result, command } = options;
  const { stackName, ...where } = apiAddressOf(name, options);
  const runs: Run[] = [];
  let page: RunList | undefined;
  do {
    const limit = Math.min(options.limit - runs.length, MOST_RUNS_A_REQUEST);
    const query = { ...where, result, command, limit, cursor: page?.nextCursor };
    page = await api.get<RunList>(['v1', 'stacks', stackName, 'runs'], query);
    runs.push(...page.runs);
  } while (page.nextCursor !== undefined && runs.length < options.limit);

  const rows = runs.flatMap((run) => runLines(run, process.stdout));
  printResult(options, { stackName, region: page.region, runs }, rows);
  if (options.json) return;
  if (runs.length === 0) progress(`${stackName} has no ${result || command ? 'such' : 'recorded'} runs.`);
  else
    progress(
      `\nFor a run's events: cdkplane events ${name} --run <id>${flagsOf({ environment: options.environment, 'stack-region': options.stackRegion })}${controlPlaneFlags(options)}`,
    );
}

async function showRun(api: Api, name: string, options: EventsOptions): Promise<void> {
  const { stackName, ...where } = apiAddressOf(name, options);
  const follower = new Follower();
  const events: StoredEvent[] = [];
  let runId = options.run || 'latest';
  const read = async (after: number): Promise<RunView> => {
    const path = ['v1', 'stacks', stackName, 'runs', runId];
    const view = await api.get<RunView>(path, { ...where, after });
    // Later polls use the run's id, because a newer run may become "latest".
    runId = view.run.runId;
    return view;
  };
  // With --json, stdout holds only the document, so the rows of a followed run go to stderr.
  const rows = options.json ? options.follow && process.stderr : process.stdout;

  for (; ; await sleep(POLL_MS)) {
    if (isClosed(process.stdout)) return;
    const { fresh, reply } = await follower.poll(read);
    for (const event of fresh) {
      events.push(event);
      if (rows) rows.write(`${renderEvent(event, { stackName, colors: colorsFor(rows) })}\n`);
    }
    if (options.follow && reply.run.running) continue;
    const { region, run, rootCause } = reply;
    // This is where a deploy that did not wait is seen to its end, so it exits as that deploy would have.
    if (options.follow && events.some(isSignal) && run.result !== 'SUCCEEDED') {
      process.exitCode = exitCodeOf({ code: knownCode(finishOf(events)?.error?.name) ?? 'RUN_INTERRUPTED' }, 'deploy');
    }
    return options.json ? printJson({ stackName, region, run, events, rootCause }) : printEnding(reply);
  }
}

function printEnding({ stackName, run, rootCause }: RunView): void {
  const style = { stackName, colors: colorsFor(process.stderr) };
  progress(['', ...runLines(run, process.stderr)].join('\n'));
  if (rootCause) progress(`Root cause:\n${renderEvent(rootCause, style)}`);
  if (run.running) progress('The run is still going. --follow waits for the rest.');
  else if (run.result === 'UNKNOWN')
    progress('The run recorded no end: it was interrupted, or cdkd is still running it.');
}
