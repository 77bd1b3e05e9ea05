import type { Colors } from '../../functions/events/render';
import { type Alert, isSevere } from '../../functions/review/alerts';
import { type ChangeReview, MARKS, type PropertyReview } from '../../functions/review/changes';
import { applyCommand, factsOf, obstacleTo, type ReviewedPlan } from '../../functions/review/plan';
import type { Table } from '../../functions/review/security';
import type { Review, Risk, StackReview } from '../../functions/review/stack';
import { prose } from '../../functions/review/text';
import type { Line } from '../../functions/review/values';
import { inColumns } from './columns';
import { hanging } from './wrap';

export interface Screen {
  colors: Colors;
  width: number;
}

const ACTION_COLORS = {
  CREATE: 'green',
  IMPORT: 'cyan',
  MOVE: 'cyan',
  UPDATE: 'yellow',
  REPLACE: 'red',
  DELETE: 'red',
  FORGET: 'yellow',
} as const;
const SIGN_COLORS = { '+': 'green', '-': 'red', ' ': 'dim' } as const;
const DETAIL = ' '.repeat(6);

function alertLines(indent: string, alert: Alert, { colors, width }: Screen): string[] {
  const paint = (line: string): string => (isSevere(alert) ? colors.bold(colors.red(line)) : colors.yellow(line));
  return hanging(`${indent}!! `, `${indent}   `, `${alert.label}: ${alert.text}`, width).map(paint);
}

/** Beside its change or row, an alert need not repeat the name. */
const aboutIt = (alert: Alert): Alert => ({ ...alert, text: `it ${alert.text}` });

function valueLine({ sign, text }: Line, { colors, width }: Screen): string[] {
  const value = text.trimStart();
  const start = `${DETAIL}  ${sign} ${text.slice(0, text.length - value.length)}`;
  return hanging(start, `${start}  `, value, width).map(colors[SIGN_COLORS[sign]]);
}

function propertyLines({ text, warning, lines }: PropertyReview, screen: Screen): string[] {
  const heading = hanging(DETAIL, `${DETAIL}    `, warning ? `${text} ${warning}` : text, screen.width);
  return [...(warning ? heading.map(screen.colors.red) : heading), ...lines.flatMap((line) => valueLine(line, screen))];
}

export function changeLines(change: ChangeReview, screen: Screen): string[] {
  const { action, title, note, alerts, hint, advice, properties } = change;
  const { colors, width } = screen;
  const start = `  ${MARKS[action]} `;
  return [
    ...hanging(start, `${DETAIL}  `, note ? `${title} [${note}]` : title, width).map(colors[ACTION_COLORS[action]]),
    ...alerts.flatMap((alert) => alertLines(DETAIL, aboutIt(alert), screen)),
    ...(hint ? hanging(DETAIL, DETAIL, hint, width).map(colors.yellow) : []),
    ...(advice ? [DETAIL + advice] : []),
    ...properties.flatMap((property) => propertyLines(property, screen)),
  ];
}

function tableLines({ title, columns, rows }: Table, screen: Screen): string[] {
  const { colors, width } = screen;
  const cells = rows.map((row) => row.cells);
  const laidOut = inColumns(columns, cells, width - DETAIL.length);
  const body = rows.flatMap(({ sign, remarks, alert }, row) => {
    const lines = [
      ...(laidOut.rows[row] ?? []).map((line, index) => (index === 0 ? `    ${sign} ` : DETAIL) + line),
      ...remarks.flatMap((remark) => hanging(DETAIL, `${DETAIL}  `, remark, width)),
    ];
    return [...lines.map(colors[SIGN_COLORS[sign]]), ...(alert ? alertLines(DETAIL, aboutIt(alert), screen) : [])];
  });
  return ['', `  ${colors.bold(title)}`, ...laidOut.header.map((line) => colors.dim(DETAIL + line)), ...body];
}

function stackLines(stack: StackReview, screen: Screen): string[] {
  const { stackName, headline, alerts, changes, outputs, settings, tables } = stack;
  return [
    `${screen.colors.bold(stackName)}: ${headline}`,
    ...alerts.flatMap((alert) => alertLines('  ', alert, screen)),
    ...changes.flatMap((change) => changeLines(change, screen)),
    ...(outputs.length > 0 ? ['  Outputs', ...outputs.flatMap((output) => propertyLines(output, screen))] : []),
    ...(settings.length > 0 ? ['  Settings', ...settings.flatMap((setting) => propertyLines(setting, screen))] : []),
    ...tables.flatMap((table) => tableLines(table, screen)),
  ];
}

export function riskLines(risks: readonly Risk[], screen: Screen): string[] {
  return risks.flatMap(({ label, stackName, text }) =>
    alertLines('  ', { label, text: `${stackName}: ${text}` }, screen),
  );
}

/** The risks come last, because that is what stays on the screen above a question. */
function summaryLines({ stacks, headline, risks }: Review, screen: Screen): string[] {
  const scope = stacks.length > 1 ? ` of ${stacks.length} stacks` : '';
  return [`${screen.colors.bold(`Summary${scope}`)}: ${headline}`, ...riskLines(risks, screen)];
}

function planLines(plan: ReviewedPlan, { colors, width }: Screen): string[] {
  return [
    `${colors.bold(`Plan ${prose(plan.planId)}`)} expires at ${prose(plan.expiresAt)}.`,
    ...factsOf(plan).flatMap(([label, text]) => hanging(`  ${label}: `, '    ', text, width)),
    obstacleTo(plan) ?? `To apply it: ${applyCommand(plan)}`,
  ];
}

export function terminalLines(review: Review, plan: ReviewedPlan | undefined, screen: Screen): string[] {
  const stacks = review.stacks.map((stack) => stackLines(stack, screen));
  const isOneLine = stacks.flat().length <= 1 && review.risks.length === 0;
  const moves = review.moveCommand ? ['To keep what was only renamed:', `  ${review.moveCommand}`] : [];
  const blocks = [...stacks, moves, isOneLine ? [] : summaryLines(review, screen), plan ? planLines(plan, screen) : []];
  return blocks.filter(({ length }) => length > 0).flatMap((block, index) => (index > 0 ? ['', ...block] : block));
}
