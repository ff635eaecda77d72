import type { Policy } from '../checks/policy.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { UsageError } from '../system/usage-error.js';
import { align } from './history/align.js';
import { NO_REPORT, reportAlone, reportSince } from './history/compare.js';
import type { Report } from './history/earlier.js';
import { narrowReport, withOthersAsBefore } from './history/one-profile.js';
import type { Saved } from './history/saved.js';
import { placeName } from './show/cells.js';
import { listed } from '../system/format.js';

export interface Request {
  /** The report to compare with, or null if there is none yet. */
  compared?: Saved | null;
  /** The report that a save will replace. */
  replaced?: Saved;
  profile?: string;
}

/** The report to show, and the one to save, which must also serve the profiles and collectors that were left out. */
export function makeReport(
  snapshot: Snapshot,
  policy: Policy,
  { compared, replaced, profile }: Request,
): { shown: Report; toSave: Report } {
  const earlier = compared === null ? NO_REPORT : compared && align(compared, snapshot);
  const whole = earlier ? reportSince(earlier, snapshot, policy) : reportAlone(snapshot, policy);
  const shown = profile === undefined ? whole : pickProfile(whole, profile);
  if (earlier) return { shown, toSave: profile === undefined ? whole : withOthersAsBefore(whole, earlier, profile) };
  return { shown, toSave: replaced ? reportAlone(snapshot, policy, align(replaced, snapshot)) : whole };
}

function pickProfile(whole: Report, name: string): Report {
  const shown = narrowReport(whole, name);
  const isRootUnseen = whole.unseen.some(({ collector, profile }) => collector === 'discovery' && profile === null);
  if (shown.profiles.length + shown.for_next_report.absent.length > 0 || isRootUnseen) return shown;
  const names = whole.profiles.map((row) => placeName(whole, row));
  throw new UsageError(`there is no profile ${JSON.stringify(name)}; the profiles are ${listed(names, 20)}`);
}
