import { uniq } from 'es-toolkit/array';
import { isObject, type JsonObject, own, stringsOf } from '../../../core/json';
import { listed, type Run, stateOf } from '../../../engine';
import { type AssetPlaces, mentions } from './assets';
import type { Transfer } from './resources';
import { definitionsOf } from './templates';

interface Findings {
  run: Run;
  /** As CloudFormation gets them. */
  templates: ReadonlyMap<string, JsonObject>;
  transfers: readonly Transfer[];
  places: AssetPlaces;
  /** Our other stacks that import each export. */
  importers: Record<string, string[]>;
  /** Where the pin is that keeps the assets. */
  pinUri: string;
}

/** What does not stop an export, but changes with it. */
export function* warningsOf({ run, templates, transfers, places, importers, pinUri }: Findings): Generator<string> {
  const declared = ({ stackName, logicalId }: Transfer): JsonObject => {
    const { Properties } = own(definitionsOf(templates.get(stackName) ?? {}), logicalId) ?? {};
    return isObject(Properties) ? Properties : {};
  };
  const idsOf = (matches: (transfer: Transfer) => boolean): string =>
    listed(transfers.filter(matches).map(({ logicalId }) => logicalId));
  const namesOurs = (value: unknown): boolean =>
    [places.ours.bucket, places.ours.repository].some((name) => mentions(value, name));

  if (templates.size > 1 || transfers.some(({ record }) => namesOurs(record.properties))) {
    yield `The stack uses files or images in cdkplane's asset storage until CloudFormation next deploys it. gc keeps them until you delete ${pinUri}.`;
  }
  const replaced = idsOf((transfer) => {
    const { createOnly } = run.types.get(transfer.record.resourceType);
    return createOnly.some(([name = '']) => namesOurs(own(declared(transfer), name)));
  });
  if (replaced && places.bootstrapBucket) {
    yield `The next \`cdk deploy\` replaces ${replaced}, as any change of their assets does.`;
  }
  const bound = idsOf((transfer) => [...stringsOf(declared(transfer))].some((text) => text.includes('AWS::StackId')));
  if (bound)
    yield `The stack gets a new id. What ${bound} made of the old one stays, which CloudFormation will not notice.`;
  const shared = idsOf(({ record }) => record.madeElsewhere === true);
  if (shared) {
    yield `What ${shared} declares existed before the stack did, so cdkplane would never remove it. CloudFormation will, unless you give it the DeletionPolicy Retain.`;
  }

  const consumers = uniq(Object.values(importers).flat()).filter((name) => !templates.has(name));
  if (consumers.length > 0) {
    yield `${listed(consumers)} will import from CloudFormation's stack, which does not keep an export for a stack of cdkplane.`;
  }
  const retained = stateOf(run, run.spec.stackName)?.retainedOnRollback ?? [];
  if (retained.length > 0) {
    yield `A rollback retained ${listed(retained.map(({ record }) => record.physicalId))}, which will belong to no stack.`;
  }
}
