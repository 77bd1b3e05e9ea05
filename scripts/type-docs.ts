import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isProvisionable } from '../emulator/cloud-control/model/provisionable';
import { allSdkProviders } from '../functions/providers/aws';
import type { SdkProvider } from '../functions/providers/contract';
import { tableRow } from '../functions/resource-types/table';

export const TYPES_PAGE = join(__dirname, '../docs/reference/types.md');

const INTRODUCTION = `# Resource types

This page lists the resource types that have an **SDK provider**, which is cdkplane's own code that calls the service
directly. You can use other types too. They go through AWS Cloud Control API, which is slower. A type that Cloud Control
cannot provision either is refused with \`UNSUPPORTED_TYPE\`, unless you
[let CloudFormation provision it](layers.md#cloudformation-as-a-last-resort). Custom resources and nested stacks are
handled separately.

[Provisioning layers](layers.md) has the rules. \`npm run docs:types\` generates this page. The columns are:

- **Layer**: "SDK" means that a new resource uses the provider, unless one of its properties forces Cloud Control.
  "SDK only" means that such a property is refused instead.
- **Returns**: whether a resource on Cloud Control [moves back](layers.md#moving-back) to the provider in place.
- **Forces Cloud Control**: the top-level properties that the provider does not handle. A nested property that it does
  not handle has the same effect, and so has one that AWS adds later. A dry run names them. A global table's
  \`Replicas\` and a secret attachment's \`TargetType\` are handled only for [some values](resource-notes.md#notes-on-single-types).
- **Write-only**: the properties that AWS never returns, so that a check for drift skips them.
  [What a check for drift can see](what-drift-sees.md) has the other limits.

| Type | Layer | Returns | Forces Cloud Control | Write-only |
| --- | --- | --- | --- | --- |
`;

const RETURNS = { always: 'always', 'on-change': 'on a change', never: 'no' };

const listed = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(', ') || 'none';

async function rowOf(provider: SdkProvider): Promise<string> {
  const { type, neverCloudControl, returnsFromCloudControl = 'never', writeOnly = [] } = provider;
  const handled = new Set(provider.handled().map((path) => path.split('.')[0]));
  const unhandled = ((await tableRow(type))?.properties ?? []).filter((name) => !handled.has(name)).toSorted();
  const layer = neverCloudControl || !isProvisionable(type) ? 'SDK only' : 'SDK';
  return `| \`${type}\` | ${layer} | ${RETURNS[returnsFromCloudControl]} | ${listed(unhandled)} | ${listed(writeOnly)} |\n`;
}

export async function typesPage(): Promise<string> {
  const providers = (await allSdkProviders()).toSorted((left, right) => left.type.localeCompare(right.type, 'en'));
  return INTRODUCTION + (await Promise.all(providers.map(rowOf))).join('');
}

if (require.main === module) void typesPage().then((page) => writeFile(TYPES_PAGE, page));
