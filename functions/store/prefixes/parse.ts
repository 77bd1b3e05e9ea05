import { CdkplaneError } from '../../core/errors';

/** These top folders of a state bucket hold other files of cdkplane's or cdkd's. */
export const RESERVED_FOLDERS = [
  'cdkplane',
  'cdkplane-accounts',
  'cdkd-bootstrap',
  'custom-resource-responses',
  'cdkd-migrate-tmp',
  '_cdkd-registry',
];

/** The prefix is repeated in the roles' policies, whose size is limited. */
const MAX_LENGTH = 64;

function problemWith(prefix: string): string | undefined {
  const folders = prefix.split('/');
  if (prefix === '') return 'is empty. Leave it out to use the default, "cdkd"';
  if (prefix.includes('://')) return 'is a URL. Give only the folder inside the state bucket, such as "team-a"';
  // The prefix goes into IAM policies, where `*`, `?` and `$` have a meaning, and into commands that users paste.
  if (!/^[\w./-]+$/.test(prefix)) return 'may contain only letters, digits, ".", "_", "-" and "/"';
  if (folders.some((folder) => /^\.*$/.test(folder))) return 'needs a folder name on both sides of each "/"';
  if (prefix.length > MAX_LENGTH) return `is longer than ${MAX_LENGTH} characters`;
  const reserved = RESERVED_FOLDERS.find((folder) => folder === folders[0]);
  return reserved && `is in ${reserved}/, which holds other files. Choose another name`;
}

/** Returns the prefix without the spaces and slashes around it. `setting` is the name under which it was given. */
export function parseStatePrefix(typed: string, setting: string): string {
  const prefix = typed.trim().replace(/^\/|\/$/g, '');
  const problem = problemWith(prefix);
  if (problem) throw new CdkplaneError('INVALID_INPUT', `${setting} ${JSON.stringify(typed)} ${problem}.`);
  return prefix;
}
