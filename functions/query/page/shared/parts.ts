import type { Run } from '../../../events/read';
import { type Child, h } from './dom';
import { ago, duration, timeOf } from './format';

export type Tone = 'good' | 'bad' | 'warn' | 'live' | 'quiet';

export const badge = (tone: Tone, text: string): HTMLElement => h('span.badge', { 'data-tone': tone }, text);
export const code = (text: string): HTMLElement => h('code', {}, text);
/** One click selects all of it. */
export const command = (text: string): HTMLElement => h('code.command', {}, text);
export const muted = (text: string): HTMLElement => h('span.muted', {}, text);
export const link = (href: string, ...children: Child[]): HTMLElement => h('a', { href }, ...children);

export function when(stored: string | undefined): HTMLElement {
  const time = timeOf(stored);
  return Number.isNaN(time)
    ? muted('?')
    : h('time', { datetime: stored, title: stored }, ago(time).replace(/^on /, ''));
}

export function lengthOf(run: Pick<Run, 'startedAt' | 'finishedAt' | 'running' | 'ending'>): string {
  const { startedAt, finishedAt, running, ending } = run;
  // Stacks that are refused together are recorded afterwards, with no time of their own.
  if (ending === 'refused') return '';
  return duration((running ? Date.now() : timeOf(finishedAt)) - timeOf(startedAt)) || '?';
}

export function heading(trail: HTMLElement[], title: string, ...beside: Child[]): HTMLElement {
  return h(
    'header.heading',
    {},
    trail.length > 0 && h('nav.trail', { 'aria-label': 'Breadcrumb' }, ...trail),
    h('div.title', {}, h('h1', {}, title), ...beside),
  );
}

export function facts(entries: [label: string, value: Child][]): HTMLElement {
  const known = entries.filter(([, value]) => value);
  return h('dl.facts', {}, ...known.map(([label, value]) => h('div', {}, h('dt', {}, label), h('dd', {}, value))));
}

export function card(title: string, tools: Child[], ...body: Child[]): HTMLElement {
  return h('section.card', { 'aria-label': title }, h('header', {}, h('h2', {}, title), ...tools), ...body);
}

export function notice(tone: Tone, title: string, ...body: Child[]): HTMLElement {
  return h('section.notice', { 'data-tone': tone, 'aria-label': title }, h('h2', {}, title), ...body);
}

export const empty = (...message: Child[]): HTMLElement => h('p.empty', {}, ...message);

export type Column<Row> = [title: string, cell: (row: Row) => Child | Child[], kind?: 'number' | 'long' | 'text'];

export function table<Row>(rows: readonly Row[], columns: Column<Row>[]): HTMLElement {
  const head = columns.map(([title, , kind]) => h('th', { scope: 'col', class: kind }, title));
  const cells = (row: Row): HTMLElement[] =>
    columns.map(([title, cell, kind]) => h('td', { class: kind, 'data-title': title }, ...[cell(row)].flat()));
  const body = rows.map((row) => h('tr', {}, ...cells(row)));
  return h('div.scroll', {}, h('table', {}, h('thead', {}, h('tr', {}, ...head)), h('tbody', {}, ...body)));
}

export interface Filter {
  element: HTMLInputElement;
  /** Returns true if the texts contain every word that was typed. */
  matches(...texts: (string | undefined)[]): boolean;
}

export function filter(label: string, changed: () => void): Filter {
  const element = h('input', { type: 'search', placeholder: label, 'aria-label': label, 'aria-keyshortcuts': '/' });
  element.addEventListener('input', changed);
  return {
    element,
    matches(...texts): boolean {
      const text = texts.join(' ').toLowerCase();
      const words = element.value.toLowerCase().split(/\s+/);
      return words.every((word) => text.includes(word));
    },
  };
}

export function choice(label: string, options: Record<string, string>, changed: () => void): HTMLSelectElement {
  const entries = Object.entries(options).map(([value, text]) => h('option', { value }, text));
  const select = h('select', { 'aria-label': label }, ...entries);
  select.addEventListener('change', changed);
  return select;
}

/** The button is hidden until a list has more to show. */
export function moreButton(label: string, pressed: () => void): HTMLButtonElement {
  const button = h('button.more', { type: 'button', hidden: '' }, label);
  button.addEventListener('click', pressed);
  return button;
}
