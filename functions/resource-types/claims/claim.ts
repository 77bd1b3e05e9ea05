import type { Json, JsonObject } from '../../core/json';
import { splitAtTokens } from '../../secrets/tokens';

/** A setting in AWS that a resource holds, such as "the inline policy p of role R" or "the policy of queue Q". */
export interface Claim {
  /** What messages call the setting, such as "inline policy". Every type that can hold it uses the same kind. */
  kind: string;
  /** Identifies the setting within its kind. Spellings that AWS treats as equal give the same key. */
  key: string;
  /** The resource that the setting is on, as `parentKey` spells it. */
  parent: string;
  /** The second resource that shows the setting, as a managed policy lists the roles that it is attached to. */
  otherParent?: string;
  /** The setting's content. If two resources write different values, the later write wins. */
  value?: Json;
  /** Two resources may not write different values, since one of them would silently have no effect. */
  exclusive?: boolean;
  /** The top-level property that declares it. A provider sends it again when the recorded properties lack that. */
  property: string;
  /** Its index in that property, when that is a list with one item for each claim. */
  index?: number;
}

/** A resource as it is recorded or declared. Any value may be malformed, or not known yet. */
export interface Claimant {
  /** In the shape of the type's SDK provider, if it has one. Absent before the resource exists. */
  physicalId?: string;
  properties: JsonObject;
}

export interface ClaimRule {
  /** The resource consists only of its claims, as an `IAM::Policy` does. A role does not: its claims are inline. */
  isSetting?: boolean;
  /** Its create can take over a setting that exists already. */
  takesOver?: boolean;
  /** It never throws. A property that is malformed or unknown makes no claim. */
  claims(resource: Claimant): Claim[];
}

/** The rule of a resource that is only a setting, and whose create can take over a setting that exists. */
export const settingRule = (claims: ClaimRule['claims']): ClaimRule => ({ isSetting: true, takesOver: true, claims });

export const claimId = ({ kind, key }: Pick<Claim, 'kind' | 'key'>): string => `${kind} ${key}`;

/** Lower-cases part of a key. A secret's token keeps its spelling, so that a task can still resolve it. */
export const lowerCase = (text: string): string =>
  splitAtTokens(text)
    .map((part, index) => (index % 2 === 0 ? part.toLowerCase() : part))
    .join('');

/** A parent is named by its id, ARN or URL, all of which end in its name. */
export const parentKey = (reference: string): string => reference.replace(/^.*[/:]/, '').toLowerCase();
