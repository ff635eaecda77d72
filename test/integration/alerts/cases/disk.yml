# The disk, and the parts of a home.
# In each case a profile or host whose name starts with "hit" fires, and every other one is a near miss.
evaluation_interval: 15m

tests:
  - name: a nearly full disk pages once, whatever shares it
    interval: 5m
    input_series:
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", root="work", profile="default", device="1"}'
        values: 4.9e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", root="work", profile="default", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", root="home", profile="default", device="1"}'
        values: 4.8e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", root="home", profile="default", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", root="work", profile="ada", device="1"}'
        values: 4.9e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", root="work", profile="ada", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", root="work", profile="apart", device="2"}'
        values: 60e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", root="work", profile="apart", device="2"}'
        values: 100e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="five-percent", profile="default", device="1"}'
        values: 5e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="five-percent", profile="default", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="large-disk", profile="default", device="1"}'
        values: 11e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="large-disk", profile="default", device="1"}'
        values: 4000e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="small-disk", profile="default", device="1"}'
        values: 0.5e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="small-disk", profile="default", device="1"}'
        values: 1e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="retired", profile="old", device="1"}'
        values: 1e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="retired", profile="old", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_accepted{instance="retired", profile="old"}'
        values: 1x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit-by-policy", profile="default", device="1"}'
        values: 8e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit-by-policy", profile="default", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_threshold{instance="hit-by-policy", profile="default", threshold="disk-free-percent"}'
        values: 10x4
    promql_expr_test:
      - expr: count by (instance, root, profile, device, severity) (ALERTS{alertname="HermesDiskNearlyFull", alertstate="firing"})
        eval_time: 0m
        exp_samples: []
      - expr: count by (instance, root, profile, device, severity) (ALERTS{alertname="HermesDiskNearlyFull", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="hit", device="1", severity="page"}', value: 1 }
          - { labels: '{instance="hit-by-policy", device="1", severity="page"}', value: 1 }

  - name: a steady fall warns, and one large download does not
    interval: 5m
    input_series:
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", profile="default", device="1"}'
        values: 40e9-60e6x110
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", profile="default", device="1"}'
        values: 100e9x110
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", profile="ada", device="1"}'
        values: 40e9-60e6x110
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", profile="ada", device="1"}'
        values: 100e9x110
      - series: 'hermes_fleet_filesystem_free_bytes{instance="slow", profile="default", device="1"}'
        values: 40e9-35e6x110
      - series: 'hermes_fleet_filesystem_size_bytes{instance="slow", profile="default", device="1"}'
        values: 100e9x110
      - series: 'hermes_fleet_filesystem_free_bytes{instance="download", profile="default", device="1"}'
        values: 45e9x70 15e9x39
      - series: 'hermes_fleet_filesystem_size_bytes{instance="download", profile="default", device="1"}'
        values: 100e9x110
      - series: 'hermes_fleet_filesystem_free_bytes{instance="mostly-free", profile="default", device="1"}'
        values: 900e9-2e9x110
      - series: 'hermes_fleet_filesystem_size_bytes{instance="mostly-free", profile="default", device="1"}'
        values: 1000e9x110
      - series: 'hermes_fleet_filesystem_free_bytes{instance="emptying", profile="default", device="1"}'
        values: 20e9+60e6x110
      - series: 'hermes_fleet_filesystem_size_bytes{instance="emptying", profile="default", device="1"}'
        values: 100e9x110
    promql_expr_test:
      - expr: count by (instance, device, severity) (ALERTS{alertname="HermesDiskFillingUp", alertstate="firing"})
        eval_time: 2h
        exp_samples: []
      - expr: count by (instance, device, severity) (ALERTS{alertname="HermesDiskFillingUp", alertstate="firing"})
        eval_time: 8h
        exp_samples:
          - { labels: '{instance="hit", device="1", severity="warning"}', value: 1 }
      - expr: count by (instance, device, severity) (ALERTS{alertname="HermesDiskFillingUp", alertstate="firing"})
        eval_time: 9h
        exp_samples:
          - { labels: '{instance="hit", device="1", severity="warning"}', value: 1 }

  - name: a fall on each of two nights warns
    interval: 5m
    input_series:
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", profile="default", device="1"}'
        values: 45e9x143 35e9x287 25e9x178
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", profile="default", device="1"}'
        values: 100e9x610
      - series: 'hermes_fleet_filesystem_free_bytes{instance="one-night", profile="default", device="1"}'
        values: 35e9x431 25e9x178
      - series: 'hermes_fleet_filesystem_size_bytes{instance="one-night", profile="default", device="1"}'
        values: 100e9x610
    promql_expr_test:
      - expr: count by (instance, device, severity) (ALERTS{alertname="HermesDiskFillingUp", alertstate="firing"})
        eval_time: 50h30m
        exp_samples:
          - { labels: '{instance="hit", device="1", severity="warning"}', value: 1 }

  - name: stores that cannot be vacuumed warn once for their disk
    interval: 5m
    input_series:
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", profile="default", device="1"}'
        values: 19e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", profile="default", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_store_size_bytes{instance="hit", profile="default"}'
        values: 10e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", profile="ada", device="1"}'
        values: 19e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="hit", profile="ada", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_store_size_bytes{instance="hit", profile="ada"}'
        values: 12e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="miss", profile="default", device="1"}'
        values: 20e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="miss", profile="default", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_store_size_bytes{instance="miss", profile="default"}'
        values: 10e9x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="miss", profile="old", device="1"}'
        values: 20e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="miss", profile="old", device="1"}'
        values: 100e9x4
      - series: 'hermes_fleet_store_size_bytes{instance="miss", profile="old"}'
        values: 30e9x4
      - series: 'hermes_fleet_accepted{instance="miss", profile="old"}'
        values: 1x4
      - series: 'hermes_fleet_filesystem_free_bytes{instance="miss", profile="apart", device="2"}'
        values: 90e9x4
      - series: 'hermes_fleet_filesystem_size_bytes{instance="miss", profile="apart", device="2"}'
        values: 100e9x4
      - series: 'hermes_fleet_store_size_bytes{instance="miss", profile="apart"}'
        values: 40e9x4
    promql_expr_test:
      - expr: count by (instance, device, severity) (ALERTS{alertname="HermesNoRoomToVacuum", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="hit", device="1", severity="warning"}', value: 1 }

  - name: large logs, checkpoints, backups and dumps warn, unless the warning on copies of the store does
    interval: 5m
    input_series:
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="hit", part="logs"}'
        values: 5368709121x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="hit", part="checkpoints"}'
        values: 5368709121x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="hit", part="backups"}'
        values: 5368709121x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="hit", part="sessions"}'
        values: 5368709121x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="miss", part="logs"}'
        values: 5368709120x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="miss", part="other"}'
        values: 90e9x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="miss", part="store"}'
        values: 9e9x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="hit-copies", part="backups"}'
        values: 24e9x4
      - series: 'hermes_fleet_home_part_bytes{instance="h", profile="hit-copies", part="logs"}'
        values: 74e9x4
      - series: 'hermes_fleet_store_backup_bytes{instance="h", profile="hit-copies"}'
        values: 23e9x4
    promql_expr_test:
      - expr: count by (profile, part, severity) (ALERTS{alertname="HermesHomePartLarge", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", part="logs", severity="warning"}', value: 1 }
          - { labels: '{profile="hit", part="checkpoints", severity="warning"}', value: 1 }
          - { labels: '{profile="hit", part="backups", severity="warning"}', value: 1 }
          - { labels: '{profile="hit", part="sessions", severity="warning"}', value: 1 }
          - { labels: '{profile="hit-copies", part="logs", severity="warning"}', value: 1 }
