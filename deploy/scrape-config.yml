# A whole prometheus.yml for one host. To add Hermes to a Prometheus that is in use, put each entry below under the
# key of the same name in its file.
rule_files:
  # Copy alerts/*.rules.yml here first: Prometheus says nothing when a pattern matches no file.
  - /etc/prometheus/hermes-fleet/*.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [127.0.0.1:9093]

scrape_configs:
  # The rules on `up` look for this job name.
  - job_name: hermes-fleet
    scrape_interval: 30s
    static_configs:
      # One target for each exporter.
      - targets: [127.0.0.1:19742]

    # Where the exporter has a --web.config.file:
    #scheme: https
    #tls_config: { ca_file: ca.crt, cert_file: prometheus.crt, key_file: prometheus.key }
    #basic_auth: { username: prometheus, password_file: exporter-password }
