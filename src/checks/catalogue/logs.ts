import { GAP_SECONDS, QUIET_SECONDS, STREAK_SECONDS } from '../../hermes/logs/streaks.js';
import { DAY, HOUR, MINUTE } from '../../system/time.js';
import {
  action,
  age,
  command,
  current,
  figure,
  HERMES,
  HOME,
  label,
  STORE,
  text,
  threshold,
  value,
  when,
  type Area,
} from './language/define.js';
import { BACK_UP, START_AGAIN, STOP } from './steps.js';

const unsavedWarns = threshold('unsaved-warns', 'seconds', MINUTE, 'Turns that fail to be saved for longer warn.');
const unsavedPages = threshold('unsaved-pages', 'seconds', 10 * MINUTE, 'Turns that fail to be saved for longer page.');
const unsavedRecent = threshold(
  'unsaved-recent',
  'seconds',
  7 * DAY,
  'Unsaved turns raise nothing once no turn has come for longer.',
);
const toolLoop = threshold('tool-loop', 'seconds', 2 * HOUR, "A session's tools that keep failing for longer warn.");

const refuses = current('store_refuses_messages');
const firstUnsaved = current('first_unsaved_timestamp_seconds');
const lastUnsaved = current('last_unsaved_timestamp_seconds');
const unsavedFor = lastUnsaved.minus(firstUnsaved).unless(refuses).excusedBy(age(lastUnsaved).above(unsavedRecent));

const warningSince = current('log_warnings_timestamp_seconds');
const isShortLoop = age(current('log_warnings_timestamp_seconds', { topic: 'tools' })).atMost(toolLoop);

const STORE_FAULTS = ['HermesStoreUnreadable', 'HermesStoreDamaged', 'HermesGatewayStoreUnavailable'];
const about = (...topic: string[]) => ({ topic });

export const logs: Area = {
  name: 'logs',
  title: 'What only the logs show',
  file: 'agent',
  checks: [
    {
      alert: 'HermesMessagesUnsaved',
      summary: 'Turns are failing to be saved.',
      levels: [
        {
          severity: 'page',
          hold: '5m',
          labels: { cause: 'schema' },
          when: refuses,
          summary: 'A store can take no new message.',
          says: 'A trigger in the store names a table or a column that is gone, so no message can be saved.',
          next: text`${STOP}, and copy the store with ${BACK_UP}. Then run ${action`${HERMES} sessions repair`}.${START_AGAIN}`,
        },
        { severity: 'page', hold: '5m', when: unsavedFor.above(unsavedPages) },
        { severity: 'warning', hold: '15m', when: unsavedFor.above(unsavedWarns).atMost(unsavedPages) },
      ],
      since: firstUnsaved,
      says: text`Turns have failed to be saved since ${figure(firstUnsaved, 'date')}. If the agent still answers, it will forget them.`,
      next: text`Read why with ${command`grep -E 'Session DB|transcript|save failed' ${HOME}/logs/errors.log`}. For a lock, see who holds it with ${command`lsof ${STORE}`}. Then send the agent a message: only a saved one ends this.`,
      runbook: [
        'Hermes logs each write that fails, and goes on. One failure is harmless, and so is any with a row saved after it. Do not restart the gateway before the cause is mended: it may still have those turns in memory.',
        'With `cause="schema"` the store itself shows it, and an integrity check does not.',
      ],
      followsFrom: [{ alerts: STORE_FAULTS }],
    },
    {
      alert: 'HermesLogWarningsRepeating',
      summary: 'A part of Hermes keeps logging warnings or errors.',
      measure: ['Time so far', 'seconds'],
      levels: [{ severity: 'warning', hold: '15m', when: age(warningSince).unless(isShortLoop) }],
      since: warningSince,
      says: when(
        { topic: 'tools' },
        text`One session's tools have kept failing for ${value('seconds')}, by the logger ${label('logger')}. Each try costs tokens.`,
        text`The logger ${label('logger')} has kept logging warnings or errors for ${value('seconds')}.`,
      ),
      next: text`Read them with ${command`grep -F ${label('logger')} ${HOME}/logs/errors.log | tail`}.`,
      runbook: [
        `One logger has warned for ${STREAK_SECONDS / MINUTE} minutes with no gap over ${GAP_SECONDS / MINUTE}, and it ends after ${QUIET_SECONDS / MINUTE} minutes with none. [Known chatter](collectors/answers.md#what-only-the-logs-show) is left out. If the lines are harmless, accept that logger alone, with \`--label logger=NAME\`.`,
      ],
      followsFrom: [
        { alerts: ['HermesGatewayDown', 'HermesGatewayUnresponsive', 'HermesGatewayHostDown', 'HermesGatewayStopped'] },
        { alerts: ['HermesGatewayRestartLoop', 'HermesConfigInvalid'] },
        { alerts: ['HermesGatewayDeaf', 'HermesGatewayPlatformDown'], labels: about('platform', 'gateway') },
        {
          alerts: ['HermesMessagesUnanswered', 'HermesTurnStuck', 'HermesFallbackInUse'],
          labels: about('model', 'gateway'),
        },
        { alerts: ['HermesMessagesUnsaved', ...STORE_FAULTS], labels: about('store', 'model', 'gateway', 'cron') },
        { alerts: ['HermesSearchIndexMalformed', 'HermesSearchIndexStale'], labels: about('store') },
        { alerts: ['HermesCronJobFailed', 'HermesCronRunsFailing'], labels: about('cron', 'model') },
        {
          alerts: [
            'HermesCronTickerFailing',
            'HermesCronScriptFailed',
            'HermesCronDeliveryFailed',
            'HermesCronSkillMissing',
            'HermesCronScheduleBroken',
          ],
          labels: about('cron'),
        },
        { alerts: ['HermesMcpServerGone'], labels: about('mcp') },
      ],
    },
  ],
};
