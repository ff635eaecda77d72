# Is search working? docs/runbooks.md explains each alert.
#
# Rules in every file read last_over_time(...[10m]), so that a missed scrape or a restart of the exporter neither
# resolves an alert nor restarts its clock.
groups:
  - name: hermes-search
    rules:
      # A rebuild that is getting somewhere. New messages are indexed even when the backfill is dead, so only a fall
      # in missing documents counts. With the 30-minute hold, the excuse lasts 6 hours at most.
      - record: index:hermes_fleet_fts_rebuilding:progressing
        expr: |
          (
            last_over_time(hermes_fleet_fts_rebuilding[10m]) == 1
            and last_over_time(hermes_fleet_fts_missing_documents[10m]) < max_over_time(hermes_fleet_fts_missing_documents[15m])
          )
          unless (
            min_over_time(hermes_fleet_fts_rebuilding[330m]) == 1
            and last_over_time(hermes_fleet_fts_rebuilding[10m] offset 330m) == 1
          )

      - alert: HermesTrigramCoverageLow
        expr: |
          last_over_time(hermes_fleet_trigram_coverage_ratio[10m]) < 0.9
          and on (instance, profile) last_over_time(hermes_fleet_fts_completeness_ratio{index="trigram"}[10m]) < 0.95
          unless on (instance, profile) index:hermes_fleet_fts_rebuilding:progressing{index="trigram"}
        for: 30m
        labels:
          severity: page
          cause: missing_rows
        annotations:
          summary: Substring search misses much of a profile's history, because rows are missing from its index.
          description: >-
            Trigram coverage of {{ $labels.profile }} on {{ $labels.instance }} is {{ $value | humanizePercentage }}:
            {{ with printf "last_over_time(hermes_fleet_fts_missing_documents{instance=%q,profile=%q,index='trigram'}[10m])" $labels.instance $labels.profile | query }}{{ . | first | value | printf "%.0f" }}{{ end }}
            rows that the store means to index are missing. Rebuild the index.
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow

      - alert: HermesTrigramCoverageLow
        expr: |
          last_over_time(hermes_fleet_trigram_coverage_ratio[10m]) < 0.1
          and on (instance, profile) last_over_time(hermes_fleet_content_messages[10m]) >= 1000
          unless on (instance, profile) last_over_time(hermes_fleet_fts_completeness_ratio{index="trigram"}[10m]) < 0.95
          unless on (instance, profile) index:hermes_fleet_fts_rebuilding:progressing{index="trigram"}
        for: 30m
        labels:
          severity: page # demote-by-design
          cause: by_design
        annotations:
          summary: Substring search sees almost none of a profile's history, by design.
          description: &by-design >-
            Trigram coverage of {{ $labels.profile }} on {{ $labels.instance }} is {{ $value | humanizePercentage }} of
            {{ with printf "last_over_time(hermes_fleet_content_messages{instance=%q,profile=%q}[10m])" $labels.instance $labels.profile | query }}{{ . | first | value | printf "%.0f" }}{{ end }}
            content rows. Hermes leaves cron and subagent rows out by design, so a rebuild would change nothing.
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow

      - alert: HermesTrigramCoverageLow
        expr: |
          last_over_time(hermes_fleet_trigram_coverage_ratio[10m]) < 0.5
          unless on (instance, profile) last_over_time(hermes_fleet_fts_completeness_ratio{index="trigram"}[10m]) < 0.95
          unless on (instance, profile) (
            last_over_time(hermes_fleet_trigram_coverage_ratio[10m]) < 0.1
            and on (instance, profile) last_over_time(hermes_fleet_content_messages[10m]) >= 1000
          )
        for: 30m
        labels:
          severity: warning
          cause: by_design
        annotations:
          summary: Substring search sees under half of a profile's history, by design.
          description: *by-design
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow

      - alert: HermesSearchIndexIncomplete
        expr: |
          last_over_time(hermes_fleet_fts_completeness_ratio{index!="cjk"}[10m]) < 0.95
          unless index:hermes_fleet_fts_rebuilding:progressing
        for: 30m
        labels:
          severity: page
        annotations: &incomplete
          summary: A search index lacks rows that it is meant to hold.
          description: >-
            The {{ $labels.index }} index of {{ $labels.profile }} on {{ $labels.instance }} is {{ $value | humanizePercentage }} complete:
            {{ with printf "last_over_time(hermes_fleet_fts_missing_documents{instance=%q,profile=%q,index=%q}[10m])" $labels.instance $labels.profile $labels.index | query }}{{ . | first | value | printf "%.0f" }}{{ end }}
            documents are missing.
          runbook_url: docs/runbooks.md#hermessearchindexincomplete

      - alert: HermesSearchIndexIncomplete
        expr: |
          last_over_time(hermes_fleet_fts_completeness_ratio{index="cjk"}[10m]) < 0.95
          unless index:hermes_fleet_fts_rebuilding:progressing
        for: 30m
        labels:
          severity: warning
        annotations: *incomplete

      - alert: HermesSearchIndexFrozen
        expr: |
          last_over_time(hermes_fleet_fts_missing_documents[10m]) >= 50
          and (
            last_over_time(hermes_fleet_fts_documents[10m]) - last_over_time(hermes_fleet_fts_documents[10m] offset 6h)
            < 0.1 * (
              last_over_time(hermes_fleet_fts_expected_documents[10m]) - last_over_time(hermes_fleet_fts_expected_documents[10m] offset 6h)
              > 0
            )
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: New messages are not reaching a search index.
          description: >-
            In 6 hours the {{ $labels.index }} index of {{ $labels.profile }} on {{ $labels.instance }} gained under a tenth
            of the new rows. {{ $value | printf "%.0f" }} documents are missing.
          runbook_url: docs/runbooks.md#hermessearchindexfrozen

      - alert: HermesSearchIndexStale
        expr: |
          last_over_time(hermes_fleet_fts_sync_triggers{index!="cjk"}[10m]) < 3
          or last_over_time(hermes_fleet_fts_stale{index!="cjk"}[10m]) == 1
        for: 15m
        labels:
          severity: page
        annotations: &stale
          summary: Hermes has stopped keeping a search index up to date.
          description: >-
            The {{ $labels.index }} index of {{ $labels.profile }} on {{ $labels.instance }} is marked stale or has lost its sync triggers:
            {{ with printf "last_over_time(hermes_fleet_fts_sync_triggers{instance=%q,profile=%q,index=%q}[10m])" $labels.instance $labels.profile $labels.index | query }}{{ . | first | value }} of 3 exist.{{ end }}
            {{ with printf "last_over_time(hermes_fleet_fts_rebuild_deferrals{instance=%q,profile=%q}[10m])" $labels.instance $labels.profile | query }}Hermes has deferred its rebuild {{ . | first | value }} times.{{ end }}
          runbook_url: docs/runbooks.md#hermessearchindexstale

      - alert: HermesSearchIndexStale
        expr: |
          last_over_time(hermes_fleet_fts_sync_triggers{index="cjk"}[10m]) < 3
          or last_over_time(hermes_fleet_fts_stale{index="cjk"}[10m]) == 1
        for: 15m
        labels:
          severity: warning
        annotations: *stale

      # SQLite versions disagree about this, so it never pages.
      - alert: HermesSearchIndexMalformed
        expr: last_over_time(hermes_fleet_store_integrity_ok{part="fts"}[10m]) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: SQLite finds fault with a search index.
          description: The integrity check of a search index of {{ $labels.profile }} on {{ $labels.instance }} failed twice.
          runbook_url: docs/runbooks.md#hermessearchindexmalformed
