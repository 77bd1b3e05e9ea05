import { WORK_FOLDERS } from './keys';

const ROUND_DIGITS = 7;
const LEFTOVERS = `${WORK_FOLDERS.runs}closed/`;

const runFolder = (runId: string): string => `${WORK_FOLDERS.runs}${runId}/`;

/** These keys are in the work bucket. */
export const workKeys = {
  runFolder,
  rounds: (runId: string): string => `${runFolder(runId)}rounds/`,
  /** The number is padded, so that the last in a listing is the latest. */
  round: (runId: string, round: number): string =>
    `${runFolder(runId)}rounds/${String(round).padStart(ROUND_DIGITS, '0')}.jsonl`,
  result: (runId: string, round: number, index: number): string => `${runFolder(runId)}receipts/${round}-${index}.json`,
  allLeftovers: LEFTOVERS,
  leftovers: (runId: string): string => `${LEFTOVERS}${runId}.json`,
  outcome: (runId: string): string => `${WORK_FOLDERS.outcomes}${runId}.json`,
  spilledOutput: (id: string): string => `${WORK_FOLDERS.outcomes}output-${id}.json`,
  /** An execution's name is unique only within its state machine, so the key has both. */
  refusedDryRun: (executionArn: string): string =>
    `${WORK_FOLDERS.outcomes}refused-${executionArn.split(':').slice(-2).join('/')}.json`,
  /** `name` is the stack's qualified name. */
  request: (id: string, name: string): string => `${WORK_FOLDERS.requests}${id}/${name.replace('aws://', '')}.json`,
  /** No stack has a name like this. */
  stackQueue: (id: string): string => `${WORK_FOLDERS.requests}${id}/_queue.json`,
  /** A template that is too large to send to CloudFormation in a call. */
  transformed: (name: string): string => `${WORK_FOLDERS.requests}${name}/template.json`,
  timings: `${WORK_FOLDERS.cache}timings.json`,
};
