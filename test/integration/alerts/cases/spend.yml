# Spend. Each step is 5 minutes, so a counter that gains 100,000 a step gains 1,200,000 an hour.
rule_files:
  - ../../../../alerts/*.rules.yml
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
      - series: 'hermes_fleet_cost_usd_total{instance="h", profile="jobs", model="m", source="cli"}'
        values: 0x30
      - series: 'hermes_fleet_session_cost_usd{instance="h", profile="chat", window="1d"}'
        values: 1x30
      - series: 'hermes_fleet_session_top_spender_info{instance="h", profile="chat", window="1d", model="small", source="cli"}'
        values: 1x30
      - series: 'hermes_fleet_cost_usd_total{instance="h", profile="chat", model="large", source="telegram"}'
        values: 0+2x9 18x20
      - series: 'hermes_fleet_cost_usd_total{instance="h", profile="chat", model="small", source="cli"}'
        values: 0 1x29
      # The window and the counter see the same spend, which is not added up.
      - series: 'hermes_fleet_session_cost_usd{instance="h", profile="busy", window="1d"}'
        values: 14x30
      - series: 'hermes_fleet_cost_usd_total{instance="h", profile="busy", model="m", source="cli"}'
        values: 0+1x14 14x15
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
                chat on h (atlas:/srv/h): It spent about $19.00 in 24 hours. Next: See where it went with `HERMES_HOME=/srv/h hermes -p chat insights --days 1`. If that much is meant, set a higher daily-cost under thresholds in the exporter's config file, by default ~/.config/hermes-fleet-exporter/config.yml.
              runbook_url: docs/runbooks.md#hermesdailycosthigh
          - exp_labels: { instance: h, profile: jobs, severity: warning }
            exp_annotations:
              summary: A profile has spent a lot in a day.
              description: >-
                jobs on h (atlas:/srv/h): It spent about $20.00 in 24 hours. Next: See where it went with `HERMES_HOME=/srv/h hermes -p jobs insights --days 1`. If that much is meant, set a higher daily-cost under thresholds in the exporter's config file, by default ~/.config/hermes-fleet-exporter/config.yml.
              runbook_url: docs/runbooks.md#hermesdailycosthigh

  - name: a retry loop and a night of cron calls warn, and busy work does not
    interval: 5m
    input_series:
      # 18.7 million tokens in 5 hours, from the fourth hour on.
      - series: 'hermes_fleet_tokens_total{instance="h", profile="loop", model="local/llama", source="telegram", kind="input"}'
        values: 0x48 312000+312000x40
      - series: 'hermes_fleet_tokens_total{instance="h", profile="loop", model="m", source="cli", kind="input"}'
        values: 0+5000x90
      # 500 calls of 16,000 tokens in 8 hours.
      - series: 'hermes_fleet_tokens_total{instance="h", profile="night", model="paid", source="cron", kind="input"}'
        values: 0x48 84000+84000x40
      - series: 'hermes_fleet_session_top_spender_info{instance="h", profile="night", window="1d", model="paid", source="cron", job_id="b2"}'
        values: 1x90
      - series: 'hermes_fleet_tokens_total{instance="h", profile="afternoon", model="m", source="cli", kind="input"}'
        values: 0x48 200000+200000x40
      - series: 'hermes_fleet_tokens_total{instance="h", profile="steady", model="m", source="cli", kind="input"}'
        values: 0+900000x90
      - series: 'hermes_fleet_tokens_total{instance="h", profile="doubled", model="m", source="cli", kind="input"}'
        values: 0+200000x48 10000000+400000x40
      - series: 'hermes_fleet_tokens_total{instance="h", profile="burst", model="m", source="cli", kind="input"}'
        values: 0x48 2000000+2000000x5 12000000x35
      - series: 'hermes_fleet_tokens_total{instance="h", profile="hourly-job", model="m", source="cron", kind="input"}'
        values: 0x11 900000x11 1800000x11 2700000x11 3600000x11 4500000x11 5400000x11 6300000x11
      # The exporter restarts, and its counter with it.
      - series: 'hermes_fleet_tokens_total{instance="h", profile="restarted", model="m", source="cli", kind="input"}'
        values: 90000000+9000x48 0+9000x40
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
      - series: 'hermes_fleet_tokens_total{instance="h", profile="daily", model="m", source="cli", kind="input"}'
        values: 0x47 500000+500000x23 12000000x263 12500000+500000x23 24000000x20
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTokenRunaway", alertstate="firing"})
        eval_time: 5h45m
        exp_samples:
          - { labels: '{profile="daily", severity="warning"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesTokenRunaway", alertstate="firing"})
        eval_time: 29h45m
        exp_samples: []
