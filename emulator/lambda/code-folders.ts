import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../../infra/package-root';
import { AwsError } from '../gateway/errors';
import { run } from '../shared/child';

/** Where a function's files are on this machine. */
export interface UnpackedCode {
  /** Lambda has this at /var/task. */
  task: string;
  /** Lambda has this at /opt. A function without layers has none. */
  layers?: string;
}

const digestOf = (content: Buffer | string): string => createHash('sha256').update(content).digest('hex').slice(0, 32);

/** The SDK's packages that are installed beside the CDK's toolkit, and those of the rest that the build has bundled. */
function linkSdk(folder: string): void {
  const toolkit = createRequire(packagePath('package.json')).resolve('@aws-cdk/toolkit-lib');
  const installed = join(createRequire(toolkit).resolve('@aws-sdk/client-s3/package.json'), '../..');
  const sources = [packagePath('dist/local/sdk/@aws-sdk'), installed];
  const packages = new Map(sources.flatMap((source) => readdirSync(source).map((name) => [name, join(source, name)])));
  mkdirSync(folder, { recursive: true });
  for (const [name, source] of packages) symlinkSync(source, join(folder, name), 'junction');
}

/**
 * Unpacks functions and their layers into a temporary folder. Node looks for a package in each folder above a module,
 * so the nesting gives `require` and `import` the order that they have on Lambda:
 *
 *     LAYERS/RUNTIME/CODE/node_modules   the function's own packages
 *     LAYERS/RUNTIME/node_modules        a link to LAYERS/opt/nodejs/node22/node_modules, for nodejs22.x
 *     LAYERS/node_modules                a link to LAYERS/opt/nodejs/node_modules
 *     node_modules                       the AWS SDK, which Lambda's runtime provides too
 */
export class CodeFolders {
  private readonly filled = new Map<string, Promise<void>>();
  private workFolder?: string;

  constructor(private readonly python: string) {}

  /** A file of a later layer replaces that of an earlier one. */
  async unpack(runtime: string, code: Buffer, layers: Buffer[]): Promise<UnpackedCode> {
    const shared = join(this.root(), digestOf(layers.map(digestOf).join()));
    const [opt, forRuntime] = [join(shared, 'opt'), join(shared, runtime)];
    const task = join(forRuntime, digestOf(code));
    await this.fillOnce(shared, async () => {
      for (const [index, zip] of layers.entries()) await this.extract(zip, opt, `Layer ${index + 1} of the function`);
      linkPackages(shared, join(opt, 'nodejs'));
    });
    await this.fillOnce(forRuntime, async () =>
      linkPackages(forRuntime, join(opt, 'nodejs', runtime.replace(/^nodejs(\d+).*/, 'node$1'))),
    );
    await this.fillOnce(task, () => this.extract(code, task, "The function's code"));
    return { task, layers: layers.length > 0 ? opt : undefined };
  }

  /** It holds no programs. */
  root(): string {
    if (!this.workFolder) {
      this.workFolder = mkdtempSync(join(tmpdir(), 'cdkplane-functions-'));
      linkSdk(join(this.workFolder, 'node_modules/@aws-sdk'));
    }
    return this.workFolder;
  }

  remove(): void {
    if (this.workFolder) rmSync(this.workFolder, { recursive: true, force: true });
  }

  private fillOnce(folder: string, fill: () => Promise<void>): Promise<void> {
    mkdirSync(folder, { recursive: true });
    const filling = this.filled.get(folder) ?? fill();
    this.filled.set(folder, filling);
    return filling;
  }

  private async extract(zip: Buffer, folder: string, subject: string): Promise<void> {
    const file = `${folder}.zip`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, zip);
    try {
      await run(this.python, '-m', 'zipfile', '-e', file, folder);
    } catch {
      throw new AwsError('InvalidZipFileException', `${subject} is not a zip file.`, 502);
    } finally {
      rmSync(file, { force: true });
    }
  }
}

/** Node passes over the link if its target does not exist. */
function linkPackages(folder: string, target: string): void {
  symlinkSync(join(target, 'node_modules'), join(folder, 'node_modules'), 'junction');
}
