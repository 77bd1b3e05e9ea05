import { stringify } from 'yaml';
import { printResult } from '../shared/output';

/** Prints YAML as the CDK does, or JSON. CloudFormation reads YAML 1.1, where `yes` and `on` need quotes. */
export function printDocument(options: { json?: boolean }, document: unknown): void {
  const yaml = stringify(document, { schema: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false });
  printResult(options, document, [yaml.replace(/\n$/, '')]);
}
