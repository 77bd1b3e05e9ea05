import { chunk } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { isObject, type JsonObject, own } from '../../../core/json';
import { holdsUnknown } from '../../../core/unknown';
import { asParameter, nestedName, type Run, scopeOf, stateOf } from '../../../engine';
import { parentAddress } from '../../../store/keys';
import type { ExportPlan, ExportStep } from './model';
import type { Inline } from './references';
import type { Transfer } from './resources';
import { type Submission, withSecretsAsParameters } from './secrets';
import { givenToNested } from './source';
import { emptyTemplate, retainingAll, withDefinitions, withImports } from './templates';

const IMPORTS_IN_A_CHANGE_SET = 200;

interface Stacks {
  run: Run;
  /** By our name for its stack. */
  templates: ReadonlyMap<string, JsonObject>;
  transfers: readonly Transfer[];
  /** Notes a template for upload, and says where it will be. */
  store(template: JsonObject): { key: string; url: string };
}

/** What a parent's template says of a nested stack that has this template. */
interface Nested {
  url: string;
  /** The secrets of the nested template, which its parent now has to pass. */
  secrets: Record<string, string>;
}

function parametersOf(run: Run, stackName: string): Record<string, string> {
  if (!parentAddress(stackName)) return { ...run.spec.parameters?.defaults, ...run.spec.parameters?.given };
  const { Parameters } = givenToNested(run, stackName);
  return mapValues(isObject(Parameters) ? Parameters : {}, asParameter);
}

/** A nested stack has its parent's tags too. */
function tagsOf(run: Run, stackName: string): Record<string, string> {
  const list = [givenToNested(run, stackName).Tags ?? []].flat().filter(isObject);
  return { ...run.spec.tags, ...Object.fromEntries(list.map(({ Key, Value = '' }) => [Key, String(Value)])) };
}

function recordedValues(run: Run, stackName: string): Inline {
  const scope = scopeOf(run, stackName, []);
  return ({ logicalId, attribute }) => {
    // The reference is in a branch that is not taken, or the deploy would have failed.
    if (!own(stateOf(run, stackName)?.resources, logicalId)) return '';
    const value = attribute === undefined ? scope.ref(logicalId) : scope.attribute(logicalId, attribute);
    return holdsUnknown(value) ? '' : value;
  };
}

/** `tags` are given for an import, which checks them against those that the nested stack has. */
function pointedAt(definition: JsonObject, { url, secrets }: Nested, tags?: Record<string, string>): JsonObject {
  const properties = isObject(definition.Properties) ? definition.Properties : {};
  const Parameters = { ...secrets, ...(isObject(properties.Parameters) ? properties.Parameters : {}) };
  const Tags = Object.entries(tags ?? {}).map(([Key, Value]) => ({ Key, Value }));
  const added = { ...(Object.keys(Parameters).length > 0 && { Parameters }), ...(Tags.length > 0 && { Tags }) };
  return { ...definition, Properties: { ...properties, ...added, TemplateURL: url } };
}

/**
 * Each nested stack becomes a stack of its own first, and the root then imports it. A stack is created empty, imports
 * what it can, and gets the rest and its outputs in an update.
 */
export function stepsOf({ run, templates, transfers, store }: Stacks): Pick<ExportPlan, 'steps' | 'last'> {
  const rootName = run.spec.stackName;
  const isNested = (address: Transfer): boolean => templates.has(nestedName(address));

  function stepOf(stackName: string, action: ExportStep['action'], body: JsonObject, moved: Transfer[]): ExportStep {
    const submission: Submission = { template: body, parameters: parametersOf(run, stackName) };
    const { template, parameters } = withSecretsAsParameters(submission);
    const imported = action === 'import' ? moved : [];
    return {
      stackName,
      action,
      templateKey: store(template).key,
      parameters,
      tags: tagsOf(run, stackName),
      imports: imported.flatMap(({ logicalId, record, identifier }) =>
        identifier ? { logicalId, type: record.resourceType, identifier } : [],
      ),
      nested: Object.fromEntries(imported.filter(isNested).map((one) => [one.logicalId, nestedName(one)])),
      adds: moved.map(({ logicalId }) => logicalId),
    };
  }

  /** `edit` is applied to the templates of its nested stacks too. */
  function whole(stackName: string, edit: (template: JsonObject) => JsonObject, withTags = false): JsonObject {
    return withDefinitions(edit(templates.get(stackName) ?? {}), (definition, logicalId) => {
      const child = nestedName({ stackName, logicalId });
      if (!templates.has(child)) return definition;
      const { template, parameters } = withSecretsAsParameters({ template: whole(child, edit), parameters: {} });
      const nested = { url: store(template).url, secrets: parameters };
      return pointedAt(definition, nested, withTags ? tagsOf(run, child) : undefined);
    });
  }

  function stepsFor(stackName: string): ExportStep[] {
    const held = transfers.filter((transfer) => transfer.stackName === stackName);
    const importing = whole(stackName, retainingAll, true);
    let template = emptyTemplate(importing);
    const steps = [stepOf(stackName, 'create', template, [])];
    const imported = held.filter(({ action }) => action === 'IMPORT');
    for (const batch of chunk(imported, IMPORTS_IN_A_CHANGE_SET)) {
      const ids = batch.map(({ logicalId }) => logicalId);
      template = withImports(template, importing, ids, recordedValues(run, stackName));
      steps.push(stepOf(stackName, 'import', template, batch));
    }
    return [...steps, stepOf(stackName, 'update', whole(stackName, retainingAll), held)];
  }

  // The nested stacks are in the order of their dependencies, so one finds the exports of another.
  const order = [...[...templates.keys()].filter((name) => name !== rootName), rootName];
  const asWritten = whole(rootName, (template) => template);
  return { steps: order.flatMap(stepsFor), last: stepOf(rootName, 'update', asWritten, []) };
}
