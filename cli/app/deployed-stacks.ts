import { uniqBy } from 'es-toolkit/array';
import { parseQualifiedName, qualifiedName, type StackLocation } from '../../functions/core/environment';
import { inEnvironment } from '../../functions/store/backend';
import { locateTyped } from '../shared/environments/locate';
import type { AppOptions } from '../shared/flags';
import type { Session } from '../shared/session';

/** Only the app can resolve a construct path or a pattern. */
const NEEDS_APP = /[/*?{[!]/;

async function isDeployed(session: Session, { stackName, environment }: StackLocation): Promise<boolean> {
  const { state, region } = inEnvironment(session, environment).backend;
  return (await state.head(state.keys.state({ stackName, region }))) !== undefined;
}

async function deployedAmong(session: Session, stacks: StackLocation[]): Promise<StackLocation[]> {
  const found = await Promise.all(stacks.map((stack) => isDeployed(session, stack)));
  return stacks.filter((_, index) => found[index]);
}

/**
 * Only the app can say that a plain name means a stack of another environment. To take the only one that is deployed
 * under that name would make a repeated command destroy the next stage.
 */
export async function stacksNamed(session: Session, names: string[], options: AppOptions): Promise<StackLocation[]> {
  if (names.length > 0 && !names.some((name) => NEEDS_APP.test(parseQualifiedName(name).stackName))) {
    const stacks = uniqBy(
      names.map((name) => locateTyped(session, name, options)),
      qualifiedName,
    );
    const isPlain = !options.environment && names.some((name) => !parseQualifiedName(name).environment);
    const mayBeElsewhere = isPlain && session.backend.environments.all().length > 1;
    if (!mayBeElsewhere || (await deployedAmong(session, stacks)).length === stacks.length) return stacks;
    if (!(options.app ?? (await import('./project')).readProject().app)) return stacks;
  }
  const { withApp } = await import('./open-app');
  const selection = { patterns: names, withDependencies: false };
  const stacks = await withApp(Promise.resolve(session), options, selection, async (app) =>
    app.stacks.map((stack) => app.all.locate(stack)),
  );
  return deployedAmong(session, stacks);
}
