import type { Audit } from '../audit/audit.js';
import { DAY_KEYS, readDays, type DayRow } from '../audit/days.js';
import type { Value } from '../audit/figure.js';
import { FIGURES, TREND_KEYS, type FigureKey } from '../audit/figures.js';
import { placeName } from '../audit/narrow.js';
import { makeReport } from '../audit/report.js';
import { code } from '../system/phrase.js';
import { oneLine } from '../system/text.js';
import { note, table } from '../view/blocks.js';
import { renderText } from '../view/text.js';
import { formatBounds, formatValue } from '../view/values.js';
import { openHistory } from './open-history.js';
import { print, terminal } from './output.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export interface HistoryOptions {
  format?: 'text' | 'csv' | 'json';
  profile?: string;
}

const IN_TEXT: FigureKey[] = [...TREND_KEYS, 'answered_turns'];

/** Takes a sample first, so that today has its row. */
export async function history(invocation: Invocation, { format = 'text', profile }: HistoryOptions): Promise<void> {
  const { settings, log } = invocation;
  if (settings['log.level'] === 'info') log.level = 'error';
  const auditor = openHistory(settings, 'report');
  const snapshot = await withSampler(invocation, { command: 'report', auditor }, sampleOnce);
  const { audit, past } = makeReport(snapshot, settings.policy, auditor, { profile }).shown;
  const places = past.rows.flatMap(({ root, profile: name }) => (name === null ? [] : { root, profile: name }));
  const rows = readDays(auditor, snapshot, places);
  if (auditor.history.notice) log.error(auditor.history.notice);
  await print(
    format === 'json'
      ? `${JSON.stringify(rows, null, 2)}\n`
      : format === 'csv'
        ? asCsv(rows)
        : asTerminalTable(audit, rows),
  );
}

function asCsv(rows: DayRow[]): string {
  const cell = (value: Value | null | undefined): string => {
    if (typeof value !== 'string') return String(value ?? '');
    // A spreadsheet would run a formula, and make a number or a date of a name such as 1e5 or 3-4.
    const text = /^\s*[=+\-@\d.]|^(?:true|false)$/i.test(value) ? `'${value}` : value;
    return /[",;\s]/.test(text) ? `"${oneLine(text).replaceAll('"', '""')}"` : oneLine(text);
  };
  return [DAY_KEYS, ...rows.map((row) => DAY_KEYS.map((key) => (key === 'day' ? row.day : cell(row[key]))))]
    .map((cells) => `${cells.join()}\n`)
    .join('');
}

function asTerminalTable(audit: Audit, rows: DayRow[]): string {
  const headings = ['Added', ...IN_TEXT.map((key) => FIGURES[key].heading), 'Spent'];
  const columns = [{ heading: 'Day and profile', isText: true }, ...headings.map((heading) => ({ heading }))];
  const cells = rows.map((row) =>
    [
      `${row.day} ${placeName(audit, row)}`,
      formatValue(row.messages_added, 'count', 0),
      ...IN_TEXT.map((key) => formatValue(row[key], FIGURES[key].unit, 0)),
      formatBounds(row.spent_least_usd, row.spent_most_usd),
    ].map((text) => ({ text })),
  );
  return renderText(
    [...table('Days', { columns, rows: cells }), ...note(['For every figure, add ', code('--format csv'), '.'])],
    { ...terminal(), columns: 120 },
  );
}
