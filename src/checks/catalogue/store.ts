import { DAY } from '../../system/time.js';
import {
  action,
  advice,
  age,
  command,
  current,
  detail,
  figure,
  HERMES,
  HOME,
  label,
  metric,
  peak,
  raised,
  REPORT,
  STORE,
  text,
  threshold,
  value,
  when,
  type Area,
  type Words,
} from './language/define.js';
import { OTHER_READERS, STORE_COLLECTORS } from './language/metrics.js';
import { CAUSE, failing, MET_DAMAGE, STORE_UNREADABLE } from './failures.js';
import { BACK_UP, RESCUE, SET_ASIDE, START_AGAIN, STOP, storeIsDeleted } from './steps.js';

const recent = threshold(
  'quarantine-recent',
  'seconds',
  2 * DAY,
  'A store that was set aside or lost for an empty one pages for this long.',
);
const shareLeft = threshold('messages-left', 'ratio', 0.5, 'A store that is down to this share of its messages warns.');
const enough = threshold(
  'messages-dropped-min',
  'count',
  1000,
  'A loss of messages warns only in a store that had more than this.',
);

const messages = metric('messages');
const mostMessages = peak(messages, '1d');

/** For a process that started after the store had gone, and finds no sign of it in the folder. */
const seenBefore = peak(metric('store_size_bytes'), '1d')
  .or(raised('HermesStoreMissing', ['root', 'profile']))
  .and(current('collector_success', { collector: 'files' }))
  .unless(current('store_size_bytes'))
  .unless(current('messages'))
  .unless(current('collector_error', { collector: 'files', reason: { not: 'missing' } }))
  .unless(current('collector_error', { collector: 'discovery', profile: '' }));

const isDamaged = metric('store_integrity_ok', { part: 'data' })
  .is(0)
  .maxWithout('part')
  .or(failing(MET_DAMAGE).maxWithout('collector', 'reason'));
const setAsideAt = metric('store_quarantine_timestamp_seconds');
const wasSetAside = age(setAsideAt).below(recent);
const lostAt = metric('store_lost_timestamp_seconds');

const recovered = text`~/hermes-recovered-${label('profile')}.db`;
const recover = text`save what can be read with ${action`${HERMES} sessions recover --source ${STORE} --allow-partial --output ${recovered}`}, set the store aside with ${SET_ASIDE}, and run ${action`mv ${recovered} ${STORE}`}.`;
const repairFirst = text`Then run ${action`${HERMES} sessions repair`}. If that fails, ${recover}`;
const repair = [
  text`${STOP}, and copy the store with ${BACK_UP}. `,
  when(current('store_repair_failed'), text`A repair has already failed, so ${recover}`, repairFirst),
  text` Confirm with ${command`${REPORT} --collector.integrity`}.${START_AGAIN}`,
];
const copies = text`${command`find ${HOME}/state-snapshots ${HOME}/backups -name state.db -o -name '*.zip'`} and ${command`find ~/ -maxdepth 1 -name 'hermes-backup-*.zip'`}`;
const restore = text`Find the newest copy with ${copies}, or take one of your own. ${STOP}, set the store aside together with its WAL with ${SET_ASIDE}, and run ${action`cp COPY ${STORE}`}.${START_AGAIN}`;
const unlessHeld = (steps: Words): Words => when(storeIsDeleted, RESCUE, steps);
const newCheckIsDue = detail(({ results }) =>
  results.some(({ collector, isOutdated }) => collector === 'integrity' && isOutdated)
    ? ' The store has changed since that was found, and a new check is due.'
    : undefined,
);

const COPIES =
  "Each folder in `state-snapshots/` has a `state.db`. A `.zip`, in `backups/` or from `hermes backup`, must be unpacked first, and has a named profile's store under `profiles/`.";
const RECOVER =
  '`hermes sessions recover --source <the copy> --allow-partial --output <file>` saves what it can to a new store. Without `--allow-partial`, one bad page can make it save nothing.';

const STORE_FAILURES = { collector: [...STORE_COLLECTORS, ...OTHER_READERS] };
const FAILURES = ['HermesCollectorFailing', 'HermesSampleStale'];
const PROFILE = ['root', 'profile'];

export const store: Area = {
  name: 'store',
  title: 'The store',
  file: 'storage',
  checks: [
    {
      alert: 'HermesStoreUnreadable',
      summary: 'A store cannot be read.',
      levels: [{ severity: 'page', hold: '15m', when: failing(STORE_UNREADABLE) }],
      says: text`The store cannot be read: ${CAUSE}.`,
      next: advice(
        [
          {
            where: 'the `reason` is `permission`',
            when: { reason: 'permission' },
            then: text`Compare the owners in ${command`ls -la ${HOME}`} with the users that Hermes and the exporter run as. All three should be the same.`,
          },
          { where: 'it is `corrupt`', when: { reason: 'corrupt' }, then: repair },
        ],
        restore,
      ),
      runbook: [
        "The exporter's log has one line with the path and the cause. For `permission` it says whether Hermes is locked out too; see [who the exporter runs as](safety.md#who-it-runs-as). For `corrupt`, [HermesStoreDamaged](#hermesstoredamaged) has more.",
        COPIES,
      ],
      explains: [
        {
          when: { collector: 'discovery', profile: '' },
          alerts: ['HermesStoreUnreadable', ...FAILURES],
          same: ['root'],
        },
        { when: { collector: 'discovery' }, alerts: ['HermesStoreUnreadable', ...FAILURES], same: PROFILE },
        { alerts: ['HermesStoreDamaged', 'HermesStoreMissing'], same: PROFILE },
        { alerts: FAILURES, labels: STORE_FAILURES, same: PROFILE },
      ],
    },
    {
      alert: 'HermesStoreDamaged',
      summary: "SQLite finds damage in a store's data.",
      levels: [{ severity: 'page', hold: '5m', labels: { part: 'data' }, when: isDamaged }],
      says: text`SQLite finds a damaged b-tree in the store. Every further write may spread it.${newCheckIsDue}`,
      next: repair,
      runbook: [
        'Two separate connections found it. [Stop the profile](#stopping-a-profile-for-maintenance) before the repair.',
        '`sessions repair` exits 0 even when it fails, and so does its `--check-only` on damage. Read what it prints, and confirm with `hermes-fleet-exporter report --collector.integrity --ignore-pause`.',
        'Without `--allow-partial`, one bad page can make `sessions recover` save nothing.',
      ],
    },
    {
      alert: 'HermesStoreMissing',
      summary: "A profile's store is gone.",
      levels: [
        {
          severity: 'page',
          hold: '15m',
          when: metric('store_missing').is(1).or(seenBefore),
        },
      ],
      says: 'state.db is gone, and this profile had one.',
      next: unlessHeld(
        text`Look for it with ${command`ls -la ${HOME}`}, or for a copy with ${copies}. Put it back before Hermes starts an empty one.`,
      ),
      runbook: [
        'The store was seen before, or its folder has backups, sidecars or the files of a gateway that has run. A new profile with no store yet raises nothing.',
        'Hermes moves a bad store aside as `state.db.*.bak`, and a linked store may be on a disk that is not mounted. If you removed it on purpose, mark the profile `retired` in the [policy](policy.md).',
      ],
      explains: [{ alerts: ['HermesNoStores'] }],
    },
    {
      alert: 'HermesStoreQuarantined',
      summary: 'An empty store has taken the place of one that was set aside or lost.',
      measure: ['Time since', 'seconds'],
      levels: [{ severity: 'page', hold: '5m', when: wasSetAside.or(age(lostAt).below(recent)) }],
      since: setAsideAt.and(wasSetAside).or(lostAt),
      isEvent: true,
      says: text`${when(wasSetAside, 'Hermes set the store aside as unreadable', 'The store was lost, and an empty one begun,')} ${value('seconds')} ago. Its history is not in the new one.`,
      next: unlessHeld(restore),
      runbook: [
        `Hermes, and even \`hermes send\`, begins an empty store where there is none. One that Hermes set aside is beside the new one, as \`state.db.zeroed-*.bak\` or \`state.db.notadb-*.bak\`. With no backup, ${RECOVER}`,
        COPIES,
        'The page ends once the old messages are back and no store that was set aside is left in the folder. If you meant to begin anew, accept it with `--until`.',
      ],
      explains: [{ alerts: ['HermesMessagesDropped', 'HermesStoreMissing', 'HermesNoStores'] }],
    },
    {
      alert: 'HermesMessagesDropped',
      summary: 'A store has lost a large part of its messages.',
      measure: ['Messages left', 'ratio'],
      levels: [{ severity: 'warning', hold: '5m', when: messages.over(mostMessages.above(enough)).atMost(shareLeft) }],
      says: text`The store is down to ${figure(messages, 'count')} messages, from ${figure(mostMessages, 'count')}.`,
      isEvent: true,
      next: text`Unless sessions were pruned on purpose, look for a copy with ${command`ls -la ${HOME}`} before anything overwrites it.`,
      runbook: [
        'This compares with the last day. If `hermes_fleet_maintenance_timestamp_seconds{task="prune"}` moved at that time, Hermes pruned sessions past their retention, which some of its releases do by default.',
      ],
    },
  ],
};
