import { omit, pick } from 'es-toolkit/object';
import pLimit from 'p-limit';
import { own } from '../../functions/core/json';
import type { Layer } from '../gateway/request';
import { describeResources, describeStack, summarize } from './describe';
import type { Stack } from './stack';
import type { Stacks } from './stacks';
import { readTemplate, requestIn } from './submission';
import { Input, resultReply, unsupported, validationError } from './wire';

const RESOURCES_IN_A_PAGE = 100;

// biome-ignore lint/suspicious/noConfusingVoidType: several operations have an empty result
type Operation = (input: Input) => Promise<object> | object | void;

function operationsOf(stacks: Stacks): Record<string, Operation> {
  const live = (): Stack[] => stacks.all.filter(({ status }) => status !== 'DELETE_COMPLETE');
  return {
    CreateStack: async (input) => ({ StackId: (await stacks.create(input)).id }),
    UpdateStack: async (input) => ({ StackId: (await stacks.update(input)).id }),
    DeleteStack: (input) => stacks.delete(input),
    DescribeStacks: (input) => ({
      Stacks: (input.optional('StackName') ? [stacks.named(input)] : live()).map(describeStack),
    }),
    DescribeStackEvents: (input) => ({ StackEvents: stacks.named(input).events }),
    DescribeStackResources: (input) => ({
      StackResources: describeResources(stacks.namedOrHolding(input)).slice(0, RESOURCES_IN_A_PAGE),
    }),
    ListStackResources(input) {
      const [all, start] = [describeResources(stacks.named(input)), Number(input.optional('NextToken') ?? 0)];
      const end = start + RESOURCES_IN_A_PAGE;
      return { StackResourceSummaries: all.slice(start, end), NextToken: end < all.length ? end : undefined };
    },
    ListExports: () => ({ Exports: stacks.exports.all() }),
    ListImports(input) {
      const name = input.required('ExportName');
      const Imports = stacks.exports.importersOf(name).map((stack) => stack.name);
      if (Imports.length > 0) return { Imports };
      throw validationError(`Export '${name}' is not imported by any stack.`);
    },
    UpdateTerminationProtection: (input) => ({ StackId: stacks.protect(input).id }),
    GetStackPolicy: (input) => ({ StackPolicyBody: stacks.named(input).policy }),
    SetStackPolicy(input) {
      stacks.named(input).policy = input.required('StackPolicyBody');
    },
    async GetTemplateSummary(input) {
      const { body = {} } = input.optional('StackName')
        ? (stacks.named(input).submission ?? {})
        : await readTemplate(requestIn(input), stacks.moto);
      return summarize(body, stacks.provisioner);
    },
    ListStacks(input) {
      const wanted = input.texts('StackStatusFilter');
      const listed = stacks.all.filter(({ status }) => wanted.length === 0 || wanted.includes(status));
      return {
        StackSummaries: listed.map((stack) =>
          pick(describeStack(stack), ['StackId', 'StackName', 'CreationTime', 'StackStatus', 'ParentId', 'RootId']),
        ),
      };
    },
    GetTemplate(input) {
      const changeSet = input.optional('ChangeSetName') ? stacks.namedChangeSet(input) : undefined;
      if (changeSet?.processed) return { TemplateBody: JSON.stringify(changeSet.processed) };
      // As on AWS, each character outside ASCII comes back as a question mark.
      const text = (changeSet ?? stacks.named(input)).submission?.text ?? '';
      return { TemplateBody: text.replace(/\P{ASCII}/gu, '?') };
    },
    async CreateChangeSet(input) {
      const { ChangeSetId: Id, StackId } = (await stacks.createChangeSet(input)).description;
      return { Id, StackId };
    },
    DescribeChangeSet: (input) => stacks.namedChangeSet(input).description,
    ExecuteChangeSet: (input) => stacks.executeChangeSet(input),
    DeleteChangeSet: (input) => stacks.deleteChangeSet(input),
    ListChangeSets(input) {
      const owner = stacks.named(input);
      const owned = stacks.changeSets.filter(({ stack }) => stack === owner);
      return { Summaries: owned.map(({ description }) => omit(description, ['Changes'])) };
    },
  };
}

/** Answers CloudFormation's calls, because moto's CloudFormation reports success for resources that it ignores. */
export function cloudFormationApi(stacks: Stacks): Layer {
  const operations = operationsOf(stacks);
  // Accepting a call takes several steps, between which no other may be accepted.
  const oneAtATime = pLimit(1);
  return async (request, next) => {
    const [service, name = ''] = request.operation.split(':');
    if (service !== 'cloudformation') return stacks.customResources.layer(request, next);
    const operation = own(operations, name);
    if (!operation) throw unsupported(name);
    return resultReply(name, (await oneAtATime(() => operation(new Input(request.body)))) ?? {});
  };
}
