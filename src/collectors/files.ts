import { storePath } from '../hermes/profiles.js';
import { inspect, statDatabase, type DatabaseFiles, type Inspection } from '../sqlite/inspect.js';
import { readLocks } from '../platform/locks.js';
import { blockingReaders, type BlockingReader } from '../sqlite/locks.js';
import { ifReadable } from '../system/failure.js';
import { listFolder } from '../system/files.js';
import { MINUTE, nowSeconds } from '../system/time.js';
import { sum } from '../system/values.js';
import { treeSize } from '../system/walk.js';
import { defineCollector, type ProfileContext } from './collector.js';
import { isPaused } from './pause.js';

const BACKUP_NAME = /^state\.db[.-](?!wal$|shm$|journal$|.*\.(?:lock|json)$)|^state-snapshots$/;

/** The last state of the WAL in which nobody was in the way. */
interface Unblocked {
  walState: string;
  at: number;
  locksVisible: boolean;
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
};

export const files = defineCollector({
  name: 'files',
  summary: 'Sizes and WAL state, from `stat` and file headers, with no SQL.',
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics,
  collect(context: ProfileContext<keyof typeof metrics, Unblocked>) {
    const { profile, target, emit, notes } = context;
    const store = statDatabase(storePath(profile));
    if (!store) return;
    emit('store_size_bytes', store.database.size);
    emit('store_wal_size_bytes', store.wal?.size ?? 0);
    emit(
      'store_backup_bytes',
      ifReadable(() => backupBytes(profile.home)),
    );

    const seen = inspectWal(store, () => isPaused(target));
    emit('store_wal_generation', seen?.walHeader?.generation);
    emit('store_wal_frames', seen?.walIndex?.frames);
    emit('store_wal_checkpointed_frames', seen?.walIndex?.checkpointedFrames);
    const blockers = seen && findBlockers(seen, context);
    emit('store_wal_blocking_readers', blockers?.length);
    if (blockers?.length) notes.blockingReaders = blockers;
  },
});

function backupBytes(home: string): number {
  return sum(listFolder(home).map(({ name }) => (BACKUP_NAME.test(name) ? treeSize(`${home}/${name}`) : 0)));
}

/** A broken store is for the `store` collector to report. It still has a size. */
function inspectWal(store: DatabaseFiles, paused: () => boolean): Inspection | undefined {
  return store.wal && !paused() ? ifReadable(() => inspect(store)) : undefined;
}

/** A reader can only come to block by being overtaken, so a WAL that has not moved spares us the slow look at the locks. */
function findBlockers(
  { shm, walIndex }: Inspection,
  { memo, saveMemo, shared }: ProfileContext<never, Unblocked>,
): BlockingReader[] | undefined {
  if (!shm || !walIndex) return undefined;
  const walState = [shm.ino, walIndex.salts, walIndex.frames, walIndex.checkpointedFrames].join();
  if (memo?.walState === walState && Math.abs(nowSeconds() - memo.at) < MINUTE)
    return memo.locksVisible ? [] : undefined;

  const blockers = blockingReaders(shm, walIndex, shared(readLocks));
  saveMemo({ walState: blockers?.length ? '' : walState, at: nowSeconds(), locksVisible: blockers !== undefined });
  return blockers;
}
