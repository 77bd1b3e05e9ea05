import { memoize } from 'es-toolkit/function';
import { mapValues, omit } from 'es-toolkit/object';
import { readApplication } from '../../assembly/application';
import { redirectBootstrapNames } from '../../assembly/redirect';
import { readTemplateAt } from '../../assembly/source';
import { CdkplaneError } from '../../core/errors';
import { isObject, type Json, mapStrings, own } from '../../core/json';
import { enforceLimit } from '../../core/limits';
import { NESTED_STACK } from '../../core/resource-types';
import { didYouMean } from '../../core/suggest';
import { UNKNOWN } from '../../core/unknown';
import { asParameter, nestedName, type PlannedStack, type Reads, resourceCount } from '../../engine';
import type { Cipher } from '../../secrets/cipher';
import { holdsSecret } from '../../secrets/tokens';
import type { AssetStorage, Connection } from '../../store/backend';
import { surelyExports } from '../../store/cdkd/exports';
import { stackIdOf, visibleName } from '../../store/cdkd/stack-id';
import { compileStack } from '../../template/compile';
import { literal, referencesOf } from '../../template/expression';
import type { CompileContext, CompiledResource, CompiledStack, Expression, Template } from '../../template/model';
import { declaredParameters } from '../../template/parameters';
import { at } from '../../template/refusal';
import { usesTransforms } from '../../template/structure';
import { knownValue } from './known-outputs';
import type { AccountLookups } from './lookups/account';
import type { DeploySource } from './request';
import type { StackTree } from './stack-tree';

const SIGNED_URL = /^https:.*[?&](X-Amz-)?Signature=/i;

interface Expansion extends Connection {
  source: DeploySource;
  storage: AssetStorage;
  tree: StackTree;
  lookups: AccountLookups;
  cipher(): Promise<Cipher>;
  /** Given only when CloudFormation may expand transforms. */
  transformsFor?: { executionArn: string };
}

interface Instance {
  stackName: string;
  template: Template;
  parameters: Record<string, string>;
  deferredParameters: string[];
  depth: number;
  /** The stacks of this run that are complete before this one begins. */
  after: string[];
}

/** `undefined` for what waits for a resource. */
type Known = (expression: Expression) => Json | undefined;

function withWantedAttributes({ resources, outputs }: CompiledStack): PlannedStack['resources'] {
  const wanted = new Map<string, Set<string>>();
  const expressions = [
    ...Object.values(resources).flatMap(({ properties, updatePolicy = {} }) =>
      [properties, updatePolicy].flatMap(Object.values),
    ),
    ...Object.values(outputs).map(({ value }) => value),
  ];
  for (const { logicalId, attribute } of expressions.flatMap(referencesOf)) {
    if (attribute !== undefined) wanted.set(logicalId, (wanted.get(logicalId) ?? new Set<string>()).add(attribute));
  }
  return mapValues(resources, (resource, logicalId) => ({
    ...resource,
    wantedAttributes: [...(wanted.get(logicalId) ?? [])],
  }));
}

async function nestedTemplate(
  stackName: string,
  resource: CompiledResource,
  place: string,
  known: Known,
  { backend, target, source, storage, lookups }: Expansion,
): Promise<Template> {
  const url = known(resource.properties.TemplateURL ?? null);
  const inAssembly =
    own(source.nestedTemplates, resource.assetPath ?? '') ??
    Object.entries(source.nestedTemplates).find(([key]) => typeof url === 'string' && url.endsWith(`/${key}`))?.[1];
  if (inAssembly) return inAssembly;
  if (typeof url !== 'string' || url === UNKNOWN) {
    throw new CdkplaneError(
      'INVALID_TEMPLATE',
      `${place}.TemplateURL must be an S3 URL that is known before the deploy.`,
    );
  }
  const { templates } = lookups;
  const kept = own(source.outsideTemplates?.fetched, url);
  const application = kept ? undefined : await readApplication(url, target.environment);
  if (application) {
    // The parent's record and a release hold the URL, and must not hold its signature.
    resource.properties.TemplateURL = application.origin;
    templates.processed = mapStrings(templates.processed, (text) => (text === url ? application.origin : text));
  }
  const template =
    kept ??
    application ??
    redirectBootstrapNames(await readTemplateAt({ backend, target }, url), target.environment, storage);
  templates.fetched[application?.origin ?? url] = template;
  lookups.basis.expectSame(`the template of ${stackName}`, template.body);
  return template;
}

/** A parameter whose value is known is bound now. The others wait for the parent's resources. */
async function nestedInstance(
  parent: Instance,
  logicalId: string,
  resource: CompiledResource,
  known: Known,
  expansion: Expansion,
): Promise<Instance> {
  const place = `${parent.template.origin}: Resources.${logicalId}.Properties`;
  enforceLimit('nestedStackDepth', parent.depth + 1, place);
  const stackName = nestedName({ ...parent, logicalId });
  const template = await nestedTemplate(stackName, resource, place, known, expansion);
  const declared = declaredParameters(template);
  const given: Json = resource.properties.Parameters ?? {};
  if (!isObject(given)) {
    throw new CdkplaneError('INVALID_TEMPLATE', `${place}.Parameters must be an object of names and values.`);
  }

  const instance: Instance = {
    stackName,
    template,
    parameters: {},
    deferredParameters: [],
    depth: parent.depth + 1,
    after: parent.after,
  };
  for (const [name, expression] of Object.entries(given)) {
    if (!own(declared, name)) {
      const hint = didYouMean(name, Object.keys(declared));
      throw new CdkplaneError(
        'INVALID_TEMPLATE',
        `${place}.Parameters.${name} is not a parameter of ${template.origin}.${hint}`,
      );
    }
    const data = at(`${place}.Parameters.${name}`, () => known(expression));
    const value = data === undefined ? UNKNOWN : asParameter(data);
    if (data === undefined) instance.deferredParameters.push(name);
    else instance.parameters[name] = value;
    // The parent's record holds the values that it passes, so they are encrypted there too.
    if (value !== UNKNOWN && declared[name]?.noEcho && !holdsSecret(value)) {
      given[name] = (await expansion.cipher()).encrypt(value);
    }
  }
  return instance;
}

/** An import of what an earlier nested stack exports for the first time. Any other export is read from its state. */
function comingExport(
  exportName: string,
  { after }: Instance,
  { backend, tree }: Expansion,
  stacks: ReadonlyMap<string, PlannedStack>,
  reads: Reads,
): Expression | undefined {
  if (tree.states.some((state) => surelyExports(state, exportName))) return undefined;
  for (const sourceStack of after) {
    const output = Object.values(stacks.get(sourceStack)?.outputs ?? {}).find((one) => one.exportName === exportName);
    if (!output) continue;
    const others = (reads.imports ?? []).filter((read) => read.exportName !== exportName);
    reads.imports = [...others, { sourceStack, sourceRegion: backend.region, exportName }];
    const known = knownValue(output.value, sourceStack, stacks);
    return known === undefined ? { 'Fn::ImportValue': exportName } : literal(known);
  }
  return undefined;
}

/** Each nested stack comes after those that it depends on, so that it can use what is known of their outputs. */
async function expandNested(parent: Instance, expansion: Expansion, stacks: Map<string, PlannedStack>): Promise<void> {
  const resources = stacks.get(parent.stackName)?.resources ?? {};
  const known: Known = (expression) => knownValue(expression, parent.stackName, stacks);
  /** The stacks that are complete once the resource is. */
  const completedBy = memoize(async (logicalId: string): Promise<string[]> => {
    // Yields, so that a long chain of dependencies does not fill the call stack.
    const resource = await own(resources, logicalId);
    const earlier = new Set<string>();
    for (const id of resource?.dependencies ?? []) for (const name of await completedBy(id)) earlier.add(name);
    if (resource?.type !== NESTED_STACK) return [...earlier];
    const instance = await nestedInstance(parent, logicalId, resource, known, expansion);
    const expandedBefore = stacks.size;
    await expand({ ...instance, after: [...instance.after, ...earlier] }, expansion, stacks);
    return [...earlier, ...[...stacks.keys()].slice(expandedBefore)];
  });
  for (const [logicalId, { type }] of Object.entries(resources))
    if (type === NESTED_STACK) await completedBy(logicalId);
}

async function processed(
  { stackName, template }: Instance,
  context: CompileContext,
  expansion: Expansion,
): Promise<Template> {
  const { backend, target, source, lookups, transformsFor } = expansion;
  if (!transformsFor || !usesTransforms(template.body)) return template;
  const { expandTransforms } = await import('./transforms/expand');
  const kept = own(source.outsideTemplates?.processed, stackName);
  const expanded = kept
    ? { ...template, body: kept }
    : await expandTransforms({ backend, target }, { ...transformsFor, stackName }, template, context);
  lookups.templates.processed[stackName] = expanded.body;
  // A plan encrypts the NoEcho defaults, and an application's URL is signed anew each time. Neither is a change.
  const lasting = mapStrings(omit(expanded.body, ['Parameters']), (text) => (SIGNED_URL.test(text) ? '' : text));
  lookups.basis.expectSame(`the result of the transforms of ${stackName}`, lasting);
  return expanded;
}

async function expand(instance: Instance, expansion: Expansion, stacks: Map<string, PlannedStack>): Promise<void> {
  const { target, tree, lookups, cipher } = expansion;
  const { stackName, parameters, deferredParameters } = instance;
  const state = await tree.load(stackName);
  const stackInstanceId = state ? state.stackInstanceId : lookups.basis.newInstanceId(stackName);
  const cloudFormationStackId = own(expansion.source.stackIds, stackName) ?? state?.cloudFormationStackId;
  const identity = { ...state, stackInstanceId, cloudFormationStackId };
  const reads: Reads = {};
  const context: CompileContext = {
    environment: target.environment,
    stackName: visibleName(stackName, identity),
    stackId: stackIdOf(target.environment, stackName, identity),
    parameters,
    deferredParameters,
    lookups: {
      ...lookups.recordingIn(reads),
      comingExport: (name) => comingExport(name, instance, expansion, stacks, reads),
    },
    cipher,
  };
  const compiled = await compileStack(await processed(instance, context, expansion), context);
  const resources = withWantedAttributes(compiled);
  stacks.set(stackName, { stackInstanceId, resources, outputs: compiled.outputs, numbers: compiled.numbers, ...reads });
  enforceLimit('runResources', resourceCount([...stacks.values()]), `${tree.rootName}, with its nested stacks,`);
  await expandNested(instance, expansion, stacks);
}

/** Compiles the root's template and, at every depth, those of its nested stacks. */
export async function expandStacks(expansion: Expansion): Promise<Record<string, PlannedStack>> {
  const { template, parameters } = expansion.source;
  const stacks = new Map<string, PlannedStack>();
  await expand(
    { stackName: expansion.tree.rootName, template, parameters, deferredParameters: [], depth: 0, after: [] },
    expansion,
    stacks,
  );
  return Object.fromEntries(stacks);
}
