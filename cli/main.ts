import { runCli } from './program';
import { tolerateClosedPipes } from './shared/output';

tolerateClosedPipes();

/** A write calls back when it and all before it have left the process. */
const flushed = (stream: NodeJS.WriteStream): Promise<unknown> => new Promise((resolve) => stream.write('', resolve));

async function main(): Promise<void> {
  await runCli(process.argv.slice(2));
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  // Polls whose answers nobody needs may still be on their way.
  process.exit();
}

void main();
