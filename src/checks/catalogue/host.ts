import { HOUR } from '../../system/time.js';
import { action, age, command, current, HERMES, metric, text, threshold, value, type Area } from './language/define.js';

const farBehind = threshold('commits-behind', 'count', 100, 'An install that is further behind warns.');
const recent = threshold(
  'version-check-age',
  'seconds',
  48 * HOUR,
  'An older count of commits behind is dropped, with a note.',
);

export const host: Area = {
  name: 'host',
  title: 'The install and the host',
  file: 'agent',
  checks: [
    {
      alert: 'HermesVersionDrift',
      summary: 'Hermes is far behind upstream.',
      measure: ['Commits behind', 'count'],
      levels: [{ severity: 'warning', hold: '15m', when: metric('commits_behind').above(farBehind) }],
      worsens: {},
      says: text`Hermes is ${value('count')} commits behind.`,
      next: text`Run ${action`${HERMES} update --backup`} at a quiet time.`,
      runbook: ['Upstream moves fast, so this is often true and never pages. Confirm with `hermes update --check`.'],
    },
    {
      alert: 'HermesVersionUnknown',
      summary: 'Nothing recent says how far Hermes is behind.',
      isAside: true,
      levels: [
        {
          severity: 'info',
          hold: '15m',
          when: current('collector_success', { collector: 'version', profile: '' }).unless(
            current('commits_behind').and(age(current('update_check_timestamp_seconds')).atMost(recent)),
          ),
        },
      ],
      says: 'Nothing recent says how far Hermes is behind.',
      next: text`Run ${command`${HERMES} update --check`}, or turn on --upstream.check.`,
      runbook: [
        "Headless profiles write no update cache, and an installer's clone is too shallow to count from. [`--upstream.check`](collectors/version.md) asks GitHub instead.",
      ],
    },
    {
      alert: 'HermesOpenClawAbandoned',
      summary: 'An OpenClaw folder has no config and no database.',
      levels: [{ severity: 'info', hold: '15m', when: current('openclaw_state', { state: 'abandoned' }).is(1) }],
      says: 'An OpenClaw folder has no config and no database.',
      next: text`Find it with ${command`ls -d ~/.openclaw ~/.clawdbot ~/.moltbot`}, or at --openclaw.dir. Move it away, and drop any health check that watches it.`,
      runbook: ['A health check that passes on such a folder proves nothing.'],
    },
  ],
};
