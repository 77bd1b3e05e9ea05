import { mapValues } from 'es-toolkit/object';
import { isObject, type JsonObject, same } from '../../functions/core/json';
import { NESTED_STACK } from '../../functions/core/resource-types';
import { generatedId, type Owner, type ResourceHandler } from './handler';
import { FailedCreate, type Provisioned } from './provisioned';
import { Stack } from './stack';
import { isSame, type Request, type Submission, tagsOf } from './submission';

/** What a nested stack needs of the service that holds all stacks. */
export interface StackService {
  readonly all: Stack[];
  find(nameOrId: string): Stack | undefined;
  submit(request: Request, stack: Stack): Promise<Submission>;
  deploymentOf(stack: Stack): {
    create(submission: Submission): Promise<void>;
    update(submission: Submission): Promise<void>;
    delete(): Promise<void>;
  };
}

/** A nested stack has its parent's tags and capabilities. */
function requestOf({ TemplateURL, Parameters, Tags }: JsonObject, { stack }: Owner): Request {
  return {
    template: { url: String(TemplateURL) },
    parameters: mapValues(isObject(Parameters) ? Parameters : {}, String),
    tags: tagsOf(Array.isArray(Tags) ? Tags.filter(isObject) : []),
    capabilities: stack.incoming?.capabilities ?? [],
    roleArn: stack.incoming?.roleArn,
  };
}

function resourceOf({ id, outputs }: Stack, declared: JsonObject): Provisioned {
  const attributes = Object.fromEntries(outputs.map((output) => [`Outputs.${output.OutputKey}`, output.OutputValue]));
  const existing = { physicalId: id, properties: declared, attributes: attributes as JsonObject };
  return { ...existing, type: NESTED_STACK, handler: 'nested', ref: id, declared, generatedName: {} };
}

function failure({ id, events }: Stack, verb: string): string {
  const reason = events.find(({ PhysicalResourceId, ResourceStatusReason }) => {
    return PhysicalResourceId === id && ResourceStatusReason;
  })?.ResourceStatusReason;
  return `Embedded stack ${id} was not successfully ${verb}: ${reason}`;
}

/** Unlike on AWS, a nested stack cleans up when its own update ends, and a rollback is another update of it. */
export class NestedStacks implements ResourceHandler {
  constructor(private readonly stacks: StackService) {}

  async create(_type: string, declared: JsonObject, owner: Owner): Promise<Provisioned> {
    const child = new Stack(generatedId(owner), owner.stack.environment);
    child.parent = owner.stack;
    const submission = await this.stacks.submit(requestOf(declared, owner), child);
    this.stacks.all.push(child);
    await this.stacks.deploymentOf(child).create(submission);
    const made = resourceOf(child, declared);
    if (child.status === 'CREATE_COMPLETE') return made;
    throw new FailedCreate(failure(child, 'created'), made);
  }

  /** The stack must be just what the parent's template says, and AWS imports only one level of nesting. */
  async find(stackId: string, declared: JsonObject, owner: Owner): Promise<Provisioned | undefined> {
    const child = this.stacks.find(stackId);
    if (!child?.submission || child.id !== stackId || child.status === 'DELETE_COMPLETE') return undefined;
    if (owner.stack.parent || [...child.resources.values()].some(({ type }) => type === NESTED_STACK)) {
      throw new Error('Nested stack import does not support more than one level of nesting.');
    }
    if (!child.isUpdatable) throw new Error(`Stack ${stackId} is not in an importable status: ${child.status}.`);
    const [wanted, actual] = [await this.stacks.submit(requestOf(declared, owner), child), child.submission];
    if (!same(wanted.body, actual.body) || !same(wanted.parameters, actual.parameters)) {
      throw new Error(`The template or parameters of ${owner.logicalId} do not match those of the stack ${stackId}.`);
    }
    if (!same(wanted.tags, actual.tags)) {
      throw new Error(`Nested stack import validation failed: the tags of ${owner.logicalId} do not match ${stackId}.`);
    }
    return resourceOf(child, declared);
  }

  async update({ ref }: Provisioned, declared: JsonObject, owner: Owner): Promise<Provisioned> {
    const child = this.stacks.find(ref);
    if (!child?.submission || !child.isUpdatable) throw new Error(`Stack:${ref} can not be updated.`);
    const submission = await this.stacks.submit(requestOf(declared, owner), child);
    if (isSame(child.submission, submission)) return resourceOf(child, declared);
    await this.stacks.deploymentOf(child).update(submission);
    if (child.status === 'UPDATE_COMPLETE') return resourceOf(child, declared);
    throw new Error(failure(child, 'updated'));
  }

  async delete({ ref }: Provisioned): Promise<void> {
    const child = this.stacks.find(ref);
    if (!child || child.status === 'DELETE_COMPLETE') return;
    await this.stacks.deploymentOf(child).delete();
    if (this.stacks.find(child.name)) throw new Error(failure(child, 'deleted'));
  }
}
