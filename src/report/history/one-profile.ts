import { FIGURES, keysOf } from '../../audit/figures.js';
import { concernsProfile, narrow } from '../../audit/narrow.js';
import { lastKnownOf } from './carry.js';
import { NO_REPORT } from './compare.js';
import type { EarlierReport, Report } from './earlier.js';

export function narrowReport(report: Report, name: string): Report {
  const concerns = concernsProfile(report, name);
  const { series, absent } = report.for_next_report;
  return {
    ...narrow(report, name),
    for_next_report: { series: series.filter(concerns), absent: absent.filter(concerns) },
  };
}

/**
 * What to save after a comparison that showed one profile. The others were not shown, so they stay as the earlier
 * report had them, and the next comparison finds their changes.
 */
export function withOthersAsBefore(report: Report, earlier: EarlierReport, name: string): Report {
  const concerns = concernsProfile(report, name);
  const isOther = (about: Parameters<typeof concerns>[0]): boolean => !concerns(about);
  const shown = narrowReport(report, name);
  const others = earlier === NO_REPORT ? { ...report, findings: [], accepted: [] } : earlier;
  const then = others.generated_at;
  const findings = [...others.findings, ...others.accepted]
    .filter(isOther)
    .map((one) => ({ ...one, as_of: one.as_of ?? then }));
  const waiting = others.profiles.filter(isOther).map((row) => ({
    root: row.root,
    profile: row.profile,
    removed_at: null,
    last_known: lastKnownOf(row, keysOf(FIGURES), then),
    findings: [],
  }));
  return {
    ...shown,
    only_profile: earlier.only_profile,
    roots: report.roots,
    findings: [...shown.findings, ...findings.filter(({ accepted }) => !accepted)],
    accepted: [...shown.accepted, ...findings.filter(({ accepted }) => accepted)],
    for_next_report: {
      series: [...shown.for_next_report.series, ...others.for_next_report.series.filter(isOther)],
      absent: [...shown.for_next_report.absent, ...others.for_next_report.absent.filter(isOther), ...waiting],
    },
  };
}
