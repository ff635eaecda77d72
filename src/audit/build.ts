import { verdictOf, type Finding, type Judgement } from '../checks/judge/finding.js';
import { isBlockingAChat, isShown, isSilencing } from '../checks/judge/impact.js';
import { judge } from '../checks/judge/judge.js';
import type { Policy } from '../checks/policy/policy.js';
import { COLLECTORS } from '../collectors/index.js';
import { UPSTREAM_COLLECTORS } from '../collectors/upstream.js';
import {
  bornAtOf,
  isGone,
  isRemade,
  placeKey,
  type Place,
  type Result,
  type RootState,
  type Snapshot,
} from '../sampling/snapshot.js';
import { DAY } from '../system/time.js';
import { groupBy, sum } from '../system/values.js';
import { areNear, SPENT_NAMES } from './agent-figures.js';
import {
  FORMAT_VERSION,
  NO_PAST,
  type Audit,
  type CollectorState,
  type Disk,
  type Known,
  type Off,
  type Past,
  type ProfileRow,
  type RootRow,
  type Totals,
} from './audit.js';
import { FIGURES, ROOT_FIGURES, type FigureKey } from './figures.js';
import { indexReadings, type Readings, type ReadingsOf } from './readings.js';
import { addUp, flagOf, lastSeen, listJobs, listPlatforms, listSpenders, readFigures, type Row } from './rows.js';

/** A disk that is not mounted looks just like profiles that were deleted. */
const KEEP_REMOVED_SECONDS = 30 * DAY;

export interface Assessment {
  audit: Audit;
  judgement: Judgement;
  /** What this audit leaves for the next. */
  past: Past;
}

export function assess(snapshot: Snapshot, policy: Policy, whole: Past = NO_PAST): Assessment {
  const past = withoutEarlierProfiles(whole, snapshot);
  const known = new Map(past.rows.map((row) => [placeKey(row), row]));
  const judgement = judge(snapshot, policy, past);
  const audit = buildAudit(snapshot, judgement, known);
  const now = snapshot.takenAt;
  const present = [...audit.roots, ...audit.profiles].map((own): Known => {
    const row = knownOf(own, now);
    const bornAt = bornAtOf(snapshot, row);
    return { ...row, folder: known.get(placeKey(row))?.folder ?? (bornAt === undefined ? undefined : { bornAt }) };
  });
  const keys = new Set(present.map(placeKey));
  const absent = past.rows
    .filter((row) => !keys.has(placeKey(row)))
    .map((row) => ({ ...row, removed_at: row.removed_at ?? (isGone(snapshot, row) ? now : null) }))
    .filter(({ removed_at }) => now - (removed_at ?? now) < KEEP_REMOVED_SECONDS);
  for (const row of absent) keys.add(placeKey(row));
  const isKept = (one: Place): boolean => !one.profile || keys.has(placeKey(one)) || !isGone(snapshot, one);
  const { trails, findings, ...rest } = judgement.memory;
  return {
    audit,
    judgement,
    past: { ...rest, trails: trails.filter(isKept), findings: findings.filter(isKept), rows: [...present, ...absent] },
  };
}

/** A profile that was deleted and made again has lost nothing: what is known of the earlier one is not about it. */
function withoutEarlierProfiles(past: Past, snapshot: Snapshot): Past {
  const rows = past.rows.map((row): Known => {
    const bornAt = bornAtOf(snapshot, row);
    return bornAt !== undefined && isRemade(row.folder?.bornAt, bornAt)
      ? { ...row, last_known: {}, folder: { bornAt, seenAt: snapshot.takenAt } }
      : row;
  });
  const remadeAt = new Map(rows.map((row) => [placeKey(row), row.folder?.seenAt ?? 0]));
  const isOwn = (place: Place, at = 0): boolean => {
    const since = remadeAt.get(placeKey(place)) ?? 0;
    // The clock may have been set back.
    return at >= since || since > snapshot.takenAt;
  };
  return {
    ...past,
    rows,
    trails: past.trails.filter((trail) => isOwn(trail, trail.steps[0]?.[0])),
    findings: past.findings.filter((finding) => isOwn(finding, finding.first_seen ?? finding.as_of)),
    ended: past.ended?.filter((one) => isOwn(one, one.first_seen)),
  };
}

/** The last known figures in a profile's or a root's row, of a report that was made at this time. */
export function knownOf(
  row: { root: string; profile?: string; last_known: Known['last_known'] },
  madeAt: number,
): Known {
  const keys = Object.keys(row.profile === undefined ? ROOT_FIGURES : FIGURES);
  const seen = keys
    .map((key) => [key, lastSeen(row as unknown as Row<string>, key, madeAt)] as const)
    .filter(([, one]) => one);
  return { root: row.root, profile: row.profile ?? null, removed_at: null, last_known: Object.fromEntries(seen) };
}

type KnownAt = Map<string, Known>;

function buildAudit(snapshot: Snapshot, judgement: Judgement, known: KnownAt): Audit {
  const { unseen, notices } = judgement;
  const findings = judgement.findings.filter(isShown);
  const readingsOf = indexReadings(snapshot);
  const profiles = snapshot.roots.flatMap((root) => profileRows(root, readingsOf, known));
  markAnswering(profiles, judgement, readingsOf);
  const roots = snapshot.roots.map((root) => rootRow(root, readingsOf({ root: root.name }), profiles, known));
  const hasNone = (row: ProfileRow, key: FigureKey): boolean => {
    const { collector } = FIGURES[key];
    // Every profile has a folder, so a size that is absent is one whose walk was cut short.
    return collector !== 'disk' && !FIGURES[key].bounds && readingsOf(row).hasAnswered(collector);
  };
  return {
    format_version: FORMAT_VERSION,
    generated_at: snapshot.takenAt,
    hostname: snapshot.hostname,
    verdict: verdictOf(findings, unseen),
    paused: roots.some(({ paused_since }) => paused_since !== null),
    hermes_version: roots[0]?.hermes_version ?? null,
    commits_behind: roots[0]?.commits_behind ?? null,
    update_available: roots[0]?.update_available ?? null,
    roots,
    totals: withRemoved(
      addUp(snapshot.roots.every(({ isListed }) => isListed) ? profiles : [], hasNone),
      roots.map(({ root }) => readingsOf({ root })),
    ),
    profiles,
    findings,
    accepted: judgement.accepted.filter(isShown),
    unseen,
    notices: [...notices],
    off: listOff(snapshot),
    disks: listDisks(profiles.map(readingsOf)),
    openclaw: describeOpenClaw(readingsOf({})),
    collectors: snapshot.results.map(collectorState),
  };
}

/** What was spent stays in the fleet's totals when its profile goes. */
function withRemoved(totals: Totals, roots: Readings[]): Totals {
  const result = { ...totals };
  for (const [name, window] of Object.entries(SPENT_NAMES) as [keyof typeof SPENT_NAMES, string][]) {
    const removed = (bound: string): number =>
      sum(roots.map((one) => one.value('removed_spent_usd', { window, bound }) ?? 0));
    const add = (key: FigureKey, amount: number): void => {
      const total = totals[key];
      if (typeof total === 'number') result[key] = total + amount;
    };
    add(`spent_${name}_usd`, removed('least'));
    add(`spent_${name}_least_usd`, removed('least'));
    add(`spent_${name}_most_usd`, removed('most'));
    if (!areNear(removed('least'), removed('most'))) result[`spent_${name}_usd`] = null;
  }
  return result;
}

function markAnswering(profiles: ProfileRow[], { findings, accepted }: Judgement, readingsOf: ReadingsOf): void {
  const byPlace = groupBy([...findings, ...accepted], placeKey);
  const of = (place: Place): Finding[] => byPlace.get(placeKey(place)) ?? [];
  for (const row of profiles) {
    const { root, gateway, gateway_host: host } = row;
    const isDraining = of({ root, profile: host }).some(
      (one) => one.alert === 'HermesGatewayDraining' && isSilencing(one),
    );
    const isUp = gateway?.startsWith('up') && !isDraining;
    const isSilent = of(row).some(
      (one) => isSilencing(one) || (isBlockingAChat(one) && one.since > (row.last_answer_at ?? 0)),
    );
    // Answers show as rows of the store, so one that takes none cannot show them.
    const canShow =
      readingsOf(row).hasAnswered('answers') && !of(row).some(({ alert }) => alert === 'HermesMessagesUnsaved');
    if (isSilent || (gateway && gateway !== 'stopped' && !isUp)) row.answering = false;
    else if (isUp && canShow) row.answering = true;
  }
}

function profileRows(
  { name: root, profiles, pausedSince }: RootState,
  readingsOf: ReadingsOf,
  known: KnownAt,
): ProfileRow[] {
  return profiles.map(({ name: profile, home, pausedSince: ownPause }) => {
    const readings = readingsOf({ root, profile });
    return {
      root,
      profile,
      path: home,
      paused_since: pausedSince ?? ownPause ?? null,
      device: readings.all('filesystem_free_bytes')[0]?.labels.device ?? null,
      ...readFigures(FIGURES, readings, known.get(placeKey({ root, profile }))),
      answering: null,
      trend: {},
      jobs: listJobs(readings),
      platforms: listPlatforms(readings),
      spenders: listSpenders(readings),
    };
  });
}

function rootRow(
  { name: root, path, pausedSince, ignored }: RootState,
  readings: Readings,
  profiles: ProfileRow[],
  known: KnownAt,
): RootRow {
  const own = profiles.filter((row) => row.root === root);
  const newest = Math.max(...own.map(({ schema_version }) => schema_version ?? 0));
  return {
    root,
    path,
    paused_since: pausedSince ?? null,
    ...readFigures(ROOT_FIGURES, readings, known.get(placeKey({ root }))),
    update_available: flagOf(readings.value('update_available')),
    ignored,
    schema_behind: own
      .filter(({ schema_version }) => (schema_version ?? newest) < newest)
      .map(({ profile }) => profile),
  };
}

function listOff({ intervals }: Snapshot): Off[] {
  return COLLECTORS.filter(({ name }) => !intervals.some(([on]) => on === name)).map((collector) => ({
    collector: collector.name,
    flag: UPSTREAM_COLLECTORS.includes(collector) ? '--upstream.check' : `--collector.${collector.name}`,
  }));
}

/** Each profile repeats the figures of its disk. */
function listDisks(profiles: Readings[]): Disk[] {
  const disks = new Map<string, Disk>();
  for (const readings of profiles) {
    for (const { value, labels } of readings.all('filesystem_free_bytes')) {
      const { device = '' } = labels;
      if (value < (disks.get(device)?.free_bytes ?? Infinity))
        disks.set(device, { device, free_bytes: value, size_bytes: readings.value('filesystem_size_bytes') ?? null });
    }
  }
  return [...disks.values()];
}

function describeOpenClaw(host: Readings): Audit['openclaw'] {
  const state = host.label('openclaw_state', 'state');
  if (state === undefined) return null;
  const version = host.label('openclaw_info', 'version') ?? null;
  return { state, version, update_available: flagOf(host.value('openclaw_update_available')) };
}

function collectorState({
  collector,
  root,
  profile,
  fault,
  heldBecause,
  succeededAt,
  oldestAt,
}: Result): CollectorState {
  return {
    collector,
    root: root ?? null,
    profile: profile ?? null,
    state: fault ? 'failed' : heldBecause ? 'held' : 'ok',
    reason: (fault ?? heldBecause)?.reason ?? null,
    last_success_at: succeededAt ?? null,
    figures_at: oldestAt ?? succeededAt ?? null,
  };
}
