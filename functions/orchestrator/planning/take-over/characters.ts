import { isObject, type Json, type JsonObject, own, stringsOf } from '../../../core/json';
import { asReturned } from '../../../providers/take-over/deployed';

// `GetTemplate` gives a question mark for each character outside ASCII. Sending that template back would change the
// resources, so the app says what each question mark stands for.

const MARKS = /[?\P{ASCII}]/gu;
/** A wrong character in any other section reaches no resource. */
const SECTIONS = ['Resources', 'Outputs', 'Mappings', 'Conditions'];

export interface Restored {
  /** As `withCharacters` takes them. Absent if each question mark stands for itself. */
  characters?: string;
  /** The places with a question mark for which the app has no like text. */
  unconfirmed: string[];
}

/** One character for each question mark of `returned`, if `candidate` is the same text. */
function fillingsFrom(
  returned: string,
  candidate: Json | undefined,
  alike: (text: string) => string,
): string | undefined {
  if (typeof candidate !== 'string' || alike(asReturned(candidate)) !== alike(asReturned(returned))) return undefined;
  const [theirs, ours] = [returned.match(MARKS) ?? [], candidate.match(MARKS) ?? []];
  return ours.filter((_character, index) => theirs[index] === '?').join('');
}

/** `alike` evens out what else may differ between the two templates' texts. */
export function restoreCharacters(
  deployed: JsonObject,
  app: JsonObject | undefined,
  alike: (text: string) => string,
): Restored {
  let characters = '';
  const unconfirmed = new Set<string>();
  // A transform moves text to other places.
  const marked = [...new Set(stringsOf(app))].filter((text) => asReturned(text).includes('?'));

  function restore(text: string, inPlace: readonly (Json | undefined)[], path: readonly string[]): string {
    if (!text.includes('?')) return text;
    const among = (candidates: readonly (Json | undefined)[]): string[] => [
      ...new Set(candidates.flatMap((candidate) => fillingsFrom(text, candidate, alike) ?? [])),
    ];
    const found = among(inPlace);
    const [filling, another] = found.length > 0 ? found : among(marked);
    const isSure = filling !== undefined && another === undefined;
    const fillings = [...(isSure ? filling : text.replace(/[^?]/g, ''))];
    if (!isSure && SECTIONS.includes(path[0] ?? '') && path[2] !== 'Metadata')
      unconfirmed.add(path.slice(0, 2).join('.'));
    characters += fillings.join('');
    return text.replace(/\?/g, () => fillings.shift() ?? '?');
  }

  // It goes in the order of the template's JSON text.
  function visit(value: Json, counterpart: Json | undefined, path: readonly string[]): void {
    if (typeof value === 'string') restore(value, [counterpart], path);
    if (Array.isArray(value)) {
      const items = Array.isArray(counterpart) ? counterpart : [];
      for (const [index, item] of value.entries()) visit(item, items[index], [...path, String(index)]);
    }
    if (!isObject(value)) return;
    const fields = isObject(counterpart) ? counterpart : {};
    for (const [key, item] of Object.entries(value)) {
      const name = key.includes('?') ? restore(key, Object.keys(fields), [...path, key]) : key;
      visit(item, own(fields, name), [...path, key]);
    }
  }

  visit(deployed, app, []);
  return { characters: /[^?]/.test(characters) ? characters : undefined, unconfirmed: [...unconfirmed] };
}
