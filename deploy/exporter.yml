# Every setting of hermes-fleet-exporter, for --config.file. A line that is commented out shows an example;
# the others show the default. A relative path starts from this file's folder.
# Made by "npm run generate" from src/cli/settings.ts. Copy it, and keep the lines that you change.

hermes:
  # A Hermes root; repeat it for several. By default, where Hermes looks: HERMES_HOME, then ~/.hermes.
  #home: [~/.hermes, work=/srv/hermes]
  # Hermes's code. By default <home>/hermes-agent, then /usr/local/lib/hermes-agent. For a pip install, name the
  # site-packages folder.
  #install-dir: /opt/hermes

# What to call this host in messages, reports and series. By default the system's name for it.
#hostname: mac-mini

# Sample a generated fleet in a temporary folder, with every collector on.
demo: false

sample:
  # Sample in the background this often, and serve scrapes from the cache. 0 samples on each scrape.
  interval: 0
  # Deadline for one collector on one profile. pages and integrity get 20 times this.
  timeout: 30s

# While this file exists, no store is opened; with .NAME added, none of that profile. By default
# <home>/.exporter-pause.
#pause-file: ~/.hermes/.exporter-pause

# Remember figures and findings, unless --no-history is given.
history: true
# Where they are kept. By default hermes-fleet-exporter/history.db under XDG_STATE_HOME, or else ~/.local/state.
#history.file: ~/.local/state/hermes-fleet-exporter/history.db

# Model ids, between commas, that no profile or job should still use. A bare id also matches it behind a vendor's
# prefix.
#retired-models: [example/alpha-1, beta-2]

cron:
  # Show cron jobs' names in labels and findings. A name is often the start of the job's prompt.
  job-names: false

openclaw:
  # OpenClaw's folder. By default OPENCLAW_STATE_DIR, then ~/.openclaw and its older names.
  #dir: ~/.openclaw

notify:
  # A shell command that gets each message on its standard input.
  #command: mail -s "$HERMES_FLEET_TITLE" me@example.org
  # Gets each message; repeat it for several. ntfy.sh, Telegram, Discord, Slack and Pushover are known by their
  # hosts, and a server of your own by a prefix such as ntfy+ or gotify+. Any other URL gets JSON.
  #url: https://ntfy.sh/a-long-secret-topic
  # The least that is told: page or warning.
  severity: warning
  # A short audit at 9:00, local time: off, daily, or weekly on Monday.
  digest: off
  # Gets a GET after each round that sampled, judged and told all that was due.
  #heartbeat-url: https://example.org/ping

upstream:
  # Ask GitHub for commits behind, every 6 hours.
  check: false
  # The base URL of the GitHub API.
  url: https://api.github.com
  # A file that holds a GitHub token, for a higher rate limit.
  #token-file: github-token

web:
  # Where to listen: host:port, :port or [::1]:port.
  listen-address: 127.0.0.1:19742
  # Where the metrics are served.
  telemetry-path: /metrics
  config:
    # TLS and basic auth, in the format of Prometheus's exporter-toolkit.
    #file: web.yml
  # Names that a request's Host may have, besides addresses, localhost and this host's own. Giving any turns the
  # check on for every listen address.
  #allowed-hosts: [exporter, hermes.example.org]

log:
  # debug, info, warn or error.
  level: info
  # logfmt or json.
  format: logfmt

collector:
  # Messages, sessions and search indexes, counted in state.db. On by default.
  #store: true
  # Sizes and WAL state, from stat and file headers, with no SQL. On by default.
  #files: true
  # MEMORY.md and USER.md, each against its own limit. A file that is switched off has no series. On by default.
  #memory: true
  # The installed Hermes, and how far it is behind, from Hermes's update caches and a full clone's refs. On by
  # default.
  #version: true
  # A few keys of config.yaml. A value that holds ${NAME} is unknown, since only Hermes can fill it in. On by
  # default.
  #config: true
  # Cron jobs, their runs and output, the skills that they name, and the ticker's heartbeat. On by default.
  #cron: true
  # Whether a gateway really serves the profile, whatever its state file says, and whether people can reach it. On
  # by default.
  #gateway: true
  # Tokens and estimated cost, by window, model, source and cron job, from state.db. On by default.
  #usage: true
  # Whether people's messages get answers, from the latest rows of each chat and the new lines of Hermes's logs. On
  # by default.
  #answers: true
  # Messages added on each of the last 30 days, by their own timestamps, for the report and the history. On by
  # default.
  #days: true
  # Cards on the root's kanban boards that get nowhere. With no board there are no series. On by default.
  #kanban: true
  # The state of each gateway's systemd unit or launchd job, and units whose profile is gone. On by default.
  #services: true
  # Processes that hold a deleted store or WAL. What they write is lost, and Hermes refuses to open the store. On by
  # default.
  #holders: true
  # The profile's own skills/ folder, walked as Hermes walks it. On by default.
  #skills: true
  # Each profile's bytes by part, and its file system's free space, which is read every minute. On by default.
  #disk: true
  # An OpenClaw folder beside Hermes. With no folder there are no series. On by default.
  #openclaw: true
  # Where the bytes of state.db go, as of its last checkpoint. It takes no lock. On for serve. Naming it turns it on
  # for the other commands too.
  #pages: true
  # SQLite's integrity_check, table by table, as of the last checkpoint. It takes no lock. On, but for once. Naming
  # it makes report check again, though the history has today's verdict.
  #integrity: true

# The policy. docs/policy.md has the details, and "hermes-fleet-exporter explain" lists the thresholds and alerts.
# Thresholds for every profile.
#thresholds: { memory-percent: 85% }
# Profiles that are different, by name. A retired one is still measured, and raises nothing.
#profiles: { ada: { thresholds: { store-large: 2GiB } }, old-bot: { retired: true } }
# Alerts that are known and meant. They do not fire, and a report lists them apart.
#accept: [{ alert: HermesWalPinned, profile: ada, reason: checkpoints are running, until: 2027-03-01 }]
