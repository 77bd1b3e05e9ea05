import { arnOf } from '../../functions/core/environment';
import { inputOf, jsonOf, type Request } from '../gateway/request';
import { ENVIRONMENT } from '../shared/account';
import type { Permission } from './permission';
import { s3Permissions } from './s3-permissions';

/** For each JSON service: the fields that name a resource, and the prefix of the name in its ARN. */
const NAMED_BY: Record<string, { fields: string[]; prefix: string }> = {
  ecr: { fields: ['repositoryName', 'repositoryNames'], prefix: 'repository/' },
  ssm: { fields: ['Name', 'Names', 'Path'], prefix: 'parameter/' },
  states: { fields: ['stateMachineArn', 'executionArn'], prefix: '' },
};
const KEY_ID_LENGTH = 36;

function asArn({ account, region, service }: Request, prefix: string, name: string | undefined): string {
  if (!name) return '*';
  return name.startsWith('arn:')
    ? name
    : arnOf({ ...ENVIRONMENT, account, region }, service, prefix + name.replace(/^\//, ''));
}

function kmsPermission(request: Request, aliases: ReadonlyMap<string, string>): Permission {
  type Input = { KeyId?: string; CiphertextBlob?: string; EncryptionContext?: Record<string, string> };
  const { KeyId, CiphertextBlob = '', EncryptionContext = {} } = jsonOf<Input>(request);
  // moto's ciphertext begins with the id of its key.
  const key = KeyId ?? Buffer.from(CiphertextBlob, 'base64').toString('latin1', 0, KEY_ID_LENGTH);
  const pairs = Object.entries(EncryptionContext).map(([name, value]) => [`kms:EncryptionContext:${name}`, value]);
  const context = { ...Object.fromEntries(pairs), 'kms:EncryptionContextKeys': Object.keys(EncryptionContext) };
  return { action: request.operation, resource: asArn(request, 'key/', aliases.get(key) ?? key), context };
}

function eventPermissions(request: Request): Permission[] {
  const { Entries = [] } = jsonOf<{ Entries?: { EventBusName?: string; Source?: string }[] }>(request);
  return Entries.map(({ EventBusName = 'default', Source = '' }) => ({
    action: request.operation,
    resource: asArn(request, 'event-bus/', EventBusName),
    context: { 'events:source': Source },
  }));
}

/** The permissions that AWS checks for a call. `aliases` gives the key that each KMS alias stands for. */
export function permissionsOf(request: Request, aliases: ReadonlyMap<string, string>): Permission[] {
  const { service, operation, labels, method } = request;
  // Whether a role may be assumed depends on its trust policy too, so STS decides that.
  if (operation === 'sts:GetCallerIdentity' || operation === 'sts:AssumeRole') return [];
  if (service === 's3') return s3Permissions(request);
  if (service === 'kms') return [kmsPermission(request, aliases)];
  if (operation === 'events:PutEvents') return eventPermissions(request);
  if (service === 'cloudformation') {
    const { StackName } = inputOf(request);
    // A stack's ARN ends with an id, which a call that gives only the name does not have.
    const stack = StackName && (StackName.startsWith('arn:') ? StackName : `${StackName}/*`);
    return [{ action: operation, resource: asArn(request, 'stack/', stack) }];
  }
  if (service === 'apigateway') return [{ action: `apigateway:${method}`, resource: '*' }];
  if (service === 'lambda') {
    const action = operation.replace(/:Invoke$/, ':InvokeFunction');
    return [{ action, resource: asArn(request, 'function:', labels.FunctionName) }];
  }
  const { fields = [], prefix = '' } = NAMED_BY[service] ?? {};
  const input = fields.length > 0 ? jsonOf<Record<string, string | string[]>>(request) : {};
  const names = fields.flatMap((field) => input[field] ?? []);
  return (names.length > 0 ? names : [undefined]).map((name) => ({
    action: operation,
    resource: asArn(request, prefix, name),
  }));
}
