import type { Audit, AuditFinding, KeptSeries, ProfileName } from '../../audit/audit.js';
import type { FigureKey, RootFigureKey } from '../../audit/figures.js';
import type { Row } from '../../audit/rows.js';

/** The part of an audit that a later one uses. Any `Audit` will do, and so will a saved report of any version. */
export interface Earlier {
  generated_at: number;
  roots: (Row<RootFigureKey> & { root: string })[];
  profiles: EarlierProfile[];
  findings: AuditFinding[];
  accepted: AuditFinding[];
}

export type EarlierProfile = ProfileName & Row<FigureKey>;

/** What a report holds only for the next comparison. */
export interface Kept {
  /** What the checks that need history compare with, each as it was last seen. */
  series: KeptSeries[];
  /** Profiles that are not in this report, with their figures and findings, in case they come back. */
  absent: AbsentProfile[];
}

export type AbsentProfile = EarlierProfile & {
  /** Null while it is only out of sight, as in a root that cannot be listed. */
  removed_at: number | null;
  findings: AuditFinding[];
};

export type Report = Audit & { for_next_report: Kept };
export type EarlierReport = Earlier & { only_profile?: string; notices: string[]; for_next_report: Kept };
