import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import type { Json, JsonObject } from '../../functions/core/json';
import { packagePath } from '../../infra/package-root';
import type { ControlPlaneProps } from '../../infra/props';
import type { Place } from '../shared/account';
import { cacheFolder, guestFile, run } from '../shared/child';

export interface Template {
  Resources: Record<string, { Type: string; Properties?: JsonObject; Metadata?: JsonObject }>;
  Outputs: Record<string, { Value: Json }>;
}

/** A stack that `install --target` would deploy. */
export interface TargetStack {
  place: Place;
  stackName: string;
  template: Template;
}

export interface Templates {
  plane: Template;
  targets: TargetStack[];
}

async function synthesize(program: string, props: string): Promise<string> {
  const outdir = mkdtempSync(join(tmpdir(), 'cdkplane-synth-'));
  try {
    return await run(process.execPath, program, outdir, props);
  } catch (error) {
    throw new CdkplaneError('LOCAL_CLOUD_UNAVAILABLE', `The control plane did not synthesize. ${messageOf(error)}`);
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}

/** Synthesizes the control plane and its targets. Loading the CDK takes seconds, so the result is cached by its inputs. */
export async function templatesFor(props: ControlPlaneProps): Promise<Templates> {
  const [program, json] = [guestFile('synthesize.mjs'), JSON.stringify(props)];
  if (!existsSync(program))
    throw new CdkplaneError('LOCAL_CLOUD_UNAVAILABLE', `${program} is missing. Run: npm run build`);
  const cdk = createRequire(packagePath('package.json')).resolve('aws-cdk-lib/package.json');
  const key = createHash('sha256').update(program).update(readFileSync(program)).update(readFileSync(cdk)).update(json);
  const file = join(cacheFolder(), 'templates', `${key.digest('hex')}.json`);
  if (!existsSync(file)) {
    const draft = `${file}.${randomUUID()}`;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, await synthesize(program, json));
    renameSync(draft, file);
  }
  return JSON.parse(readFileSync(file, 'utf8')) as Templates;
}
