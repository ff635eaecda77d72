import { judge } from '../../checks/judge.js';
import type { Policy } from '../../checks/policy.js';
import type { Audit, ProfileRow } from '../../audit/audit.js';
import { buildAudit } from '../../audit/build.js';
import type { Snapshot } from '../../sampling/snapshot.js';
import type { Links } from './links.js';

/** What the pages about the fleet are made from. */
export interface View {
  audit: Audit;
  snapshot: Snapshot;
  policy: Policy;
  links: Links;
}

export function createView(snapshot: Snapshot, policy: Policy, links: Links): View {
  return { audit: buildAudit(snapshot, judge(snapshot, policy)), snapshot, policy, links };
}

/** The profile that a query names. With no root, it is the first of that name. */
export function findProfile({ profiles }: Audit, query: URLSearchParams): ProfileRow | undefined {
  return profiles.find(({ root, profile }) => profile === query.get('profile') && root === (query.get('root') ?? root));
}

/** When the roots were last looked at. A snapshot can be younger than that, as under `--sample.interval`. */
export function readAt({ results, takenAt }: Snapshot): number {
  const listings = results.filter(({ collector, profile, fault }) => collector === 'discovery' && !profile && !fault);
  return Math.min(takenAt, ...listings.flatMap(({ succeededAt }) => succeededAt ?? []));
}
