import { type Colors, clean } from '../../functions/events/render';
import type { StoredEvent } from '../../functions/events/stored';
import { inCliWords } from '../wording/translate';
import { resourceTitle, verbOf } from './words';

/** The lines that an event leaves on the screen when its row is not printed. What goes as planned leaves none. */
export function lastingLines(event: StoredEvent, style: { colors: Colors; stackName: string }): string[] {
  const { eventType, logicalId, error } = event;
  const reason = clean(inCliWords(event.reason ?? ''));
  const { red, yellow } = style.colors;
  if (eventType === 'ROLLBACK_STARTED') return [yellow('Rolling back')];
  if (!logicalId || eventType === 'RESOURCE_WAITING') return [];

  const title = resourceTitle(event, style.stackName);
  if (eventType.endsWith('_FAILED')) {
    const cause = error ? clean(`${error.awsErrorCode ?? error.name}: ${inCliWords(error.message)}`) : reason;
    return [`${red(`✗ ${title} was ${verbOf(event)}`)}${cause && `\n    ${cause}`}`];
  }
  if (/_(SKIPPED|RETAINED)$/.test(eventType)) {
    return [`${yellow(`! ${title} was ${verbOf(event)}`)}${reason && `\n    ${reason}`}`];
  }
  return reason ? [`${title}: ${reason}`] : [];
}
