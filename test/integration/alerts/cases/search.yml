# Search indexes.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
evaluation_interval: 1m

tests:
  - name: coverage with missing rows pages after 30 minutes, and is pending at once
    interval: 1m
    input_series:
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="hit"}'
        values: 0.89x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="hit", index="trigram"}'
        values: 0.94x60
      - series: 'hermes_fleet_content_messages{instance="h", profile="hit"}'
        values: 500x60
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="covered"}'
        values: 0.9x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="covered", index="trigram"}'
        values: 0.5x60
      - series: 'hermes_fleet_content_messages{instance="h", profile="covered"}'
        values: 500x60
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="complete"}'
        values: 0.6x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="complete", index="trigram"}'
        values: 0.95x60
      - series: 'hermes_fleet_content_messages{instance="h", profile="complete"}'
        values: 500x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesTrigramCoverageLow", alertstate="pending"})
        eval_time: 0m
        exp_samples:
          - { labels: '{profile="hit", severity="page", cause="missing_rows"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesTrigramCoverageLow", alertstate="firing"})
        eval_time: 29m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesTrigramCoverageLow", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{profile="hit", severity="page", cause="missing_rows"}', value: 1 }

  - name: coverage that is thin by design pages only when it is very thin on a large store
    interval: 1m
    input_series:
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="hit"}'
        values: 0.099x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="hit", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_content_messages{instance="h", profile="hit"}'
        values: 1000x60
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="small"}'
        values: 0.01x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="small", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_content_messages{instance="h", profile="small"}'
        values: 999x60
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="thin"}'
        values: 0.1x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="thin", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_content_messages{instance="h", profile="thin"}'
        values: 5000x60
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="half"}'
        values: 0.5x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="half", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_content_messages{instance="h", profile="half"}'
        values: 5000x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesTrigramCoverageLow", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{profile="hit", severity="page", cause="by_design"}', value: 1 }
          - { labels: '{profile="small", severity="warning", cause="by_design"}', value: 1 }
          - { labels: '{profile="thin", severity="warning", cause="by_design"}', value: 1 }

  - name: an incomplete index pages, and an incomplete cjk index warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="hit", index="unicode"}'
        values: 0.94x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="miss", index="trigram"}'
        values: 0.95x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="cjk", index="cjk"}'
        values: 0.1x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 29m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="cjk", severity="warning"}', value: 1 }

  - name: missed scrapes neither restart the clock nor resolve the page, and a repair does
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="hit", index="trigram"}'
        values: 0.5x50 1x9
      - series: 'up{instance="h", job="hermes-fleet"}'
        values: '1x9 0x3 1x23 0x7 1x14'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 52m
        exp_samples: []

  - name: a rebuild is excused only while missing documents fall, and for 6 hours at most
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="hit", index="trigram"}'
        values: 0.3x400
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="hit", index="trigram"}'
        values: 7000x400
      - series: 'hermes_fleet_fts_rebuilding{instance="h", profile="hit", index="trigram"}'
        values: 1x400
      - series: 'hermes_fleet_fts_documents{instance="h", profile="hit", index="trigram"}'
        values: 100+20x400
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="falling", index="trigram"}'
        values: 0.3x400
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="falling", index="trigram"}'
        values: 7000-10x400
      - series: 'hermes_fleet_fts_rebuilding{instance="h", profile="falling", index="trigram"}'
        values: 1x400
      - series: 'hermes_fleet_fts_documents{instance="h", profile="falling", index="trigram"}'
        values: 100+20x400
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="stalls", index="trigram"}'
        values: 0.3x400
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="stalls", index="trigram"}'
        values: 7000-10x60 6400x340
      - series: 'hermes_fleet_fts_rebuilding{instance="h", profile="stalls", index="trigram"}'
        values: 1x400
      - series: 'hermes_fleet_fts_documents{instance="h", profile="stalls", index="trigram"}'
        values: 100+20x400
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="pruned", index="trigram"}'
        values: 0.3x400
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="pruned", index="trigram"}'
        values: 7000-10x400
      - series: 'hermes_fleet_fts_rebuilding{instance="h", profile="pruned", index="trigram"}'
        values: '0x400'
      - series: 'hermes_fleet_fts_documents{instance="h", profile="pruned", index="trigram"}'
        values: 100+20x400
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 31m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="pruned", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="pruned", severity="page"}', value: 1 }
          - { labels: '{profile="stalls", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 359m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="pruned", severity="page"}', value: 1 }
          - { labels: '{profile="stalls", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 6h
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="pruned", severity="page"}', value: 1 }
          - { labels: '{profile="stalls", severity="page"}', value: 1 }
          - { labels: '{profile="falling", severity="page"}', value: 1 }

  - name: a rebuild that is getting somewhere excuses low coverage too
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="hit", index="trigram"}'
        values: 0.3x60
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="hit", index="trigram"}'
        values: 7000x60
      - series: 'hermes_fleet_fts_rebuilding{instance="h", profile="hit", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_fts_documents{instance="h", profile="hit", index="trigram"}'
        values: 100+20x60
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="falling", index="trigram"}'
        values: 0.3x60
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="falling", index="trigram"}'
        values: 7000-10x60
      - series: 'hermes_fleet_fts_rebuilding{instance="h", profile="falling", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_fts_documents{instance="h", profile="falling", index="trigram"}'
        values: 100+20x60
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="hit"}'
        values: 0.05x60
      - series: 'hermes_fleet_trigram_coverage_ratio{instance="h", profile="falling"}'
        values: 0.05x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesTrigramCoverageLow", alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{profile="hit", severity="page", cause="missing_rows"}', value: 1 }

  - name: an index that gains 7 documents against 7,677 messages is frozen
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_documents{instance="h", profile="hit", index="trigram"}'
        values: 164x99 171x299
      - series: 'hermes_fleet_fts_expected_documents{instance="h", profile="hit", index="trigram"}'
        values: 200x99 7877x299
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="hit", index="trigram"}'
        values: 36x99 7706x299
      - series: 'hermes_fleet_fts_documents{instance="h", profile="keeps-up", index="trigram"}'
        values: 100+1x399
      - series: 'hermes_fleet_fts_expected_documents{instance="h", profile="keeps-up", index="trigram"}'
        values: 200+9x399
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="keeps-up", index="trigram"}'
        values: 100x399
      - series: 'hermes_fleet_fts_documents{instance="h", profile="few-missing", index="trigram"}'
        values: 100x399
      - series: 'hermes_fleet_fts_expected_documents{instance="h", profile="few-missing", index="trigram"}'
        values: 100x99 149x299
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="few-missing", index="trigram"}'
        values: 0x99 49x299
      - series: 'hermes_fleet_fts_documents{instance="h", profile="pruned", index="trigram"}'
        values: 900-1x399
      - series: 'hermes_fleet_fts_expected_documents{instance="h", profile="pruned", index="trigram"}'
        values: 2000-2x399
      - series: 'hermes_fleet_fts_missing_documents{instance="h", profile="pruned", index="trigram"}'
        values: 700x399
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexFrozen", alertstate="firing"})
        eval_time: 104m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexFrozen", alertstate="firing"})
        eval_time: 105m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexFrozen", alertstate="firing"})
        eval_time: 370m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a stale marker or a lost trigger pages, and only warns for cjk
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_stale{instance="h", profile="hit", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="hit", index="trigram"}'
        values: '0x60'
      - series: 'hermes_fleet_fts_stale{instance="h", profile="marker", index="trigram"}'
        values: 1x60
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="marker", index="trigram"}'
        values: 3x60
      - series: 'hermes_fleet_fts_stale{instance="h", profile="trigger", index="trigram"}'
        values: '0x60'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="trigger", index="trigram"}'
        values: 2x60
      - series: 'hermes_fleet_fts_stale{instance="h", profile="miss", index="trigram"}'
        values: '0x60'
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="miss", index="trigram"}'
        values: 3x60
      - series: 'hermes_fleet_fts_stale{instance="h", profile="cjk", index="cjk"}'
        values: 1x60
      - series: 'hermes_fleet_fts_sync_triggers{instance="h", profile="cjk", index="cjk"}'
        values: '0x60'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexStale", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexStale", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="marker", severity="page"}', value: 1 }
          - { labels: '{profile="trigger", severity="page"}', value: 1 }
          - { labels: '{profile="cjk", severity="warning"}', value: 1 }

  - name: a malformed index only warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_integrity_ok{instance="h", profile="hit", part="fts"}'
        values: '0x60'
      - series: 'hermes_fleet_store_integrity_ok{instance="h", profile="miss", part="data"}'
        values: '0x60'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexMalformed", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
