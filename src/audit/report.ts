import type { Policy } from '../checks/policy/policy.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { listed } from '../system/format.js';
import { UsageError } from '../system/usage-error.js';
import { assess, type Assessment } from './build.js';
import { assessSince, withOthersAsBefore } from './compare.js';
import { concernsProfile, narrow, placeName } from './narrow.js';
import type { Auditor } from './auditor.js';
import { toEarlier, type Saved } from './saved.js';
import { sinceTime } from './trends.js';

export interface ReportRequest {
  /** The report to compare with, or null if there is none yet. */
  compared?: Saved | null;
  /** The report that a save will replace. */
  replaced?: Saved;
  profile?: string;
  /** A time to compare with, by the history. */
  since?: number;
}

export type Report = Pick<Assessment, 'audit' | 'past'>;

/** The report to show, and the one to save, which must also serve the profiles and collectors that were left out. */
export function makeReport(
  sampled: Snapshot,
  policy: Policy,
  auditor: Auditor,
  { compared, replaced, profile, since }: ReportRequest,
): { shown: Report; toSave: Report } {
  const plain = auditor.assess(sampled, policy);
  const { snapshot } = plain;
  if (since !== undefined)
    plain.audit = auditor.read(snapshot, (tables) => sinceTime(plain.audit, snapshot, tables, plain.past, since));
  const earlier = compared && toEarlier(compared, snapshot);
  const whole = earlier === undefined ? plain : assessSince(earlier, snapshot, policy, plain.before);
  if (whole !== plain && auditor.history.notice) whole.audit.notices.push(auditor.history.notice);
  for (const [position, row] of whole.audit.profiles.entries()) row.trend = plain.audit.profiles[position]?.trend ?? {};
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
