import type {
  Column,
  IcebergNullOrder,
  IcebergSortDirection,
  IcebergStructTypeEnum,
  MetadataOperation,
  Table,
  ViewDialect,
} from '@aws-sdk/client-glue';
import { pickBy } from 'es-toolkit/object';
import * as z from 'zod';
import type { LiveProperties } from '../../contract';
import { inShapeOf } from '../../kit/from-api';
import { asDeclared, sameIgnoringCase } from '../../kit/spelling';
import { anyJson, choice, flag, integer, text, textMap, texts } from '../../kit/values';

const columns = z.array(z.object({ Comment: text.optional(), Name: text, Type: text.optional() }));

const storageDescriptor = z
  .object({
    BucketColumns: texts,
    Columns: columns,
    Compressed: flag,
    InputFormat: text,
    Location: text,
    NumberOfBuckets: integer,
    OutputFormat: text,
    Parameters: textMap,
    SchemaReference: z
      .object({
        SchemaId: z.object({ RegistryName: text, SchemaArn: text, SchemaName: text }).partial(),
        SchemaVersionId: text,
        SchemaVersionNumber: integer,
      })
      .partial(),
    SerdeInfo: z.object({ Name: text, Parameters: textMap, SerializationLibrary: text }).partial(),
    SkewedInfo: z
      .object({ SkewedColumnNames: texts, SkewedColumnValueLocationMaps: textMap, SkewedColumnValues: texts })
      .partial(),
    SortColumns: z.array(z.object({ Column: text, SortOrder: integer })),
    StoredAsSubDirectories: flag,
  })
  .partial();

const representation = z
  .object({
    Dialect: choice<ViewDialect>(),
    DialectVersion: text,
    ValidationConnection: text,
    ViewExpandedText: text,
    ViewOriginalText: text,
  })
  .partial();

export const tableInput = z
  .object({
    Description: text,
    Name: text,
    Owner: text,
    Parameters: textMap,
    PartitionKeys: columns,
    Retention: integer,
    StorageDescriptor: storageDescriptor,
    TableType: text,
    TargetTable: z.object({ CatalogId: text, DatabaseName: text, Name: text, Region: text }).partial(),
    ViewDefinition: z
      .object({ Definer: text, IsProtected: flag, Representations: z.array(representation), SubObjects: texts })
      .partial(),
    ViewExpandedText: text,
    ViewOriginalText: text,
  })
  .partial();

type TableInput = z.output<typeof tableInput>;

/** Glue folds the names of columns to lower case. */
function liveColumns(live: Column[] | undefined, declared: z.output<typeof columns> = []): object[] | undefined {
  return live?.map(({ Comment, Name, Type }, index) => ({
    Comment,
    Name: asDeclared(declared[index]?.Name, Name, sameIgnoringCase),
    Type: asDeclared(declared[index]?.Type, Type, sameIgnoringCase),
  }));
}

/** Crawlers and query engines keep their state in parameters of their own. */
const declaredOnly = (live: object = {}, declared: object = {}): object =>
  pickBy(live, (_value, key) => Object.hasOwn(declared, key));

export function liveTableInput(live: Table, declared: TableInput = {}): LiveProperties {
  const { StorageDescriptor: storage } = live;
  return {
    ...inShapeOf(tableInput.shape, live),
    Name: asDeclared(declared.Name, live.Name, sameIgnoringCase),
    Parameters: declaredOnly(live.Parameters, declared.Parameters),
    PartitionKeys: liveColumns(live.PartitionKeys, declared.PartitionKeys),
    StorageDescriptor: storage && {
      ...inShapeOf(storageDescriptor.shape, storage),
      Columns: liveColumns(storage.Columns, declared.StorageDescriptor?.Columns),
      Parameters: declaredOnly(storage.Parameters, declared.StorageDescriptor?.Parameters),
    },
  };
}

const icebergTable = z.object({
  Location: text,
  PartitionSpec: z
    .object({
      Fields: z.array(z.object({ FieldId: integer.optional(), Name: text, SourceId: integer, Transform: text })),
      SpecId: integer.optional(),
    })
    .optional(),
  Properties: textMap.optional(),
  Schema: z.object({
    Fields: z.array(z.object({ Doc: text.optional(), Id: integer, Name: text, Required: flag, Type: anyJson })),
    IdentifierFieldIds: z.array(integer).optional(),
    SchemaId: integer.optional(),
    Type: choice<IcebergStructTypeEnum>().optional(),
  }),
  WriteOrder: z
    .object({
      Fields: z.array(
        z.object({
          Direction: choice<IcebergSortDirection>(),
          NullOrder: choice<IcebergNullOrder>(),
          SourceId: integer,
          Transform: text,
        }),
      ),
      OrderId: integer,
    })
    .optional(),
});

export const icebergInput = z.object({
  IcebergTableInput: icebergTable.optional(),
  MetadataOperation: choice<MetadataOperation>().default('CREATE'),
  Version: text.optional(),
});
