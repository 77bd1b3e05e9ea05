import {
  CreateTableCommand,
  DeleteTableCommand,
  type DeleteTableRequest,
  GetTableCommand,
  GlueClient,
  type OpenTableFormatInput,
  UpdateTableCommand,
} from '@aws-sdk/client-glue';
import { omit } from 'es-toolkit/object';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { same } from '../../../core/json';
import type { Existing, ProviderContext } from '../../contract';
import { defineProvider } from '../../kit/define';
import { idParts } from '../../kit/identity';
import { asDeclared, sameIgnoringCase } from '../../kit/spelling';
import { text } from '../../kit/values';
import { icebergInput, liveTableInput, tableInput } from './table-input';

function formatOf({ IcebergTableInput, ...rest }: z.output<typeof icebergInput>): OpenTableFormatInput {
  return { IcebergInput: { ...rest, CreateIcebergTableInput: IcebergTableInput } };
}

/** The name has two possible properties, so it is generated here. The token keeps it the same in every task. */
function generatedName({ logicalId, token }: ProviderContext): string {
  return `${logicalId.toLowerCase().slice(0, 240)}_${token.slice(-12)}`;
}

function addressOf({ physicalId, properties }: Existing<{ CatalogId?: string }>): DeleteTableRequest {
  const [DatabaseName, Name] = idParts(physicalId, 2);
  return { CatalogId: properties.CatalogId, DatabaseName, Name };
}

export const table = defineProvider({
  type: 'AWS::Glue::Table',
  client: GlueClient,
  properties: {
    CatalogId: text,
    DatabaseName: text,
    Name: text.optional(),
    OpenTableFormatInput: z.object({ IcebergInput: icebergInput.optional() }).optional(),
    TableInput: tableInput.optional(),
  },
  neverCloudControl: true,
  replacedOn: ['OpenTableFormatInput', 'TableInput.Name'],
  ref: ({ physicalId }) => physicalId.slice(physicalId.indexOf('|') + 1),
  // Glue folds names to lower case.
  owns: ({ physicalId, properties }) => [`${properties.CatalogId}|${physicalId.toLowerCase()}`],
  describe: async (existing, { send }) => (await send(new GetTableCommand(addressOf(existing)))).Table,
  writeOnly: ['OpenTableFormatInput'],
  ordered: [
    'TableInput.PartitionKeys',
    'TableInput.StorageDescriptor.BucketColumns',
    'TableInput.StorageDescriptor.Columns',
    'TableInput.StorageDescriptor.SortColumns',
  ],
  toProperties: (live, { properties: declared }) => ({
    CatalogId: live.CatalogId,
    DatabaseName: asDeclared(declared.DatabaseName, live.DatabaseName, sameIgnoringCase),
    Name: asDeclared(declared.Name, live.Name, sameIgnoringCase),
    TableInput: liveTableInput(live, declared.TableInput),
  }),

  create({ CatalogId, DatabaseName, Name: outerName, OpenTableFormatInput, TableInput }, context) {
    const Name = TableInput?.Name ?? outerName ?? generatedName(context);
    const identity = { physicalId: `${DatabaseName}|${Name}` };
    const command = new CreateTableCommand({
      CatalogId,
      DatabaseName,
      ...(TableInput ? { TableInput: { ...TableInput, Name } } : { Name }),
      OpenTableFormatInput: OpenTableFormatInput?.IcebergInput && formatOf(OpenTableFormatInput.IcebergInput),
    });
    return context.create({
      foundBy: 'name',
      find: async () =>
        (await unlessMissing(context.send(new GetTableCommand({ CatalogId, DatabaseName, Name })))) && identity,
      create: () => context.send(command).then(() => identity),
    });
  },

  /** An update replaces the whole table. Undeclared parameters stay, because crawlers and Iceberg keep state there. */
  async update({ physicalId, properties: before }, { CatalogId, TableInput }, context) {
    if (same(before.TableInput, TableInput)) return;
    const [DatabaseName, Name] = idParts(physicalId, 2);
    const { Table: live } = await context.send(new GetTableCommand({ CatalogId, DatabaseName, Name }));
    const undeclared = omit(live?.Parameters ?? {}, Object.keys(before.TableInput?.Parameters ?? {}));
    const Parameters = { ...undeclared, ...TableInput?.Parameters };
    await context.send(
      new UpdateTableCommand({
        CatalogId,
        DatabaseName,
        TableInput: {
          ...TableInput,
          Name,
          Parameters: Object.keys(Parameters).length > 0 ? Parameters : undefined,
          StorageDescriptor:
            TableInput?.StorageDescriptor ??
            (before.TableInput?.StorageDescriptor ? undefined : live?.StorageDescriptor),
        },
        // Glue refuses the update if another writer has changed the table since the read.
        VersionId: live?.VersionId,
      }),
    );
  },

  deleteIfExists: (existing, { send }) => send(new DeleteTableCommand(addressOf(existing))),
});
