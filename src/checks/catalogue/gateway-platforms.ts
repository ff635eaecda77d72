import { GATEWAY, GATEWAY_LOG, gatewayIsNew, RESTART } from './steps.js';
import {
  action,
  age,
  command,
  current,
  earlier,
  figure,
  HERMES,
  HOME,
  label,
  metric,
  peak,
  raised,
  text,
  threshold,
  value,
  when,
  type Area,
  type Expression,
  type Level,
} from './language/define.js';
import type { Severity } from './language/check.js';
import { SUBJECT, type Duration } from './language/expression.js';
import { DAY, MINUTE } from '../../system/time.js';

const retries = threshold(
  'platforms-retrying',
  'seconds',
  10 * MINUTE,
  'A gateway pages when its state file has had every chat platform down for longer.',
);
const recent = threshold('reply-failed-within', 'seconds', DAY, 'An undelivered reply warns for this long.');

const chat = (state: string): Expression => current('gateway_chat_platforms', { state }).maxWithout('state');
const connected = current('gateway_chat_platforms', { state: 'connected' });
const deafSince = current('gateway_deaf_timestamp_seconds');
/** Each retry renews Hermes's own date, so the series' past counts too. One that is younger than the window has none. */
const isLongDown = peak(connected, '10m')
  .is(0)
  .and(earlier(connected, '10m'))
  .maxWithout('state')
  .or(age(deafSince).above(retries));

const undelivered = current('gateway_deliveries', { state: ['failed', 'abandoned'] }).sumWithout('state');

const mend = text`Read the error in ${command`${GATEWAY} gateway status`}. Once the token or the network is back, run ${RESTART}.`;

const failingSince = current('platform_failing_timestamp_seconds').maxWithout('failure');
const isDeaf = chat('connected').is(0).and(chat('retrying').is(0).or(isLongDown));
const isDown = current('gateway_platform_up').is(0);
/** With no gateway to report the platform, the question is moot. */
const isFailing = failingSince.plus(current('gateway_platform_up').times(0));
const hasConflict = current('platform_failing_timestamp_seconds', { failure: 'conflict' });
const readErrors = text`Read the error in ${command`tail ${HOME}/logs/errors.log`}`;

/** For a platform that only the log shows to be down. */
function byLog(severity: Severity, hold: Duration, holds: Expression, summary: string, more = ''): Level {
  return {
    severity,
    hold,
    labels: { cause: 'log' },
    when: holds,
    since: failingSince,
    unsureWhile: gatewayIsNew,
    summary,
    says: text`${label('platform')} has kept failing since ${figure(failingSince, 'date')}, and has received nothing.${when(hasConflict, ' Another process uses the same token.')}${more}`,
    next: when(
      hasConflict,
      text`Stop the other process that uses this token. Look for a second gateway with ${command`pgrep -af 'gateway run'`}, and on your other hosts.`,
      text`${readErrors}. If it goes on once the token or the network is back, run ${RESTART}.`,
    ),
  };
}
const BY_LOG =
  'Most adapters retry for ever, and go on saying `connected`. So [the log](collectors/answers.md#what-only-the-logs-show) counts too, with `cause="log"`. That ends with the next message from the platform, or 10 minutes after its last warning.';

const refusing = threshold(
  'refusing-warns',
  'seconds',
  15 * MINUTE,
  'A gateway that drains, or lacks an adapter, for longer warns.',
);
const longRefusing = threshold(
  'refusing-pages',
  'seconds',
  40 * MINUTE,
  'A gateway that drains, or lacks an adapter, for longer pages.',
);
const drainingSince = current('gateway_drain_timestamp_seconds');
const missingSince = current('adapter_missing_timestamp_seconds');

/** A restart begins the count anew, so what is still wrong afterwards stays at its level. */
function warnsThenPages(alert: string, seconds: Expression): Level[] {
  const isStill = (severity: string): Expression => seconds.and(raised(alert, [...seconds.shape.keys()], { severity }));
  const pages = seconds.above(longRefusing).or(isStill('page'));
  return [
    { severity: 'page', hold: '1m', when: pages },
    { severity: 'warning', hold: '1m', when: seconds.above(refusing).or(isStill('warning')).unless(pages) },
  ];
}

export const gatewayPlatforms: Area = {
  name: 'platforms',
  title: 'Chat platforms',
  file: 'agent',
  checks: [
    {
      alert: 'HermesGatewayDeaf',
      waitsForGateway: true,
      summary: 'A gateway is up, but none of its chat platforms is connected.',
      silences: 'page',
      levels: [
        {
          severity: 'page',
          hold: '5m',
          when: isDeaf,
        },
        byLog(
          'page',
          '5m',
          isFailing
            .topWithout('platform')
            .and(current('platforms_all_failing').plus(connected.times(0)))
            .unless(isDeaf),
          'A gateway says that it is connected, but its chat platforms keep failing.',
          ' No other chat platform works, so nobody can reach this agent.',
        ),
      ],
      since: deafSince,
      says: 'The gateway is up, but no chat platform is connected, so nobody can reach this agent.',
      next: mend,
      runbook: [
        'Either every chat platform is `fatal` or needs attention, or all have been down for 15 minutes. `api_server`, `webhook` and `msgraph_webhook` are not chat platforms.',
        "`hermes gateway status` shows each platform's error. The usual causes are a revoked token, a second gateway with the same token, and a lost network.",
        BY_LOG,
      ],
      explains: [{ alerts: ['HermesGatewayPlatformDown'], same: SUBJECT }],
    },
    {
      alert: 'HermesGatewayDraining',
      summary: 'A gateway is draining, and turns every new message away.',
      measure: ['Time so far', 'seconds'],
      silences: 'warning',
      levels: warnsThenPages('HermesGatewayDraining', age(drainingSince)),
      since: drainingSince,
      says: text`The gateway has been draining for ${value('seconds')}, and turns every new message away.`,
      next: text`Unless that is meant, run ${action`rm -f ${HOME}/.drain_request.json`}. If it goes on draining, run ${RESTART}.`,
      runbook: [
        'Its platforms stay connected and its heartbeat fresh. The cause is a drain request that nobody took back, or a restart that waits for a turn which never ends.',
      ],
    },
    {
      alert: 'HermesGatewayAdapterMissing',
      summary: 'A gateway has no adapter for a platform that is enabled.',
      measure: ['Time so far', 'seconds'],
      silences: 'page',
      levels: warnsThenPages(
        'HermesGatewayAdapterMissing',
        age(missingSince).and(current('gateway_up').is(1)).unless(current('gateway_platform_up').is(1)),
      ),
      since: missingSince,
      unsureWhile: gatewayIsNew,
      says: text`The gateway started with no adapter for ${label('platform')}, so nobody can reach the agent there.`,
      next: text`See what it lacks with ${command`grep -i adapter ${HOME}/logs/errors.log`} and ${command`${HERMES} doctor`}. Once that is installed, run ${RESTART}.`,
      runbook: [
        "The gateway says that it runs, and lists no such platform. The usual cause is an update that removed the platform's Python package. If you no longer use the platform, remove it with `hermes gateway setup`.",
      ],
      explains: [{ alerts: ['HermesGatewayPlatformDown'] }],
    },
    {
      alert: 'HermesGatewayPlatformDown',
      waitsForGateway: true,
      summary: 'A platform of a live gateway is not connected.',
      levels: [
        { severity: 'warning', hold: '10m', when: isDown },
        byLog('warning', '10m', isFailing.unless(isDown), 'A platform says that it is connected, but keeps failing.'),
      ],
      since: current('gateway_platform_down_timestamp_seconds'),
      says: text`The gateway is up, but ${label('platform')} is not connected.`,
      next: mend,
      runbook: [
        '`hermes gateway status` shows the error. Hermes retries after a network fault, and gives up on a `fatal` one such as a bad token. If you no longer use the platform, remove it with `hermes gateway setup` and restart the gateway.',
        BY_LOG,
      ],
    },
    {
      alert: 'HermesGatewayDeliveryFailed',
      summary: 'A reply did not reach its chat.',
      measure: ['Time since', 'seconds'],
      levels: [
        {
          severity: 'warning',
          hold: '10m',
          // A retry that succeeds takes the timestamp away.
          when: age(metric('gateway_delivery_failure_timestamp_seconds')).below(recent).and(undelivered.above(0)),
        },
      ],
      isEvent: true,
      worsens: { by: undelivered },
      says: text`A reply did not reach its chat, and was marked so ${value('seconds')} ago. Undelivered replies in the ledger: ${figure(undelivered, 'count')}.`,
      next: text`Read the error in ${GATEWAY_LOG}, and check that the bot is still in the chat.`,
      runbook: [
        "The agent answered, and the person saw nothing. Hermes tries a `failed` reply again, at the latest when the gateway next starts, and marks it `abandoned` after 3 attempts or a day. A multiplexer keeps the replies of all its profiles in its host's ledger.",
      ],
    },
  ],
};
