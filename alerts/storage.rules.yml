# Is the store sound, and is its WAL being checkpointed?
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
# The exporter judges, and a rule says how long to wait. Each needs the recording rules of exporter.rules.yml.
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md).
groups:
  - name: hermes-store
    interval: 30s
    rules:
      # A store cannot be read.
      - alert: HermesStoreUnreadable
        expr: hermes_fleet:finding:standing{alert="HermesStoreUnreadable"}
        for: 15m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A store cannot be read.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A store cannot be read. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstoreunreadable
      # SQLite finds damage in a store's data.
      - alert: HermesStoreDamaged
        expr: hermes_fleet:finding:standing{alert="HermesStoreDamaged"}
        for: 5m
        labels: { severity: page, part: data, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'SQLite finds damage in a store''s data.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): SQLite finds damage in a store''s data. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstoredamaged
      # A profile's store is gone.
      - alert: HermesStoreMissing
        expr: hermes_fleet:finding:standing{alert="HermesStoreMissing"}
        for: 15m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile''s store is gone.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile''s store is gone. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstoremissing
      # quarantine-recent, 2 d by default: A store that was set aside or lost for an empty one pages for this long.
      - alert: HermesStoreQuarantined
        expr: hermes_fleet:finding:standing{alert="HermesStoreQuarantined"}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'An empty store has taken the place of one that was set aside or lost.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): An empty store has taken the place of one that was set aside or lost. Time since: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstorequarantined
      # messages-dropped-min, 1,000 by default: A loss of messages warns only in a store that had more than this.
      # messages-left, 50% by default: A store that is down to this share of its messages warns.
      - alert: HermesMessagesDropped
        expr: hermes_fleet:finding:standing{alert="HermesMessagesDropped"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A store has lost a large part of its messages.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A store has lost a large part of its messages. Messages left: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmessagesdropped

  - name: hermes-wal
    interval: 30s
    rules:
      # wal-stalled-frames, 4,000 by default: A stalled WAL pages only with more frames than this in use.
      - alert: HermesWalCheckpointStalled
        expr: hermes_fleet:finding:standing{alert="HermesWalCheckpointStalled"}
        for: 15m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A reader is starving a store''s checkpoints, so its WAL can only grow.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A reader is starving a store''s checkpoints, so its WAL can only grow. Frames in use: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeswalcheckpointstalled
      # wal-oversized, 512 MiB by default: A larger WAL pages.
      - alert: HermesWalOversized
        expr: hermes_fleet:finding:standing{alert="HermesWalOversized"}
        for: 15m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A WAL is very large, and may fill the disk.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A WAL is very large, and may fill the disk. Size: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeswaloversized
      # wal-pinned, 64 MiB by default: A WAL that stays at this size or more pages.
      - alert: HermesWalPinned
        expr: hermes_fleet:finding:standing{alert="HermesWalPinned"}
        for: 1h
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' } # demote-pinned-wal
        annotations:
          summary: 'A WAL has stayed at Hermes''s size limit, or above it.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A WAL has stayed at Hermes''s size limit, or above it. Size: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeswalpinned
      # A process holds a deleted store or WAL, so writes may be lost and Hermes refuses to open the store.
      - alert: HermesDeletedWalHeld
        expr: hermes_fleet:finding:standing{alert="HermesDeletedWalHeld"}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A process holds a deleted store or WAL, so writes may be lost and Hermes refuses to open the store.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A process holds a deleted store or WAL, so writes may be lost and Hermes refuses to open the store. Holders: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesdeletedwalheld

  - name: hermes-size
    interval: 30s
    rules:
      # store-large, 300 MiB by default: A larger store warns.
      # store-critical, 500 MiB by default: The warning for a large store is marked critical above this.
      - alert: HermesStoreLarge
        expr: hermes_fleet:finding:standing{alert="HermesStoreLarge", level=""}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A store is large.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A store is large. Size: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstorelarge
      # store-large, 300 MiB by default: A larger store warns.
      # store-critical, 500 MiB by default: The warning for a large store is marked critical above this.
      - alert: HermesStoreLarge
        expr: hermes_fleet:finding:standing{alert="HermesStoreLarge", level="critical"}
        for: 15m
        labels: { severity: warning, level: critical, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A store is very large.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A store is very large. Size: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstorelarge
      # store-growth-per-day, 10 MiB by default: A store that grows by more each day warns.
      - alert: HermesStoreGrowingFast
        expr: hermes_fleet:finding:standing{alert="HermesStoreGrowingFast"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A store is growing fast.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A store is growing fast. Growth in a day: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstoregrowingfast
      # index-share, 50% by default: A large store warns when its search indexes take more of it.
      # store-large, 300 MiB by default: A larger store warns.
      - alert: HermesIndexShareHigh
        expr: hermes_fleet:finding:standing{alert="HermesIndexShareHigh"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Search indexes take much of a large store.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Search indexes take much of a large store. Their share: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesindexsharehigh
      # free-share, 25% by default: A large store warns when its free pages take more of it.
      # store-large, 300 MiB by default: A larger store warns.
      - alert: HermesFreePagesHigh
        expr: hermes_fleet:finding:standing{alert="HermesFreePagesHigh"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'VACUUM would give back much of a large store.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): VACUUM would give back much of a large store. Free pages: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesfreepageshigh
      # store-backups, 5 GiB by default: Copies beside a store that take more warn.
      - alert: HermesStoreBackupsLarge
        expr: hermes_fleet:finding:standing{alert="HermesStoreBackupsLarge"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Copies of a store take a lot of disk.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Copies of a store take a lot of disk. Size: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesstorebackupslarge
      # compaction-idle-messages, 300 by default: A profile that gains more messages in 48 hours, and compacts none, gets a note.
      - alert: HermesCompactionIdle
        expr: hermes_fleet:finding:standing{alert="HermesCompactionIdle"}
        for: 15m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A busy profile has compacted nothing for 48 hours.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A busy profile has compacted nothing for 48 hours. Messages gained: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescompactionidle

  - name: hermes-disk
    interval: 30s
    rules:
      # A disk that holds a store is full.
      - alert: HermesDiskNearlyFull
        expr: hermes_fleet:finding:standing{alert="HermesDiskNearlyFull", level="critical"}
        for: 1m
        labels: { severity: page, level: critical, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A disk that holds a store is full.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A disk that holds a store is full. Free: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesdisknearlyfull
      # disk-free, 10 GiB by default: Less free space pages, if it is below `disk-free-percent` too.
      # disk-free-percent, 5% by default: Less free space pages, if it is below `disk-free` too.
      - alert: HermesDiskNearlyFull
        expr: hermes_fleet:finding:standing{alert="HermesDiskNearlyFull", level=""}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A disk that holds a store is nearly full.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A disk that holds a store is nearly full. Free: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesdisknearlyfull
      # disk-full-within, 3 d by default: A disk that would be full sooner warns.
      # disk-filling-free-percent, 50% by default: A filling disk warns only with less than this free.
      - alert: HermesDiskFillingUp
        expr: hermes_fleet:finding:standing{alert="HermesDiskFillingUp"}
        for: 2h
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A disk that holds a store will soon be full.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A disk that holds a store will soon be full. Time left: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesdiskfillingup
      # vacuum-room, 2x by default: A disk warns when its free space is less than this many times the size of a store.
      - alert: HermesNoRoomToVacuum
        expr: hermes_fleet:finding:standing{alert="HermesNoRoomToVacuum"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A disk has too little room to VACUUM a store.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A disk has too little room to VACUUM a store. Free: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesnoroomtovacuum
      # home-part-large, 5 GiB by default: Logs, checkpoints, backups or dumps that take more warn.
      # store-backups, 5 GiB by default: Copies beside a store that take more warn.
      - alert: HermesHomePartLarge
        expr: hermes_fleet:finding:standing{alert="HermesHomePartLarge"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile''s logs, checkpoints, backups or dumps take a lot of disk.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile''s logs, checkpoints, backups or dumps take a lot of disk. Size: {{ $value | humanize1024 }}B. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeshomepartlarge
