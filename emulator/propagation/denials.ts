import type { Layer } from '../gateway/request';
import { accessDenied } from '../iam/authorizer';
import { permissionsOf } from '../iam/required-permissions';
import type { Changes } from './changes';

/**
 * Denies a deployed function the actions that its role was granted too recently. As on AWS, the execution environment
 * keeps what it saw, so a function that was denied stays denied until it is updated.
 */
export function denials(changes: Changes): Layer {
  const deniedAt = new Map<string, number>();
  return async (request, next) => {
    const { caller } = request;
    const deployed = caller.kind === 'app' ? changes.functionNamed(caller.name) : undefined;
    if (!deployed) return next(request);
    const earlier = deniedAt.get(caller.name) ?? 0;
    const seenAt = earlier >= deployed.updatedAt ? earlier : Date.now();
    const pending = permissionsOf(request, new Map()).find(({ action }) =>
      changes.isPending(deployed.role, action, seenAt),
    );
    if (!pending) return next(request);
    deniedAt.set(caller.name, seenAt);
    const role = `arn:aws:iam::${request.account}:role/${deployed.role}`;
    throw accessDenied({ ...request, caller: { ...caller, role } }, pending);
  };
}
