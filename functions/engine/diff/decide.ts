import { compact } from 'es-toolkit/array';
import { type JsonObject, same } from '../../core/json';
import { holdsUnknown } from '../../core/unknown';
import type { Layer, ResourceAddress } from '../../protocol/operation';
import { differences, dotted, holdsPath, overlaps, withPathsOf } from '../../resource-types/compare';
import type { ResourceRecord } from '../../store/state';
import type { Diagnostic } from '../model/diagnostics';
import type { Run } from '../model/run';
import { isNamedBy } from '../state/addresses';
import { isGone } from '../state/existence';
import { isUncommittedImport } from '../state/imported';
import { keepsItsName } from './name-conflict';
import { type Revision, refusalToReplace, replacingPaths } from './replacement';
import { checkProvisionable, type Route, route } from './routing';

/** The layer for a resource, and the properties to send to it. */
export interface ProviderInputs {
  route: Route;
  properties: JsonObject;
  /** The create-only paths that the live resource lacks, because they were left out. */
  createOnlyDrops: string[];
}

export type Decision = { diagnostics: Diagnostic[] } & (
  | ({ action: 'keep' } & Omit<ProviderInputs, 'route'>)
  | ({ action: 'create' } & ProviderInputs)
  | ({ action: 'update' } & ProviderInputs)
  | ({ action: 'replace'; deletesFirst: boolean; paths: string[] } & ProviderInputs)
);

/** A resource of the template, and its record if it has one. */
export type ResourceChange = Omit<Revision, 'record'> & {
  record: ResourceRecord | undefined;
  /** Its handler has refused to make the change in place. */
  notUpdatable?: boolean;
  /** The layer of the resource that it would replace, even if this run has deleted that one first. */
  formerLayer?: Layer;
};

/** The layer that an option moves the resource to, by deleting it and creating it there. */
export function recreateLayer(run: Run, address: ResourceAddress): Layer | undefined {
  if (isNamedBy(run, 'recreateViaCcApi', address)) return 'cc-api';
  return isNamedBy(run, 'recreateViaSdkProvider', address) ? 'sdk' : undefined;
}

/** `recreate` makes a resource again on its own layer. One on an SDK provider is routed by its properties. */
function layerToKeep(subject: ResourceChange, run: Run): Layer | undefined {
  return subject.formerLayer !== 'sdk' && isNamedBy(run, 'recreate', subject) ? subject.formerLayer : undefined;
}

function inputsFor(subject: ResourceChange, record: ResourceRecord | undefined, run: Run): ProviderInputs {
  const { logicalId, resource, properties, formerLayer } = subject;
  const { type } = resource;
  const forcedLayer = recreateLayer(run, subject) ?? layerToKeep(subject, run);
  const pinned = isNamedBy(run, 'pinCcApi', subject);
  const replacesFallback = formerLayer === 'cloudformation';
  const request = { logicalId, type, properties, record, replacesFallback, forcedLayer, pinned };
  const chosen = route(request, run.types, run.spec.options);
  const createOnly = run.types.get(type).replacedOn('cc-api').map(dotted);
  const isCreateOnly = (path: string): boolean => createOnly.some((fixed) => overlaps(fixed, path));
  // A dropped property that was sent earlier is still on the resource, so the record keeps it. The exception is a
  // nested one, which writing its parent property may erase.
  const lasting = chosen.dropped.filter((path) => !path.includes('.') || isCreateOnly(path));
  const sent = withPathsOf(record?.properties ?? {}, withPathsOf({}, properties, chosen.dropped), lasting);
  return {
    route: chosen,
    properties: sent,
    createOnlyDrops: chosen.dropped.filter((path) => isCreateOnly(path) && !holdsPath(sent, path)),
  };
}

function checkInputs({ logicalId, resource }: ResourceChange, inputs: ProviderInputs, run: Run): Diagnostic[] {
  const { layer, refusal } = inputs.route;
  const info = run.types.get(resource.type);
  const problems = layer === 'sdk' ? (info.provider?.problems(inputs.properties) ?? []) : [];
  const message = `Resources.${logicalId}.Properties.${problems.join('; ')}. Correct the template.`;
  return compact([
    refusal,
    checkProvisionable(info, layer, logicalId, 'Manage it outside this stack.'),
    problems.length > 0 && { code: 'INVALID_TEMPLATE', message },
  ]);
}

function createAnew(subject: ResourceChange, run: Run): ProviderInputs & Pick<Decision, 'diagnostics'> {
  const inputs = inputsFor(subject, undefined, run);
  return { ...inputs, diagnostics: checkInputs(subject, inputs, run) };
}

/** It is listed as an update, so that the diff shows what differs, and the refusal keeps that from being made. */
function refuseToReplaceImport(subject: Revision, paths: readonly string[], run: Run): Decision {
  const { logicalId, record } = subject;
  const cause =
    paths.length > 0
      ? `${paths.join(', ')} cannot be changed in place, and an import never replaces a resource. ` +
        'Make the template match the live resource'
      : 'it is to be recreated, and an import never replaces a resource. Import it first';
  const message = `${logicalId} (${record.resourceType}) cannot be imported from ${record.physicalId}: ${cause}.`;
  const diagnostics: Diagnostic[] = [{ code: 'IMPORT_FAILED', unless: 'unchanged', message }];
  return { action: 'update', ...inputsFor(subject, record, run), diagnostics };
}

function replace(subject: Revision, paths: string[], run: Run): Decision {
  if (isUncommittedImport(run, subject)) return refuseToReplaceImport(subject, paths, run);
  const inputs = createAnew(subject, run);
  if (subject.record.lostWithParent) return { action: 'replace', deletesFirst: true, paths, ...inputs };
  const request = recreateLayer(run, subject) ? 'move' : isNamedBy(run, 'recreate', subject) ? 'recreate' : undefined;
  const successor = { ...subject, properties: inputs.properties };
  // `recreate` with `replace` deletes first, for resources that cannot exist together though their names differ.
  const isAskedToDeleteFirst = request === 'move' || (request === 'recreate' && run.spec.options.replace);
  const deletesFirst = isAskedToDeleteFirst || keepsItsName(successor, inputs.route.layer, run);
  const refusal = isGone(run, subject.record)
    ? undefined
    : refusalToReplace(subject, { paths, deletesFirst, request }, run);
  if (refusal) inputs.diagnostics.push({ ...refusal, unless: request === 'recreate' ? 'gone' : 'unchanged' });
  return { action: 'replace', deletesFirst, paths, ...inputs };
}

function isUpToDate(record: ResourceRecord, properties: JsonObject, run: Run): boolean {
  if (record.attemptedProperties || holdsUnknown(properties)) return false;
  return same(run.reveal(record.properties), run.reveal(properties));
}

function revise(subject: ResourceChange & Revision, run: Run): Decision {
  const { resource, record } = subject;
  if (record.resourceType !== resource.type) return replace(subject, ['Type'], run);
  if (record.lostWithParent || recreateLayer(run, subject) || isNamedBy(run, 'recreate', subject))
    return replace(subject, [], run);
  if (subject.notUpdatable) {
    const changed = differences(record.properties, subject.properties).map(({ path }) => path[0] ?? '');
    return replace(subject, [...new Set(changed)], run);
  }

  // This comes before routing, so that a resource which does not change is never moved to the other layer.
  const mustReturn = record.provisionedBy === 'cc-api' && run.types.layerFor(record) === 'sdk';
  if (!mustReturn && isUpToDate(record, subject.properties, run)) {
    const createOnlyDrops = record.acceptedCreateOnlyDrops ?? [];
    return { action: 'keep', properties: subject.properties, createOnlyDrops, diagnostics: [] };
  }

  const inputs = inputsFor(subject, record, run);
  const { properties } = inputs;
  const { layer, returning, refusal } = inputs.route;
  const diagnostics = compact([refusal]);
  if (returning !== 'always' && isUpToDate(record, properties, run)) return { action: 'keep', ...inputs, diagnostics };

  const paths = replacingPaths({ ...subject, properties }, layer, run);
  if (paths.length === 0) return { action: 'update', ...inputs, diagnostics: checkInputs(subject, inputs, run) };
  const replacement = replace(subject, paths, run);
  return { ...replacement, diagnostics: [...diagnostics, ...replacement.diagnostics] };
}

/** Decides what one resource needs. Planning asks with the values known then, and the run with the real ones. */
export function decide(subject: ResourceChange, run: Run): Decision {
  const { record } = subject;
  return record ? revise({ ...subject, record }, run) : { action: 'create', ...createAnew(subject, run) };
}
