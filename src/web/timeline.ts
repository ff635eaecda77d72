import type { ProfileRow } from '../audit/audit.js';
import { concernsProfile, placeName } from '../audit/narrow.js';
import { eventsSince, type FindingEvent } from '../audit/records.js';
import { placeKey } from '../sampling/snapshot.js';
import { formatDate } from '../system/format.js';
import { section, table } from '../view/blocks.js';
import type { Cell } from '../view/cells.js';
import { toHtml } from '../view/html.js';
import type { Content } from '../view/markup.js';
import { nameWithSubject, VERDICTS } from '../view/words.js';
import type { PageView } from './page.js';

const EVENTS = { read: 500, shown: 30 };

const isChange = ({ kind, finding }: FindingEvent): boolean =>
  kind === 'raised' && finding.alert === 'HermesModelChanged';

function whatHappened(event: FindingEvent): Cell {
  const { kind, finding, channel = '' } = event;
  if (isChange(event)) return { text: 'changed' };
  if (kind === 'undelivered') return { text: `not delivered to ${channel}`, tone: 'warn' };
  if (kind !== 'raised') return { text: kind };
  return { text: `raised, ${VERDICTS[finding.severity].label.toLowerCase()}`, severity: finding.severity };
}

/** Of the fleet, or of one profile and its host. */
export function timeline(view: PageView, row?: ProfileRow): Content {
  const { auditor, snapshot, audit } = view;
  const concerns = row ? concernsProfile(audit, placeKey(row)) : () => true;
  const events = auditor
    .read(snapshot, (tables, owners) => eventsSince(tables, owners, 0, row ? EVENTS.read : 4 * EVENTS.shown))
    .filter((event) => (event.finding.severity !== 'info' || isChange(event)) && concerns(event.finding))
    .slice(0, EVENTS.shown);
  const columns = ['Finding', 'Where', 'What', 'When'].map((heading) => ({ heading, isText: true }));
  const rows = events.map((event) => {
    const { at, finding } = event;
    const hasPage = !row && audit.profiles.some((one) => placeKey(one) === placeKey(finding));
    return [
      { text: isChange(event) ? finding.summary : nameWithSubject(finding) },
      { text: placeName(audit, finding), leadsTo: hasPage ? finding : undefined },
      whatHappened(event),
      { text: formatDate(at) },
    ];
  });
  return toHtml(section('timeline', 'Timeline', table('Timeline of findings', { columns, rows })), view);
}
