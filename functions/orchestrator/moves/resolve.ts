import { CdkplaneError } from '../../core/errors';
import { own } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { didYouMean } from '../../core/suggest';
import { fullAddress, nestedName } from '../../engine';
import { isAt, rootAt } from './address';
import { type Candidate, CandidateIndex, type Inventory, keyOf, parseTyped, type Typed } from './candidates';

// Turns `moves`, as it was typed, into one move for each resource. Whether a move is done already is decided later.

const MOST_LISTED = 5;

export interface ResolvedMove {
  from: Candidate;
  to: Candidate;
}

export interface Resolved {
  moves: ResolvedMove[];
  warnings: string[];
}

/** Where several entries of `moves` cover one resource, the one that names it most closely counts. */
type Match = ResolvedMove & { closeness: number };

const refusal = (problem: string): CdkplaneError => new CdkplaneError('INVALID_INPUT', `"moves": ${problem}`);

function ambiguous({ text }: Typed, found: readonly Candidate[]): CdkplaneError {
  const isInOneEnvironment = found.every(({ environment }) => environment === found[0]?.environment);
  const choices = found.slice(0, MOST_LISTED).map(isInOneEnvironment ? fullAddress : keyOf);
  return refusal(`${text} fits more than one resource. Write one of ${choices.join(', ')}.`);
}

/** `Stack:LogicalId` or `Stack.LogicalId`. */
function spelledOut({ text }: Typed): { stackName: string; logicalId: string } | undefined {
  const [, stackName, logicalId] = /^([A-Za-z][\w~-]*)[:.](\w+)$/.exec(text) ?? [];
  return stackName && logicalId ? { stackName, logicalId } : undefined;
}

class Resolver {
  readonly warnings: string[] = [];
  private readonly recorded: CandidateIndex;
  private readonly former: CandidateIndex;
  private readonly declared: CandidateIndex;

  constructor(
    private readonly given: Readonly<Record<string, string>>,
    private readonly inventory: Inventory,
  ) {
    this.recorded = new CandidateIndex(inventory.recorded);
    this.former = new CandidateIndex(inventory.former);
    this.declared = new CandidateIndex(inventory.declared);
  }

  /** A mapping file covers a whole app, of which a deploy may have only some stacks. */
  isForOtherStacks(entry: [string, string]): boolean {
    return entry.map(parseTyped).every((side) => side.environment !== undefined && !this.isInDeploy(side));
  }

  matches(fromText: string): Match[] {
    const [from, to] = [parseTyped(fromText), this.destinationOf(fromText)];
    const found = [...this.ofResource(from, to), ...this.ofConstruct(from, to)];
    if (found.length > 0 || this.former.has(from)) return found;
    if (this.recorded.has(from)) throw this.noDestination(from, to);
    // It is a stop on the way of another entry's resource.
    if (Object.values(this.given).includes(fromText)) return [];
    if (this.recorded.has(to)) {
      this.warnings.push(`Nothing was moved to ${to.text}: it exists already, and ${from.text} does not.`);
    } else if (this.isFirstDeploy(from, to)) {
      this.warnings.push(`Nothing was moved to ${to.text}, because its stack is new.`);
    } else {
      const hint = didYouMean(from.text, this.recorded.addresses) || this.outsideHint(from);
      throw refusal(
        `no stack of this deploy has ${from.text}.${hint || ' `cdkplane state show STACK` lists what one has.'}`,
      );
    }
    return [];
  }

  /** With A to B and B to C, a resource that is still at A goes to C, unless the templates have B. */
  private destinationOf(fromText: string): Typed {
    const passed = new Set<string>();
    let to = fromText;
    do {
      passed.add(to);
      to = own(this.given, to) ?? to;
    } while (!passed.has(to) && own(this.given, to) !== undefined && !this.declared.has(parseTyped(to)));
    return parseTyped(to);
  }

  private isInDeploy(typed: Typed): boolean {
    const address = spelledOut(typed);
    // A construct path starts with its stack or its stage.
    const [first = '', ...rest] = typed.text.split('/');
    const hasPaths = this.inventory.declared.some(({ constructPath }) => constructPath !== undefined);
    if (rest.length > 0 && hasPaths && !this.declared.has({ ...typed, text: first })) return false;
    return this.inventory.stacks.some(
      ({ stackName, environment }) =>
        (typed.environment ?? environment) === environment && (!address || rootAt(address) === stackName),
    );
  }

  private outsideHint(typed: Typed): string {
    return this.isInDeploy(typed) ? '' : ' A resource can move only between stacks that are deployed together.';
  }

  /** The same command may deploy the app where it has never been. */
  private isFirstDeploy(from: Typed, to: Typed): boolean {
    const [target] = [...this.declared.named(to), ...this.declared.under(to)];
    const isEmpty = !this.inventory.recorded.some(({ environment }) => environment === target?.environment);
    return target !== undefined && isEmpty && this.isInDeploy(from);
  }

  private noDestination(from: Typed, to: Typed): CdkplaneError {
    if (!this.declared.has(to)) {
      const hint = didYouMean(to.text, this.declared.addresses) || this.outsideHint(to);
      return refusal(`${from.text} cannot move to ${to.text}, which no template of this deploy declares.${hint}`);
    }
    const environmentsOf = (index: CandidateIndex, typed: Typed): string[] =>
      [...index.named(typed), ...index.under(typed)].map(({ environment }) => environment);
    const [sources, targets] = [environmentsOf(this.recorded, from), environmentsOf(this.declared, to)];
    if (!sources.some((environment) => targets.includes(environment))) {
      return new CdkplaneError(
        'WRONG_ENVIRONMENT',
        `${from.text} is in ${sources[0]}, and ${to.text} is in ${targets[0]}. A resource cannot move to another ` +
          'account or region. Leave this move out, and copy the data to the new resource.',
      );
    }
    return refusal(
      `nothing in ${from.text} has a resource of the same path and type in ${to.text}. Name the resources one by one.`,
    );
  }

  private ofResource(from: Typed, to: Typed): Match[] {
    const [source, ...others] = this.recorded.named(from);
    if (!source) return [];
    if (others.length > 0) throw ambiguous(from, [source, ...others]);
    const target = this.targetOf(source, to);
    if (!target) return [];
    if (target.type !== source.type) {
      throw refusal(
        `${from.text} is of the type ${source.type}, and ${to.text} of ${target.type}. A move keeps the type.`,
      );
    }
    return this.withContents({ from: source, to: target, closeness: Number.MAX_SAFE_INTEGER });
  }

  /** An address that fits several stacks means the resource's own. */
  private targetOf(source: Candidate, to: Typed): Candidate | undefined {
    const found = this.declared.named(to).filter(({ environment }) => environment === source.environment);
    const nearby = found.filter(({ stackName }) => stackName === source.stackName);
    const [target, ...others] = nearby.length > 0 ? nearby : found;
    if (target && others.length > 0) throw ambiguous(to, [target, ...others]);
    if (target || !this.inventory.isPartial || this.declared.has(to)) return target;
    // The stack's own run checks this against its compiled templates.
    const address = spelledOut(to);
    const { environment = source.environment } = to;
    const isHere = environment === source.environment && this.isInDeploy({ ...to, environment });
    return address && isHere ? { ...source, ...address } : undefined;
  }

  /** Each resource below the old construct goes to the same path below the new one, if there is one of its type. */
  private ofConstruct(from: Typed, to: Typed): Match[] {
    const sources = this.recorded.under(from);
    const elsewhere = sources.find(({ environment }) => environment !== sources[0]?.environment);
    if (sources[0] && elsewhere) throw ambiguous(from, [sources[0], elsewhere]);
    return sources.flatMap((source) => {
      const path = to.text + source.constructPath?.slice(from.text.length);
      const target = this.declared
        .named({ text: path, environment: to.environment })
        .find(
          (one) => one.constructPath === path && one.type === source.type && one.environment === source.environment,
        );
      return target ? this.withContents({ from: source, to: target, closeness: from.text.length }) : [];
    });
  }

  /** A nested stack is nothing in AWS. What moves is each resource in it that the new one declares too. */
  private withContents(match: Match): Match[] {
    const { from, to, closeness } = match;
    if (from.type !== NESTED_STACK) return [match];
    const stackName = nestedName(to);
    const declared = this.declared.inStack(stackName, to.environment);
    const isUnread = this.inventory.isPartial && declared.length === 0;
    return this.recorded.inStack(nestedName(from), from.environment).flatMap((source) => {
      const target = { ...source, stackName };
      const isDeclared = isUnread || declared.some((one) => isAt(one, target) && one.type === source.type);
      return isDeclared ? this.withContents({ from: source, to: target, closeness: closeness - 1 }) : [];
    });
  }
}

/** Of the matches that share one end, keeps the closest. */
function closest(matches: readonly Match[], end: 'from' | 'to'): Match[] {
  const other = end === 'from' ? 'to' : 'from';
  const kept = new Map<string, Match>();
  for (const match of matches.toSorted((left, right) => right.closeness - left.closeness)) {
    const rival = kept.get(keyOf(match[end]));
    if (!rival) kept.set(keyOf(match[end]), match);
    if (rival?.closeness !== match.closeness || isAt(rival[other], match[other])) continue;
    const [shared, both] = [fullAddress(match[end]), `${fullAddress(rival[other])} and ${fullAddress(match[other])}`];
    throw refusal(
      `${end === 'from' ? `${shared} moves to both ${both}` : `${both} both move to ${shared}`}. Keep one.`,
    );
  }
  return [...kept.values()];
}

export function resolveMoves(given: Readonly<Record<string, string>>, inventory: Inventory): Resolved {
  const resolver = new Resolver(given, inventory);
  const entries = Object.entries(given).filter((entry) => !resolver.isForOtherStacks(entry));
  if (entries.length === 0) resolver.warnings.push('Nothing was moved: each move is for another stack or environment.');
  const matches = entries.flatMap(([from]) => resolver.matches(from));
  const moves = closest(closest(matches, 'from'), 'to').filter(({ from, to }) => !isAt(from, to));
  return { moves, warnings: resolver.warnings };
}
