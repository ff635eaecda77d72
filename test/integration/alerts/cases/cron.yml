# The cron ticker and its jobs.
# In each case the profiles that are not expected to fire are near misses.
evaluation_interval: 1m

tests:
  - name: a stale ticker pages only under a live gateway
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="hit"}'
        values: '0x60'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hit", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="no-gateway"}'
        values: '0x60'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="no-gateway"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="no-gateway", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="beating"}'
        values: -190+60x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="beating"}'
        values: 1x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="beating", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="old-sample"}'
        values: '0x60'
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
        values: '0x60'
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
        values: '0x70'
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
        values: '0x70'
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
        values: '0x70'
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
        values: '0x60'
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="hit", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="miss", job_id="j"}'
        values: -900+60x60
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="miss", collector="cron"}'
        values: 0+60x60
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="old-sample", job_id="j"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_last_success_timestamp_seconds{instance="h", profile="old-sample", collector="cron"}'
        values: '0x60'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobOverdue", alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobOverdue", alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a job that will never run warns once, and one that Hermes has mended does not
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_schedule_broken{instance="h", profile="hit", job_id="j"}'
        values: 1x70
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="hit", state="error"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_schedule_broken{instance="h", profile="mended", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="mended", state="error"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_schedule_ending{instance="h", profile="hit-later", job_id="j"}'
        values: 1x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronScheduleBroken", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronScheduleEnding", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit-later", severity="warning"}', value: 1 }

  - name: a job is not overdue while it runs, or where one alert names the cause
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="hit", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="running", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="estop", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="stopped", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="served", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="stopped", job_id="k"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="stopped-early", job_id="j"}'
        values: 9000x70
      - series: 'hermes_fleet_emergency_stop{instance="h", profile="hit"}'
        values: '0x70'
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="hit"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_run_start_timestamp_seconds{instance="h", profile="running", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_emergency_stop{instance="h", profile="estop"}'
        values: 1x70
      - series: 'hermes_fleet_emergency_stop_timestamp_seconds{instance="h", profile="estop"}'
        values: '0x70'
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="estop"}'
        values: 1x70
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="stopped"}'
        values: 1x70
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="stopped-early"}'
        values: 1x70
      - series: 'hermes_fleet_gateway_up{instance="h", profile="served"}'
        values: '0x70'
      - series: 'hermes_fleet_gateway_served_by{instance="h", profile="served", host_profile="default"}'
        values: 1x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobOverdue", alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobsHeld", alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - { labels: '{profile="stopped", severity="warning"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesEmergencyStop", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesEmergencyStop", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="estop", severity="warning"}', value: 1 }

  - name: a missed run warns only if it was watched
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_missed_runs{instance="h", profile="hit", job_id="j"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_missed_runs{instance="h", profile="unwatched", job_id="j"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_missed_runs{instance="h", profile="overdue", job_id="j"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_missed_runs{instance="h", profile="miss", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="hit", job_id="j"}'
        values: 9000x70
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="unwatched", job_id="j"}'
        values: 9000x70
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="overdue", job_id="j"}'
        values: -900x70
      - series: 'hermes_fleet_cron_job_next_run_timestamp_seconds{instance="h", profile="miss", job_id="j"}'
        values: 9000x70
      - series: 'hermes_fleet_cron_job_skipped_run_timestamp_seconds{instance="h", profile="hit", job_id="j"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronRunMissed", alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
          - { labels: '{profile="unwatched", severity="info"}', value: 1 }

  - name: lost runs, and failures that a success erased
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="hit", job_id="j", status="completed"}'
        values: 6x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="hit", job_id="j", status="failed"}'
        values: 3x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="hit", job_id="j", status="unknown"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="hit", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="hit-lost", job_id="j", status="completed"}'
        values: 5x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="hit-lost", job_id="j", status="failed"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="hit-lost", job_id="j", status="unknown"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="hit-lost", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="twice", job_id="j", status="completed"}'
        values: 1x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="twice", job_id="j", status="failed"}'
        values: 2x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="twice", job_id="j", status="unknown"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="twice", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="rarely", job_id="j", status="completed"}'
        values: 96x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="rarely", job_id="j", status="failed"}'
        values: 4x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="rarely", job_id="j", status="unknown"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="rarely", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="still-failing", job_id="j", status="completed"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="still-failing", job_id="j", status="failed"}'
        values: 9x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="still-failing", job_id="j", status="unknown"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="still-failing", job_id="j"}'
        values: '1x70'
      - series: 'hermes_fleet_cron_job_failure_streak{instance="h", profile="still-failing", job_id="j"}'
        values: '9x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="on-and-off", job_id="j", status="completed"}'
        values: '4x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="on-and-off", job_id="j", status="failed"}'
        values: '8x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="on-and-off", job_id="j"}'
        values: '0x1 1x3 0x1 1x3 0x1 1x3'
      - series: 'hermes_fleet_cron_job_failure_streak{instance="h", profile="on-and-off", job_id="j"}'
        values: '0x1 1 1 2 2 0x1 1 1 2 2 0x1 1 1 2 2'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="miss", job_id="j", status="completed"}'
        values: 9x70
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="miss", job_id="j", status="failed"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_runs{instance="h", profile="miss", job_id="j", status="unknown"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="miss", job_id="j"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronRunLost", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit-lost", severity="warning"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronRunsFailing", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
          - { labels: '{profile="on-and-off", severity="warning"}', value: 1 }
          - { labels: '{profile="still-failing", severity="warning", cause="streak"}', value: 1 }
          - { labels: '{profile="twice", severity="info"}', value: 1 }
          - { labels: '{profile="rarely", severity="info"}', value: 1 }

  - name: a run that has not ended after 3 hours warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_run_start_timestamp_seconds{instance="h", profile="hit", job_id="j"}'
        values: -10801x70
      - series: 'hermes_fleet_cron_job_run_start_timestamp_seconds{instance="h", profile="miss", job_id="j"}'
        values: -9000x70
      - series: 'hermes_fleet_cron_job_run_start_timestamp_seconds{instance="h", profile="dead-gateway", job_id="j"}'
        values: -10801x70
      - series: 'hermes_fleet_gateway_up{instance="h", profile="dead-gateway"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronRunStuck", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: jobs that vanish warn, by history or by the exporter's count
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="hit", state="scheduled"}'
        values: 17x9 0x60
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="hit-on-disk", state="scheduled"}'
        values: 1x70
      - series: 'hermes_fleet_cron_jobs_vanished{instance="h", profile="hit-on-disk"}'
        values: 16x70
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="paused", state="scheduled"}'
        values: 17x9 0x60
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="paused", state="paused"}'
        values: 0x9 17x60
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="only-one", state="scheduled"}'
        values: 1x9 0x60
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="tidied", state="scheduled"}'
        values: 17x9 14x60
      - series: 'hermes_fleet_cron_jobs_vanished{instance="h", profile="tidied"}'
        values: 3x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronJobsVanished", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
          - { labels: '{profile="hit-on-disk", severity="warning"}', value: 1 }

  - name: a stuck gateway is not blamed on its ticker
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="hit"}'
        values: '0x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x70
      - series: 'hermes_fleet_gateway_responsive{instance="h", profile="hit"}'
        values: 1x70
      - series: 'hermes_fleet_cron_heartbeat_timestamp_seconds{instance="h", profile="stuck"}'
        values: '0x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="stuck"}'
        values: 1x70
      - series: 'hermes_fleet_gateway_responsive{instance="h", profile="stuck"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesCronTickerStale", alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
