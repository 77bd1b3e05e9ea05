import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import { unescape as decodeUrl } from 'node:querystring';
import { isObject, tryParseJson } from '../../functions/core/json';
import { type Place, placeOf } from '../shared/account';

/** `app` is a function or state machine that a user deployed; `user` is anyone outside the cloud. */
export type CallerKind = 'function' | 'machine' | 'rule' | 'schedule' | 'app' | 'user';

export interface Caller {
  name: string;
  kind: CallerKind;
  /** The ARN of the role that limits it. Without one it may do anything. */
  role?: string;
  /** The ARN of a role that it has, whose policies are not checked. A user's function has such a role. */
  uncheckedRole?: string;
  /** Without one it is the account of its role, or else the home account. */
  account?: string;
  /** The key that it signed with. */
  accessKey?: string;
  /** STS gave it its keys. The times are in milliseconds. */
  token?: { issuedAt: number; expiresAt: number };
  /** The name of its role's session, where that is not `name`. */
  session?: string;
  executionArn?: string;
  invocation?: { id: string; kill(): Promise<void>; cutOff(until: Promise<void>): void };
  /** Its invocation counts as crashed, so nothing that it sends may arrive. */
  isCutOff?: boolean;
}

export const accountOf = ({ account, role, uncheckedRole }: Caller): string =>
  account ?? placeOf(role ?? uncheckedRole).account;

export type Protocol = 'json' | 'query' | 'ec2' | 'cbor' | 'rest-json' | 'rest-xml';

export interface HttpRequest {
  method: string;
  /** Path and query, as sent. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** `account` is the caller's, and `region` is the one that the call was sent to. */
export interface Request extends HttpRequest, Place {
  caller: Caller;
  /** IAM's prefix, such as `s3`. */
  service: string;
  /** Such as `s3:PutObject`. */
  operation: string;
  protocol: Protocol;
  query: URLSearchParams;
  /** The decoded labels of a REST path, such as `Bucket` and `Key`. */
  labels: Record<string, string>;
  /** A state machine, rule or schedule made this call, without HTTP. */
  internal?: boolean;
}

export interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Buffer | string;
}

export type Handler = (request: Request) => Promise<Reply>;

/** One step on a call's way to moto. It answers the call itself or passes it on. */
export type Layer = (request: Request, next: Handler) => Promise<Reply>;

/** The connection closes with no answer. */
export const NO_REPLY: Reply = { status: 0, headers: {}, body: '' };

export function jsonReply(value: unknown, status = 200): Reply {
  return { status, headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) };
}

/** A body of a JSON protocol, in the shape that the SDK's typings give it. */
export function jsonOf<T>({ body }: { body: Buffer | string }): T {
  return JSON.parse(body.toString() || '{}') as T;
}

const isForm = ({ protocol }: Request): boolean => protocol === 'query' || protocol === 'ec2';

/** The decoded URL and body. */
export function textOf(request: Request): string {
  const body = String(request.body);
  return `${decodeUrl(request.url)}\n${isForm(request) ? decodeUrl(body) : body}`;
}

/** The top-level strings of a form or of a JSON body. */
export function inputOf(request: Request): Record<string, string | undefined> {
  const body = String(request.body);
  const input = isForm(request) ? Object.fromEntries(new URLSearchParams(body)) : tryParseJson(body);
  const entries = Object.entries(isObject(input) ? input : {});
  return Object.fromEntries(entries.flatMap(([name, value]) => (typeof value === 'string' ? [[name, value]] : [])));
}

/** A call that one part of the cloud makes to another. */
export function internalRequest(
  caller: Caller,
  operation: string,
  body: unknown,
  { labels = {}, headers = {} }: Partial<Pick<Request, 'labels' | 'headers'>> = {},
): Request {
  const called = labels.FunctionName ?? (isObject(body) ? body.stateMachineArn : undefined);
  return {
    account: accountOf(caller),
    region: placeOf(String(called)).region,
    method: 'POST',
    url: `/${Object.values(labels).join('/')}`,
    headers,
    body: Buffer.from(JSON.stringify(body)),
    caller,
    service: operation.slice(0, operation.indexOf(':')),
    operation,
    protocol: 'json',
    query: new URLSearchParams(),
    labels,
    internal: true,
  };
}
