# Who watches the watcher? This alert always fires, and alertmanager.yml passes it on every minute or two. When it stops
# coming, Prometheus or Alertmanager is down. Its name keeps it out of the dashboards and the inhibitions.
groups:
  - name: hermes-heartbeat
    rules:
      - alert: MonitoringHeartbeat
        expr: vector(1)
        labels:
          severity: info
        annotations:
          summary: Prometheus and Alertmanager are working.
