import { writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';

const table = readingsOf('AWS::Glue::Table', 'Sales|Orders');
const columns = (...names: string[]) => names.map((Name) => ({ Name, Type: 'string' }));
const declared = {
  CatalogId: '123456789012',
  DatabaseName: 'Sales',
  TableInput: {
    Name: 'Orders',
    Parameters: { classification: 'json' },
    StorageDescriptor: { Columns: columns('Id', 'Item') },
  },
};
const live = (...names: string[]) => ({
  GetTable: {
    Table: {
      CatalogId: '123456789012',
      DatabaseName: 'sales',
      Name: 'orders',
      Parameters: { classification: 'json', recordCount: '12' },
      StorageDescriptor: { Columns: columns(...names) },
    },
  },
});

test("names in lower case and a crawler's parameters are no drift", async () => {
  expect(await table.differences(declared, live('id', 'item'))).toEqual({});
});

test("columns are put back in order, and the crawler's parameters stay", async () => {
  const [{ TableInput }] = writes(await table.revert(declared, live('item', 'id')));
  expect(TableInput).toEqual({ ...declared.TableInput, Parameters: { classification: 'json', recordCount: '12' } });
});
