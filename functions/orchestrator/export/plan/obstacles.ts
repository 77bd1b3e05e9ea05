import { uniq } from 'es-toolkit/array';
import { isObject, type JsonObject, own } from '../../../core/json';
import { holdsUnknown, UNKNOWN } from '../../../core/unknown';
import {
  copyOf,
  fullAddress,
  listed,
  nameInCommands,
  plannedResource,
  type Run,
  scopeOf,
  stateOf,
} from '../../../engine';
import type { Obstacle } from '../../../protocol/export';
import type { ResourceAddress } from '../../../protocol/operation';
import type { Backend } from '../../../store/backend';
import { sourceRootOf } from '../../../store/environments/locate';
import { parentAddress } from '../../../store/keys';
import { readState } from '../../../store/state';
import { evaluate } from '../../../template/evaluate';
import { isLoop, sectionOf } from '../../../template/structure';
import { rootAt } from '../../moves/address';
import { hasReceived } from '../../moves/peer';
import { onItsWay } from '../../moves/refusals';
import type { Draft } from '../../planning/plan-run';
import type { Transfer } from './resources';

export function obstacle(message: string, { stackName, logicalId }: Partial<ResourceAddress> = {}): Obstacle {
  return { code: 'EXPORT_FAILED', message, stackName, logicalId };
}

/** CloudFormation takes a template's word for what it imports, so the stack must be just what its last deploy made. */
export function* unsettled({ planning, run, simulations }: Draft): Generator<Obstacle> {
  const { stackName } = run.spec;
  const pending = Object.values(run.state.stacks).flatMap(({ pendingDeletes = [] }) => pendingDeletes);
  const { changes } = simulations.certain;
  const moving = planning.tree.stored.get(stackName)?.state.outgoing ?? [];
  if (moving.length > 0) {
    for (const move of moving) yield { code: 'MOVE_BLOCKED', message: onItsWay(move) };
  } else if (run.journal.file?.segments.length) {
    yield obstacle(`A deploy of ${stackName} failed or was stopped. Roll it back or deploy again, and then export.`);
  } else if (pending.length > 0) {
    const ids = listed(uniq(pending.map(({ logicalId }) => logicalId)));
    yield obstacle(`${stackName} has yet to delete ${ids}. Deploy it again, with --retain for what is to stay.`);
  } else if (changes.length > 0) {
    const ids = listed(changes.map(({ logicalId }) => logicalId));
    yield obstacle(
      `Deploying the last template of ${stackName} again would change ${ids}, because its state or a value that it ` +
        'looks up has changed. Deploy it, and then export.',
    );
  }
}

/** A giver learns from this stack's state that its resource has arrived. Without that state it would take it back. */
export async function unconfirmedMoves({ planning: { backend }, run }: Draft): Promise<Obstacle[]> {
  const receipts = stateOf(run, run.spec.stackName)?.moved?.filter(({ receiptFor }) => receiptFor) ?? [];
  const listedBy = async (stackName: string): Promise<Obstacle[]> => {
    const giver = await readState(backend.state, { stackName, region: backend.region });
    const arrived = giver?.state.outgoing?.filter((entry) => hasReceived(receipts, entry)) ?? [];
    return arrived.map(({ from, to }) => ({
      code: 'MOVE_BLOCKED',
      message:
        `${fullAddress(to)} came from ${fullAddress(from)}, and that stack still lists it. ` +
        `Deploy ${nameInCommands(run.spec, stackName)} without it, and then export.`,
    }));
  };
  return (await Promise.all(uniq(receipts.map(({ from }) => rootAt(from))).map(listedBy))).flat();
}

/** What CloudFormation could not do with one stack's template. */
export function* inTemplate(backend: Backend, run: Run, stackName: string, template: JsonObject): Generator<Obstacle> {
  const parent = parentAddress(stackName);
  if (parent && parentAddress(parent.stackName)) {
    yield obstacle(
      `${stackName} is nested in a nested stack, and CloudFormation imports only one level of nesting. ` +
        'Move its resources up a level, with a deploy that has --moves.',
      parent,
    );
  }
  const ids = Object.keys(sectionOf(template, 'Resources'));
  if (ids.length === 0)
    yield obstacle(`${stackName} has no resources, and CloudFormation needs one. Remove the stack.`);
  for (const loop of ids.filter(isLoop)) {
    yield obstacle(
      `${stackName} has the loop ${loop}, whose resources an import cannot name. Write them out, and deploy.`,
    );
  }
  const { imports = [], outputReads = [] } = own(run.spec.stacks, stackName) ?? {};
  const isOurs = (source: string): boolean => Object.hasOwn(run.spec.stacks, source);
  const sources = [...imports.filter(({ sourceStack }) => !isOurs(sourceStack)), ...outputReads];
  for (const source of uniq(sources.map((one) => sourceRootOf(backend, one)))) {
    yield obstacle(
      `${stackName} reads an output of ${source}, which CloudFormation cannot see. Export ${source} first.`,
    );
  }
}

/** A resource that is created anew may get another id, and nothing may be replaced for that. */
export function* replacedByCreates(run: Run, transfers: readonly Transfer[]): Generator<Obstacle> {
  for (const created of transfers.filter(({ isAsked }) => isAsked)) {
    const after = copyOf(run);
    const record = own(stateOf(after, created.stackName)?.resources, created.logicalId);
    if (record) record.physicalId = UNKNOWN;
    for (const user of transfers.filter(({ action }) => action === 'IMPORT')) {
      const properties = evaluate(plannedResource(run, user)?.properties ?? {}, scopeOf(after, user.stackName, []));
      const fixed = run.types.get(user.record.resourceType).createOnly.map(([name = '']) => name);
      const name = fixed.find((one) => isObject(properties) && holdsUnknown(own(properties, one)));
      if (!name) continue;
      yield obstacle(
        `${name} of ${user.logicalId} comes from ${fullAddress(created)}, which is created anew, and another value ` +
          `would replace ${user.logicalId}. Write the value that it has now into the template, and deploy.`,
        user,
      );
    }
  }
}
