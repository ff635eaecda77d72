import { command, current, HERMES, HOME, metric, overTime, text, type Area } from '../define.js';

const up = current('gateway_up');
const isSampled = { collector: 'gateway' };

export const gatewayUp = up
  .or(metric('gateway_up').unless(current('collector_success', isSampled).is(1)))
  .recorded(
    'profile:hermes_fleet_gateway_up:bridged',
    'gateway_up also vanishes when a gateway is stopped on purpose, so only a gap in sampling is bridged.',
  );

/** One sample cannot tell a gateway that has just died, which pages, from one long dead. */
const wasUp = overTime('max_over_time', up, '1d').is(1);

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
          when: gatewayUp.is(0).and(wasUp),
          says: 'No live gateway serves this profile, and one did within the last day.',
        },
        {
          severity: 'warning',
          hold: '10m',
          when: gatewayUp.is(0).unless(wasUp),
          summary: 'A gateway is dead, and was not seen up in the last day.',
        },
      ],
      says: 'The gateway is dead, whatever its state file says.',
      next: text`Read ${command`tail ${HOME}/logs/gateway.log`}, then run ${command`${HERMES} gateway restart`}.`,
      runbook: [
        'Confirm with `hermes gateway status`. If Hermes says that it is up, the exporter probably [cannot see its process](deploying.md#docker).',
        'To stop a gateway on purpose, use `hermes gateway stop`. `systemctl stop` and `docker stop` leave the same traces as a death, and page as one.',
      ],
      explains: [{ alerts: ['HermesCronJobOverdue'] }],
    },
    {
      alert: 'HermesGatewayStopped',
      summary: 'A gateway was stopped cleanly, and has not been started again.',
      levels: [
        { severity: 'warning', hold: '30m', when: wasUp.and(metric('collector_success', isSampled).is(1)).unless(up) },
      ],
      says: 'The gateway was up within the last day, and is stopped or parked.',
      next: text`Unless that was meant, run ${command`${HERMES} gateway start`}.`,
      runbook: ['Confirm with `hermes gateway status`. The alert ends by itself after a day.'],
      explains: [{ alerts: ['HermesCronJobOverdue'] }],
    },
  ],
};
