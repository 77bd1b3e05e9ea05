import { omit } from 'es-toolkit/object';
import { isObject, type Json, own, stringsOf } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { assertOptionsFit, type Candidate, nestedName, type Run } from '../../engine';
import type { Backend } from '../../store/backend';
import { recordsOf } from '../../store/state';
import type { Template } from '../../template/model';
import type { DeploySource, StackRequest } from './request';
import { StackTree } from './stack-tree';

/** In an execution of several stacks, each run still applies the guards to what the options name in it. */
export function checkOptionsOfRun({ optionsChecked }: StackRequest, run: Run): void {
  assertOptionsFit(run.spec.options, { runs: [run], isPartial: optionsChecked });
}

function textAt(value: Json | undefined, ...path: string[]): string | undefined {
  const found = path.reduce((holder, key) => (isObject(holder) ? own(holder, key) : undefined), value);
  return typeof found === 'string' ? found : undefined;
}

/** An app that is synthesized without asset metadata names a nested template only in its URL. */
function namesTemplate(resource: Json, name: string): boolean {
  const url = isObject(resource) && isObject(resource.Properties) ? resource.Properties.TemplateURL : undefined;
  return (
    textAt(resource, 'Metadata', 'aws:asset:path') === name ||
    [...stringsOf(url)].some((text) => text.endsWith(`/${name}`))
  );
}

/** As the template is written, with no condition applied. */
export function writtenIn(stackName: string, { body }: Template, nested: DeploySource['nestedTemplates']): Candidate[] {
  return Object.entries(isObject(body.Resources) ? body.Resources : {}).flatMap(([logicalId, resource]) => {
    const type = textAt(resource, 'Type') ?? '';
    const names = type === NESTED_STACK ? Object.keys(nested).filter((name) => namesTemplate(resource, name)) : [];
    const child = own(nested, names[0] ?? '');
    return [
      { stackName, logicalId, type, constructPath: textAt(resource, 'Metadata', 'aws:cdk:path') },
      ...(child ? writtenIn(nestedName({ stackName, logicalId }), child, omit(nested, names)) : []),
    ];
  });
}

async function recordedIn({ environments }: Backend, request: StackRequest): Promise<Candidate[]> {
  const tree = new StackTree(environments.connect(request.environment).backend, request.stackName);
  await tree.load();
  return [...tree.stored].flatMap(([stackName, { state }]) =>
    recordsOf(state).map(({ logicalId, record: { resourceType: type, constructPath } }) => ({
      stackName,
      logicalId,
      type,
      constructPath,
      environmentUri: request.environment,
    })),
  );
}

/**
 * Each address must name one resource among all the stacks. `planned` lacks those that cannot be planned yet.
 * Without it, planning was refused, so an address that seems to fit nothing is given the benefit of the doubt.
 */
export async function checkOptionsOfAllStacks(
  backend: Backend,
  requests: readonly StackRequest[],
  planned?: readonly Run[],
): Promise<void> {
  const [first] = requests;
  if (!first?.optionsChecked) return;
  const runs = planned ?? [];
  const waiting = requests.filter(
    ({ stackName, environment }) =>
      !runs.some(({ spec }) => spec.stackName === stackName && spec.environmentUri === environment),
  );
  const recorded = (await Promise.all(waiting.map((request) => recordedIn(backend, request)))).flat();
  const written = waiting.flatMap(({ stackName, environment, deploy }) =>
    (deploy ? writtenIn(stackName, deploy.template, deploy.nestedTemplates) : []).map((one) => ({
      ...one,
      environmentUri: environment,
    })),
  );
  // What a loop expands to is not written in the template, but is in the state once there is anything to act on.
  const unplanned = { declared: [...written, ...recorded], recorded };
  assertOptionsFit(first.options, { runs, unplanned, isPartial: planned === undefined });
}
