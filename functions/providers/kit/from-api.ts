import * as z from 'zod';
import { isObject, own } from '../../core/json';
import type { LiveProperties } from '../contract';
import { unwrap } from './shape';

interface Exceptions {
  /** By the template's name: the API's name, where the two differ in more than case. */
  renamed?: Readonly<Record<string, string>>;
  /** Gives the items of a list that the API does not spell as an array. */
  itemsOf?(list: object): unknown[];
}

function shaped(wrapped: z.core.$ZodType, value: unknown, exceptions: Exceptions): unknown {
  const schema = unwrap(wrapped);
  if (typeof value !== 'object' || value === null) return value;
  if (schema instanceof z.ZodObject) return inShapeOf(schema.shape, value, exceptions);
  if (!(schema instanceof z.ZodArray)) return value;
  const items = isObject(value) ? exceptions.itemsOf?.(value) : (value as unknown[]);
  return items?.map((item) => shaped(schema.element, item, exceptions));
}

/** Picks a provider's properties from AWS's reply, at every depth and whatever the case of the API's names. */
export function inShapeOf(shape: z.ZodRawShape, reply: object = {}, exceptions: Exceptions = {}): LiveProperties {
  const fields = new Map(Object.entries(reply).map(([name, value]) => [name.toLowerCase(), value]));
  const entries = Object.entries(shape).map(([name, schema]) => {
    const value = fields.get((own(exceptions.renamed, name) ?? name).toLowerCase());
    return [name, shaped(schema, value, exceptions)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
