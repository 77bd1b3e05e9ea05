export type { ApprovalRule } from '../functions/protocol/approval';
export { ControlPlane } from './control-plane';
export type { ControlPlaneProps, DriftProps, GcProps } from './props';
export { ControlPlaneStack, type ControlPlaneStackProps } from './stack';
export { TargetRoles, type TargetRolesProps } from './targets/roles';
export { TargetStorage, type TargetStorageProps } from './targets/storage';
