import { uniqBy } from 'es-toolkit/array';
import { isObject, type Json, type JsonObject, own, same, tryParseJson } from '../../core/json';
import { holdsMasked } from '../../protocol/masked';
import type { Difference } from '../../protocol/reading';
import type { PropertyDifference } from '../../providers/drift/compare';
import { maskSecrets } from '../../secrets/masking';
import { HIDDEN, holdsSecret } from '../../secrets/tokens';
import type { Decrypted } from './decrypt';
import { holdsPassword, holdsVariables, identifies, isSecretName } from './secret-names';

type Scalar = string | number | boolean | null;

interface Place {
  /** Keys and list indexes, from the top-level property down. */
  path: readonly string[];
  /** The names of the list items on the way, such as a variable's or a tag's. */
  labels: readonly string[];
}

const TOP: Place = { path: [], labels: [] };

function labelsOf(value: Json): string[] {
  const label = isObject(value) ? (value.Name ?? value.Key ?? value.HeaderName ?? value.OptionName) : undefined;
  return typeof label === 'string' ? [label] : [];
}

function mapPlaces(value: Json, place: Place, change: (scalar: Scalar, place: Place) => Json): Json {
  const below = (key: string, item: Json, labels: string[] = []): Json =>
    mapPlaces(item, { path: [...place.path, key], labels: [...place.labels, ...labels] }, change);
  if (Array.isArray(value)) return value.map((item, index) => below(String(index), item, labelsOf(item)));
  if (!isObject(value)) return change(value, place);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, below(key, item)]));
}

/** The items of a list may be in any order, so places are compared without their indexes. */
const namesOf = (path: readonly string[]): string[] =>
  path.flatMap((key) => key.split('.')).filter((name) => !/^\d+$/.test(name));

const startsWith = (names: readonly string[], start: readonly string[]): boolean =>
  start.every((name, index) => names[index] === name);

const isSecret = (value: unknown): boolean => holdsSecret(value) || holdsMasked(value);

/**
 * Keeps secrets out of what a read reports of one resource. A live value is hidden where the template has a secret,
 * beside one in the same property, under a name that is known to hold secrets, and in a variable that someone added.
 */
export class Mask {
  private readonly places = new Map<string, Place>();
  private readonly secretPaths: string[][] = [];
  private readonly texts = new Set<string>();
  private readonly variables = new Set<string>();

  constructor(
    private readonly declared: JsonObject,
    private readonly decrypted: Decrypted,
  ) {
    mapPlaces(declared, TOP, (scalar, place) => {
      this.places.set(place.path.join('.'), place);
      this.variables.add(place.labels.at(-1) ?? place.path.at(-1) ?? '');
      if (isSecret(scalar)) this.secretPaths.push(namesOf(place.path));
      this.texts.add(`${namesOf(place.path)}=${scalar}`);
      return scalar;
    });
  }

  text(text: string): string {
    return maskSecrets(text, this.decrypted.secrets);
  }

  /** What the template declares stays as it is, secrets as their tokens, so that an update finds it unchanged. */
  properties(current: JsonObject): JsonObject {
    return mapPlaces(current, TOP, (scalar, place) => {
      const isDeclared = (value: Scalar): boolean => this.texts.has(`${namesOf(place.path)}=${value}`);
      if (isDeclared(scalar) || isSecret(scalar)) return scalar;
      return this.decrypted.originals.get(String(scalar))?.find(isDeclared) ?? this.live(scalar, place);
    }) as JsonObject;
  }

  differences(differences: readonly PropertyDifference[]): Difference[] {
    return uniqBy(
      differences.map((difference) => this.difference(difference)),
      (difference) => JSON.stringify(difference),
    );
  }

  /** An attribute that is left out is read again when a template needs it. */
  attributes(attributes: Record<string, Json | undefined>): JsonObject {
    const entries = Object.entries(attributes).flatMap(([name, value]) => {
      if (value === undefined || isSecretName(name) || isSecret(own(this.declared, name))) return [];
      const text = JSON.stringify(value);
      return this.text(text) === text ? [[name, value]] : [];
    });
    return Object.fromEntries(entries);
  }

  private difference({ path, at: keys, expected, actual }: PropertyDifference): Difference {
    const place = this.places.get(path) ?? { path: keys, labels: [] };
    // A secret may be a JSON document, and then the rest of the path is a part of it.
    const within = place.path.map((_, end) => place.path.slice(0, end)).find((start) => this.isToken(start));
    if (within) return { path: within.join('.'), expected: HIDDEN, actual: HIDDEN };
    const at = (value: Json): Place => ({ ...place, labels: [...place.labels, ...labelsOf(value)] });
    return {
      path: this.text(path),
      expected: mapPlaces(expected, at(expected), (scalar, below) => this.shown(scalar, below)),
      actual: mapPlaces(actual, at(actual), (scalar, below) => this.live(scalar, below)),
    };
  }

  private isToken(path: readonly string[]): boolean {
    return this.places.has(path.join('.')) && this.isSecretPlace(path);
  }

  private isSecretPlace(path: readonly string[]): boolean {
    const names = namesOf(path);
    return this.secretPaths.some((secret) => startsWith(names, secret) || startsWith(secret, names));
  }

  /** These rules hold for declared and live values alike. */
  private shown(scalar: Scalar, { path, labels }: Place): Json {
    if (scalar === null) return scalar;
    if (isSecret(scalar) || this.isSecretPlace(path)) return HIDDEN;
    if (typeof scalar !== 'string') return scalar;
    const name = namesOf(path).at(-1) ?? '';
    const isUnderSecretName = [...path, ...labels].some(isSecretName) && !identifies(name, scalar);
    if (isUnderSecretName) return HIDDEN;
    const document = /^\s*[{[]/.test(scalar) ? tryParseJson(scalar) : undefined;
    if (document === undefined) return holdsPassword(scalar) ? HIDDEN : this.text(scalar);
    const masked = mapPlaces(document, { path, labels }, (inner, below) => this.shown(inner, below));
    return this.text(same(masked, document) ? scalar : JSON.stringify(masked));
  }

  private live(scalar: Scalar, place: Place): Json {
    const { path, labels } = place;
    const names = namesOf(path);
    if (typeof scalar !== 'string' || identifies(names.at(-1) ?? '', scalar)) return this.shown(scalar, place);
    const isBesideSecret = this.secretPaths.some(([property]) => property === names[0]);
    const isAddedVariable = path.some(holdsVariables) && !this.variables.has(labels.at(-1) ?? path.at(-1) ?? '');
    return isBesideSecret || isAddedVariable ? HIDDEN : this.shown(scalar, place);
  }
}
