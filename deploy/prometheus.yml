# For the compose stack. scrape-config.yml is for a Prometheus of your own.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - ../alerts/*.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: hermes-fleet
    static_configs:
      - targets: [exporter:19742]
