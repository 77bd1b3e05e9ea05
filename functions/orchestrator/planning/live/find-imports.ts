import { partition } from 'es-toolkit/array';
import { NESTED_STACK } from '../../../core/resource-types';
import { holdsUnknown, UNKNOWN } from '../../../core/unknown';
import {
  addressableIn,
  addressesOf,
  addressKey,
  allHolders,
  fullAddress,
  isSetting,
  nameClaimOf,
  nameInCommands,
  plannedResource,
  type ResourceToImport,
  type Run,
  recordOf,
  shortAddress,
  simulate,
  warn,
} from '../../../engine';
import type { Refusal } from '../../../protocol/change-set';
import type { ResourceAddress } from '../../../protocol/operation';
import { declaredIdOf, type ImportId, importIdOf, wantedIdOf } from '../../../resource-types/import-ids';
import { layerOf, type ResourceRecord } from '../../../store/state';
import { cannotImport } from './import-refusal';
import { importedRecord, recordToRead } from './imported-record';
import { type LivePlanning, type RecordToRead, readRecords } from './read-records';

/** A resource that the run would create, with the record that it would get. */
interface Candidate extends ResourceToImport {
  /** The id that `import` gives for it. */
  typed?: string;
}

function typedFor(run: Run, address: ResourceAddress): string | undefined {
  const forms = addressesOf(addressableIn(run, address));
  return Object.entries(run.spec.options.import).find(([given]) => forms.includes(given))?.[1];
}

/** An SDK provider's id, as the record's layer has it. */
function onItsLayer({ types }: Run, record: ResourceRecord, id: string): string {
  const { provider } = types.get(record.resourceType);
  const existing = { physicalId: id, attributes: {}, properties: record.properties };
  const isCloudControls = id.includes('|');
  if (layerOf(record) === 'cc-api') return (!isCloudControls && provider?.toCloudControlId?.(existing)) || id;
  return (isCloudControls && provider?.fromCloudControlId?.(existing)) || id;
}

/** The id that `import` gives, or why it cannot be used. */
function givenId(run: Run, record: ResourceRecord, typed: string): ImportId | { problem: string } {
  const info = run.types.get(record.resourceType);
  if (info.isBuiltIn) return { problem: 'a custom resource or a nested stack has nothing that could be read' };
  if (layerOf(record) === 'cloudformation')
    return { problem: 'neither an SDK provider nor Cloud Control has its type' };
  const { environment } = run.spec;
  const given = importIdOf(info, typed, record.properties, environment);
  const declared = declaredIdOf(info, record.properties, environment);
  if ('problem' in given || !declared || isSameId(given.id, declared.id)) return given;
  // The two may be spelled differently, and the read then compares the name like any other property.
  if (given.lookUp || declared.lookUp || isSetting(record.resourceType)) return given;
  return { problem: `the template's name for it makes it ${declared.id}. Make the two agree` };
}

const isSameId = (left: string, right: string): boolean => left.toLowerCase() === right.toLowerCase();

/** Where `importExisting` looks. A setting is taken only together with the resource that it is on. */
function idByName(run: Run, { stackName, record }: Candidate): ImportId | undefined {
  const info = run.types.get(record.resourceType);
  if (info.isBuiltIn || layerOf(record) === 'cloudformation') return undefined;
  const isImported = (logicalId: string): boolean => addressKey({ stackName, logicalId }) in (run.spec.toImport ?? {});
  if (isSetting(record.resourceType) && !record.dependencies?.some(isImported)) return undefined;
  return declaredIdOf(info, record.properties, run.spec.environment);
}

/** Looks for the resources that a run imports, a few at a time, since one's properties may refer to another. */
class Search {
  readonly refusals: Refusal[] = [];
  private readonly settled = new Set<string>();

  constructor(private readonly planning: LivePlanning) {}

  /** False once there is nothing left to look for. */
  async next(): Promise<boolean> {
    const { run } = this.planning;
    const open = await this.candidates();
    const wanted = open.filter(
      (one) => one.typed !== undefined || (run.spec.options.importExisting && idByName(run, one)),
    );
    if (wanted.length === 0) {
      if (run.spec.options.importExisting) warnOfUnsearched(run, open);
      return false;
    }
    const keys = new Set(wanted.map(addressKey));
    const waits = ({ stackName, record }: Candidate): boolean =>
      (record.dependencies ?? []).some((logicalId) => keys.has(addressKey({ stackName, logicalId })));
    const [unsure, known] = partition(wanted, ({ record }) => holdsUnknown(record.properties));
    await this.read(known.length > 0 ? known : unsure.filter((one) => !waits(one)));
    return true;
  }

  /** An id for a resource that the stack has already must be that resource's, so that a command can be repeated. */
  private async confirm(address: ResourceAddress, record: ResourceRecord, typed: string): Promise<void> {
    const { run } = this.planning;
    const given = importIdOf(run.types.get(record.resourceType), typed, record.properties, run.spec.environment);
    const ids = [record.physicalId, ...run.types.owned(record)];
    const id = 'problem' in given ? undefined : await this.resolved(address, record, given);
    if (ids.some((own) => own === typed || (id !== undefined && isSameId(own, id)))) return;
    const remedy = `To forget that one first, run \`cdkplane state rm ${nameInCommands(run.spec)} ${fullAddress(address)}\``;
    this.refuse({ ...address, record, typed }, `the stack already has ${record.physicalId} there. ${remedy}`);
  }

  private async resolved(
    address: ResourceAddress,
    record: ResourceRecord,
    given: ImportId,
  ): Promise<string | undefined> {
    if (!given.lookUp) return onItsLayer(this.planning.run, record, given.id);
    const named = { ...address, record: { ...record, physicalId: given.id, properties: {} }, lookUp: true };
    const [[, reading] = []] = await readRecords(this.planning, [named]);
    return reading && 'physicalId' in reading ? reading.physicalId : undefined;
  }

  /** What the run would create with the imports that are found so far, and is not yet looked for. */
  private async candidates(): Promise<Candidate[]> {
    const { run } = this.planning;
    const open: Candidate[] = [];
    for (const { isPending, record, ...address } of allHolders(simulate(run, 'changed').end)) {
      if (isPending || !plannedResource(run, address) || this.settled.has(addressKey(address))) continue;
      const typed = typedFor(run, address);
      const isNew = record.physicalId === UNKNOWN || record.resourceType === NESTED_STACK;
      // A resource that awaits its delete may come back without an import.
      const existing = recordOf(run, address) ?? (isNew ? undefined : record);
      if (existing) this.settled.add(addressKey(address));
      else open.push({ ...address, record, typed });
      if (existing && typed !== undefined) await this.confirm(address, existing, typed);
    }
    return open;
  }

  private toRead(candidate: Candidate): (Candidate & RecordToRead)[] {
    const { run } = this.planning;
    const { record, typed } = candidate;
    this.settled.add(addressKey(candidate));
    const found = typed === undefined ? idByName(run, candidate) : givenId(run, record, typed);
    if (!found) return [];
    if ('problem' in found) {
      this.refuse(candidate, found.problem);
      return [];
    }
    const options = { lookUp: found.lookUp, fromTemplate: true, wantsAttributes: true };
    return [{ ...candidate, record: recordToRead(record, onItsLayer(run, record, found.id)), ...options }];
  }

  private async read(candidates: readonly Candidate[]): Promise<void> {
    const { run, context } = this.planning;
    const wanted = candidates.flatMap((candidate) => this.toRead(candidate));
    for (const [candidate, reading] of await readRecords(this.planning, wanted)) {
      const { stackName, logicalId, typed } = candidate;
      if (reading.status === 'UNCHECKED' && typed === undefined) {
        warn(
          run,
          `${shortAddress(run, candidate)} is created, because importExisting could not look for it. ${reading.reason}`,
        );
      } else if (reading.status === 'UNCHECKED') {
        this.refuse(candidate, `it could not be read. ${reading.reason}`);
      } else if (reading.status !== 'DELETED') {
        const record = importedRecord(run, candidate, reading, context.givenSecrets !== undefined);
        run.spec.toImport ??= {};
        run.spec.toImport[addressKey(candidate)] = { stackName, logicalId, record };
      } else if (reading.restoreCommand) {
        this.refuse(candidate, `it is scheduled for deletion. First run \`${reading.restoreCommand}\``);
      } else if (typed !== undefined) {
        const { account, region } = run.spec.environment;
        const wantedId = wantedIdOf(run.types.get(candidate.record.resourceType));
        this.refuse(candidate, `there is no such resource in ${account} and ${region}. Give ${wantedId}`);
      }
    }
  }

  private refuse(candidate: Candidate, problem: string): void {
    this.refusals.push(cannotImport(candidate, problem, candidate.typed));
  }
}

function warnOfUnsearched(run: Run, candidates: readonly Candidate[]): void {
  for (const candidate of candidates.filter(({ record }) => nameClaimOf(run.types, record) !== undefined)) {
    warn(
      run,
      `importExisting cannot find ${shortAddress(run, candidate)} by its name, so it is created. ` +
        `If it exists, deploy with --import ${fullAddress(candidate)}=ID.`,
    );
  }
}

/** Fills in the spec's `toImport`, and returns what stands in the way. */
export async function findImports(planning: LivePlanning): Promise<Refusal[]> {
  const search = new Search(planning);
  while (await search.next());
  return search.refusals;
}
