import type { Step, StepSeed } from '../model/step';

export interface StepNode {
  seed: StepSeed;
  /** True for an edge that is only a precaution, and is the first to go when edges form a cycle. */
  needs: Map<StepNode, boolean>;
  neededBy: Set<StepNode>;
}

/** Collects the steps of a phase and the order among them. */
export class StepGraph {
  readonly nodes: StepNode[] = [];

  add(seed: StepSeed): StepNode {
    const node: StepNode = { seed, needs: new Map(), neededBy: new Set() };
    this.nodes.push(node);
    return node;
  }

  order(first: StepNode | undefined, second: StepNode | undefined, { precaution = false } = {}): void {
    if (!first || !second || first === second) return;
    second.needs.set(first, precaution && (second.needs.get(first) ?? true));
    first.neededBy.add(second);
  }

  /** Adds a step that needs all the others so far. */
  endWith(seed: StepSeed): this {
    const ends = this.nodes.filter(({ neededBy }) => neededBy.size === 0);
    const last = this.add(seed);
    for (const end of ends) this.order(end, last);
    return this;
  }

  /** In an order that respects the edges, each ranked by the longest path from it to the end. */
  toSteps(durationOf: (seed: StepSeed) => number): Step[] {
    const sorted = this.sorted();
    const position = new Map(sorted.map((node, index) => [node, index]));
    const steps = sorted.map((node, index): Step => {
      const needs = [...node.needs.keys()].map((need) => position.get(need) ?? index).filter((need) => need < index);
      return { ...node.seed, needs, rank: 0, status: 'waiting' };
    });
    for (const step of steps.toReversed()) {
      step.rank += durationOf(step);
      for (const index of step.needs) {
        const need = steps[index];
        if (need) need.rank = Math.max(need.rank, step.rank);
      }
    }
    return steps;
  }

  /** Templates have no cycles, but records from different deploys can. A cycle must not block a delete for good. */
  private sorted(): StepNode[] {
    const unmet = new Map(this.nodes.map((node) => [node, node.needs.size]));
    const sorted: StepNode[] = [];
    const take = (node: StepNode): void => {
      unmet.delete(node);
      sorted.push(node);
    };
    for (const node of this.nodes) if (node.needs.size === 0) take(node);
    for (let next = 0; next < this.nodes.length; next++) {
      if (next === sorted.length) take(weakestLink([...unmet.keys()], unmet));
      for (const later of sorted[next]?.neededBy ?? []) {
        const left = unmet.get(later);
        if (left === 1) take(later);
        else if (left !== undefined) unmet.set(later, left - 1);
      }
    }
    return sorted;
  }
}

function weakestLink(stuck: StepNode[], unmet: ReadonlyMap<StepNode, number>): StepNode {
  const firmNeeds = (node: StepNode): number =>
    [...node.needs].filter(([need, precaution]) => !precaution && unmet.has(need)).length;
  return (
    stuck.find((node) => firmNeeds(node) === 0) ??
    stuck.reduce((best, node) => (firmNeeds(node) < firmNeeds(best) ? node : best))
  );
}
