import fc from 'fast-check';
import { restoreCharacters } from '../../../../functions/orchestrator/planning/take-over/characters';
import { asReturned, fingerprintOf, withCharacters } from '../../../../functions/providers/take-over/deployed';
import { isSafeToDelete, originalOf, withRetain } from '../../../../functions/providers/take-over/retained-template';

const NESTED = 'AWS::CloudFormation::Stack';
const policy = fc.constantFrom('Delete', 'Retain', 'RetainExceptOnCreate', 'Snapshot', {
  'Fn::If': ['Live', 'Retain', 'Delete'],
});
const text = fc.string({ unit: fc.constantFrom('a', '?', 'é', '日', '🙂', '"', '\\') });
const resource = fc.record(
  {
    Type: fc.constantFrom('AWS::SQS::Queue', 'Custom::Thing', NESTED),
    Properties: fc.record({ TemplateURL: text, Tags: fc.array(text, { maxLength: 2 }) }),
    DeletionPolicy: policy,
    UpdateReplacePolicy: policy,
  },
  { requiredKeys: ['Type', 'Properties'] },
);
const templates = fc
  .record({ Resources: fc.dictionary(fc.constantFrom('A', 'B', 'constructor'), resource) })
  .map((template) => JSON.parse(JSON.stringify(template)));
const SEED = { seed: 1 };

const retained = (template) => {
  const nested = Object.keys(template.Resources).filter((id) => template.Resources[id].Type === NESTED);
  const urls = Object.fromEntries(nested.map((id) => [id, `https://example.com/${id}`]));
  return withRetain(template, urls, [{ logicalId: 'A', attribute: 'Id', isList: false }]);
};
const returned = (template) => JSON.parse(asReturned(JSON.stringify(template)));
const fingerprint = (template) => fingerprintOf({ description: {}, template, resources: [] } as never);

test('the retained template keeps every resource, deletes every nested stack, and gives the original back', () => {
  fc.assert(
    fc.property(templates, (template) => {
      const result = retained(template);
      for (const [id, { Type, DeletionPolicy }] of Object.entries(result.Resources)) {
        expect(DeletionPolicy).toBe(Type === NESTED ? 'Delete' : 'Retain');
        expect(isSafeToDelete(result, id, Type)).toBe(true);
      }
      expect(originalOf(result)).toEqual(template);
      expect(fingerprint(result)).toBe(fingerprint(returned(template)));
    }),
    SEED,
  );
});

test.each([undefined, 'Delete', 'Snapshot', { 'Fn::If': ['Live', 'Retain', 'Delete'] }])(
  '%j is not taken for Retain',
  (DeletionPolicy) => {
    expect(isSafeToDelete({ Resources: { A: { DeletionPolicy } } } as never, 'A', 'AWS::SQS::Queue')).toBe(false);
  },
);

describe('the characters that GetTemplate loses', () => {
  const restore = (deployed, app) => restoreCharacters(returned(deployed), app, (same) => same);
  const withProperties = (Properties) => ({ Resources: { A: { Properties } } });

  test('come back from the app', () => {
    fc.assert(
      fc.property(templates, (template) => {
        const { characters, unconfirmed } = restore(template, template);
        expect([withCharacters(returned(template), characters), unconfirmed]).toEqual([template, []]);
      }),
      SEED,
    );
  });

  test('come back in a key, and in text that a transform has moved', () => {
    const deployed = withProperties({ Map: { clé: '日本' }, Moved: 'naïve?' });
    const app = { ...withProperties({ Map: { clé: '日本' } }), Globals: { Text: 'naïve?' } };
    expect(withCharacters(returned(deployed), restore(deployed, app).characters)).toEqual(deployed);
  });

  test('are not guessed when the app has other text, or two that fit', () => {
    const deployed = withProperties({ Text: '日本' });
    for (const app of [withProperties({ Text: '日本語' }), withProperties({ One: '中国', Two: '日本' }), undefined]) {
      expect(restore(deployed, app)).toEqual({ characters: undefined, unconfirmed: ['Resources.A'] });
    }
  });
});
