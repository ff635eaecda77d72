import type { Policy } from '../checks/policy.js';
import type { History } from '../history/history.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { listed } from '../system/format.js';
import { UsageError } from '../system/usage-error.js';
import { assess, type Assessment } from './build.js';
import { assessSince, withOthersAsBefore } from './compare.js';
import { concernsProfile, narrow, placeName } from './narrow.js';
import { assessInHistory } from './remember.js';
import { toEarlier, type Saved } from './saved.js';

export interface ReportRequest {
  /** The report to compare with, or null if there is none yet. */
  compared?: Saved | null;
  /** The report that a save will replace. */
  replaced?: Saved;
  profile?: string;
}

export type Report = Pick<Assessment, 'audit' | 'past'>;

/** The report to show, and the one to save, which must also serve the profiles and collectors that were left out. */
export function makeReport(
  snapshot: Snapshot,
  policy: Policy,
  history: History,
  { compared, replaced, profile }: ReportRequest,
): { shown: Report; toSave: Report } {
  const plain = assessInHistory(history, snapshot, policy, () => ({}));
  const earlier = compared && toEarlier(compared, snapshot);
  const whole = earlier === undefined ? plain : assessSince(earlier, snapshot, policy, plain.before);
  if (whole !== plain && history.notice) whole.audit.notices.push(history.notice);
  const shown = profile === undefined ? whole : pickProfile(whole, profile);
  if (replaced && earlier === undefined)
    return { shown, toSave: assess(snapshot, policy, toEarlier(replaced, snapshot).past) };
  if (earlier === undefined || profile === undefined) return { shown, toSave: whole };
  const audit = { ...shown.audit, roots: whole.audit.roots, only_profile: earlier?.only_profile };
  return { shown, toSave: { audit, past: withOthersAsBefore(whole, earlier, profile) } };
}

function pickProfile({ audit, past }: Report, name: string): Report {
  const concerns = concernsProfile(audit, name);
  const own = {
    trails: past.trails.filter(concerns),
    findings: past.findings.filter(concerns),
    rows: past.rows.filter(concerns),
  };
  const isRootUnseen = audit.unseen.some(({ collector, profile }) => collector === 'discovery' && profile === null);
  if (own.rows.some(({ profile }) => profile !== null) || isRootUnseen)
    return { audit: narrow(audit, name), past: own };
  const names = audit.profiles.map((row) => placeName(audit, row));
  throw new UsageError(`there is no profile ${JSON.stringify(name)}; the profiles are ${listed(names, 20)}`);
}
