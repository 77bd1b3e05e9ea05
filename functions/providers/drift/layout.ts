import * as z from 'zod';
import { own } from '../../core/json';
import { isWithin, type Location } from '../../resource-types/schema/paths';
import {
  fieldShape,
  itemShape,
  pathsOf,
  type ResourceSchema,
  rootShape,
  type Shape,
  typesOf,
} from '../../resource-types/schema/resource-schema';
import type { SdkProvider } from '../contract';
import { unwrap } from '../kit/shape';

/**
 * - `fields`: an object whose keys the type defines. AWS fills in those that a template leaves out.
 * - `map`: an object whose keys a user chooses, so an extra one is someone's change.
 * - `document`: free-form JSON, which AWS keeps as it was given.
 * - `typed`: a number or a flag, however it is spelled.
 */
type Form = 'fields' | 'map' | 'document' | 'typed';

/** What a comparison must know about one place in a type's properties. */
export interface Layout {
  form: Form;
  writeOnly?: boolean;
  /** The read knows nothing of this place. */
  unhandled?: boolean;
  /** A list whose order matters. */
  ordered?: boolean;
  field(key: string): Layout;
  item(): Layout;
}

function uniform(traits: Omit<Layout, 'field' | 'item'>): Layout {
  const layout: Layout = { ...traits, field: () => layout, item: () => layout };
  return layout;
}

export const DOCUMENT = uniform({ form: 'document', ordered: true });
export const POLICY = uniform({ form: 'document' });
const UNHANDLED = uniform({ form: 'fields', unhandled: true });
const WRITE_ONLY = uniform({ form: 'fields', writeOnly: true });

/** The layout that follows from an SDK provider's schema and traits. */
export function layoutOfProvider({ schema: root, writeOnly = [], ordered = [] }: SdkProvider): Layout {
  function at(wrapped: z.core.$ZodType, path: readonly string[]): Layout {
    const schema = unwrap(wrapped);
    if (writeOnly.includes(path.join('.'))) return WRITE_ONLY;
    if (schema instanceof z.ZodCustom) return DOCUMENT;
    const isTyped = schema instanceof z.ZodNumber || schema instanceof z.ZodBoolean;
    const layout: Layout = {
      form: schema instanceof z.ZodRecord ? 'map' : isTyped ? 'typed' : 'fields',
      ordered: ordered.includes(path.join('.')),
      item: () => (schema instanceof z.ZodArray ? at(schema.element, path) : layout),
      field(key) {
        if (schema instanceof z.ZodRecord) return at(schema.valueType, path);
        if (!(schema instanceof z.ZodObject)) return layout;
        const field = own<z.core.$ZodType>(schema.shape, key);
        return field ? at(field, [...path, key]) : UNHANDLED;
      },
    };
    return layout;
  }
  return at(root, []);
}

function formOf(shape: Shape): Form {
  const types = typesOf(shape);
  if (shape.some(({ properties = {} }) => Object.keys(properties).length > 0)) return 'fields';
  if (shape.some((node) => node.patternProperties || typeof node.additionalProperties === 'object')) return 'map';
  if (types.includes('object')) return 'document';
  return types.some((type) => ['integer', 'number', 'boolean'].includes(type)) ? 'typed' : 'fields';
}

/** The layout that follows from a type's schema in the CloudFormation registry. */
export function layoutOfSchema(schema: ResourceSchema): Layout {
  const writeOnly = pathsOf(schema, 'writeOnlyProperties');
  function at(shape: Shape, path: Location): Layout {
    if (isWithin(writeOnly, path)) return WRITE_ONLY;
    const form = formOf(shape);
    if (form === 'document' && !typesOf(shape).includes('array')) return DOCUMENT;
    return {
      form,
      // The registry's default is an ordered list, but many handlers whose schema is silent do not keep the order.
      ordered: shape.some((node) => 'insertionOrder' in node && node.insertionOrder === true),
      item: () => at(itemShape(schema, shape), [...path, '*']),
      field: (key) => at(fieldShape(schema, shape, key), [...path, key]),
    };
  }
  return at(rootShape(schema), []);
}
