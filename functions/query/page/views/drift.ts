import { qualifiedName } from '../../../core/environment';
import { type DriftReview, revertCommand, reviewDrift } from '../../../review/drift';
import type { DriftView } from '../../routes/get-drift';
import { changeItem } from '../plan/changes';
import { get, PermanentError } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { placeOf, type StackAddress } from '../shared/links';
import { rootOf } from '../shared/names';
import { badge, card, code, command, empty, muted, type Tone, when } from '../shared/parts';

const STATUSES: Record<DriftView['status'], [Tone, string]> = {
  DRIFTED: ['warn', 'Drifted'],
  IN_SYNC: ['good', 'In sync'],
  PARTLY_CHECKED: ['quiet', 'Partly checked'],
  NOT_CHECKED: ['quiet', 'Not checked'],
};

/** Shows what the last drift check found, and the commands that check again and put things back. */
export function driftCard(stack: StackAddress): { element: HTMLElement; refresh(): Promise<void> } {
  let drawn = '';
  const status = h('span');
  const body = h('div.drift');
  return {
    element: card('Drift', [status], body),
    async refresh(): Promise<void> {
      try {
        const drift = await get<DriftView>(['stacks', stack.stackName, 'drift'], placeOf(stack));
        const { checkedAt } = drift;
        update(
          status,
          badge(...STATUSES[drift.status]),
          checkedAt && h('span.beside', {}, 'last check ', when(checkedAt)),
        );
        // The same findings are not drawn again, so that what the reader has unfolded stays open.
        if (drawn !== JSON.stringify(drift)) update(body, ...findings(drift));
        drawn = JSON.stringify(drift);
      } catch (error) {
        // A damaged result must not hide the stack.
        if (!(error instanceof PermanentError)) throw error;
        drawn = '';
        update(status);
        update(body, empty(error.message));
      }
    },
  };
}

function uncheckedItem({ reason, titles }: DriftReview['unchecked'][number]): HTMLElement {
  return h('li', {}, ...titles.map((title) => h('p.strong', {}, title)), h('p.muted', {}, reason));
}

function findings(drift: DriftView): Child[] {
  const root = { stackName: rootOf(drift.stackName), environment: drift.environment };
  const { headline, drifted, unchecked, skipped } = reviewDrift(drift, root.stackName);
  const check = command(`cdkplane drift ${qualifiedName(root)}`);
  if (drift.status === 'NOT_CHECKED') return [empty(`${unchecked[0]?.reason} To check it: `, check)];
  const list = (title: string, items: HTMLElement[]): Child[] =>
    items.length > 0 ? [h('h3', {}, title), h('ul.changes', {}, ...items)] : [];
  const summary = h(
    'li',
    {},
    h('p', {}, `${headline.charAt(0).toUpperCase()}${headline.slice(1)}. `, skipped && muted(skipped)),
    drift.truncated && h('p', {}, 'Not all of it fits here. ', code('cdkplane drift'), ' prints all.'),
    drifted.length > 0
      ? h('p', {}, 'To put it back: ', command(revertCommand('deploy', [root])))
      : h('p', {}, 'To check again: ', check),
  );
  return [
    h('ul.changes', {}, summary),
    ...list('From the deployed value to the live one', drifted.map(changeItem)),
    ...list('Not checked', unchecked.map(uncheckedItem)),
  ];
}
