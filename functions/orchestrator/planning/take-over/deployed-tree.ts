import { CloudFormationClient, paginateListImports } from '@aws-sdk/client-cloudformation';
import { collect } from '../../../core/collect';
import { messageOf, nameOf } from '../../../core/errors';
import type { Target } from '../../../core/target';
import { nestedName } from '../../../engine';
import { type Deployed, nestedIn, readDeployed } from '../../../providers/take-over/deployed';

/** One of CloudFormation's stacks, with the name that it gets from us. */
export interface DeployedStack extends Deployed {
  stackName: string;
}

/** The root comes first, and each nested stack after its parent. They are read in turn, since CloudFormation's rate is low. */
export async function readTree(target: Target, stackName: string, stackId: string): Promise<DeployedStack[]> {
  const stack = { ...(await readDeployed(target.client(CloudFormationClient), stackId)), stackName };
  const tree = [stack];
  for (const { logicalId, physicalId } of nestedIn(stack)) {
    tree.push(...(await readTree(target, nestedName({ stackName, logicalId }), physicalId)));
  }
  return tree;
}

export interface Import {
  /** Our name for the stack that exports it. */
  sourceStack: string;
  exportName: string;
  /** CloudFormation's name for the stack that imports it. */
  importer: string;
}

async function importersOf(target: Target, ExportName: string): Promise<string[]> {
  try {
    const pages = await collect(paginateListImports({ client: target.client(CloudFormationClient) }, { ExportName }));
    return pages.flatMap(({ Imports = [] }) => Imports);
  } catch (error) {
    // This is how CloudFormation gives an empty list.
    if (nameOf(error) === 'ValidationError' && /not imported|does not exist/.test(messageOf(error))) return [];
    throw error;
  }
}

/** What CloudFormation's other stacks import from this tree. */
export async function importsFrom(target: Target, tree: readonly DeployedStack[]): Promise<Import[]> {
  const found: Import[] = [];
  for (const { stackName: sourceStack, description } of tree) {
    for (const { ExportName: exportName } of description.Outputs ?? []) {
      if (exportName === undefined) continue;
      found.push(...(await importersOf(target, exportName)).map((importer) => ({ sourceStack, exportName, importer })));
    }
  }
  return found.filter(({ importer }) => !tree.some(({ description }) => description.StackName === importer));
}
