type Query = Record<string, string | number | undefined>;

const PERMANENT_CODES = ['STATE_UNREADABLE', 'LIMIT_EXCEEDED'];
const TIMEOUT_SECONDS = { first: 10, longest: 40 };

/** A request that timed out gets twice as long the next time, so that a slow reply does arrive in the end. */
const timeouts = new Map<string, number>();

/** The API returned an error that a retry would not fix. */
export class PermanentError extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export function searchOf(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}` : '';
}

/** The time limit covers the body too, which can stall after the headers have come. */
async function request(path: string, search: string): Promise<{ response: Response; text: string }> {
  const seconds = timeouts.get(path) ?? TIMEOUT_SECONDS.first;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), seconds * 1_000);
  try {
    const response = await fetch(path + search, { signal: limit.signal });
    return { response, text: await response.text() };
  } catch {
    if (!limit.signal.aborted) throw new Error('The API cannot be reached.');
    timeouts.set(path, Math.min(2 * seconds, TIMEOUT_SECONDS.longest));
    throw new Error(`The API did not answer within ${seconds} s.`);
  } finally {
    clearTimeout(timer);
  }
}

/** A proxy's error is not JSON. */
function errorIn(body: string): { code?: string; message?: string } | undefined {
  try {
    return JSON.parse(body).error;
  } catch {
    return undefined;
  }
}

/** The path is relative, so the page works wherever the API is mounted. */
export async function get<Reply>(segments: readonly string[], query: Query = {}): Promise<Reply> {
  const { response, text } = await request(`v1/${segments.map(encodeURIComponent).join('/')}`, searchOf(query));
  if (response.ok) return JSON.parse(text);
  const error = errorIn(text);
  const message = error?.message ?? `The API answered with status ${response.status}.`;
  const permanent = [400, 404].includes(response.status) || PERMANENT_CODES.includes(error?.code ?? '');
  throw permanent ? new PermanentError(message, error?.code) : new Error(message);
}

/** Follows `nextCursor` until the list ends or `enough` returns true. */
export async function getPages<Page extends { nextCursor?: string }>(
  segments: readonly string[],
  query: Query,
  enough: (pages: Page[]) => boolean = () => false,
): Promise<[Page, ...Page[]]> {
  let last = await get<Page>(segments, query);
  const pages: [Page, ...Page[]] = [last];
  while (last.nextCursor !== undefined && !enough(pages)) {
    last = await get<Page>(segments, { ...query, cursor: last.nextCursor });
    pages.push(last);
  }
  return pages;
}
