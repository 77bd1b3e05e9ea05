// Takes each public template through deploy, drift check, redeploy and destroy. run.ts starts this, and watches its memory.
import '../support/offline';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chunk } from 'es-toolkit/array';
import { startLocalCloud } from '../../emulator';
import { messageOf } from '../../functions/core/errors';
import { withTiming } from '../support/timing';
import { problemsOf } from './life-cycle';

/** Of the templates that have no custom resource. */
const FAILURES_ALLOWED = 2;

/** With a propagation delay a deploy mostly waits, so several templates share the account. */
const SIDE_BY_SIDE = withTiming() ? 4 : 1;

interface Sample {
  file: string;
  template: string;
  problem?: string;
}

function readSamples(folder: string, pattern: RegExp): Sample[] {
  return readdirSync(folder)
    .filter((file) => file !== 'index.json' && /\.(json|ya?ml|template)$/.test(file) && pattern.test(file))
    .map((file) => ({ file, template: readFileSync(join(folder, file), 'utf8') }));
}

/** Each group starts in an empty account, so that what it leaves behind can be seen. */
async function tryEach(samples: Sample[]): Promise<void> {
  const cloud = await startLocalCloud(withTiming());
  try {
    for (const group of chunk(samples, SIDE_BY_SIDE)) {
      const problems = await problemsOf(
        cloud,
        group.map(({ template }) => template),
      );
      for (const [index, sample] of group.entries()) {
        sample.problem = problems[index];
        console.log(sample.problem ? `FAIL ${sample.file}\n     ${sample.problem}` : `ok   ${sample.file}`);
      }
      await cloud.reset();
    }
  } finally {
    await cloud.stop();
  }
}

async function main(folder: string, pattern?: string): Promise<boolean> {
  const samples = readSamples(join(folder, 'templates'), new RegExp(pattern ?? ''));
  if (samples.length === 0) throw new Error(`${join(folder, 'templates')} has no template to try.`);
  await tryEach(samples);

  const plain = samples.filter(({ template }) => !/Custom::|AWS::CloudFormation::CustomResource/.test(template));
  const passed = (some: Sample[]) => some.filter(({ problem }) => !problem).length;
  console.log(
    `\n${passed(samples)} of ${samples.length} passed; ${passed(plain)} of the ${plain.length} with no custom resource.`,
  );
  return plain.length - passed(plain) <= (pattern === undefined ? FAILURES_ALLOWED : 0);
}

main(process.argv[2], process.argv[3]).then(
  (passes) => process.exit(passes ? 0 : 1),
  (error) => {
    console.error(messageOf(error));
    process.exit(1);
  },
);
