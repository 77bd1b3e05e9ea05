import type { Command } from 'commander';
import { list, statePrefixFlag, wholeNumber, yesFlag } from '../shared/flags';

export function register(program: Command): void {
  const install = program
    .command('install')
    .description('deploy the control plane into this account and region, or upgrade it. Earlier settings stay')
    .option('--environment <uri>', 'also deploy to aws://ACCOUNT/REGION; repeat it', list)
    .option('--remove-environment <uri>', 'no longer deploy to this one, which must have no stacks', list)
    .option('--target', 'instead, set up this account and region for a control plane elsewhere')
    .option('--trust <account>', "with --target: the control plane's account")
    .option('--uploader <arn>', 'with --target: a role or user there that may upload assets; repeat it, or "any"', list)
    .option('--state-bucket <name>', "an existing, versioned state bucket, such as cdkd's")
    .addOption(statePrefixFlag())
    .option('--asset-bucket <name>', "an existing bucket for file assets (default: as the state bucket's marker says)")
    .option('--asset-repository <name>', 'an existing repository for image assets (default: likewise)')
    .option('--work-bucket <name>', 'an existing bucket for uploads and the files of open runs')
    .option('--sealing-key <arn>', 'an existing KMS key for NoEcho values')
    .option('--provisioning-policy <arn>', 'what deploys may do; repeat it (default: AdministratorAccess)', list)
    .option('--permissions-boundary <arn>', 'a boundary for the role that provisions, or "none"')
    .option('--require-approval <pattern=level>', 'such as "Prod*=destructive"; repeat it, or give "none"', list)
    .option('--gc-schedule <expression>', 'rate(...), cron(...) or "none" (default: daily at 03:00 UTC)')
    .option('--gc-older-than <age>', "scheduled gc's grace period (default: 30d)")
    .option('--gc-keep-releases <n>', "how many of each stack's releases keep their assets (default: 10)", wholeNumber)
    .option('--gc-dry-run', 'scheduled gc only reports')
    .option('--no-gc-dry-run', 'scheduled gc deletes (default)')
    .option('--drift-schedule <expression>', 'check every stack for drift: rate(...), cron(...) or "none" (default)')
    .option('--read-policy <arn>', 'what else drift checks and imports may read; repeat it, or give "none"', list)
    .option('--function-url', 'give the query API a function URL (default: in the regions known to have them)')
    .option('--no-function-url', 'leave it out; the command line then invokes the function itself')
    .option('--log-retention-days <n>', "how long the functions' logs are kept (default: 90)", wholeNumber)
    .option('--slice-seconds <n>', 'how long one task may go on calling AWS (default: 20)', wholeNumber)
    .addOption(yesFlag());
  install.action(async ({ target }: { target?: boolean }) =>
    target
      ? (await import('../target/install')).installTarget(install.optsWithGlobals())
      : (await import('../install/install')).install(install.optsWithGlobals()),
  );

  const uninstall = program
    .command('uninstall')
    .description('remove the control plane. State, assets and the stacks that it deployed stay')
    .option('--target', 'instead, remove what `install --target` made in this region')
    .addOption(yesFlag());
  uninstall.action(async ({ target }: { target?: boolean }) =>
    target
      ? (await import('../target/uninstall')).uninstallTarget(uninstall.optsWithGlobals())
      : (await import('../install/uninstall')).uninstall(uninstall.optsWithGlobals()),
  );
}
