# The exporter itself.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
rule_files:
  - ../../../../alerts/*.rules.yml
evaluation_interval: 1m

tests:
  - name: an exporter that is down for 5 minutes pages
    interval: 1m
    input_series:
      - series: 'up{instance="hit", job="hermes-fleet"}'
        values: 0x60
      - series: 'up{instance="restarted", job="hermes-fleet"}'
        values: 0x3 1x56
      - series: 'up{instance="other", job="node"}'
        values: 0x60
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesExporterDown", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesExporterDown", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{instance="hit", severity="page"}', value: 1 }

  - name: so does a job with no target
    interval: 1m
    input_series:
      - series: 'up{instance="other", job="node"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesExporterDown", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{severity="page"}', value: 1 }

  - name: an exporter that finds no store warns
    interval: 1m
    input_series:
      - series: 'up{instance="hit", job="hermes-fleet"}'
        values: 1x60
      - series: 'up{instance="down", job="hermes-fleet"}'
        values: 0x60
      - series: 'up{instance="h", job="hermes-fleet"}'
        values: 1x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="a"}'
        values: 0x60
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesNoStores", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="hit", severity="warning"}', value: 1 }

  - name: a lasting failure warns, unless it pages or is a pause
    interval: 1m
    input_series:
      - series: 'hermes_fleet_collector_error{instance="h", profile="hit", collector="store", reason="needs_recovery"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="store"}'
        values: 0x60
      - series: 'hermes_fleet_collector_error{instance="h", profile="pages", collector="store", reason="corrupt"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="pages", collector="store"}'
        values: 0x60
      - series: 'hermes_fleet_collector_error{instance="h", profile="paused", collector="store", reason="paused"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="paused", collector="store"}'
        values: 0x60
      - series: 'hermes_fleet_collector_error{instance="h", profile="mended", collector="cron", reason="invalid"}'
        values: 1x8
      - series: 'hermes_fleet_collector_success{instance="h", profile="mended", collector="cron"}'
        values: 0x8 1x50
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCollectorFailing", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCollectorFailing", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: staleness is judged against the collector's own interval
    interval: 1m
    input_series:
      - series: 'hermes_fleet_collector_interval_seconds{instance="h", collector="store"}'
        values: 0x60
      - series: 'hermes_fleet_collector_interval_seconds{instance="h", collector="pages"}'
        values: 3600x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hit", collector="store"}'
        values: 0x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hourly", collector="pages"}'
        values: 0x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="fresh", collector="store"}'
        values: 0+60x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSampleStale", alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSampleStale", alertstate="firing"})
        eval_time: 59m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: Hermes's maintenance warns once it has lasted as long as a pause may
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_maintenance_timestamp_seconds{instance="hit", profile="a"}'
        values: '-21700x70'
      - series: 'hermes_fleet_store_maintenance_timestamp_seconds{instance="hit", profile="b"}'
        values: '-21700x70'
      - series: 'hermes_fleet_store_maintenance_timestamp_seconds{instance="miss", profile="a"}'
        values: '-21000x70'
    promql_expr_test:
      - expr: count by (instance, severity) (ALERTS{alertname="HermesPausedTooLong", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{instance="hit", severity="warning"}', value: 1 }
