import { Annotations } from 'aws-cdk-lib';
import type { Alarm } from 'aws-cdk-lib/aws-cloudwatch';
import { Schedule, ScheduleTargetInput } from 'aws-cdk-lib/aws-scheduler';
import { StepFunctionsStartExecution } from 'aws-cdk-lib/aws-scheduler-targets';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { parseInput } from '../../functions/core/input';
import { DEFAULT_AGE, DEFAULT_KEEP_RELEASES, gcInputSchema } from '../../functions/protocol/gc';
import { ANNOUNCEMENTS_PREFIX } from '../../functions/store/announcements';
import { GC_DETAILS_PREFIX, GC_PREFIX } from '../../functions/store/gc-reports';
import {
  JOURNAL_SUFFIX,
  LOCK_SUFFIX,
  OPEN_RUNS_PREFIX,
  RESPONSES_PREFIX,
  STATE_SUFFIX,
  WORK_FOLDERS,
} from '../../functions/store/keys';
import { PINS_PREFIX } from '../../functions/store/pins';
import { RELEASES_PREFIX } from '../../functions/store/releases';
import { gcDefinition } from '../../statemachines/gc';
import { dailyAt, failureAlarm, machine } from '../machine';
import { RATE_SCHEDULE_NOTE } from '../names';
import { under } from '../permissions';
import type { GcProps } from '../props';
import type { Storage } from '../storage';
import { type SharedProps, TaskFunction } from '../task-function';

const DELETE = ['s3:DeleteObject', 's3:DeleteObjectVersion'];
const LIST_VERSIONS = ['s3:ListBucketVersions', 's3:GetBucketVersioning'];

/** gc reads state but no asset, and deletes only assets, placeholders and its own files. */
function grant(gc: TaskFunction, storage: Storage): void {
  const { stateBucket, workBucket, assetBuckets, assetRepositoryArns } = storage;
  gc.allowReading(
    stateBucket,
    ...[STATE_SUFFIX, JOURNAL_SUFFIX, LOCK_SUFFIX].map((suffix) => `*${suffix}`),
    ...storage.markerPatterns,
    ...under(OPEN_RUNS_PREFIX, PINS_PREFIX, RELEASES_PREFIX, GC_PREFIX),
  );
  gc.allow(LIST_VERSIONS, [stateBucket.bucketArn]);
  gc.allowKeys(stateBucket, ['s3:GetObjectVersion'], `*${STATE_SUFFIX}`);
  gc.allowKeys(stateBucket, ['s3:PutObject'], ...under(ANNOUNCEMENTS_PREFIX, GC_PREFIX));
  gc.allowKeys(
    stateBucket,
    DELETE,
    ...under(`${RESPONSES_PREFIX}cdkd-`, PINS_PREFIX, ANNOUNCEMENTS_PREFIX, GC_DETAILS_PREFIX),
  );

  // No other role may write here: gc trusts what its last scan left in this folder.
  gc.allowReading(workBucket, ...under(WORK_FOLDERS.gc));
  gc.allowKeys(workBucket, ['s3:PutObject'], ...under(WORK_FOLDERS.gc));

  for (const bucket of assetBuckets) {
    gc.allow(['s3:ListBucket', ...LIST_VERSIONS], [bucket.bucketArn]);
    gc.allowKeys(bucket, DELETE, '*');
  }
  gc.allow(['ecr:DescribeImages', 'ecr:BatchGetImage', 'ecr:BatchDeleteImage'], assetRepositoryArns);
  storage.reach.grantAssets(gc, 'collect');
}

/** The `gc` state machine, with its function, its schedule and an alarm. */
export class GarbageCollector extends Construct {
  readonly stateMachine: StateMachine;
  readonly failureAlarm: Alarm;

  constructor(scope: Construct, id: string, shared: SharedProps, props: GcProps = {}) {
    super(scope, id);
    const {
      schedule = dailyAt(3),
      olderThan = DEFAULT_AGE,
      dryRun = false,
      keepReleases = DEFAULT_KEEP_RELEASES,
    } = props;
    // The input is validated here, so that a bad age fails synthesis instead of every scheduled run.
    const { keepReleases: kept, ...input } = parseInput(gcInputSchema, { olderThan, dryRun, keepReleases });

    const gc = new TaskFunction(this, 'Tasks', shared, {
      handler: 'gc',
      targetRole: 'assets',
      description: 'Finds and deletes assets that nothing refers to',
      timeoutSeconds: 900,
      memoryMb: 1_024,
      // It is no part of the schedule's input, so that a gc that someone starts keeps the same releases.
      environment: { CDKPLANE_KEEP_RELEASES: String(kept) },
    });
    grant(gc, shared.storage);
    this.stateMachine = machine(this, shared.prefix, 'gc', (states) => gcDefinition(states, gc.function));

    if (schedule) {
      // A start date would delay its first run, but it differs in each synthesis, and an update is refused once it is past.
      if (schedule.expressionString.startsWith('rate(')) Annotations.of(this).addInfo(RATE_SCHEDULE_NOTE);
      new Schedule(this, 'Schedule', {
        scheduleName: `${shared.prefix}-gc`,
        description: 'Collects unused assets',
        schedule,
        target: new StepFunctionsStartExecution(this.stateMachine, { input: ScheduleTargetInput.fromObject(input) }),
      });
    }
    this.failureAlarm = failureAlarm(
      this,
      this.stateMachine,
      `${shared.prefix}-gc-failed`,
      `An execution of ${shared.prefix}-gc failed. Its cause says why, and names the report.`,
    );
  }
}
