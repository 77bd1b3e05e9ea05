// Does what the getting-started guide says, block by block.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { applyDiff, type Block, blocksOf, missingLines } from './guide';
import { Terminal } from './terminal';

const ACCOUNT_SECTION = 'In an AWS account';
const READY = 'Ready.';
/** The reader answers these commands' questions at a terminal, which this shell is not. */
const ASKING = /^npx cdkplane (install|destroy)\b/gm;

function save(path: string, { language, text }: Block): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, language === 'diff' ? applyDiff(readFileSync(path, 'utf8'), text) : text);
}

/** Returns the lines of the guide's sample outputs that the commands before them did not print. */
async function take(blocks: Block[], project: string, terminal: Terminal): Promise<string[]> {
  const faults: string[] = [];
  let output = '';
  let stopCloud: (() => Promise<void>) | undefined;
  try {
    for (const block of blocks) {
      const { section, language, file, text } = block;
      if (file) save(join(project, file), block);
      else if (language === 'text') {
        const missing = missingLines(text, output);
        if (missing.length > 0) faults.push(`"${section}" shows:\n${missing.join('\n')}\nIt printed:\n${output}`);
      } else if (language !== 'sh') assert.fail(`"${section}" has a block that is no command, file or output`);
      else if (text.startsWith('npx cdkplane local')) stopCloud = await terminal.start(text, READY);
      else output = await terminal.run(text.replace(ASKING, '$& --yes'));
    }
  } finally {
    await stopCloud?.();
  }
  return faults;
}

export async function followGuide(markdown: string, project: string, variables: NodeJS.ProcessEnv): Promise<void> {
  const blocks = blocksOf(markdown);
  const local = blocks.filter(({ section }) => section !== ACCOUNT_SECTION);
  const inAccount = blocks.filter(({ section }) => section === ACCOUNT_SECTION);
  assert.ok(local.length > 0 && inAccount.length > 0, `the guide needs steps in and outside "${ACCOUNT_SECTION}"`);
  // An empty local cloud stands in for the reader's account.
  const emptyAccount = ['npx cdkplane local --no-control-plane -e account.env', 'set -a; . ./account.env; set +a'].map(
    (text) => ({ section: ACCOUNT_SECTION, language: 'sh', text }),
  );
  const faults = [
    ...(await take(local, project, new Terminal(project, variables))),
    ...(await take([...emptyAccount, ...inAccount], project, new Terminal(project, variables))),
  ];
  assert.ok(faults.length === 0, faults.join('\n'));
}
