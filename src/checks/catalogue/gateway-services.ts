import { action, advice, command, current, figure, HOME, label, metric, text, type Area } from './language/define.js';

const unit = label('unit');
const onLaunchd = { where: 'it is a launchd job', when: { manager: 'launchd' } };
const onSystem = { where: 'it is a system unit', when: { manager: 'systemd_system' } };

export const gatewayServices: Area = {
  name: 'services',
  title: 'Gateway services',
  file: 'agent',
  checks: [
    {
      alert: 'HermesGatewayServiceLooping',
      summary: "A gateway's service restarts for ever.",
      levels: [{ severity: 'warning', hold: '10m', when: metric('gateway_service_looping').is(1) }],
      says: text`The service ${unit} keeps restarting: ${figure(current('gateway_service_restarts'), 'count')} times so far.`,
      next: advice(
        [
          { ...onLaunchd, then: text`Read why it ends in ${command`tail ${HOME}/logs/gateway.error.log`}.` },
          { ...onSystem, then: text`Read why it ends in ${command`sudo journalctl -n 50 -u ${unit}`}.` },
        ],
        text`Read why it ends in ${command`journalctl --user -n 50 -u ${unit}`}.`,
      ),
      runbook: [
        "Hermes's units set no limit on starts, so a loop never ends as `failed`. If the gateway is up all the same, the service is a second one for this profile, or for a profile that a multiplexer serves, and Hermes refuses each start: remove it with `hermes gateway uninstall`.",
      ],
      explains: [{ alerts: ['HermesGatewayRestartLoop'] }],
    },
    {
      alert: 'HermesServiceOrphaned',
      summary: 'A gateway service belongs to a profile that is gone.',
      levels: [{ severity: 'warning', hold: '10m', when: metric('orphaned_service_info') }],
      says: text`The service ${unit} runs the gateway of a profile that is gone.`,
      next: advice(
        [
          {
            ...onLaunchd,
            then: text`Run ${action`launchctl remove ${unit}`}, and delete its file from ~/Library/LaunchAgents.`,
          },
          {
            ...onSystem,
            then: text`Run ${action`sudo systemctl disable --now ${unit}`}, and delete its file from /etc/systemd/system.`,
          },
        ],
        text`Run ${action`systemctl --user disable --now ${unit}`}, and delete its file from ~/.config/systemd/user.`,
      ),
      runbook: [
        "The profile was deleted or renamed, and its service was left behind. Each start fails, or makes the profile's folder again.",
      ],
    },
  ],
};
