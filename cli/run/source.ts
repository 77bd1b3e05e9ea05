import { pick } from 'es-toolkit/object';
import { qualifiedName } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import type { DeployInput } from '../../functions/protocol/input';
import { inEnvironment } from '../../functions/store/backend';
import { offerDeployed } from '../app/constructs';
import { withApp } from '../app/open-app';
import { type Staged, type Staging, stageApp, stageTemplate } from '../app/stage';
import { locateTyped } from '../shared/environments/locate';
import { PLAN_FIELDS, type PlanOptions } from '../shared/flags';
import { requireFeature, type Session } from '../shared/session';

interface Source {
  session: Session;
  /** The qualified names of the stacks that will be deployed, dependencies included. */
  stackNames: string[];
  /** The paths of the CDK stages that they are in. */
  stages: string[];
  /** Uploads what a run has to read, and returns the input's fields that name it. */
  stage(staging: Staging): Promise<Pick<Staged, 'assets'> & { fields: Partial<DeployInput> }>;
}

/** The input's field for one stack, or for several. */
export function naming(stackNames: string[]): { stackName?: string; stackNames?: string[] } {
  return stackNames.length === 1 ? { stackName: stackNames[0] } : { stackNames };
}

/** Gives `use` what the options say to deploy: a release, a template, or the app. */
export async function withSource<T>(
  opening: Promise<Session>,
  patterns: string[],
  options: PlanOptions,
  use: (source: Source) => Promise<T>,
): Promise<T> {
  const { release, template } = options;
  if (release !== undefined) requireFeature(await opening, 'release', 'releases');
  // It came together with releases, and has no feature of its own.
  if (options.previousParameters) requireFeature(await opening, 'release', '--previous-parameters');
  // These came together with environments.
  if (options.moves || options.import || options.importExisting || options.fromCloudFormation || options.revertDrift)
    requireFeature(await opening, 'environment', 'moves, imports, take-overs or --revert-drift');
  // A mistake in a file of moves is reported before the app is synthesized.
  const moves = options.moves && (await (await import('../moves/read-moves')).readMoves(options.moves));
  const oneStack = async (): Promise<Pick<Source, 'session' | 'stackNames' | 'stages'>> => {
    const session = await opening;
    const stackNames = patterns.map((name) => qualifiedName(locateTyped(session, name, options)));
    offerDeployed(session, stackNames);
    return { session, stackNames, stages: [] };
  };
  if (release !== undefined) {
    if (patterns.length !== 1) throw new CdkplaneError('INVALID_INPUT', '--release takes exactly one stack name.');
    const source = await oneStack();
    return use({ ...source, stage: async () => ({ fields: { release, moves, ...naming(source.stackNames) } }) });
  }

  if (template !== undefined) {
    if (patterns.length !== 1 || options.app !== undefined) {
      throw new CdkplaneError('INVALID_INPUT', '--template takes exactly one stack name, and no --app.');
    }
    const source = await oneStack();
    const stage: Source['stage'] = async (staging) => ({
      fields: {
        templateUrl: await stageTemplate(source.session, template, staging),
        moves,
        ...naming(source.stackNames),
      },
    });
    return use({ ...source, stage });
  }

  return withApp(opening, options, { patterns, withDependencies: !options.exclusively }, async (app) => {
    const session = await opening;
    const locations = app.stacks.map((stack) => app.all.locate(stack));
    const { environment } = inEnvironment(session, options.environment).backend;
    // A control plane that has only its home environment may be too old to know a name with a URI.
    const isAtHome = !environment && locations.every((location) => !location.environment);
    const names = app.stacks.map((stack) => (isAtHome ? stack.hierarchicalId : app.all.fullName(stack)));
    const stage: Source['stage'] = async (staging) => {
      const { uri, assets } = await stageApp(session, app, staging);
      return { fields: { assembly: uri, moves, ...naming(names), environment }, assets };
    };
    const stackNames = locations.map(qualifiedName);
    offerDeployed(session, stackNames);
    return use({ session, stackNames, stages: app.stages, stage });
  });
}

export function planFields(options: PlanOptions): Partial<DeployInput> {
  // A deploy has already asked for confirmation, a plan is yet to be approved, and a dry run destroys nothing.
  const yes = options.recreateViaCcApi || options.recreateViaSdkProvider ? true : undefined;
  return { ...pick(options, PLAN_FIELDS), yes };
}
