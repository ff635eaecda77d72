# Is the store sound, and is its WAL being checkpointed? docs/runbooks.md explains each alert.
groups:
  - name: hermes-wal
    rules:
      # A WAL's size says nothing of this. A starved WAL has many frames, a backlog, and no restart, and either a
      # reader is seen to block it or it is still growing. The value is the frames in use.
      - record: profile:hermes_fleet_store_wal_frames:starved
        expr: |
          last_over_time(hermes_fleet_store_wal_frames[10m]) > 4000
          and last_over_time(hermes_fleet_store_wal_checkpointed_frames[10m]) < last_over_time(hermes_fleet_store_wal_frames[10m])
          and (
            last_over_time(hermes_fleet_store_wal_blocking_readers[10m]) > 0
            or changes(hermes_fleet_store_wal_frames[10m]) > 0
          )
          unless changes(hermes_fleet_store_wal_generation[3m]) > 0
          unless last_over_time(hermes_fleet_store_wal_size_bytes[10m]) == 0

      - alert: HermesWalCheckpointStalled
        expr: profile:hermes_fleet_store_wal_frames:starved
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A reader is starving a store's checkpoints, so its WAL can only grow.
          description: >-
            The WAL of {{ $labels.profile }} on {{ $labels.instance }} has {{ $value | printf "%.0f" }} frames and cannot
            restart. "hermes-fleet-exporter report" on that host names the reader.
          runbook_url: docs/runbooks.md#hermeswalcheckpointstalled

      - alert: HermesWalPinned
        expr: last_over_time(hermes_fleet_store_wal_size_bytes[10m]) >= 67108864
        for: 1h
        labels:
          severity: page # demote-pinned-wal
        annotations:
          summary: A WAL has stayed at 64 MiB or more.
          description: >-
            The WAL of {{ $labels.profile }} on {{ $labels.instance }} is {{ $value | humanize1024 }}B.
            {{ $store := printf "{instance=%q,profile=%q}" $labels.instance $labels.profile -}}
            {{ if printf "profile:hermes_fleet_store_wal_frames:starved%s" $store | query }}Checkpoints are stalled: a reader holds them back.
            {{- else }}{{ with printf "last_over_time(hermes_fleet_store_wal_frames%s[10m])" $store | query -}}
            Checkpoints are running, with {{ . | first | value | printf "%.0f" }} frames in use.
            {{- else }}Its -shm is missing or invalid, so the state of its checkpoints is unknown.{{ end }}{{ end }}
          runbook_url: docs/runbooks.md#hermeswalpinned

      - alert: HermesWalOversized
        expr: last_over_time(hermes_fleet_store_wal_size_bytes[10m]) > 536870912
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A WAL is over 512 MiB, and may fill the disk.
          description: The WAL of {{ $labels.profile }} on {{ $labels.instance }} is {{ $value | humanize1024 }}B.
          runbook_url: docs/runbooks.md#hermeswaloversized

      - alert: HermesDeletedWalHeld
        expr: last_over_time(hermes_fleet_store_deleted_wal_holders[10m]) > 0
        for: 5m
        labels:
          severity: page
        annotations:
          summary: A process holds a deleted WAL, so writes may be lost and Hermes refuses to open the store.
          description: 'Processes that hold a deleted WAL of {{ $labels.profile }} on {{ $labels.instance }}: {{ $value }}.'
          runbook_url: docs/runbooks.md#hermesdeletedwalheld

  - name: hermes-store
    rules:
      - alert: HermesStoreUnreadable
        expr: |
          last_over_time(hermes_fleet_collector_error{collector=~"store|discovery", reason=~"corrupt|not_sqlite|empty|permission"}[10m])
          unless on (instance, profile, collector) last_over_time(hermes_fleet_collector_success[10m]) == 1
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A store cannot be read.
          description: 'The store of {{ or $labels.profile "every profile" }} on {{ $labels.instance }} cannot be read: {{ $labels.reason }}.'
          runbook_url: docs/runbooks.md#hermesstoreunreadable

      - alert: HermesStoreDamaged
        expr: last_over_time(hermes_fleet_store_integrity_ok{part="data"}[10m]) == 0
        for: 5m
        labels:
          severity: page
        annotations:
          summary: SQLite finds damage in a store's data.
          description: The integrity check of {{ $labels.profile }} on {{ $labels.instance }} found a damaged b-tree, twice.
          runbook_url: docs/runbooks.md#hermesstoredamaged

      # The hold outlasts the 10 minutes for which a deleted profile, or a dead exporter, still seems to be there.
      - alert: HermesStoreMissing
        expr: |
          last_over_time(hermes_fleet_store_size_bytes[1d])
          and on (instance, profile) last_over_time(hermes_fleet_profile_info[10m])
          unless on (instance, profile) (
            hermes_fleet_store_size_bytes
            or hermes_fleet_messages
            or hermes_fleet_collector_error{collector="files", reason!="missing"}
          )
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A profile's store is gone.
          description: The store of {{ $labels.profile }} on {{ $labels.instance }} is gone. It last had {{ $value | humanize1024 }}B.
          runbook_url: docs/runbooks.md#hermesstoremissing

      - alert: HermesMessagesDropped
        expr: last_over_time(hermes_fleet_messages[10m]) / (max_over_time(hermes_fleet_messages[1d]) > 1000) <= 0.5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A store has lost half of its messages within a day.
          description: '{{ $labels.profile }} on {{ $labels.instance }} is down to {{ $value | humanizePercentage }} of the messages that it had.'
          runbook_url: docs/runbooks.md#hermesmessagesdropped

      - alert: HermesStoreLarge
        expr: last_over_time(hermes_fleet_store_size_bytes[10m]) > 314572800 <= 524288000
        for: 15m
        labels:
          severity: warning
        annotations: &large
          summary: A store is large.
          description: The store of {{ $labels.profile }} on {{ $labels.instance }} is {{ $value | humanize1024 }}B.
          runbook_url: docs/runbooks.md#hermesstorelarge

      - alert: HermesStoreLarge
        expr: last_over_time(hermes_fleet_store_size_bytes[10m]) > 524288000
        for: 15m
        labels:
          severity: warning
          level: critical
        annotations: *large

      - alert: HermesStoreGrowingFast
        expr: |
          (last_over_time(hermes_fleet_store_size_bytes[10m]) - last_over_time(hermes_fleet_store_size_bytes[1h] offset 3d)) / 3
          > 10485760
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A store has grown by over 10 MiB a day for 3 days.
          description: The store of {{ $labels.profile }} on {{ $labels.instance }} grows by {{ $value | humanize1024 }}B a day.
          runbook_url: docs/runbooks.md#hermesstoregrowingfast

      - alert: HermesIndexShareHigh
        expr: |
          sum without (part) (last_over_time(hermes_fleet_store_part_bytes{part=~"fts_.+"}[10m]))
          / (last_over_time(hermes_fleet_store_size_bytes[10m]) > 314572800)
          > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Search indexes take over half of a large store.
          description: Search indexes take {{ $value | humanizePercentage }} of the store of {{ $labels.profile }} on {{ $labels.instance }}.
          runbook_url: docs/runbooks.md#hermesindexsharehigh

      - alert: HermesFreePagesHigh
        expr: |
          last_over_time(hermes_fleet_store_free_bytes[10m])
          / (last_over_time(hermes_fleet_store_size_bytes[10m]) > 314572800)
          > 0.25
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: VACUUM would give back over a quarter of a large store.
          description: Free pages take {{ $value | humanizePercentage }} of the store of {{ $labels.profile }} on {{ $labels.instance }}.
          runbook_url: docs/runbooks.md#hermesfreepageshigh

      # Compaction frees no disk, so this is no fault.
      - alert: HermesCompactionIdle
        expr: |
          last_over_time(hermes_fleet_messages[10m]) - last_over_time(hermes_fleet_messages[1h] offset 2d) > 300
          and max_over_time(hermes_fleet_compacted_messages[2d]) <= last_over_time(hermes_fleet_compacted_messages[1h] offset 2d)
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A busy profile has compacted nothing for 48 hours.
          description: '{{ $labels.profile }} on {{ $labels.instance }} gained {{ $value | printf "%.0f" }} messages, and compacted none.'
          runbook_url: docs/runbooks.md#hermescompactionidle
