import * as z from 'zod';
import { isObject, type Json, type JsonObject, own } from '../../core/json';
import { UNKNOWN } from '../../core/unknown';
import { type Existing, ProvisioningError, type SdkProvider, type Traits, UNREADABLE } from '../contract';
import { operationsFrom, type Parts, type Sender } from './parts';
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
        // A read goes by the declared items. It never saw those of a list with a secret where a number belongs.
        const unseen = Object.keys(shape).filter(
          (name) => Array.isArray(own(existing.properties, name)) && !(name in resource.properties),
        );
        return live && { ...live, ...Object.fromEntries(unseen.map((name) => [name, UNREADABLE])) };
      }),
  };
}
