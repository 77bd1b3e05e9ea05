import { CdkplaneError } from '../../core/errors';
import { NESTED_STACK } from '../../core/resource-types';
import { didYouMean } from '../../core/suggest';
import type { RunOptions } from '../../protocol/input';
import { layerOf, recordsOf } from '../../store/state';
import type { Run } from '../model/run';
import { type Addressable, type AddressOption, addressableIn, addressesOf, fullAddress } from '../state/addresses';
import { entriesOf } from '../state/journal';
import { recordOf } from '../state/working-state';

const RECREATE_OPTIONS = ['recreate', 'recreateViaCcApi', 'recreateViaSdkProvider'] as const;
type RecreateOption = (typeof RECREATE_OPTIONS)[number];

const CONTRADICTIONS = [
  ['recreateViaSdkProvider', 'recreateViaCcApi'],
  ['recreateViaSdkProvider', 'pinCcApi'],
  ['recreate', 'recreateViaCcApi'],
  ['recreate', 'recreateViaSdkProvider'],
] as const;

const WAIVER = /^(\w+::\w+::\w+):([\w.]+)$/;

const invalid = (message: string): CdkplaneError => new CdkplaneError('INVALID_INPUT', message);

/** What can be said of the options before any template is read. */
export function assertOptionsAgree(options: RunOptions): void {
  const malformed = options.preferSdkRoute.find((waiver) => !WAIVER.test(waiver));
  if (malformed) {
    throw invalid(`"preferSdkRoute": write ${malformed} as Type:Property, such as AWS::ApiGatewayV2::Api:Body.`);
  }
}

/** A resource that an option can name. One of a stack that cannot be planned yet has no run. */
export interface Candidate extends Addressable {
  type: string;
  run?: Run;
  /** Without a run, this tells its environment. */
  environmentUri?: string;
}

/** What the options are checked against. */
export interface OptionScope {
  runs: readonly Run[];
  /** The resources of the stacks that cannot be planned yet: in their templates, and in their states. */
  unplanned?: { declared: Candidate[]; recorded: Candidate[] };
  /** The execution has stacks besides these, so an address that fits nothing here may fit there. */
  isPartial?: boolean;
}

function declaredIn(run: Run): Candidate[] {
  return Object.entries(run.spec.stacks).flatMap(([stackName, { resources }]) =>
    Object.entries(resources).map(([logicalId, { type, constructPath }]) => ({
      stackName,
      logicalId,
      constructPath,
      type,
      run,
    })),
  );
}

function recordedIn(run: Run): Candidate[] {
  return Object.entries(run.state.stacks).flatMap(([stackName, state]) =>
    recordsOf(state).map(({ logicalId, record }) => ({
      ...addressableIn(run, { stackName, logicalId }),
      type: record.resourceType,
    })),
  );
}

function journalledIn(run: Run): Candidate[] {
  return (run.journal.file?.segments.flatMap(entriesOf) ?? []).map(
    ({ stackName = run.spec.stackName, logicalId, resourceType: type }) => ({
      ...addressableIn(run, { stackName, logicalId }),
      type,
    }),
  );
}

const NOTHING_FITS: Partial<Record<AddressOption | 'import', string>> = {
  import: 'the template declares no such resource',
  retain: 'the state has no such resource',
  forget: 'the state has no such resource',
  skip: 'the journal has nothing to undo for it',
};

/** The one resource that each of an option's addresses names. */
function resolve(
  options: RunOptions,
  option: AddressOption | 'import',
  candidates: readonly Candidate[],
  { isPartial }: OptionScope,
): [string, Candidate][] {
  const addresses = option === 'import' ? Object.keys(options.import) : options[option];
  return addresses.flatMap((given): [string, Candidate][] => {
    const fitting = candidates.filter((candidate) => addressesOf(candidate).includes(given));
    const full = [...new Set(fitting.map(fullAddress))];
    if (full.length > 1) {
      throw invalid(`"${option}" names ${given}, which fits ${full.length} resources. Name one of ${full.join(', ')}.`);
    }
    if (new Set(fitting.map(({ run, environmentUri }) => run?.spec.environmentUri ?? environmentUri)).size > 1) {
      const remedy = 'Give its construct path, or name the stacks of one environment at a time.';
      throw invalid(`"${option}" names ${given}, which is in several environments. ${remedy}`);
    }
    if (fitting[0]) return [[given, fitting[0]]];
    if (isPartial) return [];
    const problem = NOTHING_FITS[option] ?? 'there is no resource with that logical id or construct path';
    const listing = option === 'import' ? 'diff' : 'state show STACK';
    const hint =
      didYouMean(given, candidates.flatMap(addressesOf)) || ` \`cdkplane ${listing}\` lists the logical ids.`;
    throw invalid(`"${option}" names ${given}, and ${problem}.${hint}`);
  });
}

function whyNotRecreate(option: RecreateOption, resource: Candidate): string | undefined {
  const { type, run } = resource;
  if (option === 'recreate') return type === NESTED_STACK ? 'is only the sum of its resources' : undefined;
  if (!run) return undefined;
  const { provider, isBuiltIn, cannotChangeLayer, cloudControl } = run.types.get(type);
  const layer = option === 'recreateViaCcApi' ? 'cc-api' : 'sdk';
  if (isBuiltIn) return 'belongs to neither layer';
  if (cannotChangeLayer) return cannotChangeLayer;
  if (layer === 'sdk' && !provider) return 'has no SDK provider';
  const shunsCloudControl =
    provider?.neverCloudControl || provider?.returnsFromCloudControl === 'always' || cloudControl === 'none';
  if (layer === 'cc-api' && shunsCloudControl) return 'cannot go through Cloud Control';
  // An option that is left in a script would otherwise destroy the resource on every deploy.
  const record = recordOf(run, resource);
  return record?.resourceType === type && layerOf(record) === layer ? 'is on that layer already' : undefined;
}

function assertWaiverFits(waiver: string, resources: readonly Candidate[], { isPartial }: OptionScope): void {
  const [, type = '', path = ''] = WAIVER.exec(waiver) ?? [];
  const ofType = resources.filter((resource) => resource.type === type);
  const types = ofType.find(({ run }) => run)?.run?.types;
  if (!types) {
    if (isPartial || ofType.length > 0) return;
    const types = resources.map((resource) => resource.type);
    throw invalid(`"preferSdkRoute" names ${type}, and there is no resource of that type.${didYouMean(type, types)}`);
  }
  if (!types.get(type).provider) throw invalid(`"preferSdkRoute" names ${type}, which has no SDK provider. Remove it.`);
  const { properties } = types.get(type);
  const [name = ''] = path.split('.');
  if (properties.includes(name)) return;
  throw invalid(`"preferSdkRoute" names ${name}, which is not a property of ${type}.${didYouMean(name, properties)}`);
}

/** Two addresses may be one resource, so this compares what they name. */
function assertNoContradiction(named: Record<RecreateOption | 'pinCcApi', [string, Candidate][]>): void {
  for (const [option, other] of CONTRADICTIONS) {
    const [both] = named[option].find(([, resource]) => named[other].some(([, rival]) => rival === resource)) ?? [];
    if (both) throw invalid(`${both} is named by both ${option} and ${other}, which contradict each other. Keep one.`);
  }
}

function assertImportedOnce(named: readonly [string, Candidate][]): void {
  const seen = new Map<Candidate, string>();
  for (const [given, resource] of named) {
    const other = seen.get(resource);
    if (other) throw invalid(`"import" names one resource twice, as ${other} and as ${given}. Keep one.`);
    seen.set(resource, given);
  }
}

/** An option that names nothing is a mistake, and ignoring it would do what its user meant to prevent. */
export function assertOptionsFit(options: RunOptions, scope: OptionScope): void {
  const { runs, unplanned } = scope;
  const declared = [...runs.flatMap(declaredIn), ...(unplanned?.declared ?? [])];
  const named = {
    pinCcApi: resolve(options, 'pinCcApi', declared, scope),
    recreate: resolve(options, 'recreate', declared, scope),
    recreateViaCcApi: resolve(options, 'recreateViaCcApi', declared, scope),
    recreateViaSdkProvider: resolve(options, 'recreateViaSdkProvider', declared, scope),
  };
  assertNoContradiction(named);
  for (const option of RECREATE_OPTIONS) {
    for (const [given, resource] of named[option]) {
      const reason = whyNotRecreate(option, resource);
      if (reason)
        throw invalid(`"${option}" names ${given}, a ${resource.type}, which ${reason}. Remove it from the option.`);
    }
  }
  for (const waiver of options.preferSdkRoute) assertWaiverFits(waiver, declared, scope);
  resolve(options, 'allowDataLoss', declared, scope);
  assertImportedOnce(resolve(options, 'import', declared, scope));
  if (options.skip.length > 0) resolve(options, 'skip', runs.flatMap(journalledIn), scope);
  if (options.retain.length + options.forget.length === 0) return;
  const recorded = [...runs.flatMap(recordedIn), ...(unplanned?.recorded ?? [])];
  for (const option of ['retain', 'forget'] as const) {
    const [nested] = resolve(options, option, recorded, scope).find(([, { type }]) => type === NESTED_STACK) ?? [];
    if (nested === undefined) continue;
    throw invalid(
      `"${option}" names the nested stack ${nested}. Name its resources, or deploy it with DeletionPolicy Retain.`,
    );
  }
}
