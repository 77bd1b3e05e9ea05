import { uniq } from 'es-toolkit/array';
import { AppStacks, select, withDependencies } from '../../assembly/app-stacks';
import { redirectBootstrapNames } from '../../assembly/redirect';
import { readTemplateAt } from '../../assembly/source';
import { qualifiedName, type StackLocation } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import type { Upload } from '../../protocol/assets';
import type { DeployInput } from '../../protocol/input';
import { type AssetStorage, type Backend, inEnvironment } from '../../store/backend';
import { locate } from '../../store/environments/locate';
import { parseTemplate } from '../../template/read/parse';
import type { PlanningContext } from '../planning/prepare-run';
import type { DeploySource } from '../planning/request';
import { type Inherited, readRelease } from '../releases/read';
import { assertRootStackName, namesIn } from './stack-names';

export interface SourcedStack extends DeploySource, StackLocation {
  /** What people may call it by. */
  aliases: string[];
  /** The qualified names of all that it depends on, directly or not. */
  dependencies: string[];
  inherited?: Inherited;
}

const SOURCES = ['assembly', 'template', 'templateUrl', 'release'] as const;

type StorageOf = (backend: Backend) => Promise<AssetStorage>;

/** The console copies an input to a new execution. Nobody uploads for that one, and its assets may be gone by then. */
function uploadOf({ uploadId: id }: DeployInput, executionArn: string): Upload | undefined {
  return id !== undefined && executionArn.endsWith(`:${id}`) ? { id, since: Date.now() } : undefined;
}

async function fromAssembly(
  connection: PlanningContext,
  uri: string,
  input: DeployInput,
  storageOf: StorageOf,
): Promise<SourcedStack[]> {
  const { readAssembly } = await import('../../assembly/read');
  const assembly = await readAssembly(connection, uri);
  try {
    const app = new AppStacks(assembly.stacks, connection);
    const upload = uploadOf(input, connection.executionArn);
    const sourced: SourcedStack[] = [];
    for (const stack of select(app, namesIn(input), input.exclusively)) {
      const { stackName, displayName, parameters, tags, terminationProtection } = stack;
      assertRootStackName(stackName);
      const { backend, target } = app.connect(stack);
      const location = app.locate(stack);
      // Two stacks keep their order when `exclusively` leaves out the one between them.
      const [, ...upstream] = withDependencies([stack]);
      const stackDependencies = stack.dependencies.map((other) => app.nameFrom(stack, other));
      const { assets, ...templates } = await stack.load(target.environment, await storageOf(backend));
      sourced.push({
        ...location,
        aliases: uniq([stackName, displayName, qualifiedName(location)]),
        dependencies: upstream.map((other) => qualifiedName(app.locate(other))),
        parameters,
        tags,
        ...templates,
        settings: { terminationProtection, stackDependencies },
        assets: { ...assets, source: assembly.source, upload },
      });
    }
    return sourced;
  } finally {
    assembly.close();
  }
}

/**
 * The stacks that a deploy's input stands for, with their asset destinations redirected to our storage. Those that name
 * no environment are in the connection's.
 */
export async function readSources(
  connection: PlanningContext,
  input: DeployInput,
  storageOf: StorageOf,
): Promise<SourcedStack[]> {
  const given = SOURCES.filter((field) => input[field] !== undefined);
  if (given.length !== 1) {
    const problem =
      given.length === 0 ? 'There is nothing to deploy' : `"${given.join('" and "')}" cannot be given together`;
    throw new CdkplaneError(
      'INVALID_INPUT',
      `${problem}. Give one of "assembly", "template", "templateUrl", "release" and "planId".`,
    );
  }
  if (input.assembly !== undefined) return fromAssembly(connection, input.assembly, input, storageOf);
  if (input.uploadId !== undefined) {
    throw new CdkplaneError('INVALID_INPUT', '"uploadId" goes only with "assembly". Leave it out.');
  }

  const names = namesIn(input);
  const [name] = names;
  if (name === undefined || names.length > 1) {
    throw new CdkplaneError(
      'INVALID_INPUT',
      `"stackName" is ${name ? 'more than one name' : 'missing'}. A ${input.release === undefined ? 'template' : 'release'} needs one.`,
    );
  }
  const { stackName, environment } = locate(connection.backend, name);
  assertRootStackName(stackName);
  const { backend, target } = inEnvironment(connection, environment);
  const stack = { stackName, environment, aliases: uniq([stackName, name]), dependencies: [] };
  if (input.release !== undefined) {
    return [{ ...stack, ...(await readRelease(backend, stackName, input.release, input)) }];
  }
  const parsed =
    input.template === undefined
      ? await readTemplateAt(connection, input.templateUrl ?? '')
      : parseTemplate(input.template, 'the inline template');
  const template = redirectBootstrapNames(parsed, target.environment, await storageOf(backend));
  return [{ ...stack, template, nestedTemplates: {}, parameters: {} }];
}
