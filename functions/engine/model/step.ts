import type { JsonObject } from '../../core/json';
import type { Change } from '../../protocol/change-set';
import type { OperationType, Wait } from '../../protocol/event';
import type { CallbackContext, Identity, Layer, Operation, ResourceAddress } from '../../protocol/operation';
import type { EventOptions } from '../../protocol/task';
import type { JournalOperation } from '../../store/journal';
import type { ResourceRecord } from '../../store/state';
export type RecordDraft = Pick<ResourceRecord, 'resourceType' | 'properties'> & Partial<ResourceRecord>;

/** What a task's success does to the state. */
export type StateChange =
  | { kind: 'create'; draft: RecordDraft }
  | { kind: 'update'; draft: RecordDraft }
  | { kind: 'revert'; record: ResourceRecord }
  /** With `forStep`, what is read is that step's `ssmValues`. With `check`, it is whether that record exists. */
  | { kind: 'read'; of: ResourceAddress; forStep?: number; check?: string }
  | { kind: 'delete'; recordKey: RecordKey }
  | { kind: 'snapshot' }
  /** With `draft`, it records a resource of CloudFormation's. Without, it is about CloudFormation's stack. */
  | { kind: 'take-over'; draft?: RecordDraft }
  /** The old resource is deleted before the new one is created, because both have one name. */
  | { kind: 'delete-before-create'; recreation: Recreation };

export interface Recreation {
  keepsName?: true;
  /** The old resource was gone already, so the new one counts as created. */
  wasGone?: true;
  nameGeneration?: number;
  nameVersion?: number;
  origin?: ResourceRecord['origin'];
}

/** Which of a logical id's records: the current one, or the pending delete with this digest. */
export interface RecordKey {
  pending?: string;
}

/** How a step describes what it does to its resource. */
export interface ChangeDescription extends Omit<Change, keyof StepSubject | 'constructPath'> {
  /** The resource that it deletes, or may, unless that is a partial create. */
  deletes?: ResourceRecord;
  /** The run is refused unless that resource is gone already, so either way no data is lost. */
  onlyIfGone?: boolean;
  /** It is about a resource that was replaced. If this run replaced it, that change covers it. */
  ofReplaced?: boolean;
}

export type StepSubject = ResourceAddress & { resourceType: string };

export type StepChange = StepSubject & ChangeDescription & { callsAws: boolean };

export interface Task {
  /** Absent for a task that only reads, or that goes on with a change which an earlier task began. */
  change?: ChangeDescription;
  operation: Operation;
  stateChange: StateChange;
  eventOptions?: EventOptions;
  /** The ids of the claims that it may write or remove. Two tasks with one in common never overlap. */
  claims?: string[];
}

/** A task that has been sent, and whose result has not been read. */
export interface InFlightTask {
  round: number;
  index: number;
  /** From this time it cannot still be calling AWS. */
  lostAfter: number;
}

export interface ActiveOperation extends Omit<Task, 'change'> {
  operationId: string;
  /** Only a listing can find such a create again if its reply is lost, so two with one key never run at once. */
  twinKey?: string;
  callbackContext?: CallbackContext;
  /** What other steps may have started on, and the attempt of the create that reported it. */
  reported?: { identity: Identity; attempt: number };
  /** What held its first task back. The last has no duration while it lasts. */
  waits?: Wait[];
  /** When its first task was sent. Until then it can be dropped with no effect. */
  startedAt?: number;
  /** The resources that it acts on or refers to, and that were new when it started. */
  newIds?: string[];
  /** When recovery took it over. Its timeout counts from then, since nothing polled it in between. */
  resumedAt?: number;
  /** Its `RESOURCE_STARTED` is in the run's events. */
  announced?: boolean;
  dueAt: number;
  /** When a poll last found AWS still at work. */
  polledAt?: number;
  /** It waits for AWS to finish, rather than to try a call again. */
  isPolling?: boolean;
  /** A task has been sent to stop its rollout. */
  toldToStop?: boolean;
  /** It is polled often, so that the others of its type and verb need not be. */
  isScout?: boolean;
  /** What its last `RESOURCE_WAITING` said, and when. */
  reportedWait?: { what: string; at: number };
  inFlight?: InFlightTask;
  losses?: number;
}

type StepKind =
  /** Makes one resource match its template. */
  | {
      kind: 'apply';
      applied?: boolean;
      recreation?: Recreation;
      /** The handler refused to make the change in place. */
      notUpdatable?: boolean;
      /** Its properties once other resources have taken over the list items that it keeps until then. */
      finalProperties?: JsonObject;
    }
  /** Comes before any change, to find out whether a resource that `recreate` names still exists. */
  | { kind: 'check' }
  /** Ends a phase: removes the list items that no resource took over, or writes an overwritten setting again. */
  | { kind: 'rewrite'; properties?: JsonObject; reverted?: boolean }
  /** These come before and after the steps of a nested stack. */
  | { kind: 'enter' | 'leave'; operation?: OperationType }
  | { kind: 'delete'; recordKey: RecordKey; undoes?: OperationType }
  | { kind: 'barrier' }
  /** In a take-over: one operation on CloudFormation's stack. `data` is what it read of custom resources. */
  | { kind: 'cloudformation'; action: 'retain' | 'wait' | 'delete'; applied?: boolean; data?: JsonObject }
  /** Comes after every resource, and reads any attribute that the outputs need and the state lacks. */
  | { kind: 'outputs' }
  /** Ends a deploy's apply phase. Once it is done there is no rollback. */
  | { kind: 'commit' }
  | { kind: 'delete-nested'; recordKey?: RecordKey; undoes?: OperationType }
  | { kind: 'undo'; operation: JournalOperation; reverted?: boolean }
  /** Sends a record's properties again, over whatever a failed operation left. */
  | { kind: 'revert-failed'; attempted: JsonObject; layer?: Layer; updatePolicy?: JsonObject; reverted?: boolean };

export type StepSeed = StepKind &
  StepSubject & {
    /** In a rollback: the index, among its segment's entries, of the entry that this step helps to undo. */
    entry?: number;
  };

export type Step = StepSeed & {
  /** The indexes of the steps that it waits for. They are all lower than its own. */
  needs: number[];
  /** The expected milliseconds from its start to the end of the phase. */
  rank: number;
  status: 'waiting' | 'active' | 'done' | 'skipped' | 'failed';
  active?: ActiveOperation;
  /** It started early, and something that it depends on, directly or not, is still not stable. */
  early?: boolean;
  /** It started on an id that did not last, so it is to be applied again. */
  stale?: boolean;
  /** The resource that its create reported, and then deleted in order to start over. */
  discarded?: ResourceRecord;
  /** The reads that it has tried, for attributes that the state lacks. */
  reads?: (ResourceAddress & { layer: Layer })[];
  /** The plain `ssm` references that were read for it during the run. */
  ssmValues?: JsonObject;
  /** While planning: it could not tell what it would do, so its record was left as it is. */
  undecided?: boolean;
  /** The final snapshot that it took. It has no id when there was nothing to take one of. */
  snapshot?: { id?: string };
  startedAt?: number;
  /** The last resource to finish among those that this step waited for, or its own once its task is done. */
  last?: ResourceAddress & { at: number };
};

export type StepOf<Kind extends StepKind['kind']> = Step & { kind: Kind };
