# Hosts that send their own metrics, and stop.
evaluation_interval: 2m

tests:
  - name: a host that stops sending pages, unless it sleeps, when its findings stand for a day
    interval: 2m
    input_series:
      - series: 'up{instance="mini", job="hermes-fleet", pushed="true"}'
        values: '1x4'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="mini", job="hermes-fleet", pushed="true"}'
        values: '0+120x4'
      - series: 'hermes_fleet_finding{instance="mini", job="hermes-fleet", pushed="true", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="over", next="a"}'
        values: '3x4'
      - series: 'up{instance="laptop", job="hermes-fleet", pushed="true", sleeps="true"}'
        values: '1x4'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="laptop", job="hermes-fleet", pushed="true", sleeps="true"}'
        values: '0+120x4'
      - series: 'hermes_fleet_finding{instance="laptop", job="hermes-fleet", pushed="true", sleeps="true", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="over", next="a"}'
        values: '3x4'
      - series: 'up{instance="only-pending", job="hermes-fleet", pushed="true", sleeps="true"}'
        values: '1x0'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="only-pending", job="hermes-fleet", pushed="true", sleeps="true"}'
        values: '0+120x0'
      - series: 'hermes_fleet_finding{instance="only-pending", job="hermes-fleet", pushed="true", sleeps="true", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="late", next="a"}'
        values: '3x0'
      - series: 'up{instance="awake", job="hermes-fleet", pushed="true", sleeps="true"}'
        values: '0x800'
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HermesExporterDown", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{instance="awake"}', value: 1 }
          - { labels: '{instance="mini"}', value: 1 }
      - expr: count by (instance) (ALERTS{alertname="HermesMessagesUnanswered", alertstate="firing"})
        eval_time: 24h
        exp_samples:
          - { labels: '{instance="laptop"}', value: 1 }
          - { labels: '{instance="mini"}', value: 1 }
      - expr: count by (instance) (ALERTS{alertname="HermesMessagesUnanswered", alertstate="firing"})
        eval_time: 25h
        exp_samples:
          - { labels: '{instance="mini"}', value: 1 }
      - expr: count by (instance) (ALERTS{alertname="HermesExporterDown", alertstate="firing"})
        eval_time: 25h
        exp_samples:
          - { labels: '{instance="awake"}', value: 1 }
          - { labels: '{instance="mini"}', value: 1 }

  - name: the only host may sleep
    interval: 2m
    input_series:
      - series: 'up{instance="laptop", job="hermes-fleet", pushed="true", sleeps="true"}'
        values: '1x4'
      - series: 'hermes_fleet_judged_timestamp_seconds{instance="laptop", job="hermes-fleet", pushed="true", sleeps="true"}'
        values: '0+120x4'
      - series: 'hermes_fleet_finding{instance="laptop", job="hermes-fleet", pushed="true", sleeps="true", alert="HermesMessagesUnanswered", severity="page", profile="ada", hold="over", next="a"}'
        values: '3x4'
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HermesExporterDown", alertstate="firing"})
        eval_time: 30h
        exp_samples: []
