import { awsError, type Call, isRead, TaskLost, type Wire } from './drive';

const keyOf = ({ operation, input }: Call) => JSON.stringify([operation, input]);

/** Applies the fault to the first call of each operation. */
function oncePerOperation(fault: Wire): Wire {
  const seen = new Set<string>();
  return (call, send) => {
    if (seen.has(call.operation)) return send();
    seen.add(call.operation);
    return fault(call, send);
  };
}

export const throttleEachCall = () => oncePerOperation(() => Promise.reject(awsError('ThrottlingException')));

export const timeOutEachCall = () =>
  oncePerOperation(async (_call, send) => {
    await send().catch(() => undefined);
    throw Object.assign(new Error('No reply'), { name: 'TimeoutError' });
  });

/** The call with this index takes effect, and the task dies before it sees the reply. */
export function loseTaskAt(index: number): Wire {
  let count = 0;
  return async (_call, send) => {
    if (count++ !== index) return send();
    await send().catch(() => undefined);
    throw new TaskLost();
  };
}

/** Honours client tokens, which moto mostly ignores, and lists the creating calls that took effect. */
export function countCreates(): { wire: Wire; effective: string[] } {
  const replies = new Map<string, unknown>();
  const effective: string[] = [];
  const wire: Wire = async (call, send) => {
    if (call.hasToken && call.creating === 'token' && replies.has(keyOf(call))) return replies.get(keyOf(call));
    const reply = await send();
    replies.set(keyOf(call), reply);
    if (call.creating && call.creating !== 'overwrite' && !isRead(call)) effective.push(call.operation);
    return reply;
  };
  return { wire, effective };
}

export const deny: Wire = () => Promise.reject(awsError('AccessDeniedException', 'Denied', 403));
