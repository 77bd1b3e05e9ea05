import { qualifiedName } from '../core/environment';
import type { Change, Refusal } from '../protocol/change-set';
import type { DryRunOutput } from '../protocol/output';
import { type Alert, gravestFirst } from './alerts';
import {
  type ChangeReview,
  describeRefusal,
  MARKS,
  type PropertyReview,
  reviewChange,
  reviewProperty,
} from './changes';
import { type MoveSuggestions, suggestMoves } from './moves';
import { securityTables, type Table } from './security';
import { plural, prose, visible } from './text';

/** One root stack of a dry run or of a plan. */
export interface ReviewedStack extends Omit<DryRunOutput, 'broadensPermissions'> {
  broadensPermissions?: boolean;
  refusals?: readonly Refusal[];
}

export interface ReviewOptions {
  /** Leaves out all but the permissions, and what says that they could not all be listed. */
  securityOnly?: boolean;
  /** What a suggested command ends with. Each flag follows a space. */
  flags?: string;
}

export interface Risk extends Alert {
  stackName: string;
  hint?: string;
}

/** What a reviewer is told about one root stack. Every text is one line without control characters. */
export interface StackReview {
  stackName: string;
  headline: string;
  /** Those that are about no listed change. */
  alerts: Alert[];
  changes: ChangeReview[];
  outputs: PropertyReview[];
  settings: PropertyReview[];
  tables: Table[];
  warnings: string[];
}

export interface Review {
  stacks: StackReview[];
  /** The totals of all stacks. */
  headline: string;
  /** Every alert of every stack, change and table, the gravest first. */
  risks: Risk[];
  /** A deploy that moves what seems to have been renamed. */
  moveCommand?: string;
}

/** A plan that cannot be listed yet counts, since nothing says that it is empty. */
export function hasChanges(stack: ReviewedStack, { securityOnly }: ReviewOptions = {}): boolean {
  const { changes, outputChanges = [], settingChanges = [], securityChanges = [], note } = stack;
  const lists = securityOnly ? [securityChanges] : [changes, outputChanges, settingChanges];
  return note !== undefined || lists.some(({ length }) => length > 0);
}

function headlineOf(stacks: readonly ReviewedStack[], { securityOnly }: ReviewOptions): string {
  const changes = stacks.flatMap((stack) => stack.changes);
  const security = stacks.flatMap(({ securityChanges = [] }) => securityChanges);
  const tally = Object.keys(MARKS).flatMap((action) => {
    const count = changes.filter((change) => change.action === action).length;
    return count > 0 ? `${count} to ${action.toLowerCase()}` : [];
  });
  if (securityOnly && security.length > 0) return plural(security.length, 'permission change');
  if (!securityOnly && tally.length > 0) return tally.join(', ');
  if (stacks.some(({ refusals }) => refusals?.length)) return 'refused';
  if (stacks.some(({ note }) => note !== undefined)) return 'changes not known yet';
  if (securityOnly) return 'no permission changes';
  if (stacks.some(({ settingChanges }) => settingChanges?.length)) return 'stack settings change';
  return stacks.some(({ outputChanges }) => outputChanges?.length) ? 'only outputs change' : 'no changes';
}

function resetAlerts({ parameterResets = [] }: ReviewedStack): Alert[] {
  return parameterResets.map(({ name, before, after }) => ({
    label: 'PARAMETER RESET',
    text: visible(
      `${name} returns from ${JSON.stringify(before)} to its default, ${JSON.stringify(after)}. ` +
        'To keep the value, pass it again or use --previous-parameters.',
    ),
  }));
}

function accessAlerts({ broadensPermissions, securityChanges = [] }: ReviewedStack): Alert[] {
  const count = securityChanges.filter(({ broadens }) => broadens).length;
  const some = count > 0 ? `, in ${plural(count, 'row')} of the tables` : '';
  return broadensPermissions ? [{ label: 'MORE ACCESS', text: `Permissions broaden${some}.` }] : [];
}

function reviewStack(stack: ReviewedStack, options: ReviewOptions, { hints }: MoveSuggestions): StackReview {
  const { stackName, note, refusals = [], securityChanges = [], outputChanges = [], warnings = [] } = stack;
  const changes = options.securityOnly ? [] : stack.changes;
  const isAbout = (refusal: Refusal, change: Change): boolean =>
    refusal.logicalId === change.logicalId && (refusal.stackName ?? stackName) === (change.stackName ?? stackName);
  const placed = new Map(refusals.map((refusal) => [refusal, changes.find((change) => isAbout(refusal, change))]));
  const refusalsOf = (change?: Change): Refusal[] => refusals.filter((refusal) => placed.get(refusal) === change);
  return {
    stackName: visible(qualifiedName(stack)),
    headline: headlineOf([stack], options),
    alerts: [
      ...refusalsOf(undefined).map((refusal): Alert => ({ label: 'REFUSED', text: describeRefusal(refusal) })),
      ...(note === undefined ? [] : [{ label: 'INCOMPLETE', text: prose(note) } as const]),
      ...(options.securityOnly ? [] : resetAlerts(stack)),
    ],
    changes: changes.map((change) => reviewChange(change, refusalsOf(change), stackName, hints.get(change))),
    outputs: options.securityOnly ? [] : outputChanges.map(reviewProperty),
    settings: options.securityOnly ? [] : (stack.settingChanges ?? []).map(reviewProperty),
    tables: securityTables(securityChanges, stackName),
    warnings: warnings.map(prose),
  };
}

function alertsIn({ alerts, changes, tables }: StackReview): Omit<Risk, 'stackName'>[] {
  const about = (subject: string, { label, text }: Alert): Alert => ({ label, text: `${subject} ${text}` });
  return [
    ...alerts,
    ...changes.flatMap(({ title, alerts, hint }) =>
      alerts.map((alert) => ({ ...about(title, alert), hint: alert.label === 'DATA LOSS' ? hint : undefined })),
    ),
    ...tables.flatMap(({ rows }) => rows.flatMap(({ source, alert }) => (alert ? about(source, alert) : []))),
  ];
}

/** Puts the stacks into words once, so that the terminal, a pull request and the web page all say the same. */
export function review(stacks: readonly ReviewedStack[], options: ReviewOptions = {}): Review {
  const risks: Risk[] = [];
  const moves = suggestMoves(options.securityOnly ? [] : stacks);
  const reviews = stacks.map((stack) => {
    const one = reviewStack(stack, options, moves);
    for (const alert of [...alertsIn(one), ...accessAlerts(stack)]) risks.push({ ...alert, stackName: one.stackName });
    return one;
  });
  const moveCommand = moves.args && `cdkplane deploy ${moves.args}${visible(options.flags ?? '')}`;
  return { stacks: reviews, headline: headlineOf(stacks, options), risks: gravestFirst(risks), moveCommand };
}
