import { storePath } from '../hermes/profiles.js';
import { backupBytes, FAILED_REPAIRS, lastQuarantine, namesIn, showsStoreWasThere } from '../hermes/store/leftovers.js';
import { findMaintenance } from '../hermes/store/maintenance.js';
import { readLocks } from '../platform/locks.js';
import { ageOf } from '../platform/processes.js';
import { inspect, statDatabase, type Inspection } from '../sqlite/inspect.js';
import { blockingReaders, type BlockingReader } from '../sqlite/open-policy.js';
import { ifReadable } from '../system/failure.js';
import { entryExists } from '../system/files.js';
import { MINUTE, nowSeconds } from '../system/time.js';
import { defineCollector, type ProfileContext } from './collector.js';
import { PAST } from '../system/memo.js';
import { whyStandBack } from './pause.js';

declare module './collector.js' {
  interface Notes {
    blockingReaders?: BlockingReader[];
  }
}

const metrics = {
  store_size_bytes: { help: 'Size of state.db.' },
  store_wal_size_bytes: { help: 'Size of state.db-wal; 0 where there is none.' },
  store_wal_frames: { help: 'Frames in use in the WAL. Absent without a valid -shm.' },
  store_wal_checkpointed_frames: {
    help: 'Frames of the WAL already copied to the store. Absent without a valid -shm.',
  },
  store_wal_generation: { help: 'The first salt of the WAL header. It changes whenever the WAL restarts.' },
  store_wal_blocking_readers: {
    help: 'Processes whose read lock holds the checkpoint back. Absent where no lock can be seen.',
  },
  store_backup_bytes: {
    help: 'Size of the backups and quarantined copies beside the store, state-snapshots/ included.',
  },
  store_missing: {
    help: '1 if state.db is gone, though this exporter saw it or its folder shows signs of it. Absent for a profile that never had one.',
  },
  store_quarantine_timestamp_seconds: {
    help: 'When Hermes last set an unreadable store aside, and began an empty one.',
  },
  store_repair_failed: { help: "1 if Hermes's last repair of the store failed.", unpublished: true },
  store_maintenance_timestamp_seconds: {
    help: 'Since when the exporter has stood back for maintenance by Hermes. Absent while there is none.',
    onlyOnFault: true,
  },
  store_maintenance_info: {
    help: 'Always 1; the label says what that maintenance is.',
    labels: { what: 'a sentence' },
    unpublished: true,
  },
} as const;
type Metric = keyof typeof metrics;

export const files = defineCollector({
  name: 'files',
  summary: 'Sizes and WAL state, from `stat` and file headers, with no SQL.',
  enabledByDefault: true,
  intervalSeconds: 0,

  metrics,
  collect: { maintenance: collectMaintenance, store: collectStore, folder: collectFolder },
});

/** Hermes takes the same lock each time, so only samples that are closer than this show that it was held throughout. */
const SAME_LOCK_SECONDS = 20 * MINUTE;

function collectMaintenance({ profile, target, emit, memo }: ProfileContext<Metric>): void {
  const past = memo<{ what?: string; since?: number }>(PAST);
  const known = past.value ?? {};
  const found = entryExists(storePath(profile)) ? findMaintenance(storePath(profile), target.root) : undefined;
  if (!found && known.what) past.save({});
  if (!found) return;
  const { what, pid } = found;
  const now = nowSeconds();
  const goesOn = known.what === what && (pid !== undefined || now - (past.at ?? 0) < SAME_LOCK_SECONDS);
  const startedAt = now - Math.max(0, (pid && ageOf(pid)) ?? 0);
  const since = Math.min(now, goesOn ? (known.since ?? startedAt) : startedAt);
  past.save({ what, since });
  emit('store_maintenance_timestamp_seconds', since);
  emit('store_maintenance_info', 1, { what });
}

function collectStore(context: ProfileContext<Metric>): void {
  const { profile, target, emit, note } = context;
  const store = statDatabase(storePath(profile));
  if (!store) return;
  emit('store_size_bytes', store.database.size);
  emit('store_wal_size_bytes', store.wal?.size ?? 0);

  // A broken store is for the `store` collector to report. It still has a size.
  const seen = store.wal && !whyStandBack(target, profile) ? ifReadable(() => inspect(store)) : undefined;
  emit('store_wal_generation', seen?.walHeader?.generation);
  emit('store_wal_frames', seen?.walIndex?.frames);
  emit('store_wal_checkpointed_frames', seen?.walIndex?.checkpointedFrames);
  const blockers = seen && findBlockers(seen, context);
  emit('store_wal_blocking_readers', blockers?.length);
  if (blockers?.length) note({ blockingReaders: blockers });
}

function collectFolder({ profile, emit, memo }: ProfileContext<Metric>): void {
  const wasSeen = memo<true>('store seen');
  const isThere = entryExists(storePath(profile));
  if (isThere && !wasSeen.value) wasSeen.save(true);
  const names = ifReadable(() => namesIn(profile.home));
  if (!isThere && !wasSeen.value && !showsStoreWasThere(names ?? [])) return;
  emit('store_missing', !isThere);
  emit('store_backup_bytes', names && ifReadable(() => backupBytes(profile.home, names)));
  if (names?.includes(FAILED_REPAIRS)) emit('store_repair_failed', 1);
  emit('store_quarantine_timestamp_seconds', names && lastQuarantine(profile.home, names));
}

/** A reader starts to block only when the WAL moves past it, so the slow read of the locks is skipped until it moves. */
function findBlockers(
  { shm, walIndex }: Inspection,
  { memo, shared }: ProfileContext<never>,
): BlockingReader[] | undefined {
  if (!shm || !walIndex) return undefined;
  const blockers = memo<BlockingReader[] | undefined>('blockers');
  const walState = [shm.ino, walIndex.salts, walIndex.frames, walIndex.checkpointedFrames].join();
  // No file changes when a reader releases its lock.
  const maxAge = blockers.value?.length ? 0 : MINUTE;
  return blockers.reuse(walState, maxAge, () => blockingReaders(shm, walIndex, shared(readLocks)));
}
