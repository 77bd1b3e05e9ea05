import { own } from '../../functions/core/json';
import { AwsError } from '../gateway/errors';
import { type Handler, jsonOf, jsonReply, type Layer, type Request } from '../gateway/request';
import type { Machine } from './definition';
import type { Execution } from './execution';
import { MAX_HISTORY_EVENTS, onTheWire } from './history';
import type { StatesHost } from './host';

/** The fields of all the operations below, as they are on the wire. */
interface Input {
  stateMachineArn?: string;
  executionArn?: string;
  name?: string;
  input?: string;
  error?: string;
  cause?: string;
  statusFilter?: string;
  reverseOrder?: boolean;
  includeExecutionData?: boolean;
  maxResults?: number;
  nextToken?: string;
  taskToken?: string;
  output?: string;
}

/** `undefined` leaves the call to moto. */
type Operation = (input: Input, request: Request, moto: Handler) => Promise<object | undefined> | object | undefined;

const seconds = (milliseconds?: number): number | undefined => milliseconds && milliseconds / 1000;

function summaryOf({ arn, machine, name, status, startedAt, stoppedAt, redriveCount }: Execution): object {
  return {
    executionArn: arn,
    stateMachineArn: machine.arn,
    name,
    status,
    startDate: seconds(startedAt),
    stopDate: seconds(stoppedAt),
    redriveCount,
  };
}

function page<T>(items: T[], { maxResults, nextToken = '0' }: Input): [T[], string | undefined] {
  const end = Number(nextToken) + (maxResults || 100);
  return [items.slice(Number(nextToken), end), end < items.length ? String(end) : undefined];
}

/** Step Functions' API for executions. Creating and changing state machines stays with moto. */
export function statesApi(host: StatesHost): Layer {
  const creationDate = seconds(Date.now());
  const ownMachine = (arn?: string): Machine | undefined => host.machines.find((machine) => machine.arn === arn);
  const listed = ({ name, arn }: Machine): object => ({ name, stateMachineArn: arn, type: 'STANDARD', creationDate });

  const machineAt = async (arn = '', request: Request, moto: Handler): Promise<Machine> => {
    const found = ownMachine(arn);
    if (found) return found;
    const headers = { ...request.headers, 'x-amz-target': 'AWSStepFunctions.DescribeStateMachine' };
    const reply = request.internal ? undefined : await moto({ ...request, headers });
    if (reply?.status !== 200) throw new AwsError('StateMachineDoesNotExist', `State Machine Does Not Exist: '${arn}'`);
    const { name, definition } = jsonOf<{ name: string; definition: string }>(reply);
    return { name, arn, definition: JSON.parse(definition) };
  };

  const operations: Record<string, Operation> = {
    'states:StartExecution': async ({ stateMachineArn, name, input }, request, moto) => {
      const parentArn = request.internal ? request.caller.executionArn : undefined;
      const execution = host.start(await machineAt(stateMachineArn, request, moto), { name, input, parentArn });
      return { executionArn: execution.arn, startDate: seconds(execution.startedAt) };
    },
    'states:DescribeExecution': ({ executionArn }) => {
      const execution = host.execution(executionArn);
      const { input, output, error, cause } = execution;
      return { ...summaryOf(execution), input, output, error, cause };
    },
    'states:StopExecution': ({ executionArn, error, cause }) => {
      const execution = host.execution(executionArn);
      execution.end('ABORTED', { error, cause });
      return { stopDate: seconds(execution.stoppedAt) };
    },
    'states:SendTaskSuccess': ({ taskToken = '', output = '' }) => {
      host.callbacks.succeed(taskToken, output);
      return {};
    },
    'states:RedriveExecution': ({ executionArn }) => {
      const execution = host.execution(executionArn);
      if (['RUNNING', 'SUCCEEDED'].includes(execution.status) || execution.history.length >= MAX_HISTORY_EVENTS - 1) {
        throw new AwsError('ExecutionNotRedrivable', `Execution is ${execution.status} and cannot be redriven`);
      }
      execution.redrive();
      return { redriveDate: seconds(Date.now()) };
    },
    'states:ListExecutions': async (input, request, moto) => {
      const { arn } = await machineAt(input.stateMachineArn, request, moto);
      const matching = [...host.executions.values()].filter(
        ({ machine, status }) => machine.arn === arn && status === (input.statusFilter ?? status),
      );
      const [executions, nextToken] = page(matching.reverse(), input);
      return { executions: executions.map(summaryOf), nextToken };
    },
    'states:GetExecutionHistory': (input) => {
      const { history } = host.execution(input.executionArn);
      const [events, nextToken] = page(input.reverseOrder ? history.toReversed() : history, input);
      return { events: events.map((event) => onTheWire(event, input.includeExecutionData ?? true)), nextToken };
    },
    'states:DescribeStateMachine': ({ stateMachineArn }) => {
      const machine = ownMachine(stateMachineArn);
      return (
        machine && {
          ...listed(machine),
          status: 'ACTIVE',
          roleArn: machine.role,
          definition: JSON.stringify(machine.definition),
        }
      );
    },
    'states:ListStateMachines': async ({ nextToken }, request, moto) => {
      if (nextToken) return undefined;
      const theirs = jsonOf<{ stateMachines: { stateMachineArn: string }[] }>(await moto(request));
      const others = theirs.stateMachines.filter(({ stateMachineArn }) => !ownMachine(stateMachineArn));
      const isHere = ({ arn }: Machine): boolean => arn.includes(`:${request.region}:${request.account}:`);
      return { ...theirs, stateMachines: [...host.machines.filter(isHere).map(listed), ...others] };
    },
  };

  return async (request, next) => {
    const answer = await own(operations, request.operation)?.(jsonOf(request), request, next);
    return answer ? jsonReply(answer) : next(request);
  };
}
