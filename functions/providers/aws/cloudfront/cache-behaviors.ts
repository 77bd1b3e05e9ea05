import type {
  CacheBehavior,
  DefaultCacheBehavior,
  EventType,
  ItemSelection,
  Method,
  TrustedSigners,
  ViewerProtocolPolicy,
} from '@aws-sdk/client-cloudfront';
import * as z from 'zod';
import { type LiveProperties, UNCOMPARED } from '../../contract';
import { choice, flag, integer, text, texts } from '../../kit/values';
import { counted, fromCloudFront } from './common';

const DAY_SECONDS = 86_400;
const YEAR_SECONDS = 365 * DAY_SECONDS;

const methods = z.array(choice<Method>()).default(['GET', 'HEAD']);

const declaredBehavior = z.object({
  AllowedMethods: methods,
  CachedMethods: methods,
  CachePolicyId: text.optional(),
  Compress: flag.default(false),
  DefaultTTL: integer.optional(),
  FieldLevelEncryptionId: text.default(''),
  ForwardedValues: z
    .object({
      Cookies: z.object({ Forward: choice<ItemSelection>(), WhitelistedNames: texts.optional() }).optional(),
      Headers: texts.optional(),
      QueryString: flag,
      QueryStringCacheKeys: texts.optional(),
    })
    .optional(),
  FunctionAssociations: z.array(z.object({ EventType: choice<EventType>(), FunctionARN: text })).optional(),
  GrpcConfig: z.object({ Enabled: flag }).default({ Enabled: false }),
  LambdaFunctionAssociations: z
    .array(z.object({ EventType: choice<EventType>(), IncludeBody: flag.default(false), LambdaFunctionARN: text }))
    .optional(),
  MaxTTL: integer.optional(),
  MinTTL: integer.optional(),
  OriginRequestPolicyId: text.optional(),
  RealtimeLogConfigArn: text.optional(),
  ResponseHeadersPolicyId: text.optional(),
  SmoothStreaming: flag.default(false),
  TargetOriginId: text,
  TrustedKeyGroups: texts.optional(),
  TrustedSigners: texts.optional(),
  ViewerProtocolPolicy: choice<ViewerProtocolPolicy>(),
});

type Declared = z.output<typeof declaredBehavior>;

const trusting = (items: string[] = []): TrustedSigners => ({ ...counted(items), Enabled: items.length > 0 });

/** The API refuses the older cache settings beside a cache policy, and demands all of them without one. */
function cachingOf(declared: Declared): Partial<DefaultCacheBehavior> {
  const { CachePolicyId, ForwardedValues: forwarded, MinTTL = 0 } = declared;
  if (CachePolicyId) return { CachePolicyId };
  const { DefaultTTL = Math.max(MinTTL, DAY_SECONDS), MaxTTL = Math.max(DefaultTTL, YEAR_SECONDS) } = declared;
  const { Forward = 'none', WhitelistedNames } = forwarded?.Cookies ?? {};
  const ForwardedValues = forwarded && {
    QueryString: forwarded.QueryString,
    Cookies: { Forward, WhitelistedNames: counted(WhitelistedNames) },
    Headers: counted(forwarded.Headers),
    QueryStringCacheKeys: counted(forwarded.QueryStringCacheKeys),
  };
  return { MinTTL, DefaultTTL, MaxTTL, ForwardedValues };
}

function behaviorOf(declared: Declared): DefaultCacheBehavior {
  const { AllowedMethods: allowed, CachedMethods: cached } = declared;
  const { Compress, FieldLevelEncryptionId, GrpcConfig, SmoothStreaming } = declared;
  return {
    TargetOriginId: declared.TargetOriginId,
    ViewerProtocolPolicy: declared.ViewerProtocolPolicy,
    AllowedMethods: {
      Quantity: allowed.length,
      Items: allowed,
      CachedMethods: { Quantity: cached.length, Items: cached },
    },
    Compress,
    FieldLevelEncryptionId,
    GrpcConfig,
    SmoothStreaming,
    FunctionAssociations: counted(declared.FunctionAssociations),
    LambdaFunctionAssociations: counted(declared.LambdaFunctionAssociations),
    // A template may write "" for none of these.
    OriginRequestPolicyId: declared.OriginRequestPolicyId || undefined,
    RealtimeLogConfigArn: declared.RealtimeLogConfigArn || undefined,
    ResponseHeadersPolicyId: declared.ResponseHeadersPolicyId || undefined,
    TrustedKeyGroups: trusting(declared.TrustedKeyGroups),
    TrustedSigners: trusting(declared.TrustedSigners),
    ...cachingOf(declared),
  };
}

export const defaultCacheBehavior = declaredBehavior.transform(behaviorOf);

export const cacheBehavior = declaredBehavior
  .extend({ PathPattern: text })
  .transform((declared): CacheBehavior => ({ ...behaviorOf(declared), PathPattern: declared.PathPattern }));

export function liveBehavior(live: DefaultCacheBehavior & { PathPattern?: string }): LiveProperties {
  // A cache policy takes the place of the older settings, which are then never sent.
  const unsent = { DefaultTTL: UNCOMPARED, ForwardedValues: UNCOMPARED, MaxTTL: UNCOMPARED, MinTTL: UNCOMPARED };
  return {
    ...fromCloudFront(declaredBehavior.shape, live),
    ...(live.CachePolicyId && unsent),
    CachedMethods: live.AllowedMethods?.CachedMethods?.Items,
    PathPattern: live.PathPattern,
  };
}
