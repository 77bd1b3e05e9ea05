import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { packagePath } from '../../infra/package-root';
import { bytesOf } from '../functions/assembly/fixtures';

/** A scratch folder that each test starts in, empty. Returns a way to write files there. */
export function useProject() {
  const home = process.cwd();
  let folder = '';
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'cdkplane-cli-'));
    process.chdir(folder);
  });
  afterEach(() => {
    process.chdir(home);
    rmSync(folder, { recursive: true });
  });
  return (files, mode?: number) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bytesOf(content), { mode });
    }
  };
}

const BIN = packagePath('bin/cdkplane.mjs');

/** Starts the built CLI as a user would. */
export function spawnCli(args: string[], env = process.env, bin = BIN) {
  return watch(spawn(process.execPath, [bin, ...args], { env }), 'stderr');
}

const IN_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

/** Runs `cdkplane ARGS` from a shell in a pseudo-terminal. All that the terminal shows arrives as `stdout`. */
export function spawnAtTerminal(args: string, size?: { columns: number; rows: number }) {
  const resize = size ? `stty cols ${size.columns} rows ${size.rows}; ` : '';
  const command = ['sh', '-c', `${resize}exec "$0" "$1" ${args}`, process.execPath, BIN];
  const env = { ...process.env, NO_COLOR: '1', TERM: 'xterm', CI: '' };
  const { child, ended, printed } = watch(spawn('python3', ['-c', IN_TERMINAL, ...command], { env }), 'stdout');
  return {
    /** Waits for the next question, and returns what was shown since the last. */
    asked: () => printed('[y/N]', { isNew: true }),
    printed,
    type: (keys: string) => void child.stdin.write(keys),
    ended,
    /** The command gets a hangup when its terminal closes. */
    close: () => void child.kill(),
  };
}

function watch(child: ChildProcessWithoutNullStreams, watched: 'stdout' | 'stderr') {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output[name] += chunk;
      child.emit('output');
    });
  }
  const ended = once(child, 'close').then(([exitCode]) => ({ ...output, exitCode }));
  let seen = 0;
  async function printed(text: string, { isNew = false } = {}) {
    const from = isNew ? seen : 0;
    while (!output[watched].includes(text, from)) {
      const early = await Promise.race([once(child, 'output').then(() => undefined), ended]);
      if (early) throw new Error(`It ended without printing "${text}":\n${early.stdout}${early.stderr}`);
    }
    seen = output[watched].length;
    return output[watched].slice(from);
  }
  return { child, ended, printed };
}
