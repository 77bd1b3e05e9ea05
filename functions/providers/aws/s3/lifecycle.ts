import type { LifecycleRule, LifecycleRuleFilter, TransitionStorageClass } from '@aws-sdk/client-s3';
import * as z from 'zod';
import { choice, flag, integer, tagList, text } from '../../kit/values';

const storageClass = choice<TransitionStorageClass>();

const rule = z.object({
  Id: text.optional(),
  Status: choice<'Enabled' | 'Disabled'>(),
  Prefix: text.optional(),
  TagFilters: tagList.optional(),
  ObjectSizeGreaterThan: integer.optional(),
  ObjectSizeLessThan: integer.optional(),
  AbortIncompleteMultipartUpload: z.object({ DaysAfterInitiation: integer }).optional(),
  ExpirationDate: text.optional(),
  ExpirationInDays: integer.optional(),
  ExpiredObjectDeleteMarker: flag.optional(),
  NoncurrentVersionExpirationInDays: integer.optional(),
  NoncurrentVersionExpiration: z
    .object({ NoncurrentDays: integer, NewerNoncurrentVersions: integer.optional() })
    .optional(),
  Transitions: z
    .array(
      z.object({ StorageClass: storageClass, TransitionDate: text.optional(), TransitionInDays: integer.optional() }),
    )
    .optional(),
  NoncurrentVersionTransitions: z
    .array(
      z.object({ StorageClass: storageClass, TransitionInDays: integer, NewerNoncurrentVersions: integer.optional() }),
    )
    .optional(),
});

type Rule = z.output<typeof rule>;

export const lifecycleConfiguration = z.object({
  Rules: z.array(rule),
  TransitionDefaultMinimumObjectSize: choice<'all_storage_classes_128K' | 'varies_by_storage_class'>().optional(),
});

/** The CDK writes dates with no zone, and S3 wants midnight UTC. */
export function utcDate(date: string | undefined): Date | undefined {
  if (date === undefined) return undefined;
  return new Date(/T[\d:.]+$/.test(date) ? `${date}Z` : date);
}

/** A filter holds one condition, or several under `And`. */
function filterOf({ Prefix, TagFilters = [], ObjectSizeGreaterThan, ObjectSizeLessThan }: Rule): LifecycleRuleFilter {
  const others = { Prefix: Prefix || undefined, ObjectSizeGreaterThan, ObjectSizeLessThan };
  const conditions = TagFilters.length + Object.values(others).filter((value) => value !== undefined).length;
  if (conditions === 0) return { Prefix: '' };
  if (conditions === 1) return { ...others, Tag: TagFilters[0] };
  return { And: { ...others, Tags: TagFilters.length > 0 ? TagFilters : undefined } };
}

function expirationOf({
  ExpirationDate,
  ExpirationInDays,
  ExpiredObjectDeleteMarker,
}: Rule): LifecycleRule['Expiration'] {
  // S3 refuses the marker's flag beside an age, even when it is false.
  const expiration = {
    Date: utcDate(ExpirationDate),
    Days: ExpirationInDays,
    ExpiredObjectDeleteMarker: ExpiredObjectDeleteMarker || undefined,
  };
  return Object.values(expiration).some((value) => value !== undefined) ? expiration : undefined;
}

export function toLifecycleRule(declared: Rule): LifecycleRule {
  const NoncurrentDays = declared.NoncurrentVersionExpirationInDays;
  return {
    ID: declared.Id,
    Status: declared.Status,
    Filter: filterOf(declared),
    Expiration: expirationOf(declared),
    AbortIncompleteMultipartUpload: declared.AbortIncompleteMultipartUpload,
    NoncurrentVersionExpiration:
      declared.NoncurrentVersionExpiration ?? (NoncurrentDays === undefined ? undefined : { NoncurrentDays }),
    Transitions: declared.Transitions?.map(({ StorageClass, TransitionDate, TransitionInDays }) => ({
      StorageClass,
      Date: utcDate(TransitionDate),
      Days: TransitionInDays,
    })),
    NoncurrentVersionTransitions: declared.NoncurrentVersionTransitions?.map(({ TransitionInDays, ...rest }) => ({
      ...rest,
      NoncurrentDays: TransitionInDays,
    })),
  };
}
