# Every setting of hermes-fleet-exporter, for --config.file. A line that is commented out shows an example;
# the others show the default. A relative path starts from this file's folder.

hermes:
  # The root of the fleet. Without it, the exporter looks where Hermes does.
  #home: ~/.hermes
  # Hermes's code, where that is neither <home>/hermes-agent nor /usr/local/lib/hermes-agent.
  # For a pip install, name the site-packages folder.
  #install-dir: /opt/hermes

# Sample a generated fleet instead.
demo: false

sample:
  # 0 samples on each scrape. Anything more samples in the background, and scrapes read the cache.
  interval: 0
  # A collector that takes longer on one profile is killed.
  timeout: 30s

# While this file exists, no store is opened.
#pause-file: ~/.hermes/.exporter-pause

# Models that nothing should select any more. A bare id also matches it behind a vendor's prefix.
#retired-models: [example/alpha-1, beta-2]

openclaw:
  #dir: ~/.openclaw

upstream:
  # Ask GitHub how many commits the install is behind. Nothing else uses the network.
  check: false
  url: https://api.github.com
  #token-file: github-token

collector:
  store: true
  files: true
  memory: true
  version: true
  config: true
  cron: true
  gateway: true
  holders: true
  skills: true
  openclaw: true
  # On for `serve`. Naming it here turns it on for `once` and `report` too.
  #pages: true
  integrity: false

web:
  # ":19742" listens on every interface.
  listen-address: 127.0.0.1:19742
  telemetry-path: /metrics
  config:
    # TLS and basic auth.
    #file: web.yml

log:
  level: info
  format: logfmt
