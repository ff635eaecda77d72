# What only Hermes's logs show.
evaluation_interval: 1m

tests:
  - name: a platform that keeps failing warns, and pages once no other works
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="alone", state="connected"}'
        values: '1x30'
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="alone", state="retrying"}'
        values: '0x30'
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="alone", platform="ntfy"}'
        values: '1x30'
      - series: 'hermes_fleet_platform_failing_timestamp_seconds{instance="h", profile="alone", platform="ntfy", failure="unknown"}'
        values: '-1000x30'
      - series: 'hermes_fleet_platforms_all_failing{instance="h", profile="alone"}'
        values: '1x30'
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="one-of-two", state="connected"}'
        values: '2x30'
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="one-of-two", state="retrying"}'
        values: '0x30'
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="one-of-two", platform="slack"}'
        values: '1x30'
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="one-of-two", platform="telegram"}'
        values: '1x30'
      - series: 'hermes_fleet_platform_failing_timestamp_seconds{instance="h", profile="one-of-two", platform="telegram", failure="conflict"}'
        values: '-1000x30'
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="well", state="connected"}'
        values: '1x30'
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="well", state="retrying"}'
        values: '0x30'
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="well", platform="ntfy"}'
        values: '1x30'
    promql_expr_test:
      - expr: count by (profile, severity, platform, cause) (ALERTS{alertname="HermesGatewayDeaf", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="alone", severity="page", platform="ntfy", cause="log"}', value: 1 }
      - expr: count by (profile, severity, platform) (ALERTS{alertname="HermesGatewayPlatformDown", alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - { labels: '{profile="alone", severity="warning", platform="ntfy"}', value: 1 }
          - { labels: '{profile="one-of-two", severity="warning", platform="telegram"}', value: 1 }

  - name: unsaved turns warn after a minute and page after ten, and a store that takes none pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_first_unsaved_timestamp_seconds{instance="h", profile="hit"}'
        values: '-610x30'
      - series: 'hermes_fleet_last_unsaved_timestamp_seconds{instance="h", profile="hit"}'
        values: '0x30'
      - series: 'hermes_fleet_first_unsaved_timestamp_seconds{instance="h", profile="short"}'
        values: '-590x30'
      - series: 'hermes_fleet_last_unsaved_timestamp_seconds{instance="h", profile="short"}'
        values: '0x30'
      - series: 'hermes_fleet_first_unsaved_timestamp_seconds{instance="h", profile="one-turn"}'
        values: '-50x30'
      - series: 'hermes_fleet_last_unsaved_timestamp_seconds{instance="h", profile="one-turn"}'
        values: '0x30'
      - series: 'hermes_fleet_first_unsaved_timestamp_seconds{instance="h", profile="long-ago"}'
        values: '-800000x30'
      - series: 'hermes_fleet_last_unsaved_timestamp_seconds{instance="h", profile="long-ago"}'
        values: '-700000x30'
      - series: 'hermes_fleet_store_refuses_messages{instance="h", profile="broken"}'
        values: '1x30'
    promql_expr_test:
      - expr: count by (profile, severity, cause) (ALERTS{alertname="HermesMessagesUnsaved", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="short", severity="warning"}', value: 1 }
          - { labels: '{profile="broken", severity="page", cause="schema"}', value: 1 }

  - name: a logger that keeps warning warns, and tools get two hours
    interval: 1m
    input_series:
      - series: 'hermes_fleet_log_warnings_timestamp_seconds{instance="h", profile="hit", logger="plugins.memory", topic="other"}'
        values: '-1000x30'
      - series: 'hermes_fleet_log_warnings_timestamp_seconds{instance="h", profile="loop", logger="agent.tool_executor", topic="tools"}'
        values: '-7300x30'
      - series: 'hermes_fleet_log_warnings_timestamp_seconds{instance="h", profile="short-loop", logger="agent.tool_executor", topic="tools"}'
        values: '-5000x30'
    promql_expr_test:
      - expr: count by (profile, severity, logger) (ALERTS{alertname="HermesLogWarningsRepeating", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="warning", logger="plugins.memory"}', value: 1 }
          - { labels: '{profile="loop", severity="warning", logger="agent.tool_executor"}', value: 1 }
