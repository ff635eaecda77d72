import type { Policy } from '../checks/policy.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { UsageError } from '../system/usage-error.js';
import { align } from './history/align.js';
import { NO_REPORT, reportAlone, reportSince } from './history/compare.js';
import type { Report } from './history/earlier.js';
import { narrowReport, withOthersAsBefore } from './history/one-profile.js';
import type { Saved } from './history/saved.js';
import type { Audit } from './model/audit.js';
import { everything, news, overview } from './print/layouts.js';
import { renderMarkdown } from './print/markdown.js';
import { renderText, type Terminal } from './print/text.js';
import { placeName } from './show/cells.js';
import { listed } from './show/values.js';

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

export interface Style {
  format: 'text' | 'markdown' | 'json';
  quiet?: boolean;
  terminal?: Terminal;
}

/** Empty if it is to be quiet and there is nothing to tell. */
export function renderReport(audit: Audit, { format, quiet, terminal = { columns: 80, color: false } }: Style): string {
  const blocks = quiet ? news(audit) : undefined;
  if (blocks?.length === 0) return '';
  if (format === 'json') return `${JSON.stringify(audit, null, 2)}\n`;
  if (format === 'markdown') return renderMarkdown(blocks ?? everything(audit));
  return renderText(blocks ?? (audit.only_profile === undefined ? overview : everything)(audit), terminal);
}
