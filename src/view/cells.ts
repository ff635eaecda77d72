import type { Audit, ProfileRow } from '../audit/audit.js';
import type { Figure } from '../audit/figure.js';
import { FIGURES, type FigureKey } from '../audit/figures.js';
import { lastSeen } from '../audit/rows.js';
import type { Finding, Verdict } from '../checks/judge/finding.js';
import type { Severity } from '../checks/catalogue/language/check.js';
import type { Place } from '../sampling/snapshot.js';
import { sum } from '../system/values.js';
import { formatBounds, formatChange, formatCost, formatValue } from './values.js';

export type Tone = 'bad' | 'warn' | 'good' | 'plain';

export interface Cell {
  text: string;
  tone?: Tone;
  /** Of the finding that colours it. */
  severity?: Severity;
  /** From 0 to 1, where the figure is a share. */
  fill?: number;
  /** Set on a last known figure: when it was read. */
  asOf?: number;
  /** The profile that it is a link to, on the page. */
  leadsTo?: Place;
  /** Such as "+28.5 MiB" or "was inline". */
  change?: string;
}

export const VERDICT_TONES: Record<Verdict, Tone> = {
  page: 'bad',
  warning: 'warn',
  unknown: 'warn',
  info: 'plain',
  ok: 'good',
};

export function findingTone({ severity, critical }: Finding): Tone {
  return critical ? 'bad' : VERDICT_TONES[severity];
}

/** The profile's own findings, worst first. */
export function findingsOf({ findings }: Audit, { root, profile }: Place): Finding[] {
  return findings.filter((one) => one.profile === profile && one.root === root);
}

/** A window with a known total of 0 had no use at all, whatever the rest of the week had. */
const lacksUnpriced = (key: FigureKey, total: unknown, weekTokens: number | null | undefined): boolean =>
  key !== 'spent_day_usd' && total !== 0 && Boolean(weekTokens);

export function figureCell(audit: Audit, row: ProfileRow, key: FigureKey): Cell {
  const { unit, alerts = [], alertLabels = {}, bounds }: Figure = FIGURES[key];
  const now = audit.generated_at;
  const [least, most] = bounds?.map((bound) => lastSeen(row, bound as FigureKey, now)) ?? [];
  const seen = least ?? lastSeen(row, key, now);
  // The index also holds rows with no text, so over 100% only means that search sees everything.
  const value = key === 'trigram_coverage_ratio' && seen ? Math.min(1, Number(seen.value)) : seen?.value;
  const isCapped = value !== seen?.value;
  const worst = findingsOf(audit, row).find(
    ({ alert, labels }) =>
      alerts.includes(alert) && Object.entries(alertLabels).every(([name, own]) => (labels[name] ?? own) === own),
  );
  const whole = { ratio: 1, percent: 100 }[unit as string];
  const isUnpriced = !most || lacksUnpriced(key, most.value, row.week_unpriced_tokens);
  const unpriced = bounds ? Number(isUnpriced) : Number(lastSeen(row, 'week_unpriced_tokens', now)?.value ?? 0);
  const change = row.change?.[key];
  const was = row.was?.[key];
  return {
    text:
      typeof value !== 'number' || unit !== 'usd'
        ? formatValue(value, unit, now)
        : most && Number(most.value) > value
          ? formatBounds(value, most.value)
          : formatCost(value, unpriced),
    tone: worst && findingTone(worst),
    severity: worst?.severity,
    fill: whole && typeof value === 'number' ? Math.min(1, value / whole) : undefined,
    asOf: seen && seen.at !== now ? seen.at : undefined,
    change: isCapped ? undefined : typeof change === 'number' ? formatChange(change, unit) : was && `was ${was.value}`,
  };
}

/** Of the profiles that both reports saw. Undefined if there are none. */
export function totalChange({ profiles }: Audit, key: FigureKey): number | undefined {
  const changes = profiles.flatMap(({ change }) => change?.[key] ?? []);
  return changes.length > 0 ? sum(changes) : undefined;
}

export function totalCell(audit: Audit, key: FigureKey): Cell {
  const { totals, generated_at: now } = audit;
  const total = totals[key];
  const change = totalChange(audit, key);
  const { unit, bounds } = FIGURES[key];
  const [least, most] = bounds?.map((bound) => totals[bound as FigureKey]) ?? [];
  if (total === null && typeof least === 'number')
    return { text: typeof most === 'number' ? formatBounds(least, most) : formatCost(least, 1) };
  if (total === undefined) return { text: '' };
  if (total === null) return { text: formatValue(total, unit, now) };
  const unpriced = totals.week_unpriced_tokens ?? 0;
  return {
    text:
      unit === 'usd'
        ? formatCost(total, bounds ? Number(lacksUnpriced(key, total, unpriced)) : unpriced)
        : formatValue(total, unit, now),
    change: change === undefined ? undefined : formatChange(change, unit),
  };
}
