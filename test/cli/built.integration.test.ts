import { readFileSync } from 'node:fs';
import { version } from '../../package.json';
import { assemblyOf } from '../functions/assembly/fixtures';
import { stopSharedCloudFirst } from '../support/cloud';
import { motoOf } from '../support/memory';
import { spawnCli, useProject } from './harness';

stopSharedCloudFirst();
const write = useProject();

test('--version prints the version', async () => {
  expect(await spawnCli(['--version']).ended).toEqual({ stdout: `${version}\n`, stderr: '', exitCode: 0 });
});

test.each([
  ['stdout', ['Typo', '--json'], 1],
  ['stderr', ['--notices'], 0],
])('a closed %s does not change the exit code', async (stream, args, expected) => {
  write(assemblyOf({ Shop: { template: { Resources: {} } } }));
  const { child, ended } = spawnCli(['list', '--app', '.', ...args]);
  child[stream].destroy();
  expect((await ended).exitCode).toBe(expected);
});

test('local prints and writes its environment, serves it, and ends on SIGTERM', async () => {
  const { child, printed, ended } = spawnCli(['local', '-e', 'env/local']);
  try {
    await printed('Ready');
    const text = readFileSync('env/local', 'utf8');
    const env = Object.fromEntries(text.split('\n').map((line) => line.split('=')));
    expect(await (await fetch(new URL('v1/stacks', env.CDKPLANE_API_URL))).json()).toEqual({ stacks: [] });

    child.kill('SIGTERM');
    expect(await ended).toMatchObject({ stdout: text, exitCode: 0 });
    await expect(fetch(env.AWS_ENDPOINT_URL)).rejects.toThrow();
  } finally {
    child.kill();
  }
});

test('local can start without a control plane, and says that moto has died', async () => {
  const { child, printed, ended } = spawnCli(['local', '--no-control-plane']);
  try {
    await printed('Ready');
    process.kill((await motoOf(child.pid)).pid, 'SIGKILL');
    const { stdout, stderr, exitCode } = await ended;
    expect(stdout).toContain('AWS_ENDPOINT_URL=');
    expect(stdout).not.toContain('CDKPLANE_');
    expect(stderr).toContain('moto, which serves the local cloud, was ended by SIGKILL');
    expect(exitCode).toBe(1);
  } finally {
    child.kill();
  }
});
