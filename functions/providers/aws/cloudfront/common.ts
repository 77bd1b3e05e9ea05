import type * as z from 'zod';
import type { LiveProperties, ProviderContext } from '../../contract';
import { inShapeOf } from '../../kit/from-api';
import { retryOn } from '../../kit/refusals';

const STALE_ETAG = /^(PreconditionFailed|InvalidIfMatchVersion)\b/;
const STALE_ETAG_SECONDS = 120;

/** A change must name the ETag that it read. If another change came in between, a later task reads the new one. */
export function retryOnStaleETag<T>(context: ProviderContext, readAndChange: Promise<T>): Promise<T> {
  return retryOn(context, STALE_ETAG, STALE_ETAG_SECONDS, readAndChange);
}

/** CloudFront's API gives every list its length. */
export function counted<Item>(items: Item[] = []): { Quantity: number; Items?: Item[] } {
  return { Quantity: items.length, Items: items.length > 0 ? items : undefined };
}

/** Gives a part of a distribution's configuration the shape that it has in a template. */
export const fromCloudFront = (shape: z.ZodRawShape, live: object | undefined): LiveProperties =>
  inShapeOf(shape, live, {
    renamed: { IPV6Enabled: 'IsIPV6Enabled', OriginCustomHeaders: 'CustomHeaders' },
    itemsOf: ({ Items = [] }: { Items?: unknown[] }) => Items,
  });
