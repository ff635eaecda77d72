# Are the agents doing their work?
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
# The exporter judges, and a rule says how long to wait. Each needs the recording rules of exporter.rules.yml.
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md).
groups:
  - name: hermes-gateway
    interval: 30s
    rules:
      # gateway-recent, 24 h by default: A gateway that was dead for longer when first seen only warns, and one stopped for longer is only a note.
      - alert: HermesGatewayDown
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDown", severity="page"}
        for: 1m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway has died.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway has died. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydown
      # gateway-recent, 24 h by default: A gateway that was dead for longer when first seen only warns, and one stopped for longer is only a note.
      - alert: HermesGatewayDown
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDown", severity="warning"}
        for: 10m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway is dead, and had long been so when it was first seen.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway is dead, and had long been so when it was first seen. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydown
      # A gateway's process is alive, but it has stopped working.
      - alert: HermesGatewayUnresponsive
        expr: hermes_fleet:finding:standing{alert="HermesGatewayUnresponsive"}
        for: 1m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway''s process is alive, but it has stopped working.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway''s process is alive, but it has stopped working. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayunresponsive
      # A profile is served by another profile's gateway, which is dead or stuck.
      - alert: HermesGatewayHostDown
        expr: hermes_fleet:finding:standing{alert="HermesGatewayHostDown"}
        for: 5m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile is served by another profile''s gateway, which is dead or stuck.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile is served by another profile''s gateway, which is dead or stuck. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayhostdown
      # A gateway has set a profile aside, so nobody serves it.
      - alert: HermesGatewayProfileUnserved
        expr: hermes_fleet:finding:standing{alert="HermesGatewayProfileUnserved"}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway has set a profile aside, so nobody serves it.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway has set a profile aside, so nobody serves it. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayprofileunserved
      # gateway-recent, 24 h by default: A gateway that was dead for longer when first seen only warns, and one stopped for longer is only a note.
      - alert: HermesGatewayStopped
        expr: hermes_fleet:finding:standing{alert="HermesGatewayStopped", severity="warning"}
        for: 30m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway was stopped cleanly, and has not been started again.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway was stopped cleanly, and has not been started again. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaystopped
      # gateway-recent, 24 h by default: A gateway that was dead for longer when first seen only warns, and one stopped for longer is only a note.
      - alert: HermesGatewayStopped
        expr: hermes_fleet:finding:standing{alert="HermesGatewayStopped", severity="info"}
        for: 5m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway has been left stopped.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway has been left stopped. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaystopped
      # A gateway cannot open its store, so transcripts are being lost.
      - alert: HermesGatewayStoreUnavailable
        expr: hermes_fleet:finding:standing{alert="HermesGatewayStoreUnavailable"}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway cannot open its store, so transcripts are being lost.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway cannot open its store, so transcripts are being lost. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaystoreunavailable
      # gateway-starts, 5 by default: A gateway that starts more often in an hour warns.
      - alert: HermesGatewayRestartLoop
        expr: hermes_fleet:finding:standing{alert="HermesGatewayRestartLoop"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway keeps restarting.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway keeps restarting. Starts in the last hour: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayrestartloop
      # gateway-deaths, 3 by default: A gateway that dies this often in a day warns.
      - alert: HermesGatewayKeepsDying
        expr: hermes_fleet:finding:standing{alert="HermesGatewayKeepsDying"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway dies several times a day.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway dies several times a day. Deaths in the last day: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaykeepsdying
      # gateway-memory, 50% by default: A gateway that holds more of its host's memory warns.
      - alert: HermesGatewayMemoryHigh
        expr: hermes_fleet:finding:standing{alert="HermesGatewayMemoryHigh"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway holds much of its host''s memory.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway holds much of its host''s memory. Its share: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaymemoryhigh
      # gateway-descriptors, 80% by default: A gateway that has used more of its descriptors warns.
      - alert: HermesGatewayDescriptorsHigh
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDescriptorsHigh"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway is running out of file descriptors.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway is running out of file descriptors. In use: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydescriptorshigh
      # A gateway still runs the code from before an update.
      - alert: HermesGatewayRestartPending
        expr: hermes_fleet:finding:standing{alert="HermesGatewayRestartPending"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway still runs the code from before an update.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway still runs the code from before an update. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayrestartpending
      # Only its heartbeat shows that a gateway is up.
      - alert: HermesGatewayUnverified
        expr: hermes_fleet:finding:standing{alert="HermesGatewayUnverified"}
        for: 5m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Only its heartbeat shows that a gateway is up.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Only its heartbeat shows that a gateway is up. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayunverified

  - name: hermes-platforms
    interval: 30s
    rules:
      # platforms-retrying, 10 min by default: A gateway pages when its state file has had every chat platform down for longer.
      - alert: HermesGatewayDeaf
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDeaf", cause=""}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway is up, but none of its chat platforms is connected.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway is up, but none of its chat platforms is connected. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydeaf
      # platforms-retrying, 10 min by default: A gateway pages when its state file has had every chat platform down for longer.
      - alert: HermesGatewayDeaf
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDeaf", cause="log"}
        for: 5m
        labels: { severity: page, cause: log, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway says that it is connected, but its chat platforms keep failing.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway says that it is connected, but its chat platforms keep failing. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydeaf
      # refusing-pages, 40 min by default: A gateway that drains, or lacks an adapter, for longer pages.
      - alert: HermesGatewayDraining
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDraining", severity="page"}
        for: 1m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway is draining, and turns every new message away.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway is draining, and turns every new message away. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydraining
      # refusing-warns, 15 min by default: A gateway that drains, or lacks an adapter, for longer warns.
      # refusing-pages, 40 min by default: A gateway that drains, or lacks an adapter, for longer pages.
      - alert: HermesGatewayDraining
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDraining", severity="warning"}
        for: 1m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway is draining, and turns every new message away.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway is draining, and turns every new message away. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydraining
      # refusing-pages, 40 min by default: A gateway that drains, or lacks an adapter, for longer pages.
      - alert: HermesGatewayAdapterMissing
        expr: hermes_fleet:finding:standing{alert="HermesGatewayAdapterMissing", severity="page"}
        for: 1m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway has no adapter for a platform that is enabled.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway has no adapter for a platform that is enabled. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayadaptermissing
      # refusing-warns, 15 min by default: A gateway that drains, or lacks an adapter, for longer warns.
      # refusing-pages, 40 min by default: A gateway that drains, or lacks an adapter, for longer pages.
      - alert: HermesGatewayAdapterMissing
        expr: hermes_fleet:finding:standing{alert="HermesGatewayAdapterMissing", severity="warning"}
        for: 1m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway has no adapter for a platform that is enabled.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway has no adapter for a platform that is enabled. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayadaptermissing
      # A platform of a live gateway is not connected.
      - alert: HermesGatewayPlatformDown
        expr: hermes_fleet:finding:standing{alert="HermesGatewayPlatformDown", cause=""}
        for: 10m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A platform of a live gateway is not connected.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A platform of a live gateway is not connected. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayplatformdown
      # A platform says that it is connected, but keeps failing.
      - alert: HermesGatewayPlatformDown
        expr: hermes_fleet:finding:standing{alert="HermesGatewayPlatformDown", cause="log"}
        for: 10m
        labels: { severity: warning, cause: log, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A platform says that it is connected, but keeps failing.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A platform says that it is connected, but keeps failing. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayplatformdown
      # reply-failed-within, 24 h by default: An undelivered reply warns for this long.
      - alert: HermesGatewayDeliveryFailed
        expr: hermes_fleet:finding:standing{alert="HermesGatewayDeliveryFailed"}
        for: 10m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A reply did not reach its chat.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A reply did not reach its chat. Time since: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewaydeliveryfailed

  - name: hermes-services
    interval: 30s
    rules:
      # A gateway's service restarts for ever.
      - alert: HermesGatewayServiceLooping
        expr: hermes_fleet:finding:standing{alert="HermesGatewayServiceLooping"}
        for: 10m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway''s service restarts for ever.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway''s service restarts for ever. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesgatewayservicelooping
      # A gateway service belongs to a profile that is gone.
      - alert: HermesServiceOrphaned
        expr: hermes_fleet:finding:standing{alert="HermesServiceOrphaned"}
        for: 10m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A gateway service belongs to a profile that is gone.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A gateway service belongs to a profile that is gone. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesserviceorphaned

  - name: hermes-answers
    interval: 30s
    rules:
      # unanswered-messages, 3 by default: This many messages in a row with no answer page.
      # given-up-messages, 2 by default: This many messages in a row page if Hermes gave up on them.
      # model-wait, 30 min by default: A turn that waits longer for the model pages. Unless you set this, it must also be twice as slow as the slowest recent answer.
      # model-wait-min, 10 min by default: A wait for the model that is slow for its profile warns only after this.
      # tool-wait, 65 min by default: A turn that stands still for longer in a tool warns.
      # unanswered-recent, 7 d by default: Unanswered messages are only a note once nobody has written for longer.
      - alert: HermesMessagesUnanswered
        expr: hermes_fleet:finding:standing{alert="HermesMessagesUnanswered", severity="page"}
        for: 1m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'People''s messages are going unanswered.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): People''s messages are going unanswered. Messages in a row: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmessagesunanswered
      # unanswered-messages, 3 by default: This many messages in a row with no answer page.
      # given-up-messages, 2 by default: This many messages in a row page if Hermes gave up on them.
      # unanswered-recent, 7 d by default: Unanswered messages are only a note once nobody has written for longer.
      - alert: HermesMessagesUnanswered
        expr: hermes_fleet:finding:standing{alert="HermesMessagesUnanswered", severity="warning"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A message failed for a cause that will not mend itself.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A message failed for a cause that will not mend itself. Messages in a row: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmessagesunanswered
      # unanswered-messages, 3 by default: This many messages in a row with no answer page.
      # given-up-messages, 2 by default: This many messages in a row page if Hermes gave up on them.
      # unanswered-recent, 7 d by default: Unanswered messages are only a note once nobody has written for longer.
      - alert: HermesMessagesUnanswered
        expr: hermes_fleet:finding:standing{alert="HermesMessagesUnanswered", severity="info"}
        for: 5m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The last messages went unanswered, and nobody has written since, or the gateway is stopped.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The last messages went unanswered, and nobody has written since, or the gateway is stopped. Messages in a row: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmessagesunanswered
      # model-wait, 30 min by default: A turn that waits longer for the model pages. Unless you set this, it must also be twice as slow as the slowest recent answer.
      # unanswered-recent, 7 d by default: Unanswered messages are only a note once nobody has written for longer.
      - alert: HermesTurnStuck
        expr: hermes_fleet:finding:standing{alert="HermesTurnStuck", severity="page"}
        for: 1m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The model has sent nothing for a long time.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The model has sent nothing for a long time. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesturnstuck
      # model-wait, 30 min by default: A turn that waits longer for the model pages. Unless you set this, it must also be twice as slow as the slowest recent answer.
      # model-wait-min, 10 min by default: A wait for the model that is slow for its profile warns only after this.
      # tool-wait, 65 min by default: A turn that stands still for longer in a tool warns.
      # unanswered-recent, 7 d by default: Unanswered messages are only a note once nobody has written for longer.
      - alert: HermesTurnStuck
        expr: hermes_fleet:finding:standing{alert="HermesTurnStuck", severity="warning"}
        for: 1m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A turn has not moved for a long time.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A turn has not moved for a long time. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesturnstuck
      # Messages are queued behind a turn that crashed.
      - alert: HermesTurnsBlocked
        expr: hermes_fleet:finding:standing{alert="HermesTurnsBlocked"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Messages are queued behind a turn that crashed.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Messages are queued behind a turn that crashed. Messages: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesturnsblocked
      # fallback-calls, 5 by default: A fallback that takes this many calls in a row warns.
      # fallback-spell, 60 min by default: A fallback warns only once its calls span more than this.
      - alert: HermesFallbackInUse
        expr: hermes_fleet:finding:standing{alert="HermesFallbackInUse"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A fallback provider has been answering in place of the primary.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A fallback provider has been answering in place of the primary. Calls in a row: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesfallbackinuse
      # mcp-parked, 30 min by default: An MCP server that is gone for longer warns.
      - alert: HermesMcpServerGone
        expr: hermes_fleet:finding:standing{alert="HermesMcpServerGone"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'An MCP server has been gone for long, and its tools with it.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): An MCP server has been gone for long, and its tools with it. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmcpservergone
      # delegation-pending, 60 min by default: A result that waits longer for delivery warns.
      - alert: HermesDelegationUndelivered
        expr: hermes_fleet:finding:standing{alert="HermesDelegationUndelivered", cause=""}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A delegation''s result has not reached its chat.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A delegation''s result has not reached its chat. Time since: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesdelegationundelivered
      # delegation-dropped, 24 h by default: A result that was dropped warns for this long.
      # delegation-pending, 60 min by default: A result that waits longer for delivery warns.
      - alert: HermesDelegationUndelivered
        expr: hermes_fleet:finding:standing{alert="HermesDelegationUndelivered", cause="dropped"}
        for: 5m
        labels: { severity: warning, cause: dropped, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Hermes gave up delivering a delegation''s result.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Hermes gave up delivering a delegation''s result. Time since: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesdelegationundelivered
      # card-refused, 2 h by default: A kanban card that is refused a worker for longer warns.
      - alert: HermesKanbanCardRefused
        expr: hermes_fleet:finding:standing{alert="HermesKanbanCardRefused"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A kanban card is ready, and is refused a worker.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A kanban card is ready, and is refused a worker. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeskanbancardrefused
      # card-runs, 8 by default: A card with this many fruitless runs in a day warns.
      - alert: HermesKanbanCardLooping
        expr: hermes_fleet:finding:standing{alert="HermesKanbanCardLooping"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A kanban card is run over and over.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A kanban card is run over and over. Runs in the last day: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeskanbancardlooping

  - name: hermes-logs
    interval: 30s
    rules:
      # A store can take no new message.
      - alert: HermesMessagesUnsaved
        expr: hermes_fleet:finding:standing{alert="HermesMessagesUnsaved", severity="page", cause="schema"}
        for: 5m
        labels: { severity: page, cause: schema, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A store can take no new message.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A store can take no new message. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmessagesunsaved
      # unsaved-recent, 7 d by default: Unsaved turns raise nothing once no turn has come for longer.
      # unsaved-pages, 10 min by default: Turns that fail to be saved for longer page.
      - alert: HermesMessagesUnsaved
        expr: hermes_fleet:finding:standing{alert="HermesMessagesUnsaved", severity="page", cause=""}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Turns are failing to be saved.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Turns are failing to be saved. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmessagesunsaved
      # unsaved-recent, 7 d by default: Unsaved turns raise nothing once no turn has come for longer.
      # unsaved-warns, 60 s by default: Turns that fail to be saved for longer warn.
      # unsaved-pages, 10 min by default: Turns that fail to be saved for longer page.
      - alert: HermesMessagesUnsaved
        expr: hermes_fleet:finding:standing{alert="HermesMessagesUnsaved", severity="warning", cause=""}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Turns are failing to be saved.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Turns are failing to be saved. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmessagesunsaved
      # tool-loop, 2 h by default: A session's tools that keep failing for longer warn.
      - alert: HermesLogWarningsRepeating
        expr: hermes_fleet:finding:standing{alert="HermesLogWarningsRepeating"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A part of Hermes keeps logging warnings or errors.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A part of Hermes keeps logging warnings or errors. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermeslogwarningsrepeating

  - name: hermes-cron
    interval: 30s
    rules:
      # ticker-silent, 200 s by default: The ticker, Hermes's loop that starts due jobs, pages when it is silent for longer.
      - alert: HermesCronTickerStale
        expr: hermes_fleet:finding:standing{alert="HermesCronTickerStale"}
        for: 5m
        labels: { severity: page, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The cron ticker is dead under a live gateway, so no job fires.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The cron ticker is dead under a live gateway, so no job fires. Silent for: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescrontickerstale
      # ticker-failing, 15 min by default: A ticker whose every tick fails for longer warns.
      # ticker-silent, 200 s by default: The ticker, Hermes's loop that starts due jobs, pages when it is silent for longer.
      - alert: HermesCronTickerFailing
        expr: hermes_fleet:finding:standing{alert="HermesCronTickerFailing"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The cron ticker runs, but every tick fails.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The cron ticker runs, but every tick fails. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescrontickerfailing
      # An emergency stop holds back all new work.
      - alert: HermesEmergencyStop
        expr: hermes_fleet:finding:standing{alert="HermesEmergencyStop"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'An emergency stop holds back all new work.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): An emergency stop holds back all new work. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesemergencystop
      # job-overdue, 15 min by default: A job that is later than this warns.
      - alert: HermesCronJobsHeld
        expr: hermes_fleet:finding:standing{alert="HermesCronJobsHeld"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Cron jobs are due, and the gateway that would run them was stopped on purpose.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Cron jobs are due, and the gateway that would run them was stopped on purpose. Late by: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronjobsheld
      # jobs-vanished, 2 by default: This many jobs that vanish at once warn.
      - alert: HermesCronJobsVanished
        expr: hermes_fleet:finding:standing{alert="HermesCronJobsVanished"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Most or all cron jobs of a profile have gone.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Most or all cron jobs of a profile have gone. Jobs gone: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronjobsvanished

  - name: hermes-jobs
    interval: 30s
    rules:
      # A cron job runs without a skill that it names, and can still report ok.
      - alert: HermesCronSkillMissing
        expr: hermes_fleet:finding:standing{alert="HermesCronSkillMissing"}
        for: 5m
        labels: { severity: warning, level: critical, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job runs without a skill that it names, and can still report ok.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job runs without a skill that it names, and can still report ok. Skills missing: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronskillmissing
      # The last run of a cron job failed.
      - alert: HermesCronJobFailed
        expr: hermes_fleet:finding:standing{alert="HermesCronJobFailed"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The last run of a cron job failed.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The last run of a cron job failed. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronjobfailed
      # The script of a cron job failed, and the job still reports ok.
      - alert: HermesCronScriptFailed
        expr: hermes_fleet:finding:standing{alert="HermesCronScriptFailed"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The script of a cron job failed, and the job still reports ok.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The script of a cron job failed, and the job still reports ok. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronscriptfailed
      # job-empty-runs, 3 by default: A job that gives no answer this many times in a row warns.
      - alert: HermesCronJobEmpty
        expr: hermes_fleet:finding:standing{alert="HermesCronJobEmpty"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job reports ok, and its agent gives no answer.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job reports ok, and its agent gives no answer. Runs in a row: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronjobempty
      # Hermes has stopped running a cron job that its owner did not stop.
      - alert: HermesCronJobHalted
        expr: hermes_fleet:finding:standing{alert="HermesCronJobHalted"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Hermes has stopped running a cron job that its owner did not stop.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Hermes has stopped running a cron job that its owner did not stop. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronjobhalted
      # The result of a cron job was not delivered.
      - alert: HermesCronDeliveryFailed
        expr: hermes_fleet:finding:standing{alert="HermesCronDeliveryFailed", cause=""}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The result of a cron job was not delivered.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The result of a cron job was not delivered. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescrondeliveryfailed
      # The result of a cron job went to its chat, but not to its thread.
      - alert: HermesCronDeliveryFailed
        expr: hermes_fleet:finding:standing{alert="HermesCronDeliveryFailed", cause="wrong_thread"}
        for: 5m
        labels: { severity: warning, cause: wrong_thread, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The result of a cron job went to its chat, but not to its thread.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The result of a cron job went to its chat, but not to its thread. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescrondeliveryfailed
      # A cron job looks enabled, and Hermes will never run it.
      - alert: HermesCronScheduleBroken
        expr: hermes_fleet:finding:standing{alert="HermesCronScheduleBroken"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job looks enabled, and Hermes will never run it.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job looks enabled, and Hermes will never run it. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronschedulebroken
      # A cron job will run once more and then stop, as its schedule is unusable.
      - alert: HermesCronScheduleEnding
        expr: hermes_fleet:finding:standing{alert="HermesCronScheduleEnding"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job will run once more and then stop, as its schedule is unusable.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job will run once more and then stop, as its schedule is unusable. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronscheduleending
      # job-overdue, 15 min by default: A job that is later than this warns.
      - alert: HermesCronJobOverdue
        expr: hermes_fleet:finding:standing{alert="HermesCronJobOverdue"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job is overdue.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job is overdue. Late by: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronjoboverdue
      # job-overdue, 15 min by default: A job that is later than this warns.
      - alert: HermesCronRunMissed
        expr: hermes_fleet:finding:standing{alert="HermesCronRunMissed", severity="warning"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job did not run when it was due, and Hermes has moved on.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job did not run when it was due, and Hermes has moved on. Time since: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronrunmissed
      # job-overdue, 15 min by default: A job that is later than this warns.
      - alert: HermesCronRunMissed
        expr: hermes_fleet:finding:standing{alert="HermesCronRunMissed", severity="info"}
        for: 15m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job has missed a run, unless it was paused at the time.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job has missed a run, unless it was paused at the time. Runs missed: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronrunmissed
      # A run of a cron job was cut off when its process died.
      - alert: HermesCronRunLost
        expr: hermes_fleet:finding:standing{alert="HermesCronRunLost"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A run of a cron job was cut off when its process died.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A run of a cron job was cut off when its process died. Runs lost in the last day: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronrunlost
      # job-failures, 3 by default: This many failed runs in a day warn, and fewer are a note.
      # job-failure-share, 20% by default: Failed runs warn only if they are more than this share of the day's.
      - alert: HermesCronRunsFailing
        expr: hermes_fleet:finding:standing{alert="HermesCronRunsFailing", severity="warning", cause=""}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job fails often.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job fails often. Failed runs in the last day: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronrunsfailing
      # job-failures, 3 by default: This many failed runs in a day warn, and fewer are a note.
      # job-failure-share, 20% by default: Failed runs warn only if they are more than this share of the day's.
      - alert: HermesCronRunsFailing
        expr: hermes_fleet:finding:standing{alert="HermesCronRunsFailing", severity="warning", cause="streak"}
        for: 15m
        labels: { severity: warning, cause: streak, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job has failed many times in a row.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job has failed many times in a row. Failed runs in the last day: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronrunsfailing
      # job-failures, 3 by default: This many failed runs in a day warn, and fewer are a note.
      # job-failure-share, 20% by default: Failed runs warn only if they are more than this share of the day's.
      - alert: HermesCronRunsFailing
        expr: hermes_fleet:finding:standing{alert="HermesCronRunsFailing", severity="info", cause=""}
        for: 15m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A cron job failed in the last day, and has succeeded since.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A cron job failed in the last day, and has succeeded since. Failed runs in the last day: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronrunsfailing
      # job-running, 3 h by default: A run that takes longer warns.
      - alert: HermesCronRunStuck
        expr: hermes_fleet:finding:standing{alert="HermesCronRunStuck"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A run of a cron job has not ended.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A run of a cron job has not ended. Time so far: {{ $value | humanizeDuration }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescronrunstuck

  - name: hermes-spend
    interval: 30s
    rules:
      # daily-cost, $15 by default: A profile that spends more in 24 hours warns.
      - alert: HermesDailyCostHigh
        expr: hermes_fleet:finding:standing{alert="HermesDailyCostHigh"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile has spent a lot in a day.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile has spent a lot in a day. Spent in 24 hours: ${{ $value | printf "%.2f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesdailycosthigh
      # monthly-cost, off by default: A calendar month that costs more, or is on course to, warns. At the top level it is the whole fleet's.
      - alert: HermesMonthlyCostHigh
        expr: hermes_fleet:finding:standing{alert="HermesMonthlyCostHigh", level="critical"}
        for: 5m
        labels: { severity: warning, level: critical, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The month''s cost is over its budget.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The month''s cost is over its budget. Spent so far: ${{ $value | printf "%.2f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmonthlycosthigh
      # monthly-cost, off by default: A calendar month that costs more, or is on course to, warns. At the top level it is the whole fleet's.
      - alert: HermesMonthlyCostHigh
        expr: hermes_fleet:finding:standing{alert="HermesMonthlyCostHigh", level=""}
        for: 1h
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'The month''s cost is on course to pass its budget.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): The month''s cost is on course to pass its budget. Forecast: ${{ $value | printf "%.2f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmonthlycosthigh
      # runaway-tokens, 2,500,000 by default: A runaway warns only above this many tokens an hour.
      # runaway-factor, 3x by default: A runaway warns only above this many times the rate of busy hours.
      # runaway-cron-tokens, 750,000 by default: A runaway of cron jobs warns only above this many tokens an hour.
      - alert: HermesTokenRunaway
        expr: hermes_fleet:finding:standing{alert="HermesTokenRunaway"}
        for: 1h
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile is using tokens far faster than usual.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile is using tokens far faster than usual. Tokens an hour: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermestokenrunaway

  - name: hermes-profile
    interval: 30s
    rules:
      # memory-percent, 90% by default: A memory file that is fuller warns.
      - alert: HermesMemoryNearlyFull
        expr: hermes_fleet:finding:standing{alert="HermesMemoryNearlyFull"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A memory file is nearly full, and Hermes will refuse new facts.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A memory file is nearly full, and Hermes will refuse new facts. Used: {{ $value | printf "%.1f" }}%. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmemorynearlyfull
      # memory-emptied-min, 150 by default: A loss of memory warns only in a file that had at least this many characters.
      # memory-left, 20% by default: A memory file that is down to this share of its text warns.
      - alert: HermesMemoryEmptied
        expr: hermes_fleet:finding:standing{alert="HermesMemoryEmptied"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A memory file has been all but emptied.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A memory file has been all but emptied. Text left: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmemoryemptied
      # A profile's config is older than the installed Hermes.
      - alert: HermesConfigDrift
        expr: hermes_fleet:finding:standing{alert="HermesConfigDrift"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile''s config is older than the installed Hermes.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile''s config is older than the installed Hermes. Its version: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesconfigdrift
      # A profile's config does not parse, so Hermes ignores all of it.
      - alert: HermesConfigInvalid
        expr: hermes_fleet:finding:standing{alert="HermesConfigInvalid"}
        for: 5m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile''s config does not parse, so Hermes ignores all of it.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile''s config does not parse, so Hermes ignores all of it. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesconfiginvalid
      # A profile's config gives a key twice, which a newer Hermes refuses.
      - alert: HermesConfigKeyRepeated
        expr: hermes_fleet:finding:standing{alert="HermesConfigKeyRepeated"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile''s config gives a key twice, which a newer Hermes refuses.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile''s config gives a key twice, which a newer Hermes refuses. Line: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesconfigkeyrepeated
      # A profile still selects a retired model.
      - alert: HermesRetiredModelInUse
        expr: hermes_fleet:finding:standing{alert="HermesRetiredModelInUse"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile still selects a retired model.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile still selects a retired model. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesretiredmodelinuse
      # model-changed, 24 h by default: A change of model is noted for this long.
      - alert: HermesModelChanged
        expr: hermes_fleet:finding:standing{alert="HermesModelChanged"}
        for: 1m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile''s model or provider has changed.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile''s model or provider has changed. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesmodelchanged
      # skills-dropped-min, 10 by default: A loss of skills warns only in a profile that had at least this many.
      # skills-left, 50% by default: A profile that is down to this share of its skills warns.
      - alert: HermesSkillsDropped
        expr: hermes_fleet:finding:standing{alert="HermesSkillsDropped"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile has lost a large part of its skills.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile has lost a large part of its skills. Skills left: {{ $value | humanizePercentage }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesskillsdropped
      # A profile has compression switched off.
      - alert: HermesCompressionDisabled
        expr: hermes_fleet:finding:standing{alert="HermesCompressionDisabled"}
        for: 15m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'A profile has compression switched off.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): A profile has compression switched off. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermescompressiondisabled

  - name: hermes-host
    interval: 30s
    rules:
      # commits-behind, 100 by default: An install that is further behind warns.
      - alert: HermesVersionDrift
        expr: hermes_fleet:finding:standing{alert="HermesVersionDrift"}
        for: 15m
        labels: { severity: warning, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Hermes is far behind upstream.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Hermes is far behind upstream. Commits behind: {{ $value | printf "%.0f" }}. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesversiondrift
      # version-check-age, 2 d by default: An older count of commits behind is dropped, with a note.
      - alert: HermesVersionUnknown
        expr: hermes_fleet:finding:standing{alert="HermesVersionUnknown"}
        for: 15m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'Nothing recent says how far Hermes is behind.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): Nothing recent says how far Hermes is behind. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesversionunknown
      # An OpenClaw folder has no config and no database.
      - alert: HermesOpenClawAbandoned
        expr: hermes_fleet:finding:standing{alert="HermesOpenClawAbandoned"}
        for: 15m
        labels: { severity: info, alert: '', area: '', hold: '', place: '', next: '' }
        annotations:
          summary: 'An OpenClaw folder has no config and no database.'
          description: '{{ or $labels.profile "Hermes" }} on {{ $labels.instance }} ({{ $labels.place }}): An OpenClaw folder has no config and no database. Next: {{ $labels.next }}'
          runbook_url: docs/runbooks.md#hermesopenclawabandoned
