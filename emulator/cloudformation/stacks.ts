import { messageOf } from '../../functions/core/errors';
import type { Target } from '../../functions/core/target';
import type { CloudControl } from '../cloud-control';
import { Driver } from '../cloud-control/lifecycle/driver';
import { AwsError } from '../gateway/errors';
import type { Activity } from '../shared/activity';
import { type ChangeSet, importChangeSet, planChangeSet, processedChangeSet } from './change-set';
import { CloudControlResources } from './cloud-control-resources';
import { CustomResources, type Functions } from './custom-resources';
import { Deployment, type StackHost } from './deployment';
import { Exports } from './exports';
import { metadataResources } from './handler';
import { checkImport, findResources, resourcesToImportIn } from './imports';
import { MotoResources } from './moto-resources';
import { NestedStacks, type StackService } from './nested-stacks';
import { Provisioner } from './provisioner';
import { SdkResources } from './sdk-resources';
import { Stack } from './stack';
import {
  isSame,
  type Request,
  readSubmission,
  readUnprocessed,
  refuseUnsupportedOptions,
  requestIn,
  type Submission,
} from './submission';
import { runTransforms } from './transforms';
import { type Input, unsupported, validationError } from './wire';

/** The other services that resources are made with. */
interface Neighbours {
  lambda: Functions;
  cloudControl: CloudControl;
  gateway(): string;
}

function requireUpdatable({ id, status, isUpdatable }: Stack): void {
  if (!isUpdatable) throw validationError(`Stack:${id} is in ${status} state and can not be updated.`);
}

/** The account's stacks and change sets, with the checks that come before a deployment starts. */
export class Stacks implements StackService {
  /** Deleted stacks stay, and are found by their ids. */
  readonly all: Stack[] = [];
  readonly exports = new Exports(this.all);
  readonly customResources: CustomResources;
  readonly provisioner: Provisioner;
  changeSets: ChangeSet[] = [];

  constructor(
    readonly moto: Target,
    private readonly activity: Activity,
    private readonly host: StackHost,
    private readonly python: string,
    { lambda, cloudControl, gateway }: Neighbours,
  ) {
    this.customResources = new CustomResources(lambda, gateway);
    this.provisioner = new Provisioner({
      sdk: new SdkResources(new Driver(moto), (arn) => host.functionUrlOf(arn)),
      'cloud-control': new CloudControlResources(cloudControl),
      moto: new MotoResources(moto),
      custom: this.customResources,
      nested: new NestedStacks(this),
      metadata: metadataResources,
    });
  }

  find(nameOrId: string): Stack | undefined {
    return this.all.find(
      ({ id, name, status }) => id === nameOrId || (name === nameOrId && status !== 'DELETE_COMPLETE'),
    );
  }

  named(input: Input): Stack {
    const name = input.required('StackName');
    const stack = this.find(name);
    if (stack) return stack;
    throw validationError(`Stack with id ${name} does not exist`);
  }

  /** A deleted stack is still found by a resource that it had, unless a live one has that now. */
  namedOrHolding(input: Input): Stack {
    const id = input.optional('PhysicalResourceId');
    if (!id) return this.named(input);
    const stack =
      this.all.find(({ resources }) => [...resources.values()].some(({ ref }) => ref === id)) ??
      this.all.findLast(({ status, events }) => {
        return status === 'DELETE_COMPLETE' && events.some(({ PhysicalResourceId }) => PhysicalResourceId === id);
      });
    if (stack) return stack;
    throw validationError(`Stack for ${id} does not exist`);
  }

  async create(input: Input): Promise<Stack> {
    const stack = this.newStack(input);
    const submission = await this.read(input, stack);
    stack.isProtected = input.optional('EnableTerminationProtection') === 'true';
    stack.policy = input.optional('StackPolicyBody');
    this.all.push(stack);
    this.start(stack, input, (deployment) => deployment.create(submission));
    return stack;
  }

  async update(input: Input): Promise<Stack> {
    const stack = this.named(input);
    requireUpdatable(stack);
    const submission = await this.read(input, stack);
    if (stack.submission && isSame(stack.submission, submission))
      throw validationError('No updates are to be performed.');
    this.start(stack, input, (deployment) => deployment.update(submission));
    return stack;
  }

  delete(input: Input): void {
    const stack = this.find(input.required('StackName'));
    if (!stack || ['DELETE_IN_PROGRESS', 'DELETE_COMPLETE'].includes(stack.status)) return;
    if (stack.root.isProtected) {
      throw validationError(`Stack [${stack.name}] cannot be deleted while TerminationProtection is enabled`);
    }
    if (stack.status.endsWith('_IN_PROGRESS') && stack.status !== 'REVIEW_IN_PROGRESS') {
      throw validationError(`Stack [${stack.name}] cannot be deleted while in status ${stack.status}`);
    }
    this.start(stack, input, (deployment) => deployment.delete());
  }

  async createChangeSet(input: Input): Promise<ChangeSet> {
    const [name, type] = [input.required('ChangeSetName'), input.optional('ChangeSetType') ?? 'UPDATE'];
    if (this.findChangeSet(input)) throw new AwsError('AlreadyExistsException', `ChangeSet ${name} already exists`);
    const status = this.find(input.required('StackName'))?.status;
    const isInReview = status === 'REVIEW_IN_PROGRESS';
    const isUpdate = type === 'UPDATE' || (type === 'IMPORT' && status !== undefined && !isInReview);
    const stack = isUpdate || isInReview ? this.named(input) : this.newStack(input);
    if (isUpdate) requireUpdatable(stack);
    const changeSet = await (type === 'IMPORT' ? this.planImport(input, stack, name) : this.plan(input, stack, name));
    if (!this.all.includes(stack)) {
      this.all.push(stack);
      stack.begin('REVIEW_IN_PROGRESS');
    }
    this.changeSets.push(changeSet);
    return changeSet;
  }

  namedChangeSet(input: Input): ChangeSet {
    const changeSet = this.findChangeSet(input);
    if (changeSet) return changeSet;
    throw new AwsError('ChangeSetNotFound', `ChangeSet [${input.required('ChangeSetName')}] does not exist`, 404);
  }

  executeChangeSet(input: Input): void {
    refuseUnsupportedOptions(input);
    const { stack, submission, imported, description } = this.namedChangeSet(input);
    if (!submission) throw unsupported('executing a change set with transforms');
    if (description.ExecutionStatus !== 'AVAILABLE') {
      const message = `ChangeSet [${description.ChangeSetId}] cannot be executed in its current status of [${description.Status}]`;
      throw new AwsError('InvalidChangeSetStatus', message);
    }
    for (const { handler, ref } of imported ?? []) {
      const child = handler === 'nested' && this.find(ref);
      if (child) child.parent = stack;
    }
    this.start(stack, input, (deployment) => {
      if (imported) return deployment.import(submission, imported);
      return stack.submission ? deployment.update(submission) : deployment.create(submission);
    });
  }

  deleteChangeSet(input: Input): void {
    const deleted = this.findChangeSet(input);
    this.changeSets = this.changeSets.filter((changeSet) => changeSet !== deleted);
  }

  protect(input: Input): Stack {
    const stack = this.named(input);
    if (stack.parent) throw validationError('Termination protection can be changed only on the root stack.');
    stack.isProtected = input.required('EnableTerminationProtection') === 'true';
    return stack;
  }

  submit(request: Request, stack: Stack): Promise<Submission> {
    return readSubmission(request, stack, this.moto, (name) => this.exports.valueOf(name));
  }

  /** The stack's change sets go, because they were planned against what is about to change. */
  deploymentOf(stack: Stack, policy?: string): Deployment {
    this.changeSets = this.changeSets.filter((changeSet) => changeSet.stack !== stack);
    return new Deployment(stack, this.provisioner, this.host, this.exports, policy);
  }

  private async plan(input: Input, stack: Stack, name: string): Promise<ChangeSet> {
    const request = requestIn(input, stack.submission);
    const unprocessed = await readUnprocessed(request, this.moto);
    if (!unprocessed) return planChangeSet(stack, name, await this.read(input, stack));
    return processedChangeSet(stack, name, await runTransforms(this.python, unprocessed, request.parameters));
  }

  private async planImport(input: Input, stack: Stack, name: string): Promise<ChangeSet> {
    const [wanted, submission] = [resourcesToImportIn(input), await this.read(input, stack)];
    await checkImport(stack, submission, wanted, this.provisioner);
    stack.incoming = submission;
    const found = await findResources(stack, submission, wanted, this).catch(messageOf);
    return importChangeSet(stack, name, submission, found);
  }

  private findChangeSet(input: Input): ChangeSet | undefined {
    const [wanted, owner] = [input.required('ChangeSetName'), this.find(input.optional('StackName') ?? '')];
    return this.changeSets.find(
      ({ stack, description }) =>
        description.ChangeSetId === wanted || (description.ChangeSetName === wanted && stack === owner),
    );
  }

  private newStack(input: Input): Stack {
    const name = input.required('StackName');
    if (this.find(name)) throw new AwsError('AlreadyExistsException', `Stack [${name}] already exists`);
    if (!/^[a-z][a-z0-9-]{0,127}$/i.test(name)) throw validationError(`The stack name ${name} is not valid.`);
    return new Stack(name, this.moto.environment);
  }

  private async read(input: Input, stack: Stack): Promise<Submission> {
    const submission = await this.submit(requestIn(input, stack.submission), stack);
    for (const [logicalId, { type }] of Object.entries(submission.compiled.resources)) {
      if ((stack.resources.get(logicalId)?.type ?? type) === type) continue;
      throw validationError(
        `Update of resource type is not permitted. The new template modifies resource type of the following resources: [${logicalId}]`,
      );
    }
    return submission;
  }

  private start(stack: Stack, input: Input, run: (deployment: Deployment) => Promise<void>): void {
    stack.token = input.optional('ClientRequestToken');
    void this.activity.track(run(this.deploymentOf(stack, input.optional('StackPolicyDuringUpdateBody'))));
  }
}
