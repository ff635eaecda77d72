import { HOUR, MINUTE } from '../../system/time.js';
import {
  action,
  advice,
  command,
  current,
  detail,
  figure,
  HOME,
  label,
  labelOf,
  metric,
  ONLY_IN_PROMETHEUS,
  REPORT,
  RETIRED,
  ROOT,
  sinceNow,
  text,
  threshold,
  value,
  when,
  type Area,
  type Expression,
} from './language/define.js';
import { OTHER_READERS } from './language/metrics.js';
import { CAUSE, failing, HOME_MISSING, MET_DAMAGE, STORE_UNREADABLE } from './failures.js';

const longPause = threshold(
  'pause-too-long',
  'seconds',
  6 * HOUR,
  "A longer pause warns, and so does standing back for longer for Hermes's maintenance.",
);
export const grace = threshold(
  'sample-grace',
  'seconds',
  5 * MINUTE,
  "Figures warn once they are this much older than two of their collector's intervals.",
);

const PROFILE = ['root', 'profile'];
const anyStore = current('store_size_bytes').or(current('messages'));

const rootPaused = metric('paused');
const pausedFor = sinceNow(metric('pause_timestamp_seconds'));

const maintainedSince = current('store_maintenance_timestamp_seconds');
const maintenance = labelOf(current('store_maintenance_info').topWithout('profile', 'what'), 'what');
const errorOf = (collector: string): Expression => current('collector_error', { collector });
/** Where a root, a profile or a store cannot be read, whatever reads further in fails too. */
const followsFromAnother = metric('collector_error', { profile: { not: '' } })
  .and(current('collector_error', { collector: 'discovery', profile: '' }), ['root'])
  .or(metric('collector_error', { collector: { not: 'discovery' } }).and(errorOf('discovery'), PROFILE))
  .or(metric('collector_error', { collector: OTHER_READERS }).and(errorOf('store'), PROFILE));

const sampleAge = sinceNow(current('collector_last_success_timestamp_seconds'));
const report = command`${REPORT}`;
/** A report that takes long has old figures of its own making. What is really held up says why. */
const isHeldUp = current('collector_held');

const isOverdue = sampleAge
  .minus(current('collector_interval_seconds').times(2))
  .above(grace)
  .excusedBy(current('paused').is(1))
  .excusedBy(current('profile_paused').is(1))
  .excusedBy(maintainedSince, ['root']);

const isFailing = failing({ reason: { not: 'paused' } })
  .unless(metric('collector_error', STORE_UNREADABLE))
  .unless(metric('collector_error', HOME_MISSING), [...PROFILE, 'collector', 'reason'])
  .unless(metric('collector_error', MET_DAMAGE))
  .unless(followsFromAnother);

export const exporter: Area = {
  name: 'exporter',
  title: 'The exporter',
  file: 'exporter',
  checks: [
    {
      alert: 'HermesExporterDown',
      summary: 'Nothing is watching Hermes.',
      levels: [{ severity: 'page', hold: '5m', when: ONLY_IN_PROMETHEUS }],
      says: 'The exporter cannot be scraped, or its host has stopped sending.',
      next: text`Read the error on Prometheus's Targets page. On the host, try ${command`curl 127.0.0.1:19742/-/healthy`}.`,
      runbook: [
        "Alertmanager holds that host's other alerts back meanwhile. Read the exporter's log too. It listens on loopback unless told otherwise.",
        'A host that [sends its own metrics](deploying.md#hosts-that-cannot-be-scraped) pages when it has sent none, for 7 days. Once you have retired it, silence the alert for that long.',
      ],
      explains: [{ alerts: 'every', same: [] }],
    },
    {
      alert: 'HermesHomeMissing',
      summary: 'A whole Hermes home is gone.',
      levels: [{ severity: 'page', hold: '5m', when: failing(HOME_MISSING) }],
      says: text`The Hermes home is gone or does not answer: ${CAUSE}. None of its profiles is being watched.`,
      next: text`Check that its disk is mounted, with ${command`df -h ${ROOT}`} and ${command`ls -la ${ROOT}`}.`,
      runbook: [
        "Hermes cannot reach it either, unless only the mount in the exporter's container is gone. Do not start Hermes on an empty mount point: it would begin a new home there.",
        "The root's other alerts are held back meanwhile, and its standing pages do not resolve.",
      ],
      explains: [{ alerts: 'every', same: ['root'] }],
    },
    {
      alert: 'HermesNoStores',
      summary: 'An exporter finds no store.',
      levels: [
        {
          severity: 'warning',
          hold: '15m',
          when: current('root_info')
            .maxWithout('path', 'hostname')
            .and(current('collector_success', { collector: ['files', 'store'] }))
            .unless(anyStore)
            .unless(current('collector_error', { collector: ['files', 'store'] })),
        },
      ],
      says: 'No profile has a state.db.',
      next: text`Point --hermes.home at the folder that holds state.db and profiles/; ${command`ls -la ${ROOT}`} shows what this one holds.`,
      runbook: [
        "The exporter's first log line names the home that it looks at. In a container, check the mount.",
        'Prometheus also raises this for a target that answers and gives no findings: another program, or an exporter that is older than the rules.',
      ],
    },
    {
      alert: 'HermesPausedTooLong',
      summary: 'An exporter has been paused for a long time.',
      measure: ['Time so far', 'seconds'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: pausedFor.above(longPause).and(rootPaused.is(1).or(metric('profile_paused').is(1))),
        },
        {
          severity: 'warning',
          hold: '5m',
          labels: { cause: 'maintenance' },
          when: sinceNow(maintainedSince)
            .above(longPause)
            .unless(RETIRED)
            .maxWithout('profile')
            .excusedBy(rootPaused.is(1)),
          summary: "The exporter has stood back for Hermes's maintenance for a long time.",
          says: text`${maintenance}. The exporter has stood back for that for ${value('seconds')}, and reads no store meanwhile.`,
          next: text`It may be waiting at a prompt. Find its terminal with ${command`ps -eo pid,tty,etime,args | grep '[h]ermes'`}, and answer it or end it.`,
        },
      ],
      since: metric('pause_timestamp_seconds').or(maintainedSince.minWithout('profile')),
      says: text`The pause file has been there for ${value('seconds')}, so ${when({ profile: '' }, 'no store is', 'this store is not')} being read.`,
      next: text`If the maintenance is over, run ${action`rm ${detail(({ root }) => root?.pauseFile, [ROOT, '/.exporter-pause'])}${when({ profile: { not: '' } }, ['.', label('profile')])}`}.`,
      runbook: [
        "While it is there, the figures from the store are old and no new search alert can fire. One profile's own pause file ends in `.<profile>`. `--pause-file` may have put either elsewhere.",
      ],
    },
    {
      alert: 'HermesCollectorFailing',
      summary: 'A collector is failing, so its figures are absent.',
      levels: [
        {
          severity: 'warning',
          hold: '15m',
          // A store in use may have no quiet moment in one report. That is listed as not seen, and is no fault.
          when: isFailing.excusedBy(metric('collector_error', { collector: 'integrity', reason: 'busy' })),
        },
      ],
      says: text`The ${label('collector')} collector fails${detail(({ labels }) => ` (${labels.reason ?? ''})`)}: ${CAUSE}. Its figures, and the checks on them, are absent.`,
      next: advice(
        [
          {
            where: 'the `reason` is `permission`',
            when: { reason: 'permission' },
            then: text`Compare the owners in ${command`ls -la ${HOME}`} with the users that Hermes and the exporter run as.`,
          },
        ],
        text`${report} names the file, and what is wrong with it. The collector recovers by itself once that is mended.`,
      ),
      runbook: [
        '[metrics.md](metrics.md#always) explains each `reason`, and [collectors.md](collectors.md#limits) has the limits behind `too_large`. A profile that cannot be reached at all raises this once, for `discovery`.',
      ],
      explains: [
        { alerts: ['HermesSampleStale'] },
        { when: { collector: 'discovery' }, alerts: ['HermesSampleStale'], same: PROFILE },
      ],
    },
    {
      alert: 'HermesSampleStale',
      summary: "A collector's figures are old, for its own interval.",
      measure: ['Overdue by', 'seconds'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: isOverdue.and(isHeldUp),
        },
      ],
      says: text`The ${label('collector')} collector last succeeded ${figure(sampleAge, 'seconds')} ago.`,
      next: text`See what holds it up on the status page, or with ${report}.`,
      runbook: [
        'For `pages` and `integrity` that is usually a writer whose checkpoints leave [no quiet moment](collectors.md#pages-and-integrity).',
        'Prometheus also raises this for a whole host, when its last judgement is older than `sample-grace`. Check the timer that runs `once`, and compare the two clocks.',
      ],
    },
  ],
};
