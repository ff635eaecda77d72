import { MIB } from '../../system/files.js';
import {
  advice,
  changes,
  command,
  detail,
  figure,
  HOME,
  metric,
  STORE,
  text,
  threshold,
  value,
  when,
  type Area,
} from './language/define.js';
import { acceptStep, RESCUE, START, START_AGAIN, STOP_COMMAND, storeIsDeleted } from './steps.js';

const manyFrames = threshold(
  'wal-stalled-frames',
  'count',
  4000,
  'A stalled WAL pages only with more frames than this in use.',
);
const pinned = threshold('wal-pinned', 'bytes', 64 * MIB, 'A WAL that stays at this size or more pages.');
const oversized = threshold('wal-oversized', 'bytes', 512 * MIB, 'A larger WAL pages.');

const size = metric('store_wal_size_bytes');
const frames = metric('store_wal_frames');
const checkpointed = metric('store_wal_checkpointed_frames');

/** A WAL's size says nothing of this. A starved one has a backlog and no restart, and is seen to be blocked or still grows. */
const starved = frames
  .above(manyFrames)
  .and(checkpointed.below(frames))
  .and(metric('store_wal_blocking_readers').above(0).or(changes(frames, '10m').above(0)))
  .unless(changes(metric('store_wal_generation'), '3m').above(0))
  .unless(size.is(0));

const reader = detail(
  ({ notes }) => notes.blockingReaders?.map(({ pid, command: name }) => `pid ${pid} (${name})`).join(', '),
  'a reader',
);
const endReader = text`End or restart the reader; it is among those that ${command`lsof ${STORE}`} lists. Never delete the WAL.`;
const closeAll = text`stop every process that ${command`lsof ${STORE}`} lists once, beginning with ${STOP_COMMAND}; the last to close removes the WAL. Never delete it by hand.${START_AGAIN}`;
const whileStalled = { where: 'checkpoints are stalled', when: starved, then: endReader };

export const wal: Area = {
  name: 'wal',
  title: 'The WAL',
  file: 'storage',
  checks: [
    {
      alert: 'HermesWalCheckpointStalled',
      summary: "A reader is starving a store's checkpoints, so its WAL can only grow.",
      measure: ['Frames in use', 'count'],
      levels: [{ severity: 'page', hold: '15m', when: starved }],
      says: text`${figure(frames.minus(checkpointed), 'count')} of ${value('count')} WAL frames cannot be checkpointed: ${reader} holds a read open.`,
      next: endReader,
      runbook: [
        'The WAL can only grow, whatever its size is now. The reader may be Hermes itself. `hermes-fleet-exporter report` names it, but not on macOS, from a container with its own PID namespace, or when short readers overlap. There the alert comes from a WAL that keeps growing.',
        'Once it is gone, `hermes_fleet_store_wal_frames` falls within a few writes. The file stays at up to 64 MiB.',
      ],
      explains: [
        { alerts: ['HermesWalPinned'] },
        // A checkpoint that is stuck half-way leaves nothing that can be read without a lock.
        { alerts: ['HermesCollectorFailing', 'HermesSampleStale'], labels: { collector: ['pages', 'integrity'] } },
      ],
    },
    {
      alert: 'HermesWalOversized',
      summary: 'A WAL is very large, and may fill the disk.',
      measure: ['Size', 'bytes'],
      levels: [{ severity: 'page', hold: '15m', when: size.above(oversized) }],
      says: text`The WAL is ${value('bytes')}.`,
      worsens: {},
      next: advice([whileStalled], text`Check the room left with ${command`df -h ${HOME}`}. Then ${closeAll}`),
      runbook: ['A VACUUM writes the whole store through the WAL, and so does a long time with no checkpoint.'],
      explains: [{ alerts: ['HermesWalPinned'] }],
    },
    {
      alert: 'HermesWalPinned',
      summary: "A WAL has stayed at Hermes's size limit, or above it.",
      measure: ['Size', 'bytes'],
      levels: [{ severity: 'page', hold: '1h', marker: 'demote-pinned-wal', when: size.atLeast(pinned) }],
      repeat: '24h',
      waitsAnewAfter: ['HermesWalCheckpointStalled', 'HermesWalOversized'],
      says: text`The WAL is ${value('bytes')}. ${when(
        starved,
        'Checkpoints are stalled: a reader holds them back.',
        when(
          frames,
          text`Checkpoints are running, with ${figure(frames, 'count')} frames in use.`,
          'Its -shm is missing, invalid or not being read, so the state of its checkpoints is unknown.',
        ),
      )}`,
      next: advice(
        [
          whileStalled,
          {
            where: 'checkpoints are running',
            when: frames,
            then: text`Nothing is at risk. To be told only of a stalled or oversized WAL, run ${acceptStep('HermesWalPinned')}. To get the space back, ${closeAll}`,
          },
        ],
        text`If no Hermes is running there, a writer died: ${START} recovers the WAL. Never delete it by hand.`,
      ),
      runbook: [
        "**That size alone is no fault.** 64 MiB is Hermes's `journal_size_limit`: a WAL that once outgrew it is cut back to exactly 67,108,864 bytes, and then reused in place. After a stalled or oversized WAL is mended, this alert waits its hour anew. It repeats once a day.",
        'With Prometheus, you can also demote it to a warning for every host, and reload Prometheus:',
        "```sh\nsed -i '/demote-pinned-wal/s/page/warning/' alerts/storage.rules.yml\n```",
      ],
    },
    {
      alert: 'HermesDeletedWalHeld',
      summary: 'A process holds a deleted store or WAL, so writes may be lost and Hermes refuses to open the store.',
      measure: ['Holders', 'count'],
      levels: [{ severity: 'page', hold: '5m', when: metric('store_deleted_wal_holders').above(0) }],
      says: text`Processes that hold a deleted ${when(storeIsDeleted, 'store', 'WAL')}: ${value('count')}. Do not restart Hermes before their copy is saved. What they write is lost, and Hermes refuses to open the store meanwhile.`,
      next: RESCUE,
      runbook: [
        "Confirm with `ls -l /proc/[0-9]*/fd 2>/dev/null | grep 'state.db.*deleted'`. A deleted file lives only while a process has it open, and `lsof` on its path lists nothing. That listing has the pid, and the descriptors of the store and its WAL. Where only the WAL was deleted, put no copy back unless messages are missing afterwards. On macOS it cannot be copied. Do not use `hermes doctor --fix` yet.",
        'Keep any `state.db.retired-wal-*` folder: it may hold the last messages. Find what deleted the file; a read-write `sqlite3` and a clean-up script are the usual causes.',
      ],
      // The step of each is a restart, or a restore, which would close the last copy.
      explains: [
        {
          alerts: [
            'HermesStoreMissing',
            'HermesStoreQuarantined',
            'HermesMessagesDropped',
            'HermesNoStores',
            'HermesGatewayStoreUnavailable',
          ],
        },
      ],
    },
  ],
};
