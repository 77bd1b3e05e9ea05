import type { Call } from '../../emulator/gateway/call-log';
import type { useCloud } from '../support/cloud';

/** What one trial works with. The name of every stack and resource that it makes contains `stackName`. */
export interface Names {
  stackName: string;
  /** Where `CHILD_TEMPLATES` and a scenario's assembly are. */
  templatesUrl: string;
}

export interface Command {
  machine: string;
  input: object;
  /** `SUCCEEDED`, or the error. */
  ends: string;
}

/** What a scenario's own set-up and checks work with. Other trials share the cloud. */
export interface Bench extends Names {
  local: ReturnType<typeof useCloud>;
  /** Runs a command, and requires that it ends as it says. */
  run(command: Command): Promise<void>;
}

/** `Made` is what its set-up passes on to its checks, such as the ids of the resources that must survive. */
export interface Scenario<Made = unknown> {
  name: string;
  /** Run beforehand, undisturbed. */
  before?(names: Names): Command[];
  /** The files of an assembly, which are uploaded as `STACK.zip`. */
  assembly?(names: Names): object;
  /** Follows `before`, for what no command of ours can do, such as a deploy with CloudFormation. */
  setUp?(bench: Bench): Promise<Made>;
  command(names: Names): Command;
  /** What must hold at every point. It is checked once the interrupted execution has ended, and after the rerun. */
  invariant?(bench: Bench, made: Made): Promise<void>;
  /** Runs between the interruption and the rerun, such as a command that must be safe or refused. */
  meanwhile?(bench: Bench, made: Made): Promise<void>;
  /** What must hold after the rerun. */
  finally?(bench: Bench, made: Made): Promise<void>;
  /** Whether the resources end up outside cdkplane, so that the account is not compared with the states. */
  handsOver?: boolean;
  /** Whether the calls of an undisturbed run still show what the scenario is there for. */
  shows?(calls: Call[]): boolean;
  /** Whether only the calls of the clean-up are interrupted. */
  onlyCleanUp?: boolean;
  /** How the command ends when it is run again, if the interrupted one had already done everything. */
  endsWhenDone?: string;
  /** The logical ids that the trial's stacks must have in the end. */
  leaves: string[];
  /** Values that the account must hold in the end. */
  holds?: string[];
  /** Whether the account must end as the first command of `before` left it. */
  restores?: boolean;
  /** Run last, to show that what the interrupted run stored still guides later ones. */
  after?(names: Names): Command[];
}

export const deploy = (stackName: string, Resources: object, Outputs = {}): Command => ({
  machine: 'deploy',
  input: { stackName, template: { Resources, Outputs } },
  ends: 'SUCCEEDED',
});
export const destroy = ({ stackName }: Pick<Names, 'stackName'>): Command => ({
  machine: 'destroy',
  input: { stackName },
  ends: 'SUCCEEDED',
});
export const endingIn = (ends: string, command: Command, options = {}): Command => ({
  ...command,
  input: { ...command.input, ...options },
  ends,
});
