import * as z from 'zod';
import { isObject, type Json, type JsonObject, own } from '../../core/json';
import { UNKNOWN } from '../../core/unknown';
import {
  type Existing,
  type LiveProperties,
  ProvisioningError,
  type SdkProvider,
  type Traits,
  UNREADABLE,
} from '../contract';
import { operationsFrom, type Parts, type ReadResource, type Sender } from './parts';
import { handledPaths, unhandledPaths, withoutBlanks } from './shape';

/** The properties that a provider made by `defineProvider` receives. */
export type PropertiesOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

interface Definition<Shape extends z.ZodRawShape> extends Traits {
  type: string;
  /** All that the provider handles, at every depth. A resource that sets anything else goes through Cloud Control. */
  properties: Shape;
}

const isUnresolved = (value: Json | undefined): boolean =>
  typeof value === 'string' && (value === UNKNOWN || value.includes('{{resolve:'));

/** Whether the path leads to or through a value that only the deploy will supply. */
function awaitsDeploy(value: Json | undefined, [step, ...rest]: readonly PropertyKey[]): boolean {
  if (isUnresolved(value)) return true;
  if (step === undefined) return false;
  if (Array.isArray(value)) return awaitsDeploy(value[Number(step)], rest);
  return isObject(value) && awaitsDeploy(own(value, String(step)), rest);
}

const describeIssue = (issue: z.core.$ZodIssue): string => `${issue.path.join('.')}: ${issue.message}`;

/**
 * A read goes by the declared properties, and never saw one that did not parse, as with a secret where a number belongs.
 * It may then have skipped that property's call, or the items of its list.
 */
function unseen(names: string[], { properties, declared }: ReadResource<object>, live: LiveProperties): LiveProperties {
  const dropped = names.filter((name) => {
    const value = own(declared, name);
    return !(name in properties) && (Array.isArray(value) || (isObject(value) && live[name] === undefined));
  });
  return Object.fromEntries(dropped.map((name) => [name, UNREADABLE]));
}

/** Makes a provider from its parts. The schema converts the properties, and says which ones the provider handles. */
export function defineProvider<Shape extends z.ZodRawShape, Client extends Sender, Reply, Live extends Reply>(
  definition: Definition<Shape> & Parts<PropertiesOf<Shape>, Client, Reply, Live>,
): SdkProvider {
  const { properties: shape } = definition;
  const { read, readAttributes, exists, ...operations } = operationsFrom<PropertiesOf<Shape>, Client, Reply, Live>(
    definition,
  );
  const schema = z.object(shape);

  function parse(properties: JsonObject): PropertiesOf<Shape> {
    const result = schema.safeParse(withoutBlanks(schema, properties));
    if (result.success) return result.data;
    throw new ProvisioningError(`Invalid properties: ${result.error.issues.map(describeIssue).join('; ')}`);
  }

  /** Invalid recorded properties are dropped, because an odd record must not block an update or a delete. */
  function recorded(existing: Existing): Existing<Partial<PropertiesOf<Shape>>> {
    const entries = Object.entries(shape).flatMap(([name, property]) => {
      const value = own(existing.properties, name);
      const result = z.safeParse(property, value && withoutBlanks(property, value));
      return result.success && result.data !== undefined ? [[name, result.data]] : [];
    });
    return { ...existing, properties: Object.fromEntries(entries) };
  }

  return {
    ...definition,
    schema,
    handled: () => handledPaths(schema),
    unhandled: (properties) => unhandledPaths(schema, properties),
    problems: (properties) =>
      (schema.safeParse(withoutBlanks(schema, properties)).error?.issues ?? [])
        .filter(({ path }) => !awaitsDeploy(properties, path))
        .map(describeIssue),
    create: async (properties, context) => operations.create(parse(properties), context),
    update: async (existing, properties, context) => operations.update(recorded(existing), parse(properties), context),
    delete: async (existing, context) => operations.delete(recorded(existing), context),
    exists: exists && (async (existing, context) => exists(recorded(existing), context)),
    readAttributes: readAttributes && (async (existing, context) => readAttributes(recorded(existing), context)),
    read:
      read &&
      (async (existing, context) => {
        const resource = { ...recorded(existing), declared: existing.properties };
        const live = await read(resource, context);
        return live && { ...live, ...unseen(Object.keys(shape), resource, live) };
      }),
  };
}
