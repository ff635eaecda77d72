import { verdictOf } from '../checks/judge/finding.js';
import { covers, splitName, subjectOf } from '../checks/policy/policy.js';
import type { Place } from '../sampling/snapshot.js';
import type { Audit, ProfileName, ProfileRow } from './audit.js';
import { addUp } from './rows.js';

const SHARED = [
  'HermesGatewayDown',
  'HermesGatewayUnresponsive',
  'HermesGatewayDraining',
  'HermesGatewayStoreUnavailable',
];

/** `ada` names that profile in any root, and `work/ada` in one. */
export function isNamed(name: string, place: Place): boolean {
  return covers(splitName(name), subjectOf(place));
}

/** Whether it is a finding of the gateway that serves this profile, raised on the profile that launched that. */
export function isOfGateway(row: ProfileRow, { root, profile, alert }: Place & { alert?: string }): boolean {
  return root === row.root && profile === row.gateway_host && SHARED.includes(alert ?? '');
}

/** Makes a test of whether something is about the named profile, or about its gateway, its root, its disk or the host. */
export function concernsProfile(
  audit: Audit,
  name: string,
): (about: Place & { alert?: string; labels?: { device?: string } }) => boolean {
  const own = audit.profiles.filter((row) => isNamed(name, row));
  return (about) => {
    if (about.profile) return isNamed(name, about) || own.some((row) => isOfGateway(row, about));
    const root = about.root ?? undefined;
    const device = about.labels?.device;
    return (
      own.length === 0 || own.some((row) => (root ?? row.root) === row.root && (device ?? row.device) === row.device)
    );
  };
}

/** The audit of the profiles of one name. */
export function narrow<T extends Audit>(audit: T, name: string): T {
  const concerns = concernsProfile(audit, name);
  const only = (rows?: ProfileName[]): ProfileName[] | undefined => rows?.filter(concerns);
  const profiles = audit.profiles.filter(concerns);
  const findings = audit.findings.filter(concerns);
  const unseen = audit.unseen.filter(concerns);
  return {
    ...audit,
    only_profile: name,
    verdict: verdictOf(findings, unseen),
    roots: audit.roots.filter(concerns).map((root) => ({
      ...root,
      ignored: [],
      schema_behind: root.schema_behind.filter((profile) => concerns({ root: root.root, profile })),
    })),
    totals: addUp(profiles, () => false),
    profiles,
    findings,
    accepted: audit.accepted.filter(concerns),
    unseen,
    disks: audit.disks.filter(({ device }) => profiles.some((row) => row.device === device)),
    openclaw: null,
    collectors: audit.collectors.filter(concerns),
    resolved: audit.resolved?.filter(concerns),
    expired: audit.expired?.filter(concerns),
    profiles_added: only(audit.profiles_added),
    profiles_removed: only(audit.profiles_removed),
  };
}

/** `ada`, or with several roots `work/ada`. */
export function placeName({ roots }: Pick<Audit, 'roots'>, { root, profile }: Place): string {
  const isRootNamed = Boolean(root) && (roots.length > 1 || root !== roots[0]?.root);
  return [isRootNamed && root, profile].filter(Boolean).join('/') || 'host';
}
