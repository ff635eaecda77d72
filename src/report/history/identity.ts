import { groupBy } from '../../checks/evaluate.js';
import type { Finding } from '../../checks/finding.js';

/** A finding that gets worse, or fails for another reason, is still the same finding. */
const NOT_IDENTIFYING = ['root', 'profile', 'severity', 'level', 'cause', 'reason'];

const subjectKey = ({ alert, profile }: Finding): string => `${alert} ${profile ?? ''}`;

/** A finding of the first release has no labels, and so matches all of its alert and profile. */
function isSame(a: Finding, b: Finding): boolean {
  const agrees = ([name, value]: [string, string]): boolean =>
    NOT_IDENTIFYING.includes(name) || value === (b.labels[name] ?? value);
  return (a.root === null || b.root === null || a.root === b.root) && Object.entries(a.labels).every(agrees);
}

/** Makes a function that looks a finding of another report up among these. */
export function finderIn<T extends Finding>(findings: T[]): (wanted: Finding) => T | undefined {
  const groups = groupBy(findings, subjectKey);
  return (wanted) => groups.get(subjectKey(wanted))?.find((one) => isSame(one, wanted));
}
