import { groupBy } from 'es-toolkit/array';
import { qualifiedName, type StackLocation } from '../core/environment';
import type { DriftedResource, Findings } from '../store/drift/result';
import { type ChangeReview, reviewProperty } from './changes';
import { titleOf } from './names';
import { plural, prose } from './text';

/** Nobody counts a nested stack's resources that are in sync. */
type Reviewed = Omit<Findings, 'inSync'> & Partial<Findings>;

/** A stack's drift in words, for the terminal and the web page. */
export interface DriftReview {
  headline: string;
  /** Each goes from what was deployed to what is there now. */
  drifted: ChangeReview[];
  /** The resources that share a reason are listed together. A reason for the whole stack has none. */
  unchecked: { reason: string; titles: string[] }[];
  /** Says how many values were not compared. */
  skipped?: string;
}

function reviewResource(resource: DriftedResource, rootName: string): ChangeReview {
  const { status, physicalId, differences, truncated, restoreCommand } = resource;
  const what = restoreCommand ? 'scheduled for deletion' : status.toLowerCase();
  return {
    action: status === 'DELETED' ? 'DELETE' : 'UPDATE',
    title: titleOf(resource, rootName),
    note: `${what}: ${prose(physicalId)}`,
    alerts: [],
    hint: restoreCommand ? 'This command restores it:' : truncated && 'It differs in more than is shown.',
    advice: restoreCommand && prose(restoreCommand),
    properties: differences.map(({ path, expected, actual }) =>
      reviewProperty({ path, before: expected ?? undefined, after: actual ?? undefined }),
    ),
  };
}

function headlineOf({ inSync, drifted, unchecked }: Reviewed): string {
  if (unchecked.some(({ logicalId }) => logicalId === undefined)) return 'not checked';
  const parts = [
    drifted.length > 0 && `${plural(drifted.length, 'resource')} drifted`,
    drifted.length === 0 && (unchecked.length > 0 ? 'no drift found' : 'no drift'),
    inSync !== undefined && `${inSync} in sync`,
    unchecked.length > 0 && `${unchecked.length} not checked`,
  ];
  return parts.filter(Boolean).join(', ');
}

export function reviewDrift(findings: Reviewed, rootName: string): DriftReview {
  const skipped = findings.skipped.flatMap(({ properties }) => properties).length;
  return {
    headline: headlineOf(findings),
    drifted: findings.drifted.map((resource) => reviewResource(resource, rootName)),
    unchecked: Object.entries(groupBy(findings.unchecked, ({ reason }) => prose(reason))).map(
      ([reason, resources]) => ({
        reason,
        titles: resources.flatMap(({ logicalId, resourceType = '', ...rest }) =>
          logicalId === undefined ? [] : titleOf({ ...rest, logicalId, resourceType }, rootName),
        ),
      }),
    ),
    skipped:
      skipped > 0
        ? `Not compared: ${plural(skipped, 'value')}. Secrets and what AWS does not return are left out.`
        : undefined,
  };
}

/** It is run beside the app. The stacks that it depends on are left as they are. */
export const revertCommand = (verb: 'diff' | 'deploy', stacks: readonly StackLocation[]): string =>
  `cdkplane ${verb} ${stacks.map((stack) => prose(qualifiedName(stack))).join(' ')} --exclusively --revert-drift`;
