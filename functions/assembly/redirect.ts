import { type Environment, pseudoValues } from '../core/environment';
import { isObject, type Json, type JsonObject, own, stringsOf } from '../core/json';
import type { AssetStorage } from '../store/backend';
import type { Template } from '../template/model';

/** Matches the whole name of the CDK's bootstrap bucket or repository, with or without placeholders. */
function bootstrapNames({ account, region }: Environment): RegExp {
  const suffix = `(?:${account}|\\$\\{AWS::AccountId\\})-(?:${region}|\\$\\{AWS::Region\\})`;
  return new RegExp(`(?<![\\w.-])cdk-[a-z0-9]+-(container-)?assets-${suffix}(?![\\w-])`, 'g');
}

export function fillPlaceholders(text: string, environment: Environment): string {
  return text.replace(/\$\{(AWS::\w+)\}/g, (whole, name: string) => own(pseudoValues(environment), name) ?? whole);
}

/** The names of the CDK's bootstrap storage that appear anywhere in a value. */
export function bootstrapNamesIn(value: unknown, environment: Environment): string[] {
  const found = [...stringsOf(value)].flatMap((text) => text.match(bootstrapNames(environment)) ?? []);
  return [...new Set(found.map((name) => fillPlaceholders(name, environment)))];
}

/** Turns the names of the CDK's bootstrap storage into ours. `only` lists the names to turn, without placeholders. */
export function nameRedirector(
  environment: Environment,
  storage: AssetStorage,
  only?: Set<string>,
): (text: string) => string {
  const names = bootstrapNames(environment);
  return (text) =>
    text.replace(names, (name, container?: string) => {
      if (only && !only.has(fillPlaceholders(name, environment))) return name;
      return container ? storage.repository : storage.bucket;
    });
}

/** Leave `only` out for a template that has no asset manifest to say which names are its own. */
export function redirectBootstrapNames(
  template: Template,
  environment: Environment,
  storage: AssetStorage,
  only?: Set<string>,
): Template {
  const redirect = nameRedirector(environment, storage, only);
  const pseudo = pseudoValues(environment);

  const textOf = (part: Json): string | undefined => {
    if (typeof part === 'string') return part;
    return isObject(part) && typeof part.Ref === 'string' ? own(pseudo, part.Ref) : undefined;
  };

  /** A name may be spread over literals and pseudo parameters. Those parts are merged only if they hold one. */
  const rewriteJoined = (delimiter: string, parts: Json[]): Json[] => {
    const runs: { known: boolean; parts: Json[] }[] = [];
    for (const part of parts) {
      const known = textOf(part) !== undefined;
      const last = runs.at(-1);
      if (last?.known === known) last.parts.push(part);
      else runs.push({ known, parts: [part] });
    }
    return runs.flatMap((run) => {
      if (!run.known) return run.parts.map(rewrite);
      const merged = run.parts.map(textOf).join(delimiter);
      return redirect(merged) === merged ? run.parts : [redirect(merged)];
    });
  };

  const rewriteField = (value: Json, key: string): Json => {
    const [delimiter, parts, ...extra] = key === 'Fn::Join' && Array.isArray(value) ? value : [];
    if (typeof delimiter !== 'string' || !Array.isArray(parts)) return rewrite(value);
    return [delimiter, rewriteJoined(delimiter, parts), ...extra];
  };

  const rewrite = (value: Json): Json => {
    if (typeof value === 'string') return redirect(value);
    if (Array.isArray(value)) return value.map(rewrite);
    return isObject(value) ? rewriteFields(value) : value;
  };

  const rewriteFields = (fields: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, rewriteField(value, key)]));

  return { ...template, body: rewriteFields(template.body) };
}
