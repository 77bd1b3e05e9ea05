import { existsSync } from 'node:fs';
import { CdkplaneError } from '../../functions/core/errors';
import { type Move, readMappingFile } from './mapping-file';

function pairOf(text: string): Move {
  const [from, to, ...more] = text.split('=').map((side) => side.trim());
  if (from && to && more.length === 0) return [from, to];
  throw new CdkplaneError('INVALID_INPUT', `--moves: write ${JSON.stringify(text)} as OLD=NEW.`);
}

async function movesIn(value: string): Promise<Move[]> {
  if (!value.includes('=') || existsSync(value)) return readMappingFile(value);
  return value
    .split(',')
    .filter((text) => text.trim() !== '')
    .map(pairOf);
}

/** Turns the values of `--moves`, each a file or pairs with commas between them, into the input's `moves`. */
export async function readMoves(values: readonly string[]): Promise<Record<string, string>> {
  const moves = new Map<string, string>();
  for (const value of values) {
    for (const [from, to] of await movesIn(value)) {
      const earlier = moves.get(from) ?? to;
      if (earlier !== to) {
        throw new CdkplaneError('INVALID_INPUT', `--moves sends ${from} to both ${earlier} and ${to}. Keep one.`);
      }
      moves.set(from, to);
    }
  }
  return Object.fromEntries(moves);
}
