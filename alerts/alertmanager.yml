# Pages go to the pager, warnings to a quiet receiver, and info nowhere.
# Point the two webhooks at your own. docs/alerting.md shows PagerDuty and Slack.
route:
  receiver: quiet
  group_by: [alertname, instance, profile]
  # Long enough for the alert that inhibits another to arrive first.
  group_wait: 1m
  group_interval: 5m
  repeat_interval: 24h
  routes:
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
  - name: nowhere

# One cause, one page. Every rule compares `instance`, so one host never silences another.
inhibit_rules:
  - source_matchers: [alertname="HermesExporterDown"]
    target_matchers: [alertname=~"Hermes.+", alertname!="HermesExporterDown"]
    equal: [instance]
  # With no target at all, the alert has no instance.
  - source_matchers: [alertname="HermesExporterDown", instance=""]
    target_matchers: [alertname=~"Hermes.+", alertname!="HermesExporterDown"]

  - source_matchers: [alertname="HermesTrigramCoverageLow", cause="missing_rows"]
    target_matchers: [alertname=~"HermesSearchIndex(Incomplete|Frozen)", index="trigram"]
    equal: [instance, profile]
  - source_matchers: [alertname="HermesSearchIndexStale"]
    target_matchers: [alertname=~"HermesSearchIndex(Incomplete|Frozen)"]
    equal: [instance, profile, index]
  - source_matchers: [alertname="HermesSearchIndexStale", index="trigram"]
    target_matchers: [alertname="HermesTrigramCoverageLow", cause="missing_rows"]
    equal: [instance, profile]

  - source_matchers: [alertname=~"HermesWalCheckpointStalled|HermesWalOversized"]
    target_matchers: [alertname="HermesWalPinned"]
    equal: [instance, profile]
  # A checkpoint that is stuck half-way leaves nothing that can be read without a lock.
  - source_matchers: [alertname="HermesWalCheckpointStalled"]
    target_matchers: [alertname=~"HermesCollectorFailing|HermesSampleStale", collector=~"pages|integrity"]
    equal: [instance, profile]

  - source_matchers: [alertname="HermesStoreUnreadable"]
    target_matchers:
      [
        alertname=~"HermesStoreDamaged|HermesCollectorFailing|HermesSampleStale",
        collector=~"|store|files|pages|integrity",
      ]
    equal: [instance, profile]
  - source_matchers: [alertname="HermesCollectorFailing"]
    target_matchers: [alertname="HermesSampleStale"]
    equal: [instance, profile, collector]
  - source_matchers: [alertname=~"HermesGatewayDown|HermesGatewayStopped|HermesCronTickerStale"]
    target_matchers: [alertname="HermesCronJobOverdue"]
    equal: [instance, profile]
