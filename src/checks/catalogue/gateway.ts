import { HEARTBEAT_STALE_SECONDS } from '../../hermes/gateway/record.js';
import { DAY } from '../../system/time.js';
import {
  age,
  command,
  current,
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
} from './language/define.js';
import { GATEWAY_LOG, RESTART, RESTART_HOST, START } from './steps.js';

const recent = threshold(
  'gateway-recent',
  'seconds',
  DAY,
  'A gateway that was dead for longer when first seen only warns, and one stopped for longer is only a note.',
);
const manyDeaths = threshold('gateway-deaths', 'count', 3, 'A gateway that dies this often in a day warns.');
const muchMemory = threshold('gateway-memory', 'ratio', 0.5, "A gateway that holds more of its host's memory warns.");
const manyDescriptors = threshold(
  'gateway-descriptors',
  'ratio',
  0.8,
  'A gateway that has used more of its descriptors warns.',
);
const memory = current('gateway_memory_bytes');
const descriptors = current('gateway_descriptors');
const descriptorLimit = current('gateway_descriptor_limit');
const manyStarts = threshold('gateway-starts', 'count', 5, 'A gateway that starts more often in an hour warns.');

const PROFILE = ['root', 'profile'];

export const gatewayUp = current('gateway_up');
/** A gateway that serves several profiles has its alerts raised once, on its host. */
const servedBy = current('gateway_served_by');

const isDown = gatewayUp.is(0);
const isStuck = current('gateway_responsive').is(0);
const wasUp = peak(current('gateway_up'), '1d').is(1);
const lastAlive = current('gateway_last_alive_timestamp_seconds');
/** A gateway that was dead long before anyone looked is most likely one that nobody needs. */
const wasNeeded = wasUp.or(age(lastAlive).below(recent)).or(raised('HermesGatewayDown', PROFILE, { severity: 'page' }));

const stoppedAt = current('gateway_stop_timestamp_seconds');
const isLongStopped = age(stoppedAt).atLeast(recent);
const isStopped = current('gateway_stopped').is(1).unless(servedBy).excusedBy(current('gateway_idle_exit'));
const heartbeat = current('gateway_heartbeat_timestamp_seconds');
const heartbeatAge = figure(age(heartbeat), 'seconds');
const served = current('gateway_served_profiles');
const andServed = when(served, text` Other profiles that depend on it: ${figure(served, 'count')}.`);

const JOBS_WAIT = ['HermesCronJobOverdue'];
const ALL_STOPS = [
  'HermesCronTickerStale',
  'HermesGatewayDeaf',
  'HermesGatewayPlatformDown',
  'HermesGatewayDraining',
  'HermesGatewayAdapterMissing',
  'HermesMessagesUnanswered',
  'HermesTurnStuck',
  'HermesMcpServerGone',
  ...JOBS_WAIT,
];
const ofItsProfiles = { alerts: ['HermesGatewayHostDown'], same: ['root'] };

export const gateway: Area = {
  name: 'gateway',
  title: 'Gateways',
  file: 'agent',
  checks: [
    {
      alert: 'HermesGatewayDown',
      waitsForGateway: true,
      summary: 'A gateway has died.',
      silences: 'warning',
      levels: [
        {
          severity: 'page',
          hold: '1m',
          when: isDown.and(wasNeeded).unless(servedBy),
        },
        {
          severity: 'warning',
          hold: '10m',
          when: isDown.unless(wasNeeded).unless(servedBy),
          summary: 'A gateway is dead, and had long been so when it was first seen.',
        },
      ],
      since: lastAlive,
      says: text`The gateway is dead, so nobody can reach this agent and no job runs.${andServed}`,
      next: text`Read ${GATEWAY_LOG}, then run ${RESTART}.`,
      runbook: [
        'Confirm with `hermes gateway status`. A restart that never came back, and a stop after a fatal error, count as deaths. If Hermes says that it is up, the exporter probably [cannot see its process](collectors/gateway.md#in-a-container).',
        'To stop a gateway on purpose, use `hermes gateway stop`. `systemctl stop` and `docker stop` leave the same traces as a death, and page as one.',
        'A multiplexer is reported once, for the profile that launched it. Restart it there: Hermes refuses to start a gateway for a profile that it serves.',
      ],
      explains: [{ alerts: ['HermesGatewayUnresponsive', ...ALL_STOPS] }, ofItsProfiles],
    },
    {
      alert: 'HermesGatewayUnresponsive',
      waitsForGateway: true,
      summary: "A gateway's process is alive, but it has stopped working.",
      silences: 'page',
      levels: [{ severity: 'page', hold: '1m', when: isStuck.unless(servedBy) }],
      since: heartbeat,
      says: text`The gateway's process is alive, but its heartbeat has been silent for ${heartbeatAge}.${andServed}`,
      next: text`Read ${GATEWAY_LOG}, then run ${RESTART}.`,
      runbook: [
        `The gateway's event loop rewrites \`state/gateway.heartbeat\` every 30 s, and has not for over ${HEARTBEAT_STALE_SECONDS} s. A stuck loop answers no message, although \`hermes gateway status\` and the service manager still say that it runs.`,
        'If the restart hangs too, end the pid in `gateway.pid` with `kill -9`. A full disk also stops the heartbeat, and is told as [that](#hermesdisknearlyfull) instead.',
      ],
      explains: [{ alerts: ALL_STOPS }, ofItsProfiles],
    },
    {
      alert: 'HermesGatewayHostDown',
      summary: "A profile is served by another profile's gateway, which is dead or stuck.",
      levels: [{ severity: 'info', hold: '5m', when: servedBy.and(isDown.or(isStuck)) }],
      says: text`It is served by the gateway of ${label('host_profile')}, which is dead or stuck.`,
      next: text`This profile has no gateway of its own, so run ${RESTART_HOST}.`,
      runbook: ['The page is raised once, for the hosting profile. This only shows which profiles are affected.'],
      explains: [{ alerts: ALL_STOPS }],
    },
    {
      alert: 'HermesGatewayProfileUnserved',
      summary: 'A gateway has set a profile aside, so nobody serves it.',
      silences: 'page',
      levels: [{ severity: 'page', hold: '5m', when: current('gateway_profile_unserved').is(1) }],
      says: text`The gateway of ${label('host_profile')} could not take this profile on, so nobody can reach it and no job runs.`,
      next: text`Find the cause with ${command`${HERMES} doctor`}. Once that passes, run ${RESTART_HOST}.`,
      runbook: [
        "The reason is under `parked_profiles` in the host's `gateway_state.json`. Most often the gateway could not open the profile's store. It tries again only when it starts.",
      ],
      explains: [{ alerts: JOBS_WAIT }],
    },
    {
      alert: 'HermesGatewayStopped',
      waitsForGateway: true,
      summary: 'A gateway was stopped cleanly, and has not been started again.',
      levels: [
        { severity: 'warning', hold: '30m', when: isStopped.and(wasUp).unless(isLongStopped) },
        {
          severity: 'info',
          hold: '5m',
          when: isStopped.and(isLongStopped).and(wasUp.or(raised('HermesGatewayStopped', PROFILE))),
          summary: 'A gateway has been left stopped.',
          says: text`The gateway has been stopped or parked since ${figure(stoppedAt, 'date')}.${andServed}`,
        },
      ],
      since: stoppedAt,
      says: text`The gateway was up, and has been stopped or parked.${andServed}`,
      next: text`Unless that was meant, run ${START}.`,
      runbook: [
        'Confirm with `hermes gateway status`. A gateway that was never seen up raises nothing, nor does one that a client started and that ended when idle.',
      ],
      explains: [{ alerts: JOBS_WAIT }],
    },
    {
      alert: 'HermesGatewayStoreUnavailable',
      summary: 'A gateway cannot open its store, so transcripts are being lost.',
      levels: [{ severity: 'page', hold: '5m', when: current('gateway_session_store_up').is(0) }],
      says: text`The gateway runs, but cannot open its session store. Transcripts are being lost.${andServed}`,
      next: text`Find the cause in ${GATEWAY_LOG} and ${command`${HERMES} doctor`}. Once that passes, run ${RESTART}.`,
      runbook: [
        "Look for a full disk, a damaged `state.db`, or store files that belong to another user. A multiplexer reports on all its profiles' stores at once, so the fault may be in any of them.",
      ],
    },
    {
      alert: 'HermesGatewayRestartLoop',
      summary: 'A gateway keeps restarting.',
      measure: ['Starts in the last hour', 'count'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: metric('gateway_recent_starts').above(manyStarts).excusedBy(current('gateway_idle_exit')),
        },
      ],
      worsens: {},
      says: text`The gateway was started ${value('count')} times in the last hour.`,
      next: text`Read why it ends in ${GATEWAY_LOG} and ${command`tail ${HOME}/logs/gateway-exit-diag.log`}.`,
      runbook: [
        "It may be up at each sample, and still drop every conversation. Common causes are two service managers that replace each other's gateway, too little memory, and a session that crashes it on resume. Restarts by hand count too, and the alert ends an hour after them.",
      ],
      explains: [{ alerts: ['HermesGatewayKeepsDying'] }],
    },
    {
      alert: 'HermesGatewayKeepsDying',
      summary: 'A gateway dies several times a day.',
      measure: ['Deaths in the last day', 'count'],
      levels: [{ severity: 'warning', hold: '5m', when: metric('gateway_hard_deaths').atLeast(manyDeaths) }],
      isEvent: true,
      worsens: {},
      says: text`The gateway has died without a clean exit ${value('count')} times in the last day.`,
      next: text`Look for suspected_oom in ${command`tail ${HOME}/logs/gateway-exit-diag.log`}, and for a kill in ${command`journalctl -k -g oom`}.`,
      runbook: [
        "Its service starts it again each time, so it looks up, and each death drops the turns under way. The usual cause is the kernel's or a container's limit on memory. Restarts by hand do not count.",
      ],
    },
    {
      alert: 'HermesGatewayMemoryHigh',
      summary: "A gateway holds much of its host's memory.",
      measure: ['Its share', 'ratio'],
      levels: [
        { severity: 'warning', hold: '15m', when: memory.over(current('gateway_host_memory_bytes')).above(muchMemory) },
      ],
      says: text`The gateway holds ${figure(memory, 'bytes')}, which is ${value('ratio')} of its host's memory.`,
      next: text`Before the kernel kills it, run ${RESTART} at a quiet time.`,
      runbook: [
        "That is most likely a leak. The figure is from the gateway's heartbeat, on Linux only. It leaves out child processes, and knows nothing of a container's limit.",
      ],
    },
    {
      alert: 'HermesGatewayDescriptorsHigh',
      summary: 'A gateway is running out of file descriptors.',
      measure: ['In use', 'ratio'],
      levels: [{ severity: 'warning', hold: '5m', when: descriptors.over(descriptorLimit).above(manyDescriptors) }],
      worsens: { limit: 1 },
      says: text`The gateway has ${figure(descriptors, 'count')} files open, of the ${figure(descriptorLimit, 'count')} that it may.`,
      next: text`Run ${RESTART}.`,
      runbook: [
        'At the limit it can open no connection and no store. `lsof -p` with the pid in `gateway.pid` shows what leaks.',
      ],
    },
    {
      alert: 'HermesGatewayRestartPending',
      summary: 'A gateway still runs the code from before an update.',
      levels: [{ severity: 'warning', hold: '15m', when: current('gateway_restart_pending').is(1) }],
      says: 'A restart is pending: the gateway runs other code than is now installed.',
      next: text`Run ${RESTART}.`,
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
      runbook: [
        'Pids mean nothing across containers. To hide this, run `hermes-fleet-exporter accept HermesGatewayUnverified`.',
      ],
    },
  ],
};
