import { rank } from '../../checks/finding.js';
import type { AuditFinding, Dated } from '../../audit/audit.js';
import type { Figure } from '../../audit/figure.js';
import { keysOf } from '../../audit/figures.js';
import { placeKey, type Place } from '../../audit/readings.js';
import { lastSeen, type Row } from '../../audit/rows.js';
import { isFurtherLoss } from './baseline.js';
import { finderIn } from './identity.js';

/** Gives each row the change of its figures since they were last seen. */
export function withChanges<Key extends string, Own extends Row<Key> & Place>(
  figures: Record<Key, Figure>,
  rows: Own[],
  earlierRows: (Row<Key> & Place)[],
  earlierTime: number,
): Own[] {
  const before = new Map(earlierRows.map((row) => [placeKey(row), row]));
  return rows.map((row) => {
    const earlierRow = before.get(placeKey(row));
    const change: Partial<Record<Key, number | null>> = {};
    const was: Partial<Record<Key, Dated>> = {};
    for (const key of keysOf(figures)) {
      const [value, seen]: [unknown, Dated | undefined] = [
        row[key],
        earlierRow && lastSeen(earlierRow, key, earlierTime),
      ];
      const isText = figures[key].unit === 'text';
      if (!isText)
        change[key] = typeof value === 'number' && typeof seen?.value === 'number' ? value - seen.value : null;
      if (seen && value !== null && (isText ? seen.value !== value : seen.at !== earlierTime)) was[key] = seen;
    }
    return { ...row, change, was };
  });
}

/** A finding is new if the earlier report lacked it, had it as accepted or less severe, or gave it another cause. */
export function withStatus(findings: AuditFinding[], earlier: AuditFinding[]): AuditFinding[] {
  const findBefore = finderIn(earlier);
  const isNew = (finding: AuditFinding, before: AuditFinding | undefined): boolean => {
    if (!before) return true;
    if (finding.accepted) return false;
    const { cause = finding.labels.cause } = before.labels;
    const hasOtherCause = cause !== finding.labels.cause && rank(finding) === rank(before);
    return (
      before.accepted !== undefined || rank(finding) < rank(before) || hasOtherCause || isFurtherLoss(finding, before)
    );
  };
  return findings.map((finding) => ({ ...finding, status: isNew(finding, findBefore(finding)) ? 'new' : 'standing' }));
}
