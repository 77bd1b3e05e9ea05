import * as z from 'zod';
import { isObject, type Json, own } from '../../core/json';

// A provider's schema is the only statement of what it handles. These functions read that from the schema.

type Schema = z.core.$ZodType;

export function unwrap(schema: Schema): Schema {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return unwrap(schema.unwrap());
  if (schema instanceof z.ZodPipe) return unwrap(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  return schema;
}

function itemsOf(schema: Schema): Schema | undefined {
  if (schema instanceof z.ZodArray) return schema.element;
  return schema instanceof z.ZodRecord ? schema.valueType : undefined;
}

export function handledPaths(wrapped: Schema, path: readonly string[] = []): string[] {
  const schema = unwrap(wrapped);
  const items = itemsOf(schema);
  if (items) return handledPaths(items, path);
  if (!(schema instanceof z.ZodObject)) return [path.join('.')];
  const below = Object.entries<Schema>(schema.shape).flatMap(([name, child]) => handledPaths(child, [...path, name]));
  return below.length > 0 || path.length === 0 ? below : [path.join('.')];
}

/** Whether the field is an optional number, flag or document, for which empty text cannot be a value. */
function takesBlankAsUnset(field: Schema): boolean {
  const schema = unwrap(field);
  const isScalarOrDocument = [z.ZodNumber, z.ZodBoolean, z.ZodCustom].some((kind) => schema instanceof kind);
  return isScalarOrDocument && z.safeParse(field, undefined).success && !z.safeParse(field, '').success;
}

/** Templates write `""` for "not set", most often through a parameter that was left empty. */
export function withoutBlanks(wrapped: Schema, value: Json): Json {
  const schema = unwrap(wrapped);
  if (Array.isArray(value)) {
    return schema instanceof z.ZodArray ? value.map((item) => withoutBlanks(schema.element, item)) : value;
  }
  if (!(schema instanceof z.ZodObject) || !isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([name, item]) => {
    const field = own<Schema>(schema.shape, name);
    if (!field) return [[name, item]];
    return item === '' && takesBlankAsUnset(field) ? [] : [[name, withoutBlanks(field, item)]];
  });
  return Object.fromEntries(entries);
}

export function unhandledPaths(wrapped: Schema, value: Json, path: readonly string[] = []): string[] {
  const schema = unwrap(wrapped);
  if (typeof value !== 'object' || value === null) return [];
  const items = itemsOf(schema);
  if (items) return [...new Set(Object.values(value).flatMap((item) => unhandledPaths(items, item, path)))];
  if (!(schema instanceof z.ZodObject) || !isObject(value)) return [];
  return Object.entries(value).flatMap(([name, item]) => {
    const child = own<Schema>(schema.shape, name);
    return child ? unhandledPaths(child, item, [...path, name]) : [[...path, name].join('.')];
  });
}
