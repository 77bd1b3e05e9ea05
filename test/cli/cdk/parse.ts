import { readProject } from '../../../cli/app/project';
import { respell } from '../../../cli/cdk/arguments';
import { applySettings } from '../../../cli/cdk/settings';
import { linesOnVariables } from '../../../cli/cdk/variables';
import { createProgram } from '../../../cli/program';

/** Parses a command line as `runCli` does, and runs nothing. It throws what the command would refuse. */
export function parse(typed: string[], env = {}) {
  const program = createProgram();
  const { args, notes } = respell(program, typed);
  let parsed = { stacks: [], options: {}, notes };
  const disarm = (command) => {
    command.configureOutput({ writeErr: () => {} });
    command.commands.forEach(disarm);
    if (command === program) return;
    command.action(() => {
      const all = [...linesOnVariables(program, command, env), ...notes, ...applySettings(command, readProject())];
      parsed = { stacks: command.args, options: command.optsWithGlobals(), notes: all };
    });
  };
  disarm(program);
  program.parse(args, { from: 'user' });
  return parsed;
}
