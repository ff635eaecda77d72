import type { ProfileRow } from '../audit/audit.js';
import type { NumberUnit } from '../audit/figure.js';
import { FIGURES, type FigureKey } from '../audit/figures.js';
import { concernsProfile, placeName } from '../audit/narrow.js';
import { eventsSince, type FindingEvent, type PointFigures } from '../audit/records.js';
import { DAYS_FITTED, type HistoryPoint } from '../audit/trends.js';
import { thresholdFor } from '../checks/policy/policy.js';
import type { Step } from '../checks/catalogue/language/trails.js';
import { placeKey } from '../sampling/snapshot.js';
import { formatDate } from '../system/format.js';
import { capitalise } from '../system/text.js';
import { DAY, HOUR } from '../system/time.js';
import { section, table } from '../view/blocks.js';
import { chart, sparkline, type Line } from '../view/charts.js';
import { alertInWords, toHtml } from '../view/html.js';
import { html, type Content } from '../view/markup.js';
import type { PageView } from './page.js';

/** What the pages show from the history. */

const SPANS = { day: DAY, week: 7 * DAY, month: 30 * DAY, year: 365 * DAY };
/** Each with the threshold that it is judged by. */
const CHARTED: [key: FigureKey, label: string, threshold?: string][] = [
  ['size_bytes', 'Size', 'store-large'],
  ['messages', 'Messages'],
  ['trigram_coverage_ratio', 'Coverage', 'coverage-thin'],
  ['memory_percent', 'MEMORY.md used', 'memory-percent'],
  ['spent_day_usd', 'Spent in 24 hours', 'daily-cost'],
  ['answered_turns', 'Answers in 24 hours'],
];
/** A point is the last of its hour or day, so two in a row can be nearly two of those apart. */
const GAPS = { hour: 2 * HOUR, day: 1.99 * DAY };
const EVENTS = { read: 500, shown: 30 };

function lineOf(
  key: FigureKey,
  label: string,
  points: HistoryPoint[],
  seconds: number,
  now: number,
  each: 'hour' | 'day',
): Line {
  const steps = points.flatMap(({ at, value: { [key]: value } }): Step[] =>
    typeof value === 'number' && at >= now - seconds && at <= now
      ? [[at, key === 'trigram_coverage_ratio' ? Math.min(1, value) : value]]
      : [],
  );
  return { label, unit: FIGURES[key].unit as NumberUnit, steps, from: now - seconds, to: now, gapSeconds: GAPS[each] };
}

export function sizeSparkline({ auditor, audit: { generated_at: now } }: PageView, row: ProfileRow): Content {
  const points = [
    ...(auditor.earlierPointsOf(row)?.daily ?? []),
    { at: now, value: { size_bytes: row.size_bytes ?? undefined } },
  ];
  return sparkline(lineOf('size_bytes', 'Size', points, DAYS_FITTED * DAY, now, 'day'));
}

export function charts(view: PageView, row: ProfileRow, query: URLSearchParams): Content {
  const { auditor, snapshot, policy, links, audit } = view;
  const [span, seconds] = Object.entries(SPANS).find(([name]) => name === query.get('span')) ?? ['month', SPANS.month];
  const now = audit.generated_at;
  const each = seconds > SPANS.week ? ('day' as const) : ('hour' as const);
  const points = auditor.read(snapshot, (tables, owners) =>
    tables.points<PointFigures>(owners.get(row.root) ?? 0, row.profile, now - seconds, each),
  );
  const figures = CHARTED.map(([key, label, threshold]) =>
    chart({
      ...lineOf(key, label, points, seconds, now, each),
      threshold: threshold === undefined ? undefined : thresholdFor(policy, threshold, row),
    }),
  );
  const choices = Object.keys(SPANS).map(
    (name) =>
      html`<a
        href="${links.to('profile', { root: row.root, profile: row.profile, span: name })}#charts"
        ${name === span && html`aria-current="true"`}
        >${capitalise(name)}</a
      >`,
  );
  return html`<section id="charts">
    <div class="titled">
      <h2>The last ${span}</h2>
      <nav aria-label="Span of the charts">${choices}</nav>
    </div>
    ${points.length > 1 ? html`<div class="charts">${figures}</div>` : html`<p class="note">The history has too few samples of this time to draw.</p>`}
  </section>`;
}

const isChange = ({ kind, finding }: FindingEvent): boolean =>
  kind === 'raised' && finding.alert === 'HermesModelChanged';

/** Of the fleet, or of one profile and its host. */
export function timeline(view: PageView, row?: ProfileRow): Content {
  const { auditor, snapshot, audit } = view;
  const concerns = row ? concernsProfile(audit, placeKey(row)) : () => true;
  const events = auditor
    .read(snapshot, (tables, owners) => eventsSince(tables, owners, 0, row ? EVENTS.read : 4 * EVENTS.shown))
    .filter(({ kind, finding }) => (finding.severity !== 'info' || isChange({ kind, finding })) && concerns(finding))
    .slice(0, EVENTS.shown);
  const columns = ['When', 'What', 'Where', 'Finding'].map((heading) => ({ heading, isText: true }));
  const rows = events.map(({ at, kind, finding }) => [
    { text: formatDate(at) },
    { text: kind, severity: kind === 'raised' ? finding.severity : undefined },
    {
      text: placeName(audit, finding),
      leadsTo: !row && audit.profiles.some((one) => placeKey(one) === placeKey(finding)) ? finding : undefined,
    },
    { text: isChange({ kind, finding }) ? finding.summary : `${alertInWords(finding.alert)} (${finding.severity})` },
  ]);
  return toHtml(
    section(
      'timeline',
      'Timeline',
      table('Timeline of findings', { columns, rows }),
      'The latest warnings, pages and changes of model.',
    ),
    view,
  );
}
