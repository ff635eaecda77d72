# For a host that Prometheus cannot reach. A Prometheus in agent mode on that host scrapes the exporter, and sends what it gets.
# docs/deploying.md has the steps.
scrape_configs:
  # The rules look for this job name.
  - job_name: hermes-fleet
    scrape_interval: 30s
    static_configs:
      - targets: [127.0.0.1:19742]
        labels:
          # Every host has the same address, so give each a name of its own.
          instance: my-host
          # For a laptop: its silence then pages nobody, and its alerts stand for a day.
          #sleeps: 'true'
    relabel_configs:
      # Tells the rules that a host which has stopped sending is gone, and not a target that was removed.
      - target_label: pushed
        replacement: 'true'

remote_write:
  - url: https://prometheus.example.org/api/v1/write
    #basic_auth: { username: '123456', password_file: /etc/prometheus/remote-write-token }
    # Each scrape arrives whole and in order. On half of one, the rules would take a finding to have ended.
    queue_config: { max_shards: 1, max_samples_per_send: 20000, capacity: 40000 }
