import { createHash } from 'node:crypto';
import { uniq } from 'es-toolkit/array';
import { CdkplaneError } from '../../../core/errors';
import { isObject, type JsonObject, own } from '../../../core/json';
import { type Run, stateOf } from '../../../engine';
import type { Obstacle } from '../../../protocol/export';
import { textOf } from '../../../providers/cloudformation/template';
import type { AssetSet } from '../../../store/asset-marks';
import type { Backend, Connection } from '../../../store/backend';
import { visibleName } from '../../../store/cdkd/stack-id';
import type { ExportProgress } from '../../../store/export/progress';
import { NESTED_SEPARATOR } from '../../../store/keys';
import { pinKey } from '../../../store/pins';
import { assetsNamedIn } from '../../../store/references/scanner';
import { findImporters } from '../../planning/exports';
import { findParameter } from '../../planning/lookups/ssm';
import type { Draft } from '../../planning/plan-run';
import type { PlanningContext } from '../../planning/prepare-run';
import { refusalsIn } from '../../planning/refusal';
import type { StackTree } from '../../planning/stack-tree';
import { describeStack, identifierNamesOf, readTemplate } from '../cloudformation/reads';
import { type AssetPlaces, bootstrapBucketOf, bootstrapParameterOf, withAssetLocations } from './assets';
import type { ExportPlan } from './model';
import { inTemplate, obstacle, replacedByCreates, unconfirmedMoves, unsettled } from './obstacles';
import { chooseTransfers, recordsInOrder } from './resources';
import { draftLastDeploy, templateOf } from './source';
import { stepsOf } from './steps';
import { isEmptyTemplate, withDefinitions } from './templates';
import { warningsOf } from './warnings';

const LONGEST_STACK_NAME = 128;

interface Request {
  tree: StackTree;
  exportId: string;
  recreate: readonly string[];
}

/** All that an export is to do. */
export interface Prepared {
  plan: ExportPlan;
  stacks: ExportProgress['stacks'];
  /** The templates' text, by their keys in the asset bucket. */
  files: Map<string, string>;
  assets: AssetSet;
}

export interface Assessment extends Pick<ExportPlan, 'resources' | 'warnings'> {
  obstacles: Obstacle[];
  /** Absent when there is an obstacle. */
  prepared?: Prepared;
}

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex');

export const pinIdOf = (stackName: string): string => `export-${stackName}`;

export function templateUrlOf({ backend, target }: Connection, key: string): string {
  return `https://${backend.defaultAssetStorage.bucket}.s3.${backend.region}.${target.environment.urlSuffix}/${key}`;
}

/** A nested stack keeps the name that `AWS::StackName` gave it, if CloudFormation allows that. */
function cloudFormationName(run: Run, stackName: string): string {
  const name = visibleName(stackName, stateOf(run, stackName)).replaceAll(NESTED_SEPARATOR, '-');
  return name.length <= LONGEST_STACK_NAME ? name : `${name.slice(0, 115)}-${digestOf(name).slice(0, 12)}`;
}

function placesOf({ planning, run }: Draft, root: JsonObject): AssetPlaces {
  const { environment } = run.spec;
  return {
    environment,
    ours: planning.request.markedStorage ?? planning.backend.defaultAssetStorage,
    bootstrapBucket: bootstrapBucketOf(root, environment),
    inherited: stateOf(run, run.spec.stackName)?.bootstrapStorage ?? {},
  };
}

function withAssets(run: Run, stackName: string, template: JsonObject, places: AssetPlaces): JsonObject {
  return withDefinitions(template, (definition, logicalId) => {
    const record = own(stateOf(run, stackName)?.resources, logicalId);
    if (!record || !isObject(definition.Properties)) return definition;
    const info = run.types.get(record.resourceType);
    return { ...definition, Properties: withAssetLocations(definition.Properties, record.properties, info, places) };
  });
}

/** An empty stack that a stopped export left is used again. */
async function inAccount(
  { planning: { target }, others }: Draft,
  root: JsonObject,
  names: string[],
): Promise<Obstacle[]> {
  const found: Obstacle[] = [];
  for (const name of names) {
    const stack = await describeStack(target, name);
    if (!stack || (stack.StackStatus !== 'REVIEW_IN_PROGRESS' && isEmptyTemplate(await readTemplate(target, name))))
      continue;
    found.push(obstacle(`CloudFormation already has a stack named ${name} (${stack.StackStatus}). Delete it first.`));
  }
  const version = bootstrapParameterOf(root);
  if (version && !(await findParameter(target, others, version))) {
    const { account, region } = target.environment;
    found.push(
      obstacle(`The template needs the SSM parameter ${version}. Run \`cdk bootstrap aws://${account}/${region}\`.`),
    );
  }
  return found;
}

const pinUriOf = (backend: Backend, id: string): string => `s3://${backend.state.name}/${pinKey(backend, id)}`;

async function assessDraft(draft: Draft, { tree, exportId, recreate }: Request): Promise<Assessment> {
  const { planning, run, others } = draft;
  const { backend, target } = planning;
  const refused = [...(await draft.firstDeploy), ...unsettled(draft), ...(await unconfirmedMoves(draft))];
  // What a deploy would be refused for follows from an unsettled stack, and says nothing new.
  if (refused.length === 0) refused.push(...draft.refusals);
  if (refused.length > 0) return { resources: [], warnings: [], obstacles: refused };

  const root = templateOf(draft, tree.rootName);
  const places = placesOf(draft, root);
  const stackNames = Object.keys(run.spec.stacks);
  const templates = new Map(stackNames.map((name) => [name, withAssets(run, name, templateOf(draft, name), places)]));
  const names = stackNames.map((stackName) => ({ stackName, name: cloudFormationName(run, stackName) }));
  const types = uniq(recordsInOrder(run).map(({ record }) => record.resourceType));
  const [identifierNames, importers, elsewhere] = await Promise.all([
    identifierNamesOf(
      target,
      types.filter((type) => !run.types.get(type).isBuiltIn),
    ),
    findImporters(others, run.spec),
    inAccount(
      draft,
      root,
      names.map(({ name }) => name),
    ),
  ]);
  const { transfers, obstacles } = chooseTransfers(run, identifierNames, recreate);
  obstacles.push(
    ...[...templates].flatMap(([stackName, template]) => [...inTemplate(backend, run, stackName, template)]),
    ...replacedByCreates(run, transfers),
    ...elsewhere,
  );
  const pinUri = pinUriOf(backend, pinIdOf(tree.rootName));
  const warnings = [...warningsOf({ run, templates, transfers, places, importers, pinUri })];
  const resources = transfers.map(({ stackName, logicalId, record, action, note }) => {
    return {
      stackName,
      logicalId,
      resourceType: record.resourceType,
      constructPath: record.constructPath,
      action,
      note,
    };
  });
  if (obstacles.length > 0) return { resources, warnings, obstacles };

  const files = new Map<string, string>();
  const store = (template: JsonObject): { key: string; url: string } => {
    const text = textOf(template);
    // A new key cannot be one that gc is about to delete.
    const key = `${digestOf(exportId + text)}.json`;
    files.set(key, text);
    return { key, url: templateUrlOf(planning, key) };
  };
  const terminationProtection = stateOf(run, tree.rootName)?.terminationProtection ?? false;
  const plan = { ...stepsOf({ run, templates, transfers, store }), terminationProtection, resources, warnings };
  const uploaded = [...files.keys()].map((key) => ({ bucket: places.ours.bucket, key }));
  const assets = assetsNamedIn([tree.states, uploaded, planning.request.deploy?.releaseAssets], places.ours);
  return { resources, warnings, obstacles, prepared: { plan, stacks: names, files, assets } };
}

/** Works out how the stack would get into CloudFormation, and all that stands in the way. It writes only locks. */
export async function assessExport(context: PlanningContext, request: Request): Promise<Assessment> {
  try {
    return await assessDraft(await draftLastDeploy(context, request.tree), request);
  } catch (error) {
    if (!(error instanceof CdkplaneError) || ['INVALID_INPUT', 'STACK_LOCKED'].includes(error.code)) throw error;
    return { resources: [], warnings: [], obstacles: [...refusalsIn(error)] };
  }
}
