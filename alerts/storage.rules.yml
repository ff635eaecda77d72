# Is the store sound, and is its WAL being checkpointed?
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
#
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md). The exporter publishes
# that as hermes_fleet_threshold and hermes_fleet_accepted, which these rules read.
#
# last_over_time(...[10m]) is there so that a missed scrape or a restart of the exporter neither resolves an alert nor
# restarts its clock.
groups:
  - name: hermes-store
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: store

      # quarantine-recent, 2 d by default. A store that was set aside or lost for an empty one pages for this long.
      - record: store:hermes_fleet_threshold:quarantine_recent
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="quarantine-recent"}[10m]))
          or 172800 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_quarantine_timestamp_seconds[10m]))
          or 172800 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_lost_timestamp_seconds[10m]))

      # messages-dropped-min, 1,000 by default. A loss of messages warns only in a store that had more than this.
      - record: store:hermes_fleet_threshold:messages_dropped_min
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="messages-dropped-min"}[10m]))
          or 1000 * group by (instance, root, profile) (max_over_time(hermes_fleet_messages[1d]))

      # messages-left, 50.0% by default. A store that is down to this share of its messages warns.
      - record: store:hermes_fleet_threshold:messages_left
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="messages-left"}[10m]))
          or 0.5 * group by (instance, root, profile) (last_over_time(hermes_fleet_messages[10m]))

      # Profiles that the integrity collector cannot read now. Their pages are held, with the value -1.
      - record: store:hermes_fleet_unseen:integrity
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="integrity"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="integrity"}[10m]) == 1
            )
            or last_over_time(hermes_fleet_profile_paused[10m]) == 1
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) (
                hermes_fleet_collector_error{collector="discovery", profile=""}
                or last_over_time(hermes_fleet_paused[10m]) == 1
              )
            )
          )

      # Profiles that the files collector cannot read now. Their pages are held, with the value -1.
      - record: store:hermes_fleet_unseen:files
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="files"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="files"}[10m]) == 1
            )
            or last_over_time(hermes_fleet_profile_paused[10m]) == 1
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) (
                hermes_fleet_collector_error{collector="discovery", profile=""}
                or last_over_time(hermes_fleet_paused[10m]) == 1
              )
            )
          )

      - alert: HermesStoreUnreadable
        expr: |
          last_over_time(hermes_fleet_collector_error{collector=~"store|discovery", reason=~"corrupt|not_sqlite|empty|permission"}[10m])
          unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success[10m]) == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreUnreadable|", collector=""}[10m])
          unless on (instance, root, profile, collector) last_over_time(hermes_fleet_accepted{alert="HermesStoreUnreadable"}[10m])
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A store cannot be read.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The store cannot be read: {{ $labels.reason }}.
            Next: {{ if eq $labels.reason "permission" }}Compare the owners in `ls -la {{ $root }}{{ $folder }}` with
            the users that Hermes and the exporter run as. All three should be the same.
            {{- else if eq $labels.reason "corrupt" }}Stop Hermes with `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway), and copy the store with `cp -a
            {{ $root }}{{ $folder }}/state.db* "$(mktemp -d ~/hermes-backup.XXXXXX)"`. Then run `HERMES_HOME={{ $root }}
            hermes -p {{ $labels.profile }} sessions repair`. If that fails, save what can be read with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} sessions recover --source
            {{ $root }}{{ $folder }}/state.db --allow-partial --output ~/hermes-recovered-{{ $labels.profile }}.db`, set
            the store aside with `find {{ $root }}{{ $folder }}/ -maxdepth 1 '(' -name state.db -o -name 'state.db-*'
            ')' -exec mv {} "$(mktemp -d ~/hermes-backup.XXXXXX)" ';'`, and run `mv
            ~/hermes-recovered-{{ $labels.profile }}.db {{ $root }}{{ $folder }}/state.db`. Confirm with
            `hermes-fleet-exporter report --hermes.home {{ $root }} --collector.integrity`. Afterwards, start Hermes
            with `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
            {{- else }}Find the newest copy with `find {{ $root }}{{ $folder }}/state-snapshots
            {{ $root }}{{ $folder }}/backups -name state.db -o -name '*.zip'` and `find ~/ -maxdepth 1 -name
            'hermes-backup-*.zip'`, or take one of your own. Stop Hermes with `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway), set the store aside together with its WAL
            with `find {{ $root }}{{ $folder }}/ -maxdepth 1 '(' -name state.db -o -name 'state.db-*' ')' -exec mv {}
            "$(mktemp -d ~/hermes-backup.XXXXXX)" ';'`, and run `cp COPY {{ $root }}{{ $folder }}/state.db`. Afterwards,
            start Hermes with `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.{{ end }}
          runbook_url: docs/runbooks.md#hermesstoreunreadable

      - alert: HermesStoreDamaged
        expr: |
          (
            max without (part) (last_over_time(hermes_fleet_store_integrity_ok{part="data"}[10m]) == 0)
            or max without (collector, reason) (
              last_over_time(hermes_fleet_collector_error{collector=~"pages|usage|answers|days", reason="corrupt"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success[10m]) == 1
            )
            or (
              group without (alertname, alertstate, severity, part) (
                ALERTS{alertname="HermesStoreDamaged", alertstate="firing", severity="page", part="data"}
              ) * -1
              and store:hermes_fleet_unseen:integrity
              unless on (instance, root, profile) last_over_time(hermes_fleet_store_integrity_ok{part="data"}[10m])
              unless on (instance, root, profile) last_over_time(hermes_fleet_collector_error{collector=~"pages|usage|answers|days", reason="corrupt"}[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreDamaged|"}[10m])
        for: 5m
        labels:
          severity: page
          part: data
        annotations:
          summary: SQLite finds damage in a store's data.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}SQLite finds damage in a store's data. The exporter cannot see it
            now.{{ else }}SQLite finds a damaged b-tree in the store. Every further write may spread it.{{ end }}
            Next: Stop Hermes with `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway), and copy the store with `cp -a
            {{ $root }}{{ $folder }}/state.db* "$(mktemp -d ~/hermes-backup.XXXXXX)"`. Then run `HERMES_HOME={{ $root }}
            hermes -p {{ $labels.profile }} sessions repair`. If that fails, save what can be read with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} sessions recover --source
            {{ $root }}{{ $folder }}/state.db --allow-partial --output ~/hermes-recovered-{{ $labels.profile }}.db`, set
            the store aside with `find {{ $root }}{{ $folder }}/ -maxdepth 1 '(' -name state.db -o -name 'state.db-*'
            ')' -exec mv {} "$(mktemp -d ~/hermes-backup.XXXXXX)" ';'`, and run `mv
            ~/hermes-recovered-{{ $labels.profile }}.db {{ $root }}{{ $folder }}/state.db`. Confirm with
            `hermes-fleet-exporter report --hermes.home {{ $root }} --collector.integrity`. Afterwards, start Hermes
            with `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
          runbook_url: docs/runbooks.md#hermesstoredamaged

      - alert: HermesStoreMissing
        expr: |
          (
            last_over_time(hermes_fleet_store_missing[10m]) == 1
            or (
              (
                max_over_time(hermes_fleet_store_size_bytes[1d])
                or group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesStoreMissing"}[10m]))
              )
              and on (instance, root, profile) hermes_fleet_collector_success{collector="files"}
              unless hermes_fleet_store_size_bytes
              unless hermes_fleet_messages
              unless on (instance, root, profile) hermes_fleet_collector_error{collector="files", reason!="missing"}
              unless on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesStoreMissing", alertstate="firing", severity="page"}
              ) * -1
              and store:hermes_fleet_unseen:files
              unless last_over_time(hermes_fleet_store_missing[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreMissing|"}[10m])
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A profile's store is gone.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A profile's store is gone. The exporter cannot see it now.{{ else }}state.db is gone,
            and this profile had one.{{ end }}
            Next: Look for it with `ls -la {{ $root }}{{ $folder }}`, or for a copy with `find
            {{ $root }}{{ $folder }}/state-snapshots {{ $root }}{{ $folder }}/backups -name state.db -o -name '*.zip'`
            and `find ~/ -maxdepth 1 -name 'hermes-backup-*.zip'`. Put it back before Hermes starts an empty one.
          runbook_url: docs/runbooks.md#hermesstoremissing

      - alert: HermesStoreQuarantined
        expr: |
          (
            (
              last_over_time(hermes_fleet_collector_last_success_timestamp_seconds{collector="files"}[10m])
                - ignoring (collector) group_right () last_over_time(hermes_fleet_store_quarantine_timestamp_seconds[10m])
              or time() - last_over_time(hermes_fleet_store_quarantine_timestamp_seconds[10m])
            ) < on (instance, root, profile) group_left () store:hermes_fleet_threshold:quarantine_recent
            or (
              last_over_time(hermes_fleet_collector_last_success_timestamp_seconds{collector="store"}[10m])
                - ignoring (collector) group_right () last_over_time(hermes_fleet_store_lost_timestamp_seconds[10m])
              or time() - last_over_time(hermes_fleet_store_lost_timestamp_seconds[10m])
            ) < on (instance, root, profile) group_left () store:hermes_fleet_threshold:quarantine_recent
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesStoreQuarantined", alertstate="firing", severity="page"}
              ) * -1
              and store:hermes_fleet_unseen:files
              unless last_over_time(hermes_fleet_store_quarantine_timestamp_seconds[10m])
              unless last_over_time(hermes_fleet_store_lost_timestamp_seconds[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreQuarantined|"}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: An empty store has taken the place of one that was set aside or lost.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}An empty store has taken the place of one that was set aside or lost. The exporter
            cannot see it now.{{ else }}An empty store has taken the place of one that was set aside or lost.{{ end }}
            Next: Find the newest copy with `find {{ $root }}{{ $folder }}/state-snapshots
            {{ $root }}{{ $folder }}/backups -name state.db -o -name '*.zip'` and `find ~/ -maxdepth 1 -name
            'hermes-backup-*.zip'`, or take one of your own. Stop Hermes with `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway), set the store aside together with its WAL
            with `find {{ $root }}{{ $folder }}/ -maxdepth 1 '(' -name state.db -o -name 'state.db-*' ')' -exec mv {}
            "$(mktemp -d ~/hermes-backup.XXXXXX)" ';'`, and run `cp COPY {{ $root }}{{ $folder }}/state.db`. Afterwards,
            start Hermes with `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
          runbook_url: docs/runbooks.md#hermesstorequarantined

      - alert: HermesMessagesDropped
        expr: |
          last_over_time(hermes_fleet_messages[10m]) / (
            max_over_time(hermes_fleet_messages[1d])
              > on (instance, root, profile) group_left () store:hermes_fleet_threshold:messages_dropped_min
          ) <= on (instance, root, profile) group_left () store:hermes_fleet_threshold:messages_left
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMessagesDropped|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A store has lost a large part of its messages.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The store is down to {{ $value | humanizePercentage }} of its messages.
            Next: Unless sessions were pruned on purpose, look for a copy with `ls -la {{ $root }}{{ $folder }}` before
            anything overwrites it.
          runbook_url: docs/runbooks.md#hermesmessagesdropped

  - name: hermes-wal
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: wal

      # wal-stalled-frames, 4,000 by default. A stalled WAL pages only with more frames than this in use.
      - record: wal:hermes_fleet_threshold:wal_stalled_frames
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="wal-stalled-frames"}[10m]))
          or 4000 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_wal_frames[10m]))

      # wal-oversized, 512.0 MiB by default. A larger WAL pages.
      - record: wal:hermes_fleet_threshold:wal_oversized
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="wal-oversized"}[10m]))
          or 536870912 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_wal_size_bytes[10m]))

      # wal-pinned, 64.0 MiB by default. A WAL that stays at this size or more pages.
      - record: wal:hermes_fleet_threshold:wal_pinned
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="wal-pinned"}[10m]))
          or 67108864 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_wal_size_bytes[10m]))

      # A WAL's size says nothing of this. A starved WAL has many frames, a backlog, and no restart, and either a
      # reader is seen to block it or it is still growing. The value is the frames in use.
      - record: profile:hermes_fleet_store_wal_frames:starved
        expr: |
          last_over_time(hermes_fleet_store_wal_frames[10m])
            > on (instance, root, profile) group_left () wal:hermes_fleet_threshold:wal_stalled_frames
          and last_over_time(hermes_fleet_store_wal_checkpointed_frames[10m])
            < last_over_time(hermes_fleet_store_wal_frames[10m])
          and (
            last_over_time(hermes_fleet_store_wal_blocking_readers[10m]) > 0
            or changes(hermes_fleet_store_wal_frames[10m]) > 0
          )
          unless changes(hermes_fleet_store_wal_generation[3m]) > 0
          unless last_over_time(hermes_fleet_store_wal_size_bytes[10m]) == 0

      # Profiles that the files collector cannot read now. Their pages are held, with the value -1.
      - record: wal:hermes_fleet_unseen:files
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="files"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="files"}[10m]) == 1
            )
            or last_over_time(hermes_fleet_profile_paused[10m]) == 1
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) (
                hermes_fleet_collector_error{collector="discovery", profile=""}
                or last_over_time(hermes_fleet_paused[10m]) == 1
              )
            )
          )

      # Profiles that the holders collector cannot read now. Their pages are held, with the value -1.
      - record: wal:hermes_fleet_unseen:holders
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="holders"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="holders"}[10m]) == 1
            )
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
          )

      - alert: HermesWalCheckpointStalled
        expr: |
          (
            profile:hermes_fleet_store_wal_frames:starved
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesWalCheckpointStalled", alertstate="firing", severity="page"}
              ) * -1
              and wal:hermes_fleet_unseen:files
              unless last_over_time(hermes_fleet_store_wal_frames[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesWalCheckpointStalled|"}[10m])
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A reader is starving a store's checkpoints, so its WAL can only grow.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A reader is starving a store's checkpoints, so its WAL can only grow. The exporter
            cannot see it now.{{ else }}A reader holds back the checkpoints of a WAL with {{ $value | printf "%.0f" }}
            frames.{{ end }}
            Next: End or restart the reader; it is among those that `lsof {{ $root }}{{ $folder }}/state.db` lists.
            Never delete the WAL.
          runbook_url: docs/runbooks.md#hermeswalcheckpointstalled

      - alert: HermesWalOversized
        expr: |
          (
            last_over_time(hermes_fleet_store_wal_size_bytes[10m])
              > on (instance, root, profile) group_left () wal:hermes_fleet_threshold:wal_oversized
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesWalOversized", alertstate="firing", severity="page"}
              ) * -1
              and wal:hermes_fleet_unseen:files
              unless last_over_time(hermes_fleet_store_wal_size_bytes[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesWalOversized|"}[10m])
        for: 15m
        labels:
          severity: page
        annotations:
          summary: A WAL is very large, and may fill the disk.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A WAL is very large, and may fill the disk. The exporter cannot see it
            now.{{ else }}The WAL is {{ $value | humanize1024 }}B.{{ end }}
            Next: {{ if printf `profile:hermes_fleet_store_wal_frames:starved{%s}` $its | query }}End or restart the
            reader; it is among those that `lsof {{ $root }}{{ $folder }}/state.db` lists. Never delete the WAL.
            {{- else }}Check the room left with `df -h {{ $root }}{{ $folder }}`. Then stop every process that `lsof
            {{ $root }}{{ $folder }}/state.db` lists once, beginning with `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway); the last to close removes the WAL. Never
            delete it by hand. Afterwards, start Hermes with `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.{{ end }}
          runbook_url: docs/runbooks.md#hermeswaloversized

      - alert: HermesWalPinned
        expr: |
          (
            (
              last_over_time(hermes_fleet_store_wal_size_bytes[10m])
                >= on (instance, root, profile) group_left () wal:hermes_fleet_threshold:wal_pinned
              unless on (instance, root, profile) (
                last_over_time(ALERTS{alertname=~"HermesWalCheckpointStalled|HermesWalOversized", alertstate="firing"}[2m])
                unless ALERTS{alertname=~"HermesWalCheckpointStalled|HermesWalOversized", alertstate="firing"}
              )
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesWalPinned", alertstate="firing", severity="page"}
              ) * -1
              and wal:hermes_fleet_unseen:files
              unless last_over_time(hermes_fleet_store_wal_size_bytes[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesWalPinned|"}[10m])
        for: 1h
        labels:
          severity: page # demote-pinned-wal
        annotations:
          summary: A WAL has stayed at Hermes's size limit, or above it.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A WAL has stayed at Hermes's size limit, or above it. The exporter cannot see it
            now.{{ else }}The WAL is {{ $value | humanize1024 }}B.{{ end }}
            Next: {{ if printf `profile:hermes_fleet_store_wal_frames:starved{%s}` $its | query }}End or restart the
            reader; it is among those that `lsof {{ $root }}{{ $folder }}/state.db` lists. Never delete the WAL.
            {{- else if printf `last_over_time(hermes_fleet_store_wal_frames{%s}[10m])` $its | query }}Nothing is at
            risk. To be told only of a stalled or oversized WAL, run `hermes-fleet-exporter accept HermesWalPinned
            --profile
            {{ if eq $labels.root "" }}{{ else }}{{ $labels.root | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}/{{ end }}{{ $labels.profile }}`.
            To get the space back, stop every process that `lsof {{ $root }}{{ $folder }}/state.db` lists once,
            beginning with `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway); the last to close removes the WAL. Never
            delete it by hand. Afterwards, start Hermes with `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
            {{- else }}If no Hermes is running there, a writer died: `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` recovers the WAL. Never delete it by hand.{{ end }}
          runbook_url: docs/runbooks.md#hermeswalpinned

      - alert: HermesDeletedWalHeld
        expr: |
          (
            last_over_time(hermes_fleet_store_deleted_wal_holders[10m]) > 0
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesDeletedWalHeld", alertstate="firing", severity="page"}
              ) * -1
              and wal:hermes_fleet_unseen:holders
              unless last_over_time(hermes_fleet_store_deleted_wal_holders[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesDeletedWalHeld|"}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: A process holds a deleted store or WAL, so writes may be lost and Hermes refuses to open the store.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A process holds a deleted store or WAL, so writes may be lost and Hermes refuses to
            open the store. The exporter cannot see it now.{{ else }}A process holds a deleted store or WAL, so writes
            may be lost and Hermes refuses to open the store.{{ end }}
            Next: Stop nothing yet: the holder has the last copy. `hermes-fleet-exporter report --hermes.home
            {{ $root }}` names it, and has the commands that save that copy.
          runbook_url: docs/runbooks.md#hermesdeletedwalheld

  - name: hermes-size
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: size

      # store-large, 300.0 MiB by default. A larger store warns.
      - record: size:hermes_fleet_threshold:store_large
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="store-large"}[10m]))
          or 314572800 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_size_bytes[10m]))

      # store-critical, 500.0 MiB by default. The warning for a large store is marked critical above this.
      - record: size:hermes_fleet_threshold:store_critical
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="store-critical"}[10m]))
          or 524288000 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_size_bytes[10m]))

      # index-share, 50.0% by default. A large store warns when its search indexes take more of it.
      - record: size:hermes_fleet_threshold:index_share
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="index-share"}[10m]))
          or 0.5 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_part_bytes{part=~"fts_unicode|fts_trigram|fts_cjk"}[10m]))

      # free-share, 25.0% by default. A large store warns when its free pages take more of it.
      - record: size:hermes_fleet_threshold:free_share
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="free-share"}[10m]))
          or 0.25 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_free_bytes[10m]))

      # store-growth-per-day, 10.0 MiB by default. A store that grows by more each day warns.
      - record: size:hermes_fleet_threshold:store_growth_per_day
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="store-growth-per-day"}[10m]))
          or 10485760 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_size_bytes[10m]))

      # store-backups, 5.0 GiB by default. Copies beside a store that take more warn.
      - record: size:hermes_fleet_threshold:store_backups
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="store-backups"}[10m]))
          or 5368709120 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_backup_bytes[10m]))

      # compaction-idle-messages, 300 by default. A profile that gains more messages in 48 hours, and compacts none,
      # gets a note.
      - record: size:hermes_fleet_threshold:compaction_idle_messages
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="compaction-idle-messages"}[10m]))
          or 300 * group by (instance, root, profile) (last_over_time(hermes_fleet_messages[10m]))

      # The share of a store that search indexes take. Parts that add up to more than the store were measured before
      # it shrank.
      - record: profile:hermes_fleet_store_index_bytes:ratio
        expr: |
          sum without (part) (last_over_time(hermes_fleet_store_part_bytes{part=~"fts_unicode|fts_trigram|fts_cjk"}[10m]))
            / last_over_time(hermes_fleet_store_size_bytes[10m])
          unless sum without (part) (last_over_time(hermes_fleet_store_part_bytes[10m]))
            > last_over_time(hermes_fleet_store_size_bytes[10m])

      - alert: HermesStoreLarge
        expr: |
          last_over_time(hermes_fleet_store_size_bytes[10m])
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_large
            <= on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_critical
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreLarge|", level=""}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A store is large.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The store is {{ $value | humanize1024 }}B.
            Next: See what `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} sessions prune --dry-run` would
            remove.
          runbook_url: docs/runbooks.md#hermesstorelarge

      - alert: HermesStoreLarge
        expr: |
          last_over_time(hermes_fleet_store_size_bytes[10m])
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_large
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_critical
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreLarge|", level=~"critical|"}[10m])
        for: 15m
        labels:
          severity: warning
          level: critical
        annotations:
          summary: A store is very large.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The store is {{ $value | humanize1024 }}B.
            Next: See what `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} sessions prune --dry-run` would
            remove.
          runbook_url: docs/runbooks.md#hermesstorelarge

      - alert: HermesStoreGrowingFast
        expr: |
          (
            last_over_time(hermes_fleet_store_size_bytes[10m])
              - last_over_time(hermes_fleet_store_size_bytes[1h] offset 3d)
          ) / 3 > on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_growth_per_day
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreGrowingFast|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A store is growing fast.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The store grows by {{ $value | humanize1024 }}B a day.
            Next: See what writes so much with `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} insights`. Run a
            job that writes much less often, or keep less history with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} config set sessions.retention_days 30`.
          runbook_url: docs/runbooks.md#hermesstoregrowingfast

      - alert: HermesIndexShareHigh
        expr: |
          profile:hermes_fleet_store_index_bytes:ratio
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:index_share
          and last_over_time(hermes_fleet_store_size_bytes[10m])
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_large
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesIndexShareHigh|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Search indexes take much of a large store.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Search indexes take {{ $value | humanizePercentage }} of the store.
            Next: With room on the disk for a second copy of the store, run `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway), and then `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} sessions optimize-storage`. Afterwards, start Hermes with `HERMES_HOME={{ $root }}
            nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
          runbook_url: docs/runbooks.md#hermesindexsharehigh

      - alert: HermesFreePagesHigh
        expr: |
          last_over_time(hermes_fleet_store_free_bytes[10m]) / last_over_time(hermes_fleet_store_size_bytes[10m])
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:free_share
          and last_over_time(hermes_fleet_store_size_bytes[10m])
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_large
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesFreePagesHigh|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: VACUUM would give back much of a large store.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Free pages take {{ $value | humanizePercentage }} of the store.
            Next: With room on the disk for a second copy of the store, run `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway), and then `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} sessions optimize`. Afterwards, start Hermes with `HERMES_HOME={{ $root }} nohup
            hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
          runbook_url: docs/runbooks.md#hermesfreepageshigh

      - alert: HermesStoreBackupsLarge
        expr: |
          last_over_time(hermes_fleet_store_backup_bytes[10m])
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:store_backups
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesStoreBackupsLarge|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Copies of a store take a lot of disk.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Backups and quarantined copies beside the store take {{ $value | humanize1024 }}B.
            Next: List them with `du -sh {{ $root }}{{ $folder }}/state.db.* {{ $root }}{{ $folder }}/state-snapshots`.
            Once the store is sound, move or remove the old ones.
          runbook_url: docs/runbooks.md#hermesstorebackupslarge

      - alert: HermesCompactionIdle
        expr: |
          (last_over_time(hermes_fleet_messages[10m]) - last_over_time(hermes_fleet_messages[1h] offset 2d)) / 2 * 2
            > on (instance, root, profile) group_left () size:hermes_fleet_threshold:compaction_idle_messages
          and max_over_time(hermes_fleet_compacted_messages[2d])
            <= last_over_time(hermes_fleet_compacted_messages[1h] offset 2d)
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCompactionIdle|"}[10m])
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A busy profile has compacted nothing for 48 hours.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The store gained {{ $value | printf "%.0f" }} messages in 48 hours, and none was compacted.
            Next: If long conversations hit the context limit, check the compression settings with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} config show`.
          runbook_url: docs/runbooks.md#hermescompactionidle

  - name: hermes-disk
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: disk

      # disk-free, 10.0 GiB by default. Less free space pages, if it is below `disk-free-percent` too.
      - record: disk:hermes_fleet_threshold:disk_free
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="disk-free"}[10m]))
          or 10737418240 * group by (instance, root, profile) (last_over_time(hermes_fleet_filesystem_free_bytes[10m]))

      # disk-free-percent, 5.00% by default. Less free space pages, if it is below `disk-free` too.
      - record: disk:hermes_fleet_threshold:disk_free_percent
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="disk-free-percent"}[10m]))
          or 5 * group by (instance, root, profile) (last_over_time(hermes_fleet_filesystem_free_bytes[10m]))

      # disk-full-within, 3 d by default. A disk that would be full sooner warns.
      - record: disk:hermes_fleet_threshold:disk_full_within
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="disk-full-within"}[10m]))
          or 259200 * group by (instance, root, profile) (last_over_time(hermes_fleet_filesystem_free_bytes[10m]))

      # disk-filling-free-percent, 50.0% by default. A filling disk warns only with less than this free.
      - record: disk:hermes_fleet_threshold:disk_filling_free_percent
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="disk-filling-free-percent"}[10m]))
          or 50 * group by (instance, root, profile) (last_over_time(hermes_fleet_filesystem_free_bytes[10m]))

      # vacuum-room, 2.0x by default. A disk warns when its free space is less than this many times the size of a
      # store.
      - record: disk:hermes_fleet_threshold:vacuum_room
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="vacuum-room"}[10m]))
          or 2 * group by (instance, root, profile) (last_over_time(hermes_fleet_filesystem_free_bytes[10m]))

      # home-part-large, 5.0 GiB by default. Logs, checkpoints, backups or dumps that take more warn.
      - record: disk:hermes_fleet_threshold:home_part_large
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="home-part-large"}[10m]))
          or 5368709120 * group by (instance, root, profile) (last_over_time(hermes_fleet_home_part_bytes{part=~"logs|checkpoints|backups|sessions"}[10m]))

      # store-backups, 5.0 GiB by default. Copies beside a store that take more warn.
      - record: disk:hermes_fleet_threshold:store_backups
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="store-backups"}[10m]))
          or 5368709120 * group by (instance, root, profile) (last_over_time(hermes_fleet_store_backup_bytes[10m]))

      # The largest part of any profile on each disk.
      - record: device:hermes_fleet_home_part_bytes:top
        expr: |
          topk without (root, profile, part) (
            1, last_over_time(hermes_fleet_home_part_bytes[10m])
              + ignoring (part, device) group_left (device) topk without (device) (1, last_over_time(hermes_fleet_filesystem_free_bytes[10m])) * 0
          )

      # The same, with the path of that profile's root.
      - record: device_path:hermes_fleet_home_part_bytes:top
        expr: |
          device:hermes_fleet_home_part_bytes:top
            + ignoring (profile, part, device, path, hostname) group_left (path) topk without (path, hostname) (1, last_over_time(hermes_fleet_root_info[10m])) * 0

      - alert: HermesDiskNearlyFull
        expr: |
          min without (root, profile) (
            last_over_time(hermes_fleet_filesystem_free_bytes[10m])
            and last_over_time(hermes_fleet_filesystem_full[10m])
            unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=""}[10m])
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesDiskNearlyFull|", level=~"critical|", device=""}[10m])
          unless on (instance, root, profile, device) last_over_time(hermes_fleet_accepted{alert="HermesDiskNearlyFull", level=~"critical|"}[10m])
        for: 1m
        labels:
          severity: page
          level: critical
        annotations:
          summary: A disk that holds a store is full.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q}[10m])` $labels.instance | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}){{ end }}:
            A disk that holds a store is full.
            Next: See what is largest there, and how to shrink it, with `hermes-fleet-exporter report --hermes.home
            {{ with printf `device_path:hermes_fleet_home_part_bytes:top{instance=%q, device=%q}` $labels.instance $labels.device | query }}{{ first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}{{ else }}{{ $root }}{{ end }}`.
          runbook_url: docs/runbooks.md#hermesdisknearlyfull

      - alert: HermesDiskNearlyFull
        expr: |
          min without (root, profile) (
            last_over_time(hermes_fleet_filesystem_free_bytes[10m])
              < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:disk_free
            and last_over_time(hermes_fleet_filesystem_free_bytes[10m]) * 100
              / last_over_time(hermes_fleet_filesystem_size_bytes[10m])
              < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:disk_free_percent
            unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=""}[10m])
          )
          unless min without (root, profile) (
            last_over_time(hermes_fleet_filesystem_free_bytes[10m])
            and last_over_time(hermes_fleet_filesystem_full[10m])
            unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=""}[10m])
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesDiskNearlyFull|", level="", device=""}[10m])
          unless on (instance, root, profile, device) last_over_time(hermes_fleet_accepted{alert="HermesDiskNearlyFull", level=""}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: A disk that holds a store is nearly full.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q}[10m])` $labels.instance | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}){{ end }}:
            The disk has {{ $value | humanize1024 }}B free.
            Next: See what is largest there, and how to shrink it, with `hermes-fleet-exporter report --hermes.home
            {{ with printf `device_path:hermes_fleet_home_part_bytes:top{instance=%q, device=%q}` $labels.instance $labels.device | query }}{{ first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}{{ else }}{{ $root }}{{ end }}`.
          runbook_url: docs/runbooks.md#hermesdisknearlyfull

      - alert: HermesDiskFillingUp
        expr: |
          min without (root, profile) (
            (
              (
                last_over_time(hermes_fleet_filesystem_free_bytes[10m])
                  / (deriv(hermes_fleet_filesystem_free_bytes[6h]) * 86400 / -86400 > 0)
                  < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:disk_full_within
                and last_over_time(hermes_fleet_filesystem_free_bytes[10m]) / (
                  (
                    last_over_time(hermes_fleet_filesystem_free_bytes[10m])
                      - last_over_time(hermes_fleet_filesystem_free_bytes[10m] offset 1h)
                  ) * 24 / -86400 > 0
                ) < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:disk_full_within
              )
              or (
                last_over_time(hermes_fleet_filesystem_free_bytes[10m]) / (
                  (
                    last_over_time(hermes_fleet_filesystem_free_bytes[10m])
                      - last_over_time(hermes_fleet_filesystem_free_bytes[1h] offset 1d)
                  ) / 1 / -86400 > 0
                ) < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:disk_full_within
                and last_over_time(hermes_fleet_filesystem_free_bytes[10m]) / (
                  (
                    last_over_time(hermes_fleet_filesystem_free_bytes[1h] offset 1d)
                      - last_over_time(hermes_fleet_filesystem_free_bytes[1h] offset 2d)
                  ) / -86400 > 0
                ) < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:disk_full_within
              )
            )
            and last_over_time(hermes_fleet_filesystem_free_bytes[10m]) * 100
              / last_over_time(hermes_fleet_filesystem_size_bytes[10m])
              < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:disk_filling_free_percent
            unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=""}[10m])
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesDiskFillingUp|", device=""}[10m])
          unless on (instance, root, profile, device) last_over_time(hermes_fleet_accepted{alert="HermesDiskFillingUp"}[10m])
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: A disk that holds a store will soon be full.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q}[10m])` $labels.instance | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}){{ end }}:
            At this rate, the disk will be full in {{ $value | humanizeDuration }}.
            Next: See what is largest there, and how to shrink it, with `hermes-fleet-exporter report --hermes.home
            {{ with printf `device_path:hermes_fleet_home_part_bytes:top{instance=%q, device=%q}` $labels.instance $labels.device | query }}{{ first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}{{ else }}{{ $root }}{{ end }}`.
          runbook_url: docs/runbooks.md#hermesdiskfillingup

      - alert: HermesNoRoomToVacuum
        expr: |
          min without (root, profile) (
            last_over_time(hermes_fleet_filesystem_free_bytes[10m])
            and last_over_time(hermes_fleet_filesystem_free_bytes[10m])
              / ignoring (device) group_left () last_over_time(hermes_fleet_store_size_bytes[10m])
              < on (instance, root, profile) group_left () disk:hermes_fleet_threshold:vacuum_room
            unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=""}[10m])
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesNoRoomToVacuum|", device=""}[10m])
          unless on (instance, root, profile, device) last_over_time(hermes_fleet_accepted{alert="HermesNoRoomToVacuum"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A disk has too little room to VACUUM a store.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q}[10m])` $labels.instance | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}){{ end }}:
            The disk's {{ $value | humanize1024 }}B of free space may not be enough to VACUUM its largest store.
            Next: See what is largest there, and how to shrink it, with `hermes-fleet-exporter report --hermes.home
            {{ with printf `device_path:hermes_fleet_home_part_bytes:top{instance=%q, device=%q}` $labels.instance $labels.device | query }}{{ first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}{{ else }}{{ $root }}{{ end }}`.
          runbook_url: docs/runbooks.md#hermesnoroomtovacuum

      - alert: HermesHomePartLarge
        expr: |
          last_over_time(hermes_fleet_home_part_bytes{part=~"logs|checkpoints|backups|sessions"}[10m])
            > on (instance, root, profile) group_left () disk:hermes_fleet_threshold:home_part_large
          unless (
            last_over_time(hermes_fleet_home_part_bytes{part="backups"}[10m])
            and on (instance, root, profile) last_over_time(hermes_fleet_store_backup_bytes[10m])
              > on (instance, root, profile) group_left () disk:hermes_fleet_threshold:store_backups
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesHomePartLarge|", part=""}[10m])
          unless on (instance, root, profile, part) last_over_time(hermes_fleet_accepted{alert="HermesHomePartLarge"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile's logs, checkpoints, backups or dumps take a lot of disk.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The {{ $labels.part }} in the profile's folder take {{ $value | humanize1024 }}B.
            Next: {{ if eq $labels.part "logs" }}Find the largest logs with `du -ah {{ $root }}{{ $folder }}/logs | sort
            -h | tail`, and empty them with `truncate -s 0 FILE`. Deleting an open log frees nothing.
            {{- else if eq $labels.part "checkpoints" }}Run `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }}
            checkpoints prune`, which gives up old rollback history.
            {{- else if eq $labels.part "backups" }}Move or delete the old copies that `du -sh
            {{ $root }}{{ $folder }}/backups {{ $root }}{{ $folder }}/state-snapshots
            {{ $root }}{{ $folder }}/state.db.*` lists. Leave state.db and its -wal and -shm.
            {{- else if eq $labels.part "sessions" }}Delete old request dumps with `find
            {{ $root }}{{ $folder }}/sessions -name 'request_dump_*.json' -mtime +0 -delete`.
            {{- else }}Find what is large with `du -h {{ $root }}{{ $folder }}`.{{ end }}
          runbook_url: docs/runbooks.md#hermeshomepartlarge
