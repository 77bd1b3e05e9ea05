import type { Failure } from '../../core/errors';
import { own, same } from '../../core/json';
import { exportInUse, type Run, type RunSpec } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import type { Backend } from '../../store/backend';
import { exportsOf, surelyExports } from '../../store/cdkd/exports';
import { RegionStates } from './lookups/region-states';

// A consumer saves its imports, then reads the producer's state. A producer marks its exports as withdrawing, then
// reads the consumers' states. A stack claims a new export name, then reads every other state. In each case whichever
// run comes second sees the other.

/** The stacks that import from this run's stacks, by export name. The run's own count as their templates have them. */
export async function findImporters(states: RegionStates, spec: RunSpec): Promise<Record<string, string[]>> {
  const importers = new Map<string, string[]>();
  for (const [stackName, { imports = [] }] of [...(await states.all(spec.locked)), ...Object.entries(spec.stacks)]) {
    for (const { sourceStack, sourceRegion, exportName } of imports) {
      if (!spec.locked.includes(sourceStack) || sourceRegion !== spec.environment.region) continue;
      importers.set(exportName, [...(importers.get(exportName) ?? []), stackName]);
    }
  }
  return Object.fromEntries(importers);
}

function plannedExports({ stacks }: RunSpec): { stackName: string; name: string }[] {
  return Object.entries(stacks).flatMap(([stackName, { outputs }]) =>
    Object.values(outputs).flatMap(({ exportName: name }) => (name === undefined ? [] : [{ stackName, name }])),
  );
}

const nameTaken = (message: string): Refusal => ({ code: 'EXPORT_NAME_TAKEN', message });

export function* checkExportedOnce(specs: readonly RunSpec[]): Generator<Refusal> {
  const exporters = new Map<string, string>();
  for (const { stackName, name } of specs.flatMap(plannedExports)) {
    const rival = exporters.get(name);
    if (rival) yield nameTaken(`${rival} and ${stackName} both export ${name}. Rename one.`);
    exporters.set(name, stackName);
  }
}

/** The names that none of the run's stacks exports yet. */
export function newExports({ spec, state }: Run): { stackName: string; name: string }[] {
  const held = Object.values(state.stacks).flatMap((state) => Object.keys(exportsOf(state)));
  return plannedExports(spec).filter(({ name }) => !held.includes(name));
}

/** Every state is read, but only for a name that is new to its stack: the index may lack the holder. */
export async function checkExportNamesFree(states: RegionStates, run: Run): Promise<Refusal[]> {
  const wanted = newExports(run).map(({ name }) => name);
  const others = wanted.length > 0 ? await states.all(run.spec.locked) : [];
  const imports = others.flatMap(([, state]) => state.imports ?? []);
  const taken = others.flatMap(([holder, state]) =>
    wanted.flatMap((name) => {
      const isImported = imports.some(({ sourceStack, exportName }) => sourceStack === holder && exportName === name);
      const isExported = surelyExports(state, name) || isImported;
      if (!isExported && !state.claimedExports?.includes(name)) return [];
      const does = isExported ? 'already exports' : 'is about to export';
      return nameTaken(`${holder} ${does} ${name}. Give this export another name.`);
    }),
  );
  return [...checkExportedOnce([run.spec]), ...taken];
}

/** Checks the other stacks' states again, now that they can see what `declareExports` saved. */
export async function confirmExports(backend: Backend, run: Run): Promise<Failure | undefined> {
  const { spec, state } = run;
  const states = new RegionStates(backend);
  const [taken] = await checkExportNamesFree(states, run);
  if (taken) return taken;
  for (const { sourceStack, exportName, value } of spec.newImports) {
    const producer = await states.get(sourceStack);
    const isUnchanged = same(own(exportsOf(producer), exportName), value);
    if (isUnchanged && !producer?.withdrawingExports?.includes(exportName)) continue;
    return {
      code: 'EXPORT_NOT_FOUND',
      message: `${sourceStack} is changing or removing its export ${exportName}. Deploy again when it is done.`,
    };
  }
  if (!Object.values(state.stacks).some(({ withdrawingExports }) => withdrawingExports)) return undefined;
  state.importers = await findImporters(states, spec);
  return exportInUse(spec.removedExports, state.importers, spec.environmentUri);
}
