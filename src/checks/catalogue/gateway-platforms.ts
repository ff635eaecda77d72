import { DAY } from '../../system/time.js';
import { action, age, current, figure, HERMES, label, labelOf, metric, overTime } from '../define.js';
import { text, threshold, value, when, type Area, type Expression } from '../define.js';
import { bridged, gatewayLog } from './gateway.js';

const recent = threshold('reply-failed-within', 'seconds', DAY, 'For how long an undelivered reply is reported.');

const chat = (state: string): Expression => bridged('gateway_chat_platforms', { state }).maxWithout('state');
const connected = current('gateway_chat_platforms', { state: 'connected' });
/** With the hold of 5 minutes, that makes 15. A series that is younger than the window has not been down for all of it. */
const downFor10Minutes = overTime('max_over_time', connected, '10m')
  .is(0)
  .and(overTime('last_over_time', connected, '10m', '10m'))
  .maxWithout('state');

const undelivered = current('gateway_deliveries', { state: ['failed', 'abandoned'] }).sumWithout('state');

/** A served profile has no gateway log of its own, and Hermes refuses to restart a gateway for it. */
const servedBy = current('gateway_served_by');
const mend = when(
  servedBy,
  text`Read the error in the gateway log of ${labelOf(servedBy, 'host_profile')}, which serves this profile. Put that right, and restart that gateway.`,
  text`Read the error in ${gatewayLog}, put that right, and run ${action`${HERMES} gateway restart`}.`,
);

export const gatewayPlatforms: Area = {
  name: 'platforms',
  title: 'Chat platforms',
  file: 'agent',
  checks: [
    {
      alert: 'HermesGatewayDeaf',
      summary: 'A gateway is up, but none of its chat platforms is connected.',
      levels: [
        {
          severity: 'page',
          hold: '5m',
          when: chat('connected').is(0).and(chat('retrying').is(0).or(downFor10Minutes)),
        },
      ],
      says: 'The gateway is up, but no chat platform is connected, so nobody can reach this agent.',
      next: mend,
      runbook: [
        'Either every chat platform is `fatal` or needs attention, or all have been down for 15 minutes. A report has no history, and sees only the first case. `api_server`, `webhook` and `msgraph_webhook` are not chat platforms.',
        "`hermes gateway status` shows each platform's error. The usual causes are a revoked token, a second gateway with the same token, and a lost network.",
      ],
      explains: [{ alerts: ['HermesGatewayPlatformDown'] }],
    },
    {
      alert: 'HermesGatewayPlatformDown',
      summary: 'A platform of a live gateway is not connected.',
      levels: [{ severity: 'warning', hold: '10m', when: bridged('gateway_platform_up').is(0) }],
      says: text`The gateway is up, but ${label('platform')} is not connected.`,
      next: mend,
      runbook: [
        '`hermes gateway status` shows the error. Hermes retries after a network fault, and gives up on a `fatal` one such as a bad token. If you no longer use the platform, remove it with `hermes gateway setup` and restart the gateway.',
      ],
    },
    {
      alert: 'HermesGatewayDeliveryFailed',
      summary: 'A reply did not reach its chat.',
      levels: [
        {
          severity: 'warning',
          hold: '10m',
          // A retry that succeeds takes the timestamp away.
          when: age(metric('gateway_delivery_failure_timestamp_seconds')).below(recent).and(undelivered.above(0)),
        },
      ],
      says: text`A reply did not reach its chat, and was marked so ${value('seconds')} ago. Undelivered replies in the ledger: ${figure(undelivered, 'count')}.`,
      next: text`Read the error in ${gatewayLog}, and check that the bot is still in the chat.`,
      runbook: [
        "The agent answered, and the person saw nothing. Hermes tries a `failed` reply again, at the latest when the gateway next starts, and marks it `abandoned` after 3 attempts or a day. A multiplexer keeps the replies of all its profiles in its host's ledger.",
      ],
    },
  ],
};
