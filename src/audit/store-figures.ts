import { DAY } from '../system/time.js';
import { sum } from '../system/values.js';
import { figuresOf, labelOf, series, share } from './figure.js';
import type { Readings } from './readings.js';

const files = figuresOf('files');
const store = figuresOf('store');
const pages = figuresOf('pages');
const integrity = figuresOf('integrity');
const hasTotal = true;
const trigram = { index: 'trigram' };

function integrityVerdict(readings: Readings): string | undefined {
  const parts = readings.all('store_integrity_ok');
  const damaged = parts.filter(({ value }) => value === 0).map(({ labels }) => labels.part);
  if (damaged.length > 0) return damaged.includes('data') ? 'data damaged' : 'index damaged';
  return parts.length > 0 ? 'sound' : undefined;
}

function historySeconds(readings: Readings): number | undefined {
  const oldest = readings.value('oldest_message_timestamp_seconds');
  const newest = readings.value('newest_message_timestamp_seconds');
  return oldest === undefined || newest === undefined ? undefined : newest - oldest;
}

/** Over the last week, or the store's life if that is shorter. One that is an hour old has not had 24 times its messages in a day. */
function messagesPerDay(readings: Readings): number | undefined {
  const added = readings.value('week_messages');
  const seconds = readings.value('week_seconds');
  const age = readings.takenAt - (readings.value('oldest_message_timestamp_seconds') ?? 0);
  return added === undefined || seconds === undefined ? undefined : added / Math.max(1, Math.min(seconds, age) / DAY);
}

function indexBytes(readings: Readings): number | undefined {
  const parts = readings.all('store_part_bytes');
  const indexes = parts.filter(({ labels }) => labels.part?.startsWith('fts_'));
  return parts.length > 0 ? sum(indexes.map(({ value }) => value)) : undefined;
}

export const STORE = {
  size_bytes: files('Size', 'bytes', series('store_size_bytes'), {
    hasTotal,
    alerts: ['HermesStoreLarge', 'HermesStoreGrowingFast'],
  }),
  wal_bytes: files('WAL', 'bytes', series('store_wal_size_bytes'), {
    hasTotal,
    alerts: ['HermesWalPinned', 'HermesWalOversized', 'HermesWalCheckpointStalled'],
  }),
  free_bytes: store('Free pages', 'bytes', series('store_free_bytes'), {
    hasTotal,
    alerts: ['HermesFreePagesHigh'],
  }),
  backup_bytes: files('Backups', 'bytes', series('store_backup_bytes'), {
    hasTotal,
    alerts: ['HermesStoreBackupsLarge'],
  }),
  schema_version: store('Schema version', 'count', series('store_schema_version')),
  journal_mode: store('Journal', 'text', labelOf('store_info', 'journal_mode')),
  integrity: integrity(
    'Integrity',
    'text',
    { read: integrityVerdict },
    { alerts: ['HermesStoreDamaged', 'HermesSearchIndexMalformed'] },
  ),
};

export const MESSAGES = {
  messages: store('Messages', 'count', series('messages'), { hasTotal, alerts: ['HermesMessagesDropped'] }),
  content_messages: store('With text, and not tool output', 'count', series('content_messages'), {
    hasTotal,
  }),
  tool_ratio: store('Tool output', 'ratio', share(series('role_messages', { role: 'tool' }), series('messages'))),
  compacted_messages: store('Compacted rows', 'count', series('compacted_messages'), { hasTotal }),
  compacted_ratio: store('Compacted', 'ratio', series('compacted_ratio')),
  history_seconds: store('History span', 'seconds', { read: historySeconds }),
  messages_per_day: figuresOf('days')('Messages a day, of late', 'count', { read: messagesPerDay }),
  newest_message_at: store('Newest message', 'time', series('newest_message_timestamp_seconds')),
};

const tier = (name: string, label: string) =>
  store(label, 'count', series('aged_sessions', { tier: name }), { hasTotal });

export const SESSIONS = {
  sessions: store('Sessions', 'count', series('aged_sessions'), { hasTotal }),
  active_sessions: tier('active', 'Under 7 days'),
  recent_sessions: tier('recent', '7 to 30 days'),
  archive_sessions: tier('archive', '30 to 90 days'),
  expired_sessions: tier('expired', 'Over 90 days'),
};

export const SEARCH = {
  fts_layout: store('Index layout', 'text', labelOf('store_info', 'fts_layout')),
  trigram_documents: store(['Trigram documents', 'Indexed'], 'count', series('fts_documents', trigram), { hasTotal }),
  trigram_missing_documents: store('Trigram documents missing', 'count', series('fts_missing_documents', trigram), {
    hasTotal,
  }),
  trigram_coverage_ratio: store(['Trigram coverage', 'Coverage'], 'ratio', series('trigram_coverage_ratio'), {
    alerts: ['HermesTrigramCoverageLow'],
  }),
  trigram_completeness_ratio: store(
    ['Trigram index complete', 'Complete'],
    'ratio',
    series('fts_completeness_ratio', trigram),
    {
      alerts: ['HermesSearchIndexIncomplete'],
      alertLabels: trigram,
    },
  ),
  word_completeness_ratio: store(
    'Word index complete',
    'ratio',
    series('fts_completeness_ratio', { index: 'unicode' }),
    {
      alerts: ['HermesSearchIndexIncomplete'],
      alertLabels: { index: 'unicode' },
    },
  ),
  trigram_blocks: pages('Trigram storage blocks', 'count', series('fts_blocks', trigram)),
  index_bytes: pages('Size of the indexes', 'bytes', { read: indexBytes }, { hasTotal }),
  // Both sides are of one reading, so a VACUUM since then cannot take the share past 100%.
  index_ratio: pages(
    'Their share of the bytes in use',
    'ratio',
    share({ read: indexBytes }, series('store_part_bytes')),
    {
      alerts: ['HermesIndexShareHigh'],
    },
  ),
};

const lastRan = (task: string, label: string) =>
  store(label, 'time', series('maintenance_timestamp_seconds', { task }));

export const MAINTENANCE = {
  last_prune_at: lastRan('prune', 'Last prune'),
  last_vacuum_at: lastRan('vacuum', 'Last vacuum'),
  last_archive_at: lastRan('archive', 'Last archive'),
};
