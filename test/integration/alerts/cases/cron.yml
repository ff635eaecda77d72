# The cron ticker and its jobs.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
rule_files:
  - ../../../../alerts/*.rules.yml
evaluation_interval: 1m

tests:
  - name: a stale ticker pages only under a live gateway
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="hit"}'
        values: 0x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hit", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="no-gateway"}'
        values: 0x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="no-gateway"}'
        values: 0x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="no-gateway", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="beating"}'
        values: -190+60x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="beating"}'
        values: 1x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="beating", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="old-sample"}'
        values: 0x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="old-sample"}'
        values: 1x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="old-sample", collector="cron"}'
        values: 30x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronTickerStale", alertstate="firing"})
        eval_time: 8m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronTickerStale", alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a ticker whose every tick fails warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="hit"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="miss"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_last_success_timestamp_seconds{instance="h", profile="hit"}'
        values: 0x60
      - series: 'hermes_fleet_cron_last_success_timestamp_seconds{instance="h", profile="miss"}'
        values: -900+60x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronTickerFailing", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a missing skill is a critical warning
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_missing_skills{instance="h", profile="hit", job_id="j"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_missing_skills{instance="h", profile="miss", job_id="j"}'
        values: 0x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronSkillMissing", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronSkillMissing", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning", level="critical"}', value: 1 }

  - name: a failed job warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="hit", job_id="j"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="miss", job_id="j"}'
        values: 0x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobFailed", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobFailed", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: an undelivered result warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_delivery_failed{instance="h", profile="hit", job_id="j"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_delivery_failed{instance="h", profile="miss", job_id="j"}'
        values: 0x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronDeliveryFailed", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronDeliveryFailed", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a job warns when it is 15 minutes overdue
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="hit", job_id="j"}'
        values: 0x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hit", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="miss", job_id="j"}'
        values: -900+60x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="miss", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="old-sample", job_id="j"}'
        values: 0x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="old-sample", collector="cron"}'
        values: 0x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobOverdue", alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobOverdue", alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a job with no next run warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="hit", state="error"}'
        values: 1x70
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="miss", state="error"}'
        values: 0x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronScheduleBroken", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronScheduleBroken", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
