import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Lends a temporary folder for an assembly. */
export function withOutdir<T>(use: (outdir: string) => Promise<T>): Promise<T> {
  const outdir = mkdtempSync(join(tmpdir(), 'cdkplane-install-'));
  return use(outdir).finally(() => rmSync(outdir, { recursive: true, force: true }));
}
