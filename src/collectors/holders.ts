import { storePath } from '../hermes/profiles.js';
import { countDeletedHolders, scanHolders } from '../platform/locks.js';
import { statDatabase } from '../sqlite/inspect.js';
import { MINUTE } from '../system/time.js';
import { defineCollector } from './collector.js';

export const holders = defineCollector({
  name: 'holders',
  summary: 'Processes that hold a deleted WAL, which makes Hermes refuse to open the store.',
  enabledByDefault: true,
  intervalSeconds: MINUTE,
  metrics: {
    store_deleted_wal_holders: {
      help: "Processes that hold a deleted -wal or -shm. Absent where the owner's processes cannot be seen.",
    },
  },
  collect({ profile, shared, emit }) {
    const store = statDatabase(storePath(profile));
    if (store) emit('store_deleted_wal_holders', countDeletedHolders(store, shared(scanHolders)));
  },
});
