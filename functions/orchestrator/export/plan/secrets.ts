import { createHash } from 'node:crypto';
import { mapValues, omit, pickBy } from 'es-toolkit/object';
import { isObject, type JsonObject, mapScalars } from '../../../core/json';
import { holdsEncrypted } from '../../../secrets/tokens';
import { sectionOf } from '../../../template/structure';

/** A template, and the values to send with it. NoEcho values are encrypted. */
export interface Submission {
  template: JsonObject;
  parameters: Record<string, string>;
}

/**
 * A template is stored and shown in the clear, so each secret in it becomes the value of a NoEcho parameter. A secret
 * always gets the same parameter, because an import refuses any change to the resources that a stack has.
 */
export function withSecretsAsParameters({ template, parameters }: Submission): Submission {
  const lifted: Record<string, string> = {};
  const declared = mapValues(sectionOf(template, 'Parameters'), (entry, name) => {
    if (!isObject(entry) || !holdsEncrypted(entry.Default)) return entry;
    lifted[name] = String(entry.Default);
    return omit(entry, ['Default']);
  });
  const Resources = mapScalars(sectionOf(template, 'Resources'), (value) => {
    if (typeof value !== 'string' || !holdsEncrypted(value)) return value;
    const name = `CdkplaneSecret${createHash('sha256').update(value).digest('hex').slice(0, 12)}`;
    declared[name] = { Type: 'String', NoEcho: true };
    lifted[name] = value;
    return { Ref: name };
  });
  const sections = pickBy({ Parameters: declared }, (section) => Object.keys(section).length > 0);
  return { template: { ...template, ...sections, Resources }, parameters: { ...lifted, ...parameters } };
}
