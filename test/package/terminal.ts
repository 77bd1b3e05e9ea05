import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { childEnvironment } from '../../emulator/shared/child';

type Variables = NodeJS.ProcessEnv;

/** npm's variables describe this checkout, and its PATH leads to this checkout's programs. */
export function userEnvironment(): Variables {
  const inherited = Object.entries(childEnvironment()).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local)/.test(name),
  );
  const PATH = process.env.PATH?.split(':')
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(':');
  return { ...Object.fromEntries(inherited), PATH, AWS_ACCESS_KEY_ID: 'none', AWS_SECRET_ACCESS_KEY: 'none' };
}

/** A user's shell in one folder. The variables that a script exports stay for the next. */
export class Terminal {
  constructor(
    private readonly folder: string,
    private variables: Variables,
  ) {}

  /** Returns all that the script printed, and throws if one of its commands fails. */
  async run(script: string): Promise<string> {
    const started = Date.now();
    const saved = `${this.folder}.env.json`;
    const shell = this.spawn(`${script}\nnode -p 'JSON.stringify(process.env)' > '${saved}'`);
    const [output, [code]] = await Promise.all([text(shell.stdout), once(shell, 'close')]);
    if (code !== 0) throw new Error(`This exited with ${code}:\n${script}\n${output}`);
    this.variables = JSON.parse(readFileSync(saved, 'utf8'));
    console.log(`ok  ${script.trim().replaceAll('\n', '\n    ')} (${Math.round((Date.now() - started) / 1_000)} s)`);
    return output;
  }

  /** Leaves the script running once it has printed `ready`, and returns the function that presses Ctrl-C. */
  async start(script: string, ready: string): Promise<() => Promise<void>> {
    const shell = this.spawn(script);
    const closed = once(shell, 'close');
    let output = '';
    await new Promise<void>((resolve, reject) => {
      shell.stdout.on('data', (chunk) => {
        output += chunk;
        if (output.includes(ready)) resolve();
      });
      closed.then(() => reject(new Error(`This ended before it was ready:\n${script}\n${output}`)), reject);
    });
    console.log(`ok  ${script.trim()}`);
    return async () => {
      interrupt(shell);
      await closed;
    };
  }

  /** The shell leads a process group, so that a signal reaches the program that npx has started. */
  private spawn(script: string) {
    const shell = spawn('bash', ['-ec', `exec 2>&1\n${script}`], {
      cwd: this.folder,
      env: this.variables,
      stdio: ['ignore', 'pipe', 'inherit'],
      detached: true,
    });
    const leaveNothing = () => interrupt(shell);
    process.once('exit', leaveNothing);
    return shell.once('exit', () => process.off('exit', leaveNothing));
  }
}

function interrupt({ pid, exitCode, signalCode }: ChildProcess): void {
  if (pid && exitCode === null && signalCode === null) process.kill(-pid, 'SIGINT');
}
