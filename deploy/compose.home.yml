# Points the stack at a real home, read-only and as its owner:
#   HERMES_ROOT=~/.hermes HERMES_OWNER=$(stat -Lc %u:%g ~/.hermes) \
#     docker compose -f deploy/compose.yml -f deploy/compose.home.yml up --build
services:
  exporter:
    command: [serve]
    user: ${HERMES_OWNER:?set it to the uid:gid that owns the Hermes home}
    # Shows which processes hold a store. A gateway in a container records that container's pids, so it is judged
    # by its heartbeat either way.
    pid: host
    volumes:
      - type: bind
        source: ${HERMES_ROOT:?set it to the folder that holds state.db and profiles/}
        target: /hermes
        read_only: true
