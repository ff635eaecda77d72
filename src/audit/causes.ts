import { findCheck } from '../checks/catalogue/index.js';
import type { Finding } from '../checks/finding.js';
import { findCauses } from '../checks/raise.js';

/** Maps each finding to the one among these that explains it. Unlike the judgement's map, this covers old findings. */
export function causesAmong<T extends Finding>(findings: T[]): Map<T, T> {
  const raised = findings.flatMap((finding) => {
    const check = findCheck(finding.alert);
    return check ? { check, labels: finding.labels, finding } : [];
  });
  return new Map([...findCauses(raised)].map(([effect, cause]) => [effect.finding, cause.finding]));
}
