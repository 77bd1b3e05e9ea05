import type { ApprovalRule } from './approval';

/** What the construct decides about how runs behave. */
export interface RunSettings {
  encryptionKeyArn: string;
  /** How long after it was sent a task may start a call. */
  taskMs: number;
  /** How many history events one `run` execution may use before it hands over to the next. */
  historyBudget: number;
  approvalRules?: readonly ApprovalRule[];
  /** The name of the function that reads live resources. It is unknown for a moment of an upgrade. */
  readFunction?: string;
}
