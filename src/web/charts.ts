import type { ProfileRow } from '../audit/audit.js';
import { readDays, type DayRow } from '../audit/days.js';
import type { NumberUnit } from '../audit/figure.js';
import { FIGURES, type FigureKey } from '../audit/figures.js';
import type { PointFigures } from '../audit/records.js';
import { DAYS_FITTED, FORECAST, nextSizeLimit, type HistoryPoint } from '../audit/trends.js';
import { thresholdFor } from '../checks/policy/policy.js';
import { formatBytes, formatCount, formatDate } from '../system/format.js';
import { capitalise } from '../system/text.js';
import { DAY, dayOf, HOUR, startOfDay } from '../system/time.js';
import { asTime } from '../system/values.js';
import { figureCell } from '../view/cells.js';
import { chart, sparkline, type Chart, type Mark, type Plot } from '../view/charts.js';
import { html, type Content } from '../view/markup.js';
import { formatBounds, formatValue } from '../view/values.js';
import type { PageView } from './page.js';

/** What the pages draw from the history. */

const SPANS = { day: 1, week: 7, month: 30, year: 365 };
/** A point is the last of its hour or day, so two in a row can be nearly two of those apart. */
const GAPS = { hour: 2 * HOUR, day: 1.99 * DAY };
/** How far a chart reaches into the future for a forecast, as a share of its span. */
const AHEAD = 0.25;

function lineOf(key: FigureKey, label: string, points: HistoryPoint[], days: number, now: number): Plot {
  const unit = FIGURES[key].unit as NumberUnit;
  const from = now - days * DAY;
  const marks = points.flatMap(({ at, value: { [key]: found } }): Mark | [] => {
    if (typeof found !== 'number' || at < from || at > now) return [];
    const value = key === 'trigram_coverage_ratio' ? Math.min(1, found) : found;
    return { at, value, words: `${formatDate(at)}: ${formatValue(value, unit, now)}` };
  });
  return { label, unit, marks, from, to: now, gapSeconds: days > SPANS.day ? GAPS.day : GAPS.hour };
}

type ReadDay = (row: DayRow) => [least: unknown, most: unknown, words: string];

function barsOf(label: string, unit: NumberUnit, rows: DayRow[], days: number, now: number, read: ReadDay): Plot {
  const from = startOfDay(now, 1 - days);
  const marks = rows.flatMap((row): Mark | [] => {
    const at = asTime(row.day);
    const [value, most, words] = read(row);
    if (typeof value !== 'number' || at === undefined || at < from || at > now) return [];
    return { at, until: startOfDay(at, 1), value, most: Number(most), words: `${row.day}: ${words}` };
  });
  return { label, unit, marks, from, to: startOfDay(now, 1) };
}

/** Four or so, on whole hours or days. */
function datesOf({ from, to, gapSeconds }: Plot): Chart['dates'] {
  const days = Math.ceil((to - from) / DAY / 4.5);
  const isHourly = to - from < 2 * DAY;
  const times = Array.from({ length: 10 }, (_, step) =>
    isHourly ? startOfDay(to, 1) - 6 * HOUR * step : startOfDay(to - HOUR, -days * step),
  );
  const style = isHourly ? ({ timeStyle: 'short' } as const) : ({ day: 'numeric', month: 'short' } as const);
  const dates = new Intl.DateTimeFormat('en-GB', style);
  // A bar's date stands under its middle.
  const shift = gapSeconds === undefined ? DAY / 2 : 0;
  return times.filter((at) => at >= from && at <= to).map((at) => [at + shift, dates.format(1000 * at)]);
}

export function sizeSparkline({ auditor, audit: { generated_at: now } }: PageView, row: ProfileRow): Content {
  const points = [
    ...(auditor.earlierPointsOf(row)?.daily ?? []),
    { at: now, value: { size_bytes: row.size_bytes ?? undefined } },
  ];
  return sparkline(lineOf('size_bytes', 'Size', points, DAYS_FITTED, now));
}

function withForecast({ auditor, policy }: PageView, row: ProfileRow, plot: Plot): Plot & Pick<Chart, 'forecast'> {
  const { from, to: now } = plot;
  const limit = nextSizeLimit(row, policy);
  const size = row.size_bytes;
  if (limit === undefined || size === null) return plot;
  const lead = `Reaches ${formatBytes(limit)}`;
  const { at } = row.trend.size_limit ?? {};
  if (at !== undefined) {
    const to = now + AHEAD * (now - from);
    const value = size + ((limit - size) * (to - now)) / (at - now);
    return { ...plot, to, forecast: { words: `${lead} on ${dayOf(at)}, at the steady rate of late.`, value } };
  }
  const [first] = auditor.earlierPointsOf(row)?.daily ?? [];
  const seconds = now - (first?.at ?? now);
  if (seconds < FORECAST.seconds) return { ...plot, forecast: { words: 'It is too soon for a forecast.' } };
  const isFar = size + ((size - Number(first?.value.size_bytes)) * FORECAST.horizonSeconds) / seconds < limit;
  const words = isFar
    ? `${lead}: not within ${FORECAST.horizonSeconds / DAY} days.`
    : 'Its growth is too uneven for a forecast.';
  return { ...plot, forecast: { words } };
}

export function charts(view: PageView, row: ProfileRow, query: URLSearchParams): Content {
  const { auditor, snapshot, policy, links, audit } = view;
  const [span, days] = Object.entries(SPANS).find(([name]) => name === query.get('span')) ?? ['month', SPANS.month];
  const now = audit.generated_at;
  const points = auditor.read(snapshot, (tables, owners) =>
    tables.points<PointFigures>(
      owners.get(row.root) ?? 0,
      row.profile,
      now - days * DAY,
      days > SPANS.week ? 'day' : 'hour',
    ),
  );
  // One bar would be no chart.
  const barDays = Math.max(days, SPANS.week);
  const rows = readDays(auditor, snapshot, [row], now - barDays * DAY);
  const count = (value: unknown, what: string): ReturnType<ReadDay> => [
    value,
    0,
    `${formatCount(Number(value))} ${what}`,
  ];

  /** Its heading is the figure of the card below, whatever the history's last point is. */
  function draw(key: FigureKey, plot: Plot, threshold?: string, currentOf?: string): Content {
    const { text, asOf } = figureCell(audit, row, key);
    const limit = threshold === undefined ? undefined : thresholdFor(policy, threshold, row);
    return chart({
      ...plot,
      current: `${text}${asOf === undefined ? '' : '*'}`,
      currentOf,
      dates: datesOf(plot),
      threshold: limit,
    });
  }
  const line = (key: FigureKey, label: string, threshold: string): Content =>
    draw(key, lineOf(key, label, points, days, now), threshold);
  const figures = [
    draw('size_bytes', withForecast(view, row, lineOf('size_bytes', 'Size', points, days, now)), 'store-large'),
    draw(
      'spent_day_usd',
      barsOf('Spent each day', 'usd', rows, barDays, now, ({ spent_least_usd: least, spent_most_usd: most }) => [
        least,
        most,
        formatBounds(least, most),
      ]),
      'daily-cost',
      'in 24 hours',
    ),
    draw(
      'messages',
      barsOf('Messages each day', 'count', rows, barDays, now, (day) => count(day.messages_added, 'added')),
      undefined,
      'in all',
    ),
    draw(
      'answered_turns',
      barsOf('Answers each day', 'count', rows, barDays, now, (day) =>
        count(day.answered_turns, 'in the 24 hours to its last sample'),
      ),
      undefined,
      'in 24 hours',
    ),
    line('trigram_coverage_ratio', 'Coverage', 'coverage-thin'),
    line('memory_percent', 'MEMORY.md used', 'memory-percent'),
    line('user_percent', 'USER.md used', 'memory-percent'),
  ].filter(Boolean);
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
    ${figures.length > 0 ? html`<div class="charts">${figures}</div>` : html`<p class="note">The history has no sample of this time.</p>`}
  </section>`;
}
