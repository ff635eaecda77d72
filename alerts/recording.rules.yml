# Figures for your own queries and reports. No alert or panel depends on this file.
groups:
  - name: hermes-totals
    rules:
      # A store that cannot be read is left out of its host's total.
      - record: instance:hermes_fleet_profile_info:count
        expr: count without (root, profile) (hermes_fleet_profile_info)
      - record: instance:hermes_fleet_store_size_bytes:sum
        expr: sum without (root, profile) (hermes_fleet_store_size_bytes)
      - record: instance:hermes_fleet_store_wal_size_bytes:sum
        expr: sum without (root, profile) (hermes_fleet_store_wal_size_bytes)
      - record: instance:hermes_fleet_messages:sum
        expr: sum without (root, profile) (hermes_fleet_messages)

      - record: profile:hermes_fleet_store_size_bytes:delta1d
        expr: hermes_fleet_store_size_bytes - last_over_time(hermes_fleet_store_size_bytes[1h] offset 1d)
      - record: profile:hermes_fleet_messages:delta1d
        expr: hermes_fleet_messages - last_over_time(hermes_fleet_messages[1h] offset 1d)

      # An artefact, kept so that old audits can be compared. It divides both files by the limit of one, so two files
      # that are exactly full read 162.5%. Hermes enforces no such figure: do not alert on it.
      - record: profile:hermes_fleet_memory_combined:percent
        expr: |
          100 * sum without (file) (hermes_fleet_memory_characters)
          / sum without (file) (hermes_fleet_memory_limit_characters{file="memory"} > 0)
