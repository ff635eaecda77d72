# Pages go to the pager, warnings to a quiet receiver, and info nowhere.
# Made by "npm run generate" from src/checks/catalogue. In your copy, point the webhooks at your own.
# docs/alerting.md shows Telegram, PagerDuty and Slack.
route:
  receiver: quiet
  # One cause on several profiles is one message.
  group_by: [alertname, instance, root]
  # Long enough for the alert that inhibits another to arrive first.
  group_wait: 45s
  group_interval: 5m
  repeat_interval: 24h
  routes:
    - matchers: [severity="page", alertname="HermesWalPinned"]
      receiver: pager
      repeat_interval: 24h
    - matchers: [alertname="MonitoringHeartbeat"]
      receiver: heartbeat
      group_wait: 0s
      group_interval: 1m
      repeat_interval: 1m
    - matchers: [severity="page"]
      receiver: pager
      repeat_interval: 4h
    - matchers: [severity="info"]
      receiver: nowhere

receivers:
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/page
  - name: quiet
    webhook_configs:
      - url: http://127.0.0.1:5001/warning
  # Point this at a service that tells you when the calls stop.
  - name: heartbeat
    webhook_configs:
      - url: http://127.0.0.1:5001/heartbeat
        send_resolved: false
  - name: nowhere

# One cause, one page. The rules compare `instance` and `root`, so one host or root never silences another.
inhibit_rules:
  # With no target at all, the alert has no instance.
  - source_matchers: [alertname="HermesExporterDown", instance=""]
    target_matchers: [alertname=~"Hermes.+", alertname!="HermesExporterDown"]

  - source_matchers: [alertname="HermesStoreUnreadable", collector="discovery", profile=""]
    target_matchers: [alertname=~"HermesStoreUnreadable|HermesCollectorFailing|HermesSampleStale"]
    equal: [instance, root]

  - source_matchers: [alertname="HermesStoreUnreadable", collector="discovery"]
    target_matchers: [alertname=~"HermesStoreUnreadable|HermesCollectorFailing|HermesSampleStale"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreUnreadable"]
    target_matchers: [alertname=~"HermesStoreDamaged|HermesStoreMissing"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreUnreadable"]
    target_matchers:
      - alertname=~"HermesCollectorFailing|HermesSampleStale"
      - collector=~"store|files|pages|integrity|usage|answers|days"
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreMissing"]
    target_matchers: [alertname="HermesNoStores"]
    equal: [instance, root]

  - source_matchers: [alertname="HermesStoreQuarantined"]
    target_matchers: [alertname=~"HermesMessagesDropped|HermesStoreMissing"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreQuarantined"]
    target_matchers: [alertname="HermesNoStores"]
    equal: [instance, root]

  - source_matchers: [alertname="HermesTrigramCoverageLow", cause="missing_rows"]
    target_matchers: [alertname=~"HermesSearchIndexIncomplete|HermesSearchIndexFrozen", index="trigram"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesSearchIndexStale"]
    target_matchers: [alertname=~"HermesSearchIndexIncomplete|HermesSearchIndexFrozen"]
    equal: [instance, root, profile, index]

  - source_matchers: [alertname="HermesSearchIndexStale", index="trigram"]
    target_matchers: [alertname="HermesTrigramCoverageLow", cause="missing_rows"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesWalCheckpointStalled"]
    target_matchers: [alertname="HermesWalPinned"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesWalCheckpointStalled"]
    target_matchers: [alertname=~"HermesCollectorFailing|HermesSampleStale", collector=~"pages|integrity"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesWalOversized"]
    target_matchers: [alertname="HermesWalPinned"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesDeletedWalHeld"]
    target_matchers:
      - alertname=~"HermesStoreMissing|HermesStoreQuarantined|HermesMessagesDropped|HermesGatewayStoreUnavailable"
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesDeletedWalHeld"]
    target_matchers: [alertname="HermesNoStores"]
    equal: [instance, root]

  - source_matchers: [alertname="HermesStoreLarge"]
    target_matchers: [alertname=~"HermesIndexShareHigh|HermesFreePagesHigh"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesDiskNearlyFull"]
    target_matchers: [alertname=~"HermesDiskFillingUp|HermesNoRoomToVacuum"]
    equal: [instance, device]

  - source_matchers: [alertname="HermesGatewayDown"]
    target_matchers:
      - alertname=~"HermesGatewayUnresponsive|HermesCronTickerStale|HermesGatewayDeaf|HermesGatewayPlatformDown|HermesGatewayDraining|HermesGatewayAdapterMissing|HermesMessagesUnanswered|HermesTurnStuck|HermesMcpServerGone|HermesCronJobOverdue"
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayDown"]
    target_matchers: [alertname="HermesGatewayHostDown"]
    equal: [instance, root]

  - source_matchers: [alertname="HermesGatewayUnresponsive"]
    target_matchers:
      - alertname=~"HermesCronTickerStale|HermesGatewayDeaf|HermesGatewayPlatformDown|HermesGatewayDraining|HermesGatewayAdapterMissing|HermesMessagesUnanswered|HermesTurnStuck|HermesMcpServerGone|HermesCronJobOverdue"
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayUnresponsive"]
    target_matchers: [alertname="HermesGatewayHostDown"]
    equal: [instance, root]

  - source_matchers: [alertname="HermesGatewayHostDown"]
    target_matchers:
      - alertname=~"HermesCronTickerStale|HermesGatewayDeaf|HermesGatewayPlatformDown|HermesGatewayDraining|HermesGatewayAdapterMissing|HermesMessagesUnanswered|HermesTurnStuck|HermesMcpServerGone|HermesCronJobOverdue"
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayProfileUnserved"]
    target_matchers: [alertname="HermesCronJobOverdue"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayStopped"]
    target_matchers: [alertname="HermesCronJobOverdue"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayRestartLoop"]
    target_matchers: [alertname="HermesGatewayKeepsDying"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayDeaf"]
    target_matchers: [alertname="HermesGatewayPlatformDown"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayAdapterMissing"]
    target_matchers: [alertname="HermesGatewayPlatformDown"]
    equal: [instance, root, profile, platform]

  - source_matchers: [alertname="HermesGatewayServiceLooping"]
    target_matchers: [alertname="HermesGatewayRestartLoop"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesMessagesUnanswered"]
    target_matchers: [alertname="HermesCronJobFailed"]
    equal: [instance, root, profile, failure]

  - source_matchers: [alertname="HermesTurnStuck", severity="page"]
    target_matchers: [alertname="HermesMessagesUnanswered", failure=~"timeout|stalled|unknown"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronTickerStale"]
    target_matchers: [alertname="HermesCronJobOverdue"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronTickerFailing"]
    target_matchers: [alertname="HermesCronJobOverdue"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronJobsHeld"]
    target_matchers: [alertname="HermesGatewayStopped"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronJobFailed"]
    target_matchers: [alertname="HermesCronRunsFailing", cause="streak"]
    equal: [instance, root, profile, job_id]

  - source_matchers: [alertname="HermesCronJobFailed"]
    target_matchers: [alertname="HermesCronJobEmpty"]
    equal: [instance, root, profile, job_id]

  - source_matchers: [alertname="HermesCronRunsFailing", severity="warning", cause=""]
    target_matchers: [alertname="HermesCronJobFailed"]
    equal: [instance, root, profile, job_id]

  - source_matchers: [alertname="HermesConfigInvalid"]
    target_matchers: [alertname="HermesCollectorFailing", collector=~"config|memory|cron", reason="invalid"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesExporterDown"]
    target_matchers: [alertname=~"Hermes.+", alertname!="HermesExporterDown"]
    equal: [instance]

  - source_matchers: [alertname="HermesHomeMissing"]
    target_matchers:
      - alertname=~"Hermes.+"
      - alertname!~"HermesDiskNearlyFull|HermesDiskFillingUp|HermesNoRoomToVacuum|HermesOpenClawAbandoned|HermesExporterDown|HermesHomeMissing"
    equal: [instance, root]

  - source_matchers: [alertname="HermesCollectorFailing"]
    target_matchers: [alertname="HermesSampleStale"]
    equal: [instance, root, profile, collector]

  - source_matchers: [alertname="HermesCollectorFailing", collector="discovery"]
    target_matchers: [alertname="HermesSampleStale"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreUnreadable"]
    target_matchers: [alertname="HermesMessagesUnsaved"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreDamaged"]
    target_matchers: [alertname="HermesMessagesUnsaved"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayStoreUnavailable"]
    target_matchers: [alertname="HermesMessagesUnsaved"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayDown"]
    target_matchers: [alertname="HermesLogWarningsRepeating"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayUnresponsive"]
    target_matchers: [alertname="HermesLogWarningsRepeating"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayHostDown"]
    target_matchers: [alertname="HermesLogWarningsRepeating"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayStopped"]
    target_matchers: [alertname="HermesLogWarningsRepeating"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayRestartLoop"]
    target_matchers: [alertname="HermesLogWarningsRepeating"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesConfigInvalid"]
    target_matchers: [alertname="HermesLogWarningsRepeating"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayDeaf"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"platform|gateway"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayPlatformDown"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"platform|gateway"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesMessagesUnanswered"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"model|gateway"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesTurnStuck"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"model|gateway"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesFallbackInUse"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"model|gateway"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesMessagesUnsaved"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"store|model|gateway|cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreUnreadable"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"store|model|gateway|cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesStoreDamaged"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"store|model|gateway|cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesGatewayStoreUnavailable"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"store|model|gateway|cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesSearchIndexMalformed"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"store"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesSearchIndexStale"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"store"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronJobFailed"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"cron|model"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronRunsFailing"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"cron|model"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronTickerFailing"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronScriptFailed"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronDeliveryFailed"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronSkillMissing"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesCronScheduleBroken"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"cron"]
    equal: [instance, root, profile]

  - source_matchers: [alertname="HermesMcpServerGone"]
    target_matchers: [alertname="HermesLogWarningsRepeating", topic=~"mcp"]
    equal: [instance, root, profile]
