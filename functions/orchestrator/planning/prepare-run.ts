import { memoize } from 'es-toolkit/function';
import { mapValues } from 'es-toolkit/object';
import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { own } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { firstCheckpoint, type PlannedStack, type Run, type RunSpec } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import type { RunSettings } from '../../protocol/settings';
import { openCipher } from '../../secrets/encryption';
import type { GivenSecrets } from '../../secrets/given';
import type { Connection } from '../../store/backend';
import { fromStoredFailures } from '../../store/cdkd/convert';
import { exportsOf } from '../../store/cdkd/exports';
import { refusalsFor } from '../../store/cdkd/refusals';
import { assertNotExporting } from '../../store/export/progress';
import type { Journal } from '../../store/journal';
import { readJournal } from '../../store/journal';
import { recordsOf } from '../../store/state';
import { noEchoDefaultsOf } from '../../template/read/no-echo-defaults';
import { loadRun } from '../checkpoint/load-run';
import { mayMove, versionOf } from '../moves/needed';
import { fillInEarlierImports } from './earlier-imports';
import { expandStacks } from './expand';
import type { AccountLookups } from './lookups/account';
import type { Basis } from './lookups/basis';
import type { RegionStates } from './lookups/region-states';
import { assertUploadUnchanged } from './lookups/upload';
import { chooseParameters } from './parameter-values';
import { Refused } from './refusal';
import type { StackRequest } from './request';
import { withSsmValuesRead } from './ssm-values';
import { StackTree } from './stack-tree';
import { readTimings, type Timings } from './timings';
import { loadTypes } from './types';

/** What every task that plans is given. */
export interface PlanningContext extends Connection {
  settings: RunSettings;
  /** The execution that someone started. */
  executionArn: string;
  /** In a read-only plan, no other secret is decrypted. Pass it to each cipher that a template can reach. */
  givenSecrets?: GivenSecrets;
}

export interface Planning extends PlanningContext {
  request: StackRequest;
  tree: StackTree;
  /** Absent for a dry run. */
  identity?: { runId: string; startedAt: number };
  /** Their read, if it has been started. */
  timings?: Promise<Timings>;
  /** A dry run of several stacks gives the states as the earlier stacks would leave them. */
  others?: RegionStates;
}

function assertCommandApplies(
  { request: { command, stackName }, tree, backend }: Planning,
  journal: Journal | undefined,
): void {
  if (command !== 'deploy' && !tree.stored.has(stackName)) {
    throw new CdkplaneError(
      'STACK_NOT_FOUND',
      `There is no stack ${stackName} in ${backend.environment ?? backend.region}. \`cdkplane state list\` shows those there are, by the names that commands take.`,
    );
  }
  if (command === 'rollback' && !journal?.segments.length) {
    throw new CdkplaneError(
      'NOTHING_TO_ROLL_BACK',
      `${stackName} has no failed deploy to undo. To go back to an earlier version, deploy that version.`,
    );
  }
}

function assertNestingKept(stacks: Readonly<Record<string, PlannedStack>>, tree: StackTree): void {
  for (const [stackName, { resources }] of Object.entries(stacks)) {
    for (const [logicalId, { type }] of Object.entries(resources)) {
      const recorded = own(tree.stored.get(stackName)?.state.resources, logicalId)?.resourceType ?? type;
      if (recorded === type || ![recorded, type].includes(NESTED_STACK)) continue;
      throw new CdkplaneError(
        'INVALID_TEMPLATE',
        `Resources.${logicalId} of ${stackName} changes from ${recorded} to ${type}. Give it a new logical id.`,
      );
    }
  }
}

async function compile(
  { backend, target, settings, executionArn, givenSecrets, request, tree, identity }: Planning,
  lookups: AccountLookups,
): Promise<Pick<RunSpec, 'stacks' | 'parameters'>> {
  const source = request.deploy;
  if (!source) return { stacks: {} };
  const cipher = memoize(() =>
    openCipher({
      region: backend.homeRegion,
      keyArn: settings.encryptionKeyArn,
      documents: [tree.states, source.parameters, lookups.imported, noEchoDefaultsOf(source), source.outsideTemplates],
      durable: identity !== undefined,
      given: givenSecrets,
    }),
  );
  const parameters = await chooseParameters(request, source, tree.stored.get(request.stackName)?.state, cipher);
  const stacks = await expandStacks({
    backend,
    target,
    source: { ...source, parameters: parameters.given },
    storage: request.markedStorage ?? backend.defaultAssetStorage,
    tree,
    lookups,
    cipher,
    transformsFor: request.options.cloudFormationFallback ? { executionArn } : undefined,
  });
  return { stacks, parameters };
}

function expectSameStates(basis: Basis, tree: StackTree): void {
  for (const name of tree.names) basis.expectSame(`the state of ${name}`, versionOf(tree.stored.get(name)));
}

function startingPoints(tree: StackTree): RunSpec['before'] {
  return mapValues(Object.fromEntries(tree.stored), ({ state, etag }) => ({
    etag,
    imports: state.imports,
    outputReads: state.outputReads,
    hadExports: Object.keys(exportsOf(state)).length > 0,
  }));
}

/** Reads the state, compiles the templates and loads their types. What it finds wrong is added to `refusals`. */
export async function prepareRun(planning: Planning, lookups: AccountLookups, refusals: Refusal[]): Promise<Run> {
  const { backend, target, request, tree, identity } = planning;
  const { command, stackName, options } = request;
  const { basis } = lookups;
  const stack = { stackName, region: backend.region };
  const journalFile = tree.files.get(backend.state.keys.journal(stack));
  const journalReader = { keys: backend.state.keys, get: () => journalFile };
  const [state, journal, timings] = await Promise.all([
    tree.load(),
    readJournal(journalReader, stack),
    identity && (planning.timings ?? readTimings(backend)),
    assertUploadUnchanged(backend, request),
    basis.decryptSsmValues(backend.homeRegion),
    backend.environments.assertReachable(backend.account),
  ]);
  expectSameStates(basis, tree);
  basis.expectSame(`the journal of ${stackName}`, (await journalFile)?.etag ?? null);
  assertNotExporting(qualifiedName({ stackName, environment: backend.environment }), state);
  assertCommandApplies(planning, journal);
  if (command === 'destroy' && state?.terminationProtection) {
    const remedy = 'Deploy it with terminationProtection set to false first.';
    refusals.push({ code: 'STACK_PROTECTED', message: `${stackName} has termination protection. ${remedy}` });
  }
  if (command === 'rollback') await fillInEarlierImports(backend, tree, journal);

  const { stacks, parameters } = await compile(planning, lookups);
  // The templates may have nested stacks that the state does not.
  expectSameStates(basis, tree);
  assertNestingKept(stacks, tree);
  const treeOf = (name: string): StackTree => new StackTree(backend, name);
  const moves =
    mayMove(request, state) &&
    (await (await import('../moves/plan')).planMoves({ ...planning, treeOf }, stacks, journal));
  if (moves && moves.refusals.length > 0) throw new Refused(moves.refusals);
  const states = moves ? moves.states : mapValues(Object.fromEntries(tree.stored), (stored) => stored.state);
  const records = Object.values(states)
    .flatMap(recordsOf)
    .map(({ record }) => record);
  const { types, refusals: unknown } = await loadTypes(planning, stacks, records, options);
  refusals.push(...unknown);

  const recorded = tree.states.flatMap(({ imports = [] }) => imports);
  const spec: RunSpec = {
    ...(identity ?? { runId: 'dry-run', startedAt: Date.now() }),
    command,
    stackName,
    environment: target.environment,
    environmentUri: backend.environment,
    options,
    stacks,
    settings: request.deploy?.settings,
    tags: request.deploy?.tags,
    parameters,
    before: startingPoints(tree),
    locked: tree.names,
    newImports: lookups.imported.filter(
      (found) =>
        !tree.names.includes(found.sourceStack) &&
        !recorded.some((old) => old.sourceStack === found.sourceStack && old.exportName === found.exportName),
    ),
    removedExports: [],
    approved: request.approved && { planId: request.approved.planId, bounds: request.approved.bounds },
    hasPin: false,
    types,
    ssmValues: {},
    usualMs: timings?.usualMs ?? {},
    timingsETag: timings?.etag,
  };
  refusals.push(...refusalsFor(command, states, journal, Object.keys(spec.stacks)));
  fromStoredFailures(states, journal, (type) => own(types, type)?.tagging?.form === 'map');
  const run = await withSsmValuesRead(
    lookups,
    await loadRun(
      backend,
      spec,
      firstCheckpoint(states, journal, timings?.changeTimes),
      [states, journal, stacks],
      planning.givenSecrets,
    ),
  );
  if (moves) moves.recordIn(run);
  return run;
}
