import type { MetricName } from '../../collectors/index.js';
import { HEARTBEAT_STALE_SECONDS } from '../../hermes/gateway/record.js';
import { action, age, command, current, figure, HERMES, HOME, label, metric, overTime } from '../define.js';
import { text, threshold, value, when, type Area, type Expression, type Matchers } from '../define.js';

const manyStarts = threshold('gateway-starts', 'count', 5, 'More starts in an hour are a restart loop.');

const isSampled = { collector: 'gateway' };

/** A gateway's series also vanish when it is stopped on purpose, so only a gap in sampling is bridged. */
export function bridged(name: MetricName, matchers: Matchers = {}): Expression {
  return current(name, matchers).or(metric(name, matchers).unless(current('collector_success', isSampled).is(1)));
}

export const gatewayUp = bridged('gateway_up').recorded(
  'profile:hermes_fleet_gateway_up:bridged',
  'gateway_up also vanishes when a gateway is stopped on purpose, so only a gap in sampling is bridged.',
);
const servedBy = bridged('gateway_served_by').recorded(
  'profile:hermes_fleet_gateway_served_by:bridged',
  "Profiles that another profile's gateway serves. That gateway's alerts are raised once, on its host.",
);

const up = current('gateway_up');
const isDown = gatewayUp.is(0);
const isStuck = bridged('gateway_responsive').is(0);
/** One sample cannot tell a gateway that has just died, which pages, from one long dead. */
const wasUp = overTime('max_over_time', up, '1d').is(1);
const heartbeatAge = figure(age(current('gateway_heartbeat_timestamp_seconds')), 'seconds');
const served = current('gateway_served_profiles');
const andServed = when(served, text` Other profiles that depend on it: ${figure(served, 'count')}.`);

export const gatewayLog = command`tail ${HOME}/logs/gateway.log`;
const restart = action`${HERMES} gateway restart`;
const JOBS_WAIT = ['HermesCronJobOverdue'];
const TICKER_STOPS = ['HermesCronTickerStale', ...JOBS_WAIT];
const ofItsProfiles = { alerts: ['HermesGatewayHostDown'], same: ['root'] };

export const gateway: Area = {
  name: 'gateway',
  title: 'Gateways',
  file: 'agent',
  checks: [
    {
      alert: 'HermesGatewayDown',
      summary: 'A gateway has died.',
      levels: [
        {
          severity: 'page',
          hold: '10m',
          when: isDown.and(wasUp).unless(servedBy),
          says: text`No live gateway serves this profile, and one did within the last day.${andServed}`,
        },
        {
          severity: 'warning',
          hold: '10m',
          when: isDown.unless(wasUp).unless(servedBy),
          summary: 'A gateway is dead, and was not seen up in the last day.',
        },
      ],
      says: text`The gateway is dead, whatever its state file says.${andServed}`,
      next: text`Read ${gatewayLog}, then run ${restart}.`,
      runbook: [
        'Confirm with `hermes gateway status`. A restart that never came back, and a stop after a fatal error, count as deaths. If Hermes says that it is up, the exporter probably [cannot see its process](collectors/gateway.md#in-a-container).',
        'To stop a gateway on purpose, use `hermes gateway stop`. `systemctl stop` and `docker stop` leave the same traces as a death, and page as one.',
        'A multiplexer is reported once, for the profile that launched it. Restart it there: Hermes refuses to start a gateway for a profile that it serves.',
      ],
      explains: [{ alerts: JOBS_WAIT }, ofItsProfiles],
    },
    {
      alert: 'HermesGatewayUnresponsive',
      summary: "A gateway's process is alive, but it has stopped working.",
      levels: [{ severity: 'page', hold: '5m', when: isStuck.unless(servedBy) }],
      says: text`The gateway's process is alive, but its heartbeat has been silent for ${heartbeatAge}.${andServed}`,
      next: text`Read ${gatewayLog}, then run ${restart}.`,
      runbook: [
        `The gateway's event loop rewrites \`state/gateway.heartbeat\` every 30 s, and has not for over ${HEARTBEAT_STALE_SECONDS} s. A stuck loop answers no message, although \`hermes gateway status\` and the service manager still say that it runs.`,
        'If the restart hangs too, end the pid in `gateway.pid` with `kill -9`. A full disk also stops the heartbeat.',
      ],
      explains: [{ alerts: TICKER_STOPS }, ofItsProfiles],
    },
    {
      alert: 'HermesGatewayHostDown',
      summary: "A profile is served by another profile's gateway, which is dead or stuck.",
      levels: [{ severity: 'info', hold: '5m', when: servedBy.and(isDown.or(isStuck)) }],
      says: text`It is served by the gateway of ${label('host_profile')}, which is dead or stuck.`,
      next: text`Restart the gateway of ${label('host_profile')}; this profile has none of its own.`,
      runbook: ['The page is raised once, for the hosting profile. This only shows which profiles are affected.'],
      explains: [{ alerts: TICKER_STOPS }],
    },
    {
      alert: 'HermesGatewayStopped',
      summary: 'A gateway was stopped cleanly, and has not been started again.',
      levels: [
        {
          severity: 'warning',
          hold: '30m',
          when: wasUp.and(metric('collector_success', isSampled).is(1)).unless(up).unless(servedBy),
        },
      ],
      says: text`The gateway was up within the last day, and is stopped or parked.${andServed}`,
      next: text`Unless that was meant, run ${action`${HERMES} gateway start`}.`,
      runbook: ['Confirm with `hermes gateway status`. The alert ends by itself after a day.'],
      explains: [{ alerts: JOBS_WAIT }],
    },
    {
      alert: 'HermesGatewayStoreUnavailable',
      summary: 'A gateway cannot open its store, so transcripts are being lost.',
      levels: [{ severity: 'page', hold: '5m', when: bridged('gateway_session_store_up').is(0) }],
      says: text`The gateway runs, but cannot open its session store. Transcripts are being lost.${andServed}`,
      next: text`Find the cause in ${gatewayLog} and ${command`${HERMES} doctor`}, put that right, and run ${restart}.`,
      runbook: [
        "Look for a full disk, a damaged `state.db`, or store files that belong to another user. A multiplexer reports on all its profiles' stores at once, so the fault may be in any of them.",
      ],
    },
    {
      alert: 'HermesGatewayRestartLoop',
      summary: 'A gateway keeps restarting.',
      levels: [{ severity: 'warning', hold: '5m', when: metric('gateway_recent_starts').above(manyStarts) }],
      says: text`The gateway was started ${value('count')} times in the last hour.`,
      next: text`Read why it ends in ${gatewayLog} and ${command`tail ${HOME}/logs/gateway-exit-diag.log`}.`,
      runbook: [
        "It may be up at each sample, and still drop every conversation. Common causes are two service managers that replace each other's gateway, too little memory, and a session that crashes it on resume. Restarts by hand count too, and the alert ends an hour after them.",
      ],
    },
    {
      alert: 'HermesGatewayRestartPending',
      summary: 'A gateway still runs the code from before an update.',
      levels: [{ severity: 'warning', hold: '15m', when: bridged('gateway_restart_pending').is(1) }],
      says: 'A restart is pending: the gateway runs other code than is now installed.',
      next: text`Run ${restart}.`,
      runbook: [
        'Until then it mixes the old modules that it has loaded with new ones from disk, which can fail in the middle of a turn. If the alert outlasts a restart, the gateway runs from another install: name that one with `--hermes.install-dir`.',
      ],
    },
    {
      alert: 'HermesGatewayUnverified',
      summary: 'Only its heartbeat shows that a gateway is up.',
      levels: [{ severity: 'info', hold: '5m', when: current('gateway_process_visible').is(0) }],
      says: text`The gateway counts as up by a heartbeat ${heartbeatAge} old. Its process is in a container, or has only just died.`,
      next: `Nothing, if it is in a container. A dead gateway shows as down ${HEARTBEAT_STALE_SECONDS} s after its last heartbeat.`,
      runbook: ['Pids mean nothing across containers. To hide this, [accept](policy.md) the alert.'],
    },
  ],
};
