import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import pc from 'picocolors';
import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import { type Colors, clean } from '../../functions/events/render';
import { inCliWords } from '../wording/translate';

const closed = new Set<NodeJS.WriteStream>();

/** `cdkplane ... | head` closes the pipe early. The command still finishes its work, and exits with its own code. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
      closed.add(stream);
    });
  }
}

/** A command that only prints, or that has no end, stops when nobody reads it any more. */
export const isClosed = (stream: NodeJS.WriteStream): boolean => closed.has(stream);

const erasers = new Set<() => void>();

/** Lets a live display make room for whatever is printed, until the function that this returns is called. */
export function beforePrinting(erase: () => void): () => void {
  erasers.add(erase);
  return () => void erasers.delete(erase);
}

/** Adds text to what stays on the screen. */
function print(stream: NodeJS.WriteStream, text: string): void {
  for (const erase of erasers) erase();
  stream.write(text);
}

/** Progress, questions and warnings go to stderr, so that stdout holds only the result. */
export function progress(line: string): void {
  print(process.stderr, `${line}\n`);
}

/** `JSON.stringify` does not escape C1 controls or bidirectional marks, and a terminal would act on them. */
const TERMINAL_ACTIVE = /[\u007f-\u009f\p{Bidi_Control}]/gu;

export function printJson(document: unknown): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(process.stdout, `${JSON.stringify(document, null, 2).replace(TERMINAL_ACTIVE, escaped)}\n`);
}

/** Prints a command's result: the document with `--json`, and otherwise the lines. */
export function printResult(options: { json?: boolean }, document: unknown, lines: readonly string[]): void {
  if (options.json) printJson(document);
  else if (lines.length > 0) print(process.stdout, `${lines.join('\n')}\n`);
}

export function printWarnings(stacks: readonly (StackLocation & { warnings?: string[] })[]): void {
  for (const stack of stacks) {
    for (const warning of stack.warnings ?? [])
      progress(clean(`Warning: ${qualifiedName(stack)}: ${inCliWords(warning)}`));
  }
}

export async function writeResultFile(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, `${text}\n`);
  } catch (cause) {
    throw new CdkplaneError('INVALID_INPUT', `${file} cannot be written (${messageOf(cause)}). Name another file.`);
  }
}

/** `--color` and `--no-color` set the variables that a terminal's `hasColors` reads. Only the first concerns a pipe. */
export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const isForced = ['1', '2', '3', 'true'].includes(process.env.FORCE_COLOR ?? '');
  return pc.createColors(stream.isTTY ? stream.hasColors() : isForced);
}

export function renderOutputs(outputs: Record<string, unknown>): string[] {
  return Object.entries(outputs).map(
    ([name, value]) => `  ${clean(name)} = ${clean(typeof value === 'string' ? value : JSON.stringify(value))}`,
  );
}
