# Gateways, cron, memory and config.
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

  - name: a memory file over 95% warns, and is pending at once
    interval: 1m
    input_series:
      - series: 'hermes_fleet_memory_used_percent{instance="h", profile="hit", file="user"}'
        values: 95.1x60
      - series: 'hermes_fleet_memory_used_percent{instance="h", profile="miss", file="memory"}'
        values: 95x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesMemoryNearlyFull", alertstate="pending"})
        eval_time: 0m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesMemoryNearlyFull", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: config drift is judged against each host's own install
    interval: 1m
    input_series:
      - series: 'hermes_fleet_config_version{instance="h", profile="hit"}'
        values: 40x60
      - series: 'hermes_fleet_config_version{instance="h", profile="miss"}'
        values: 41x60
      - series: 'hermes_fleet_config_latest_version{instance="h"}'
        values: 41x60
      - series: 'hermes_fleet_config_latest_version{instance="newer"}'
        values: 53x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesConfigDrift", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a retired model warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_retired_model_references{instance="h", profile="hit", model="m"}'
        values: 2x70
      - series: 'hermes_fleet_retired_model_references{instance="h", profile="miss", model="m"}'
        values: 0x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesRetiredModelInUse", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesRetiredModelInUse", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: losing half the skills warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_skills{instance="h", profile="hit"}'
        values: 254x4 127x55
      - series: 'hermes_fleet_skills{instance="h", profile="miss"}'
        values: 254x4 128x55
      - series: 'hermes_fleet_skills{instance="h", profile="few"}'
        values: 9x4 0x55
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSkillsDropped", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: compression that is off is information
    interval: 1m
    input_series:
      - series: 'hermes_fleet_compression_enabled{instance="h", profile="hit"}'
        values: 0x70
      - series: 'hermes_fleet_compression_enabled{instance="h", profile="miss"}'
        values: 1x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCompressionDisabled", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCompressionDisabled", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="info"}', value: 1 }

  - name: over 100 commits behind warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_commits_behind{instance="hit"}'
        values: 101x70
      - series: 'hermes_fleet_commits_behind{instance="miss"}'
        values: 100x70
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesVersionDrift", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesVersionDrift", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="hit", severity="warning"}', value: 1 }

  - name: an abandoned OpenClaw is information
    interval: 1m
    input_series:
      - series: 'hermes_fleet_openclaw_state{instance="hit", state="abandoned"}'
        values: 1x70
      - series: 'hermes_fleet_openclaw_state{instance="miss", state="abandoned"}'
        values: 0x70
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesOpenClawAbandoned", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesOpenClawAbandoned", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="hit", severity="info"}', value: 1 }
