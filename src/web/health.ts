import type { Audit } from '../audit/audit.js';
import { concernsProfile, isNamed, placeName } from '../audit/narrow.js';

/** The answer to an uptime monitor: about one profile, or with no name about the whole host. */
export function healthOf(audit: Audit, name: string | null): [status: number, text: string] {
  if (name !== null && !audit.profiles.some((row) => isNamed(name, row))) return [404, 'There is no such profile'];
  const concerns = name === null ? () => true : concernsProfile(audit, name);
  const pages = audit.findings.filter((one) => one.severity === 'page' && one.hasOutlasted && concerns(one));
  return pages.length > 0
    ? [503, pages.map((one) => `${placeName(audit, one)}: ${one.alert}`).join('\n')]
    : [200, 'OK'];
}
