import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { DeclaredAssets } from '../../functions/assembly/asset-manifest';
import type { BuildableStack } from '../../functions/assembly/load-stack';
import type { AssemblyFiles } from '../../functions/assembly/model';
import { readStacks } from '../../functions/assembly/stacks';
import type { ZipMember } from '../../functions/assembly/zip';
import type { Environment } from '../../functions/core/environment';
import type { AssetStorage } from '../../functions/store/backend';
import type { AppStack } from './assembly';

const FILE_MODE = 0o100644;

/** An assembly on disk. It records every file that is read from it, and those are exactly the files that a run needs. */
export class AppFolder implements AssemblyFiles {
  private readonly recorded = new Map<string, Buffer>();

  constructor(readonly origin: string) {}

  async find(path: string): Promise<{ size: number; read(): Promise<Buffer> } | undefined> {
    const file = join(this.origin, path);
    const stats = await stat(file).catch(() => undefined);
    if (!stats?.isFile()) return undefined;
    const read = async (): Promise<Buffer> => {
      const bytes = await readFile(file);
      this.recorded.set(path, bytes);
      return bytes;
    };
    return { size: stats.size, read };
  }

  async load(stacks: readonly AppStack[], environment: Environment, storage: AssetStorage): Promise<BuildableStack[]> {
    const paths = new Set(stacks.map((stack) => stack.hierarchicalId));
    const selected = (await readStacks(this)).filter((stack) => paths.has(stack.displayName));
    return Promise.all(selected.map((stack) => stack.load(environment, storage)));
  }

  /** The files that have been read, and the sources of these file assets, each once. */
  async members(assets: DeclaredAssets['files']): Promise<ZipMember[]> {
    const paths = new Set(assets.flatMap(({ source }) => source.path ?? []));
    const sources = await Promise.all([...paths].map((path) => this.membersAt(path)));
    const recorded = [...this.recorded].map(([name, bytes]) => ({ name, mode: FILE_MODE, open: () => bytes }));
    return [...new Map([...sources.flat(), ...recorded].map((member) => [member.name, member])).values()];
  }

  /** A source that is not here gives none, because its asset may be published already. */
  private async membersAt(path: string): Promise<ZipMember[]> {
    const source = join(this.origin, path);
    const stats = await stat(source).catch(() => undefined);
    if (!stats) return [];
    if (stats.isFile()) return [{ name: path, mode: stats.mode, open: () => createReadStream(source) }];
    const members = await (await import('./upload-files')).membersOfFolder(source);
    return members.map((member) => ({ ...member, name: `${path}/${member.name}` }));
  }
}
