import { collect } from '../../core/collect';
import type { Bucket } from '../bucket';
import { ACCOUNTS_FOLDER } from '../environments/names';
import { OPEN_RUNS_PREFIX, STATE_SUFFIX, type StackRef } from '../keys';
import type { StateBucket } from '../state-bucket';
import { RESERVED_FOLDERS } from './parse';

const REGION = /^[a-z]{2,4}(-[a-z]+)+-\d+$/;
/** A first deploy looks no further than this, because the bucket may hold any amount of other data. */
const SEARCH = { folders: 20, keysPerFolder: 1_000 };

/** A version 1 key has no region. */
function parseStateKey(key: string): { prefix: string; stackName: string; region?: string } | undefined {
  // An open-run marker is named after its stack, which may be called `state`.
  if (!key.endsWith(STATE_SUFFIX) || key.startsWith(OPEN_RUNS_PREFIX)) return undefined;
  const folders = key.slice(0, -STATE_SUFFIX.length).split('/');
  const region = folders.length > 2 && REGION.test(folders.at(-1) ?? '') ? folders.pop() : undefined;
  const stackName = folders.pop();
  return stackName && folders.length > 0 ? { prefix: folders.join('/'), stackName, region } : undefined;
}

/** By prefix, the names of the home account's stacks that have state in a region. This lists the whole bucket. */
export async function listStatePrefixes(bucket: Bucket, region: string): Promise<Map<string, string[]>> {
  const prefixes = new Map<string, string[]>();
  for await (const { key } of bucket.list('')) {
    const found = parseStateKey(key);
    if (!found || key.startsWith(ACCOUNTS_FOLDER) || (found.region ?? region) !== region) continue;
    prefixes.set(found.prefix, [...(prefixes.get(found.prefix) ?? []), found.stackName]);
  }
  return prefixes;
}

/** The folders on the path to the bucket's own prefix, and those that branch off it. */
async function foldersAround(bucket: StateBucket): Promise<string[]> {
  const { prefix, accountFolder } = bucket.keys;
  const path = prefix.slice(accountFolder.length).split('/');
  const levels = path.map(async (own, depth) => {
    const parent = accountFolder + [...path.slice(0, depth), ''].join('/');
    const names = await collect(bucket.folders(parent));
    return names.filter((name) => name !== own).map((name) => parent + name);
  });
  const parents = path.slice(1).map((_, depth) => accountFolder + path.slice(0, depth + 1).join('/'));
  const beside = (await Promise.all(levels)).flat().filter((folder) => !RESERVED_FOLDERS.includes(folder));
  return [...parents, ...beside];
}

async function searchFolder(bucket: StateBucket, folder: string, stack: StackRef): Promise<string | undefined> {
  // The folder may be a prefix itself, or hold longer ones.
  for (const start of [`${folder}/${stack.stackName}/${stack.region}${STATE_SUFFIX}`, `${folder}/`]) {
    let seen = 0;
    for await (const { key } of bucket.list(start)) {
      const found = parseStateKey(key);
      const isStack = found?.stackName === stack.stackName && (found.region ?? stack.region) === stack.region;
      if (isStack && found.prefix !== bucket.keys.prefix) return found.prefix;
      if (++seen === SEARCH.keysPerFolder) break;
    }
  }
  return undefined;
}

/** Returns another prefix under which the stack has state. In a bucket with one prefix, this is a single listing. */
export async function findOtherPrefix(bucket: StateBucket, stack: StackRef): Promise<string | undefined> {
  const folders = (await foldersAround(bucket)).slice(0, SEARCH.folders);
  const found = await Promise.all(folders.map((folder) => searchFolder(bucket, folder, stack)));
  return found.find((prefix) => prefix !== undefined);
}
