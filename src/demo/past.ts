import type { Audit, ProfileRow } from '../audit/audit.js';
import type { PointFigures } from '../audit/records.js';
import type { HistoryTables } from '../history/tables.js';
import { DAY, HOUR } from '../system/time.js';

const DAYS = 30;
/** The demo's stores were filled at an even rate over this long. */
const LIFE_SECONDS = 100 * DAY;
const DAYS_SWITCHED_OFF = [17, 18];

/** Gives a demo's profile the month that led up to its figures of today. */
export function inventHistory(
  tables: HistoryTables,
  owner: number,
  row: ProfileRow,
  { generated_at: now, findings }: Audit,
): void {
  const oldest = tables.pointNearest(owner, row.profile, 0);
  if (row.messages === null || row.size_bytes === null || (oldest && oldest.at < now - DAY)) return;
  for (let hours = DAYS * 24; hours > 0; hours -= hours > 7 * 24 ? 24 : hours > 24 ? 2 : 1) {
    if (DAYS_SWITCHED_OFF.includes(hours / 24)) continue;
    const share = 1 - (hours * HOUR) / LIFE_SECONDS;
    const tide = 1 + Math.sin(hours / 31 + row.profile.length) / 3;
    const value: PointFigures = {
      size_bytes: Math.round(row.size_bytes * share),
      messages: Math.round(row.messages * share),
      trigram_documents: scaled(row.trigram_documents, share),
      trigram_coverage_ratio: row.trigram_coverage_ratio ?? undefined,
      memory_percent: scaled(row.memory_percent, share),
      answered_turns: scaled(row.answered_turns, tide),
      spent_day_usd: row.spent_day_least_usd === null ? undefined : row.spent_day_least_usd * tide,
    };
    tables.addPoint(owner, row.profile, { at: now - hours * HOUR, value });
  }
  // One of today's faults had come and gone before.
  const finding = findings.find(({ profile, severity }) => profile === row.profile && severity === 'page');
  const start = now - (2 + row.profile.length) * DAY;
  for (const [kind, seconds] of Object.entries({ raised: 0, told: 300, resolved: 3 * HOUR }))
    if (finding)
      tables.addEvent(owner, {
        at: start + seconds,
        value: { kind, finding: { ...finding, since: start } },
      });
}

function scaled(value: number | null, factor: number): number | undefined {
  return value === null ? undefined : Math.round(value * factor);
}
