import { resultReply } from '../cloudformation/wire';
import { AwsError } from '../gateway/errors';
import type { AccessKeys } from '../gateway/identify';
import { inputOf, type Layer, type Reply, type Request } from '../gateway/request';
import { ENVIRONMENT, placeOf } from '../shared/account';
import { accessDenied } from './authorizer';
import type { RoleDirectory } from './directory';
import { contextOf, principalOf, sessionArn, sessionArnOf, userId } from './identity';
import type { Permission } from './permission';
import type { Role } from './roles';
import { type Guarded, isAdmitted } from './simulation';

const DEFAULT_SECONDS = 3_600;
const TARGET_ROLE = /-target(-read|-assets)?$/;
const EVERYTHING = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] };

function expired({ service, protocol }: Request): AwsError {
  const message = 'The security token included in the request is expired';
  if (service === 's3') return new AwsError('ExpiredToken', 'The provided token has expired.');
  if (protocol === 'ec2') return new AwsError('RequestExpired', 'Request has expired.');
  if (protocol === 'query' || protocol === 'rest-xml') return new AwsError('ExpiredToken', message, 403);
  return new AwsError('ExpiredTokenException', message, protocol === 'json' ? 400 : 403);
}

/** Gives out sessions of roles, and ends them. moto's STS would give anyone any role, even one that does not exist. */
export class Sts {
  /** The longest life of the sessions that begin from now on. */
  sessionSeconds = Number.POSITIVE_INFINITY;

  constructor(
    private readonly keys: AccessKeys,
    private readonly roles: RoleDirectory,
    private readonly checksPolicies: boolean,
  ) {}

  readonly layer: Layer = async (request, next) => {
    const { caller, operation, account } = request;
    if (caller.token && caller.token.expiresAt <= Date.now()) throw expired(request);
    if (operation === 'sts:AssumeRole') return this.assumeRole(request);
    if (operation !== 'sts:GetCallerIdentity' || !(caller.role ?? caller.uncheckedRole)) return next(request);
    const identity = { Account: account, Arn: sessionArnOf(request), UserId: userId(caller.session ?? caller.name) };
    return resultReply('GetCallerIdentity', identity);
  };

  /** Whether the caller's policies and the resource's own let the caller do this. */
  async admits(request: Request, permission: Permission, resource: Guarded): Promise<boolean> {
    const principal = principalOf(request);
    const own = request.caller.role || request.caller.uncheckedRole ? await this.roles.find(principal) : undefined;
    const isLimited = this.checksPolicies && request.caller.role;
    const role: Role = isLimited ? (own ?? { policies: [] }) : { policies: [EVERYTHING], tags: own?.tags };
    const context = { ...contextOf(request), ...permission.context };
    return isAdmitted(principal, role, { ...permission, context }, resource);
  }

  private async assumeRole(request: Request): Promise<Reply> {
    const { RoleArn = '', RoleSessionName = '', DurationSeconds = DEFAULT_SECONDS, ExternalId } = inputOf(request);
    const { caller } = request;
    const { account } = placeOf(RoleArn);
    const context = { 'sts:RoleSessionName': RoleSessionName, ...(ExternalId && { 'sts:ExternalId': ExternalId }) };
    const permission = { action: 'sts:AssumeRole', resource: RoleArn, context };
    const role = await this.roles.find(RoleArn);
    // On AWS the owner of a target has credentials of their own. Here they look into it through this role.
    const isOwner =
      !(caller.role ?? caller.uncheckedRole) && request.account === ENVIRONMENT.account && RoleArn.endsWith('-target');
    if (!role || !(isOwner || (await this.admits(request, permission, { owner: account, policy: role.trust })))) {
      throw accessDenied(request, permission);
    }

    const issuedAt = Date.now();
    const expiresAt = issuedAt + Math.min(Number(DurationSeconds), this.sessionSeconds) * 1_000;
    // The gateway works out the resource of only those calls that a control plane makes, so it checks only such roles.
    const isChecked = caller.role !== undefined || TARGET_ROLE.test(RoleArn);
    const AccessKeyId = this.keys.issueSession(caller.accessKey ?? '', {
      account,
      role: isChecked ? RoleArn : undefined,
      uncheckedRole: isChecked ? undefined : RoleArn,
      session: RoleSessionName,
      token: { issuedAt, expiresAt },
    });
    return resultReply('AssumeRole', {
      Credentials: { AccessKeyId, SecretAccessKey: 'local', SessionToken: 'local', Expiration: new Date(expiresAt) },
      AssumedRoleUser: { Arn: sessionArn(RoleArn, RoleSessionName), AssumedRoleId: userId(RoleSessionName) },
    });
  }
}
