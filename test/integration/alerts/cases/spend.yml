# Spend. The exporter takes a rate over the last half hour, so one rises in six steps.
evaluation_interval: 5m

tests:
  - name: a costly day warns, whether new sessions or an old chat spent it
    interval: 5m
    input_series:
      - series: 'hermes_fleet_root_info{instance="h", path="/srv/h", hostname="atlas"}'
        values: '1x200'
      - series: 'hermes_fleet_session_cost_usd{instance="h", profile="jobs", window="1d"}'
        values: 20x30
      - series: 'hermes_fleet_session_top_spender_info{instance="h", profile="jobs", window="1d", model="grok", source="cron", job_id="a1"}'
        values: 1x30
      - series: 'hermes_fleet_session_cost_usd{instance="h", profile="chat", window="1d"}'
        values: 1x30
      - series: 'hermes_fleet_session_top_spender_info{instance="h", profile="chat", window="1d", model="small", source="cli"}'
        values: 1x30
      - series: 'hermes_fleet_spent_usd{instance="h", profile="jobs", window="1d", bound="least"}'
        values: '0x30'
      - series: 'hermes_fleet_spent_usd{instance="h", profile="chat", window="1d", bound="least"}'
        values: '0+2x9 19x20'
      - series: 'hermes_fleet_spent_usd{instance="h", profile="busy", window="1d", bound="least"}'
        values: '0+1x14 14x15'
      # Both figures see the same spend, which is not added up.
      - series: 'hermes_fleet_session_cost_usd{instance="h", profile="busy", window="1d"}'
        values: 14x30
      - series: 'hermes_fleet_session_cost_usd{instance="h", profile="busy", window="7d"}'
        values: 90x30
      - series: 'hermes_fleet_session_cost_usd{instance="h", profile="allowed", window="1d"}'
        values: 30x30
      - series: 'hermes_fleet_threshold{instance="h", profile="allowed", threshold="daily-cost"}'
        values: 40x30
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesDailyCostHigh", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - { labels: '{profile="chat", severity="warning"}', value: 1 }
          - { labels: '{profile="jobs", severity="warning"}', value: 1 }
    alert_rule_test:
      - alertname: HermesDailyCostHigh
        eval_time: 2h
        exp_alerts:
          - exp_labels: { instance: h, profile: chat, severity: warning }
            exp_annotations:
              summary: A profile has spent a lot in a day.
              description: >-
                chat on h (atlas:/srv/h): A profile has spent a lot in a day. Spent in 24 hours: $19.00. Next: See where it went with `HERMES_HOME=/srv/h hermes -p chat insights --days 1`. If that much is meant, set a higher daily-cost under thresholds in the exporter's config file, by default ~/.config/hermes-fleet-exporter/config.yml.
              runbook_url: docs/runbooks.md#hermesdailycosthigh
          - exp_labels: { instance: h, profile: jobs, severity: warning }
            exp_annotations:
              summary: A profile has spent a lot in a day.
              description: >-
                jobs on h (atlas:/srv/h): A profile has spent a lot in a day. Spent in 24 hours: $20.00. Next: See where it went with `HERMES_HOME=/srv/h hermes -p jobs insights --days 1`. If that much is meant, set a higher daily-cost under thresholds in the exporter's config file, by default ~/.config/hermes-fleet-exporter/config.yml.
              runbook_url: docs/runbooks.md#hermesdailycosthigh

  - name: a retry loop and a night of cron calls warn, and busy work does not
    interval: 5m
    input_series:
      # 18.7 million tokens in 5 hours, from the fourth hour on.
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="loop", spender="all"}'
        values: '60000x48 684000+624000x5 3804000x35'
      # 500 calls of 16,000 tokens in 8 hours.
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="night", spender="all"}'
        values: '0x48 168000+168000x5 1008000x35'
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="night", spender="cron"}'
        values: '0x48 168000+168000x5 1008000x35'
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="afternoon", spender="all"}'
        values: '0x48 400000+400000x5 2400000x35'
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="steady", spender="all"}'
        values: '10800000x90'
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="doubled", spender="all"}'
        values: '2400000x48 2800000+400000x5 4800000x35'
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="burst", spender="all"}'
        values: '0x48 4000000+4000000x5 20000000-4000000x5 0x29'
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="hourly-job", spender="all"}'
        values: '0x11 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5'
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="hourly-job", spender="cron"}'
        values: '0x11 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5 0x5 1800000x5'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTokenRunaway", alertstate="firing"})
        eval_time: 5h
        exp_samples: []
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTokenRunaway", alertstate="firing"})
        eval_time: 5h30m
        exp_samples:
          - { labels: '{profile="loop", severity="warning"}', value: 1 }
          - { labels: '{profile="night", severity="warning"}', value: 1 }
      - expr: count by (profile) (last_over_time(ALERTS{alertname="HermesTokenRunaway", alertstate="firing"}[7h]))
        eval_time: 7h
        exp_samples:
          - { labels: '{profile="loop"}', value: 1 }
          - { labels: '{profile="night"}', value: 1 }

  - name: two heavy hours a day are usual by the second day
    interval: 5m
    input_series:
      - series: 'hermes_fleet_tokens_per_hour{instance="h", profile="daily", spender="all"}'
        values: '0x47 1000000+1000000x5 6000000x17 5000000-1000000x5 0x257 1000000+1000000x5 6000000x17 5000000-1000000x5 0x14'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTokenRunaway", alertstate="firing"})
        eval_time: 5h45m
        exp_samples:
          - { labels: '{profile="daily", severity="warning"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTokenRunaway", alertstate="firing"})
        eval_time: 29h45m
        exp_samples: []
