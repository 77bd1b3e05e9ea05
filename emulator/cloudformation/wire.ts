import { randomUUID } from 'node:crypto';
import { AwsError, escapeXml } from '../gateway/errors';
import type { Reply } from '../gateway/request';

/** CloudFormation reports almost every mistake under this one code. */
export const validationError = (message: string): AwsError => new AwsError('ValidationError', message);

export const unsupported = (what: string): AwsError =>
  new AwsError('UnsupportedLocally', `The local cloud's CloudFormation does not support ${what}.`);

/** The form fields of a call in AWS's query protocol. */
export class Input {
  private readonly fields: URLSearchParams;

  constructor(body: Buffer) {
    this.fields = new URLSearchParams(String(body));
  }

  optional(name: string): string | undefined {
    return this.fields.get(name) ?? undefined;
  }

  /** An empty list is sent as a field with no value. */
  has(name: string): boolean {
    return [...this.fields.keys()].some((key) => key === name || key.startsWith(`${name}.`));
  }

  required(name: string): string {
    const value = this.optional(name);
    if (value) return value;
    throw validationError(`${name} must be specified.`);
  }

  texts(name: string): string[] {
    return [...this.fields].filter(([key]) => key.startsWith(`${name}.member.`)).map(([, value]) => value);
  }

  /** Reads a map, which is sent as `Name.entry.1.key` and `Name.entry.1.value`. */
  map(name: string): Record<string, string> {
    const keys = [...this.fields].filter(([field]) => field.startsWith(`${name}.entry.`) && field.endsWith('.key'));
    return Object.fromEntries(keys.map(([field, key]) => [key, this.optional(field.replace(/key$/, 'value')) ?? '']));
  }

  /** Reads a list of structures, which is sent as `Name.member.1.Field`. */
  list(name: string): Record<string, string | undefined>[] {
    const members: Record<string, string>[] = [];
    for (const [key, value] of this.fields) {
      const [list, , position, field] = key.split('.');
      const index = Number(position) - 1;
      if (list === name && field) members[index] = { ...members[index], [field]: value };
    }
    return members.filter(Boolean);
  }
}

function contentOf(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map((item) => element('member', item)).join('');
  if (typeof value !== 'object' || value === null) return escapeXml(String(value));
  return Object.entries(value)
    .map(([name, field]) => element(name, field))
    .join('');
}

const element = (name: string, value: unknown): string =>
  value === undefined ? '' : `<${name}>${contentOf(value)}</${name}>`;

export function resultReply(operation: string, result: object): Reply {
  const RequestId = randomUUID();
  return {
    status: 200,
    headers: { 'content-type': 'text/xml', 'x-amzn-requestid': RequestId },
    body: element(`${operation}Response`, { [`${operation}Result`]: result, ResponseMetadata: { RequestId } }),
  };
}
