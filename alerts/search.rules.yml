# Is search working?
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
# The exporter judges, and a rule says how long to wait. Each needs the recording rules of exporter.rules.yml.
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md).
groups:
  - name: hermes-search
    interval: 30s
    rules:
      # coverage-with-hole, 90% by default: With a broken trigram index, less coverage pages.
      # index-completeness, 95% by default: An index that holds less of its expected rows counts as broken, and pages. The cjk index only warns.
      - alert: HermesTrigramCoverageLow
        expr: hermes_fleet:finding:standing{alert="HermesTrigramCoverageLow", severity="page", cause="missing_rows"}
        for: 30m
        labels: { severity: page, cause: missing_rows, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Substring search misses much of a profile''s history, because rows are missing from its index.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Substring search misses much of a profile''s history, because rows are missing from its index. Coverage: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow
      # coverage-thin, 50% by default: With a whole index, less coverage warns.
      # index-completeness, 95% by default: An index that holds less of its expected rows counts as broken, and pages. The cjk index only warns.
      # coverage-very-thin, 10% by default: With a whole index, less coverage pages.
      # coverage-min-messages, 1,000 by default: With fewer messages that have text, thin coverage only warns.
      - alert: HermesTrigramCoverageLow
        expr: hermes_fleet:finding:standing{alert="HermesTrigramCoverageLow", severity="page", cause="by_design"}
        for: 30m
        labels: { severity: page, cause: by_design, alert: '', area: '', hold: '', place: '', next: '' } # demote-by-design
        annotations:
          summary: 'Substring search sees almost none of a profile''s history, by design.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Substring search sees almost none of a profile''s history, by design. Coverage: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow
      # coverage-thin, 50% by default: With a whole index, less coverage warns.
      # index-completeness, 95% by default: An index that holds less of its expected rows counts as broken, and pages. The cjk index only warns.
      # coverage-very-thin, 10% by default: With a whole index, less coverage pages.
      # coverage-min-messages, 1,000 by default: With fewer messages that have text, thin coverage only warns.
      - alert: HermesTrigramCoverageLow
        expr: hermes_fleet:finding:standing{alert="HermesTrigramCoverageLow", severity="warning", cause="by_design"}
        for: 30m
        labels: { severity: warning, cause: by_design, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Substring search sees little of a profile''s history, by design.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Substring search sees little of a profile''s history, by design. Coverage: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermestrigramcoveragelow
      # index-completeness, 95% by default: An index that holds less of its expected rows counts as broken, and pages. The cjk index only warns.
      - alert: HermesSearchIndexIncomplete
        expr: hermes_fleet:finding:standing{alert="HermesSearchIndexIncomplete", severity="page"}
        for: 30m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A search index lacks rows that it is meant to hold.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A search index lacks rows that it is meant to hold. Rows held: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermessearchindexincomplete
      # index-completeness, 95% by default: An index that holds less of its expected rows counts as broken, and pages. The cjk index only warns.
      - alert: HermesSearchIndexIncomplete
        expr: hermes_fleet:finding:standing{alert="HermesSearchIndexIncomplete", severity="warning"}
        for: 30m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The optional cjk index lacks rows that it is meant to hold.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The optional cjk index lacks rows that it is meant to hold. Rows held: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermessearchindexincomplete
      # frozen-min-missing, 50 by default: An index that new messages do not reach warns only once it lacks this many rows.
      # frozen-share, 10% by default: An index that takes in less of the new messages warns.
      - alert: HermesSearchIndexFrozen
        expr: hermes_fleet:finding:standing{alert="HermesSearchIndexFrozen"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'New messages are not reaching a search index.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): New messages are not reaching a search index. Rows missing: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermessearchindexfrozen
      # Hermes has stopped keeping a search index up to date.
      - alert: HermesSearchIndexStale
        expr: hermes_fleet:finding:standing{alert="HermesSearchIndexStale", severity="page"}
        for: 15m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Hermes has stopped keeping a search index up to date.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Hermes has stopped keeping a search index up to date. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermessearchindexstale
      # Hermes has stopped keeping the optional cjk index up to date.
      - alert: HermesSearchIndexStale
        expr: hermes_fleet:finding:standing{alert="HermesSearchIndexStale", severity="warning"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Hermes has stopped keeping the optional cjk index up to date.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Hermes has stopped keeping the optional cjk index up to date. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermessearchindexstale
      # SQLite finds fault with a search index.
      - alert: HermesSearchIndexMalformed
        expr: hermes_fleet:finding:standing{alert="HermesSearchIndexMalformed"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'SQLite finds fault with a search index.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): SQLite finds fault with a search index. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermessearchindexmalformed
