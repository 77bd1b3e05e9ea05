import { own } from '../../functions/core/json';
import { accountOfKey, ENVIRONMENT } from '../shared/account';
import { accountOf, type Caller, type HttpRequest, type Protocol, type Request } from './request';
import type { RestRoutes } from './rest-routes';

const IAM_PREFIXES: Record<string, string> = {
  monitoring: 'cloudwatch',
  cloudcontrolapi: 'cloudformation',
  tagging: 'tag',
};
const XML_SERVICES = ['s3', 'route53', 'cloudfront'];
const CREDENTIAL = /([^/=\s]+)\/\d{8}\/([\w-]*)\/([\w-]+)\/aws4_request/;

/** What a caller becomes by assuming a role. */
export type Session = Pick<Caller, 'role' | 'uncheckedRole' | 'account' | 'session' | 'token'>;

/** Each sandbox signs with an access key of its own, which is how a call is traced to its invocation. */
export class AccessKeys {
  private readonly callers = new Map<string, () => Caller>();

  /** The caller is read again on each call, so its owner keeps `invocation` up to date in place. */
  issue(caller: Caller): string {
    return this.add(() => caller);
  }

  /** The session's calls are still traced to whoever holds the key that began it. */
  issueSession(holderKey: string, session: Session): string {
    return this.add(() => ({ ...this.callerOf(holderKey), ...session }));
  }

  callerOf(key: string): Caller {
    return this.callers.get(key)?.() ?? { name: 'user', kind: 'user', account: accountOfKey(key) };
  }

  private add(caller: () => Caller): string {
    const key = `LOCAL${String(this.callers.size).padStart(15, '0')}`;
    this.callers.set(key, caller);
    return key;
  }
}

/** Every protocol except REST names the operation in the request. */
function remoteProcedure(
  { headers, body }: HttpRequest,
  path: string,
  service: string,
): [Protocol, string] | undefined {
  const target = headers['x-amz-target'];
  if (typeof target === 'string') return ['json', target.slice(target.lastIndexOf('.') + 1)];
  if (headers['smithy-protocol']) return ['cbor', path.slice(path.lastIndexOf('/') + 1)];
  const isForm = service !== 's3' && headers['content-type']?.startsWith('application/x-www-form-urlencoded');
  const action = isForm && /(?:^|&)Action=(\w+)/.exec(body.toString('latin1'))?.[1];
  return action ? [service === 'ec2' ? 'ec2' : 'query', action] : undefined;
}

/** Against `localhost` the SDKs put the bucket in the host name. */
function inPathStyle(http: HttpRequest): HttpRequest {
  const [, bucket, host] = /^(.+)\.(localhost(?::\d+)?)$/.exec(http.headers.host ?? '') ?? [];
  return bucket ? { ...http, url: `/${bucket}${http.url}`, headers: { ...http.headers, host } } : http;
}

/** Works out who is calling which operation. Signatures are read, never verified. */
export function identify(received: HttpRequest, keys: AccessKeys, routes: RestRoutes): Request {
  const http = inPathStyle(received);
  const [path = ''] = http.url.split('?', 1);
  const query = new URLSearchParams(http.url.slice(path.length));
  const { authorization } = http.headers;
  const [, key = '', region, signingName = 's3'] =
    CREDENTIAL.exec(authorization ?? query.get('X-Amz-Credential') ?? '') ?? [];
  const signer = keys.callerOf(key);
  // A presigned URL carries its signer's permissions, but someone else is making the call.
  const caller: Caller =
    authorization || !signer.role
      ? { ...signer, accessKey: key }
      : { name: 'presigned', kind: 'app', role: signer.role, token: signer.token };
  const service = own(IAM_PREFIXES, signingName) ?? signingName;
  const place = { account: accountOf(caller), region: region || ENVIRONMENT.region };
  const headers = { ...http.headers, 'x-moto-account-id': place.account };
  const known = { ...http, ...place, headers, caller, service, query };

  const [protocol, procedure] = remoteProcedure(http, path, service) ?? [];
  if (protocol) return { ...known, protocol, operation: `${service}:${procedure}`, labels: {} };
  const { name, labels } = routes.match(signingName, http, path, query);
  return {
    ...known,
    protocol: XML_SERVICES.includes(service) ? 'rest-xml' : 'rest-json',
    operation: `${service}:${name}`,
    labels,
  };
}
