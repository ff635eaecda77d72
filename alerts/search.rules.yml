# Is search working?
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
#
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md). The exporter publishes
# that as hermes_fleet_threshold and hermes_fleet_accepted, which these rules read.
#
# last_over_time(...[10m]) is there so that a missed scrape or a restart of the exporter neither resolves an alert nor
# restarts its clock.
groups:
  - name: hermes-search
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: search

      # coverage-with-hole, 90.0% by default. With a broken trigram index, less coverage pages.
      - record: search:hermes_fleet_threshold:coverage_with_hole
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="coverage-with-hole"}[10m]))
          or 0.9 * group by (instance, root, profile) (last_over_time(hermes_fleet_trigram_coverage_ratio[10m]))

      # index-completeness, 95.0% by default. An index that holds less of its expected rows counts as broken, and
      # pages. The cjk index only warns.
      - record: search:hermes_fleet_threshold:index_completeness
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="index-completeness"}[10m]))
          or 0.95 * group by (instance, root, profile) (last_over_time(hermes_fleet_fts_completeness_ratio{index="trigram"}[10m]))
          or 0.95 * group by (instance, root, profile) (last_over_time(hermes_fleet_fts_completeness_ratio{index!="cjk"}[10m]))
          or 0.95 * group by (instance, root, profile) (last_over_time(hermes_fleet_fts_completeness_ratio{index="cjk"}[10m]))

      # coverage-thin, 50.0% by default. With a whole index, less coverage warns.
      - record: search:hermes_fleet_threshold:coverage_thin
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="coverage-thin"}[10m]))
          or 0.5 * group by (instance, root, profile) (last_over_time(hermes_fleet_trigram_coverage_ratio[10m]))

      # coverage-very-thin, 10.0% by default. With a whole index, less coverage pages.
      - record: search:hermes_fleet_threshold:coverage_very_thin
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="coverage-very-thin"}[10m]))
          or 0.1 * group by (instance, root, profile) (last_over_time(hermes_fleet_trigram_coverage_ratio[10m]))

      # coverage-min-messages, 1,000 by default. With fewer messages that have text, thin coverage only warns.
      - record: search:hermes_fleet_threshold:coverage_min_messages
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="coverage-min-messages"}[10m]))
          or 1000 * group by (instance, root, profile) (last_over_time(hermes_fleet_content_messages[10m]))

      # frozen-min-missing, 50 by default. An index that new messages do not reach warns only once it lacks this
      # many rows.
      - record: search:hermes_fleet_threshold:frozen_min_missing
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="frozen-min-missing"}[10m]))
          or 50 * group by (instance, root, profile) (last_over_time(hermes_fleet_fts_missing_documents[10m]))

      # frozen-share, 10.0% by default. An index that takes in less of the new messages warns.
      - record: search:hermes_fleet_threshold:frozen_share
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="frozen-share"}[10m]))
          or 0.1 * group by (instance, root, profile) (last_over_time(hermes_fleet_fts_expected_documents[10m]))

      # A rebuild that is getting somewhere. New messages are indexed even when the backfill is dead, so only a fall
      # in missing documents counts. With the 30-minute hold, the excuse lasts 6 hours at most.
      - record: index:hermes_fleet_fts_rebuilding:progressing
        expr: |
          last_over_time(hermes_fleet_fts_rebuilding[10m]) == 1
          and last_over_time(hermes_fleet_fts_missing_documents[10m])
            < max_over_time(hermes_fleet_fts_missing_documents[15m])
          unless (
            min_over_time(hermes_fleet_fts_rebuilding[330m]) == 1
            and last_over_time(hermes_fleet_fts_rebuilding[10m] offset 330m) == 1
          )

      # Profiles that the store collector cannot read now. Their pages are held, with the value -1.
      - record: search:hermes_fleet_unseen:store
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="store"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="store"}[10m]) == 1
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

      - alert: HermesTrigramCoverageLow
        expr: |
          (
            (
              last_over_time(hermes_fleet_trigram_coverage_ratio[10m])
                < on (instance, root, profile) group_left () search:hermes_fleet_threshold:coverage_with_hole
              and on (instance, root, profile) last_over_time(hermes_fleet_fts_completeness_ratio{index="trigram"}[10m])
                < on (instance, root, profile) group_left () search:hermes_fleet_threshold:index_completeness
              unless on (instance, root, profile) (
                index:hermes_fleet_fts_rebuilding:progressing
                and last_over_time(hermes_fleet_fts_rebuilding{index="trigram"}[10m])
              )
            )
            or (
              group without (alertname, alertstate, severity, cause) (
                ALERTS{alertname="HermesTrigramCoverageLow", alertstate="firing", severity="page", cause="missing_rows"}
              ) * -1
              and search:hermes_fleet_unseen:store
              unless last_over_time(hermes_fleet_trigram_coverage_ratio[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesTrigramCoverageLow|", severity=~"page|", cause=~"missing_rows|"}[10m])
        for: 30m
        labels:
          severity: page
          cause: missing_rows
        annotations:
          summary: Substring search misses much of a profile's history, because rows are missing from its index.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}Substring search misses much of a profile's history, because rows are missing from
            its index. The exporter cannot see it now.{{ else }}Rows are missing from the trigram index, and substring
            search sees at most {{ $value | humanizePercentage }} of the history.{{ end }}
            Next: The way to mend it depends on the store. `hermes-fleet-exporter report --hermes.home {{ $root }}
            --profile {{ $labels.profile }}` gives the steps.
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow

      - alert: HermesTrigramCoverageLow
        expr: |
          (
            (
              last_over_time(hermes_fleet_trigram_coverage_ratio[10m])
                < on (instance, root, profile) group_left () search:hermes_fleet_threshold:coverage_thin
              unless on (instance, root, profile) last_over_time(hermes_fleet_fts_completeness_ratio{index="trigram"}[10m])
                < on (instance, root, profile) group_left () search:hermes_fleet_threshold:index_completeness
              and (
                last_over_time(hermes_fleet_trigram_coverage_ratio[10m])
                  < on (instance, root, profile) group_left () search:hermes_fleet_threshold:coverage_very_thin
                and last_over_time(hermes_fleet_content_messages[10m])
                  >= on (instance, root, profile) group_left () search:hermes_fleet_threshold:coverage_min_messages
              )
              unless on (instance, root, profile) (
                index:hermes_fleet_fts_rebuilding:progressing
                and last_over_time(hermes_fleet_fts_rebuilding{index="trigram"}[10m])
              )
            )
            or (
              group without (alertname, alertstate, severity, cause) (
                ALERTS{alertname="HermesTrigramCoverageLow", alertstate="firing", severity="page", cause="by_design"}
              ) * -1
              and search:hermes_fleet_unseen:store
              unless last_over_time(hermes_fleet_trigram_coverage_ratio[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesTrigramCoverageLow|", severity=~"page|", cause=~"by_design|"}[10m])
        for: 30m
        labels:
          severity: page # demote-by-design
          cause: by_design
        annotations:
          summary: Substring search sees almost none of a profile's history, by design.
          description: >-
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}Substring search sees almost none of a profile's history, by design. The exporter
            cannot see it now.{{ else }}Substring search sees {{ $value | humanizePercentage }} of the messages that
            have text, by design.{{ end }}
            Next: A rebuild would change nothing. If word search is enough for those sessions, run
            `hermes-fleet-exporter accept HermesTrigramCoverageLow --profile
            {{ if eq $labels.root "" }}{{ else }}{{ $labels.root | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}/{{ end }}{{ $labels.profile }}
            --label cause=by_design`.
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow

      - alert: HermesTrigramCoverageLow
        expr: |
          last_over_time(hermes_fleet_trigram_coverage_ratio[10m])
            < on (instance, root, profile) group_left () search:hermes_fleet_threshold:coverage_thin
          unless on (instance, root, profile) last_over_time(hermes_fleet_fts_completeness_ratio{index="trigram"}[10m])
            < on (instance, root, profile) group_left () search:hermes_fleet_threshold:index_completeness
          unless (
            last_over_time(hermes_fleet_trigram_coverage_ratio[10m])
              < on (instance, root, profile) group_left () search:hermes_fleet_threshold:coverage_very_thin
            and last_over_time(hermes_fleet_content_messages[10m])
              >= on (instance, root, profile) group_left () search:hermes_fleet_threshold:coverage_min_messages
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesTrigramCoverageLow|", severity=~"warning|", cause=~"by_design|"}[10m])
        for: 30m
        labels:
          severity: warning
          cause: by_design
        annotations:
          summary: Substring search sees little of a profile's history, by design.
          description: >-
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Substring search sees {{ $value | humanizePercentage }} of the messages that have text, by design.
            Next: A rebuild would change nothing. If word search is enough for those sessions, run
            `hermes-fleet-exporter accept HermesTrigramCoverageLow --profile
            {{ if eq $labels.root "" }}{{ else }}{{ $labels.root | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}/{{ end }}{{ $labels.profile }}
            --label cause=by_design`.
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow

      - alert: HermesSearchIndexIncomplete
        expr: |
          (
            (
              last_over_time(hermes_fleet_fts_completeness_ratio{index!="cjk"}[10m])
                < on (instance, root, profile) group_left () search:hermes_fleet_threshold:index_completeness
              unless index:hermes_fleet_fts_rebuilding:progressing
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesSearchIndexIncomplete", alertstate="firing", severity="page"}
              ) * -1
              and on (instance, root, profile) search:hermes_fleet_unseen:store
              unless last_over_time(hermes_fleet_fts_completeness_ratio{index!="cjk"}[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSearchIndexIncomplete|", severity=~"page|", index=""}[10m])
          unless on (instance, root, profile, index) last_over_time(hermes_fleet_accepted{alert="HermesSearchIndexIncomplete", severity=~"page|"}[10m])
        for: 30m
        labels:
          severity: page
        annotations:
          summary: A search index lacks rows that it is meant to hold.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A search index lacks rows that it is meant to hold. The exporter cannot see it
            now.{{ else }}The {{ $labels.index }} index holds {{ $value | humanizePercentage }} of the rows that it
            should.{{ end }}
            Next: The way to mend it depends on the store. `hermes-fleet-exporter report --hermes.home {{ $root }}
            --profile {{ $labels.profile }}` gives the steps.
          runbook_url: docs/runbooks.md#hermessearchindexincomplete

      - alert: HermesSearchIndexIncomplete
        expr: |
          last_over_time(hermes_fleet_fts_completeness_ratio{index="cjk"}[10m])
            < on (instance, root, profile) group_left () search:hermes_fleet_threshold:index_completeness
          unless index:hermes_fleet_fts_rebuilding:progressing
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSearchIndexIncomplete|", severity=~"warning|", index=""}[10m])
          unless on (instance, root, profile, index) last_over_time(hermes_fleet_accepted{alert="HermesSearchIndexIncomplete", severity=~"warning|"}[10m])
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The optional cjk index lacks rows that it is meant to hold.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The {{ $labels.index }} index holds {{ $value | humanizePercentage }} of the rows that it should.
            Next: The way to mend it depends on the store. `hermes-fleet-exporter report --hermes.home {{ $root }}
            --profile {{ $labels.profile }}` gives the steps.
          runbook_url: docs/runbooks.md#hermessearchindexincomplete

      - alert: HermesSearchIndexFrozen
        expr: |
          last_over_time(hermes_fleet_fts_missing_documents[10m])
            >= on (instance, root, profile) group_left () search:hermes_fleet_threshold:frozen_min_missing
          and (
            (
              last_over_time(hermes_fleet_fts_expected_documents[10m])
                - last_over_time(hermes_fleet_fts_expected_documents[10m] offset 6h) > 0
              and last_over_time(hermes_fleet_fts_documents[10m]) - last_over_time(hermes_fleet_fts_documents[10m] offset 6h)
                < (
                  last_over_time(hermes_fleet_fts_expected_documents[10m])
                    - last_over_time(hermes_fleet_fts_expected_documents[10m] offset 6h)
                ) * on (instance, root, profile) group_left () search:hermes_fleet_threshold:frozen_share
            )
            or (
              group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesSearchIndexFrozen"}[10m]))
              unless last_over_time(hermes_fleet_fts_documents[10m]) - last_over_time(hermes_fleet_fts_documents[10m] offset 6h)
                > 0
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSearchIndexFrozen|", index=""}[10m])
          unless on (instance, root, profile, index) last_over_time(hermes_fleet_accepted{alert="HermesSearchIndexFrozen"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: New messages are not reaching a search index.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            New messages are not reaching the {{ $labels.index }} index, which now lacks {{ $value | printf "%.0f" }}
            rows.
            Next: The way to mend it depends on the store. `hermes-fleet-exporter report --hermes.home {{ $root }}
            --profile {{ $labels.profile }}` gives the steps.
          runbook_url: docs/runbooks.md#hermessearchindexfrozen

      - alert: HermesSearchIndexStale
        expr: |
          (
            last_over_time(hermes_fleet_fts_sync_triggers{index!="cjk"}[10m]) < 3
            or last_over_time(hermes_fleet_fts_stale{index!="cjk"}[10m]) == 1
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesSearchIndexStale", alertstate="firing", severity="page"}
              ) * -1
              and on (instance, root, profile) search:hermes_fleet_unseen:store
              unless last_over_time(hermes_fleet_fts_sync_triggers{index!="cjk"}[10m])
              unless last_over_time(hermes_fleet_fts_stale{index!="cjk"}[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSearchIndexStale|", severity=~"page|", index=""}[10m])
          unless on (instance, root, profile, index) last_over_time(hermes_fleet_accepted{alert="HermesSearchIndexStale", severity=~"page|"}[10m])
        for: 15m
        labels:
          severity: page
        annotations:
          summary: Hermes has stopped keeping a search index up to date.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}Hermes has stopped keeping a search index up to date. The exporter cannot see it
            now.{{ else }}New messages do not reach the {{ $labels.index }} index.{{ end }}
            Next: End every process that `lsof {{ $root }}{{ $folder }}/state.db` lists, then run
            `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermessearchindexstale

      - alert: HermesSearchIndexStale
        expr: |
          (
            last_over_time(hermes_fleet_fts_sync_triggers{index="cjk"}[10m]) < 3
            or last_over_time(hermes_fleet_fts_stale{index="cjk"}[10m]) == 1
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSearchIndexStale|", severity=~"warning|", index=""}[10m])
          unless on (instance, root, profile, index) last_over_time(hermes_fleet_accepted{alert="HermesSearchIndexStale", severity=~"warning|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Hermes has stopped keeping the optional cjk index up to date.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            New messages do not reach the {{ $labels.index }} index.
            Next: End every process that `lsof {{ $root }}{{ $folder }}/state.db` lists, then run
            `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermessearchindexstale

      - alert: HermesSearchIndexMalformed
        expr: |
          last_over_time(hermes_fleet_store_integrity_ok{part="fts"}[10m]) == 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSearchIndexMalformed|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: SQLite finds fault with a search index.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            SQLite finds fault with a search index. No message is lost.
            Next: Try a search in Hermes. If it fails, run `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway stop` (this stops every agent that shares the gateway), and then `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} sessions repair`. Confirm with `hermes-fleet-exporter report --hermes.home {{ $root }}
            --collector.integrity`. Afterwards, start Hermes with `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
          runbook_url: docs/runbooks.md#hermessearchindexmalformed
