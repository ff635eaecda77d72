# Agents that do not answer, and work that stops with no error.
evaluation_interval: 1m

tests:
  - name: three messages with no answer page, and two do only if Hermes gave up
    interval: 1m
    input_series:
      - series: 'hermes_fleet_unanswered_messages{instance="h", profile="hit", failure="unknown"}'
        values: '3x70'
      - series: 'hermes_fleet_unanswered_messages{instance="h", profile="miss", failure="unknown"}'
        values: '2x70'
      - series: 'hermes_fleet_given_up_messages{instance="h", profile="miss"}'
        values: '1x70'
      - series: 'hermes_fleet_unanswered_messages{instance="h", profile="given-up", failure="timeout"}'
        values: '2x70'
      - series: 'hermes_fleet_given_up_messages{instance="h", profile="given-up"}'
        values: '2x70'
      - series: 'hermes_fleet_unanswered_messages{instance="h", profile="one-auth", failure="auth"}'
        values: '1x70'
      - series: 'hermes_fleet_unanswered_messages{instance="h", profile="answering", failure="unknown"}'
        values: '3x70'
      - series: 'hermes_fleet_open_turns{instance="h", profile="answering"}'
        values: '1x70'
      - series: 'hermes_fleet_unanswered_messages{instance="h", profile="long-ago", failure="unknown"}'
        values: '3x70'
      - series: 'hermes_fleet_last_unanswered_timestamp_seconds{instance="h", profile="long-ago"}'
        values: '-700000x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesMessagesUnanswered", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="given-up", severity="page"}', value: 1 }
          - { labels: '{profile="one-auth", severity="warning"}', value: 1 }
          - { labels: '{profile="long-ago", severity="info"}', value: 1 }

  - name: a wait for the model goes by the profile's own past, and a tool gets longer
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: '1x70'
      - series: 'hermes_fleet_turn_waiting_timestamp_seconds{instance="h", profile="hit", waits_for="model"}'
        values: '-1900x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="miss"}'
        values: '1x70'
      - series: 'hermes_fleet_turn_waiting_timestamp_seconds{instance="h", profile="miss", waits_for="tool"}'
        values: '-1900x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="quick"}'
        values: '1x70'
      - series: 'hermes_fleet_turn_waiting_timestamp_seconds{instance="h", profile="quick", waits_for="model"}'
        values: '-700x70'
      - series: 'hermes_fleet_slowest_answer_seconds{instance="h", profile="quick"}'
        values: '20x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="slow"}'
        values: '1x70'
      - series: 'hermes_fleet_turn_waiting_timestamp_seconds{instance="h", profile="slow", waits_for="model"}'
        values: '-1900x70'
      - series: 'hermes_fleet_slowest_answer_seconds{instance="h", profile="slow"}'
        values: '2700x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="chosen"}'
        values: '1x70'
      - series: 'hermes_fleet_turn_waiting_timestamp_seconds{instance="h", profile="chosen", waits_for="model"}'
        values: '-1900x70'
      - series: 'hermes_fleet_slowest_answer_seconds{instance="h", profile="chosen"}'
        values: '2700x70'
      - series: 'hermes_fleet_threshold{instance="h", profile="chosen", threshold="model-wait"}'
        values: '1800x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTurnStuck", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="chosen", severity="page"}', value: 1 }
          - { labels: '{profile="quick", severity="warning"}', value: 1 }

  - name: messages behind a crashed turn warn
    interval: 1m
    input_series:
      - series: 'hermes_fleet_blocked_messages{instance="h", profile="hit"}'
        values: '1x70'
      - series: 'hermes_fleet_blocked_messages{instance="h", profile="miss"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTurnsBlocked", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a fallback warns after an hour, and a burst does not
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fallback_calls{instance="h", profile="hit"}'
        values: '5x70'
      - series: 'hermes_fleet_fallback_first_timestamp_seconds{instance="h", profile="hit"}'
        values: '-3700x70'
      - series: 'hermes_fleet_fallback_last_timestamp_seconds{instance="h", profile="hit"}'
        values: '0x70'
      - series: 'hermes_fleet_fallback_calls{instance="h", profile="miss"}'
        values: '5x70'
      - series: 'hermes_fleet_fallback_first_timestamp_seconds{instance="h", profile="miss"}'
        values: '-3500x70'
      - series: 'hermes_fleet_fallback_last_timestamp_seconds{instance="h", profile="miss"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesFallbackInUse", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: an MCP server warns after half an hour
    interval: 1m
    input_series:
      - series: 'hermes_fleet_mcp_parked_timestamp_seconds{instance="h", profile="hit"}'
        values: '-1900x70'
      - series: 'hermes_fleet_mcp_parked_timestamp_seconds{instance="h", profile="miss"}'
        values: '-1000x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesMcpServerGone", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a result that waits or was dropped warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_delegation_pending_timestamp_seconds{instance="h", profile="hit"}'
        values: '-3700x70'
      - series: 'hermes_fleet_delegation_pending_timestamp_seconds{instance="h", profile="miss"}'
        values: '-3000x70'
      - series: 'hermes_fleet_delegation_dropped_timestamp_seconds{instance="h", profile="miss"}'
        values: '-90000x70'
      - series: 'hermes_fleet_delegation_dropped_timestamp_seconds{instance="h", profile="dropped"}'
        values: '-60x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesDelegationUndelivered", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
          - { labels: '{profile="dropped", severity="warning"}', value: 1 }

  - name: a drain warns, and then pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_drain_timestamp_seconds{instance="h", profile="hit"}'
        values: '-2500x70'
      - series: 'hermes_fleet_gateway_drain_timestamp_seconds{instance="h", profile="young"}'
        values: '-1000x70'
      - series: 'hermes_fleet_gateway_drain_timestamp_seconds{instance="h", profile="miss"}'
        values: '-600x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDraining", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="young", severity="warning"}', value: 1 }

  - name: a missing adapter warns, and then pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: '1x70'
      - series: 'hermes_fleet_adapter_missing_timestamp_seconds{instance="h", profile="hit", platform="slack"}'
        values: '-2500x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="young"}'
        values: '1x70'
      - series: 'hermes_fleet_adapter_missing_timestamp_seconds{instance="h", profile="young", platform="slack"}'
        values: '-1000x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="miss"}'
        values: '1x70'
      - series: 'hermes_fleet_adapter_missing_timestamp_seconds{instance="h", profile="miss", platform="slack"}'
        values: '-2500x70'
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="miss", platform="slack"}'
        values: '1x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayAdapterMissing", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="young", severity="warning"}', value: 1 }

  - name: three deaths in a day warn
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_hard_deaths{instance="h", profile="hit"}'
        values: '3x70'
      - series: 'hermes_fleet_gateway_hard_deaths{instance="h", profile="miss"}'
        values: '2x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayKeepsDying", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: over half of the host's memory warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_memory_bytes{instance="h", profile="hit"}'
        values: '501x70'
      - series: 'hermes_fleet_gateway_host_memory_bytes{instance="h", profile="hit"}'
        values: '1000x70'
      - series: 'hermes_fleet_gateway_memory_bytes{instance="h", profile="miss"}'
        values: '500x70'
      - series: 'hermes_fleet_gateway_host_memory_bytes{instance="h", profile="miss"}'
        values: '1000x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayMemoryHigh", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: descriptors warn near their limit
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_descriptors{instance="h", profile="hit"}'
        values: '801x70'
      - series: 'hermes_fleet_gateway_descriptor_limit{instance="h", profile="hit"}'
        values: '1000x70'
      - series: 'hermes_fleet_gateway_descriptors{instance="h", profile="miss"}'
        values: '800x70'
      - series: 'hermes_fleet_gateway_descriptor_limit{instance="h", profile="miss"}'
        values: '1000x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDescriptorsHigh", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a profile that nobody serves pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_profile_unserved{instance="h", profile="hit", host_profile="default"}'
        values: '1x70'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="miss"}'
        values: '1x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayProfileUnserved", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a gateway that was stopped over a day ago is a note
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: '1 stale'
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="hit"}'
        values: '0 1x70'
      - series: 'hermes_fleet_gateway_stop_timestamp_seconds{instance="h", profile="hit"}'
        values: '-90000x70'
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="miss"}'
        values: '1x70'
      - series: 'hermes_fleet_gateway_stop_timestamp_seconds{instance="h", profile="miss"}'
        values: '-90000x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayStopped", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{profile="hit", severity="info"}', value: 1 }

  - name: three empty runs warn
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_empty_runs{instance="h", profile="hit", job_id="j"}'
        values: '3x70'
      - series: 'hermes_fleet_cron_job_empty_runs{instance="h", profile="miss", job_id="j"}'
        values: '2x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesCronJobEmpty", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a script that fails behind an ok warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_script_failed{instance="h", profile="hit", job_id="j"}'
        values: '1x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="hit", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_script_failed{instance="h", profile="miss", job_id="j"}'
        values: '0x70'
      - series: 'hermes_fleet_cron_job_failed{instance="h", profile="miss", job_id="j"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesCronScriptFailed", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a job that Hermes halted warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_cron_job_halted{instance="h", profile="hit", job_id="j", state="paused"}'
        values: '1x70'
      - series: 'hermes_fleet_cron_jobs{instance="h", profile="miss", state="paused"}'
        values: '1x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesCronJobHalted", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a key that stands twice warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_config_repeated_key_line{instance="h", profile="hit"}'
        values: '4x70'
      - series: 'hermes_fleet_config_version{instance="h", profile="miss"}'
        values: '41x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesConfigKeyRepeated", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a month that is over its budget, or on course to be, warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_spent_usd{instance="h", profile="hit", window="month", bound="least"}'
        values: '101x70'
      - series: 'hermes_fleet_month_forecast_usd{instance="h", profile="hit"}'
        values: '300x70'
      - series: 'hermes_fleet_threshold{instance="h", profile="hit", threshold="monthly-cost"}'
        values: '100x70'
      - series: 'hermes_fleet_spent_usd{instance="h", profile="on-course", window="month", bound="least"}'
        values: '40x70'
      - series: 'hermes_fleet_month_forecast_usd{instance="h", profile="on-course"}'
        values: '120x70'
      - series: 'hermes_fleet_threshold{instance="h", profile="on-course", threshold="monthly-cost"}'
        values: '100x70'
      - series: 'hermes_fleet_spent_usd{instance="h", profile="miss", window="month", bound="least"}'
        values: '33x70'
      - series: 'hermes_fleet_month_forecast_usd{instance="h", profile="miss"}'
        values: '99x70'
      - series: 'hermes_fleet_threshold{instance="h", profile="miss", threshold="monthly-cost"}'
        values: '100x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesMonthlyCostHigh", alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
          - { labels: '{profile="on-course", severity="warning"}', value: 1 }

  - name: a card that is refused for two hours warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_kanban_refused_timestamp_seconds{instance="hit"}'
        values: '-7300x70'
      - series: 'hermes_fleet_kanban_refused_timestamp_seconds{instance="miss"}'
        values: '-6000x70'
    promql_expr_test:
      - expr: count by (instance, severity) (ALERTS{alertname="HermesKanbanCardRefused", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{instance="hit", severity="warning"}', value: 1 }

  - name: eight fruitless runs of a card warn
    interval: 1m
    input_series:
      - series: 'hermes_fleet_kanban_fruitless_runs{instance="hit"}'
        values: '8x70'
      - series: 'hermes_fleet_kanban_fruitless_runs{instance="miss"}'
        values: '7x70'
    promql_expr_test:
      - expr: count by (instance, severity) (ALERTS{alertname="HermesKanbanCardLooping", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{instance="hit", severity="warning"}', value: 1 }
