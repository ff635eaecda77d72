# Can the figures be trusted?
# Only this file names the scrape job. Replace job="hermes-fleet" in it if yours has another name.
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
# The exporter judges, and a rule says how long to wait. Each needs the recording rules of exporter.rules.yml.
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md).
groups:
  - name: hermes-findings
    # Every alert waits for these.
    interval: 15s
    rules:
      # The exporters that Prometheus expects to hear from. A host that sends its own metrics has no `up` once it is gone.
      - record: hermes_fleet:target:up
        expr: |
          0 * (
            (
              last_over_time(up{job="hermes-fleet", sleeps="true"}[1d])
              or last_over_time(up{job="hermes-fleet", sleeps!="true", pushed="true"}[7d])
            ) unless last_over_time(up{job="hermes-fleet"}[2m])
          )
          or up{job="hermes-fleet", sleeps!="true"}
          or (up and on (job, instance) last_over_time(hermes_fleet_judged_timestamp_seconds[1d]))

      # The findings of each exporter's last scrape. They are kept while it gives no judgement, or says that it cannot judge them.
      - record: hermes_fleet:finding:latest
        expr: |
          (
            hermes_fleet_finding
            and timestamp(hermes_fleet_finding) >= on (job, instance) group_left () timestamp(hermes_fleet_judged_timestamp_seconds)
          )
          or (hermes_fleet:finding:latest and on (job, instance) hermes_fleet:target:up unless on (job, instance) hermes_fleet_judged_timestamp_seconds)
          or ignoring (hold, place, next) (hermes_fleet:finding:latest and on (job, instance, root, profile, alert) hermes_fleet_unjudged)

      # What the alerts go by. One that is firing stands on old news, but no hold runs out on it.
      - record: hermes_fleet:finding:standing
        expr: |
          hermes_fleet:finding:latest{hold="over"}
          or (hermes_fleet:finding:latest{hold="early"} and last_over_time(hermes_fleet_finding[5m]))
          or (hermes_fleet:finding:latest{hold="late"} and ignoring (hold, place, next) time() - timestamp(hermes_fleet_finding) < 90)
          or (
            hermes_fleet:finding:latest
            and on (job, instance, root, profile, alert, collector, reason, part, cause, index, level, device, host_profile, platform, unit, manager, failure, waits_for, logger, topic, job_id, state, file, model, provider)
            label_replace(ALERTS{alertname=~"Hermes.+", alertstate="firing"}, "alert", "$1", "alertname", "(.+)")
          )

  - name: hermes-exporter
    interval: 30s
    rules:
      # An exporter cannot be scraped, its host has stopped sending and is not one that sleeps, or there is no target.
      - alert: HermesExporterDown
        expr: |
          hermes_fleet:target:up{job="hermes-fleet", sleeps!="true"} == 0
          or up{job="hermes-fleet", pushed="true"} == 0
          or (absent(up{job="hermes-fleet"}) unless on () last_over_time(up{job="hermes-fleet", pushed="true"}[7d]))
        for: 5m
        labels: { severity: page }
        annotations:
          summary: 'Nothing is watching Hermes.'
          description: 'Hermes{{ with $labels.instance }} on {{ . }}{{ end }}: {{ if $labels.instance }}The exporter cannot be scraped, or its host has stopped sending.{{ else }}The hermes-fleet job has no target.{{ end }} Next: Read the error on Prometheus''s Targets page. On the host, try `curl 127.0.0.1:19742/-/healthy`.'
          runbook_url: docs/runbooks.md#hermesexporterdown
      # A whole Hermes home is gone.
      - alert: HermesHomeMissing
        expr: hermes_fleet:finding:standing{alert="HermesHomeMissing"}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A whole Hermes home is gone.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A whole Hermes home is gone. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeshomemissing
      # An exporter finds no store.
      - alert: HermesNoStores
        expr: hermes_fleet:finding:standing{alert="HermesNoStores"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'An exporter finds no store.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): An exporter finds no store. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesnostores
      # A target answers, and gives no judgement.
      - alert: HermesNoStores
        expr: |
          up{job="hermes-fleet"} == 1 unless on (job, instance) hermes_fleet_judged_timestamp_seconds
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'An exporter finds no store.'
          description: 'Hermes{{ with $labels.instance }} on {{ . }}{{ end }}: The target gives no findings. Next: Check its address, and upgrade the exporter if it is older than these rules.'
          runbook_url: docs/runbooks.md#hermesnostores
      # pause-too-long, 6 h by default: A longer pause warns, and so does standing back for longer for Hermes's maintenance.
      - alert: HermesPausedTooLong
        expr: hermes_fleet:finding:standing{alert="HermesPausedTooLong", cause=""}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'An exporter has been paused for a long time.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): An exporter has been paused for a long time. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermespausedtoolong
      # pause-too-long, 6 h by default: A longer pause warns, and so does standing back for longer for Hermes's maintenance.
      - alert: HermesPausedTooLong
        expr: hermes_fleet:finding:standing{alert="HermesPausedTooLong", cause="maintenance"}
        for: 5m
        labels: { severity: warning, cause: maintenance, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The exporter has stood back for Hermes''s maintenance for a long time.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The exporter has stood back for Hermes''s maintenance for a long time. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermespausedtoolong
      # A collector is failing, so its figures are absent.
      - alert: HermesCollectorFailing
        expr: hermes_fleet:finding:standing{alert="HermesCollectorFailing"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A collector is failing, so its figures are absent.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A collector is failing, so its figures are absent. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescollectorfailing
      # sample-grace, 5 min by default: Figures warn once they are this much older than two of their collector's intervals.
      - alert: HermesSampleStale
        expr: hermes_fleet:finding:standing{alert="HermesSampleStale"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A collector''s figures are old, for its own interval.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A collector''s figures are old, for its own interval. Overdue by: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermessamplestale
      # The last judgement is older than sample-grace, as when the timer that runs `once` has stopped.
      - alert: HermesSampleStale
        expr: |
          time() - hermes_fleet_judged_timestamp_seconds > on (job, instance) group_left () (
            max by (job, instance) (hermes_fleet_threshold{threshold="sample-grace", root="", profile=""})
            or 300 * group by (job, instance) (hermes_fleet_judged_timestamp_seconds)
          ) unless on (job, instance) hermes_fleet_accepted{alert=~"HermesSampleStale|all", profile=""}
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'A collector''s figures are old, for its own interval.'
          description: 'Hermes{{ with $labels.instance }} on {{ . }}{{ end }}: All its figures are {{ $value | humanizeDuration }} old. Next: Check the timer that runs `once`, and compare the host''s clock with Prometheus''s.'
          runbook_url: docs/runbooks.md#hermessamplestale
