import type { Finding } from '../checks/finding.js';
import { formatBytes, formatCount, formatRatio } from './format.js';
import type { ProfileRow, Report } from './report.js';

/** The fleet table and its wording, shared by the terminal and the status page. */

export type Tone = 'bad' | 'warn' | 'plain';

export interface Cell {
  text: string;
  tone: Tone;
  /** From 0 to 1, where the figure suits a bar. */
  fill?: number;
}

export const HEADINGS = ['Size', 'WAL', 'Messages', 'Compacted', 'Coverage', 'Complete', 'Memory', 'User'];

const tone = (isBad: boolean, isWarning = false): Tone => (isBad ? 'bad' : isWarning ? 'warn' : 'plain');

export function rowCells(row: ProfileRow, findings: Finding[]): Cell[] {
  const toneOf = (...alerts: string[]): Tone => {
    const worst = findings.find(({ alert, profile }) => profile === row.profile && alerts.includes(alert));
    return worst ? findingTone(worst) : 'plain';
  };
  const bar = (ratio: number | null, barTone: Tone): Cell => ({
    text: formatRatio(ratio),
    tone: barTone,
    fill: ratio === null ? undefined : Math.min(1, ratio),
  });
  const toneWhere = (alert: string, label: string, value: string): Tone => {
    const found = findings.find(
      (one) => one.profile === row.profile && one.alert === alert && one.labels[label] === value,
    );
    return found ? findingTone(found) : 'plain';
  };
  const memory = (percent: number | null, file: string): Cell =>
    bar(percent === null ? null : percent / 100, toneWhere('HermesMemoryNearlyFull', 'file', file));
  const completeness = row.trigram_completeness_ratio;
  return [
    { text: formatBytes(row.size_bytes), tone: toneOf('HermesStoreLarge') },
    { text: formatBytes(row.wal_bytes), tone: toneOf('HermesWalPinned', 'HermesWalCheckpointStalled') },
    { text: formatCount(row.messages), tone: 'plain' },
    { text: formatRatio(row.compacted_ratio), tone: 'plain' },
    bar(row.trigram_coverage_ratio, toneOf('HermesTrigramCoverageLow')),
    { text: formatRatio(completeness), tone: toneWhere('HermesSearchIndexIncomplete', 'index', 'trigram') },
    memory(row.memory_percent, 'memory'),
    memory(row.user_percent, 'user'),
  ];
}

export function totalCells({ totals }: Report): Cell[] {
  const texts = [formatBytes(totals.size_bytes), formatBytes(totals.wal_bytes), formatCount(totals.messages)];
  return HEADINGS.map((_, column) => ({ text: texts[column] ?? '', tone: 'plain' }));
}

export function findingTone({ severity, critical }: Finding): Tone {
  return tone(severity === 'page' || critical, severity === 'warning');
}

export function findingLabel({ severity, critical }: Finding): string {
  return critical ? 'critical' : severity;
}

export function describeFleet({
  profiles,
  hermes_version: version,
  commits_behind: behind,
  update_available: update,
  paused,
}: Report): string {
  const lag =
    behind !== null
      ? `${formatCount(behind)} commits behind`
      : update
        ? 'an update is available'
        : 'commits behind unknown';
  const fleet = `${profiles.length} ${profiles.length === 1 ? 'profile' : 'profiles'}. Hermes ${version ?? 'version unknown'}, ${lag}.`;
  return paused ? `${fleet} Paused: no store is being opened.` : fleet;
}
