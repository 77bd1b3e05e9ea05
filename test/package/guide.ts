// Reads a guide's code blocks as the steps that its reader takes.
import assert from 'node:assert/strict';
import { escapeRegExp } from 'es-toolkit/string';

export interface Block {
  /** The heading that it stands under. */
  section: string;
  language: string;
  /** The file that it holds or, as a diff, changes. */
  file?: string;
  text: string;
}

const HEADING_OR_BLOCK = /^#+ ([^\n]+)$|^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$/gms;

export function blocksOf(markdown: string): Block[] {
  let section = '';
  return [...markdown.matchAll(HEADING_OR_BLOCK)].flatMap(([, heading, language, file, text]) => {
    section = heading ?? section;
    return heading ? [] : [{ section, language, file, text }];
  });
}

export function applyDiff(content: string, diff: string): string {
  const sideWithout = (mark: string) =>
    diff
      .trimEnd()
      .split('\n')
      .filter((line) => !line.startsWith(mark))
      .map((line) => line.slice(1))
      .join('\n');
  assert.ok(content.includes(sideWithout('+')), `the file lacks the lines of this diff:\n${diff}`);
  return content.replace(sideWithout('+'), () => sideWithout('-'));
}

/** The lines of a sample that the output lacks. In a sample, `…` stands for any text. */
export function missingLines(sample: string, output: string): string[] {
  const isPrinted = (line: string) => new RegExp(`^${line.split('…').map(escapeRegExp).join('.*')}$`, 'm').test(output);
  return sample
    .trimEnd()
    .split('\n')
    .filter((line) => !isPrinted(line));
}
