import { grace } from '../../src/checks/catalogue/exporter.js';
import { DETAILS, GAP_MINUTES } from '../../src/exposition/finding-series.js';

/** The only PromQL with a condition in it: what to go by while an exporter is silent, and what it cannot say of itself. */

export const TARGET_UP = 'hermes_fleet:target:up';
export const LATEST = 'hermes_fleet:finding:latest';
export const STANDING = 'hermes_fleet:finding:standing';

const JUDGED = 'hermes_fleet_judged_timestamp_seconds';

export const RECORDING_GROUP = `- name: hermes-findings
  # Every alert waits for these.
  interval: 15s
  rules:
    # The exporters that Prometheus expects to hear from. A host that sends its own metrics has no \`up\` once it is gone.
    - record: ${TARGET_UP}
      expr: |
        0 * (
          (
            last_over_time(up{job="hermes-fleet", sleeps="true"}[1d])
            or last_over_time(up{job="hermes-fleet", sleeps!="true", pushed="true"}[7d])
          ) unless last_over_time(up{job="hermes-fleet"}[2m])
        )
        or up{job="hermes-fleet", sleeps!="true"}
        or (up and on (job, instance) last_over_time(${JUDGED}[1d]))

    # The findings of each exporter's last scrape. They are kept while it gives no judgement, or says that it cannot judge them.
    - record: ${LATEST}
      expr: |
        (
          hermes_fleet_finding
          and timestamp(hermes_fleet_finding) >= on (job, instance) group_left () timestamp(${JUDGED})
        )
        or (${LATEST} and on (job, instance) ${TARGET_UP} unless on (job, instance) ${JUDGED})
        or ignoring (hold, place, next) (${LATEST} and on (job, instance, root, profile, alert) hermes_fleet_unjudged)

    # What the alerts go by. One that is firing stands on old news, but no hold runs out on it.
    - record: ${STANDING}
      expr: |
        ${LATEST}{hold="over"}
        or (${LATEST}{hold="early"} and last_over_time(hermes_fleet_finding[${GAP_MINUTES}m]))
        or (${LATEST}{hold="late"} and ignoring (hold, place, next) time() - timestamp(hermes_fleet_finding) < 90)
        or (
          ${LATEST}
          and on (job, instance, root, profile, alert, ${DETAILS.join(', ')})
          label_replace(ALERTS{alertname=~"Hermes.+", alertstate="firing"}, "alert", "$1", "alertname", "(.+)")
        )`;

export interface OwnRule {
  comment: string;
  expr: string;
  says: string;
}

const unlessAccepted = (alert: string): string =>
  `unless on (job, instance) hermes_fleet_accepted{alert=~"${alert}|all", profile=""}`;

/** By alert. Each has the severity and the hold of its check. */
export const OWN_RULES: Record<string, OwnRule> = {
  HermesExporterDown: {
    comment:
      'An exporter cannot be scraped, its host has stopped sending and is not one that sleeps, or there is no target.',
    expr: `${TARGET_UP}{job="hermes-fleet", sleeps!="true"} == 0
or up{job="hermes-fleet", pushed="true"} == 0
or (absent(up{job="hermes-fleet"}) unless on () last_over_time(up{job="hermes-fleet", pushed="true"}[7d]))`,
    says: "{{ if $labels.instance }}The exporter cannot be scraped, or its host has stopped sending.{{ else }}The hermes-fleet job has no target.{{ end }} Next: Read the error on Prometheus's Targets page. On the host, try `curl 127.0.0.1:19742/-/healthy`.",
  },
  HermesNoStores: {
    comment: 'A target answers, and gives no judgement.',
    expr: `up{job="hermes-fleet"} == 1 unless on (job, instance) ${JUDGED}`,
    says: 'The target gives no findings. Next: Check its address, and upgrade the exporter if it is older than these rules.',
  },
  HermesSampleStale: {
    comment: `The last judgement is older than ${grace.name}, as when the timer that runs \`once\` has stopped.`,
    expr: `time() - ${JUDGED} > on (job, instance) group_left () (
  max by (job, instance) (hermes_fleet_threshold{threshold="${grace.name}", root="", profile=""})
  or ${grace.default} * group by (job, instance) (${JUDGED})
) ${unlessAccepted('HermesSampleStale')}`,
    says: "All its figures are {{ $value | humanizeDuration }} old. Next: Check the timer that runs `once`, and compare the host's clock with Prometheus's.",
  },
};
