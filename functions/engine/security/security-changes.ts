import { partition, uniqBy } from 'es-toolkit/array';
import { omit } from 'es-toolkit/object';
import { isObject, type Json, mapStrings, stringsOf } from '../../core/json';
import type { Change, ChangeSet } from '../../protocol/change-set';
import { holdsMasked } from '../../protocol/masked';
import type { SecurityChange, SecurityFacts } from '../../protocol/security-change';
import { asText, type Grant } from '../../resource-types/access/grant';
import { ifUnchanged, placeholdersIn, spelledOut } from '../../resource-types/access/placeholders';
import { HIDDEN, hideEncrypted, holdsEncrypted } from '../../secrets/tokens';
import type { Run } from '../model/run';
import { addressKey } from '../state/working-state';
import { declaredGrants } from './declared-grants';
import { removalBroadens } from './lifted-limits';
import { NamedUnknowns } from './named-unknowns';

// Grants are compared across all the resources that change, so one that only moves or is reordered is no change.

type Keyed = Grant & { key: string };

function withSortedLists(value: Json): Json {
  if (!isObject(value)) return Array.isArray(value) ? value.map((item) => asText(item)).sort() : value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withSortedLists(item)]));
}

/** Secrets are compared in the open, so a key is never shown. */
function keyed(run: Run, grants: readonly Grant[]): Keyed[] {
  const keyOf = ({ facts, detail = null }: Grant): string =>
    asText(withSortedLists(run.reveal(ifUnchanged({ facts, detail }))));
  return uniqBy(
    grants.map((grant) => ({ ...grant, key: keyOf(grant) })),
    ({ key }) => key,
  );
}

const shown = (facts: SecurityFacts): SecurityFacts =>
  mapStrings(facts, (text) => (holdsMasked(text) ? HIDDEN : spelledOut(hideEncrypted(text))));

/** A value that becomes secret may have been stored in clear, so only what its successors still have is shown. */
function formerSecretsHidden(successors: readonly Grant[]): (facts: SecurityFacts) => SecurityFacts {
  if (!holdsEncrypted(successors)) return (facts) => facts;
  const kept = new Set([...stringsOf(successors), 'Allow', 'Deny', 'in', 'out']);
  return (facts) => mapStrings(facts, (text) => (text === facts.kind || kept.has(text) ? text : HIDDEN));
}

/**
 * An update may change a value that a grant uses, and seldom does. As a statement's resource or condition that is only
 * remarked on, so that updating a custom resource does not need approval each time. Anywhere else the grant counts as new.
 */
function mayChange(facts: SecurityFacts): boolean {
  return placeholdersIn(facts.kind === 'statement' ? omit(facts, ['resources', 'condition']) : facts).length > 0;
}

function remarksOn(unchanged: readonly Grant[]): SecurityFacts[] {
  const names = placeholdersIn(unchanged.map(({ facts }) => facts)).map((name) => `\${${name}}`);
  const description = `Permissions refer to ${names.join(', ')}, which this deploy may change`;
  return names.length > 0 ? [{ kind: 'other', description }] : [];
}

/** The IAM and security group changes between the start of a run and the end of its simulation. */
export function securityChangesOf(
  start: Run,
  { end, changes }: { end: Run; changes: readonly Change[] },
): Pick<ChangeSet, 'securityChanges' | 'broadensPermissions'> {
  // Its resources allow what they allowed before.
  if (start.spec.takeOver) return {};
  const unknowns = new NamedUnknowns(start, end);
  const addressOf = ({ stackName = start.spec.stackName, logicalId }: Change) => ({ stackName, logicalId });
  // What a forgotten resource allows stays in force.
  const acting = changes.filter(({ action }) => action !== 'FORGET');
  const resources = uniqBy(acting, (change) => addressKey(addressOf(change))).map((change) => {
    const { before, leftOver, after } = declaredGrants(addressOf(change), start, end, unknowns);
    return { change, before: keyed(start, before), leftOver: keyed(start, leftOver), after: keyed(start, after) };
  });
  const keysOn = (side: 'before' | 'after') => new Set(resources.flatMap((one) => one[side].map(({ key }) => key)));
  const [had, has] = [keysOn('before'), keysOn('after')];
  const liftsLimit = removalBroadens(start, end);

  const rows = resources.flatMap(({ change: { logicalId, stackName, constructPath }, before, leftOver, after }) => {
    const row = (change: SecurityChange['change'], facts: SecurityFacts, broadens: boolean): SecurityChange => ({
      change,
      broadens,
      logicalId,
      stackName,
      constructPath,
      ...shown(facts),
    });
    const removed = uniqBy([...before, ...leftOver], ({ key }) => key).filter(({ key }) => !has.has(key));
    const [added, unchanged] = partition(after, ({ key, facts }) => !had.has(key) || mayChange(facts));
    const hide = formerSecretsHidden(added);
    return [
      ...removed.map((grant) => row('removed', hide(grant.facts), liftsLimit(grant))),
      // A limit that was there already is listed because it may change, which may lift it.
      ...added.map(({ facts, effect, key }) => row('added', facts, effect !== 'limits' || had.has(key))),
      ...remarksOn(unchanged).map((facts) => row('added', facts, false)),
    ];
  });
  return {
    securityChanges: rows.length > 0 ? rows : undefined,
    broadensPermissions: rows.some(({ broadens }) => broadens) || undefined,
  };
}
