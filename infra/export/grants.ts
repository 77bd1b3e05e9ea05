import { inRegions, type Permissions, type Regions } from '../permissions';

const STACK_ACTIONS = [
  'CreateStack',
  'UpdateStack',
  'DeleteStack',
  'SetStackPolicy',
  'UpdateTerminationProtection',
  'CreateChangeSet',
  'DescribeChangeSet',
  'ExecuteChangeSet',
  'DescribeStackEvents',
];

/** An exported stack keeps its name, so these cover every stack. They allow nothing that is done to a resource. */
export function grantExporting(exporter: Permissions, where: Regions): void {
  exporter.allow(
    STACK_ACTIONS.map((action) => `cloudformation:${action}`),
    inRegions(where, 'cloudformation', 'stack/*'),
  );
  exporter.allow(['cloudformation:CreateChangeSet'], inRegions(where, 'cloudformation', 'transform/*', 'aws'));
  exporter.allow(['cloudformation:GetTemplateSummary'], ['*']);
}
