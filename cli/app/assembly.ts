import { stripVTControlCharacters } from 'node:util';
import {
  CloudAssembly,
  type CloudFormationStackArtifact,
  loadUnifiedValidationReport,
  relativeFileLocationRenderer,
  ValidationReportFormatter,
} from '@aws-cdk/cloud-assembly-api';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import { colorsFor, progress } from '../shared/output';

export type AppStack = CloudFormationStackArtifact;

/** The folder of a cloud assembly, into which nobody may synthesize until it is unlocked. */
export interface LockedFolder {
  directory: string;
  /** It may be called again. */
  unlock(): Promise<void>;
}

export function synthFailed(cause: unknown): never {
  const inner = cause instanceof Error && cause.cause ? ` (${messageOf(cause.cause)})` : '';
  throw new CdkplaneError('SYNTH_FAILED', `The app gave no usable assembly: ${messageOf(cause)}${inner}`, { cause });
}

/** Reads the manifests with the library that the CDK's toolkit uses. */
export function loadAssembly(directory: string): { assembly: CloudAssembly; stacks: AppStack[] } {
  try {
    // cdkplane reads only long-standing fields of an assembly, so it accepts one from a newer CDK.
    const assembly = new CloudAssembly(directory, { skipVersionCheck: true, skipEnumCheck: true, topoSort: false });
    const missing = new Set(assembly.manifest.missing?.map(({ key }) => key));
    if (missing.size === 0) return { assembly, stacks: assembly.stacksRecursively };
    const remedy = 'Run `cdk synth` with AWS credentials, which looks the values up.';
    throw new Error(`it was synthesized without the context ${[...missing].join(', ')}. ${remedy}`);
  } catch (cause) {
    return synthFailed(cause);
  }
}

export function stagesOf(assembly: CloudAssembly, stacks: readonly AppStack[]): string[] {
  const paths = new Set(stacks.map((stack) => stack.hierarchicalId));
  return assembly.nestedAssemblies.flatMap(({ displayName, nestedAssembly }) => [
    ...(nestedAssembly.stacks.some((stack) => paths.has(stack.hierarchicalId)) ? [displayName] : []),
    ...stagesOf(nestedAssembly, stacks),
  ]);
}

/** Prints the annotations and validation findings of these stacks as the CDK does, and throws if any is an error. */
export async function reportFindings(
  assembly: CloudAssembly,
  stacks: AppStack[],
  { strict }: { strict?: boolean },
): Promise<void> {
  const reports = await loadUnifiedValidationReport(assembly, stacks).catch(synthFailed);
  if (reports.length === 0) return;
  const formatter = new ValidationReportFormatter({
    fileLocationRenderer: relativeFileLocationRenderer(process.cwd()),
  });
  const text = formatter.formatReports(reports).join('\n\n');
  progress(colorsFor(process.stderr).isColorSupported ? text : stripVTControlCharacters(text));
  if (reports.some(({ conclusion }) => conclusion === 'failure')) synthFailed('Synthesis finished with errors');
  if (strict && reports.some(({ violations }) => violations.some(({ severity }) => severity === 'warning'))) {
    throw new CdkplaneError('SYNTH_FAILED', 'The app has warnings. Fix or acknowledge them, or leave out --strict.');
  }
}
