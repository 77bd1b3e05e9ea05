import { AwsError, escapeXml } from '../gateway/errors';
import type { Handler, Layer, Reply, Request } from '../gateway/request';
import type { RoleDirectory } from './directory';
import { contextOf, sessionArnOf } from './identity';
import type { Permission } from './permission';
import { permissionsOf } from './required-permissions';
import { deletions, s3Permission } from './s3-permissions';

export interface Denial {
  caller: string;
  operation: string;
  action: string;
  resource: string;
}

function denialMessage(request: Request, { action, resource }: Permission): string {
  return `User: ${sessionArnOf(request)} is not authorized to perform: ${action} on resource: ${resource}`;
}

export function accessDenied(request: Request, permission: Permission): AwsError {
  const { protocol } = request;
  const message = denialMessage(request, permission);
  if (protocol === 'ec2') return new AwsError('UnauthorizedOperation', message, 403);
  if (protocol === 'query' || protocol === 'rest-xml') return new AwsError('AccessDenied', message, 403);
  return new AwsError('AccessDeniedException', message, protocol === 'json' ? 400 : 403);
}

/** Checks each call that carries a role against that role's policies, which moto does not. */
export class Authorizer {
  denials: Denial[] = [];
  /** The key that each KMS alias stands for. */
  aliases: ReadonlyMap<string, string> = new Map();

  constructor(private readonly roles: RoleDirectory) {}

  readonly layer: Layer = async (request, next) => {
    if (!request.caller.role) return next(request);
    if (request.operation === 's3:DeleteObjects') return this.deleteAllowedKeys(request, next);
    for (const permission of permissionsOf(request, this.aliases)) await this.require(request, permission);
    const reply = await next(request);
    // Only those who may list a bucket learn that a key is missing from it.
    if (
      reply.status === 404 &&
      /^s3:(Get|Head)Object$/.test(request.operation) &&
      !reply.body.includes('NoSuchBucket')
    ) {
      await this.require(request, s3Permission('ListBucket', request.labels.Bucket ?? ''));
    }
    return reply;
  };

  private async require(request: Request, permission: Permission): Promise<void> {
    if (!(await this.allows(request, permission))) throw accessDenied(request, permission);
  }

  private async allows(request: Request, permission: Permission): Promise<boolean> {
    const { caller, operation } = request;
    const context = { ...contextOf(request), ...permission.context };
    const allowed = await this.roles.allows(caller.role ?? '', { ...permission, context });
    if (!allowed)
      this.denials.push({ caller: caller.name, operation, action: permission.action, resource: permission.resource });
    return allowed;
  }

  /** S3 checks each key separately, and reports the refused ones inside a successful reply. */
  private async deleteAllowedKeys(request: Request, next: Handler): Promise<Reply> {
    const all = deletions(request);
    const allowed = await Promise.all(all.map(({ permission }) => this.allows(request, permission)));
    const refused = all.filter((_, index) => !allowed[index]);
    if (refused.length === 0) return next(request);
    const rest = refused.reduce((body, { element }) => body.replace(element, ''), String(request.body));
    const reply: Reply =
      refused.length < all.length
        ? await next({ ...request, body: Buffer.from(rest) })
        : { status: 200, headers: { 'content-type': 'application/xml' }, body: '<DeleteResult/>' };
    const errors = refused.map(({ element, permission }) => {
      const reason = `<Code>AccessDenied</Code><Message>${escapeXml(denialMessage(request, permission))}</Message>`;
      return `<Error>${element.replace(/<\/?Object>/g, '')}${reason}</Error>`;
    });
    const opened = String(reply.body).replace(/(<DeleteResult[^>]*)\/>/, '$1></DeleteResult>');
    return { ...reply, body: opened.replace('</DeleteResult>', (end) => errors.join('') + end) };
  }
}
