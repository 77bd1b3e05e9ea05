import { type Command, Option } from 'commander';
import { connectWhileLoading } from '../shared/connect-early';
import {
  APP_FIELDS,
  addAppFlags,
  addDiffFlags,
  addPlanFlags,
  addRunFlags,
  addStackFlags,
  approvalFlag,
  concurrencyFlag,
  messageFlag,
  type PlanOptions,
  progressFlag,
  storedPlanFlag,
  yesFlag,
} from '../shared/flags';
import { addSwitch } from '../shared/options';
import type { Session } from '../shared/session';

type Action = (opening: Promise<Session>, stacks: string[], options: PlanOptions) => Promise<void>;

function actionOf(load: () => Promise<Action>, sessionOptions?: { asksCaller: boolean }) {
  return async (stacks: string[], _: unknown, command: Command): Promise<void> => {
    const options = command.optsWithGlobals<PlanOptions>();
    const { code, opening } = await connectWhileLoading(options, load, sessionOptions);
    await code(opening, stacks, options);
  };
}

const deployOnce = actionOf(async () => (await import('../run/deploy')).deploy);
const deployOnChange = actionOf(async () => (await import('../watch/deploy')).watchAndDeploy);

/** A watch would repeat these on every change, or has no app to watch with them. */
const ONE_OFF = [
  ...['plan', 'release', 'detach', 'fromCloudFormation'],
  ...['recreate', 'recreateViaCcApi', 'recreateViaSdkProvider'],
];

/** `deploy` and `watch` share these. */
function addDeployFlags(command: Command): Command {
  return addSwitch(command, '--no-rollback', 'leave a failed deploy as it is; -R is short for it')
    .addOption(approvalFlag())
    .addOption(concurrencyFlag())
    .option('-O, --outputs-file <file>', "write the stacks' outputs to this JSON file")
    .addOption(yesFlag('ask only what --require-approval or the installation demands'));
}

export function register(program: Command): void {
  const deploy = program
    .command('deploy')
    .description('synthesize the app, publish its assets, and deploy it')
    .argument('[stacks...]', 'names or patterns; the stacks that they depend on are deployed too');
  addDeployFlags(addRunFlags(addPlanFlags(deploy)))
    .addOption(storedPlanFlag('apply this stored plan', ['requireApproval']))
    .option('--no-wait', 'return once the run only waits for AWS; it goes on until all is stable')
    .addOption(new Option('--watch', 'deploy again after each change, as `cdkplane watch` does').conflicts(ONE_OFF));
  addSwitch(deploy, '--ignore-no-stacks', 'succeed if the app has no stacks').action((stacks: string[], { watch }) =>
    (watch ? deployOnChange : deployOnce)(stacks, undefined, deploy),
  );

  const watch = program
    .command('watch')
    .description('deploy now, and again whenever a file that cdk.json watches has changed')
    .argument('[stacks...]', 'names or patterns; the stacks that they depend on are deployed too');
  addDeployFlags(addStackFlags(watch)).addOption(progressFlag()).action(deployOnChange);

  const publish = program
    .command('publish')
    .description('publish the app and its assets, and print the input that deploys it from the console')
    .argument('[stacks...]', 'names or patterns');
  addAppFlags(publish).action(actionOf(async () => (await import('../run/deploy')).publish, { asksCaller: false }));

  const diff = program
    .command('diff')
    .description('show what a deploy would change')
    .argument('[stacks...]', 'names or patterns');
  addDiffFlags(addPlanFlags(diff))
    .addOption(storedPlanFlag('show this stored plan', APP_FIELDS))
    .option('--fail', 'exit with 1 when anything would change')
    .addOption(
      new Option('--fail-on <level>', 'exit with 1 when the changes are of this kind')
        .choices(['never', 'any-change', 'broadening', 'destructive'])
        .conflicts('fail'),
    )
    .action(actionOf(async () => (await import('../run/diff')).diff, { asksCaller: false }));

  const plan = program
    .command('plan')
    .description('store what a deploy would change, for `deploy --plan` to apply')
    .argument('[stacks...]', 'names or patterns');
  addDiffFlags(addPlanFlags(plan))
    .addOption(messageFlag())
    .option('--plan-id-file <file>', "write the plan's id to this file, if the plan can be applied")
    .action(actionOf(async () => (await import('../run/plan')).plan));
}
