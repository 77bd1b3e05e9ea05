import * as z from 'zod';
import { inShapeOf } from '../../../../functions/providers/kit/from-api';
import { text, textMap } from '../../../../functions/providers/kit/values';

const shape = { EFSVolumes: z.array(z.object({ Id: text, Labels: textMap })).optional(), Name: text };

test("picks the schema's names in any case, and leaves a map's keys as they are", () => {
  const reply = { efsVolumes: [{ id: 'a', labels: { team: 'b' }, status: 'ACTIVE' }], createdAt: new Date() };
  expect(inShapeOf(shape, reply)).toStrictEqual({ EFSVolumes: [{ Id: 'a', Labels: { team: 'b' } }] });
});

test('follows an API that renames a member or wraps a list', () => {
  const exceptions = { renamed: { Name: 'title' }, itemsOf: ({ Items }) => Items };
  expect(inShapeOf(shape, { name: 'other', title: 'a', efsVolumes: { Items: [{ id: 'b' }] } }, exceptions)).toEqual({
    EFSVolumes: [{ Id: 'b' }],
    Name: 'a',
  });
});
