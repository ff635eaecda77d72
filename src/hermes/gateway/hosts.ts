import { MINUTE } from '../../system/time.js';
import type { Gateway } from './record.js';

/** In a move to a multiplexer, a profile's own gateway may run on for this long beside it. */
const HANDOVER_SECONDS = 5 * MINUTE;
const STATUS_RANK = { running: 0, heartbeatOnly: 1, dead: 2, stopped: 2 };

export interface Hosted {
  /** The profile that launched the gateway. */
  host: string;
  gateway: Gateway;
}

/**
 * The gateway that serves each profile, given the one that each launched. Any profile may host the others, and files
 * outlive a move to or from a multiplexer: a served profile keeps its old record, and a host its `served_profiles`.
 */
export function assignGateways(launched: Map<string, Gateway>): Map<string, Hosted> {
  const own = [...launched].map(([host, gateway]) => ({ host, gateway }));
  const multiplexers = own
    .filter(({ gateway }) => gateway.serves.length > 0)
    .sort(
      ({ gateway: a }, { gateway: b }) => STATUS_RANK[a.status] - STATUS_RANK[b.status] || b.lastSeenAt - a.lastSeenAt,
    );

  const assigned = new Map<string, Hosted>();
  for (const multiplexer of multiplexers) {
    // A host that a later multiplexer serves has handed over all its profiles.
    if (assigned.has(multiplexer.host)) continue;
    assigned.set(multiplexer.host, multiplexer);
    for (const name of multiplexer.gateway.serves) {
      const its = launched.get(name);
      if (!assigned.has(name) && !(its && hasLeft(name, its, multiplexer.gateway))) assigned.set(name, multiplexer);
    }
  }
  for (const hosted of own) if (!assigned.has(hosted.host)) assigned.set(hosted.host, hosted);
  return assigned;
}

/** Whether a profile that the multiplexer lists has since had a gateway of its own. */
function hasLeft(name: string, own: Gateway, multiplexer: Gateway): boolean {
  const { health, startedAt, lastSeenAt } = multiplexer;
  if (own.status === 'running') return true;
  if (health?.platforms.get(name)?.some(({ namesWriter }) => namesWriter)) return false;
  if (!health && own.lastSeenAt > lastSeenAt) return true;

  const overlap = own.lastSeenAt - (startedAt ?? lastSeenAt);
  if (overlap > HANDOVER_SECONDS) return true;
  if (own.startedAt !== undefined && startedAt !== undefined) return own.startedAt > startedAt;
  // Two processes that overlapped ran in the same boot, so their start times compare.
  return overlap >= 0 && (own.startTime ?? 0) > (multiplexer.startTime ?? Infinity);
}
