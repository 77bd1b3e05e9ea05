import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../../emulator/shared/child';
import { spawnCli } from '../cli/harness';

/** Runs a program of this folder that writes assemblies, and gives a test file the command line to deploy them with. */
export function useAssemblies(program: string) {
  const folder = mkdtempSync(join(tmpdir(), 'cdkplane-releases-'));
  beforeAll(() => run(process.execPath, '--import', 'tsx', join(__dirname, program), folder));
  afterAll(() => rmSync(folder, { recursive: true }));

  /** Runs the built command line in a process of its own. `./` is the folder of assemblies. */
  async function cdkplane(commandLine: string, expectedExitCode = 0) {
    const args = commandLine.split(' ').map((word) => word.replace('./', `${folder}/`));
    const { exitCode, stdout, stderr } = await spawnCli(args).ended;
    expect(exitCode === expectedExitCode ? '' : `exit code ${exitCode}\n${stderr}`).toBe('');
    return { stdout, stderr };
  }

  async function deploy(stackName: string, release: string) {
    const { stdout } = await cdkplane(`deploy ${stackName} --app ./${release} --json`);
    return JSON.parse(stdout).outputs;
  }

  return { cdkplane, deploy, folder };
}
