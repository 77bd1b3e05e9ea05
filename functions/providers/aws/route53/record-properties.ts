import type {
  AZAffinityLocationType,
  ResourceRecordSet,
  ResourceRecordSetFailover,
  ResourceRecordSetRegion,
  RRType,
} from '@aws-sdk/client-route-53';
import * as z from 'zod';
import { canonical } from '../../../resource-types/claims/route53';
import type { LiveProperties } from '../../contract';
import type { PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { asDeclared, eachAsDeclared, sameOnce } from '../../kit/spelling';
import { choice, flag, integer, text, texts } from '../../kit/values';

export const recordProperties = {
  AliasTarget: z.object({ DNSName: text, EvaluateTargetHealth: flag.default(false), HostedZoneId: text }).optional(),
  AZAffinity: z.object({ LocationId: text, LocationType: choice<AZAffinityLocationType>() }).optional(),
  CidrRoutingConfig: z.object({ CollectionId: text, LocationName: text }).optional(),
  Comment: text.optional(),
  Failover: choice<ResourceRecordSetFailover>().optional(),
  GeoLocation: z.object({ ContinentCode: text, CountryCode: text, SubdivisionCode: text }).partial().optional(),
  GeoProximityLocation: z
    .object({
      AWSRegion: text,
      Bias: integer,
      Coordinates: z.object({ Latitude: text, Longitude: text }),
      LocalZoneGroup: text,
    })
    .partial()
    .optional(),
  HealthCheckId: text.optional(),
  HostedZoneId: text.optional(),
  HostedZoneName: text.optional(),
  MultiValueAnswer: flag.optional(),
  Name: text,
  Region: choice<ResourceRecordSetRegion>().optional(),
  ResourceRecords: texts.optional(),
  SetIdentifier: text.optional(),
  TTL: integer.optional(),
  Type: choice<RRType>(),
  Weight: integer.optional(),
};

export type DeclaredRecord = PropertiesOf<typeof recordProperties>;

export function recordOf({
  Comment,
  HostedZoneId,
  HostedZoneName,
  ResourceRecords,
  ...rest
}: DeclaredRecord): ResourceRecordSet {
  return {
    ...rest,
    ResourceRecords: ResourceRecords?.length ? ResourceRecords.map((Value) => ({ Value })) : undefined,
  };
}

const isSameName = sameOnce(canonical);

/** The case of text matters. Any other value is made of numbers and names, which Route 53 may respell. */
const HOLDS_TEXT = /^(TXT|SPF|CAA|NAPTR)$/;

/** The reverse of `recordOf`. The zone is where the record was found, so it is no property of the reply. */
export function recordAsDeclared(live: ResourceRecordSet, declared: Partial<DeclaredRecord>): LiveProperties {
  const values = live.ResourceRecords?.flatMap(({ Value }) => Value ?? []);
  return {
    ...inShapeOf(recordProperties, live),
    AliasTarget: live.AliasTarget && {
      ...live.AliasTarget,
      DNSName: asDeclared(declared.AliasTarget?.DNSName, live.AliasTarget.DNSName, isSameName),
      HostedZoneId: asDeclared(declared.AliasTarget?.HostedZoneId, live.AliasTarget.HostedZoneId),
    },
    Name: asDeclared(declared.Name, live.Name, isSameName),
    ResourceRecords: HOLDS_TEXT.test(live.Type ?? '')
      ? values
      : eachAsDeclared(declared.ResourceRecords, values, isSameName),
  };
}
