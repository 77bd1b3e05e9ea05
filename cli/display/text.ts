import stringWidth from 'string-width';

const segmenter = new Intl.Segmenter();
const charactersOf = (text: string): string[] => Array.from(segmenter.segment(text), ({ segment }) => segment);

function asManyAsFit(characters: readonly string[], width: number): string[] {
  let used = 0;
  return characters.filter((character) => {
    used += stringWidth(character);
    return used <= width;
  });
}

/** Cuts plain text to a number of columns. `shareOfEnd` of them show its end. */
export function cut(text: string, width: number, shareOfEnd = 0): string {
  if (stringWidth(text) <= width) return text;
  if (width < 1) return '';
  const characters = charactersOf(text);
  const endWidth = Math.floor((width - 1) * shareOfEnd);
  const start = asManyAsFit(characters, width - 1 - endWidth);
  const end = asManyAsFit(characters.toReversed(), endWidth).toReversed();
  return [...start, '…', ...end].join('');
}

/** Both ends of a path tell it from its neighbours, so it loses its middle. */
export const cutPath = (path: string, width: number): string => cut(path, width, 1 / 2);

export const padded = (text: string, width: number): string =>
  text + ' '.repeat(Math.max(width - stringWidth(text), 0));

/** Breaks a row between its columns, which two spaces separate, where a terminal would break it anywhere. */
export function folded(row: string, columns: number | undefined): string[] {
  const lines: string[] = [];
  for (const cell of row.split(/(?<=\S)(?= {2})/)) {
    const last = lines.pop() ?? '';
    const fits = !last || !columns || stringWidth(last + cell) <= columns;
    lines.push(...(fits ? [last + cell] : [last, `    ${cell.trimStart()}`]));
  }
  return lines;
}

/** Such as `7s`, `2m 05s` or `1h 02m`. This machine's clock may be behind the one that stamped an event. */
export function duration(ms: number): string {
  const seconds = Math.max(Math.floor(ms / 1_000), 0) || 0;
  const minutes = Math.floor(seconds / 60);
  const twoDigits = (count: number): string => String(count % 60).padStart(2, '0');
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${twoDigits(seconds)}s` : `${Math.floor(minutes / 60)}h ${twoDigits(minutes)}m`;
}
