import { environmentUri, isSameStack, qualifiedName, type StackLocation } from '../core/environment';
import { CdkplaneError } from '../core/errors';
import { didYouMean } from '../core/suggest';
import { type Connection, inEnvironment } from '../store/backend';
import { locate } from '../store/environments/locate';
import type { AssemblyStack } from './model';

/** What the control plane and the command line both know of a stack. */
type Described = Pick<AssemblyStack, 'stackName' | 'displayName' | 'environment'>;

/** These stacks, and all that they depend on, directly or not. */
export function withDependencies(stacks: readonly AssemblyStack[]): AssemblyStack[] {
  const reached = new Set(stacks);
  // Iterating a Set visits what is added on the way.
  for (const { dependencies } of reached) for (const needed of dependencies) reached.add(needed);
  return [...reached];
}

/** The stacks of an app, each in its environment. `fallback` gives the account or the region that one leaves open. */
export class AppStacks<Stack extends Described> {
  constructor(
    readonly all: readonly Stack[],
    private readonly fallback: Connection,
  ) {}

  /** Its name with its environment's URI, even if that is the home environment. */
  fullName(stack: Described): string {
    const { account, region } = stack.environment;
    const { backend } = this.fallback;
    const environment = environmentUri({
      account: account === 'unknown-account' ? backend.account : account,
      region: region === 'unknown-region' ? backend.region : region,
    });
    return qualifiedName({ stackName: stack.stackName, environment });
  }

  locate(stack: Described): StackLocation {
    return locate(this.fallback.backend, this.fullName(stack));
  }

  /** Throws if the installation does not list the stack's environment. */
  connect(stack: Described): Connection {
    try {
      return inEnvironment(this.fallback, this.locate(stack).environment);
    } catch (error) {
      if (!(error instanceof CdkplaneError)) throw error;
      const other = 'To go on without it, name only the other stacks.';
      throw new CdkplaneError(error.code, `${stack.displayName} cannot be deployed. ${error.message} ${other}`);
    }
  }

  /** How one stack's state names another stack. Only one in another environment needs its URI. */
  nameFrom(reader: Described, other: Described): string {
    return this.locate(reader).environment === this.locate(other).environment ? other.stackName : this.fullName(other);
  }

  /** Stages often use one name in each environment, and then the one in the fallback environment is meant. */
  named(name: string): Stack | undefined {
    const wanted = locate(this.fallback.backend, name);
    const exact =
      this.all.find((stack) => isSameStack(this.locate(stack), wanted)) ??
      this.all.find(({ displayName }) => displayName === name);
    const elsewhere = this.all.filter(({ stackName }) => stackName === name);
    if (exact || elsewhere.length < 2) return exact ?? elsewhere[0];
    const paths = elsewhere.map(({ displayName }) => displayName).join(', ');
    throw new CdkplaneError('INVALID_INPUT', `Several stacks are named ${name}. Name one of these instead: ${paths}.`);
  }

  /** Refuses a stack that this control plane cannot deploy, and two that would be the same stack. */
  assertDeployable(stacks: readonly Described[]): void {
    const seen = new Map<string, Described>();
    for (const stack of stacks) {
      this.connect(stack);
      const twin = seen.get(this.fullName(stack));
      if (twin) {
        const problem = `${twin.displayName} and ${stack.displayName} are both named ${stack.stackName}.`;
        throw new CdkplaneError('INVALID_ASSEMBLY', `${problem} Rename one.`);
      }
      seen.set(this.fullName(stack), stack);
    }
  }
}

/** The stacks named, or all. Unless `exclusively`, those that they depend on come too. */
export function select(app: AppStacks<AssemblyStack>, names: readonly string[], exclusively: boolean): AssemblyStack[] {
  const chosen = new Set(names.length === 0 ? app.all : []);
  for (const name of names) {
    const stack = app.named(name);
    const known = app.all.map((one) => qualifiedName(app.locate(one)));
    if (!stack) {
      throw new CdkplaneError(
        'STACK_NOT_FOUND',
        `The assembly has no stack ${name}.${didYouMean(name, known) || ` It has ${known.join(', ')}.`}`,
      );
    }
    chosen.add(stack);
  }
  const stacks = exclusively ? [...chosen] : withDependencies([...chosen]);
  app.assertDeployable(stacks);
  return stacks;
}
