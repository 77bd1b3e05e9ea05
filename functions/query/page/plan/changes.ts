import { type Alert, isSevere } from '../../../review/alerts';
import { type ChangeReview, MARKS, type PropertyReview } from '../../../review/changes';
import type { Row, Table } from '../../../review/security';
import type { StackReview } from '../../../review/stack';
import { type Child, h } from '../shared/dom';
import { badge, type Column, card, command, muted, table } from '../shared/parts';

const ACTION_TONES = {
  CREATE: 'good',
  IMPORT: 'good',
  MOVE: 'quiet',
  UPDATE: 'warn',
  REPLACE: 'bad',
  DELETE: 'bad',
  FORGET: 'warn',
} as const;
const SIGN_TONES = { '+': 'good', '-': 'bad', ' ': 'quiet' } as const;
/** A change with more lines than this starts folded. */
const MOST_OPEN_LINES = 40;

const alertBadge = (alert: Alert): HTMLElement => badge(isSevere(alert) ? 'bad' : 'warn', alert.label);

export const alertLine = (alert: Alert, ...text: Child[]): HTMLElement =>
  h('p.alert', {}, alertBadge(alert), ' ', h('span', {}, ...text));

function propertyLines({ text, warning, lines }: PropertyReview): HTMLElement[] {
  return [
    h('div', {}, text, warning && h('strong.toned', { 'data-tone': 'bad' }, ` ${warning}`)),
    ...lines.map(({ sign, text }) => h('div.value', { 'data-tone': SIGN_TONES[sign] }, `${sign} ${text}`)),
  ];
}

function propertyList(properties: readonly PropertyReview[]): Child {
  const lines = properties.flatMap(propertyLines);
  const list = h('div.properties');
  for (const line of lines) list.append(line);
  if (lines.length <= MOST_OPEN_LINES) return lines.length > 0 && list;
  return h('details', {}, h('summary.muted', {}, `${lines.length} lines`), list);
}

export function changeItem({ action, title, note, alerts, hint, advice, properties }: ChangeReview): HTMLElement {
  const mark = h('code.toned', { 'data-tone': ACTION_TONES[action], title: action.toLowerCase() }, MARKS[action]);
  return h(
    'li',
    {},
    h('p', {}, mark, ' ', h('span.strong', {}, title), note && muted(` ${note}`)),
    ...alerts.map((alert) => alertLine(alert, `It ${alert.text}`)),
    hint && h('p', {}, hint),
    advice && h('p', {}, command(advice)),
    propertyList(properties),
  );
}

const items = (texts: readonly string[] = []): Child[] => texts.map((text) => h('code.item', {}, text));

function securityTable({ title, columns, rows }: Table): Child[] {
  const change = ({ sign }: Row): Child =>
    h('strong.toned', { 'data-tone': SIGN_TONES[sign] }, sign === '+' ? 'Added' : 'Removed');
  const notes = ({ alert, remarks }: Row): Child[] => [alert && alertBadge(alert), ...items(remarks)];
  const shown: Column<Row>[] = [
    ['Change', change],
    ...columns.map((name, index): Column<Row> => [name, ({ cells }) => items(cells[index])]),
  ];
  if (rows.some(({ alert, remarks }) => alert || remarks.length > 0)) shown.push(['Notes', notes]);
  return [h('h3', {}, title), h('div.permissions', {}, table(rows, shown))];
}

export function stackCard({
  stackName,
  headline,
  alerts,
  changes,
  outputs,
  settings,
  tables,
  warnings,
}: StackReview): HTMLElement {
  const remarks = [
    ...alerts.map((alert) => alertLine(alert, alert.text)),
    ...warnings.map((text) => h('p.alert', {}, badge('warn', 'Warning'), ' ', h('span', {}, text))),
  ];
  const list = (title: string, ...entries: HTMLElement[]): Child[] => [
    h('h3', {}, title),
    h('ul.changes', {}, ...entries),
  ];
  return card(
    stackName,
    [muted(headline)],
    remarks.length > 0 && h('ul.changes', {}, h('li', {}, ...remarks)),
    ...tables.flatMap(securityTable),
    ...(changes.length > 0 ? list('Resources', ...changes.map(changeItem)) : []),
    ...(outputs.length > 0 ? list('Outputs', h('li', {}, propertyList(outputs))) : []),
    ...(settings.length > 0 ? list('Settings', h('li', {}, propertyList(settings))) : []),
  );
}
