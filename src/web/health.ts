import type { Audit } from '../audit/audit.js';
import { concernsProfile, isNamed, placeName } from '../audit/narrow.js';
import { isOfSharedGateway } from '../checks/judge/impact.js';
import type { Finding } from '../checks/judge/finding.js';

/** The answer to an uptime monitor: about one profile, or with no name about the whole host. */
export function healthOf(audit: Audit, name: string | null): [status: number, text: string] {
  const rows = audit.profiles.filter((row) => name === null || isNamed(name, row));
  if (name !== null && rows.length === 0) return [404, 'There is no such profile'];
  const isOwn = name === null ? () => true : concernsProfile(audit, name);
  const isOfItsGateway = (finding: Finding): boolean =>
    isOfSharedGateway(finding) && rows.some((row) => row.root === finding.root && row.gateway_host === finding.profile);
  const pages = audit.findings.filter(
    (one) => one.severity === 'page' && one.hasOutlasted && (isOwn(one) || isOfItsGateway(one)),
  );
  return pages.length > 0
    ? [503, pages.map((one) => `${placeName(audit, one)}: ${one.alert}`).join('\n')]
    : [200, 'OK'];
}
