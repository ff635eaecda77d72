# Points the stack at a real home, read-only and as its owner:
#   HERMES_ROOT=~/.hermes HERMES_OWNER=$(id -u):$(id -g) \
#     docker compose -f deploy/compose.yml -f deploy/compose.home.yml up --build
services:
  exporter:
    command: [serve]
    user: ${HERMES_OWNER:?set it to the uid:gid that owns the Hermes home}
    # Without the host's processes in view, a dead gateway and a blocking reader are hard to see.
    pid: host
    volumes:
      - type: bind
        source: ${HERMES_ROOT:?set it to the folder that holds state.db and profiles/}
        target: /hermes
        read_only: true
