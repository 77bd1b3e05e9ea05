import { Stack } from 'aws-cdk-lib';
import type { Alarm } from 'aws-cdk-lib/aws-cloudwatch';
import type { IRepository } from 'aws-cdk-lib/aws-ecr';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import type { FunctionUrl, IFunction } from 'aws-cdk-lib/aws-lambda';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { CdkplaneError } from '../functions/core/errors';
import { VERSION } from '../functions/core/version';
import { type Command, INPUT_FEATURES } from '../functions/protocol/input';
import { entryDefinition, recoverDefinition } from '../statemachines/entry';
import { runDefinition } from '../statemachines/run';
import { DriftDetector } from './drift/detector';
import { Reader } from './drift/reader';
import { Exporter } from './export/exporter';
import { executionArns, machine } from './machine';
import { checkPrefix, DEFAULT_PREFIX, installationParameter } from './names';
import { type CliResources, grantDeploying, grantPlanning, grantReading } from './parts/client-grants';
import { GarbageCollector } from './parts/gc';
import { Preview } from './parts/preview';
import { QueryApi } from './parts/query';
import { RecoveryTriggers } from './parts/recovery';
import { RunFunctions } from './parts/run-functions';
import { Permissions } from './permissions';
import type { ControlPlaneProps } from './props';
import { Storage } from './storage';

function checkSliceSeconds(seconds: number | undefined): void {
  if (seconds === undefined || (Number.isInteger(seconds) && seconds >= 1 && seconds <= 30)) return;
  throw new CdkplaneError('INVALID_INPUT', `sliceSeconds must be a whole number from 1 to 30, not ${seconds}.`);
}

/** A control plane that deploys CDK apps into the environment that it is installed in, and into those that it lists. */
export class ControlPlane extends Construct {
  readonly stateBucket: IBucket;
  readonly statePrefix: string;
  readonly workBucket: IBucket;
  readonly assetBucket: IBucket;
  readonly assetRepository: IRepository;
  /** This machine stores a plan, and changes nothing else. */
  readonly planMachine: StateMachine;
  readonly deployMachine: StateMachine;
  readonly destroyMachine: StateMachine;
  readonly rollbackMachine: StateMachine;
  readonly gcMachine: StateMachine;
  /** This machine compares stacks with their live resources, and stores what it finds. */
  readonly driftMachine: StateMachine;
  /** This machine hands a stack to CloudFormation. */
  readonly exportMachine: StateMachine;
  /** This function serves the query API, with or without a URL. */
  readonly queryFunction: IFunction;
  /** This is the function URL as text. It is empty in a control plane that has none. */
  readonly apiUrl: string;
  /** This alarm fires when gc fails. It has no action until you add one. */
  readonly gcAlarm: Alarm;
  /** This alarm fires when an interrupted run cannot be recovered. It has no action until you add one. */
  readonly recoveryAlarm: Alarm;
  private readonly drift: DriftDetector;
  private readonly resources: CliResources;

  constructor(scope: Construct, id: string, props: ControlPlaneProps = {}) {
    super(scope, id);
    const prefix = props.prefix ?? DEFAULT_PREFIX;
    checkPrefix(prefix);
    checkSliceSeconds(props.sliceSeconds);
    const storage = new Storage(this, 'Storage', prefix, props);
    const shared = { prefix, storage, logRetention: props.logRetention ?? RetentionDays.THREE_MONTHS };
    this.stateBucket = storage.stateBucket;
    this.statePrefix = storage.stateKeys.prefix;
    this.workBucket = storage.workBucket;
    this.assetBucket = storage.assetBucket;
    this.assetRepository = storage.assetRepository;

    const functions = new RunFunctions(this, 'Run', shared, props);
    const run = machine(this, prefix, 'run', (states) => runDefinition(states, functions));
    const entry = (command: Command): StateMachine =>
      machine(this, prefix, command, (states) => entryDefinition(states, command, functions, run));
    this.deployMachine = entry('deploy');
    this.destroyMachine = entry('destroy');
    this.rollbackMachine = entry('rollback');
    const recover = machine(this, prefix, 'recover', (states) => recoverDefinition(states, functions, run));
    const exporter = new Exporter(this, 'Export', shared, functions.environment, props);
    this.exportMachine = exporter.stateMachine;
    // Plan must know an export's marker, and refuse a half-exported stack, before there can be one.
    exporter.function.node.addDependency(functions.plan.function);
    const machines = [this.deployMachine, this.destroyMachine, this.rollbackMachine, this.exportMachine];
    this.recoveryAlarm = new RecoveryTriggers(this, 'Recovery', prefix, recover, machines).failureAlarm;

    const preview = new Preview(this, 'Preview', shared, functions.environment);
    this.planMachine = preview.stateMachine;
    // Plan applies what Preview stores, so an upgrade replaces it first.
    preview.function.node.addDependency(functions.plan.function);

    const reader = new Reader(this, 'Read', shared, props.readPolicies);
    reader.grantInvoke(functions.plan.function, preview.function);

    this.drift = new DriftDetector(this, 'Drift', shared, reader, props.drift?.schedule);
    this.driftMachine = this.drift.stateMachine;

    const gc = new GarbageCollector(this, 'Gc', shared, props.gc);
    this.gcMachine = gc.stateMachine;
    this.gcAlarm = gc.failureAlarm;
    const api = new QueryApi(this, 'Api', shared, props.functionUrl);
    this.queryFunction = api.function;
    this.apiUrl = api.address;

    const installation = new StringParameter(this, 'Installation', {
      parameterName: installationParameter(prefix),
      description: 'Tells the cdkplane command line where this control plane keeps things',
      stringValue: Stack.of(this).toJsonString({
        ...storage.installation,
        apiUrl: this.apiUrl,
        version: VERSION,
        features: [...INPUT_FEATURES, 'planMachine', 'driftMachine', 'exportMachine'],
      }),
    });
    // In an upgrade, a feature is announced only once the function that reads it is there.
    installation.node.addDependency(functions.plan.function, this.planMachine, this.driftMachine, this.exportMachine);
    const executions = executionArns(this, prefix, ['deploy', 'destroy', 'rollback', 'recover', 'export']);
    // `cancel` starts the recovery of a stopped run when no status event has.
    const started = [...machines, recover];
    this.resources = { storage, installation, api, machines: started, executionArns: executions, preview };
  }

  /** The function URL. In a region-agnostic stack, it exists only in the regions that have function URLs. */
  get api(): FunctionUrl {
    if (this.resources.api.url) return this.resources.api.url;
    throw new CdkplaneError(
      'INVALID_INPUT',
      `${this.node.path} has no function URL. Use queryFunction, or set functionUrl to true if the region has them.`,
    );
  }

  /**
   * Allows `deploy`, `publish`, `diff`, `destroy`, `rollback`, `export` and `cancel`, and all that the other grants allow.
   * Anyone who may start a deploy can use the permissions of `provisioningPolicies` through it.
   */
  grantDeploy(grantee: IGrantable): void {
    grantDeploying(grantee, this.resources);
    this.drift.grantDetecting(grantee);
  }

  /**
   * Allows `plan` and `diff`, which change nothing and show no secret. A plan can show any other value of a state,
   * and any SSM parameter that is not a SecureString.
   */
  grantPlan(grantee: IGrantable): void {
    grantPlanning(grantee, this.resources);
  }

  /** Allows `drift`, which changes no resource and shows no secret. It shows the values of the properties that differ. */
  grantDrift(grantee: IGrantable): void {
    new Permissions(grantee).allow(['ssm:GetParameter'], [this.resources.installation.parameterArn]);
    this.drift.grantDetecting(grantee);
  }

  /** Allows the query API, `events`, `ui` and `state`, and reading stored plans. State files hold the resources' properties. */
  grantRead(grantee: IGrantable): void {
    grantReading(grantee, this.resources);
  }
}
