import { setTimeout as sleep } from 'node:timers/promises';
import type { Output } from '@aws-sdk/client-cloudformation';
import { messageOf } from '../../functions/core/errors';
import { type JsonObject, same } from '../../functions/core/json';
import { NESTED_STACK } from '../../functions/core/resource-types';
import { referencesOf } from '../../functions/template/expression';
import type { CompiledResource } from '../../functions/template/model';
import type { Exports } from './exports';
import type { Owner } from './handler';
import { FailedCreate } from './provisioned';
import { needsReplacement, type Provisioner } from './provisioner';
import { inDependencyOrder, resolve, tagged } from './resolve';
import { enforceStackPolicy } from './rules/stack-policy';
import type { Stack, StackResource, Subject } from './stack';
import type { Submission } from './submission';

/** The part of the cloud that runs what stacks define. */
export interface StackHost {
  functionUrlOf(functionArn: string): Promise<string>;
  /** It is called after each change to one of the stack's resources. */
  changed(stack: Stack): Promise<void>;
  /** It is called once a create or an update has written all these resources. */
  applied(written: StackResource[]): Promise<void>;
}

/** An import has nothing to wait for here, but a caller must be able to see it in progress. */
const IMPORT_MS = 50;

/** Why a resource is to be deleted, which decides the policy that applies. */
type Occasion = 'rollback' | 'removal' | 'replacement';

function isRetained({ deletionPolicy, updateReplacePolicy }: CompiledResource, occasion: Occasion): boolean {
  if (occasion === 'replacement') return updateReplacePolicy === 'Retain';
  return deletionPolicy === 'Retain' || (deletionPolicy === 'RetainExceptOnCreate' && occasion === 'removal');
}

/** One create, update, import or delete of a stack. It changes one resource at a time, and never rejects. */
export class Deployment {
  /** These undo what has been done so far, in the order in which it was done. */
  private readonly undoSteps: (() => Promise<void>)[] = [];
  private readonly written: StackResource[] = [];
  private readonly replaced: StackResource[] = [];

  constructor(
    private readonly stack: Stack,
    private readonly provisioner: Provisioner,
    private readonly host: StackHost,
    private readonly exports: Exports,
    private readonly policy = stack.policy,
  ) {}

  async create(submission: Submission): Promise<void> {
    const { stack } = this;
    stack.submission = submission;
    stack.begin('CREATE_IN_PROGRESS');
    try {
      await this.apply(submission);
      stack.enter('CREATE_COMPLETE');
    } catch (error) {
      stack.enter('ROLLBACK_IN_PROGRESS', messageOf(error));
      stack.enter((await allSucceed(this.undoSteps.toReversed())) ? 'ROLLBACK_COMPLETE' : 'ROLLBACK_FAILED');
    }
  }

  async update(submission: Submission): Promise<void> {
    const { stack } = this;
    stack.updatedAt = new Date();
    stack.begin('UPDATE_IN_PROGRESS');
    const before = new Map(stack.resources);
    const order = [...inDependencyOrder(submission.compiled).keys()];
    try {
      for (const old of before.values()) {
        if (!order.includes(old.logicalId)) enforceStackPolicy(this.policy, 'Update:Delete', old);
      }
      await this.apply(submission);
    } catch (error) {
      stack.enter('UPDATE_ROLLBACK_IN_PROGRESS', messageOf(error));
      const isUndone = await allSucceed(this.undoSteps.toReversed());
      if (isUndone) stack.resources = before;
      await allSucceed([() => this.host.changed(stack)]);
      return stack.enter(isUndone ? 'UPDATE_ROLLBACK_COMPLETE' : 'UPDATE_ROLLBACK_FAILED');
    }
    stack.submission = submission;
    stack.enter('UPDATE_COMPLETE_CLEANUP_IN_PROGRESS');
    // As on AWS, a resource that the cleanup cannot delete leaves the stack, and the update still succeeds.
    await allSucceed(
      [...before.values()].toReversed().map((old) => async () => {
        if (this.replaced.includes(old)) await this.discard(old, 'replacement');
        else if (!order.includes(old.logicalId)) await this.discard(old, 'removal');
      }),
    );
    stack.resources = new Map(
      [...stack.resources].sort(([left], [right]) => order.indexOf(left) - order.indexOf(right)),
    );
    for (const logicalId of before.keys()) if (!order.includes(logicalId)) stack.resources.delete(logicalId);
    stack.enter('UPDATE_COMPLETE');
  }

  /** No resource is changed, and none is compared with the template. */
  async import(submission: Submission, found: StackResource[]): Promise<void> {
    const { stack } = this;
    stack.updatedAt = new Date();
    stack.begin('IMPORT_IN_PROGRESS');
    for (const resource of found) stack.report(resource, 'IMPORT_IN_PROGRESS');
    await sleep(IMPORT_MS);
    for (const resource of found) {
      stack.resources.set(resource.logicalId, resource);
      stack.report(resource, 'IMPORT_COMPLETE');
    }
    stack.submission = submission;
    stack.enter('IMPORT_COMPLETE');
  }

  async delete(): Promise<void> {
    const { stack } = this;
    const { status } = stack;
    stack.begin('DELETE_IN_PROGRESS');
    // AWS accepts the call, and then goes back to the status that the stack had.
    const conflict = this.exports.conflictOf(stack, []);
    if (conflict) return stack.enter(status, `Delete canceled. ${conflict}`);
    await allSucceed([...stack.resources.values()].toReversed().map((old) => () => this.discard(old, 'removal')));
    const left = [...stack.resources.keys()].join(', ');
    if (left) return stack.enter('DELETE_FAILED', `The following resource(s) failed to delete: [${left}].`);
    stack.outputs = [];
    stack.enter('DELETE_COMPLETE');
  }

  private async apply(submission: Submission): Promise<void> {
    const { stack, provisioner } = this;
    const { compiled, tags } = submission;
    stack.incoming = submission;
    for (const [logicalId, definition] of inDependencyOrder(compiled)) {
      const properties = (await resolve(definition.properties, stack.resources, provisioner)) as JsonObject;
      await this.applyResource(logicalId, definition, await tagged(definition.type, properties, tags));
    }
    const outputs: Output[] = [];
    for (const [OutputKey, { value, exportName }] of Object.entries(compiled.outputs)) {
      const isHidden = referencesOf(value).some((use) => use.attribute && stack.resources.get(use.logicalId)?.noEcho);
      const OutputValue = isHidden ? '*****' : String(await resolve(value, stack.resources, provisioner));
      outputs.push({ OutputKey, OutputValue, ExportName: exportName });
    }
    const conflict = this.exports.conflictOf(stack, outputs);
    if (conflict) throw new Error(conflict);
    stack.outputs = outputs;
    await this.host.applied(this.written);
  }

  private async applyResource(logicalId: string, definition: CompiledResource, declared: JsonObject): Promise<void> {
    const { type } = definition;
    const old = this.stack.resources.get(logicalId);
    // A nested stack's template is read again, since the same URL may give another.
    if (old && type !== NESTED_STACK && same(old.declared, declared)) {
      return void this.stack.resources.set(logicalId, { ...old, definition });
    }
    await this.reporting(old ? 'UPDATE' : 'CREATE', { logicalId, type, ref: old?.ref }, async () => {
      const isReplaced = old && (await needsReplacement(type, old.declared, declared));
      if (old) enforceStackPolicy(this.policy, isReplaced ? 'Update:Replace' : 'Update:Modify', old);
      if (old && !isReplaced) return this.modify(old, definition, declared);
      const made = await this.make(logicalId, definition, declared);
      if (old) this.replaced.push(old);
      return this.keep(made);
    });
  }

  private async make(logicalId: string, definition: CompiledResource, declared: JsonObject): Promise<StackResource> {
    const outcome = await this.provisioner.create(definition.type, declared, this.ownerOf(logicalId)).catch((error) => {
      if (error instanceof FailedCreate) return error;
      throw error;
    });
    const made = { ...(outcome instanceof FailedCreate ? outcome.resource : outcome), logicalId, definition };
    this.undoSteps.push(() => this.discard(made, 'rollback'));
    if (outcome instanceof FailedCreate) throw outcome;
    return made;
  }

  private async modify(old: StackResource, definition: CompiledResource, declared: JsonObject): Promise<StackResource> {
    const owner = this.ownerOf(old.logicalId);
    // An update that fails may have changed a part of the resource, so it is undone too.
    let updated = { ...old, properties: { ...old.generatedName, ...declared } };
    this.undoSteps.push(() =>
      this.reporting('UPDATE', old, async () => {
        await this.provisioner.update(updated, old.declared, owner);
        return this.keep(old);
      }),
    );
    updated = { ...old, ...(await this.provisioner.update(old, declared, owner)), definition };
    // A custom resource replaces itself by answering with another id.
    if (old.handler === 'custom' && updated.ref !== old.ref) this.replaced.push(old);
    return this.keep(updated);
  }

  private ownerOf(logicalId: string): Owner {
    return { stack: this.stack, logicalId };
  }

  private async keep(resource: StackResource): Promise<StackResource> {
    this.stack.resources.set(resource.logicalId, resource);
    this.written.push(resource);
    await this.host.changed(this.stack);
    return resource;
  }

  private async discard(resource: StackResource, occasion: Occasion): Promise<void> {
    const { stack } = this;
    const remove = (): Promise<void> => this.provisioner.delete(resource, this.ownerOf(resource.logicalId));
    if (isRetained(resource.definition, occasion)) stack.report(resource, 'DELETE_SKIPPED');
    else await this.reporting('DELETE', resource, () => remove().then(() => resource));
    if (occasion !== 'replacement') stack.resources.delete(resource.logicalId);
    await this.host.changed(stack);
  }

  private async reporting(
    verb: 'CREATE' | 'UPDATE' | 'DELETE',
    subject: Subject,
    change: () => Promise<Subject>,
  ): Promise<void> {
    this.stack.report(subject, `${verb}_IN_PROGRESS`);
    try {
      this.stack.report(await change(), `${verb}_COMPLETE`);
    } catch (error) {
      this.stack.report(subject, `${verb}_FAILED`, messageOf(error));
      throw new Error(`The following resource(s) failed to ${verb.toLowerCase()}: [${subject.logicalId}].`);
    }
  }
}

/** Runs every step in turn, even after one has failed. A failure is in the stack's events already. */
async function allSucceed(steps: (() => Promise<void>)[]): Promise<boolean> {
  let failures = 0;
  for (const step of steps) await step().catch(() => failures++);
  return failures === 0;
}
