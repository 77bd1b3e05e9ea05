import { type Environment, parseEnvironmentUri, qualifiedName } from '../../core/environment';
import { isObject, type Json, own } from '../../core/json';
import type { DeploySource } from '../planning/request';
import { dependsOn } from './order';
import type { SourcedStack } from './sources';

/** The arguments of every call of one function, at any depth. */
function argumentsOf(name: string, value: Json): Json[] {
  if (typeof value !== 'object' || value === null) return [];
  const argument = isObject(value) ? own(value, name) : undefined;
  return argument === undefined ? Object.values(value).flatMap((item) => argumentsOf(name, item)) : [argument];
}

const fieldOf = (value: Json | undefined, name: string): Json | undefined =>
  isObject(value) ? value[name] : undefined;

interface Links {
  exports: unknown[];
  imports: unknown[];
  /** The arguments of each Fn::GetStackOutput. */
  reads: Json[];
}

export function linksOf({ template, nestedTemplates }: DeploySource): Links {
  const bodies = [template, ...Object.values(nestedTemplates)].map(({ body }) => body);
  const outputs = bodies.flatMap(({ Outputs }) => (isObject(Outputs) ? Object.values(Outputs) : []));
  return {
    exports: outputs.map((output) => fieldOf(fieldOf(output, 'Export'), 'Name')),
    imports: argumentsOf('Fn::ImportValue', bodies),
    reads: argumentsOf('Fn::GetStackOutput', bodies),
  };
}

interface LinkedStack extends Links, Pick<Environment, 'account' | 'region'> {
  name: string;
  stackName: string;
}

/** A region or a role that is not spelt out is taken to be the reader's own. */
function readsFrom(consumer: LinkedStack, producer: LinkedStack): boolean {
  const isProducer = (request: Json): boolean => {
    const [region, role] = [fieldOf(request, 'Region'), fieldOf(request, 'RoleArn')];
    return (
      fieldOf(request, 'StackName') === producer.stackName &&
      (typeof region === 'string' ? region : consumer.region) === producer.region &&
      (typeof role === 'string' ? role.split(':')[4] : consumer.account) === producer.account
    );
  };
  const sharesExports = consumer.account === producer.account && consumer.region === producer.region;
  return (
    consumer.reads.some(isProducer) ||
    (sharesExports && consumer.imports.some((wanted) => producer.exports.includes(wanted)))
  );
}

/**
 * Each stack's dependencies, with those that it reads from by a literal name. CDK records no dependency for these,
 * and such an app works only because `cdk deploy` takes one stack at a time.
 */
export function withImpliedOrder(stacks: readonly SourcedStack[], home: Environment): Map<string, string[]> {
  const dependencies = new Map(stacks.map((stack) => [qualifiedName(stack), [...stack.dependencies]]));
  const link = (stack: SourcedStack): LinkedStack => ({
    ...(parseEnvironmentUri(stack.environment ?? '') ?? home),
    ...linksOf(stack),
    name: qualifiedName(stack),
    stackName: stack.stackName,
  });
  const linked = stacks.length > 1 ? stacks.map(link) : [];
  for (const producer of linked) {
    for (const consumer of linked.filter((other) => readsFrom(other, producer))) {
      // Stacks that were deployed in steps can import from each other.
      if (!dependsOn(dependencies, producer.name, consumer.name)) dependencies.get(consumer.name)?.push(producer.name);
    }
  }
  return dependencies;
}
