# Are the agents doing their work? docs/runbooks.md explains each alert.
groups:
  - name: hermes-gateway
    rules:
      # gateway_up also vanishes when a gateway is stopped on purpose, so only a gap in sampling is bridged.
      - record: profile:hermes_fleet_gateway_up:bridged
        expr: |
          hermes_fleet_gateway_up
          or (
            last_over_time(hermes_fleet_gateway_up[10m])
            unless on (instance, profile) hermes_fleet_collector_success{collector="gateway"} == 1
          )

      - alert: HermesGatewayDown
        expr: profile:hermes_fleet_gateway_up:bridged == 0 and max_over_time(hermes_fleet_gateway_up[1d]) == 1
        for: 10m
        labels:
          severity: page
        annotations:
          summary: A gateway has died.
          description: No live gateway serves {{ $labels.profile }} on {{ $labels.instance }}, and one did within the last day.
          runbook_url: docs/runbooks.md#hermesgatewaydown

      - alert: HermesGatewayDown
        expr: profile:hermes_fleet_gateway_up:bridged == 0 unless max_over_time(hermes_fleet_gateway_up[1d]) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A gateway has long been dead.
          description: The gateway of {{ $labels.profile }} on {{ $labels.instance }} is dead, and was not seen up in the last day.
          runbook_url: docs/runbooks.md#hermesgatewaydown

      - alert: HermesGatewayStopped
        expr: |
          max_over_time(hermes_fleet_gateway_up[1d]) == 1
          and on (instance, profile) last_over_time(hermes_fleet_collector_success{collector="gateway"}[10m]) == 1
          unless hermes_fleet_gateway_up
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A gateway was stopped cleanly, and has not been started again.
          description: The gateway of {{ $labels.profile }} on {{ $labels.instance }} was up within the last day, and is stopped or parked.
          runbook_url: docs/runbooks.md#hermesgatewaystopped

      # The last clause keeps an old sample, or a difference between two clocks, from passing for a dead ticker.
      - alert: HermesCronTickerStale
        expr: |
          time() - last_over_time(hermes_fleet_cron_heartbeat_timestamp_seconds[10m]) > 200
          and profile:hermes_fleet_gateway_up:bridged == 1
          unless
            last_over_time(hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}[10m])
            - ignoring (collector) last_over_time(hermes_fleet_cron_heartbeat_timestamp_seconds[10m]) <= 200
        for: 5m
        labels:
          severity: page
        annotations:
          summary: The cron ticker is dead under a live gateway, so no job fires.
          description: The ticker of {{ $labels.profile }} on {{ $labels.instance }} has been silent for {{ $value | humanizeDuration }}.
          runbook_url: docs/runbooks.md#hermescrontickerstale

  # A job's series vanish when it is paused or removed, so these rules bridge no gap.
  - name: hermes-cron
    rules:
      - alert: HermesCronTickerFailing
        expr: |
          hermes_fleet_cron_heartbeat_timestamp_seconds - hermes_fleet_cron_last_success_timestamp_seconds > 900
          and time() - hermes_fleet_cron_heartbeat_timestamp_seconds <= 200
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The cron ticker runs, but every tick fails.
          description: No tick of {{ $labels.profile }} on {{ $labels.instance }} has ended well for {{ $value | humanizeDuration }}.
          runbook_url: docs/runbooks.md#hermescrontickerfailing

      - alert: HermesCronSkillMissing
        expr: hermes_fleet_cron_job_missing_skills > 0
        for: 5m
        labels:
          severity: warning
          level: critical
        annotations:
          summary: A cron job runs without a skill that it names, and can still report ok.
          description: Hermes skips {{ $value }} of the skills of job {{ $labels.job_id }} of {{ $labels.profile }} on {{ $labels.instance }}.
          runbook_url: docs/runbooks.md#hermescronskillmissing

      - alert: HermesCronJobFailed
        expr: hermes_fleet_cron_job_failed == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The last run of a cron job failed.
          description: >-
            Job {{ $labels.job_id }} of {{ $labels.profile }} on {{ $labels.instance }} failed.
            {{- with printf "hermes_fleet_cron_job_failure_streak{instance=%q,profile=%q,job_id=%q}" $labels.instance $labels.profile $labels.job_id | query }}
            Failures in a row: {{ . | first | value }}.{{ end }}
          runbook_url: docs/runbooks.md#hermescronjobfailed

      - alert: HermesCronDeliveryFailed
        expr: hermes_fleet_cron_job_delivery_failed == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The result of a cron job was not delivered.
          description: The last result of job {{ $labels.job_id }} of {{ $labels.profile }} on {{ $labels.instance }} reached nobody.
          runbook_url: docs/runbooks.md#hermescrondeliveryfailed

      - alert: HermesCronJobOverdue
        expr: |
          time() - hermes_fleet_cron_job_next_run_timestamp_seconds > 900
          unless
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
            - ignoring (collector, job_id) group_right () hermes_fleet_cron_job_next_run_timestamp_seconds <= 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A cron job is overdue.
          description: Job {{ $labels.job_id }} of {{ $labels.profile }} on {{ $labels.instance }} was due {{ $value | humanizeDuration }} ago.
          runbook_url: docs/runbooks.md#hermescronjoboverdue

      - alert: HermesCronScheduleBroken
        expr: hermes_fleet_cron_jobs{state="error"} > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Hermes cannot work out when a cron job should next run.
          description: 'Jobs of {{ $labels.profile }} on {{ $labels.instance }} that have no next run: {{ $value }}.'
          runbook_url: docs/runbooks.md#hermescronschedulebroken

  - name: hermes-profile
    rules:
      - alert: HermesMemoryNearlyFull
        expr: last_over_time(hermes_fleet_memory_used_percent[10m]) > 95
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A memory file is nearly full, and Hermes will refuse new facts.
          description: The {{ $labels.file }} file of {{ $labels.profile }} on {{ $labels.instance }} is at {{ $value | printf "%.1f" }}% of its limit.
          runbook_url: docs/runbooks.md#hermesmemorynearlyfull

      - alert: HermesConfigDrift
        expr: hermes_fleet_config_version < ignoring (profile) group_left () hermes_fleet_config_latest_version
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile's config is older than the installed Hermes.
          description: >-
            The config of {{ $labels.profile }} on {{ $labels.instance }} is at version {{ $value }}
            {{- with printf "hermes_fleet_config_latest_version{instance=%q}" $labels.instance | query }}, and Hermes at {{ . | first | value }}{{ end }}.
          runbook_url: docs/runbooks.md#hermesconfigdrift

      - alert: HermesRetiredModelInUse
        expr: hermes_fleet_retired_model_references > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile still selects a retired model.
          description: 'Uses of {{ $labels.model }} by {{ $labels.profile }} on {{ $labels.instance }}: {{ $value }}.'
          runbook_url: docs/runbooks.md#hermesretiredmodelinuse

      - alert: HermesSkillsDropped
        expr: hermes_fleet_skills / (max_over_time(hermes_fleet_skills[1d]) >= 10) <= 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile has lost half of its skills within a day.
          description: '{{ $labels.profile }} on {{ $labels.instance }} is down to {{ $value | humanizePercentage }} of the skills that it had.'
          runbook_url: docs/runbooks.md#hermesskillsdropped

      - alert: HermesCompressionDisabled
        expr: hermes_fleet_compression_enabled == 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A profile has compression switched off.
          description: Long sessions of {{ $labels.profile }} on {{ $labels.instance }} will run into the context limit.
          runbook_url: docs/runbooks.md#hermescompressiondisabled

  - name: hermes-host
    rules:
      - alert: HermesVersionDrift
        expr: last_over_time(hermes_fleet_commits_behind[10m]) > 100
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Hermes is over 100 commits behind.
          description: Hermes on {{ $labels.instance }} is {{ $value }} commits behind.
          runbook_url: docs/runbooks.md#hermesversiondrift

      - alert: HermesVersionUnknown
        expr: |
          hermes_fleet_collector_success{collector="version"}
          unless on (instance) (
            hermes_fleet_commits_behind
            and on (instance) time() - hermes_fleet_update_check_timestamp_seconds <= 172800
          )
        for: 15m
        labels:
          severity: info
        annotations:
          summary: Nothing recent says how far Hermes is behind.
          description: '{{ $labels.instance }} has no count of commits behind from the last 48 hours.'
          runbook_url: docs/runbooks.md#hermesversionunknown

      - alert: HermesOpenClawAbandoned
        expr: hermes_fleet_openclaw_state{state="abandoned"} == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: An OpenClaw folder has no config and no database.
          description: The OpenClaw folder on {{ $labels.instance }} is abandoned, whatever a health check says of it.
          runbook_url: docs/runbooks.md#hermesopenclawabandoned
