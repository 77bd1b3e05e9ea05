import { parseQualifiedName } from '../../functions/core/environment';
import { type Connection, inEnvironment } from '../../functions/store/backend';
import { NESTED_SEPARATOR, rootNameOf } from '../../functions/store/keys';
import type { Construct } from '../wording/construct-paths';
import { offerConstructs } from '../wording/translate';
import type { AppStack } from './assembly';

/** The app knows the resources that are yet to be created. A stack's metadata covers its nested stacks. */
export function offerDeclared(stacks: readonly AppStack[]): void {
  offerConstructs(async () =>
    stacks.flatMap((stack) =>
      stack
        .findMetadataByType('aws:cdk:logicalId')
        .map(({ path, data }) => ({ stackName: stack.stackName, logicalId: String(data), path })),
    ),
  );
}

async function recordedIn(connection: Connection, stackName: string): Promise<Construct[]> {
  const [{ readListedState }, { recordsOf }] = await Promise.all([
    import('../../functions/store/stacks'),
    import('../../functions/store/state'),
  ]);
  const { state: bucket, region } = connection.backend;
  const state = await readListedState(bucket, { stackName, region });
  const found = (state ? recordsOf(state) : []).map(async ({ logicalId, record }) => [
    ...(record.constructPath ? [{ stackName: rootNameOf(stackName), logicalId, path: record.constructPath }] : []),
    ...(record.resourceType === 'AWS::CloudFormation::Stack'
      ? await recordedIn(connection, stackName + NESTED_SEPARATOR + logicalId)
      : []),
  ]);
  return (await Promise.all(found)).flat();
}

/** The state knows those that the app no longer has. `names` are qualified. */
export function offerDeployed(home: Connection, names: readonly string[]): void {
  for (const { stackName, environment } of names.map(parseQualifiedName)) {
    offerConstructs(async () => recordedIn(inEnvironment(home, environment), stackName));
  }
}
