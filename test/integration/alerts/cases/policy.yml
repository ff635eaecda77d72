# The policy's series.
evaluation_interval: 1m

tests:
  - name: a threshold applies to its own profile, root and host only
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="ada"}'
        values: '1000000000x40'
      - series: 'hermes_fleet_threshold{instance="h", profile="ada", threshold="store-large"}'
        values: '2147483648x40'
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="bob"}'
        values: '1000000000x40'
      - series: 'hermes_fleet_store_size_bytes{instance="other", profile="ada"}'
        values: '1000000000x40'
      - series: 'hermes_fleet_store_size_bytes{instance="two", root="home", profile="ada"}'
        values: '1000000000x40'
      - series: 'hermes_fleet_store_size_bytes{instance="two", root="work", profile="ada"}'
        values: '1000000000x40'
      - series: 'hermes_fleet_threshold{instance="two", root="work", profile="ada", threshold="store-critical"}'
        values: '2147483648x40'
    promql_expr_test:
      - expr: count by (instance, root, profile, severity, level, cause) (ALERTS{alertname="HermesStoreLarge", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{instance="h", profile="bob", severity="warning", level="critical"}', value: 1 }
          - { labels: '{instance="other", profile="ada", severity="warning", level="critical"}', value: 1 }
          - { labels: '{instance="two", root="home", profile="ada", severity="warning", level="critical"}', value: 1 }
          - { labels: '{instance="two", root="work", profile="ada", severity="warning"}', value: 1 }

  - name: a lower threshold outlasts a restart of the exporter
    interval: 1m
    input_series:
      - series: 'up{instance="h", job="hermes-fleet"}'
        values: '1x8 0x3 1x21'
      - series: 'hermes_fleet_memory_used_percent{instance="h", profile="hit", file="user"}'
        values: '86x40'
      - series: 'hermes_fleet_threshold{instance="h", profile="hit", threshold="memory-percent"}'
        values: '85x40'
      - series: 'hermes_fleet_memory_used_percent{instance="h", profile="miss", file="user"}'
        values: '86x40'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesMemoryNearlyFull", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: an acceptance covers only the labels that it names, and only while it is published
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="one-index", index="unicode"}'
        values: '2x40'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="one-index", index="trigram"}'
        values: '2x40'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="retired", index="unicode"}'
        values: '2x40'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="retired", index="trigram"}'
        values: '2x40'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="ran-out", index="unicode"}'
        values: '2x40'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="ran-out", index="trigram"}'
        values: '2x40'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="other-alert", index="unicode"}'
        values: '2x40'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="other-alert", index="trigram"}'
        values: '2x40'
      - series: 'hermes_fleet_accepted{instance="h", profile="one-index", alert="HermesSearchIndexStale", index="trigram"}'
        values: '1x40'
      - series: 'hermes_fleet_accepted{instance="h", profile="retired"}'
        values: '1x40'
      - series: 'hermes_fleet_accepted{instance="h", profile="ran-out", alert="HermesSearchIndexStale"}'
        values: '1x5 stale'
      - series: 'hermes_fleet_accepted{instance="h", profile="other-alert", alert="HermesWalPinned"}'
        values: '1x40'
    promql_expr_test:
      - expr: count by (profile, index, severity, level, cause) (ALERTS{alertname="HermesSearchIndexStale", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{profile="one-index", severity="page", index="unicode"}', value: 1 }
          - { labels: '{profile="other-alert", severity="page", index="unicode"}', value: 1 }
          - { labels: '{profile="other-alert", severity="page", index="trigram"}', value: 1 }
      - expr: count by (profile, index, severity, level, cause) (ALERTS{alertname="HermesSearchIndexStale", alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{profile="one-index", severity="page", index="unicode"}', value: 1 }
          - { labels: '{profile="other-alert", severity="page", index="unicode"}', value: 1 }
          - { labels: '{profile="other-alert", severity="page", index="trigram"}', value: 1 }
          - { labels: '{profile="ran-out", severity="page", index="unicode"}', value: 1 }
          - { labels: '{profile="ran-out", severity="page", index="trigram"}', value: 1 }
