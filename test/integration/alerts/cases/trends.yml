# Rules that look back over days.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
evaluation_interval: 5m

tests:
  - name: growth of over 10 MiB a day warns, once it has gone on for a day
    interval: 5m
    input_series:
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="hit"}'
        values: 0+40000x900
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="miss"}'
        values: 0+36000x900
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreGrowingFast", alertstate="firing"})
        eval_time: 22h
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreGrowingFast", alertstate="firing"})
        eval_time: 24h
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a busy store that compacts nothing is information
    interval: 5m
    input_series:
      - series: 'hermes_fleet_messages{instance="h", profile="hit"}'
        values: 0+1x600
      - series: 'hermes_fleet_compacted_messages{instance="h", profile="hit"}'
        values: 87x600
      - series: 'hermes_fleet_messages{instance="h", profile="quiet"}'
        values: 0+0.5x600
      - series: 'hermes_fleet_compacted_messages{instance="h", profile="quiet"}'
        values: 87x600
      - series: 'hermes_fleet_messages{instance="h", profile="compacts"}'
        values: 0+1x600
      - series: 'hermes_fleet_compacted_messages{instance="h", profile="compacts"}'
        values: 87x99 90x99 40x400
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCompactionIdle", alertstate="firing"})
        eval_time: 49h
        exp_samples:
          - { labels: '{profile="hit", severity="info"}', value: 1 }

  - name: a gateway that has been dead for a day still pages
    interval: 5m
    input_series:
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x5 0x320
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayDown", alertstate="firing"})
        eval_time: 23h
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayDown", alertstate="firing"})
        eval_time: 25h
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a pause warns after 6 hours
    interval: 5m
    input_series:
      - series: 'hermes_fleet_pause_timestamp_seconds{instance="hit"}'
        values: '0x80'
      - series: 'hermes_fleet_pause_timestamp_seconds{instance="miss"}'
        values: '0x60 stale'
      - series: 'hermes_fleet_paused{instance="hit"}'
        values: 1x80
      - series: 'hermes_fleet_paused{instance="miss"}'
        values: 1x60 0x20
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesPausedTooLong", alertstate="firing"})
        eval_time: 365m
        exp_samples: []
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesPausedTooLong", alertstate="firing"})
        eval_time: 370m
        exp_samples:
          - { labels: '{instance="hit", severity="warning"}', value: 1 }

  - name: old or missing evidence of commits behind is information
    interval: 5m
    input_series:
      - series: 'hermes_fleet_collector_success{instance="hit", collector="version"}'
        values: 1x600
      - series: 'hermes_fleet_collector_success{instance="old", collector="version"}'
        values: 1x600
      - series: 'hermes_fleet_commits_behind{instance="old"}'
        values: 3x600
      - series: 'hermes_fleet_update_check_timestamp_seconds{instance="old", source="cache"}'
        values: '0x600'
      - series: 'hermes_fleet_collector_success{instance="miss", collector="version"}'
        values: 1x600
      - series: 'hermes_fleet_commits_behind{instance="miss"}'
        values: 3x600
      - series: 'hermes_fleet_update_check_timestamp_seconds{instance="miss", source="cache"}'
        values: 7200x600
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesVersionUnknown", alertstate="firing"})
        eval_time: 47h
        exp_samples:
          - { labels: '{instance="hit", severity="info"}', value: 1 }
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesVersionUnknown", alertstate="firing"})
        eval_time: 49h
        exp_samples:
          - { labels: '{instance="hit", severity="info"}', value: 1 }
          - { labels: '{instance="old", severity="info"}', value: 1 }

  - name: totals, daily growth and the old combined memory figure
    interval: 5m
    input_series:
      - series: 'hermes_fleet_messages{instance="h", profile="a"}'
        values: 0+1x300
      - series: 'hermes_fleet_messages{instance="h", profile="b"}'
        values: 50x300
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="a"}'
        values: 0+10x300
      - series: 'hermes_fleet_memory_characters{instance="h", profile="a", file="memory"}'
        values: 2200x300
      - series: 'hermes_fleet_memory_characters{instance="h", profile="a", file="user"}'
        values: 1375x300
      - series: 'hermes_fleet_memory_limit_characters{instance="h", profile="a", file="memory"}'
        values: 2200x300
    promql_expr_test:
      - expr: sum(instance:hermes_fleet_messages:sum)
        eval_time: 25h
        exp_samples: [{ value: 350 }]
      - expr: sum(instance:hermes_fleet_store_size_bytes:sum)
        eval_time: 25h
        exp_samples: [{ value: 3000 }]
      - expr: sum(profile:hermes_fleet_messages:delta1d)
        eval_time: 25h
        exp_samples: [{ value: 288 }]
      - expr: sum(profile:hermes_fleet_store_size_bytes:delta1d)
        eval_time: 25h
        exp_samples: [{ value: 2880 }]
      - expr: sum(profile:hermes_fleet_memory_combined:percent)
        eval_time: 25h
        exp_samples: [{ value: 162.5 }]
