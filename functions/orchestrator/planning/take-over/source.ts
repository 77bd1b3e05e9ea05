import { omit } from 'es-toolkit/object';
import { nameRedirector, redirectBootstrapNames } from '../../../assembly/redirect';
import type { Environment } from '../../../core/environment';
import { CdkplaneError } from '../../../core/errors';
import { type JsonObject, own } from '../../../core/json';
import { NESTED_STACK } from '../../../core/resource-types';
import { UNKNOWN } from '../../../core/unknown';
import { nestedName } from '../../../engine';
import type { Refusal } from '../../../protocol/change-set';
import { nestedIn, originOf, withCharacters } from '../../../providers/take-over/deployed';
import { objectAt, originalOf, resourcesOf } from '../../../providers/take-over/retained-template';
import type { AssetStorage } from '../../../store/backend';
import type { Template } from '../../../template/model';
import { settableParameters } from '../../../template/parameters';
import { usesTransforms } from '../../../template/structure';
import { restoreCharacters } from './characters';
import type { DeployedStack } from './deployed-tree';
import { differingKeys, listed, templateDifferences } from './differences';
import { blocked } from './obstacles';

/** The parts of a deploy's source that CloudFormation has too. */
interface Source {
  template: Template;
  nestedTemplates: Record<string, Template>;
  parameters: Record<string, string>;
  tags?: Record<string, string>;
}

/** What CloudFormation has deployed, in the form in which a deploy is asked for, and how the app differs from it. */
interface DeployedSource {
  source: Source;
  /** By stack. */
  characters: Record<string, string | undefined>;
  differences: string[];
  refusals: Refusal[];
  warnings: string[];
}

interface Place {
  environment: Environment;
  storage: AssetStorage;
}

const ASSET_PATH = 'aws:asset:path';

/** The app's template for each of our stack names, as far as the app has them. */
function appTemplates(stackName: string, template: Template, nested: Source['nestedTemplates']): [string, Template][] {
  const children = Object.entries(resourcesOf(template.body)).flatMap(([logicalId, resource]) => {
    if (resource.Type !== NESTED_STACK) return [];
    const url = JSON.stringify(objectAt(resource, 'Properties').TemplateURL ?? '');
    const path = objectAt(resource, 'Metadata')[ASSET_PATH];
    const [key, child] = Object.entries(nested).find(([name]) => name === path || url.includes(`/${name}"`)) ?? [];
    return key && child ? appTemplates(nestedName({ stackName, logicalId }), child, omit(nested, [key])) : [];
  });
  return [[stackName, template], ...children];
}

/** Its rules were checked when it was deployed. Each nested stack finds its template as it does in an assembly. */
function compilable(stack: DeployedStack, body: JsonObject): Template {
  const resources = resourcesOf(body);
  for (const { logicalId } of nestedIn(stack)) {
    const resource = own(resources, logicalId);
    const path = { [ASSET_PATH]: nestedName({ stackName: stack.stackName, logicalId }) };
    if (resource) resources[logicalId] = { ...resource, Metadata: { ...objectAt(resource, 'Metadata'), ...path } };
  }
  return { origin: originOf(stack.description), body: { ...omit(body, ['Rules']), Resources: resources } };
}

/** A value that equals the default counts as not given, so that it follows the default from now on. */
function parametersOf(root: DeployedStack, template: Template, app: Source, found: DeployedSource): void {
  const deployed = new Map(root.description.Parameters?.map((one) => [one.ParameterKey, one.ParameterValue]));
  const leftOut: string[] = [];
  for (const { name, noEcho, defaultValue } of settableParameters(template)) {
    const given = own(app.parameters, name);
    const value = noEcho ? given : deployed.get(name);
    if (value === undefined && noEcho) {
      const remedy = `Pass the value that is deployed, with --parameters ${root.stackName}:${name}=VALUE.`;
      found.refusals.push({
        code: 'INVALID_INPUT',
        message: `CloudFormation hides the NoEcho parameter ${name}. ${remedy}`,
      });
      found.source.parameters[name] = UNKNOWN;
    } else if (value !== undefined && value !== defaultValue) {
      found.source.parameters[name] = value;
      if (given === undefined) leftOut.push(name);
    }
    if (given !== undefined && given !== value) found.differences.push(`the value of ${name}`);
  }
  if (leftOut.length === 0) return;
  found.warnings.push(
    `It was deployed with values for ${listed(leftOut)}. ` +
      'Pass them to later deploys too, or keep them with --previous-parameters.',
  );
}

function tagsOf({ description: { Tags = [] } }: DeployedStack): Record<string, string> {
  const tags = Tags.map(({ Key = '', Value = '' }) => [Key, Value] as const);
  return Object.fromEntries(tags.filter(([key]) => !key.startsWith('aws:')));
}

/** One stack's template with its text restored. What it finds on the way is added to `found`. */
function templateOf(stack: DeployedStack, app: Template | undefined, place: Place, found: DeployedSource): Template {
  const { stackName } = stack;
  const { environment, storage } = place;
  const original = originalOf(stack.template);
  const { characters, unconfirmed } = restoreCharacters(original, app?.body, nameRedirector(environment, storage));
  const body = withCharacters(original, characters) ?? original;
  found.characters[stackName] = characters;

  const isComparable = app !== undefined && !usesTransforms(app.body);
  const unsure =
    'CloudFormation returns a question mark for each character outside ASCII, and the app does not say what those ' +
    `in ${listed(unconfirmed)} of ${stackName} stand for.`;
  if (unconfirmed.length > 0 && isComparable) {
    found.refusals.push(blocked(`${unsure} Take the stack over with the version of the app that is deployed.`));
  } else if (unconfirmed.length > 0) {
    found.warnings.push(`${unsure} They are taken to be question marks.`);
  }
  if (isComparable) {
    const [theirs, ours] = [{ ...app, body }, app].map((one) => redirectBootstrapNames(one, environment, storage).body);
    const prefix = stack.description.ParentId ? `${stackName}:` : '';
    found.differences.push(...templateDifferences(theirs ?? {}, ours ?? {}).map((name) => prefix + name));
  } else if (app) {
    found.warnings.push(
      `${stackName} uses a transform, so the app was not compared with it. \`cdkplane diff\` does that.`,
    );
  }
  return compilable(stack, body);
}

export function deployedSource(tree: readonly DeployedStack[], app: Source, place: Place): DeployedSource {
  const [root, ...nested] = tree;
  if (!root) throw new CdkplaneError('INTERNAL_ERROR', 'There is no stack to take over.');
  const source: Source = {
    template: app.template,
    nestedTemplates: {},
    parameters: {},
    tags: tagsOf(root),
  };
  const found: DeployedSource = { source, characters: {}, differences: [], refusals: [], warnings: [] };

  const inApp = new Map(appTemplates(root.stackName, app.template, app.nestedTemplates));
  source.template = templateOf(root, app.template, place, found);
  for (const stack of nested)
    source.nestedTemplates[stack.stackName] = templateOf(stack, inApp.get(stack.stackName), place, found);
  parametersOf(root, source.template, app, found);
  found.differences.push(...differingKeys(tagsOf(root), app.tags ?? {}).map((key) => `the tag ${key}`));
  return found;
}
