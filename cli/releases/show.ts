import { qualifiedName } from '../../functions/core/environment';
import { clean } from '../../functions/events/render';
import type { ReleaseList } from '../../functions/query/routes/list-releases';
import { NESTED_SEPARATOR, rootNameOf } from '../../functions/store/keys';
import type { ReleaseSummary } from '../../functions/store/releases';
import { Api } from '../shared/api';
import { apiAddressOf, type EnvironmentOptions } from '../shared/environments/locate';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { openSession, requireFeature } from '../shared/session';
import { releaseLines } from './text';

const MOST_RELEASES_A_REQUEST = 100;

interface ReleasesOptions extends GlobalOptions, EnvironmentOptions {
  stackRegion?: string;
  limit: number;
}

function whyNone(stackName: string): string {
  return stackName.includes(NESTED_SEPARATOR)
    ? `${stackName} is a nested stack, which is part of the releases of ${rootNameOf(stackName)}.`
    : `${stackName} has no releases. Its next successful deploy is the first.`;
}

export async function showReleases(typed: string, options: ReleasesOptions): Promise<void> {
  const { stackName, ...where } = apiAddressOf(typed, options);
  const session = await openSession(options);
  requireFeature(session, 'release', 'releases');
  const api = new Api(session);
  const releases: ReleaseSummary[] = [];
  let page: ReleaseList | undefined;
  do {
    const limit = Math.min(options.limit - releases.length, MOST_RELEASES_A_REQUEST);
    const query = { ...where, limit, cursor: page?.nextCursor };
    page = await api.get<ReleaseList>(['v1', 'stacks', stackName, 'releases'], query);
    releases.push(...page.releases);
  } while (page.nextCursor !== undefined && releases.length < options.limit);

  printResult(options, { stackName, region: page.region, releases }, releaseLines(releases));
  if (options.json) return;
  const name = clean(qualifiedName({ stackName, environment: page.environment }));
  if (page.nextCursor !== undefined) progress('\nThere are older releases. A higher --limit lists them.');
  const command = `cdkplane deploy ${name} --release <id>${session.flags}`;
  progress(releases.length === 0 ? whyNone(name) : `\nTo return to one: ${command}`);
}
