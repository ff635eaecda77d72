import type { Audit, ProfileRow } from '../audit/audit.js';
import type { Figure } from '../audit/figure.js';
import { FIGURES, type FigureKey } from '../audit/figures.js';
import { lastSeen } from '../audit/rows.js';
import type { Finding, Severity, Verdict } from '../checks/finding.js';
import { placeKey, type Place } from '../sampling/snapshot.js';
import { groupBy, sum } from '../system/values.js';
import { formatChange, formatCost, formatValue } from './values.js';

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

const findingsByPlace = new WeakMap<Finding[], Map<string, Finding[]>>();

/** The profile's own findings, worst first. */
export function findingsOf({ findings }: Audit, place: Place): Finding[] {
  const groups = findingsByPlace.get(findings) ?? groupBy(findings, placeKey);
  findingsByPlace.set(findings, groups);
  return groups.get(placeKey(place)) ?? [];
}

export function figureCell(audit: Audit, row: ProfileRow, key: FigureKey): Cell {
  const { unit, alerts = [], alertLabels = {} }: Figure = FIGURES[key];
  const now = audit.generated_at;
  const seen = lastSeen(row, key, now);
  const value = seen?.value;
  const worst = findingsOf(audit, row).find(
    ({ alert, labels }) =>
      alerts.includes(alert) && Object.entries(alertLabels).every(([name, own]) => (labels[name] ?? own) === own),
  );
  const whole = { ratio: 1, percent: 100 }[unit as string];
  const unpriced = Number(lastSeen(row, 'week_unpriced_tokens', now)?.value ?? 0);
  const [change, was] = [row.change?.[key], row.was?.[key]];
  return {
    text: unit === 'usd' && typeof value === 'number' ? formatCost(value, unpriced) : formatValue(value, unit, now),
    tone: worst && findingTone(worst),
    severity: worst?.severity,
    fill: whole && typeof value === 'number' ? Math.min(1, value / whole) : undefined,
    asOf: row[key] === null ? seen?.at : undefined,
    change: typeof change === 'number' ? formatChange(change, unit) : was && `was ${was.value}`,
  };
}

/** Of the profiles that both reports saw. Undefined if there are none. */
export function totalChange({ profiles }: Audit, key: FigureKey): number | undefined {
  const changes = profiles.flatMap(({ change }) => change?.[key] ?? []);
  return changes.length > 0 ? sum(changes) : undefined;
}

export function totalCell(audit: Audit, key: FigureKey): Cell {
  const { totals, generated_at: now } = audit;
  const [total, change, { unit }] = [totals[key], totalChange(audit, key), FIGURES[key]];
  if (total === undefined) return { text: '' };
  if (total === null) return { text: formatValue(total, unit, now) };
  return {
    text: unit === 'usd' ? formatCost(total, totals.week_unpriced_tokens ?? 0) : formatValue(total, unit, now),
    change: change === undefined ? undefined : formatChange(change, unit),
  };
}
