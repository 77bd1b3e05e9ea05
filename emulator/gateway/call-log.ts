import type { CallerKind, Layer, Request } from './request';

export interface Call {
  /** A function's short name (`provision`), the name of a state machine, rule or schedule, or `user`. */
  caller: string;
  callerKind: CallerKind;
  /** The account whose credentials it was made with, and the region that it was sent to. */
  account: string;
  region: string;
  /** The ARN of the caller's role, if it has one. */
  role?: string;
  /** Such as `s3:PutObject`. */
  operation: string;
  /** `bucket/key` for S3; otherwise the first name or id that the call gives, if any. */
  resource: string;
  invocationId?: string;
  executionArn?: string;
  bytesIn: number;
  startedAt: number;
  /** These three are missing while the call is open. The status is 0 when no reply was sent. */
  endedAt?: number;
  status?: number;
  bytesOut?: number;
}

export type CallCounts = Record<string, { count: number; bytesIn: number }>;

const FIRST_NAME = /(?:Name|Arn|Id|Url|Identifier|name)(?:":\s*"|=)([^"&]+)/;
const SEARCHED_BYTES = 2_048;

export function callOf({ caller, account, region, operation, labels, body }: Request): Call {
  return {
    caller: caller.name,
    callerKind: caller.kind,
    account,
    region,
    role: caller.role ?? caller.uncheckedRole,
    operation,
    resource: Object.values(labels).join('/') || (FIRST_NAME.exec(body.toString('utf8', 0, SEARCHED_BYTES))?.[1] ?? ''),
    invocationId: caller.invocation?.id,
    executionArn: caller.executionArn,
    bytesIn: body.length,
    startedAt: Date.now(),
  };
}

export class CallLog {
  calls: Call[] = [];
  /** Only calls over HTTP are counted, because a state machine's tasks are not calls that a client made. */
  counts: CallCounts = {};

  constructor(private readonly keepsCalls: boolean) {}

  readonly layer: Layer = async (request, next) => {
    const call = callOf(request);
    if (this.keepsCalls) this.calls.push(call);
    if (!request.internal) {
      const { count = 0, bytesIn = 0 } = this.counts[call.operation] ?? {};
      this.counts[call.operation] = { count: count + 1, bytesIn: bytesIn + call.bytesIn };
    }
    const reply = await next(request);
    Object.assign(call, { endedAt: Date.now(), status: reply.status, bytesOut: Buffer.byteLength(reply.body) });
    return reply;
  };

  clear(): void {
    this.calls = [];
    this.counts = {};
  }
}
