# The exporter itself.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
evaluation_interval: 1m

tests:
  - name: an exporter that is down for 5 minutes pages
    interval: 1m
    input_series:
      - series: 'up{instance="hit", job="hermes-fleet"}'
        values: '0x60'
      - series: 'up{instance="restarted", job="hermes-fleet"}'
        values: 0x3 1x56
      - series: 'up{instance="other", job="node"}'
        values: '0x60'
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
        values: '0x60'
      - series: 'up{instance="h", job="hermes-fleet"}'
        values: 1x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="a"}'
        values: '0x60'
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
        values: '0x60'
      - series: 'hermes_fleet_collector_error{instance="h", profile="pages", collector="store", reason="corrupt"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="pages", collector="store"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_error{instance="h", profile="paused", collector="store", reason="paused"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="paused", collector="store"}'
        values: '0x60'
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
        values: '0x60'
      - series: 'hermes_fleet_collector_interval_seconds{instance="h", collector="pages"}'
        values: 3600x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hit", collector="store"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_held{instance="h", profile="hit", collector="store"}'
        values: '1x60'
      - series: 'hermes_fleet_collector_held{instance="h", profile="hourly", collector="pages"}'
        values: '1x60'
      - series: 'hermes_fleet_collector_held{instance="h", profile="fresh", collector="store"}'
        values: '1x60'
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hourly", collector="pages"}'
        values: '0x60'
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

  - name: a file of metrics that is no longer written warns, by its own policy
    interval: 1m
    input_series:
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="hit"}'
        values: '0x30'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="written"}'
        values: '0+60x30'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="hourly"}'
        values: '0x30'
      - series: 'hermes_fleet_threshold{instance="hourly", threshold="sample-grace"}'
        values: '3600x30'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="accepted"}'
        values: '0x30'
      - series: 'hermes_fleet_accepted{instance="accepted", alert="HermesSampleStale"}'
        values: '1x30'
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HermesSampleStale", alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (instance) (ALERTS{alertname="HermesSampleStale", alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - { labels: '{instance="hit"}', value: 1 }

  - name: a page outlasts an hour without its exporter, and ends with the mend or the target
    interval: 1m
    input_series:
      - series: 'up{instance="down", job="hermes-fleet"}'
        values: '1x39 0x59 1x20'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="down", profile="ada", index="unicode"}'
        values: '0.5x109 1x10'
      - series: 'up{instance="removed", job="hermes-fleet"}'
        values: '1x39 stale'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="removed", job="hermes-fleet"}'
        values: '0+60x39 stale'
      - series: 'hermes_fleet_finding{instance="removed", job="hermes-fleet", alert="HermesSearchIndexIncomplete", severity="page", hold="over"}'
        values: '1x39 stale'
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 39m
        exp_samples:
          - { labels: '{instance="down"}', value: 1 }
          - { labels: '{instance="removed"}', value: 1 }
      - expr: count by (instance) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 41m
        exp_samples:
          - { labels: '{instance="down"}', value: 1 }
      - expr: count_over_time(ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing", instance="down"}[3h])
        eval_time: 120m
        exp_samples:
          - {
              labels: '{alertname="HermesSearchIndexIncomplete", alertstate="firing", instance="down", job="hermes-fleet", profile="ada", index="unicode", severity="page"}',
              value: 80,
            }
      - expr: count by (instance) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 110m
        exp_samples: []

  - name: no hold runs out while the exporter is down, early in it or late
    interval: 1m
    input_series:
      - series: 'up{instance="early", job="hermes-fleet"}'
        values: '1x9 0x60'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="early", profile="ada", index="unicode"}'
        values: '0.5x70'
      - series: 'up{instance="late", job="hermes-fleet"}'
        values: '1x28 0x41'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="late", profile="ada", index="unicode"}'
        values: '0.5x70'
      - series: 'up{instance="over", job="hermes-fleet"}'
        values: '1x30 0x39'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="over", profile="ada", index="unicode"}'
        values: '0.5x70'
    promql_expr_test:
      - expr: count by (instance) (last_over_time(ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"}[2h]))
        eval_time: 70m
        exp_samples:
          - { labels: '{instance="over"}', value: 1 }

  - name: a changed step is the same alert, and a restart with no history ends only what it has looked at
    interval: 1m
    input_series:
      - series: 'up{instance="step", job="hermes-fleet"}'
        values: '1x30'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="step", job="hermes-fleet"}'
        values: '0+60x30'
      - series: 'up{instance="unjudged", job="hermes-fleet"}'
        values: '1x30'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="unjudged", job="hermes-fleet"}'
        values: '0+60x30'
      - series: 'up{instance="mended", job="hermes-fleet"}'
        values: '1x30'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="mended", job="hermes-fleet"}'
        values: '0+60x30'
      - series: 'hermes_fleet_finding{instance="step", job="hermes-fleet", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="late", next="a"}'
        values: '3x9'
      - series: 'hermes_fleet_finding{instance="step", job="hermes-fleet", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="late", next="b"}'
        values: '_x10 3x20'
      - series: 'hermes_fleet_finding{instance="unjudged", job="hermes-fleet", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="late", next="a"}'
        values: '3x9 stale'
      - series: 'hermes_fleet_unjudged{instance="unjudged", job="hermes-fleet", profile="ada", alert="HermesMessagesUnanswered"}'
        values: '_x10 1x9 stale'
      - series: 'hermes_fleet_finding{instance="mended", job="hermes-fleet", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="late", next="a"}'
        values: '3x9 stale'
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HermesMessagesUnanswered", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{instance="step"}', value: 1 }
          - { labels: '{instance="unjudged"}', value: 1 }
      - expr: count by (instance) (ALERTS{alertname="HermesMessagesUnanswered", alertstate="firing"})
        eval_time: 19m
        exp_samples:
          - { labels: '{instance="step"}', value: 1 }
          - { labels: '{instance="unjudged"}', value: 1 }
      - expr: count by (instance) (ALERTS{alertname="HermesMessagesUnanswered", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{instance="step"}', value: 1 }
