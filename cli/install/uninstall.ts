import { ListExecutionsCommand, SFNClient } from '@aws-sdk/client-sfn';
import { unlessMissing } from '../../functions/core/aws-errors';
import { qualifiedName } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { listAllOpenRuns } from '../../functions/store/open-run';
import { machineArn } from '../../infra/names';
import { confirm } from '../shared/confirm';
import type { GlobalOptions } from '../shared/options';
import { printResult } from '../shared/output';
import { bundleBucketName, deleteBucket } from './bundle-bucket';
import { deleteStack } from './cloudformation';
import { connectAs, findStack, type InstalledStack } from './record';
import { describeSite, openSite, type Site } from './site';
import { storageLines } from './text';

const MACHINES = ['deploy', 'plan', 'destroy', 'rollback', 'recover', 'export', 'gc'];

/** Once the state machines are deleted, nothing could recover a run's in-flight tasks. */
async function refuseWhileBusy(site: Site, { record }: InstalledStack): Promise<void> {
  const { environment, prefix } = site;
  const [open] = (await unlessMissing(listAllOpenRuns(connectAs(site, record).backend))) ?? [];
  if (open) {
    throw new CdkplaneError(
      'STACK_LOCKED',
      `${clean(qualifiedName(open))} has an open ${open.command}, ${clean(open.runId)}. Wait for it, or end it with ` +
        `\`cdkplane cancel\`. If its execution was stopped, start ${prefix}-recover with {}.`,
    );
  }
  // An execution has no open run before its first stack, or between two.
  const sfn = site.target.client(SFNClient);
  for (const name of MACHINES) {
    const stateMachineArn = machineArn(prefix, environment, name);
    const command = new ListExecutionsCommand({ stateMachineArn, statusFilter: 'RUNNING', maxResults: 1 });
    const [running] = (await unlessMissing(sfn.send(command)))?.executions ?? [];
    if (running) throw new CdkplaneError('STACK_LOCKED', `${running.executionArn} is running. Wait for it to end.`);
  }
}

export async function uninstall(options: GlobalOptions & { yes?: boolean }): Promise<void> {
  const site = await openSite(options.prefix);
  const stack = await findStack(site);
  if (!stack) {
    throw new CdkplaneError(
      'NOT_INSTALLED',
      `There is no control plane ${describeSite(site)}. Check --profile, --region and --prefix.`,
    );
  }
  await refuseWhileBusy(site, stack);
  if (!(await confirm(`Uninstall ${describeSite(site)}? State, assets and deployed stacks stay.`, options))) {
    return printResult(options, { declined: true }, ['Nothing was changed.']);
  }
  // A run may have started while the prompt was waiting.
  if (!options.yes) await refuseWhileBusy(site, stack);

  await deleteStack(site, stack);
  await deleteBucket(site, bundleBucketName(site));
  // The rollback of a failed first install has deleted the storage that it made.
  const kept = stack.isLive
    ? ['These are kept, and `cdkplane install` finds them again:', ...storageLines(site, stack.record.existing)]
    : ['Storage that existed before it is kept.'];
  printResult(options, { prefix: site.prefix, uninstalled: true }, [`${site.prefix} is uninstalled.`, ...kept]);
}
