import { type Json, type JsonObject, own } from '../../core/json';
import type { Layer } from '../../protocol/operation';
import { differsAt } from '../../resource-types/compare';
import {
  currentNameVersion,
  generateName,
  type NameRequest,
  needsGeneratedName,
  withName,
} from '../../resource-types/names/generate';
import { hasUniqueNames, namespaceOf, namesRepeat, scopedNameOf } from '../../resource-types/names/unique';
import type { TypeFacts } from '../../resource-types/schema/facts';
import { layerOf } from '../../store/state';
import type { Run } from '../model/run';
import type { Revision } from './replacement';

/** One side of a replacement, with the name that it declares or is given. */
interface Named {
  facts: TypeFacts;
  properties: JsonObject;
  name: Json | undefined;
}

function named(request: NameRequest): Named {
  const { facts } = request;
  const generated = generateName(request)?.name;
  const properties = generated === undefined ? request.properties : withName(facts, request.properties, generated);
  return { facts, properties, name: generated ?? (facts.nameRule && own(properties, facts.nameRule.property)) };
}

function collide(old: Named, successor: Named, run: Run): boolean {
  const { facts, properties, name } = successor;
  if (hasUniqueNames(facts)) {
    const wanted = scopedNameOf(facts, properties);
    return wanted !== undefined && wanted === scopedNameOf(old.facts, old.properties);
  }
  const declared = facts.primaryIdentifier.filter((part) => own(properties, part) !== undefined);
  if (declared.some((part) => differsAt(old.properties, properties, [part]))) return false;
  if (declared.length > 0 && declared.length === facts.primaryIdentifier.length) return true;
  // Nobody knows whether this name may repeat. Creating first destroys nothing, and AWS refuses a name that is taken.
  const isSameName = name !== undefined && old.name !== undefined && !differsAt(old.name, name, []);
  return isSameName && run.spec.options.replace;
}

/** Whether a new resource on this layer would have the old one's identity, so that the two cannot exist together. */
export function keepsItsName(revision: Revision, layer: Layer, run: Run): boolean {
  const { stackName, logicalId, stackInstanceId, resource, record, properties } = revision;
  const { type } = resource;
  if (namespaceOf(type) !== namespaceOf(record.resourceType) || namesRepeat(type)) return false;
  const facts = run.types.get(type);
  if (stackInstanceId !== undefined && needsGeneratedName(facts, properties)) return false;

  const seed = { stackName, logicalId, stackInstanceId, generation: record.nameGeneration ?? 0 };
  const old = named({
    ...(record.origin ?? seed),
    generation: seed.generation,
    nameVersion: record.nameVersion,
    layer: layerOf(record),
    facts: run.types.get(record.resourceType),
    properties: run.reveal(record.properties) as JsonObject,
  });
  const nameVersion = currentNameVersion(type);
  return collide(
    old,
    named({ ...seed, nameVersion, layer, facts, properties: run.reveal(properties) as JsonObject }),
    run,
  );
}
