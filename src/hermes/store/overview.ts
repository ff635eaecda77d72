import type { Connection } from '../../sqlite/driver.js';
import { DAY, nowSeconds } from '../../system/time.js';
import { asMapping, asNumber } from '../../system/values.js';
import type { IndexName, StoreSchema } from './schema.js';
import { ID_CHECKSUM } from './tally.js';

export const DELIVERY_STATES = ['pending', 'attempting', 'delivered', 'failed', 'abandoned'] as const;

/** The gateway's delivery ledger, with a row for each reply. Hermes keeps about 500 rows, for at most 7 days. */
export interface Deliveries {
  counts: Record<string, number>;
  /** When a reply last became `failed` or `abandoned`, of those that still are. */
  lastFailureAt: number | undefined;
}

/** One pass with no sort. The ledger also holds each reply's text, which is never selected. */
const SQL = `
  SELECT max(updated_at) FILTER (WHERE state IN ('failed', 'abandoned') AND updated_at < 9e999),
    ${DELIVERY_STATES.map((state) => `count(*) FILTER (WHERE state = '${state}')`).join(', ')}
  FROM delivery_obligations`;

function readDeliveries(connection: Connection): Deliveries {
  const [lastFailureAt, ...counts] = connection.prepare<[], (number | null)[]>(SQL).raw().get() ?? [];
  return {
    counts: Object.fromEntries(DELIVERY_STATES.map((state, position) => [state, counts[position] ?? 0])),
    lastFailureAt: lastFailureAt ?? undefined,
  };
}

/** A session's source can be any text, so only those that Hermes ships become label values. */
export const SESSION_SOURCES = (
  'a2a acp api_server batch bluebubbles buzz cli codex cron desktop dingtalk discord email feishu gateway ' +
  'google_chat homeassistant irc kanban line local matrix mattermost msgraph_webhook ntfy oneshot photon qqbot ' +
  'raft relay signal simplex slack sms subagent teams telegram tool tui webhook wecom wecom_callback weixin ' +
  'whatsapp whatsapp_cloud yuanbao other'
).split(' ');

export const SESSION_TIERS = { active: 7 * DAY, recent: 30 * DAY, archive: 90 * DAY, expired: Infinity };
export const MAINTENANCE_KEYS = { prune: 'last_auto_prune', vacuum: 'last_vacuum', archive: 'last_auto_archive' };

/** state_meta is a general store of keys and values, so nothing else is read from it. */
const META_KEYS = [
  'fts_stale',
  'fts_cjk_stale',
  'fts_rebuild_high_water',
  'fts_cjk_rebuild_high_water',
  'fts_rebuild_deferral',
  ...Object.values(MAINTENANCE_KEYS),
];

/** What small tables and covering indexes tell about the whole store, with no message read. */
export interface Overview {
  rows: number;
  inactive: number;
  inactiveChecksum: number;
  /** In the order of the schema's indexes. */
  documents: number[];
  version: number | undefined;
  freeBytes: number;
  sources: Record<string, number>;
  /** Start times are kept, so that sessions age while the store lies unopened. Older ones are only counted. */
  sessionStarts: number[];
  expiredSessions: number;
  meta: Record<string, number> | undefined;
  deliveries: Deliveries | undefined;
}

export function readOverview(connection: Connection, { has, indexes, indexesActive }: StoreSchema): Overview {
  const column = <T>(sql: string, ...values: unknown[]): T[] =>
    connection.prepare<unknown[], T>(sql).pluck().all(values);
  const pairs = <A, B>(sql: string): [A, B][] => connection.prepare<[], [A, B]>(sql).raw().all();
  const number = (sql: string, ...values: unknown[]): number => column<number>(sql, ...values)[0] ?? 0;

  // These scans read each page once, and reusing a few buffers is faster than touching fresh memory.
  connection.pragma('cache_size = 32');
  const rows = indexesActive ? 'sessions CROSS JOIN messages ON session_id = sessions.id' : 'messages';
  const [[inactive, inactiveChecksum] = [0, 0]] = has.active
    ? pairs<number, number>(`SELECT count(*), total(${ID_CHECKSUM}) FROM ${rows} WHERE messages.active = 0`)
    : [];
  const sources: Record<string, number> = {};
  for (const [source, count] of has.source
    ? pairs<string, number>('SELECT source, count(*) FROM sessions GROUP BY 1')
    : []) {
    const label = SESSION_SOURCES.includes(source) ? source : 'other';
    sources[label] = (sources[label] ?? 0) + count;
  }
  const expiry = nowSeconds() - SESSION_TIERS.archive;
  // As one text, since a row costs far more to fetch than a number does to parse.
  const startsSql =
    'SELECT json_group_array(CAST(started_at AS INTEGER)) FROM sessions WHERE started_at > ? AND started_at < 9e999';

  return {
    rows: number('SELECT count(*) FROM messages'),
    inactive,
    inactiveChecksum,
    documents: indexes.map(({ table }) => number(`SELECT count(*) FROM ${table}_docsize`)),
    version: has.version ? asNumber(column('SELECT max(version) FROM schema_version')[0]) : undefined,
    freeBytes: number('PRAGMA freelist_count') * number('PRAGMA page_size'),
    sources,
    sessionStarts: has.startedAt ? (JSON.parse(column<string>(startsSql, expiry).join()) as number[]) : [],
    expiredSessions: has.startedAt ? number('SELECT count(*) FROM sessions WHERE started_at <= ?', expiry) : 0,
    meta: has.meta
      ? readMeta(pairs(`SELECT key, value FROM state_meta WHERE key IN ('${META_KEYS.join("', '")}')`))
      : undefined,
    deliveries: has.deliveries ? readDeliveries(connection) : undefined,
  };
}

/** Keeps numbers only. Any other value becomes -1, so that its key still shows as set. */
function readMeta(rows: [string, unknown][]): Record<string, number> {
  const parse = (key: string, value: unknown): unknown => (key === 'fts_rebuild_deferral' ? attemptsIn(value) : value);
  return Object.fromEntries(rows.map(([key, value]) => [key, asNumber(parse(key, value)) ?? -1]));
}

function attemptsIn(deferral: unknown): unknown {
  try {
    return asMapping(JSON.parse(String(deferral))).attempts;
  } catch {
    return undefined;
  }
}

export function indexMarkers(meta: Record<string, number>, index: IndexName): { stale: boolean; rebuilding: boolean } {
  const prefix = index === 'cjk' ? 'fts_cjk' : 'fts';
  return { stale: Boolean(meta[`${prefix}_stale`]), rebuilding: `${prefix}_rebuild_high_water` in meta };
}

export function sessionsByTier({ sessionStarts, expiredSessions }: Overview, now: number): Record<string, number> {
  const tiers = { active: 0, recent: 0, archive: 0, expired: expiredSessions };
  for (const start of sessionStarts) {
    const age = now - start;
    if (age < SESSION_TIERS.active) tiers.active++;
    else if (age < SESSION_TIERS.recent) tiers.recent++;
    else if (age < SESSION_TIERS.archive) tiers.archive++;
    else tiers.expired++;
  }
  return tiers;
}
