// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's input consists of them
const TOKEN = /\x1b\[([?\d;]*)([A-Za-z])|[\s\S]/gu;

/**
 * Replays what a command wrote, and returns the lines that a terminal of this size would hold, with its scrollback.
 * It knows only the sequences that the command line may use, and throws at any other.
 */
export function screenAfter(output: string, { columns, rows }: { columns: number; rows: number }): string[] {
  const lines: string[][] = [[]];
  let [row, column, top, wraps] = [0, 0, 0, true];
  const lineFeed = () => {
    lines[++row] ??= [];
    top = Math.max(top, row - rows + 1);
  };
  const sequences = {
    // The cursor cannot enter the scrollback, which is how a display that is too tall makes a mess.
    A: (count) => {
      row = Math.max(row - Number(count), top);
    },
    G: (place) => {
      column = Number(place) - 1;
    },
    K: () => lines[row].splice(column),
    J: () => [lines[row].splice(column), lines.splice(row + 1)],
    h: () => {
      wraps = true;
    },
    l: () => {
      wraps = false;
    },
  };
  for (const [character, argument, letter] of output.matchAll(TOKEN)) {
    if (letter) sequences[letter](argument);
    else if (character === '\r') column = 0;
    else if (character === '\n') lineFeed();
    else {
      if (column === columns && !wraps) throw new Error(`A live line is too long: ${lines[row].join('')}`);
      if (column === columns) {
        column = 0;
        lineFeed();
      }
      lines[row][column++] = character;
    }
  }
  const text = lines.map((line) =>
    Array.from(line, (cell) => cell ?? ' ')
      .join('')
      .trimEnd(),
  );
  return text.join('\n').trimEnd().split('\n');
}
