# Gateways.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
rule_files:
  - ../../../../alerts/*.rules.yml
evaluation_interval: 1m

tests:
  - name: a gateway that was up pages after 10 minutes dead
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x4 0x55
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="gap"}'
        values: 1x4 0x2 stale _x4 0x46
      - series: 'hermes_fleet_collector_success{instance="h", profile="gap", collector="gateway"}'
        values: 1x7 stale _x4 1x46
      - series: 'hermes_fleet_gateway_up{instance="h", profile="restarted"}'
        values: 1x4 0x7 1x46
      - series: 'hermes_fleet_collector_success{instance="h", profile="restarted", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="then-stopped"}'
        values: 1x4 0x6 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="then-stopped", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="long-dead"}'
        values: 0x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="long-dead", collector="gateway"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayDown", alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - { labels: '{profile="long-dead", severity="warning"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayDown", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="gap", severity="page"}', value: 1 }
          - { labels: '{profile="long-dead", severity="warning"}', value: 1 }

  - name: a gateway that was stopped cleanly warns after 30 minutes
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="dead"}'
        values: 1x4 0x55
      - series: 'hermes_fleet_collector_success{instance="h", profile="dead", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="deleted"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="deleted", collector="gateway"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="never", collector="gateway"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayStopped", alertstate="firing"})
        eval_time: 34m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayStopped", alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
