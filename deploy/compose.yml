# The exporter on its demo fleet, with Prometheus, Alertmanager and Grafana:
#   docker compose -f deploy/compose.yml up --build
# For a real home, add compose.home.yml. Every port is on loopback.
services:
  exporter:
    build: ..
    command: [--demo]
    environment:
      # Prometheus asks for it by this name. Any other is refused, so that no web page can read it.
      HERMES_EXPORTER_WEB_ALLOWED_HOSTS: exporter
    ports: ['127.0.0.1:19742:19742']
    volumes: ['hermes-history:/state']
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.55.1
    command: [--config.file=/etc/hermes-fleet/deploy/prometheus.yml, --storage.tsdb.path=/prometheus]
    ports: ['127.0.0.1:9090:9090']
    volumes:
      - ./prometheus.yml:/etc/hermes-fleet/deploy/prometheus.yml:ro
      - ../alerts:/etc/hermes-fleet/alerts:ro
      - hermes-prometheus:/prometheus
    restart: unless-stopped

  alertmanager:
    image: prom/alertmanager:v0.27.0
    # The shipped webhooks are on loopback, which here would be Alertmanager's own container.
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        sed 's|//127.0.0.1:5001/|//pager:5001/|' /etc/hermes-fleet/alerts/alertmanager.yml > /alertmanager/config.yml
        exec alertmanager --config.file=/alertmanager/config.yml --storage.path=/alertmanager --cluster.listen-address=
    ports: ['127.0.0.1:9093:9093']
    volumes:
      - ../alerts:/etc/hermes-fleet/alerts:ro
      - hermes-alertmanager:/alertmanager
    restart: unless-stopped

  # Prints each page and warning to its log, until alertmanager.yml names receivers of your own.
  pager:
    image: node:24.16.0-bookworm-slim
    command: [node, /print-alerts.mjs, '5001', pager]
    volumes:
      - ./print-alerts.mjs:/print-alerts.mjs:ro
    user: node
    init: true
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.1
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/hermes-fleet/dashboards/fleet.json
    ports: ['127.0.0.1:3000:3000']
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/hermes-fleet.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/hermes-fleet.yml:ro
      - ../dashboards:/etc/hermes-fleet/dashboards:ro
      - hermes-grafana:/var/lib/grafana
    restart: unless-stopped

volumes:
  hermes-history:
  hermes-prometheus:
  hermes-alertmanager:
  hermes-grafana:
