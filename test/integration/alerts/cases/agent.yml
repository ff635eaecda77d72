# Memory, config, skills and the host.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
evaluation_interval: 1m

tests:
  - name: a memory file over 90% warns, and is pending at once
    interval: 1m
    input_series:
      - series: 'hermes_fleet_memory_used_percent{instance="h", profile="hit", file="user"}'
        values: 90.1x60
      - series: 'hermes_fleet_memory_used_percent{instance="h", profile="miss", file="memory"}'
        values: 90x60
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
        values: '0x70'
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
        values: '0x70'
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
        values: '0x70'
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesOpenClawAbandoned", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesOpenClawAbandoned", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="hit", severity="info"}', value: 1 }

  - name: a config that does not parse warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_config_invalid{instance="h", profile="hit"}'
        values: '1x70'
      - series: 'hermes_fleet_config_version{instance="h", profile="miss"}'
        values: '37x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesConfigInvalid", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a memory file that is all but emptied warns, and tidying does not
    interval: 1m
    input_series:
      - series: 'hermes_fleet_memory_characters{instance="h", profile="hit", file="memory"}'
        values: 2000x4 390x55
      - series: 'hermes_fleet_memory_characters{instance="h", profile="tidied", file="memory"}'
        values: 2000x4 410x55
      - series: 'hermes_fleet_memory_characters{instance="h", profile="small", file="user"}'
        values: 140x4 0x55
    promql_expr_test:
      - expr: count by (profile, severity, file) (ALERTS{alertname="HermesMemoryEmptied", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{profile="hit", severity="warning", file="memory"}', value: 1 }

  - name: a change of model is a note for a day
    interval: 1m
    input_series:
      - series: 'hermes_fleet_model_info{instance="h", profile="hit", model="big", provider="auto"}'
        values: '1x10'
      - series: 'hermes_fleet_model_change_timestamp_seconds{instance="h", profile="hit"}'
        values: '-85000x10'
      - series: 'hermes_fleet_model_info{instance="h", profile="miss", model="big", provider="auto"}'
        values: '1x10'
      - series: 'hermes_fleet_model_change_timestamp_seconds{instance="h", profile="miss"}'
        values: '-87000x10'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesModelChanged", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="info"}', value: 1 }
