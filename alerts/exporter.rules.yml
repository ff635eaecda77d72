# Can the figures be trusted? docs/runbooks.md explains each alert.
# Only the two rules on `up` name the scrape job. Change them if yours is not hermes-fleet.
groups:
  - name: hermes-exporter
    rules:
      - alert: HermesExporterDown
        expr: up{job="hermes-fleet"} == 0 or absent(up{job="hermes-fleet"})
        for: 5m
        labels:
          severity: page
        annotations:
          summary: Nothing is watching Hermes.
          description: '{{ with $labels.instance }}The exporter on {{ . }} cannot be scraped{{ else }}The hermes-fleet job has no target{{ end }}.'
          runbook_url: docs/runbooks.md#hermesexporterdown

      - alert: HermesNoStores
        expr: up{job="hermes-fleet"} == 1 unless on (instance) (hermes_fleet_store_size_bytes or hermes_fleet_messages)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: An exporter finds no store.
          description: The exporter on {{ $labels.instance }} finds no state.db in any profile.
          runbook_url: docs/runbooks.md#hermesnostores

      - alert: HermesPausedTooLong
        expr: last_over_time(hermes_fleet_paused[10m]) == 1
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: An exporter has been paused for 6 hours.
          description: The pause file still exists on {{ $labels.instance }}, so no store there is being read.
          runbook_url: docs/runbooks.md#hermespausedtoolong

      # The second clause is what HermesStoreUnreadable pages on.
      - alert: HermesCollectorFailing
        expr: |
          last_over_time(hermes_fleet_collector_error{reason!="paused"}[10m])
          unless last_over_time(hermes_fleet_collector_error{collector=~"store|discovery", reason=~"corrupt|not_sqlite|empty|permission"}[10m])
          unless on (instance, profile, collector) last_over_time(hermes_fleet_collector_success[10m]) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A collector is failing, so its figures are absent.
          description: 'The {{ $labels.collector }} collector fails for {{ or $labels.profile "the host" }} on {{ $labels.instance }}: {{ $labels.reason }}.'
          runbook_url: docs/runbooks.md#hermescollectorfailing

      - alert: HermesSampleStale
        expr: |
          time() - hermes_fleet_collector_last_success_timestamp_seconds
          > ignoring (profile) group_left () 2 * hermes_fleet_collector_interval_seconds + 300
          unless on (instance) hermes_fleet_paused == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A collector's figures are old, for its own interval.
          description: >-
            The {{ $labels.collector }} collector last succeeded for {{ or $labels.profile "the host" }} on {{ $labels.instance }}
            {{ $value | humanizeDuration }} ago.
          runbook_url: docs/runbooks.md#hermessamplestale
