import { CdkplaneError } from '../../core/errors';
import { type Json, own, same } from '../../core/json';
import { SSM_PARAMETER } from '../../core/resource-types';
import { exclusiveDeploy, type Run } from '../../engine';
import { parseReference } from '../../secrets/references';
import { plainSsmReferences } from '../../secrets/tokens';
import { surelyExports } from '../../store/cdkd/exports';
import { sourceRootOf } from '../../store/environments/locate';
import { linksOf } from './implied-order';
import { type Dependencies, dependsOn, inWaves } from './order';
import type { StackPlan } from './plan-stacks';

// A stack usually follows the one that it imports from. When it stops importing what that one removes, it must go first.

interface Link {
  consumer: string;
  producer: string;
  /** What the consumer reads, in words for a message. */
  what: string;
}

/** An import that the consumer drops, of an export that the producer changes or removes, or may. */
type DroppedImport = Link & { isCertain: boolean };

/** A value that the consumer reads, and that the producer has yet to create or change. */
type Need = Link & { exists: boolean };

/** For a stack that cannot be planned yet, only the names that its template spells out are known. */
function importsOf({ request: { deploy }, planned }: StackPlan): string[] {
  if (!planned) return deploy ? linksOf(deploy).imports.filter((name) => typeof name === 'string') : [];
  return Object.values(planned.run.spec.stacks).flatMap(({ imports = [] }) => imports.map((one) => one.exportName));
}

function droppedImports(consumer: StackPlan, { name: producer, planned }: StackPlan): DroppedImport[] {
  const mayWithdraw = (name: string): boolean => !planned || [...planned.withdrawing.values()].flat().includes(name);
  return consumer.states
    .flatMap(({ imports = [] }) => imports)
    .filter((source) => sourceRootOf(consumer.backend, source) === producer && mayWithdraw(source.exportName))
    .filter(({ exportName }) => !importsOf(consumer).includes(exportName))
    .map(({ exportName }) => ({
      consumer: consumer.name,
      producer,
      what: exportName,
      isCertain: planned?.run.spec.removedExports.includes(exportName) ?? false,
    }));
}

function exportValue({ state: { stacks } }: Run, name: string): Json | undefined {
  return Object.values(stacks).find((state) => surelyExports(state, name))?.outputs[name];
}

export function parametersReadBy({ planned }: StackPlan): string[] {
  if (!planned) return [];
  const { stacks, ssmValues } = planned.run.spec;
  const references = [...plainSsmReferences(stacks), ...Object.keys(ssmValues)];
  return [...planned.parametersRead, ...references.map((reference) => parseReference(reference).name)];
}

export function parameterValue({ state: { stacks } }: Run, name: string): Json | undefined {
  return Object.values(stacks)
    .flatMap(({ resources }) => Object.values(resources))
    .find(
      ({ resourceType, physicalId, properties }) =>
        resourceType === SSM_PARAMETER && [physicalId, properties.Name].includes(name),
    )?.properties.Value;
}

function needsOf(consumer: StackPlan, producer: StackPlan): Need[] {
  if (!producer.planned) return [];
  const { run, certain, possible } = producer.planned;
  const need = (what: string, after: Run, valueIn: (moment: Run) => Json | undefined): Need[] => {
    const [now, then] = [valueIn(run), valueIn(after)];
    const link = { consumer: consumer.name, producer: producer.name, what };
    return then === undefined || same(now, then) ? [] : [{ ...link, exists: now !== undefined }];
  };
  const stacks = Object.values(consumer.planned?.run.spec.stacks ?? {});
  const outputs = stacks
    .flatMap(({ outputReads = [] }) => outputReads)
    .filter((source) => sourceRootOf(consumer.backend, source) === producer.name)
    .flatMap(({ sourceStack, outputName: name }) =>
      need(`the output ${name}`, possible.end, ({ state }) => own(own(state.stacks, sourceStack)?.outputs, name)),
    );
  if (consumer.request.environment !== producer.request.environment) return outputs;
  return [
    // An export that only may change cannot change while it is imported, in either order.
    ...importsOf(consumer).flatMap((name) => need(`the export ${name}`, certain.end, (at) => exportValue(at, name))),
    ...outputs,
    ...parametersReadBy(consumer).flatMap((name) =>
      need(`the SSM parameter ${name}`, possible.end, (at) => parameterValue(at, name)),
    ),
  ];
}

function noOrderWorks({ consumer, producer, what }: DroppedImport, obstacle: Need | undefined): CdkplaneError {
  const first = `${consumer} must stop importing ${what} before ${producer} changes or removes it`;
  const cause = obstacle
    ? `${obstacle.consumer} needs ${obstacle.what} from this deploy of ${obstacle.producer}`
    : `${producer} has to be deployed before ${consumer}`;
  const remedy = obstacle?.exists
    ? `Run ${exclusiveDeploy([consumer])} first, and then deploy again.`
    : `Keep ${what} as it is in ${producer} for now (in the CDK, with \`exportValue\`), ` +
      `and run ${exclusiveDeploy([producer, consumer])}. Then change or remove ${what}, and deploy again.`;
  return new CdkplaneError('EXPORT_IN_USE', `${first}, but ${cause}, so neither can go first. ${remedy}`);
}

/**
 * The order in which no stack removes an export before its consumers have dropped it, or `undefined` if `given` will do.
 * A dependency is set aside only where the deploy would be refused otherwise, and never one that carries a new value.
 */
export function withConsumersFirst(plans: readonly StackPlan[], given: Dependencies): Dependencies | undefined {
  if (plans.some(({ request }) => request.command !== 'deploy')) return undefined;
  const pairs = plans.flatMap((consumer) =>
    plans.filter((other) => other !== consumer).map((producer) => ({ consumer, producer })),
  );
  const waves = inWaves(given);
  const isBefore = (left: string, right: string): boolean =>
    waves.findIndex((wave) => wave.includes(left)) < waves.findIndex((wave) => wave.includes(right));
  const dropped = pairs.flatMap(({ consumer, producer }) => droppedImports(consumer, producer));
  if (dropped.every(({ consumer, producer }) => isBefore(consumer, producer))) return undefined;

  const order = new Map(plans.map(({ name }): [string, string[]] => [name, []]));
  /** False if the order so far has them the other way round. */
  const follow = (later: string, earlier: string): boolean => {
    if (dependsOn(order, earlier, later)) return false;
    order.get(later)?.push(earlier);
    return true;
  };
  const keepDependencies = ({ name }: StackPlan): void => {
    for (const earlier of given.get(name) ?? []) follow(name, earlier);
  };

  const needs = pairs
    .flatMap(({ consumer, producer }) => needsOf(consumer, producer))
    .filter(({ consumer, producer }) => isBefore(producer, consumer));
  for (const { consumer, producer } of needs) follow(consumer, producer);
  for (const link of dropped.filter(({ isCertain }) => isCertain)) {
    if (follow(link.producer, link.consumer)) continue;
    const between = needs.filter(
      (need) => dependsOn(order, link.consumer, need.consumer) && dependsOn(order, need.producer, link.producer),
    );
    throw noOrderWorks(link, between.find(({ exists }) => !exists) ?? between[0]);
  }
  plans.forEach(keepDependencies);
  for (const { consumer, producer } of dropped) follow(producer, consumer);
  return order;
}
