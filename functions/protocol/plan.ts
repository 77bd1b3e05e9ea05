import type { FileAsset, ImageAsset } from './assets';
import type { Refusal } from './change-set';
import type { Provenance, RunOptions } from './input';
import type { DryRunOutput } from './output';

/** What a plan would do to one root stack. With a `note`, the stack could not be planned in full, and is not approved. */
export interface StackPlanOutput extends Omit<DryRunOutput, 'broadensPermissions' | 'losesData'> {
  refusals: Refusal[];
  broadensPermissions: boolean;
  losesData: string[];
}

/** Each says which environment it is for, unless that is the home environment. */
export interface AssetsToBuild {
  files: (FileAsset & { environment?: string })[];
  images: (ImageAsset & { environment?: string })[];
}

/** The output of the `plan` machine, and all that a reader may see of a stored plan. It holds no secret. */
export interface Plan extends Provenance {
  planId: string;
  command: 'deploy' | 'destroy';
  createdAt: string;
  expiresAt: string;
  /** Those that it was made with and that are not at their default, such as `skipFinalSnapshot`. Absent if none. */
  options?: Partial<RunOptions>;
  /** Why a deploy or a destroy stopped for it. A plan that someone asked for has none, and its author cannot add any. */
  approvalReasons?: string[];
  /** In the order in which they would run. */
  stacks: StackPlanOutput[];
  /** What a run cannot publish, and so must be there before the plan is applied: images, and files that the zip lacked. */
  assetsToBuild?: AssetsToBuild;
}

/** A plan that is `ready` may still turn out to be stale. */
export type PlanStatus = 'ready' | 'refused' | 'applied' | 'expired';

/** A plan, and what has become of it. */
export interface StoredPlan extends Plan {
  status: PlanStatus;
  /** The first run that began to apply it, which may have failed since. */
  applied?: { appliedAt: string; executionArn: string; runId: string };
}
