import { CHECKS, lossSeriesOf } from '../checks/catalogue/index.js';
import { finderIn, type Finding, type Remembered } from '../checks/judge/finding.js';
import type { Policy } from '../checks/policy/policy.js';
import { isShown } from '../checks/judge/impact.js';
import { trailKey, type Trail } from '../checks/catalogue/language/trails.js';
import { isGone, placeKey, type Place, type Snapshot } from '../sampling/snapshot.js';
import {
  NO_PAST,
  type Audit,
  type FigureHistory,
  type Known,
  type Past,
  type ProfileName,
  type ProfileRow,
  type RootRow,
  type Seen,
} from './audit.js';
import { assess, type Assessment } from './build.js';
import type { Figure } from './figure.js';
import { FIGURES, ROOT_FIGURES } from './figures.js';
import { concernsProfile, isNamed } from './narrow.js';
import type { Row } from './rows.js';

/** A saved report, or a point of the history, to compare with. */
export interface Earlier {
  at: number;
  past: Past;
  /** The places that were paused then. */
  paused: Place[];
  /** Set where it was narrowed to the profiles of this name. */
  only_profile?: string;
  notices: string[];
}

const LOSS_SERIES = CHECKS.flatMap(lossSeriesOf);

/** Judges against the earlier report, which is null on the first run. `history` fills in what one report cannot know. */
export function assessSince(earlier: Earlier | null, snapshot: Snapshot, policy: Policy, history: Past): Assessment {
  const saved = earlier?.past ?? NO_PAST;
  // A loss is told once, so it is measured from the report alone. Any other trail is the better the longer it is.
  const trails = new Map(saved.trails.map((trail) => [trailKey(trail), trail]));
  const start = (trail: Trail | undefined): number => trail?.steps[0]?.[0] ?? Infinity;
  for (const trail of history.trails.filter(({ name }) => !LOSS_SERIES.includes(name)))
    if (start(trail) < start(trails.get(trailKey(trail)))) trails.set(trailKey(trail), trail);

  const inHistory = finderIn(history.findings);
  const inReport = finderIn(saved.findings);
  const findings = [
    ...saved.findings.map((one) => {
      const { since = one.since, flipped_at, isFalseNow } = inHistory(one) ?? {};
      return { ...one, since, flipped_at, isFalseNow };
    }),
    ...history.findings.filter((one) => !inReport(one)).map((one): Remembered => ({ ...one, isUntold: true })),
  ];
  const folders = new Map(history.rows.map((row) => [placeKey(row), row.folder]));
  const rows = saved.rows.map((row) => ({ ...row, folder: folders.get(placeKey(row)) }));
  const assessment = assess(snapshot, policy, { trails: [...trails.values()], findings, rows, ended: history.ended });
  const { resolved } = assessment.judgement;
  return { ...assessment, audit: withComparison(assessment.audit, earlier, resolved, snapshot) };
}

export function withComparison(audit: Audit, earlier: Earlier | null, resolved: Finding[], snapshot: Snapshot): Audit {
  const rows = earlier?.past.rows ?? [];
  const before = new Map(rows.map((row) => [placeKey(row), row]));
  const changed = <Own extends Row<string> & Place>(figures: Record<string, Figure>, row: Own): Own => ({
    ...row,
    ...changesOf(figures, row, before.get(placeKey(row)), earlier?.at),
  });
  const nameOf = ({ root, profile }: Known | ProfileName): ProfileName => ({ root, profile: profile ?? '' });
  const isAdded = (row: ProfileName): boolean =>
    earlier !== null &&
    before.get(placeKey(row))?.removed_at !== null &&
    isNamed(earlier.only_profile ?? row.profile, row);
  const paused = new Set(earlier?.paused.map(placeKey));
  return {
    ...audit,
    roots: audit.roots.map((row) => changed(ROOT_FIGURES, row as RootRow & Row<string>)),
    profiles: audit.profiles.map((row) => changed(FIGURES, row as ProfileRow & Row<string>)),
    unseen: audit.unseen.map((one) =>
      one.reason === 'paused' && paused.has(placeKey(one)) ? { ...one, status: 'standing' } : one,
    ),
    notices: [...audit.notices, ...(earlier?.notices ?? [])],
    compared_with: earlier?.at ?? null,
    resolved: resolved.filter(isShown).map((one) => ({ ...one, status: undefined, as_of: undefined })),
    profiles_added: audit.profiles.filter(isAdded).map(nameOf),
    profiles_removed: rows
      .filter((row) => row.profile !== null && row.removed_at === null && isGone(snapshot, row))
      .map(nameOf),
  };
}

/** The change of each figure since it was last seen. */
function changesOf(
  figures: Record<string, Figure>,
  row: Row<string>,
  before: Known | undefined,
  earlierTime: number | undefined,
): Pick<FigureHistory<string>, 'change' | 'was'> {
  const change: Record<string, number | null> = {};
  const was: Record<string, Seen> = {};
  for (const [key, { unit }] of Object.entries(figures)) {
    const value = row[key];
    const seen = before?.last_known[key];
    if (unit !== 'text')
      change[key] = typeof value === 'number' && typeof seen?.value === 'number' ? value - seen.value : null;
    if (seen && value !== null && (unit === 'text' ? seen.value !== value : seen.at !== earlierTime)) was[key] = seen;
  }
  return { change, was };
}

/** After a comparison that showed one profile, the others stay as they were, so that the next finds their changes. */
export function withOthersAsBefore({ audit, past }: Assessment, earlier: Earlier | null, name: string): Past {
  const concerns = concernsProfile(audit, name);
  const others = earlier?.past ?? { ...past, findings: [] };
  const mix = <T extends Place>(now: T[], then: T[]): T[] => [
    ...now.filter(concerns),
    ...then.filter((one) => !concerns(one)),
  ];
  return {
    trails: mix(past.trails, others.trails),
    findings: mix(past.findings, others.findings),
    rows: mix(past.rows, others.rows),
  };
}
