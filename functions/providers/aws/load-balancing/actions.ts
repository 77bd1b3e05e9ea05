import type {
  Action,
  ActionTypeEnum,
  AuthenticateCognitoActionConditionalBehaviorEnum,
  RedirectActionStatusCodeEnum,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import * as z from 'zod';
import { type LiveProperties, UNCOMPARED } from '../../contract';
import { choice, flag, integer, text, textMap } from '../../kit/values';

const session = {
  AuthenticationRequestExtraParams: textMap.optional(),
  OnUnauthenticatedRequest: choice<AuthenticateCognitoActionConditionalBehaviorEnum>().optional(),
  Scope: text.optional(),
  SessionCookieName: text.optional(),
  SessionTimeout: integer.optional(),
};

const cognito = z.object({ ...session, UserPoolArn: text, UserPoolClientId: text, UserPoolDomain: text });

const openId = z.object({
  ...session,
  AuthorizationEndpoint: text,
  ClientId: text,
  ClientSecret: text.optional(),
  Issuer: text,
  TokenEndpoint: text,
  UseExistingClientSecret: flag.optional(),
  UserInfoEndpoint: text,
});

const fixedResponse = z.object({ ContentType: text.optional(), MessageBody: text.optional(), StatusCode: text });

const forward = z.object({
  TargetGroups: z.array(z.object({ TargetGroupArn: text, Weight: integer }).partial()).optional(),
  TargetGroupStickinessConfig: z.object({ DurationSeconds: integer, Enabled: flag }).partial().optional(),
});

const redirect = z
  .object({ Host: text, Path: text, Port: text, Protocol: text, Query: text })
  .partial()
  .extend({ StatusCode: choice<RedirectActionStatusCodeEnum>() });

/** What a listener does with a request. A template spells it as the API does. */
export const action = z.object({
  AuthenticateCognitoConfig: cognito.optional(),
  AuthenticateOidcConfig: openId.optional(),
  FixedResponseConfig: fixedResponse.optional(),
  ForwardConfig: forward.optional(),
  Order: integer.optional(),
  RedirectConfig: redirect.optional(),
  TargetGroupArn: text.optional(),
  Type: choice<ActionTypeEnum>(),
});

export function liveAction(live: Action): LiveProperties {
  const { ForwardConfig: forwarding } = live;
  const { Enabled, DurationSeconds } = forwarding?.TargetGroupStickinessConfig ?? {};
  return {
    ...live,
    ForwardConfig: forwarding && {
      ...forwarding,
      // The service drops the duration while stickiness is off.
      TargetGroupStickinessConfig: { Enabled, DurationSeconds: DurationSeconds ?? UNCOMPARED },
    },
  };
}
