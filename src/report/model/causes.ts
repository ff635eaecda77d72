import { findCheck } from '../../checks/catalogue/index.js';
import type { Finding } from '../../checks/finding.js';
import { findCauses } from '../../checks/raise.js';

/** For each finding that follows from another of these, that one. Old findings count, so the judgement's map will not do. */
export function causesAmong<T extends Finding>(findings: T[]): Map<T, T> {
  const raised = findings.flatMap((finding) => {
    const check = findCheck(finding.alert);
    return check ? { check, labels: finding.labels, finding } : [];
  });
  return new Map([...findCauses(raised)].map(([effect, cause]) => [effect.finding, cause.finding]));
}
