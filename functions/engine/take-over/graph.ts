import { isCustomResource, NESTED_STACK } from '../../core/resource-types';
import { applyGraph } from '../graph/apply';
import { StepGraph } from '../graph/step-graph';
import { plannedResource, type Run } from '../model/run';
import type { StepOf, StepSeed } from '../model/step';

// A take-over has the steps of a deploy of CloudFormation's template, but each only makes its resource's record.
//
//   apply:    find each resource ─▶ set Retain ─▶ record what uses a custom resource's Data ─▶ commit
//   cleanup:  wait ─▶ delete CloudFormation's stack

function onStack({ spec: { stackName } }: Run, action: StepOf<'cloudformation'>['action']): StepSeed {
  return { kind: 'cloudformation', action, stackName, logicalId: stackName, resourceType: NESTED_STACK };
}

function needsData(run: Run, seed: StepSeed): boolean {
  return isCustomResource(seed.resourceType) && (plannedResource(run, seed)?.wantedAttributes.length ?? 0) > 0;
}

/** CloudFormation's stack is updated as late as it can be, so that most failures leave it untouched. */
export function takeOverGraph(run: Run): StepGraph {
  if (run.spec.takeOver?.isRecorded) return new StepGraph();
  const graph = applyGraph(run);
  const nodes = [...graph.nodes];
  const retain = graph.add(onStack(run, 'retain'));
  // A Set is iterated as it grows.
  const later = new Set(nodes.filter(({ seed }) => needsData(run, seed)));
  for (const node of later) for (const dependent of node.neededBy) later.add(dependent);
  for (const node of nodes) {
    if (later.has(node)) graph.order(retain, node);
    else graph.order(node, retain);
  }
  return graph;
}

/** The first step takes a round, and the run learns in that round if its state could not be saved. */
export function stackDeletionGraph(run: Run): StepGraph {
  const graph = new StepGraph();
  graph.add(onStack(run, 'wait'));
  return graph.endWith(onStack(run, 'delete'));
}
