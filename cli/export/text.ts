import { clean } from '../../functions/events/render';
import type { ExportedResource, ExportOutput } from '../../functions/protocol/export';
import { NESTED_SEPARATOR } from '../../functions/store/keys';

const pathOf = ({ stackName, logicalId, constructPath }: ExportedResource): string =>
  constructPath?.replace(/\/Resource$/, '') ?? [...stackName.split(NESTED_SEPARATOR).slice(1), logicalId].join('/');

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...lines.map((line) => `  ${clean(line)}`)] : [];
}

/** What an export would do to each resource, and what stands in its way. */
export function planLines({ resources, refusals }: ExportOutput): string[] {
  const rows = (wanted: ExportedResource['action']): string[] =>
    resources
      .filter(({ action }) => action === wanted)
      .map((resource) => `${pathOf(resource)} (${resource.resourceType})${resource.note ? `: ${resource.note}` : ''}`);
  return [
    ...section('CloudFormation imports:', rows('IMPORT')),
    ...section('CloudFormation cannot import these, and creates them again:', rows('CREATE')),
    ...section(
      'In the way:',
      refusals.map(({ message }) => message),
    ),
  ];
}
