import { DAY } from '../../system/time.js';

/** What says how far an install is behind, and which of several to believe. */

export const EVIDENCE_SOURCES = ['cache', 'git', 'upstream'] as const;
/** Upstream moves daily, so an older "up to date" says nothing. An older count stands as a lower bound. */
const UP_TO_DATE_SECONDS = 7 * DAY;

export interface Evidence {
  source: (typeof EVIDENCE_SOURCES)[number];
  /** The update channel that the install was compared with. */
  channel: string;
  checkedAt: number;
  /** `some` is an update of unknown size. */
  behind: number | 'some';
}

export function bestEvidence(all: Evidence[], now: number): Evidence | undefined {
  const [freshest, ...older] = all
    .filter(({ checkedAt }) => checkedAt < now + DAY)
    .sort((a, b) => b.checkedAt - a.checkedAt);
  if (freshest?.behind === 0 && now - freshest.checkedAt > UP_TO_DATE_SECONDS) return undefined;
  if (freshest?.behind !== 'some') return freshest;
  // Upstream was asked about this very commit, so its count is preferred to a later "some".
  return older.find(({ source, behind }) => source === 'upstream' && behind !== 0) ?? freshest;
}
