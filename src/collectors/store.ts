import { figuresIfUnchanged, newCounts, updateCounts, type Counts, type StoreFigures } from '../hermes/store/counts.js';
import { updateLineage, type Lineage } from '../hermes/store/lineage.js';
import {
  DELIVERY_STATES,
  indexMarkers,
  MAINTENANCE_KEYS,
  SESSION_SOURCES,
  SESSION_TIERS,
  sessionsByTier,
} from '../hermes/store/overview.js';
import { FTS_LAYOUTS, INDEX_NAMES } from '../hermes/store/schema.js';
import { NAMED_ROLES } from '../hermes/store/tally.js';
import { observe } from '../sqlite/observe.js';
import { monotonicMs, nowSeconds } from '../system/time.js';
import { sum } from '../system/values.js';
import { defineCollector, type Context } from './collector.js';
import { findStore } from './find-store.js';
import { PAST } from '../system/memo.js';

declare module './collector.js' {
  interface Notes {
    /** No earlier check of the store's integrity still holds. */
    storeRewrittenAt?: number;
  }
}

/** A long count stops this often, to close the store and let other profiles have a turn. */
const TURN_MS = 200;

const byIndex = { index: INDEX_NAMES };
const metrics = {
  store_info: {
    help: 'Always 1; the labels give the journal mode, and which rows the trigram index is meant to hold.',
    labels: { journal_mode: ['wal', 'delete'], fts_layout: FTS_LAYOUTS },
  },
  store_schema_version: { help: "Hermes's schema version." },
  store_free_bytes: { help: 'Free pages in the store, which VACUUM would give back.' },
  store_lost_timestamp_seconds: {
    help: 'When a new store was found in the place of this one, with none of its messages. Absent once those are back.',
    onlyOnFault: true,
  },
  store_refuses_messages: {
    help: '1 if a trigger names a table or a column that is gone, so that no message can be saved. Absent otherwise.',
    onlyOnFault: true,
  },
  messages: { help: 'Rows of the messages table.' },
  role_messages: { help: 'Messages by role.', labels: { role: [...NAMED_ROLES, 'other'] } },
  content_messages: { help: 'Messages that are not tool output and whose content is not empty.' },
  compacted_messages: { help: 'Messages that compaction has summarised away. They are still stored.' },
  compacted_ratio: { help: 'Compacted messages over all messages.' },
  sessions: { help: 'Sessions by source, for each source that occurs.', labels: { source: SESSION_SOURCES } },
  aged_sessions: {
    help: 'Sessions by start time: active under 7 days, recent under 30, archive under 90, then expired.',
    labels: { tier: Object.keys(SESSION_TIERS) },
  },
  oldest_message_timestamp_seconds: { help: 'Time of the oldest message, leaving out times before 2000.' },
  newest_message_timestamp_seconds: { help: 'Time of the newest message, leaving out times over a day ahead.' },
  fts_documents: { help: 'Documents in the search index.', labels: byIndex },
  fts_expected_documents: { help: 'Messages that this store means to index.', labels: byIndex },
  fts_missing_documents: { help: 'Expected messages that have no document.', labels: byIndex },
  fts_completeness_ratio: {
    help: '1 - missing / expected, and 1 when nothing is expected. Below 1, the index is broken.',
    labels: byIndex,
  },
  trigram_coverage_ratio: { help: 'Trigram documents over content messages. It can be above 1, or low by design.' },
  fts_stale: { help: '1 while Hermes has marked the index stale and searches without it.', labels: byIndex },
  fts_rebuilding: { help: '1 while Hermes has a rebuild of the index under way.', labels: byIndex },
  fts_sync_triggers: { help: 'How many of the three triggers that keep the index in step exist.', labels: byIndex },
  fts_rebuild_deferrals: { help: 'How often Hermes has put off a rebuild because another process held the store.' },
  maintenance_timestamp_seconds: {
    help: "When Hermes's automatic maintenance last ran.",
    labels: { task: Object.keys(MAINTENANCE_KEYS) },
  },
  gateway_deliveries: {
    help: "Replies in the gateway's delivery ledger, which keeps about 500 for at most 7 days.",
    labels: { state: DELIVERY_STATES },
  },
  gateway_delivery_failure_timestamp_seconds: { help: 'The last change to a reply that is failed or abandoned.' },
} as const;

type Emit = Context<keyof typeof metrics>['emit'];

export const store = defineCollector({
  name: 'store',
  summary: 'Messages, sessions and search indexes, counted in `state.db`.',
  enabledByDefault: true,
  intervalSeconds: 0,
  readsStore: true,
  metrics,
  collect(context) {
    const { target, emit, memo, note, continueLater } = context;
    const found = findStore(context);
    if (!found) return;
    const { seen } = found;
    const known = memo<Counts>('counts', 'report');
    let figures = known.value && figuresIfUnchanged(known.value, seen);
    if (!figures) {
      const counts = known.save((known.isFromHistory && target.readsAfresh ? undefined : known.value) ?? newCounts());
      const stopAt = monotonicMs() + TURN_MS;
      figures = observe(found, (reader) => updateCounts(counts, reader, { stopAt }));
    }
    if (!figures) return continueLater();

    const past = memo<Lineage>(PAST);
    const lineage = past.save(updateLineage(past.value, seen.database, figures.tally, nowSeconds()));
    note({ storeRewrittenAt: lineage.rewrittenAt });
    emit('store_lost_timestamp_seconds', lineage.lost?.at);
    emit('store_info', 1, { journal_mode: seen.header.journalMode, fts_layout: figures.schema.layout });
    if (figures.schema.refusesMessages) emit('store_refuses_messages', 1);
    emit('store_schema_version', figures.overview.version);
    emit('store_free_bytes', figures.overview.freeBytes);
    emitMessages(emit, figures);
    emitSessions(emit, figures);
    emitIndexes(emit, figures);
    emitMarkers(emit, figures);
    emitDeliveries(emit, figures);
  },
});

// Totals come from the overview, which is one snapshot. Each ratio takes both its terms from the tally.

function emitMessages(emit: Emit, { schema, overview, tally }: StoreFigures): void {
  emit('messages', overview.rows);
  for (const role of NAMED_ROLES) emit('role_messages', tally[role], { role });
  emit('role_messages', tally.rows - sum(NAMED_ROLES.map((role) => tally[role])), { role: 'other' });
  emit('content_messages', tally.content);
  emit('oldest_message_timestamp_seconds', tally.oldest ?? undefined);
  emit('newest_message_timestamp_seconds', tally.newest ?? undefined);
  if (!schema.has.compacted) return;
  emit('compacted_messages', tally.compacted);
  emit('compacted_ratio', tally.compacted / tally.rows);
}

function emitSessions(emit: Emit, { schema, overview }: StoreFigures): void {
  for (const [source, count] of Object.entries(overview.sources)) emit('sessions', count, { source });
  if (!schema.has.startedAt) return;
  for (const [tier, count] of Object.entries(sessionsByTier(overview, nowSeconds())))
    emit('aged_sessions', count, { tier });
}

function emitIndexes(emit: Emit, { schema, overview, tally }: StoreFigures): void {
  for (const [position, { name: index, triggers }] of schema.indexes.entries()) {
    const counted = tally.indexes[position];
    if (!counted) continue;
    const { documents, expected, missing } = counted;
    emit('fts_documents', overview.documents[position], { index });
    emit('fts_expected_documents', expected, { index });
    emit('fts_missing_documents', missing, { index });
    emit('fts_completeness_ratio', expected === 0 ? 1 : (expected - missing) / expected, { index });
    emit('fts_sync_triggers', triggers, { index });
    if (index === 'trigram') emit('trigram_coverage_ratio', documents / tally.content);
  }
}

function emitMarkers(emit: Emit, { schema, overview: { meta } }: StoreFigures): void {
  if (!meta) return;
  const known = (value: number | undefined): number | undefined => (value === -1 ? undefined : value);
  for (const { name: index } of schema.indexes) {
    const { stale, rebuilding } = indexMarkers(meta, index);
    emit('fts_stale', stale, { index });
    emit('fts_rebuilding', rebuilding, { index });
  }
  emit('fts_rebuild_deferrals', known(meta.fts_rebuild_deferral ?? 0));
  for (const [task, key] of Object.entries(MAINTENANCE_KEYS))
    emit('maintenance_timestamp_seconds', known(meta[key]), { task });
}

function emitDeliveries(emit: Emit, { overview: { deliveries } }: StoreFigures): void {
  if (!deliveries) return;
  for (const state of DELIVERY_STATES) emit('gateway_deliveries', deliveries.counts[state], { state });
  emit('gateway_delivery_failure_timestamp_seconds', deliveries.lastFailureAt);
}
