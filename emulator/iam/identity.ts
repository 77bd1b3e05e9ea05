import type { Request } from '../gateway/request';
import { rootOf } from '../shared/account';
import type { Permission } from './permission';

/** An administrator is the user that moto reports. */
export const principalOf = ({ caller, account }: Request): string =>
  caller.role ?? caller.uncheckedRole ?? rootOf(account).replace(/root$/, 'user/moto');

export const sessionArn = (roleArn: string, session: string): string =>
  `${roleArn.replace(/:iam:(:\d+):role.*\//, ':sts:$1:assumed-role/')}/${session}`;

export const userId = (session: string): string => `AROALOCAL:${session}`;

/** What STS and a denial call the caller. */
export function sessionArnOf(request: Request): string {
  const { role, uncheckedRole, session, name } = request.caller;
  return role || uncheckedRole ? sessionArn(principalOf(request), session ?? name) : principalOf(request);
}

/** The condition keys that any call has. */
export function contextOf({ caller: { session, name, token }, region }: Request): Permission['context'] {
  return {
    'aws:RequestedRegion': region,
    'aws:userid': userId(session ?? name),
    ...(token && { 'aws:TokenIssueTime': new Date(token.issuedAt).toISOString() }),
  };
}
