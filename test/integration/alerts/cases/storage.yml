# The store and its WAL.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
evaluation_interval: 1m

tests:
  - name: a WAL at 64 MiB pages after an hour
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="hit"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="miss"}'
        values: 67108863x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalPinned", alertstate="firing"})
        eval_time: 59m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalPinned", alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: the pinned page gives the step that fits its checkpoints
    interval: 1m
    input_series:
      - series: 'hermes_fleet_root_info{instance="h", path="/srv/h", hostname="atlas"}'
        values: '1x200'
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="healthy"}'
        values: 663x70
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="healthy"}'
        values: 663x70
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="healthy"}'
        values: 1+1x70
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="healthy"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="starved"}'
        values: 5000+10x70
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="starved"}'
        values: 303x70
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="starved"}'
        values: 7x70
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="starved"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="unknown"}'
        values: 67108864x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalPinned", alertstate="pending"})
        eval_time: 0m
        exp_samples:
          - { labels: '{profile="healthy", severity="page"}', value: 1 }
          - { labels: '{profile="starved", severity="page"}', value: 1 }
          - { labels: '{profile="unknown", severity="page"}', value: 1 }
    alert_rule_test:
      - alertname: HermesWalPinned
        eval_time: 60m
        exp_alerts:
          - exp_labels: { instance: h, profile: healthy, severity: page }
            exp_annotations:
              summary: A WAL has stayed at Hermes's size limit, or above it.
              description: >-
                healthy on h (atlas:/srv/h): A WAL has stayed at Hermes's size limit, or above it. Size: 64MiB. Next: Nothing is at risk. To be told only of a stalled or oversized WAL, run `hermes-fleet-exporter accept HermesWalPinned --profile healthy`. To get the space back, stop every process that `lsof /srv/h/profiles/healthy/state.db` lists once, beginning with `HERMES_HOME=/srv/h hermes -p healthy gateway stop`; the last to close removes the WAL. Never delete it by hand. Afterwards, start Hermes with `HERMES_HOME=/srv/h nohup hermes -p healthy gateway restart >/dev/null 2>&1 &`.
              runbook_url: docs/runbooks.md#hermeswalpinned
          - exp_labels: { instance: h, profile: starved, severity: page }
            exp_annotations:
              summary: A WAL has stayed at Hermes's size limit, or above it.
              description: >-
                starved on h (atlas:/srv/h): A WAL has stayed at Hermes's size limit, or above it. Size: 64MiB. Next: End or restart the reader; it is among those that `lsof /srv/h/profiles/starved/state.db` lists. Never delete the WAL.
              runbook_url: docs/runbooks.md#hermeswalpinned
          - exp_labels: { instance: h, profile: unknown, severity: page }
            exp_annotations:
              summary: A WAL has stayed at Hermes's size limit, or above it.
              description: >-
                unknown on h (atlas:/srv/h): A WAL has stayed at Hermes's size limit, or above it. Size: 64MiB. Next: If no Hermes is running there, a writer died: `HERMES_HOME=/srv/h nohup hermes -p unknown gateway restart >/dev/null 2>&1 &` recovers the WAL. Never delete it by hand.
              runbook_url: docs/runbooks.md#hermeswalpinned

  - name: starved checkpoints page, whatever the size
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="hit"}'
        values: 4001x60
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="hit"}'
        values: 303x60
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="hit"}'
        values: 7x60
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="hit"}'
        values: 17825792x70
      - series: 'hermes_fleet_store_wal_blocking_readers{instance="h", profile="hit"}'
        values: 1x60
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="overlapping"}'
        values: 4001+300x60
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="overlapping"}'
        values: 3685+300x60
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="overlapping"}'
        values: 7x60
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="overlapping"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="few-frames"}'
        values: 4000x60
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="few-frames"}'
        values: '0x60'
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="few-frames"}'
        values: 7x60
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="few-frames"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_blocking_readers{instance="h", profile="few-frames"}'
        values: 1x60
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="caught-up"}'
        values: 20000+10x60
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="caught-up"}'
        values: 20000+10x60
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="caught-up"}'
        values: 7x60
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="caught-up"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_blocking_readers{instance="h", profile="caught-up"}'
        values: '0x60'
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="restarting"}'
        values: 5000+1x60
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="restarting"}'
        values: '0x60'
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="restarting"}'
        values: 1+1x60
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="restarting"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_blocking_readers{instance="h", profile="restarting"}'
        values: 1x60
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="reader-gone"}'
        values: 20225x60
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="reader-gone"}'
        values: 303x60
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="reader-gone"}'
        values: 7x60
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="reader-gone"}'
        values: 67108864x70
      - series: 'hermes_fleet_store_wal_blocking_readers{instance="h", profile="reader-gone"}'
        values: '0x60'
      - series: 'hermes_fleet_store_wal_frames{instance="h", profile="closed"}'
        values: 5000x8 stale
      - series: 'hermes_fleet_store_wal_checkpointed_frames{instance="h", profile="closed"}'
        values: 0x8 stale
      - series: 'hermes_fleet_store_wal_generation{instance="h", profile="closed"}'
        values: 7x8 stale
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="closed"}'
        values: 20000000x8 0x50
      - series: 'hermes_fleet_store_wal_blocking_readers{instance="h", profile="closed"}'
        values: 1x8 stale
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalCheckpointStalled", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalCheckpointStalled", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="overlapping", severity="page"}', value: 1 }

  - name: a WAL over 512 MiB pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="hit"}'
        values: 536870913x70
      - series: 'hermes_fleet_store_wal_size_bytes{instance="h", profile="miss"}'
        values: 536870912x70
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalOversized", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesWalOversized", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a deleted WAL that is still held pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_deleted_wal_holders{instance="h", profile="hit"}'
        values: 1x70
      - series: 'hermes_fleet_store_deleted_wal_holders{instance="h", profile="miss"}'
        values: '0x70'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesDeletedWalHeld", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesDeletedWalHeld", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: an unreadable store pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_collector_error{instance="h", profile="hit", collector="store", reason="corrupt"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="store"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_error{instance="h", profile="busy", collector="store", reason="busy"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="busy", collector="store"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_error{instance="h", profile="other", collector="memory", reason="permission"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="other", collector="memory"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_error{instance="h", profile="mended", collector="store", reason="empty"}'
        values: 1x8
      - series: 'hermes_fleet_collector_success{instance="h", profile="mended", collector="store"}'
        values: 0x8 1x50
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreUnreadable", alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreUnreadable", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: damaged data pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_integrity_ok{instance="h", profile="hit", part="data"}'
        values: '0x60'
      - series: 'hermes_fleet_store_integrity_ok{instance="h", profile="miss", part="fts"}'
        values: '0x60'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreDamaged", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a store that is gone pages while its profile remains
    interval: 1m
    input_series:
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="files"}'
        values: '1x60'
      - series: 'hermes_fleet_collector_success{instance="h", profile="new", collector="files"}'
        values: '1x60'
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="hit"}'
        values: 4096x9 stale
      - series: 'hermes_fleet_profile_info{instance="h", profile="hit"}'
        values: 1x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="deleted"}'
        values: 4096x9 stale
      - series: 'hermes_fleet_profile_info{instance="h", profile="deleted"}'
        values: 1x9 stale
      - series: 'hermes_fleet_profile_info{instance="h", profile="new"}'
        values: 1x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="denied"}'
        values: 4096x9 stale
      - series: 'hermes_fleet_profile_info{instance="h", profile="denied"}'
        values: 1x60
      - series: 'hermes_fleet_collector_error{instance="h", profile="denied", collector="files", reason="permission"}'
        values: 1x60
      - series: 'hermes_fleet_collector_success{instance="h", profile="denied", collector="files"}'
        values: '0x60'
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreMissing", alertstate="firing"})
        eval_time: 24m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreMissing", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: losing half the messages warns
    interval: 1m
    input_series:
      - series: 'hermes_fleet_messages{instance="h", profile="hit"}'
        values: 1002x9 501x50
      - series: 'hermes_fleet_messages{instance="h", profile="miss"}'
        values: 1002x9 502x50
      - series: 'hermes_fleet_messages{instance="h", profile="small"}'
        values: 1000x9 0x50
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesMessagesDropped", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a large store warns, and never pages
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="hit"}'
        values: 314572801x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="miss"}'
        values: 314572800x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="huge"}'
        values: 524288001x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesStoreLarge", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
          - { labels: '{profile="huge", severity="warning", level="critical"}', value: 1 }

  - name: indexes that take over half of a large store warn
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="hit"}'
        values: 426770432x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="hit", part="fts_trigram"}'
        values: 169869312x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="hit", part="fts_unicode"}'
        values: 52428800x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="hit", part="messages"}'
        values: 94371840x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="miss"}'
        values: 419430400x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="miss", part="fts_trigram"}'
        values: 157286400x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="miss", part="fts_unicode"}'
        values: 52428800x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="miss", part="messages"}'
        values: 94371840x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="small"}'
        values: 314572800x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="small", part="fts_trigram"}'
        values: 157286400x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="small", part="fts_unicode"}'
        values: 52428800x60
      - series: 'hermes_fleet_store_part_bytes{instance="h", profile="small", part="messages"}'
        values: 94371840x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesIndexShareHigh", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: free pages that take over a quarter of a large store warn
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="hit"}'
        values: 419430400x60
      - series: 'hermes_fleet_store_free_bytes{instance="h", profile="hit"}'
        values: 105906176x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="miss"}'
        values: 419430400x60
      - series: 'hermes_fleet_store_free_bytes{instance="h", profile="miss"}'
        values: 104857600x60
      - series: 'hermes_fleet_store_size_bytes{instance="h", profile="small"}'
        values: 314572800x60
      - series: 'hermes_fleet_store_free_bytes{instance="h", profile="small"}'
        values: 209715200x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesFreePagesHigh", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a store that was lost for an empty one pages for two days
    interval: 1m
    input_series:
      - series: 'hermes_fleet_store_lost_timestamp_seconds{instance="h", profile="hit"}'
        values: '-170000x70'
      - series: 'hermes_fleet_store_lost_timestamp_seconds{instance="h", profile="miss"}'
        values: '-173000x70'
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesStoreQuarantined", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a full disk pages after a minute, and one that is nearly full does not yet
    interval: 1m
    input_series:
      - series: 'hermes_fleet_filesystem_free_bytes{instance="hit", profile="a", device="1"}'
        values: '0x70'
      - series: 'hermes_fleet_filesystem_full{instance="hit", profile="a", device="1"}'
        values: '1x70'
      - series: 'hermes_fleet_filesystem_free_bytes{instance="miss", profile="a", device="1"}'
        values: '2000000x70'
      - series: 'hermes_fleet_filesystem_size_bytes{instance="miss", profile="a", device="1"}'
        values: '2000000000x70'
    promql_expr_test:
      - expr: count by (instance, severity) (ALERTS{alertname="HermesDiskNearlyFull", alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - { labels: '{instance="hit", severity="page"}', value: 1 }
