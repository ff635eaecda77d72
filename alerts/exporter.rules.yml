# Can the figures be trusted?
# Only the two rules on `up` name the scrape job. Change them if yours is not hermes-fleet.
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
#
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md). The exporter publishes
# that as hermes_fleet_threshold and hermes_fleet_accepted, which these rules read.
#
# last_over_time(...[10m]) is there so that a missed scrape or a restart of the exporter neither resolves an alert nor
# restarts its clock.
groups:
  - name: hermes-exporter
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: exporter

      # pause-too-long, 6 h by default. A longer pause warns, and so does standing back for longer for Hermes's
      # maintenance.
      - record: exporter:hermes_fleet_threshold:pause_too_long
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="pause-too-long"}[10m]))
          or 21600 * group by (instance, root, profile) (last_over_time(hermes_fleet_pause_timestamp_seconds[10m]))
          or 21600 * group by (instance, root, profile) (hermes_fleet_store_maintenance_timestamp_seconds)

      # sample-grace, 5 min by default. Figures warn once they are this much older than two of their collector's
      # intervals.
      - record: exporter:hermes_fleet_threshold:sample_grace
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="sample-grace"}[10m]))
          or 300 * group by (instance, root, profile) (hermes_fleet_collector_last_success_timestamp_seconds)

      - alert: HermesExporterDown
        expr: |
          up{job="hermes-fleet"} == 0
          or absent(up{job="hermes-fleet"})
        for: 5m
        labels:
          severity: page
        annotations:
          summary: Nothing is watching Hermes.
          description: >-
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q}[10m])` $labels.instance | query }}
            ({{ first . | label "hostname" }}){{ end }}:
            {{ if eq $labels.instance "" }}The hermes-fleet job has no target.{{ else }}The exporter cannot be
            scraped.{{ end }}
            Next: Read the error on Prometheus's Targets page. On the host, try `curl 127.0.0.1:19742/-/healthy`.
          runbook_url: docs/runbooks.md#hermesexporterdown

      - alert: HermesHomeMissing
        expr: |
          last_over_time(hermes_fleet_collector_error{collector="discovery", profile="", reason=~"missing|io|timeout"}[10m])
          unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success[10m]) == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesHomeMissing|"}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: A whole Hermes home is gone.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The Hermes home is gone or does not answer: {{ $labels.reason }}. None of its profiles is being watched.
            Next: Check that its disk is mounted, with `df -h {{ $root }}` and `ls -la {{ $root }}`.
          runbook_url: docs/runbooks.md#hermeshomemissing

      - alert: HermesNoStores
        expr: |
          (
            (
              max without (path, hostname) (hermes_fleet_root_info)
              and on (instance, root) hermes_fleet_collector_success{collector=~"files|store"}
              unless on (instance, root) (
                hermes_fleet_store_size_bytes
                or hermes_fleet_messages
              )
              unless on (instance, root) hermes_fleet_collector_error{collector=~"files|store"}
            )
            or (
              up{job="hermes-fleet"} == 1
              unless on (instance) hermes_fleet_root_info
              unless on (instance) (
                hermes_fleet_store_size_bytes
                or hermes_fleet_messages
              )
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesNoStores|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: An exporter finds no store.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            No profile has a state.db.
            Next: Point --hermes.home at the folder that holds state.db and profiles/; `ls -la {{ $root }}` shows what
            this one holds.
          runbook_url: docs/runbooks.md#hermesnostores

      - alert: HermesPausedTooLong
        expr: |
          time() - last_over_time(hermes_fleet_pause_timestamp_seconds[10m])
            > on (instance, root, profile) group_left () exporter:hermes_fleet_threshold:pause_too_long
          and (
            last_over_time(hermes_fleet_paused[10m]) == 1
            or last_over_time(hermes_fleet_profile_paused[10m]) == 1
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesPausedTooLong|", cause=""}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: An exporter has been paused for a long time.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The pause file has been there for {{ $value | humanizeDuration }}, so {{ if eq $labels.profile "" }}no store
            is{{ else }}this store is not{{ end }} being read.
            Next: If the maintenance is over, run `rm
            {{ $root }}/.exporter-pause{{ if not (eq $labels.profile "") }}.{{ $labels.profile }}{{ end }}`.
          runbook_url: docs/runbooks.md#hermespausedtoolong

      - alert: HermesPausedTooLong
        expr: |
          max without (profile) (
            time() - hermes_fleet_store_maintenance_timestamp_seconds
              > on (instance, root, profile) group_left () exporter:hermes_fleet_threshold:pause_too_long
            unless last_over_time(hermes_fleet_accepted{alert=""}[10m])
          )
          unless last_over_time(hermes_fleet_paused[10m]) == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesPausedTooLong|", cause=~"maintenance|"}[10m])
        for: 5m
        labels:
          severity: warning
          cause: maintenance
        annotations:
          summary: The exporter has stood back for Hermes's maintenance for a long time.
          description: >-
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The exporter has stood back for Hermes's maintenance for a long time.
            Next: It may be waiting at a prompt. Find its terminal with `ps -eo pid,tty,etime,args | grep '[h]ermes'`,
            and answer it or end it.
          runbook_url: docs/runbooks.md#hermespausedtoolong

      - alert: HermesCollectorFailing
        expr: |
          last_over_time(hermes_fleet_collector_error{reason!="paused"}[10m])
          unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success[10m]) == 1
          unless last_over_time(hermes_fleet_collector_error{collector=~"store|discovery", reason=~"corrupt|not_sqlite|empty|permission"}[10m])
          unless last_over_time(hermes_fleet_collector_error{collector="discovery", profile="", reason=~"missing|io|timeout"}[10m])
          unless last_over_time(hermes_fleet_collector_error{collector=~"pages|usage|answers|days", reason="corrupt"}[10m])
          unless (
            (
              last_over_time(hermes_fleet_collector_error{profile!=""}[10m])
              and on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
            or (
              last_over_time(hermes_fleet_collector_error{collector!="discovery"}[10m])
              and on (instance, root, profile) hermes_fleet_collector_error{collector="discovery"}
            )
            or (
              last_over_time(hermes_fleet_collector_error{collector=~"usage|answers|days"}[10m])
              and on (instance, root, profile) hermes_fleet_collector_error{collector="store"}
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCollectorFailing|", collector=""}[10m])
          unless on (instance, root, profile, collector) last_over_time(hermes_fleet_accepted{alert="HermesCollectorFailing"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A collector is failing, so its figures are absent.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The {{ $labels.collector }} collector fails: {{ $labels.reason }}. Its figures, and the checks on them, are
            absent.
            Next: {{ if eq $labels.reason "permission" }}Compare the owners in `ls -la {{ $root }}{{ $folder }}` with
            the users that Hermes and the exporter run as.
            {{- else }}`hermes-fleet-exporter report --hermes.home {{ $root }}{{ if eq $labels.collector "pages" }}
            --collector.pages{{ end }}` names the file, and what is wrong with it. The collector recovers by itself once
            that is mended.{{ end }}
          runbook_url: docs/runbooks.md#hermescollectorfailing

      - alert: HermesSampleStale
        expr: |
          time() - hermes_fleet_collector_last_success_timestamp_seconds
            - ignoring (root, profile) group_left () hermes_fleet_collector_interval_seconds * 2
            > on (instance, root, profile) group_left () exporter:hermes_fleet_threshold:sample_grace
          unless on (instance, root) hermes_fleet_paused == 1
          unless on (instance, root, profile) hermes_fleet_profile_paused == 1
          unless on (instance, root) hermes_fleet_store_maintenance_timestamp_seconds
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSampleStale|", collector=""}[10m])
          unless on (instance, root, profile, collector) last_over_time(hermes_fleet_accepted{alert="HermesSampleStale"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A collector's figures are old, for its own interval.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The figures of the {{ $labels.collector }} collector are {{ $value | humanizeDuration }} older than they
            should be.
            Next: See what holds it up on the status page, or with `hermes-fleet-exporter report --hermes.home
            {{ $root }}{{ if eq $labels.collector "pages" }} --collector.pages{{ end }}`.
          runbook_url: docs/runbooks.md#hermessamplestale
