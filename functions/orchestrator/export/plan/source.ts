import { qualifiedName } from '../../../core/environment';
import { CdkplaneError } from '../../../core/errors';
import { type JsonObject, own } from '../../../core/json';
import { plannedResource, type Run, stateOf } from '../../../engine';
import { deployInput, runOptionsSchema } from '../../../protocol/input';
import { readAssetStorage } from '../../../store/asset-storage';
import { parentAddress } from '../../../store/keys';
import { listReleases } from '../../../store/releases';
import { type Draft, draftPlan } from '../../planning/plan-run';
import type { PlanningContext } from '../../planning/prepare-run';
import type { StackRequest } from '../../planning/request';
import type { StackTree } from '../../planning/stack-tree';
import { readRelease } from '../../releases/read';

/** Plans the stack's last successful deploy again. That compiles its templates, and shows whether the state matches. */
export async function draftLastDeploy(context: PlanningContext, tree: StackTree): Promise<Draft> {
  const { backend } = context;
  const { environment, region } = backend;
  const stackName = tree.rootName;
  const [{ releases }, markedStorage] = await Promise.all([
    listReleases(backend.state, { stackName, region }, { limit: 1 }),
    readAssetStorage(backend),
  ]);
  if (!releases[0]) {
    throw new CdkplaneError(
      'EXPORT_FAILED',
      `No template of ${qualifiedName({ stackName, environment })} is kept, because it has had no successful deploy since a take-over, cdkd or an older cdkplane made it. ` +
        'Deploy it once, which needs no change, and then export it.',
    );
  }
  const { inherited, ...source } = await readRelease(backend, stackName, releases[0].runId, deployInput.parse({}));
  const request: StackRequest = {
    command: 'deploy',
    stackName,
    environment,
    options: runOptionsSchema.parse(inherited.options),
    markedStorage,
    deploy: { ...source, parameters: inherited.parameters },
  };
  return draftPlan({ ...context, request, tree });
}

/** The properties that a nested stack's parent last gave it. */
export function givenToNested(run: Run, stackName: string): JsonObject {
  const parent = parentAddress(stackName);
  return (parent && own(stateOf(run, parent.stackName)?.resources, parent.logicalId)?.properties) ?? {};
}

/** One stack's template, after any transform that only CloudFormation can run. */
export function templateOf({ planning, run, lookups }: Draft, stackName: string): JsonObject {
  const { template, nestedTemplates = {} } = planning.request.deploy ?? {};
  const { processed, fetched } = lookups.templates;
  const parent = parentAddress(stackName);
  const url = String(givenToNested(run, stackName).TemplateURL);
  const found = parent
    ? (own(nestedTemplates, plannedResource(run, parent)?.assetPath ?? '') ??
      Object.entries(nestedTemplates).find(([key]) => url.endsWith(`/${key}`))?.[1] ??
      own(fetched, url))
    : template;
  const body = own(processed, stackName) ?? found?.body;
  if (body) return body;
  throw new CdkplaneError('EXPORT_FAILED', `The last release lacks the template of ${stackName}. Deploy it again.`);
}
