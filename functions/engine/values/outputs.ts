import { qualifiedName } from '../../core/environment';
import type { Failure } from '../../core/errors';
import { type Json, type JsonObject, own, same } from '../../core/json';
import { holdsUnknown, UNKNOWN } from '../../core/unknown';
import { exportsOf, isOutputMasked } from '../../store/cdkd/exports';
import { rootNameOf } from '../../store/keys';
import type { StackState } from '../../store/state';
import { at } from '../../template/refusal';
import type { Evaluated, Unknown } from '../model/diagnostics';
import type { Run } from '../model/run';
import { stateOf } from '../state/working-state';
import { spelledAsRecorded } from './numbers';
import { resolveOutput } from './resolve';

export interface Outputs {
  values: JsonObject;
  exports: JsonObject;
}

function outputsFrom(entries: readonly { id: string; exportName?: string; value?: Json }[]): Outputs {
  const present = entries.flatMap(({ value, ...names }) => (value === undefined ? [] : [{ ...names, value }]));
  return {
    values: Object.fromEntries(present.map(({ id, value }) => [id, value])),
    exports: Object.fromEntries(
      present.flatMap(({ exportName: name, value }) => (name === undefined ? [] : [[name, value]])),
    ),
  };
}

export function evaluateOutputs(run: Run, stackName: string): Required<Evaluated<Outputs>> {
  const outputs = Object.entries(own(run.spec.stacks, stackName)?.outputs ?? {}).map(([id, output]) => {
    const { exportName } = output;
    const unknowns: Unknown[] = [];
    const resolved = at(`Outputs.${id} of ${stackName}`, () => resolveOutput(run, stackName, output.value, unknowns));
    const [state, name] = [stateOf(run, stackName), exportName ?? id];
    const recorded = isOutputMasked(state, name) ? UNKNOWN : (own(state?.outputs, name) ?? UNKNOWN);
    const value = resolved && spelledAsRecorded(run, stackName, recorded, resolved);
    return { id, exportName, value, unknowns, ifUnchanged: unknowns.length > 0 ? recorded : value };
  });
  return {
    value: outputsFrom(outputs),
    unknowns: outputs.flatMap(({ unknowns }) => unknowns),
    ifUnchanged: outputsFrom(outputs.map((output) => ({ ...output, value: output.ifUnchanged }))),
  };
}

/** The exports that a stack has now, and would lose or change with these. */
export function withdrawnExports(run: Run, before: StackState | undefined, after: JsonObject): string[] {
  return Object.entries(exportsOf(before))
    .filter(([name, value]) => {
      const next = own(after, name);
      // A mask cannot be compared with a value.
      if (next !== undefined && isOutputMasked(before, name)) return false;
      return next === undefined || holdsUnknown(next) || !same(run.reveal(value), run.reveal(next));
    })
    .map(([name]) => name);
}

/** By export name, the stacks that import it. */
type Importers = Readonly<Record<string, string[]>>;

/** The command that deploys these stacks, or the roots of nested ones, and none that they depend on. */
export function exclusiveDeploy(stackNames: readonly string[]): string {
  const roots = [...new Set(stackNames.map(rootNameOf))].join(' ');
  return `\`cdkplane deploy --exclusively ${roots}\` ("exclusively": true in an execution's input)`;
}

export function exportInUse(
  exportNames: readonly string[],
  importers: Importers,
  environment?: string,
): Failure | undefined {
  const importersOf = (name: string): string[] => own(importers, name) ?? [];
  const inUse = exportNames.filter((name) => importersOf(name).length > 0);
  if (inUse.length === 0) return undefined;
  const stacks = inUse.flatMap(importersOf).map((stackName) => qualifiedName({ stackName, environment }));
  const listed = inUse.map((name) => `${name} (imported by ${importersOf(name).join(', ')})`);
  return {
    code: 'EXPORT_IN_USE',
    message:
      `This would change or remove ${listed.join(' and ')}. ` +
      `Remove the import and run ${exclusiveDeploy(stacks)} first, or destroy what imports it.`,
  };
}
