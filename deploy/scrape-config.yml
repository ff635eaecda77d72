# Merge this into your prometheus.yml.
rule_files:
  - ../alerts/*.rules.yml

scrape_configs:
  # The two rules on `up` look for this job name.
  - job_name: hermes-fleet
    scrape_interval: 30s
    static_configs:
      # One exporter for each Hermes root.
      - targets: [127.0.0.1:19742]

    # Where the exporter has a --web.config.file:
    #scheme: https
    #tls_config: { ca_file: ca.crt, cert_file: prometheus.crt, key_file: prometheus.key }
    #basic_auth: { username: prometheus, password_file: exporter-password }
