import { memoize } from 'es-toolkit/function';
import { environmentUri } from '../../../core/environment';
import { CdkplaneError } from '../../../core/errors';
import type { Json, JsonObject } from '../../../core/json';
import { didYouMean } from '../../../core/suggest';
import type { Target } from '../../../core/target';
import { UNKNOWN } from '../../../core/unknown';
import type { Reads } from '../../../engine';
import type { OutsideTemplates } from '../../../protocol/templates';
import { parseReference } from '../../../secrets/references';
import { hideEncrypted, holdsSecret } from '../../../secrets/tokens';
import type { Backend, Connection } from '../../../store/backend';
import { exportsOf, outputOf, surelyExports } from '../../../store/cdkd/exports';
import { sourceRootOf } from '../../../store/environments/locate';
import { readExportHints } from '../../../store/exports-index';
import type { StackState } from '../../../store/state';
import type { Lookups } from '../../../template/model';
import { type ApprovedBasis, Basis } from './basis';
import type { RegionStates } from './region-states';

interface Imported {
  sourceStack: string;
  exportName: string;
  value: Json;
}

interface Found<T = Json> {
  value: T;
  /** The qualified name of the root stack that it is from. */
  sourceRoot?: string;
}

export class ExportNotFound extends CdkplaneError {
  constructor(
    readonly exportName: string,
    hint: string,
  ) {
    super('EXPORT_NOT_FOUND', `No stack exports ${exportName}.${hint} Deploy the stack that does first.`);
  }
}

/**
 * The role only tells the account. Its stacks' states are here, and what CloudFormation has there is read through the
 * target role, so the account must be one that the installation lists.
 */
function accountOfRole({ environments }: Backend, roleArn: string, region: string): Connection {
  const account = /^arn:[^:]+:iam::(\d{12}):role\//.exec(roleArn)?.[1];
  if (!account) {
    const problem = `The RoleArn of Fn::GetStackOutput is ${JSON.stringify(hideEncrypted(roleArn))}`;
    throw new CdkplaneError('INVALID_TEMPLATE', `${problem}. Give the ARN of a role in the other stack's account.`);
  }
  const listed = environments.all().find(({ backend }) => backend.account === account);
  return listed ?? environments.connect(environmentUri({ account, region }));
}

/** Answers what the templates of one run ask of the account. Each SDK client loads on first use. */
export class AccountLookups {
  /** Every import that was found in a state. */
  readonly imported: Imported[] = [];
  /** The name of every SSM parameter that was looked up. */
  readonly parametersRead = new Set<string>();
  /** All that was looked up, for the change set. */
  readonly values: JsonObject = {};
  readonly basis: Basis;
  /** The nested templates that were read by URL, and the results of transforms. A release keeps them. */
  readonly templates: OutsideTemplates = { fetched: {}, processed: {} };
  private readonly region: string;
  private readonly hints = memoize(() => readExportHints(this.states.backend.state, this.region));
  readonly foreignExports = memoize(async () => (await import('./cloudformation')).cloudFormationExports(this.target));

  constructor(
    private readonly states: RegionStates,
    private readonly target: Target,
    approved?: ApprovedBasis,
  ) {
    this.basis = new Basis(approved);
    this.region = target.environment.region;
  }

  /** For one stack, noting in `reads` what it takes from others. */
  recordingIn(reads: Reads): Lookups {
    return {
      availabilityZones: (region) =>
        this.lookUp(`Fn::GetAZs ${region || this.region}`, async () => ({
          value: await (await import('./zones')).availabilityZones(this.target.inRegion(region || this.region)),
        })),
      ssmParameter: async (name) => (await this.ssmParameter(name)) ?? (this.states.earlier && UNKNOWN),
      // A rule changes no resource, so what it reads is not noted.
      accountValues: async (kind, attribute) =>
        (await import('./account-values')).accountValues(this.target, kind, attribute),
      importValue: (name) => this.lookUp(`Fn::ImportValue ${name}`, () => this.importValue(name, reads)),
      stackOutput: (request) =>
        this.lookUp(`Fn::GetStackOutput ${JSON.stringify(request)}`, () => this.stackOutput(request, reads)),
    };
  }

  /** The value of a plain `ssm` reference. That of a secure parameter is the reference itself. */
  async ssmReference(reference: string): Promise<string | undefined> {
    const { name } = parseReference(reference);
    const coming = this.states.earlier?.parameters?.get(name);
    if (coming !== undefined) return coming;
    return this.basis.ssmValue(reference, async () => {
      const found = await (await import('./ssm')).findParameter(this.target, this.states, name);
      return found && (found.plainValue === undefined || holdsSecret(found.plainValue) ? reference : found.plainValue);
    });
  }

  private async lookUp<T extends Json>(lookup: string, find: () => Promise<Found<T>>): Promise<T> {
    const description = `the value of ${hideEncrypted(lookup)}`;
    const { value, sourceRoot } = await find().catch((error: unknown) => {
      if (error instanceof CdkplaneError && error.code === 'EXPORT_NOT_FOUND') this.basis.expectSame(description, null);
      throw error;
    });
    this.values[lookup] = hideEncrypted(value);
    this.basis.expectSame(description, value, sourceRoot);
    return value;
  }

  /** Only its version goes into the change set, because the template may declare the parameter NoEcho. */
  private async ssmParameter(name: string): Promise<string | undefined> {
    this.parametersRead.add(name);
    const coming = this.states.earlier?.parameters?.get(name);
    if (coming !== undefined) return coming;
    return this.basis.ssmValue(name, async () => {
      const found = await (await import('./ssm')).findParameter(this.target, this.states, name);
      this.values[`SSM parameter ${name}`] = { version: found?.version ?? null };
      return found?.plainValue;
    });
  }

  /**
   * The index only saves reading every state.
   * One that is sure to export the name wins over a plain output of cdkd's.
   */
  private async exporter(exportName: string): Promise<[string, StackState] | undefined> {
    const hint = (await this.hints()).get(exportName);
    const hinted = hint === undefined ? undefined : await this.states.get(hint);
    if (hint && hinted && surelyExports(hinted, exportName)) return [hint, hinted];
    const offers = (await this.states.all()).filter(([, state]) => Object.hasOwn(exportsOf(state), exportName));
    return (
      offers.find(([, state]) => surelyExports(state, exportName)) ??
      offers.find(([name]) => name === hint) ??
      offers[0]
    );
  }

  private async importValue(exportName: string, reads: Reads): Promise<Found> {
    const [sourceStack, state] = (await this.exporter(exportName)) ?? [];
    const exported = sourceStack && state ? outputOf(sourceStack, state, exportName) : undefined;
    if (sourceStack && exported !== undefined) {
      this.imported.push({ sourceStack, exportName, value: exported });
      const source = { sourceStack, sourceRegion: this.region };
      reads.imports = [...(reads.imports ?? []), { ...source, exportName }];
      return { value: exported, sourceRoot: sourceRootOf(this.states.backend, source) };
    }
    const value = (await this.foreignExports()).get(exportName)?.value;
    if (value !== undefined) return { value };
    if (this.states.earlier?.incomplete) return { value: UNKNOWN };
    const hint = didYouMean(exportName, (await this.hints()).keys());
    throw new ExportNotFound(exportName, hint);
  }

  private async stackOutput(request: Parameters<Lookups['stackOutput']>[0], reads: Reads): Promise<Found> {
    const { stackName, outputName, region = this.region, roleArn } = request;
    const { backend } = this.states;
    const there = roleArn ? accountOfRole(backend, roleArn, region) : { backend, target: this.target };
    const sourceAccount = there.backend.account === backend.account ? undefined : there.backend.account;
    const source = { sourceStack: stackName, sourceRegion: region, ...(sourceAccount && { sourceAccount }) };
    const state = await this.states.getSource(source, there.backend.state);
    if (state) reads.outputReads = [...(reads.outputReads ?? []), { ...source, outputName }];
    const value = state
      ? outputOf(stackName, state, outputName)
      : await (await import('./cloudformation')).cloudFormationOutput(
          there.target.inRegion(region),
          stackName,
          outputName,
        );
    if (value !== undefined) return { value, sourceRoot: sourceRootOf(backend, source) };
    if (this.states.earlier?.incomplete) return { value: UNKNOWN };
    throw new CdkplaneError(
      'EXPORT_NOT_FOUND',
      `There is no stack ${stackName} in ${region}${sourceAccount ? ` of account ${sourceAccount}` : ''} with the output ${outputName}. Deploy it first.`,
    );
  }
}
