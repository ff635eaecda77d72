import { storePath } from '../hermes/profiles.js';
import { commandOf, findDeletedHolders, scanHolders } from '../platform/locks.js';
import { MINUTE } from '../system/time.js';
import { defineCollector } from './collector.js';

export const holders = defineCollector({
  name: 'holders',
  summary: 'Processes that hold a deleted store or WAL. What they write is lost, and Hermes refuses to open the store.',
  enabledByDefault: true,
  intervalSeconds: MINUTE,
  metrics: {
    store_deleted_wal_holders: {
      help: "Processes that hold a deleted -wal or -shm, or the deleted store itself. Absent where the owner's processes cannot be seen.",
    },
    store_holder_info: {
      help: 'Always 1; the labels describe the one of them that has most to rescue.',
      labels: {
        pid: 'its id',
        command: 'its name',
        deleted: ['store', 'wal'],
        store_fd: 'its descriptor of the store, where that can be copied from',
        wal_fd: 'the same for the WAL',
      },
      unpublished: true,
    },
  },

  collect({ profile, shared, emit }) {
    const found = findDeletedHolders(storePath(profile), shared(scanHolders));
    emit('store_deleted_wal_holders', found?.length);
    const holder = found?.find(({ hasDeletedStore }) => hasDeletedStore) ?? found?.[0];
    if (!holder) return;
    emit('store_holder_info', 1, {
      pid: String(holder.pid),
      command: commandOf(holder.pid),
      deleted: holder.hasDeletedStore ? 'store' : 'wal',
      store_fd: holder.storeDescriptor ?? '',
      wal_fd: holder.walDescriptor ?? '',
    });
  },
});
