# What the exporter cannot see, or no longer finds.
evaluation_interval: 1m

tests:
  - name: a store that the exporter knows to be gone pages, with no history
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_missing{instance="h", profile="hit"}'
        values: '1x30'
      - series: 'hermes_fleet_store_missing{instance="h", profile="present"}'
        values: '0x30'
      - series: 'hermes_fleet_store_missing{instance="h", profile="put-back"}'
        values: '1x9 0x20'
      - series: 'hermes_fleet_profile_info{instance="h", profile="new"}'
        values: '1x30'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreMissing", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreMissing", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a quarantined store pages for two days
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_quarantine_timestamp_seconds{instance="h", profile="hit"}'
        values: '-172000x30'
      - series: 'hermes_fleet_store_quarantine_timestamp_seconds{instance="h", profile="old"}'
        values: '-172800x30'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreQuarantined", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreQuarantined", alertstate="firing"})
        eval_time: 14m
        exp_samples: []

  - name: backups of over 5 GiB warn
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_backup_bytes{instance="h", profile="hit"}'
        values: '94000000000x30'
      - series: 'hermes_fleet_store_backup_bytes{instance="h", profile="miss"}'
        values: '5368709120x30'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreBackupsLarge", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a home that is gone pages once, and its stores and collectors raise nothing of their own
    interval: 1m
    input_series:
      - series: 'hermes_fleet_collector_error{instance="hit", collector="discovery", reason="missing"}'
        values: '_x5 1x40'
      - series: 'hermes_fleet_collector_error{instance="hit", profile="ada", collector="files", reason="missing"}'
        values: '_x5 1x40'
      - series: 'hermes_fleet_profile_info{instance="hit", profile="ada"}'
        values: '1x45'
      - series: 'hermes_fleet_store_size_bytes{instance="hit", profile="ada"}'
        values: '4096x4 stale'
      - series: 'hermes_fleet_collector_success{instance="hit", profile="ada", collector="discovery"}'
        values: '1x45'
      - series: 'hermes_fleet_collector_error{instance="back", collector="discovery", reason="missing"}'
        values: '1x3 stale'
      - series: 'hermes_fleet_collector_success{instance="back", collector="discovery"}'
        values: '0x3 1x40'
      - series: 'hermes_fleet_collector_error{instance="one", profile="ada", collector="discovery", reason="missing"}'
        values: '1x45'
      - series: 'hermes_fleet_collector_error{instance="one", profile="ada", collector="cron", reason="missing"}'
        values: '1x45'
    promql_expr_test:
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesHomeMissing", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{instance="hit", severity="page"}', value: 1 }
      - expr: count by (instance, severity, level, cause) (ALERTS{alertname="HermesStoreMissing", alertstate="firing"})
        eval_time: 40m
        exp_samples: []
      - expr: count by (instance, collector, severity, level, cause) (ALERTS{alertname="HermesCollectorFailing", alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{instance="one", collector="discovery", severity="warning"}', value: 1 }

  - name: a page stays while its cause cannot be seen, and no longer
    interval: 1m
    input_series:
      - series: 'hermes_fleet_profile_info{instance="other", profile="unmounted"}'
        values: '1x90'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="paused", index="unicode"}'
        values: '0.5x39 stale'
      - series: 'hermes_fleet_collector_error{instance="h", profile="paused", collector="store", reason="paused"}'
        values: '_x40 1x50'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="failing", index="unicode"}'
        values: '0.5x39 stale'
      - series: 'hermes_fleet_collector_error{instance="h", profile="failing", collector="store", reason="timeout"}'
        values: '_x40 1x50'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="other", profile="unmounted", index="unicode"}'
        values: '0.5x39 stale'
      - series: 'hermes_fleet_collector_error{instance="other", collector="discovery", reason="missing"}'
        values: '_x40 1x50'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="deleted", index="unicode"}'
        values: '0.5x39 stale'
      - series: 'hermes_fleet_profile_info{instance="h", profile="deleted"}'
        values: '1x39 stale'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="other-fault", index="unicode"}'
        values: '0.5x39 1x50'
      - series: 'hermes_fleet_collector_error{instance="h", profile="other-fault", collector="cron", reason="invalid"}'
        values: '_x40 1x50'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="mended", index="unicode"}'
        values: '0.5x39 stale _x29 1x20'
      - series: 'hermes_fleet_collector_error{instance="h", profile="mended", collector="store", reason="paused"}'
        values: '_x40 1x29 stale'
      - series: 'hermes_fleet_collector_success{instance="h", profile="mended", collector="store"}'
        values: '1x39 0x29 1x20'
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="only-pending", index="unicode"}'
        values: '_x30 0.5x9 stale'
      - series: 'hermes_fleet_collector_error{instance="h", profile="only-pending", collector="store", reason="paused"}'
        values: '_x40 1x50'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - { labels: '{profile="paused", severity="page"}', value: 1 }
          - { labels: '{profile="failing", severity="page"}', value: 1 }
          - { labels: '{profile="unmounted", severity="page"}', value: 1 }
          - { labels: '{profile="mended", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - { labels: '{profile="paused", severity="page"}', value: 1 }
          - { labels: '{profile="failing", severity="page"}', value: 1 }
          - { labels: '{profile="unmounted", severity="page"}', value: 1 }

  - name: a held page says where it is, and that it is old
    interval: 1m
    input_series:
      - series: 'hermes_fleet_fts_completeness_ratio{instance="h", profile="ada", index="unicode"}'
        values: '0.5x39 stale'
      - series: 'hermes_fleet_collector_error{instance="h", profile="ada", collector="store", reason="paused"}'
        values: '_x40 1x50'
      - series: 'hermes_fleet_root_info{instance="h", path="/srv/my agents", hostname="atlas"}'
        values: '1x90'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - { labels: '{profile="ada", severity="page"}', value: 1 }
    alert_rule_test:
      - alertname: HermesSearchIndexIncomplete
        eval_time: 60m
        exp_alerts:
          - exp_labels: { instance: h, profile: ada, index: unicode, severity: page }
            exp_annotations:
              summary: A search index lacks rows that it is meant to hold.
              description: >-
                ada on h (atlas:/srv/my agents, index unicode, as last seen): A search index lacks rows that it is meant to hold. Rows held: 50%. Next: Stop Hermes with `HERMES_HOME=/srv/my\ agents hermes -p ada gateway stop`, back the store up with `cp -a /srv/my\ agents/profiles/ada/state.db* "$(mktemp -d ~/hermes-backup.XXXXXX)"`, and run `sqlite3 /srv/my\ agents/profiles/ada/state.db "INSERT INTO messages_fts (messages_fts) VALUES ('rebuild')"`. Afterwards, start Hermes with `HERMES_HOME=/srv/my\ agents nohup hermes -p ada gateway restart >/dev/null 2>&1 &`.
              runbook_url: docs/runbooks.md#hermessearchindexincomplete

  - name: a pause is as old as its file, for a root or one profile
    interval: 1m
    input_series:
      - series: 'hermes_fleet_paused{instance="hit"}'
        values: '1x30'
      - series: 'hermes_fleet_pause_timestamp_seconds{instance="hit"}'
        values: '-777600x30'
      - series: 'hermes_fleet_profile_paused{instance="h", profile="ada"}'
        values: '1x30'
      - series: 'hermes_fleet_pause_timestamp_seconds{instance="h", profile="ada"}'
        values: '-21601x30'
      - series: 'hermes_fleet_paused{instance="new"}'
        values: '1x30'
      - series: 'hermes_fleet_pause_timestamp_seconds{instance="new"}'
        values: '0x30'
      - series: 'hermes_fleet_paused{instance="over"}'
        values: '1x2 0x27'
      - series: 'hermes_fleet_pause_timestamp_seconds{instance="over"}'
        values: '-777600x2 stale'
    promql_expr_test:
      - expr: count by (instance, profile, severity, level, cause) (ALERTS{alertname="HermesPausedTooLong", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{instance="hit", severity="warning"}', value: 1 }
          - { labels: '{instance="h", profile="ada", severity="warning"}', value: 1 }

  - name: mending a stalled WAL gives the pinned page a hold of its own
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="mended"}'
        values: '67108864x140'
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="mended"}'
        values: '9000x69 20x70'
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="mended"}'
        values: '0x140'
      - series: 'hermes_fleet_store_wal_blocking_readers{instance="h", profile="mended"}'
        values: '1x69 0x70'
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="was-oversized"}'
        values: '900000000x69 67108864x70'
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="steady"}'
        values: '67108864x140'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalPinned", alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - { labels: '{profile="steady", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalPinned", alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - { labels: '{profile="steady", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalPinned", alertstate="firing"})
        eval_time: 133m
        exp_samples:
          - { labels: '{profile="steady", severity="page"}', value: 1 }
          - { labels: '{profile="mended", severity="page"}', value: 1 }
          - { labels: '{profile="was-oversized", severity="page"}', value: 1 }

  - name: parts that were measured before a VACUUM give no share
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="vacuumed"}'
        values: '400000000x30'
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="vacuumed", part="fts_trigram"}'
        values: '900000000x30'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesIndexShareHigh", alertstate="firing"})
        eval_time: 20m
        exp_samples: []
