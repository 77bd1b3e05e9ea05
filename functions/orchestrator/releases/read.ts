import { union } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import type { DeployInput, RunOptions } from '../../protocol/input';
import type { Backend } from '../../store/backend';
import { readDocument } from '../../store/document';
import { findRelease, releaseSourceKey } from '../../store/releases';
import type { DeploySource } from '../planning/request';
import { releaseSourceSchema } from './source';

/** What a deploy takes from the release that it returns to, besides the source. */
export interface Inherited {
  /** Their NoEcho values are encrypted already. A parameter that the input gives wins. */
  parameters: Record<string, string>;
  options: Pick<RunOptions, 'preferSdkRoute' | 'cloudFormationFallback' | 'gitCommit'>;
}

const LONGEST_ID_SHOWN = 100;

function notFound(stackName: string, problem: string): CdkplaneError {
  return new CdkplaneError('RELEASE_NOT_FOUND', `${problem} \`cdkplane releases ${stackName}\` lists its releases.`);
}

/** The source of one of a stack's releases. It needs nothing that was uploaded for the deploy. */
export async function readRelease(
  { state, region, environment }: Backend,
  stackName: string,
  runId: string,
  input: DeployInput,
): Promise<DeploySource & { inherited: Inherited }> {
  const stack = { stackName, region };
  const name = qualifiedName({ stackName, environment });
  const release = await findRelease(state, stack, runId);
  if (!release) {
    const shown = JSON.stringify(runId.slice(0, LONGEST_ID_SHOWN));
    throw notFound(name, `${stackName} has no release ${shown}. Only a deploy that succeeded is one.`);
  }
  const key = releaseSourceKey(state.keys, stack, release.sourceDigest);
  const source = (await readDocument(state, releaseSourceSchema, key))?.document;
  if (!source) {
    const remedy = `Restore it from the bucket's history, or choose another release of ${stackName}.`;
    throw notFound(name, `The source of release ${runId}, ${key}, has been deleted. ${remedy}`);
  }

  const { fetched = {}, processed = {} } = source.outsideTemplates ?? {};
  return {
    template: { origin: `the template of release ${runId}`, body: source.template },
    nestedTemplates: mapValues(source.nestedTemplates, (body, name) => ({
      origin: `${name} of release ${runId}`,
      body,
    })),
    // What a transform made of one value says nothing about another.
    outsideTemplates: { fetched, processed: Object.keys(input.parameters).length > 0 ? {} : processed },
    parameters: {},
    tags: source.tags,
    settings: source.settings,
    releaseAssets: source.releaseAssets,
    inherited: {
      parameters: source.parameters,
      options: {
        preferSdkRoute: union(source.preferSdkRoute, input.preferSdkRoute),
        cloudFormationFallback: source.cloudFormationFallback || input.cloudFormationFallback,
        gitCommit: input.gitCommit ?? release.gitCommit,
      },
    },
  };
}
