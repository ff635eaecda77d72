import { findCheck } from '../../checks/catalogue/index.js';
import { groupBy } from '../../checks/evaluate.js';
import { isRetired, type Policy } from '../../checks/policy.js';
import type { Snapshot } from '../../sampling/snapshot.js';
import { DAY } from '../../system/time.js';
import type { Audit, AuditFinding, ProfileName } from '../../audit/audit.js';
import { buildAudit } from '../../audit/build.js';
import { FIGURES, keysOf, ROOT_FIGURES } from '../../audit/figures.js';
import { isNamed } from '../../audit/narrow.js';
import { placeKey, subjectOf } from '../../audit/readings.js';
import { judgeAgainst, keepResolved, keepSeries } from './baseline.js';
import { carryOver, isGone, lastKnownOf, restsOnGateway } from './carry.js';
import { withChanges, withStatus } from './changes.js';
import type { AbsentProfile, Earlier, EarlierReport, Kept, Report } from './earlier.js';
import { finderIn } from './identity.js';

/** A disk that is not mounted looks just like profiles that were deleted. */
const KEEP_REMOVED_SECONDS = 30 * DAY;

export const NO_REPORT: EarlierReport = {
  generated_at: 0,
  roots: [],
  profiles: [],
  findings: [],
  accepted: [],
  notices: [],
  for_next_report: { series: [], absent: [] },
};

const allOf = ({ findings, accepted }: Earlier): AuditFinding[] => [...findings, ...accepted];
const nameOf = ({ root, profile }: ProfileName): ProfileName => ({ root, profile });

/** A report with no comparison. It still keeps what it cannot see of the one that it will replace. */
export function reportAlone(snapshot: Snapshot, policy: Policy, replaced = NO_REPORT): Report {
  const audit = carryOver(
    buildAudit(snapshot, judgeAgainst([], snapshot, policy)),
    withAbsent(replaced),
    snapshot,
    policy,
  );
  return { ...audit, for_next_report: keep(audit, replaced, snapshot) };
}

export function reportSince(report: EarlierReport, snapshot: Snapshot, policy: Policy): Report {
  const earlier = withAbsent(report);
  const judgement = judgeAgainst(report.for_next_report.series, snapshot, policy);
  const audit = carryOver(buildAudit(snapshot, judgement), earlier, snapshot, policy);

  const findNow = finderIn(allOf(audit));
  const ended = allOf(earlier).filter((one) => findCheck(one.alert) && !findNow(one) && !isGone(snapshot, one));
  // What the operator has retired or stopped is no longer a finding, but it was not fixed either.
  const fixed = ended.filter((one) => !isRetired(policy, subjectOf(one)) && !restsOnGateway(audit, one, 'stopped'));
  const present = [
    ...report.profiles,
    ...report.for_next_report.absent.filter(({ removed_at }) => removed_at === null),
  ];
  const known = new Set(present.map(placeKey));
  const wouldBeKnown = (row: ProfileName): boolean =>
    report !== NO_REPORT && (report.only_profile === undefined || isNamed(report.only_profile, row));

  return {
    ...audit,
    roots: withChanges(ROOT_FIGURES, audit.roots, earlier.roots, earlier.generated_at),
    profiles: withChanges(FIGURES, audit.profiles, earlier.profiles, earlier.generated_at),
    findings: withStatus(audit.findings, allOf(earlier)),
    accepted: withStatus(audit.accepted, allOf(earlier)),
    notices: [...audit.notices, ...report.notices],
    compared_with: report === NO_REPORT ? null : report.generated_at,
    resolved: keepResolved(fixed, snapshot, policy).map((one) => ({ ...one, status: undefined })),
    profiles_added: audit.profiles.filter((row) => !known.has(placeKey(row)) && wouldBeKnown(row)).map(nameOf),
    profiles_removed: present.filter((row) => isGone(snapshot, row)).map(nameOf),
    for_next_report: keep(audit, report, snapshot),
  };
}

function withAbsent(report: EarlierReport): Earlier {
  const { absent } = report.for_next_report;
  const findings = [...report.findings, ...absent.flatMap((row) => row.findings)];
  return { ...report, profiles: [...report.profiles, ...absent], findings };
}

function keep(audit: Audit, report: EarlierReport, snapshot: Snapshot): Kept {
  const earlier = withAbsent(report);
  const [now, then] = [audit.generated_at, report.generated_at];
  const listed = new Set(audit.profiles.map(placeKey));
  const removedAt = new Map(report.for_next_report.absent.map((row) => [placeKey(row), row.removed_at]));
  const findingsOf = groupBy(allOf(earlier), placeKey);

  const absent = earlier.profiles
    .filter((row) => !listed.has(placeKey(row)))
    .map((row): AbsentProfile => {
      const isRemoved = isGone(snapshot, row);
      // Those of a profile that is only out of sight are among the report's own findings.
      const findings = (isRemoved && findingsOf.get(placeKey(row))) || [];
      return {
        ...nameOf(row),
        removed_at: removedAt.get(placeKey(row)) ?? (isRemoved ? now : null),
        last_known: lastKnownOf(row, keysOf(FIGURES), then),
        findings: findings.map((one) => ({ ...one, as_of: one.as_of ?? then })),
      };
    })
    .filter(({ removed_at }) => now - (removed_at ?? now) < KEEP_REMOVED_SECONDS);

  const places = new Set([...listed, ...absent.map(placeKey)]);
  const series = report.for_next_report.series.filter((one) => one.profile === null || places.has(placeKey(one)));
  return { series: keepSeries(snapshot, series), absent };
}
