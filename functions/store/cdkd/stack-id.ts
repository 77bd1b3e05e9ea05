import { createHash } from 'node:crypto';
import { arnOf, type Environment } from '../../core/environment';
import { NESTED_SEPARATOR } from '../keys';
import type { StackState } from '../state';

// Templates build names from `AWS::StackId` and `AWS::StackName`, so a stack keeps the values that it was made with.

/** From this version on, an instance id is cdkd's own. Our stacks have one in an earlier version. */
const FIRST_INSTANCE_VERSION = 13;

type Instance = Partial<Pick<StackState, 'version' | 'stackInstanceId' | 'cloudFormationStackId'>> &
  Record<string, unknown>;

export const hasCdkdInstanceId = ({ version = 0, stackInstanceId }: Instance): boolean =>
  stackInstanceId !== undefined && version >= FIRST_INSTANCE_VERSION;

const ownInstanceId = (stack: Instance): string | undefined =>
  hasCdkdInstanceId(stack) ? undefined : stack.stackInstanceId;

function derivedUuid(instanceId: string): string {
  const bytes = createHash('sha256').update(`AWS::StackId\0${instanceId}`).digest().subarray(0, 16);
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x40, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** The value of `AWS::StackName`. Most services refuse a `~` in a name, so our nested stacks do not show theirs. */
export function visibleName(stackName: string, stack: Instance = {}): string {
  const inCloudFormation = stack.cloudFormationStackId?.split('/')[1];
  if (inCloudFormation) return inCloudFormation;
  return ownInstanceId(stack) ? stackName.replaceAll(NESTED_SEPARATOR, '-') : stackName;
}

/** The value of `AWS::StackId`. Templates split it, so that of our stacks ends in a UUID. */
export function stackIdOf(environment: Environment, stackName: string, stack: Instance = {}): string {
  const { signalReceiverStackId, stackIdFromInstance, stackInstanceId } = stack;
  if (stack.cloudFormationStackId) return stack.cloudFormationStackId;
  if (typeof signalReceiverStackId === 'string') return signalReceiverStackId;
  const end = stackIdFromInstance && stackInstanceId ? derivedUuid(stackInstanceId) : (ownInstanceId(stack) ?? 'cdkd');
  return arnOf(environment, 'cloudformation', `stack/${visibleName(stackName, stack)}/${end}`);
}
