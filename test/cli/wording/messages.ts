import { readFileSync } from 'node:fs';
import { parseSync } from '@swc/core';
import glob from 'fast-glob';
import { packagePath } from '../../../infra/package-root';

/** What stands for a part of a message that is only known at run time. */
export const HOLE = 'HOLE';

function textOf(node): string | undefined {
  if (node.type === 'StringLiteral') return node.value;
  if (node.type === 'TemplateLiteral') return node.quasis.map(({ cooked }) => cooked).join(HOLE);
  if (node.type !== 'BinaryExpression' || node.operator !== '+') return undefined;
  return (textOf(node.left) ?? HOLE) + (textOf(node.right) ?? HOLE);
}

function* textsIn(node): Generator<string> {
  if (typeof node !== 'object' || node === null) return;
  const text = textOf(node);
  if (text !== undefined) yield text;
  // The parts of a sum are in its text already.
  const isSum = text !== undefined && node.type === 'BinaryExpression';
  if (!isSum) for (const child of Object.values(node)) yield* textsIn(child);
}

/** Every string in these source files that has a space in it. */
export function messagesIn(patterns: string[]): { file: string; text: string }[] {
  return glob.sync(patterns, { cwd: packagePath('.') }).flatMap((file) => {
    const module = parseSync(readFileSync(packagePath(file), 'utf8'), { syntax: 'typescript' });
    return [...textsIn(module)].filter((text) => text.includes(' ')).map((text) => ({ file, text }));
  });
}
