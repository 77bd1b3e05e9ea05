import type { Layer, Reply, Request } from '../gateway/request';
import { cacheKeysFor } from './cache-keys';
import type { Permission } from './permission';
import { type Role, readRole } from './roles';
import { isAllowed } from './simulation';

const MOST_CACHED_DECISIONS = 20_000;

/** A role with the decisions that have been made for it. */
class KnownRole {
  private readonly keyOf: (permission: Permission) => string;
  private readonly decisions = new Map<string, Promise<boolean>>();

  constructor(
    private readonly arn: string,
    readonly role: Role,
  ) {
    this.keyOf = cacheKeysFor(role);
  }

  allows(permission: Permission): Promise<boolean> {
    if (this.decisions.size > MOST_CACHED_DECISIONS) this.decisions.clear();
    const key = this.keyOf(permission);
    const decision = this.decisions.get(key) ?? isAllowed(this.arn, this.role, permission);
    this.decisions.set(key, decision);
    return decision;
  }
}

/** Cloud Control's handlers change roles in moto directly, and its replies name the type. */
function mayChangeRoles({ service, operation }: Request, { body }: Reply): boolean {
  if (service === 'iam') return !/^iam:(Get|List)/.test(operation);
  return service === 'cloudformation' && body.includes('AWS::IAM::');
}

/** Finds the roles of every account. Those of control planes come from their templates, and the others from moto. */
export class RoleDirectory {
  private installed: ReadonlyMap<string, KnownRole> = new Map();
  private readonly stored = new Map<string, Promise<KnownRole | undefined>>();

  constructor(private readonly motoUrl: string) {}

  install(roles: ReadonlyMap<string, Role>): void {
    this.installed = new Map([...roles].map(([arn, role]) => [arn, new KnownRole(arn, role)]));
    this.forgetStored();
  }

  forgetStored(): void {
    this.stored.clear();
  }

  /** Makes a change to a role count from the next call on. */
  readonly layer: Layer = async (request, next) => {
    const reply = await next(request);
    if (mayChangeRoles(request, reply)) this.forgetStored();
    return reply;
  };

  async find(arn: string): Promise<Role | undefined> {
    return (await this.known(arn))?.role;
  }

  /** A role that has been deleted may do nothing. */
  async allows(arn: string, permission: Permission): Promise<boolean> {
    return (await (await this.known(arn))?.allows(permission)) ?? false;
  }

  private known(arn: string): KnownRole | Promise<KnownRole | undefined> {
    const known = this.installed.get(arn) ?? this.stored.get(arn);
    if (known) return known;
    const reading = readRole(arn, this.motoUrl).then((role) => role && new KnownRole(arn, role));
    this.stored.set(arn, reading);
    return reading;
  }
}
