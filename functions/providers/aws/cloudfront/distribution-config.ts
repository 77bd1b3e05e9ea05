import type {
  DistributionConfig,
  GeoRestrictionType,
  HttpVersion,
  MinimumProtocolVersion,
  PriceClass,
  SSLSupportMethod,
  ViewerCertificate,
} from '@aws-sdk/client-cloudfront';
import * as z from 'zod';
import { type LiveProperties, UNCOMPARED } from '../../contract';
import { eachAsDeclared, sameIgnoringCase } from '../../kit/spelling';
import { choice, flag, integer, text, texts } from '../../kit/values';
import { cacheBehavior, defaultCacheBehavior, liveBehavior } from './cache-behaviors';
import { counted, fromCloudFront } from './common';
import { origin, originGroups } from './origins';

// These schemas read a template's configuration and give the API's. UpdateDistribution replaces the whole of it, and
// demands many members that a create may leave out. So each one gets CloudFormation's default, which is also its reset.

export type Config = Omit<DistributionConfig, 'CallerReference'>;

const errorResponse = z
  .object({
    ErrorCachingMinTTL: integer.default(300),
    ErrorCode: integer,
    ResponseCode: integer.optional(),
    ResponsePagePath: text.default(''),
  })
  .transform(({ ResponseCode, ...rest }) => ({ ...rest, ResponseCode: ResponseCode ? String(ResponseCode) : '' }));

const certificate = z
  .object({
    AcmCertificateArn: text,
    CloudFrontDefaultCertificate: flag,
    IamCertificateId: text,
    MinimumProtocolVersion: choice<MinimumProtocolVersion>(),
    SslSupportMethod: choice<SSLSupportMethod>(),
  })
  .partial();

function certificateOf(declared: z.output<typeof certificate> = {}): ViewerCertificate {
  const { AcmCertificateArn, IamCertificateId } = declared;
  return {
    ACMCertificateArn: AcmCertificateArn || undefined,
    IAMCertificateId: IamCertificateId || undefined,
    CloudFrontDefaultCertificate: declared.CloudFrontDefaultCertificate ?? !(AcmCertificateArn || IamCertificateId),
    MinimumProtocolVersion: declared.MinimumProtocolVersion || 'TLSv1',
    SSLSupportMethod: declared.SslSupportMethod || undefined,
  };
}

export const distributionConfig = z
  .object({
    Aliases: texts.optional(),
    CacheBehaviors: z.array(cacheBehavior).optional(),
    Comment: text.default(''),
    CustomErrorResponses: z.array(errorResponse).optional(),
    DefaultCacheBehavior: defaultCacheBehavior,
    DefaultRootObject: text.default(''),
    Enabled: flag,
    HttpVersion: choice<HttpVersion>().default('http1.1'),
    IPV6Enabled: flag.default(true),
    Logging: z.object({ Bucket: text, IncludeCookies: flag, Prefix: text }).partial().optional(),
    OriginGroups: originGroups.default({ Quantity: 0 }),
    Origins: z.array(origin),
    PriceClass: choice<PriceClass>().default('PriceClass_All'),
    Restrictions: z
      .object({
        GeoRestriction: z.object({ Locations: texts.optional(), RestrictionType: choice<GeoRestrictionType>() }),
      })
      .optional(),
    ViewerCertificate: certificate.optional(),
    WebACLId: text.optional(),
  })
  .transform(({ IPV6Enabled, ...declared }): Config => {
    const { Bucket = '', IncludeCookies = false, Prefix = '' } = declared.Logging ?? {};
    const { Locations, RestrictionType = 'none' } = declared.Restrictions?.GeoRestriction ?? {};
    return {
      ...declared,
      Aliases: counted(declared.Aliases),
      CacheBehaviors: counted(declared.CacheBehaviors),
      CustomErrorResponses: counted(declared.CustomErrorResponses),
      IsIPV6Enabled: IPV6Enabled,
      Logging: { Enabled: Bucket !== '', Bucket, IncludeCookies, Prefix },
      Origins: { Quantity: declared.Origins.length, Items: declared.Origins },
      Restrictions: { GeoRestriction: { RestrictionType, ...counted(Locations) } },
      ViewerCertificate: certificateOf(declared.ViewerCertificate),
    };
  });

/** `declared` has the API's shape, as the schema gives it. */
export function liveConfig(live: DistributionConfig, declared: Config | undefined): LiveProperties {
  const { DefaultCacheBehavior: behavior, ViewerCertificate: viewer } = live;
  // CloudFront's own certificate has fixed TLS settings, whatever it is given.
  const fixed = { MinimumProtocolVersion: UNCOMPARED, SslSupportMethod: UNCOMPARED };
  const { RestrictionType, Items: Locations } = live.Restrictions?.GeoRestriction ?? {};
  return {
    ...fromCloudFront(distributionConfig.in.shape, live),
    Aliases: eachAsDeclared(declared?.Aliases?.Items, live.Aliases?.Items, sameIgnoringCase),
    CacheBehaviors: live.CacheBehaviors?.Items?.map(liveBehavior),
    DefaultCacheBehavior: behavior && liveBehavior(behavior),
    Restrictions: { GeoRestriction: { Locations, RestrictionType } },
    ViewerCertificate: {
      ...fromCloudFront(certificate.shape, viewer),
      ...(viewer?.CloudFrontDefaultCertificate && fixed),
    },
  };
}
