import { mapValues } from 'es-toolkit/object';
import type { Failure } from '../../core/errors';
import { own } from '../../core/json';
import { changedOnly, countsOf, dataLostIn, failureOf, type Run, resultOf, retainedBy } from '../../engine';
import type { Outcome } from '../../protocol/output';
import { hideEncrypted } from '../../secrets/tokens';

export const CONFLICT: Failure = {
  code: 'STATE_CONFLICT',
  message:
    "Something else took or deleted this stack's lock, or wrote its state, during the run, so the run stopped. " +
    'What it made is in the state. Deploy again.',
};

export function outcomeOf(run: Run, conflict = false): Outcome {
  const { spec, state, history, result } = run;
  const ids = Object.keys(own(spec.stacks, spec.stackName)?.outputs ?? {});
  const stored = Object.entries(own(state.stacks, spec.stackName)?.outputs ?? {});
  const outputs = Object.fromEntries(spec.command === 'deploy' ? stored.filter(([id]) => ids.includes(id)) : stored);
  const unverified = history.events.flatMap(({ eventType, logicalId = '' }) =>
    eventType === 'RESOURCE_GUARD_INDETERMINATE' ? [logicalId] : [],
  );
  return {
    output: {
      stackName: spec.stackName,
      region: spec.environment.region,
      environment: spec.environmentUri,
      runId: spec.runId,
      result: resultOf(run),
      counts: countsOf(run),
      changedOnly: changedOnly(run),
      retained: retainedBy(run),
      outputs: mapValues(outputs, hideEncrypted),
      unverified: spec.command === 'destroy' && unverified.length > 0 ? unverified : undefined,
      warnings: result.warnings,
      ...spec.risks,
      losesData: dataLostIn(run),
    },
    failure: failureOf(run) ?? (conflict ? CONFLICT : undefined),
  };
}
