import { countBy } from 'es-toolkit/array';
import { type ChangeReview, MARKS, type PropertyReview } from '../../functions/review/changes';
import { applyCommand, factsOf, obstacleTo, type ReviewedPlan } from '../../functions/review/plan';
import type { Row, Table } from '../../functions/review/security';
import type { Review, Risk, StackReview } from '../../functions/review/stack';
import { plural, prose } from '../../functions/review/text';
import { code, codeBlock, sentence, tableRow } from './markdown-text';

/** GitHub allows a comment 65,536 characters. This leaves room for what a workflow adds. */
const MOST_BYTES = 60_000;

/** What is shortened when a comment is too long, in this order. */
const PARTS = ['valueLines', 'changes', 'rows', 'stacks', 'risks'] as const;
/** The most lines for one resource, resources in a stack, rows in a table, stacks, and risks. */
type Limits = Record<(typeof PARTS)[number], number>;
/** No list longer than this can fit. */
const MOST_ITEMS = 16_384;

/** A `diff` block colours a line by its first character. */
const DIFF_SIGNS = {
  CREATE: '+',
  IMPORT: '+',
  MOVE: '!',
  UPDATE: '!',
  REPLACE: '!',
  DELETE: '-',
  FORGET: '-',
} as const;

/** Renders the first items, and says how many it leaves out. */
function firstOf<Item>(
  items: readonly Item[],
  limit: number,
  render: (item: Item) => string | string[],
  leftOut: (rest: Item[]) => string | string[],
): string[] {
  return [
    ...items.slice(0, limit).flatMap(render),
    ...(items.length > limit ? [leftOut(items.slice(limit))].flat() : []),
  ];
}

const notShown = (noun: string, { length }: readonly unknown[]): string =>
  `${plural(length, `more ${noun}`)} not shown`;

function riskList(risks: readonly Risk[], limits: Limits): string[] {
  const item = ({ label, stackName, text, hint }: Risk): string =>
    `- **${label}** in ${code(stackName)}: ${sentence(hint ? `${text} ${hint}` : text)}`;
  const leftOut = (rest: Risk[]): string => {
    const counts = Object.entries(countBy(rest, ({ label }) => label)).map(([label, count]) => `${count} ${label}`);
    return `- **${notShown('risk', rest)}: ${counts.join(', ')}**`;
  };
  return risks.length > 0
    ? ['', '> [!WARNING]', ...firstOf(risks, limits.risks, item, leftOut).map((line) => `> ${line}`)]
    : [];
}

function tableLines({ title, columns, rows }: Table, limits: Limits): string[] {
  const hasNotes = rows.some(({ alert, remarks }) => alert || remarks.length > 0);
  const titles = ['', ...columns, ...(hasNotes ? ['Notes'] : [])];
  const rowLine = ({ sign, cells, remarks, alert }: Row): string => {
    const notes = [...(alert ? [`**${alert.label}**`] : []), ...remarks.map(sentence)];
    const texts = [[sign], ...cells.map((cell) => cell.map(code)), ...(hasNotes ? [notes] : [])];
    return tableRow(texts.map((items) => items.join('<br>')));
  };
  const body = firstOf(rows, limits.rows, rowLine, (rest) => ['', `_${notShown('row', rest)}._`]);
  return ['', `**${title}**`, '', tableRow(titles), tableRow(titles.map(() => '---')), ...body];
}

function propertyLines(properties: readonly PropertyReview[], limits: Limits): string[] {
  const all = properties.flatMap(({ text, warning, lines }) => [
    `      ${text}${warning ? ` ${warning}` : ''}`,
    ...lines.map((line) => `${line.sign}       ${line.text}`),
  ]);
  return firstOf(all, limits.valueLines, String, (rest) => `      … ${notShown('line', rest)}`);
}

function changeLines({ action, title, note, alerts, hint, properties }: ChangeReview, limits: Limits): string[] {
  return [
    `${DIFF_SIGNS[action]} ${MARKS[action]} ${title}${note ? ` [${note}]` : ''}`,
    ...alerts.map(({ label, text }) => `!     !! ${label}: it ${text}`),
    ...(hint ? [`      ${hint}`] : []),
    ...propertyLines(properties, limits),
  ];
}

function foldedChanges({ changes, outputs, settings }: StackReview, limits: Limits): string[] {
  const lines = [
    ...firstOf(
      changes,
      limits.changes,
      (change) => changeLines(change, limits),
      (rest) => `  … ${notShown('resource', rest)}`,
    ),
    ...(outputs.length > 0 ? ['  Outputs', ...propertyLines(outputs, limits)] : []),
    ...(settings.length > 0 ? ['  Settings', ...propertyLines(settings, limits)] : []),
  ];
  return lines.length > 0
    ? ['', '<details><summary>Changes</summary>', '', ...codeBlock('diff', lines), '', '</details>']
    : [];
}

function stackLines(stack: StackReview, limits: Limits): string[] {
  const warning = (text: string): string[] => ['', `Warning: ${sentence(text)}`];
  return [
    '',
    `#### ${code(stack.stackName)}: ${stack.headline}`,
    ...stack.tables.flatMap((table) => tableLines(table, limits)),
    ...firstOf(stack.warnings, limits.changes, warning, (rest) => ['', `_${notShown('warning', rest)}._`]),
    ...foldedChanges(stack, limits),
  ];
}

function planLines(plan: ReviewedPlan): string[] {
  const facts = factsOf(plan).map(([label, text]) => `- ${label}: ${code(text)}`);
  return [
    '',
    `#### Plan ${code(prose(plan.planId))}`,
    '',
    ...facts,
    `- Expires: ${code(prose(plan.expiresAt))}`,
    '',
    obstacleTo(plan) ?? `To apply it: ${code(applyCommand(plan))}`,
  ];
}

function documentOf(review: Review, plan: ReviewedPlan | undefined, limits: Limits): string[] {
  const { headline, risks, stacks, moveCommand } = review;
  const isShortened = PARTS.some((part) => limits[part] < MOST_ITEMS);
  const whole = plan ? "The plan's web page has all of it." : 'Run the command without `--markdown` to see all of it.';
  return [
    `### cdkplane: ${headline}`,
    ...riskList(risks, limits),
    ...(moveCommand ? ['', `To keep what was only renamed: ${code(moveCommand)}`] : []),
    ...(isShortened ? ['', `**This is shortened to fit in a comment.** ${whole}`] : []),
    ...firstOf(
      stacks,
      limits.stacks,
      (stack) => stackLines(stack, limits),
      (rest) => ['', `_${notShown('stack', rest)}._`],
    ),
    ...(plan ? planLines(plan) : []),
  ];
}

/** A comment for a pull request. Risks come first and are shortened last, and whatever is left out is counted. */
export function markdownLines(review: Review, plan: ReviewedPlan | undefined): string[] {
  const limits = Object.fromEntries(PARTS.map((part) => [part, MOST_ITEMS])) as Limits;
  const fits = (tried: Limits): boolean => Buffer.byteLength(documentOf(review, plan, tried).join('\n')) <= MOST_BYTES;
  for (const part of PARTS) {
    if (fits(limits)) break;
    if (!fits({ ...limits, [part]: 0 })) limits[part] = 0;
    else while (!fits(limits)) limits[part] = Math.floor(limits[part] / 2);
  }
  return documentOf(review, plan, limits);
}
