import { type Command, Option } from 'commander';
import { list, statePrefixFlag, wholeNumber } from '../shared/flags';
import type { RunCli } from '../shared/options';

export function register(program: Command, runCli: RunCli): void {
  const demo = program.command('demo').description('try cdkplane on the example app, with no AWS account');
  demo.action(async () => (await import('../local/demo')).runDemo(demo.optsWithGlobals(), runCli));

  const local = program
    .command('local')
    .description('run an AWS account with the control plane in it, on this machine, until stopped')
    .option('--port <n>', 'the port to listen on (default: any free one)', wholeNumber)
    .addOption(statePrefixFlag())
    .option('--require-approval <pattern=level>', 'a rule of the installation, such as "Prod*=destructive"', list)
    // Node also reads --env-file from a script's arguments, and exits if the file is missing. It ignores -e there.
    .option('-e, --env-file <file>', 'write the environment variables to this file too')
    .option('--no-control-plane', 'start with an empty account, to try `cdkplane install` in')
    .addOption(
      new Option('--environment <uri>', 'set up aws://ACCOUNT/REGION as a target of the control plane; repeat it')
        .argParser(list)
        .conflicts('controlPlane'),
    )
    .option('--latency-ms <n>', 'delay every call by this much', wholeNumber)
    .addOption(
      new Option('--latency-profile <name>', 'give calls, invocations and resources the times assumed for AWS')
        .choices(['aws'])
        .conflicts('latencyMs'),
    )
    .option('--propagation-delay <seconds>', 'hide new roles, permissions and EC2 resources for this long', wholeNumber)
    .option('--rate-limits', "throttle calls beyond AWS's documented rates");
  local.action(async () => (await import('../local/serve')).runLocal(local.optsWithGlobals()));
}
