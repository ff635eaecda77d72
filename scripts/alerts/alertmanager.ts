import { CHECKS } from '../../src/checks/catalogue/index.js';
import type { Check } from '../../src/checks/catalogue/language/check.js';
import { INHIBITIONS, type Inhibition } from '../../src/checks/catalogue/explanations.js';
import type { Matchers } from '../../src/checks/catalogue/language/expression.js';
import { printMatchers } from './matchers.js';

function list(key: string, items: string[]): string {
  const line = `${key}: [${items.join(', ')}]`;
  return line.length <= 116 ? line : `${key}:${items.map((item) => `\n      - ${item}`).join('')}`;
}

function alertMatchers(checks: Check[]): string[] {
  const isMost = checks.length > CHECKS.length / 2;
  const names = (isMost ? CHECKS.filter((check) => !checks.includes(check)) : checks).map(({ alert }) => alert);
  const wanted = names.length === 1 ? names.join() : names;
  const matchers: Matchers = { alertname: isMost ? { not: wanted } : wanted };
  return [...(isMost ? ['alertname=~"Hermes.+"'] : []), ...printMatchers(matchers)];
}

function inhibitRule({ source, when, targets, labels, same }: Inhibition): string {
  return `  - ${list('source_matchers', [...alertMatchers([source]), ...printMatchers(when)])}
    ${list('target_matchers', [...alertMatchers(targets), ...printMatchers(labels)])}
    ${list('equal', ['instance', ...same])}`;
}

const HEARTBEAT_ROUTE = `    - matchers: [alertname="MonitoringHeartbeat"]
      receiver: heartbeat
      group_wait: 0s
      group_interval: 1m
      repeat_interval: 1m
`;

export function alertmanagerFile(): string {
  const slowRoutes = CHECKS.filter(({ repeat }) => repeat).map(
    ({ alert, repeat = '' }) => `    - matchers: [severity="page", alertname="${alert}"]
      receiver: pager
      repeat_interval: ${repeat}
`,
  );
  return `# Pages go to the pager, warnings to a quiet receiver, and info nowhere.
# Made by "npm run generate" from src/checks/catalogue. In your copy, point the webhooks at your own.
# docs/alerting.md shows Telegram, PagerDuty and Slack.
route:
  receiver: quiet
  # One cause on several profiles is one message.
  group_by: [alertname, instance, root]
  # Long enough for the alert that inhibits another to arrive first.
  group_wait: 45s
  group_interval: 5m
  repeat_interval: 24h
  routes:
${slowRoutes.join('')}${HEARTBEAT_ROUTE}    - matchers: [severity="page"]
      receiver: pager
      repeat_interval: 4h
    - matchers: [severity="info"]
      receiver: nowhere

receivers:
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/page
  - name: quiet
    webhook_configs:
      - url: http://127.0.0.1:5001/warning
  # Point this at a service that tells you when the calls stop.
  - name: heartbeat
    webhook_configs:
      - url: http://127.0.0.1:5001/heartbeat
        send_resolved: false
  - name: nowhere

# One cause, one page. The rules compare \`instance\` and \`root\`, so one host or root never silences another.
inhibit_rules:
  # With no target at all, the alert has no instance.
  - source_matchers: [alertname="HermesExporterDown", instance=""]
    target_matchers: [alertname=~"Hermes.+", alertname!="HermesExporterDown"]

${INHIBITIONS.map(inhibitRule).join('\n\n')}
`;
}
