# Are the agents doing their work?
# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
#
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md). The exporter publishes
# that as hermes_fleet_threshold and hermes_fleet_accepted, which these rules read.
#
# last_over_time(...[10m]) is there so that a missed scrape or a restart of the exporter neither resolves an alert nor
# restarts its clock.
groups:
  - name: hermes-gateway
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: gateway

      # gateway-recent, 24 h by default. A gateway that was dead for longer when first seen only warns, and one
      # stopped for longer is only a note.
      - record: gateway:hermes_fleet_threshold:gateway_recent
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="gateway-recent"}[10m]))
          or 86400 * group by (instance, root, profile) (hermes_fleet_gateway_last_alive_timestamp_seconds)
          or 86400 * group by (instance, root, profile) (hermes_fleet_gateway_stop_timestamp_seconds)

      # gateway-starts, 5 by default. A gateway that starts more often in an hour warns.
      - record: gateway:hermes_fleet_threshold:gateway_starts
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="gateway-starts"}[10m]))
          or 5 * group by (instance, root, profile) (last_over_time(hermes_fleet_gateway_recent_starts[10m]))

      # gateway-deaths, 3 by default. A gateway that dies this often in a day warns.
      - record: gateway:hermes_fleet_threshold:gateway_deaths
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="gateway-deaths"}[10m]))
          or 3 * group by (instance, root, profile) (last_over_time(hermes_fleet_gateway_hard_deaths[10m]))

      # gateway-memory, 50.0% by default. A gateway that holds more of its host's memory warns.
      - record: gateway:hermes_fleet_threshold:gateway_memory
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="gateway-memory"}[10m]))
          or 0.5 * group by (instance, root, profile) (hermes_fleet_gateway_memory_bytes)

      # gateway-descriptors, 80.0% by default. A gateway that has used more of its descriptors warns.
      - record: gateway:hermes_fleet_threshold:gateway_descriptors
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="gateway-descriptors"}[10m]))
          or 0.8 * group by (instance, root, profile) (hermes_fleet_gateway_descriptors)

      # gateway_up also vanishes when a gateway is stopped on purpose, so only a gap in sampling is bridged.
      - record: profile:hermes_fleet_gateway_up:bridged
        expr: |
          hermes_fleet_gateway_up
          or (
            last_over_time(hermes_fleet_gateway_up[10m])
            unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
          )

      # Profiles that another profile's gateway serves. That gateway's alerts are raised once, on its host.
      - record: profile:hermes_fleet_gateway_served_by:bridged
        expr: |
          hermes_fleet_gateway_served_by
          or (
            last_over_time(hermes_fleet_gateway_served_by[10m])
            unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
          )

      # Profiles that the gateway collector cannot read now. Their pages are held, with the value -1.
      - record: gateway:hermes_fleet_unseen:gateway
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="gateway"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="gateway"}[10m]) == 1
            )
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
          )

      - alert: HermesGatewayDown
        expr: |
          (
            (
              profile:hermes_fleet_gateway_up:bridged == 0
              and (
                max_over_time(hermes_fleet_gateway_up[1d]) == 1
                or (
                  hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                    - ignoring (collector) group_right () hermes_fleet_gateway_last_alive_timestamp_seconds
                  or time() - hermes_fleet_gateway_last_alive_timestamp_seconds
                ) < on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_recent
                or group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayDown", severity="page"}[10m]))
              )
              unless on (instance, root, profile) profile:hermes_fleet_gateway_served_by:bridged
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesGatewayDown", alertstate="firing", severity="page"}
              ) * -1
              and gateway:hermes_fleet_unseen:gateway
              unless hermes_fleet_gateway_up
              unless last_over_time(hermes_fleet_gateway_up[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayDown|", severity=~"page|"}[10m])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: A gateway has died.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A gateway has died. The exporter cannot see it now.{{ else }}A gateway has
            died.{{ end }}
            Next: Read `tail {{ $root }}{{ $folder }}/logs/gateway.log`, then run `HERMES_HOME={{ $root }} nohup hermes
            -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewaydown

      - alert: HermesGatewayDown
        expr: |
          profile:hermes_fleet_gateway_up:bridged == 0
          unless (
            max_over_time(hermes_fleet_gateway_up[1d]) == 1
            or (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                - ignoring (collector) group_right () hermes_fleet_gateway_last_alive_timestamp_seconds
              or time() - hermes_fleet_gateway_last_alive_timestamp_seconds
            ) < on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_recent
            or group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayDown", severity="page"}[10m]))
          )
          unless on (instance, root, profile) profile:hermes_fleet_gateway_served_by:bridged
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayDown|", severity=~"warning|"}[10m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A gateway is dead, and had long been so when it was first seen.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A gateway is dead, and had long been so when it was first seen.
            Next: Read `tail {{ $root }}{{ $folder }}/logs/gateway.log`, then run `HERMES_HOME={{ $root }} nohup hermes
            -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewaydown

      - alert: HermesGatewayUnresponsive
        expr: |
          (
            (
              (
                hermes_fleet_gateway_responsive
                or (
                  last_over_time(hermes_fleet_gateway_responsive[10m])
                  unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
                )
              ) == 0
              unless on (instance, root, profile) profile:hermes_fleet_gateway_served_by:bridged
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesGatewayUnresponsive", alertstate="firing", severity="page"}
              ) * -1
              and gateway:hermes_fleet_unseen:gateway
              unless hermes_fleet_gateway_responsive
              unless last_over_time(hermes_fleet_gateway_responsive[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayUnresponsive|"}[10m])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: A gateway's process is alive, but it has stopped working.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A gateway's process is alive, but it has stopped working. The exporter cannot see it
            now.{{ else }}A gateway's process is alive, but it has stopped working.{{ end }}
            Next: Read `tail {{ $root }}{{ $folder }}/logs/gateway.log`, then run `HERMES_HOME={{ $root }} nohup hermes
            -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewayunresponsive

      - alert: HermesGatewayHostDown
        expr: |
          profile:hermes_fleet_gateway_served_by:bridged
          and on (instance, root, profile) (
            profile:hermes_fleet_gateway_up:bridged == 0
            or (
              hermes_fleet_gateway_responsive
              or (
                last_over_time(hermes_fleet_gateway_responsive[10m])
                unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
              )
            ) == 0
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayHostDown|", host_profile=""}[10m])
          unless on (instance, root, profile, host_profile) last_over_time(hermes_fleet_accepted{alert="HermesGatewayHostDown"}[10m])
        for: 5m
        labels:
          severity: info
        annotations:
          summary: A profile is served by another profile's gateway, which is dead or stuck.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            It is served by the gateway of {{ $labels.host_profile }}, which is dead or stuck.
            Next: This profile has no gateway of its own, so run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ $labels.host_profile }} gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the
            gateway).
          runbook_url: docs/runbooks.md#hermesgatewayhostdown

      - alert: HermesGatewayProfileUnserved
        expr: |
          (
            (
              hermes_fleet_gateway_profile_unserved
              or (
                last_over_time(hermes_fleet_gateway_profile_unserved[10m])
                unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
              )
            ) == 1
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesGatewayProfileUnserved", alertstate="firing", severity="page"}
              ) * -1
              and on (instance, root, profile) gateway:hermes_fleet_unseen:gateway
              unless hermes_fleet_gateway_profile_unserved
              unless last_over_time(hermes_fleet_gateway_profile_unserved[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayProfileUnserved|", host_profile=""}[10m])
          unless on (instance, root, profile, host_profile) last_over_time(hermes_fleet_accepted{alert="HermesGatewayProfileUnserved"}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: A gateway has set a profile aside, so nobody serves it.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A gateway has set a profile aside, so nobody serves it. The exporter cannot see it
            now.{{ else }}The gateway of {{ $labels.host_profile }} could not take this profile on, so nobody can reach
            it and no job runs.{{ end }}
            Next: Find the cause with `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} doctor`. Once that
            passes, run `HERMES_HOME={{ $root }} nohup hermes -p {{ $labels.host_profile }} gateway restart >/dev/null
            2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewayprofileunserved

      - alert: HermesGatewayStopped
        expr: |
          (
            hermes_fleet_gateway_stopped
            or (
              last_over_time(hermes_fleet_gateway_stopped[10m])
              unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
            )
          ) == 1
          unless on (instance, root, profile) profile:hermes_fleet_gateway_served_by:bridged
          unless hermes_fleet_gateway_idle_exit
          and max_over_time(hermes_fleet_gateway_up[1d]) == 1
          unless (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
              - ignoring (collector) group_right () hermes_fleet_gateway_stop_timestamp_seconds
            or time() - hermes_fleet_gateway_stop_timestamp_seconds
          ) >= on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_recent
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayStopped|", severity=~"warning|"}[10m])
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A gateway was stopped cleanly, and has not been started again.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A gateway was stopped cleanly, and has not been started again.
            Next: Unless that was meant, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
          runbook_url: docs/runbooks.md#hermesgatewaystopped

      - alert: HermesGatewayStopped
        expr: |
          (
            hermes_fleet_gateway_stopped
            or (
              last_over_time(hermes_fleet_gateway_stopped[10m])
              unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
            )
          ) == 1
          unless on (instance, root, profile) profile:hermes_fleet_gateway_served_by:bridged
          unless hermes_fleet_gateway_idle_exit
          and (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
              - ignoring (collector) group_right () hermes_fleet_gateway_stop_timestamp_seconds
            or time() - hermes_fleet_gateway_stop_timestamp_seconds
          ) >= on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_recent
          and (
            max_over_time(hermes_fleet_gateway_up[1d]) == 1
            or group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayStopped"}[10m]))
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayStopped|", severity=~"info|"}[10m])
        for: 5m
        labels:
          severity: info
        annotations:
          summary: A gateway has been left stopped.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A gateway has been left stopped.
            Next: Unless that was meant, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`.
          runbook_url: docs/runbooks.md#hermesgatewaystopped

      - alert: HermesGatewayStoreUnavailable
        expr: |
          (
            (
              hermes_fleet_gateway_session_store_up
              or (
                last_over_time(hermes_fleet_gateway_session_store_up[10m])
                unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
              )
            ) == 0
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesGatewayStoreUnavailable", alertstate="firing", severity="page"}
              ) * -1
              and gateway:hermes_fleet_unseen:gateway
              unless hermes_fleet_gateway_session_store_up
              unless last_over_time(hermes_fleet_gateway_session_store_up[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayStoreUnavailable|"}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: A gateway cannot open its store, so transcripts are being lost.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A gateway cannot open its store, so transcripts are being lost. The exporter cannot
            see it now.{{ else }}A gateway cannot open its store, so transcripts are being lost.{{ end }}
            Next: Find the cause in `tail {{ $root }}{{ $folder }}/logs/gateway.log` and `HERMES_HOME={{ $root }} hermes
            -p {{ $labels.profile }} doctor`. Once that passes, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewaystoreunavailable

      - alert: HermesGatewayRestartLoop
        expr: |
          last_over_time(hermes_fleet_gateway_recent_starts[10m])
            > on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_starts
          unless hermes_fleet_gateway_idle_exit
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayRestartLoop|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A gateway keeps restarting.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway was started {{ $value | printf "%.0f" }} times in the last hour.
            Next: Read why it ends in `tail {{ $root }}{{ $folder }}/logs/gateway.log` and `tail
            {{ $root }}{{ $folder }}/logs/gateway-exit-diag.log`.
          runbook_url: docs/runbooks.md#hermesgatewayrestartloop

      - alert: HermesGatewayKeepsDying
        expr: |
          last_over_time(hermes_fleet_gateway_hard_deaths[10m])
            >= on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_deaths
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayKeepsDying|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A gateway dies several times a day.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway has died without a clean exit {{ $value | printf "%.0f" }} times in the last day.
            Next: Look for suspected_oom in `tail {{ $root }}{{ $folder }}/logs/gateway-exit-diag.log`, and for a kill
            in `journalctl -k -g oom`.
          runbook_url: docs/runbooks.md#hermesgatewaykeepsdying

      - alert: HermesGatewayMemoryHigh
        expr: |
          hermes_fleet_gateway_memory_bytes / hermes_fleet_gateway_host_memory_bytes
            > on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_memory
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayMemoryHigh|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A gateway holds much of its host's memory.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway holds {{ $value | humanizePercentage }} of its host's memory.
            Next: Before the kernel kills it, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway) at a quiet time.
          runbook_url: docs/runbooks.md#hermesgatewaymemoryhigh

      - alert: HermesGatewayDescriptorsHigh
        expr: |
          hermes_fleet_gateway_descriptors / hermes_fleet_gateway_descriptor_limit
            > on (instance, root, profile) group_left () gateway:hermes_fleet_threshold:gateway_descriptors
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayDescriptorsHigh|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A gateway is running out of file descriptors.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway has used {{ $value | humanizePercentage }} of its file descriptors.
            Next: Run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewaydescriptorshigh

      - alert: HermesGatewayRestartPending
        expr: |
          (
            hermes_fleet_gateway_restart_pending
            or (
              last_over_time(hermes_fleet_gateway_restart_pending[10m])
              unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
            )
          ) == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayRestartPending|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A gateway still runs the code from before an update.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A restart is pending: the gateway runs other code than is now installed.
            Next: Run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewayrestartpending

      - alert: HermesGatewayUnverified
        expr: |
          hermes_fleet_gateway_process_visible == 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayUnverified|"}[10m])
        for: 5m
        labels:
          severity: info
        annotations:
          summary: Only its heartbeat shows that a gateway is up.
          description: >-
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Only its heartbeat shows that a gateway is up.
            Next: Nothing, if it is in a container. A dead gateway shows as down 150 s after its last heartbeat.
          runbook_url: docs/runbooks.md#hermesgatewayunverified

  - name: hermes-platforms
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: platforms

      # platforms-retrying, 10 min by default. A gateway pages when its state file has had every chat platform down
      # for longer.
      - record: platforms:hermes_fleet_threshold:platforms_retrying
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="platforms-retrying"}[10m]))
          or 600 * group by (instance, root, profile) (hermes_fleet_gateway_deaf_timestamp_seconds)

      # refusing-pages, 40 min by default. A gateway that drains, or lacks an adapter, for longer pages.
      - record: platforms:hermes_fleet_threshold:refusing_pages
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="refusing-pages"}[10m]))
          or 2400 * group by (instance, root, profile) (hermes_fleet_gateway_drain_timestamp_seconds)
          or 2400 * group by (instance, root, profile) (hermes_fleet_adapter_missing_timestamp_seconds)

      # refusing-warns, 15 min by default. A gateway that drains, or lacks an adapter, for longer warns.
      - record: platforms:hermes_fleet_threshold:refusing_warns
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="refusing-warns"}[10m]))
          or 900 * group by (instance, root, profile) (hermes_fleet_gateway_drain_timestamp_seconds)
          or 900 * group by (instance, root, profile) (hermes_fleet_adapter_missing_timestamp_seconds)

      # reply-failed-within, 24 h by default. An undelivered reply warns for this long.
      - record: platforms:hermes_fleet_threshold:reply_failed_within
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="reply-failed-within"}[10m]))
          or 86400 * group by (instance, root, profile) (last_over_time(hermes_fleet_gateway_delivery_failure_timestamp_seconds[10m]))

      # Profiles that the gateway collector cannot read now. Their pages are held, with the value -1.
      - record: platforms:hermes_fleet_unseen:gateway
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="gateway"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="gateway"}[10m]) == 1
            )
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
          )

      # Profiles that the answers collector cannot read now. Their pages are held, with the value -1.
      - record: platforms:hermes_fleet_unseen:answers
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="answers"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="answers"}[10m]) == 1
            )
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
          )

      - alert: HermesGatewayDeaf
        expr: |
          (
            (
              max without (state) (
                hermes_fleet_gateway_chat_platforms{state="connected"}
                or (
                  last_over_time(hermes_fleet_gateway_chat_platforms{state="connected"}[10m])
                  unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
                )
              ) == 0
              and (
                max without (state) (
                  hermes_fleet_gateway_chat_platforms{state="retrying"}
                  or (
                    last_over_time(hermes_fleet_gateway_chat_platforms{state="retrying"}[10m])
                    unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
                  )
                ) == 0
                or (
                  max without (state) (
                    max_over_time(hermes_fleet_gateway_chat_platforms{state="connected"}[10m]) == 0
                    and last_over_time(hermes_fleet_gateway_chat_platforms{state="connected"}[10m] offset 10m)
                  )
                  or (
                    hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                      - ignoring (collector) group_right () hermes_fleet_gateway_deaf_timestamp_seconds
                    or time() - hermes_fleet_gateway_deaf_timestamp_seconds
                  ) > on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:platforms_retrying
                )
              )
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesGatewayDeaf", alertstate="firing", severity="page"}
              ) * -1
              and platforms:hermes_fleet_unseen:gateway
              unless on (instance, root, profile) hermes_fleet_gateway_chat_platforms{state="connected"}
              unless on (instance, root, profile) last_over_time(hermes_fleet_gateway_chat_platforms{state="connected"}[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayDeaf|"}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: A gateway is up, but none of its chat platforms is connected.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A gateway is up, but none of its chat platforms is connected. The exporter cannot see
            it now.{{ else }}The gateway is up, but no chat platform is connected, so nobody can reach this
            agent.{{ end }}
            Next: Read the error in `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway status`. Once the token or the network is back, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewaydeaf

      - alert: HermesGatewayDraining
        expr: |
          (
            (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                - ignoring (collector) group_right () hermes_fleet_gateway_drain_timestamp_seconds
              or time() - hermes_fleet_gateway_drain_timestamp_seconds
            ) > on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:refusing_pages
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                  - ignoring (collector) group_right () hermes_fleet_gateway_drain_timestamp_seconds
                or time() - hermes_fleet_gateway_drain_timestamp_seconds
              )
              and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayDraining", severity="page"}[10m]))
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesGatewayDraining", alertstate="firing", severity="page"}
              ) * -1
              and platforms:hermes_fleet_unseen:gateway
              unless hermes_fleet_gateway_drain_timestamp_seconds
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayDraining|", severity=~"page|"}[10m])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: A gateway is draining, and turns every new message away.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A gateway is draining, and turns every new message away. The exporter cannot see it
            now.{{ else }}The gateway has been draining for {{ $value | humanizeDuration }}, and turns every new message
            away.{{ end }}
            Next: Unless that is meant, run `rm -f {{ $root }}{{ $folder }}/.drain_request.json`. If it goes on
            draining, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewaydraining

      - alert: HermesGatewayDraining
        expr: |
          (
            (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                - ignoring (collector) group_right () hermes_fleet_gateway_drain_timestamp_seconds
              or time() - hermes_fleet_gateway_drain_timestamp_seconds
            ) > on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:refusing_warns
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                  - ignoring (collector) group_right () hermes_fleet_gateway_drain_timestamp_seconds
                or time() - hermes_fleet_gateway_drain_timestamp_seconds
              )
              and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayDraining", severity="warning"}[10m]))
            )
          )
          unless (
            (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                - ignoring (collector) group_right () hermes_fleet_gateway_drain_timestamp_seconds
              or time() - hermes_fleet_gateway_drain_timestamp_seconds
            ) > on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:refusing_pages
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="gateway"}
                  - ignoring (collector) group_right () hermes_fleet_gateway_drain_timestamp_seconds
                or time() - hermes_fleet_gateway_drain_timestamp_seconds
              )
              and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayDraining", severity="page"}[10m]))
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayDraining|", severity=~"warning|"}[10m])
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A gateway is draining, and turns every new message away.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway has been draining for {{ $value | humanizeDuration }}, and turns every new message away.
            Next: Unless that is meant, run `rm -f {{ $root }}{{ $folder }}/.drain_request.json`. If it goes on
            draining, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewaydraining

      - alert: HermesGatewayAdapterMissing
        expr: |
          (
            (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, platform) group_right () hermes_fleet_adapter_missing_timestamp_seconds
                or time() - hermes_fleet_adapter_missing_timestamp_seconds
              )
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
              unless hermes_fleet_gateway_platform_up == 1
            ) > on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:refusing_pages
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, platform) group_right () hermes_fleet_adapter_missing_timestamp_seconds
                or time() - hermes_fleet_adapter_missing_timestamp_seconds
              )
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
              unless hermes_fleet_gateway_platform_up == 1
              and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayAdapterMissing", severity="page"}[10m]))
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesGatewayAdapterMissing", alertstate="firing", severity="page"}
              ) * -1
              and on (instance, root, profile) platforms:hermes_fleet_unseen:answers
              unless hermes_fleet_adapter_missing_timestamp_seconds
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayAdapterMissing|", severity=~"page|", platform=""}[10m])
          unless on (instance, root, profile, platform) last_over_time(hermes_fleet_accepted{alert="HermesGatewayAdapterMissing", severity=~"page|"}[10m])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: A gateway has no adapter for a platform that is enabled.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}A gateway has no adapter for a platform that is enabled. The exporter cannot see it
            now.{{ else }}The gateway started with no adapter for {{ $labels.platform }}, so nobody can reach the agent
            there.{{ end }}
            Next: See what it lacks with `grep -i adapter {{ $root }}{{ $folder }}/logs/errors.log` and
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} doctor`. Once that is installed, run
            `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewayadaptermissing

      - alert: HermesGatewayAdapterMissing
        expr: |
          (
            (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, platform) group_right () hermes_fleet_adapter_missing_timestamp_seconds
                or time() - hermes_fleet_adapter_missing_timestamp_seconds
              )
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
              unless hermes_fleet_gateway_platform_up == 1
            ) > on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:refusing_warns
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, platform) group_right () hermes_fleet_adapter_missing_timestamp_seconds
                or time() - hermes_fleet_adapter_missing_timestamp_seconds
              )
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
              unless hermes_fleet_gateway_platform_up == 1
              and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayAdapterMissing", severity="warning"}[10m]))
            )
          )
          unless (
            (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, platform) group_right () hermes_fleet_adapter_missing_timestamp_seconds
                or time() - hermes_fleet_adapter_missing_timestamp_seconds
              )
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
              unless hermes_fleet_gateway_platform_up == 1
            ) > on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:refusing_pages
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, platform) group_right () hermes_fleet_adapter_missing_timestamp_seconds
                or time() - hermes_fleet_adapter_missing_timestamp_seconds
              )
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
              unless hermes_fleet_gateway_platform_up == 1
              and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesGatewayAdapterMissing", severity="page"}[10m]))
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayAdapterMissing|", severity=~"warning|", platform=""}[10m])
          unless on (instance, root, profile, platform) last_over_time(hermes_fleet_accepted{alert="HermesGatewayAdapterMissing", severity=~"warning|"}[10m])
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A gateway has no adapter for a platform that is enabled.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway started with no adapter for {{ $labels.platform }}, so nobody can reach the agent there.
            Next: See what it lacks with `grep -i adapter {{ $root }}{{ $folder }}/logs/errors.log` and
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} doctor`. Once that is installed, run
            `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewayadaptermissing

      - alert: HermesGatewayPlatformDown
        expr: |
          (
            hermes_fleet_gateway_platform_up
            or (
              last_over_time(hermes_fleet_gateway_platform_up[10m])
              unless on (instance, root, profile) hermes_fleet_collector_success{collector="gateway"} == 1
            )
          ) == 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayPlatformDown|", platform=""}[10m])
          unless on (instance, root, profile, platform) last_over_time(hermes_fleet_accepted{alert="HermesGatewayPlatformDown"}[10m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A platform of a live gateway is not connected.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway is up, but {{ $labels.platform }} is not connected.
            Next: Read the error in `HERMES_HOME={{ $root }} hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway status`. Once the token or the network is back, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesgatewayplatformdown

      - alert: HermesGatewayDeliveryFailed
        expr: |
          (
            last_over_time(hermes_fleet_collector_last_success_timestamp_seconds{collector="store"}[10m])
              - ignoring (collector) group_right () last_over_time(hermes_fleet_gateway_delivery_failure_timestamp_seconds[10m])
            or time() - last_over_time(hermes_fleet_gateway_delivery_failure_timestamp_seconds[10m])
          ) < on (instance, root, profile) group_left () platforms:hermes_fleet_threshold:reply_failed_within
          and sum without (state) (hermes_fleet_gateway_deliveries{state=~"failed|abandoned"}) > 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayDeliveryFailed|"}[10m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A reply did not reach its chat.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A reply did not reach its chat.
            Next: Read the error in `tail {{ $root }}{{ $folder }}/logs/gateway.log`, and check that the bot is still in
            the chat.
          runbook_url: docs/runbooks.md#hermesgatewaydeliveryfailed

  - name: hermes-services
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: services

      - alert: HermesGatewayServiceLooping
        expr: |
          last_over_time(hermes_fleet_gateway_service_looping[10m]) == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesGatewayServiceLooping|", unit="", manager=""}[10m])
          unless on (instance, root, profile, unit) last_over_time(hermes_fleet_accepted{alert="HermesGatewayServiceLooping", manager=""}[10m])
          unless on (instance, root, profile, manager) last_over_time(hermes_fleet_accepted{alert="HermesGatewayServiceLooping", unit=""}[10m])
          unless on (instance, root, profile, unit, manager) last_over_time(hermes_fleet_accepted{alert="HermesGatewayServiceLooping"}[10m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A gateway's service restarts for ever.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The service {{ $labels.unit }} keeps restarting.
            Next: {{ if eq $labels.manager "launchd" }}Read why it ends in `tail
            {{ $root }}{{ $folder }}/logs/gateway.error.log`.
            {{- else if eq $labels.manager "systemd_system" }}Read why it ends in `sudo journalctl -n 50 -u
            {{ $labels.unit | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.
            {{- else }}Read why it ends in `journalctl --user -n 50 -u
            {{ $labels.unit | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.{{ end }}
          runbook_url: docs/runbooks.md#hermesgatewayservicelooping

      - alert: HermesServiceOrphaned
        expr: |
          last_over_time(hermes_fleet_orphaned_service_info[10m])
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesServiceOrphaned|", unit="", manager=""}[10m])
          unless on (instance, root, profile, unit) last_over_time(hermes_fleet_accepted{alert="HermesServiceOrphaned", manager=""}[10m])
          unless on (instance, root, profile, manager) last_over_time(hermes_fleet_accepted{alert="HermesServiceOrphaned", unit=""}[10m])
          unless on (instance, root, profile, unit, manager) last_over_time(hermes_fleet_accepted{alert="HermesServiceOrphaned"}[10m])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A gateway service belongs to a profile that is gone.
          description: >-
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The service {{ $labels.unit }} runs the gateway of a profile that is gone.
            Next: {{ if eq $labels.manager "launchd" }}Run `launchctl remove
            {{ $labels.unit | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`,
            and delete its file from ~/Library/LaunchAgents.
            {{- else if eq $labels.manager "systemd_system" }}Run `sudo systemctl disable --now
            {{ $labels.unit | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`,
            and delete its file from /etc/systemd/system.
            {{- else }}Run `systemctl --user disable --now
            {{ $labels.unit | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`,
            and delete its file from ~/.config/systemd/user.{{ end }}
          runbook_url: docs/runbooks.md#hermesserviceorphaned

  - name: hermes-answers
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: answers

      # unanswered-messages, 3 by default. This many messages in a row with no answer page.
      - record: answers:hermes_fleet_threshold:unanswered_messages
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="unanswered-messages"}[10m]))
          or 3 * group by (instance, root, profile) (hermes_fleet_unanswered_messages)

      # given-up-messages, 2 by default. This many messages in a row page if Hermes gave up on them.
      - record: answers:hermes_fleet_threshold:given_up_messages
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="given-up-messages"}[10m]))
          or 2 * group by (instance, root, profile) (hermes_fleet_given_up_messages)

      # model-wait, 30 min by default. A turn that waits longer for the model pages. Unless you set this, it must
      # also be twice as slow as the slowest recent answer.
      - record: answers:hermes_fleet_threshold:model_wait
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
          or 1800 * group by (instance, root, profile) (hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"})

      # model-wait-min, 10 min by default. A wait for the model that is slow for its profile warns only after this.
      - record: answers:hermes_fleet_threshold:model_wait_min
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait-min"}[10m]))
          or 600 * group by (instance, root, profile) (hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"})

      # tool-wait, 65 min by default. A turn that stands still for longer in a tool warns.
      - record: answers:hermes_fleet_threshold:tool_wait
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="tool-wait"}[10m]))
          or 3900 * group by (instance, root, profile) (hermes_fleet_turn_waiting_timestamp_seconds{waits_for="tool"})

      # unanswered-recent, 7 d by default. Unanswered messages are only a note once nobody has written for longer.
      - record: answers:hermes_fleet_threshold:unanswered_recent
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="unanswered-recent"}[10m]))
          or 604800 * group by (instance, root, profile) (hermes_fleet_last_unanswered_timestamp_seconds)
          or 604800 * group by (instance, root, profile) (group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesTurnStuck", severity="page"}[10m])))

      # fallback-calls, 5 by default. A fallback that takes this many calls in a row warns.
      - record: answers:hermes_fleet_threshold:fallback_calls
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="fallback-calls"}[10m]))
          or 5 * group by (instance, root, profile) (hermes_fleet_fallback_calls)

      # fallback-spell, 60 min by default. A fallback warns only once its calls span more than this.
      - record: answers:hermes_fleet_threshold:fallback_spell
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="fallback-spell"}[10m]))
          or 3600 * group by (instance, root, profile) (hermes_fleet_fallback_last_timestamp_seconds)

      # mcp-parked, 30 min by default. An MCP server that is gone for longer warns.
      - record: answers:hermes_fleet_threshold:mcp_parked
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="mcp-parked"}[10m]))
          or 1800 * group by (instance, root, profile) (hermes_fleet_mcp_parked_timestamp_seconds)

      # delegation-pending, 60 min by default. A result that waits longer for delivery warns.
      - record: answers:hermes_fleet_threshold:delegation_pending
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="delegation-pending"}[10m]))
          or 3600 * group by (instance, root, profile) (hermes_fleet_delegation_pending_timestamp_seconds)

      # delegation-dropped, 24 h by default. A result that was dropped warns for this long.
      - record: answers:hermes_fleet_threshold:delegation_dropped
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="delegation-dropped"}[10m]))
          or 86400 * group by (instance, root, profile) (hermes_fleet_delegation_dropped_timestamp_seconds)

      # card-refused, 2 h by default. A kanban card that is refused a worker for longer warns.
      - record: answers:hermes_fleet_threshold:card_refused
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="card-refused"}[10m]))
          or 7200 * group by (instance, root) (hermes_fleet_kanban_refused_timestamp_seconds)

      # card-runs, 8 by default. A card with this many fruitless runs in a day warns.
      - record: answers:hermes_fleet_threshold:card_runs
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="card-runs"}[10m]))
          or 8 * group by (instance, root) (last_over_time(hermes_fleet_kanban_fruitless_runs[10m]))

      # Profiles that the answers collector cannot read now. Their pages are held, with the value -1.
      - record: answers:hermes_fleet_unseen:answers
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="answers"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="answers"}[10m]) == 1
            )
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
          )

      - alert: HermesMessagesUnanswered
        expr: |
          (
            (
              (
                hermes_fleet_unanswered_messages
                  >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_messages
                or (
                  hermes_fleet_unanswered_messages
                  and on (instance, root, profile) hermes_fleet_given_up_messages
                    >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:given_up_messages
                )
              )
              unless on (instance, root, profile) (
                hermes_fleet_open_turns > 0
                unless on (instance, root, profile) (
                  (
                    (
                      hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                        - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                      or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                    ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:model_wait
                    unless (
                      hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                        - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                      or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                    ) <= ignoring (waits_for) group_left () (
                      hermes_fleet_slowest_answer_seconds
                      unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
                    ) * 2
                  )
                  or (
                    (
                      hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                        - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                      or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                    ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:model_wait_min
                    and on (instance, root, profile) (
                      hermes_fleet_slowest_answer_seconds
                      unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
                    )
                    unless (
                      hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                        - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                      or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                    ) <= ignoring (waits_for) group_left () (
                      hermes_fleet_slowest_answer_seconds
                      unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
                    ) * 2
                  )
                  or (
                    hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                      - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="tool"}
                    or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="tool"}
                  ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:tool_wait
                )
                unless group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesMessagesUnanswered", severity="page"}[10m]))
              )
              unless on (instance, root, profile) (
                (
                  hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                    - ignoring (collector) group_right () hermes_fleet_last_unanswered_timestamp_seconds
                  or time() - hermes_fleet_last_unanswered_timestamp_seconds
                ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_recent
                or (
                  hermes_fleet_gateway_stopped == 1
                  unless hermes_fleet_gateway_idle_exit
                )
              )
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesMessagesUnanswered", alertstate="firing", severity="page"}
              ) * -1
              and on (instance, root, profile) answers:hermes_fleet_unseen:answers
              unless hermes_fleet_unanswered_messages
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMessagesUnanswered|", severity=~"page|", failure=""}[10m])
          unless on (instance, root, profile, failure) last_over_time(hermes_fleet_accepted{alert="HermesMessagesUnanswered", severity=~"page|"}[10m])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: People's messages are going unanswered.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}People's messages are going unanswered. The exporter cannot see it
            now.{{ else }}Messages in a row with no answer: {{ $value | printf "%.0f" }}.
            {{ if eq $labels.failure "auth" }}The provider refuses its key or login.
            {{- else if eq $labels.failure "billing" }}The provider wants to be paid.
            {{- else if eq $labels.failure "not_found" }}The provider does not know the model, or its address is wrong.
            {{- else if eq $labels.failure "rate_limit" }}A rate limit or a quota is spent.
            {{- else if eq $labels.failure "server_error" }}The provider is failing.
            {{- else if eq $labels.failure "timeout" }}The provider cannot be reached in time.
            {{- else if eq $labels.failure "context_overflow" }}The conversation is too long for the model.
            {{- else if eq $labels.failure "empty_response" }}The model returns nothing.
            {{- else if eq $labels.failure "stalled" }}Hermes's watchdog ended the turn, as it made no progress.
            {{- else if eq $labels.failure "lock" }}The gateway holds a lock that a turn never gave back.
            {{- else }}Hermes left no sign of why.{{ end }}{{ end }}
            Next: {{ if eq $labels.failure "auth" }}Give it a new key or login with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} model`, then run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else if eq $labels.failure "billing" }}Add credit with the provider, or choose another with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "not_found" }}Read its answer in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, and choose another with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "rate_limit" }}Read when it ends in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, or add another provider with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "server_error" }}Look at the provider's status page, or add another with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "timeout" }}Check the network and the address in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, or add another provider with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "context_overflow" }}Send /compress or /new in that chat.
            {{- else if eq $labels.failure "empty_response" }}Send /new in that chat, or choose another model with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "stalled" }}Read where it stood in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, and run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else if eq $labels.failure "lock" }}Run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else }}Read `tail -n 30 {{ $root }}{{ $folder }}/logs/errors.log`, and run `HERMES_HOME={{ $root }}
            nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway) if it shows no
            cause.{{ end }} Then send the agent a message: only an answer ends this.
          runbook_url: docs/runbooks.md#hermesmessagesunanswered

      - alert: HermesMessagesUnanswered
        expr: |
          hermes_fleet_unanswered_messages{failure=~"auth|billing|not_found"} > 0
          unless (
            hermes_fleet_unanswered_messages
              >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_messages
            or (
              hermes_fleet_unanswered_messages
              and on (instance, root, profile) hermes_fleet_given_up_messages
                >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:given_up_messages
            )
          )
          unless on (instance, root, profile) (
            (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                - ignoring (collector) group_right () hermes_fleet_last_unanswered_timestamp_seconds
              or time() - hermes_fleet_last_unanswered_timestamp_seconds
            ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_recent
            or (
              hermes_fleet_gateway_stopped == 1
              unless hermes_fleet_gateway_idle_exit
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMessagesUnanswered|", severity=~"warning|", failure=""}[10m])
          unless on (instance, root, profile, failure) last_over_time(hermes_fleet_accepted{alert="HermesMessagesUnanswered", severity=~"warning|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A message failed for a cause that will not mend itself.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Messages in a row with no answer: {{ $value | printf "%.0f" }}. {{ if eq $labels.failure "auth" }}The
            provider refuses its key or login.
            {{- else if eq $labels.failure "billing" }}The provider wants to be paid.
            {{- else if eq $labels.failure "not_found" }}The provider does not know the model, or its address is wrong.
            {{- else if eq $labels.failure "rate_limit" }}A rate limit or a quota is spent.
            {{- else if eq $labels.failure "server_error" }}The provider is failing.
            {{- else if eq $labels.failure "timeout" }}The provider cannot be reached in time.
            {{- else if eq $labels.failure "context_overflow" }}The conversation is too long for the model.
            {{- else if eq $labels.failure "empty_response" }}The model returns nothing.
            {{- else if eq $labels.failure "stalled" }}Hermes's watchdog ended the turn, as it made no progress.
            {{- else if eq $labels.failure "lock" }}The gateway holds a lock that a turn never gave back.
            {{- else }}Hermes left no sign of why.{{ end }}
            Next: {{ if eq $labels.failure "auth" }}Give it a new key or login with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} model`, then run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else if eq $labels.failure "billing" }}Add credit with the provider, or choose another with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "not_found" }}Read its answer in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, and choose another with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "rate_limit" }}Read when it ends in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, or add another provider with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "server_error" }}Look at the provider's status page, or add another with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "timeout" }}Check the network and the address in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, or add another provider with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "context_overflow" }}Send /compress or /new in that chat.
            {{- else if eq $labels.failure "empty_response" }}Send /new in that chat, or choose another model with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "stalled" }}Read where it stood in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, and run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else if eq $labels.failure "lock" }}Run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else }}Read `tail -n 30 {{ $root }}{{ $folder }}/logs/errors.log`, and run `HERMES_HOME={{ $root }}
            nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway) if it shows no
            cause.{{ end }} Then send the agent a message: only an answer ends this.
          runbook_url: docs/runbooks.md#hermesmessagesunanswered

      - alert: HermesMessagesUnanswered
        expr: |
          (
            hermes_fleet_unanswered_messages
              >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_messages
            or (
              hermes_fleet_unanswered_messages
              and on (instance, root, profile) hermes_fleet_given_up_messages
                >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:given_up_messages
            )
            or hermes_fleet_unanswered_messages{failure=~"auth|billing|not_found"} > 0
          )
          and on (instance, root, profile) (
            (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                - ignoring (collector) group_right () hermes_fleet_last_unanswered_timestamp_seconds
              or time() - hermes_fleet_last_unanswered_timestamp_seconds
            ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_recent
            or (
              hermes_fleet_gateway_stopped == 1
              unless hermes_fleet_gateway_idle_exit
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMessagesUnanswered|", severity=~"info|", failure=""}[10m])
          unless on (instance, root, profile, failure) last_over_time(hermes_fleet_accepted{alert="HermesMessagesUnanswered", severity=~"info|"}[10m])
        for: 5m
        labels:
          severity: info
        annotations:
          summary: The last messages went unanswered, and nobody has written since, or the gateway is stopped.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Messages in a row with no answer: {{ $value | printf "%.0f" }}. {{ if eq $labels.failure "auth" }}The
            provider refuses its key or login.
            {{- else if eq $labels.failure "billing" }}The provider wants to be paid.
            {{- else if eq $labels.failure "not_found" }}The provider does not know the model, or its address is wrong.
            {{- else if eq $labels.failure "rate_limit" }}A rate limit or a quota is spent.
            {{- else if eq $labels.failure "server_error" }}The provider is failing.
            {{- else if eq $labels.failure "timeout" }}The provider cannot be reached in time.
            {{- else if eq $labels.failure "context_overflow" }}The conversation is too long for the model.
            {{- else if eq $labels.failure "empty_response" }}The model returns nothing.
            {{- else if eq $labels.failure "stalled" }}Hermes's watchdog ended the turn, as it made no progress.
            {{- else if eq $labels.failure "lock" }}The gateway holds a lock that a turn never gave back.
            {{- else }}Hermes left no sign of why.{{ end }}
            Next: {{ if eq $labels.failure "auth" }}Give it a new key or login with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} model`, then run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else if eq $labels.failure "billing" }}Add credit with the provider, or choose another with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "not_found" }}Read its answer in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, and choose another with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "rate_limit" }}Read when it ends in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, or add another provider with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "server_error" }}Look at the provider's status page, or add another with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "timeout" }}Check the network and the address in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, or add another provider with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} fallback add`.
            {{- else if eq $labels.failure "context_overflow" }}Send /compress or /new in that chat.
            {{- else if eq $labels.failure "empty_response" }}Send /new in that chat, or choose another model with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`.
            {{- else if eq $labels.failure "stalled" }}Read where it stood in `tail -n 30
            {{ $root }}{{ $folder }}/logs/errors.log`, and run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else if eq $labels.failure "lock" }}Run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
            {{- else }}Read `tail -n 30 {{ $root }}{{ $folder }}/logs/errors.log`, and run `HERMES_HOME={{ $root }}
            nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway) if it shows no
            cause.{{ end }} Then send the agent a message: only an answer ends this.
          runbook_url: docs/runbooks.md#hermesmessagesunanswered

      - alert: HermesTurnStuck
        expr: |
          (
            (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:model_wait
              unless (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) <= ignoring (waits_for) group_left () (
                hermes_fleet_slowest_answer_seconds
                unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
              ) * 2
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
            )
            or on (instance, root, profile) (
              group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesTurnStuck", severity="page"}[10m]))
                * 0 + ignoring (waits_for) group_left () (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector) group_right () hermes_fleet_last_unfinished_timestamp_seconds
                or time() - hermes_fleet_last_unfinished_timestamp_seconds
              )
              unless group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesTurnStuck", severity="page"}[10m]))
                * 0 + ignoring (waits_for) group_left () (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector) group_right () hermes_fleet_last_unfinished_timestamp_seconds
                or time() - hermes_fleet_last_unfinished_timestamp_seconds
              ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_recent
              unless on (instance, root, profile) (
                hermes_fleet_gateway_stopped == 1
                unless hermes_fleet_gateway_idle_exit
              )
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesTurnStuck", alertstate="firing", severity="page"}
              ) * -1
              and on (instance, root, profile) answers:hermes_fleet_unseen:answers
              unless hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesTurnStuck|", severity=~"page|", waits_for=""}[10m])
          unless on (instance, root, profile, waits_for) last_over_time(hermes_fleet_accepted{alert="HermesTurnStuck", severity=~"page|"}[10m])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: The model has sent nothing for a long time.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}The model has sent nothing for a long time. The exporter cannot see it
            now.{{ else }}A message has waited {{ $value | humanizeDuration }} for the model, and has no
            answer.{{ end }}
            Next: Read `tail -n 30 {{ $root }}{{ $folder }}/logs/errors.log`, and look at the provider's status page.
            Send /stop in that chat, or run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway) if that does nothing.
            Then send the message again.
          runbook_url: docs/runbooks.md#hermesturnstuck

      - alert: HermesTurnStuck
        expr: |
          (
            (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:model_wait
              unless (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) <= ignoring (waits_for) group_left () (
                hermes_fleet_slowest_answer_seconds
                unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
              ) * 2
            )
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:model_wait_min
              and on (instance, root, profile) (
                hermes_fleet_slowest_answer_seconds
                unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
              )
              unless (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) <= ignoring (waits_for) group_left () (
                hermes_fleet_slowest_answer_seconds
                unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
              ) * 2
            )
            or (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="tool"}
              or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="tool"}
            ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:tool_wait
          )
          and on (instance, root, profile) hermes_fleet_gateway_up == 1
          unless on (instance, root, profile) (
            (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:model_wait
              unless (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector, waits_for) group_right () hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
                or time() - hermes_fleet_turn_waiting_timestamp_seconds{waits_for="model"}
              ) <= ignoring (waits_for) group_left () (
                hermes_fleet_slowest_answer_seconds
                unless on (instance, root, profile) max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="model-wait"}[10m]))
              ) * 2
              and on (instance, root, profile) hermes_fleet_gateway_up == 1
            )
            or on (instance, root, profile) (
              group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesTurnStuck", severity="page"}[10m]))
                * 0 + ignoring (waits_for) group_left () (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector) group_right () hermes_fleet_last_unfinished_timestamp_seconds
                or time() - hermes_fleet_last_unfinished_timestamp_seconds
              )
              unless group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesTurnStuck", severity="page"}[10m]))
                * 0 + ignoring (waits_for) group_left () (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector) group_right () hermes_fleet_last_unfinished_timestamp_seconds
                or time() - hermes_fleet_last_unfinished_timestamp_seconds
              ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:unanswered_recent
              unless on (instance, root, profile) (
                hermes_fleet_gateway_stopped == 1
                unless hermes_fleet_gateway_idle_exit
              )
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesTurnStuck|", severity=~"warning|", waits_for=""}[10m])
          unless on (instance, root, profile, waits_for) last_over_time(hermes_fleet_accepted{alert="HermesTurnStuck", severity=~"warning|"}[10m])
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A turn has not moved for a long time.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A turn has waited {{ $value | humanizeDuration }} for {{ if eq $labels.waits_for "model" }}the
            model{{ else }}a tool{{ end }}, and its chat gets no answer meanwhile.
            Next: Send /stop in that chat. If that does nothing, run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesturnstuck

      - alert: HermesTurnsBlocked
        expr: |
          hermes_fleet_blocked_messages > 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesTurnsBlocked|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Messages are queued behind a turn that crashed.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Messages that wait behind a turn which a crash left unfinished: {{ $value | printf "%.0f" }}.
            Next: Find the chat in `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} sessions list`, and send
            /discard there.
          runbook_url: docs/runbooks.md#hermesturnsblocked

      - alert: HermesFallbackInUse
        expr: |
          hermes_fleet_fallback_calls
            >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:fallback_calls
          and hermes_fleet_fallback_last_timestamp_seconds - hermes_fleet_fallback_first_timestamp_seconds
            > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:fallback_spell
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesFallbackInUse|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A fallback provider has been answering in place of the primary.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The fallback has taken the last {{ $value | printf "%.0f" }} calls in place of the primary model.
            Next: Read why the primary fails in `tail -n 30 {{ $root }}{{ $folder }}/logs/errors.log`. To renew its
            login or change it, run `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`.
          runbook_url: docs/runbooks.md#hermesfallbackinuse

      - alert: HermesMcpServerGone
        expr: |
          (
            (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                - ignoring (collector) group_right () hermes_fleet_mcp_parked_timestamp_seconds
              or time() - hermes_fleet_mcp_parked_timestamp_seconds
            ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:mcp_parked
            or (
              (
                hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
                  - ignoring (collector) group_right () hermes_fleet_mcp_parked_timestamp_seconds
                or time() - hermes_fleet_mcp_parked_timestamp_seconds
              )
              and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesMcpServerGone"}[10m]))
            )
          )
          unless hermes_fleet_gateway_stopped == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMcpServerGone|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: An MCP server has been gone for long, and its tools with it.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            An MCP server was parked {{ $value | humanizeDuration }} ago and has not come back, so the agent lacks its
            tools.
            Next: See which with `grep 'MCP server' {{ $root }}{{ $folder }}/logs/errors.log`, and try it with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} mcp test NAME`.
          runbook_url: docs/runbooks.md#hermesmcpservergone

      - alert: HermesDelegationUndelivered
        expr: |
          (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
              - ignoring (collector) group_right () hermes_fleet_delegation_pending_timestamp_seconds
            or time() - hermes_fleet_delegation_pending_timestamp_seconds
          ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:delegation_pending
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesDelegationUndelivered|", cause=""}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A delegation's result has not reached its chat.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The result of a delegation has waited {{ $value | humanizeDuration }} to be delivered.
            Next: Read why in `tail -n 30 {{ $root }}{{ $folder }}/logs/errors.log`, and ask the agent for the result in
            that chat.
          runbook_url: docs/runbooks.md#hermesdelegationundelivered

      - alert: HermesDelegationUndelivered
        expr: |
          (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
              - ignoring (collector) group_right () hermes_fleet_delegation_dropped_timestamp_seconds
            or time() - hermes_fleet_delegation_dropped_timestamp_seconds
          ) < on (instance, root, profile) group_left () answers:hermes_fleet_threshold:delegation_dropped
          unless (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="answers"}
              - ignoring (collector) group_right () hermes_fleet_delegation_pending_timestamp_seconds
            or time() - hermes_fleet_delegation_pending_timestamp_seconds
          ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:delegation_pending
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesDelegationUndelivered|", cause=~"dropped|"}[10m])
        for: 5m
        labels:
          severity: warning
          cause: dropped
        annotations:
          summary: Hermes gave up delivering a delegation's result.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Hermes gave up delivering the result of a delegation {{ $value | humanizeDuration }} ago.
            Next: Read why in `tail -n 30 {{ $root }}{{ $folder }}/logs/errors.log`, and ask the agent for the result in
            that chat.
          runbook_url: docs/runbooks.md#hermesdelegationundelivered

      - alert: HermesKanbanCardRefused
        expr: |
          (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="kanban", profile=""}
              - ignoring (collector) group_right () hermes_fleet_kanban_refused_timestamp_seconds
            or time() - hermes_fleet_kanban_refused_timestamp_seconds
          ) > on (instance, root, profile) group_left () answers:hermes_fleet_threshold:card_refused
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesKanbanCardRefused|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A kanban card is ready, and is refused a worker.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A ready card has been refused a worker for {{ $value | humanizeDuration }}.
            Next: Find it in `HERMES_HOME={{ $root }} hermes kanban list --status ready`, and read its events with
            `HERMES_HOME={{ $root }} hermes kanban show CARD`.
          runbook_url: docs/runbooks.md#hermeskanbancardrefused

      - alert: HermesKanbanCardLooping
        expr: |
          last_over_time(hermes_fleet_kanban_fruitless_runs[10m])
            >= on (instance, root, profile) group_left () answers:hermes_fleet_threshold:card_runs
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesKanbanCardLooping|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A kanban card is run over and over.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            One card has been run {{ $value | printf "%.0f" }} times in the last day, and has got nowhere.
            Next: Find it in `HERMES_HOME={{ $root }} hermes kanban list`, and stop it with `HERMES_HOME={{ $root }}
            hermes kanban block CARD`.
          runbook_url: docs/runbooks.md#hermeskanbancardlooping

  - name: hermes-cron
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: cron

      # ticker-silent, 3 min by default. The ticker, Hermes's loop that starts due jobs, pages when it is silent for
      # longer.
      - record: cron:hermes_fleet_threshold:ticker_silent
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="ticker-silent"}[10m]))
          or 200 * group by (instance, root, profile) (last_over_time(hermes_fleet_cron_heartbeat_timestamp_seconds[10m]))
          or 200 * group by (instance, root, profile) (hermes_fleet_cron_heartbeat_timestamp_seconds)

      # ticker-failing, 15 min by default. A ticker whose every tick fails for longer warns.
      - record: cron:hermes_fleet_threshold:ticker_failing
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="ticker-failing"}[10m]))
          or 900 * group by (instance, root, profile) (hermes_fleet_cron_heartbeat_timestamp_seconds)

      # job-overdue, 15 min by default. A job that is later than this warns.
      - record: cron:hermes_fleet_threshold:job_overdue
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="job-overdue"}[10m]))
          or 900 * group by (instance, root, profile) (hermes_fleet_cron_job_next_run_timestamp_seconds)

      # jobs-vanished, 2 by default. This many jobs that vanish at once warn.
      - record: cron:hermes_fleet_threshold:jobs_vanished
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="jobs-vanished"}[10m]))
          or 2 * group by (instance, root, profile) (hermes_fleet_cron_jobs_vanished)
          or 2 * group by (instance, root, profile) (max_over_time(hermes_fleet_cron_jobs{state="scheduled"}[1d]))

      # Profiles that the cron collector cannot read now. Their pages are held, with the value -1.
      - record: cron:hermes_fleet_unseen:cron
        expr: |
          max without (collector, reason) (
            (
              last_over_time(hermes_fleet_collector_error{collector="cron"}[10m])
              unless on (instance, root, profile, collector) last_over_time(hermes_fleet_collector_success{collector="cron"}[10m]) == 1
            )
            or (
              last_over_time(hermes_fleet_profile_info[10m])
              and on (instance, root) hermes_fleet_collector_error{collector="discovery", profile=""}
            )
          )

      - alert: HermesCronTickerStale
        expr: |
          (
            (
              (
                last_over_time(hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}[10m])
                  - ignoring (collector) group_right () last_over_time(hermes_fleet_cron_heartbeat_timestamp_seconds[10m])
                or time() - last_over_time(hermes_fleet_cron_heartbeat_timestamp_seconds[10m])
              ) > on (instance, root, profile) group_left () cron:hermes_fleet_threshold:ticker_silent
              and profile:hermes_fleet_gateway_up:bridged == 1
              unless last_over_time(hermes_fleet_gateway_responsive[10m]) == 0
              unless on (instance, root, profile) last_over_time(hermes_fleet_filesystem_full[10m])
            )
            or (
              group without (alertname, alertstate, severity) (
                ALERTS{alertname="HermesCronTickerStale", alertstate="firing", severity="page"}
              ) * -1
              and cron:hermes_fleet_unseen:cron
              unless last_over_time(hermes_fleet_cron_heartbeat_timestamp_seconds[10m])
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronTickerStale|"}[10m])
        for: 5m
        labels:
          severity: page
        annotations:
          summary: The cron ticker is dead under a live gateway, so no job fires.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $value -1.0 }}The cron ticker is dead under a live gateway, so no job fires. The exporter cannot
            see it now.{{ else }}The gateway is up, but its cron ticker has been silent for
            {{ $value | humanizeDuration }}.{{ end }}
            Next: Run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermescrontickerstale

      - alert: HermesCronTickerFailing
        expr: |
          hermes_fleet_cron_heartbeat_timestamp_seconds - hermes_fleet_cron_last_success_timestamp_seconds
            > on (instance, root, profile) group_left () cron:hermes_fleet_threshold:ticker_failing
          and (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
              - ignoring (collector) group_right () hermes_fleet_cron_heartbeat_timestamp_seconds
            or time() - hermes_fleet_cron_heartbeat_timestamp_seconds
          ) <= on (instance, root, profile) group_left () cron:hermes_fleet_threshold:ticker_silent
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronTickerFailing|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The cron ticker runs, but every tick fails.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Every cron tick has failed for {{ $value | humanizeDuration }}.
            Next: Read the error with `cat {{ $root }}{{ $folder }}/cron/ticker_last_error`.
          runbook_url: docs/runbooks.md#hermescrontickerfailing

      - alert: HermesEmergencyStop
        expr: |
          (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
              - ignoring (collector) group_right () hermes_fleet_emergency_stop_timestamp_seconds
            or time() - hermes_fleet_emergency_stop_timestamp_seconds
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesEmergencyStop|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: An emergency stop holds back all new work.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            An ESTOP file has held back cron jobs and other new work for
            {{ $value | humanizeDuration }}{{ if eq $labels.profile "default" }}, in every profile that heeds the
            root{{ end }}.
            Next: Read why with `cat {{ $root }}{{ $folder }}/ESTOP`, and end it with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} resume`.
          runbook_url: docs/runbooks.md#hermesemergencystop

      - alert: HermesCronJobsHeld
        expr: |
          max without (job_id) (
            (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
                - ignoring (collector, job_id) group_right () hermes_fleet_cron_job_next_run_timestamp_seconds
              or time() - hermes_fleet_cron_job_next_run_timestamp_seconds
            ) > on (instance, root, profile) group_left () cron:hermes_fleet_threshold:job_overdue
            unless hermes_fleet_cron_job_run_start_timestamp_seconds
          )
          and hermes_fleet_gateway_stopped == 1
          unless hermes_fleet_emergency_stop == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronJobsHeld|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Cron jobs are due, and the gateway that would run them was stopped on purpose.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The gateway was stopped on purpose, so no cron job runs. The first was due {{ $value | humanizeDuration }}
            ago.
            Next: Run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &`, or pause the jobs in `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron list`.
          runbook_url: docs/runbooks.md#hermescronjobsheld

      - alert: HermesCronJobsVanished
        expr: |
          (
            hermes_fleet_cron_jobs_vanished >= sum without (state) (hermes_fleet_cron_jobs)
              >= on (instance, root, profile) group_left () cron:hermes_fleet_threshold:jobs_vanished
            or (
              sum without (state) (max_over_time(hermes_fleet_cron_jobs{state="scheduled"}[1d]))
                >= on (instance, root, profile) group_left () cron:hermes_fleet_threshold:jobs_vanished
              and sum without (state) (hermes_fleet_cron_jobs) == 0
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronJobsVanished|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Most or all cron jobs of a profile have gone.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ $value | printf "%.0f" }} cron jobs have gone from cron/jobs.json.
            Next: Unless they were removed on purpose, copy back a jobs.json that `find
            {{ $root }}{{ $folder }}/state-snapshots -name jobs.json` lists.
          runbook_url: docs/runbooks.md#hermescronjobsvanished

  - name: hermes-jobs
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: jobs

      # job-empty-runs, 3 by default. A job that gives no answer this many times in a row warns.
      - record: jobs:hermes_fleet_threshold:job_empty_runs
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="job-empty-runs"}[10m]))
          or 3 * group by (instance, root, profile) (hermes_fleet_cron_job_empty_runs)

      # job-overdue, 15 min by default. A job that is later than this warns.
      - record: jobs:hermes_fleet_threshold:job_overdue
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="job-overdue"}[10m]))
          or 900 * group by (instance, root, profile) (hermes_fleet_cron_job_next_run_timestamp_seconds)
          or 900 * group by (instance, root, profile) (hermes_fleet_cron_job_skipped_run_timestamp_seconds)

      # job-failures, 3 by default. This many failed runs in a day warn, and fewer are a note.
      - record: jobs:hermes_fleet_threshold:job_failures
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="job-failures"}[10m]))
          or 3 * group by (instance, root, profile) (hermes_fleet_cron_job_runs{status="failed"})

      # job-failure-share, 20.0% by default. Failed runs warn only if they are more than this share of the day's.
      - record: jobs:hermes_fleet_threshold:job_failure_share
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="job-failure-share"}[10m]))
          or 0.2 * group by (instance, root, profile) (hermes_fleet_cron_job_runs{status="failed"})

      # job-running, 3 h by default. A run that takes longer warns.
      - record: jobs:hermes_fleet_threshold:job_running
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="job-running"}[10m]))
          or 10800 * group by (instance, root, profile) (hermes_fleet_cron_job_run_start_timestamp_seconds)

      - alert: HermesCronSkillMissing
        expr: |
          hermes_fleet_cron_job_missing_skills > 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronSkillMissing|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronSkillMissing"}[10m])
        for: 5m
        labels:
          severity: warning
          level: critical
        annotations:
          summary: A cron job runs without a skill that it names, and can still report ok.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} cannot load {{ $value | printf "%.0f" }} of its skills.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}Restore or enable the skill, or take it off the job with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} cron edit
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            --remove-skill SKILL`.{{ end }}
          runbook_url: docs/runbooks.md#hermescronskillmissing

      - alert: HermesCronJobFailed
        expr: |
          (
            (hermes_fleet_cron_job_failed == 1)
              + ignoring (failure) group_left (failure) topk without (failure) (1, hermes_fleet_cron_job_failure_info) * 0
            or on (instance, root, profile, job_id) hermes_fleet_cron_job_failed == 1
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronJobFailed|", job_id="", failure=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronJobFailed", failure=""}[10m])
          unless on (instance, root, profile, failure) last_over_time(hermes_fleet_accepted{alert="HermesCronJobFailed", job_id=""}[10m])
          unless on (instance, root, profile, job_id, failure) last_over_time(hermes_fleet_accepted{alert="HermesCronJobFailed"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The last run of a cron job failed.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The last run of job {{ $labels.job_id }} failed.
            Next: Read the error in `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} cron list --all`.
          runbook_url: docs/runbooks.md#hermescronjobfailed

      - alert: HermesCronScriptFailed
        expr: |
          hermes_fleet_cron_job_script_failed == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronScriptFailed|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronScriptFailed"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The script of a cron job failed, and the job still reports ok.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The script of job {{ $labels.job_id }} failed in its last run.
            Next: Read the error under "Script Error" in the first file of `ls -t
            {{ $root }}{{ $folder }}/cron/output/{{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.
          runbook_url: docs/runbooks.md#hermescronscriptfailed

      - alert: HermesCronJobEmpty
        expr: |
          hermes_fleet_cron_job_empty_runs
            >= on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_empty_runs
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronJobEmpty|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronJobEmpty"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A cron job reports ok, and its agent gives no answer.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The last {{ $value | printf "%.0f" }} runs of job {{ $labels.job_id }} gave no answer.
            Next: See what its model did in `tail -n 50 {{ $root }}{{ $folder }}/logs/agent.log`. A job with nothing to
            say should use Hermes's silence marker.
          runbook_url: docs/runbooks.md#hermescronjobempty

      - alert: HermesCronJobHalted
        expr: |
          hermes_fleet_cron_job_halted == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronJobHalted|", job_id="", state=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronJobHalted", state=""}[10m])
          unless on (instance, root, profile, state) last_over_time(hermes_fleet_accepted{alert="HermesCronJobHalted", job_id=""}[10m])
          unless on (instance, root, profile, job_id, state) last_over_time(hermes_fleet_accepted{alert="HermesCronJobHalted"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Hermes has stopped running a cron job that its owner did not stop.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} is {{ $labels.state }}, though its owner did not stop it.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}Read why in `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron list --all`, and start it again with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron resume
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.{{ end }}
          runbook_url: docs/runbooks.md#hermescronjobhalted

      - alert: HermesCronDeliveryFailed
        expr: |
          hermes_fleet_cron_job_delivery_failed == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronDeliveryFailed|", cause="", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronDeliveryFailed", cause=""}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The result of a cron job was not delivered.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The last result of job {{ $labels.job_id }} was not delivered.
            Next: Read the error in `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} cron list --all`.
          runbook_url: docs/runbooks.md#hermescrondeliveryfailed

      - alert: HermesCronDeliveryFailed
        expr: |
          hermes_fleet_cron_job_missed_thread == 1
          unless hermes_fleet_cron_job_delivery_failed == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronDeliveryFailed|", cause=~"wrong_thread|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronDeliveryFailed", cause=~"wrong_thread|"}[10m])
        for: 5m
        labels:
          severity: warning
          cause: wrong_thread
        annotations:
          summary: The result of a cron job went to its chat, but not to its thread.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The last result of job {{ $labels.job_id }} went to the wrong thread.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}Its own thread is gone. Name another with
            `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} cron edit
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            --deliver PLATFORM:CHAT:THREAD`.{{ end }}
          runbook_url: docs/runbooks.md#hermescrondeliveryfailed

      - alert: HermesCronScheduleBroken
        expr: |
          hermes_fleet_cron_job_schedule_broken == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronScheduleBroken|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronScheduleBroken"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A cron job looks enabled, and Hermes will never run it.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} is enabled, and Hermes will never run it.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}Give it a schedule with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron edit
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            --schedule "SCHEDULE"`, such as "every 4h" or "0 7 * * *".{{ end }}
          runbook_url: docs/runbooks.md#hermescronschedulebroken

      - alert: HermesCronScheduleEnding
        expr: |
          hermes_fleet_cron_job_schedule_ending == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronScheduleEnding|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronScheduleEnding"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A cron job will run once more and then stop, as its schedule is unusable.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} will run once more, and never again.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}Give it a schedule with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron edit
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            --schedule "SCHEDULE"`.{{ end }}
          runbook_url: docs/runbooks.md#hermescronscheduleending

      - alert: HermesCronJobOverdue
        expr: |
          (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
              - ignoring (collector, job_id) group_right () hermes_fleet_cron_job_next_run_timestamp_seconds
            or time() - hermes_fleet_cron_job_next_run_timestamp_seconds
          ) > on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_overdue
          unless hermes_fleet_cron_job_run_start_timestamp_seconds
          unless on (instance, root, profile) hermes_fleet_emergency_stop == 1
          unless on (instance, root, profile) hermes_fleet_gateway_stopped == 1
          unless on (instance, root, profile) (
            (
              last_over_time(hermes_fleet_gateway_up[10m]) == 0
              or last_over_time(hermes_fleet_gateway_responsive[10m]) == 0
            )
            and on (instance, root, profile) hermes_fleet_gateway_served_by
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronJobOverdue|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronJobOverdue"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A cron job is overdue.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} was due {{ $value | humanizeDuration }} ago.
            Next: Run `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} cron status`; jobs fire only while a
            gateway runs.
          runbook_url: docs/runbooks.md#hermescronjoboverdue

      - alert: HermesCronRunMissed
        expr: |
          (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
              - ignoring (collector, job_id) group_right () hermes_fleet_cron_job_skipped_run_timestamp_seconds
            or time() - hermes_fleet_cron_job_skipped_run_timestamp_seconds
          ) > on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_overdue
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronRunMissed|", severity=~"warning|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronRunMissed", severity=~"warning|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A cron job did not run when it was due, and Hermes has moved on.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} was due {{ $value | humanizeDuration }} ago, and Hermes skipped that run.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}To make up for it, run `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron run
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.{{ end }}
          runbook_url: docs/runbooks.md#hermescronrunmissed

      - alert: HermesCronRunMissed
        expr: |
          hermes_fleet_cron_job_missed_runs > 0
          unless (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
              - ignoring (collector, job_id) group_right () hermes_fleet_cron_job_skipped_run_timestamp_seconds
            or time() - hermes_fleet_cron_job_skipped_run_timestamp_seconds
          ) > on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_overdue
          unless (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
              - ignoring (collector, job_id) group_right () hermes_fleet_cron_job_next_run_timestamp_seconds
            or time() - hermes_fleet_cron_job_next_run_timestamp_seconds
          ) > 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronRunMissed|", severity=~"info|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronRunMissed", severity=~"info|"}[10m])
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A cron job has missed a run, unless it was paused at the time.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} has missed {{ $value | printf "%.0f" }} of its runs, unless it was paused.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}To make up for it, run `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron run
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.{{ end }}
          runbook_url: docs/runbooks.md#hermescronrunmissed

      - alert: HermesCronRunLost
        expr: |
          sum without (status) (hermes_fleet_cron_job_runs{status="unknown"}) > 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronRunLost|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronRunLost"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A run of a cron job was cut off when its process died.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Runs of job {{ $labels.job_id }} that were lost in the last day: {{ $value | printf "%.0f" }}.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}See when with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron runs
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.
            Check what the run had already done before you repeat it.{{ end }}
          runbook_url: docs/runbooks.md#hermescronrunlost

      - alert: HermesCronRunsFailing
        expr: |
          (
            sum without (status) (hermes_fleet_cron_job_runs{status="failed"}) > 0
            and hermes_fleet_cron_job_failed == 0
          ) >= on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_failures
          and sum without (status) (hermes_fleet_cron_job_runs{status="failed"})
            / sum without (status) (hermes_fleet_cron_job_runs)
            > on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_failure_share
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronRunsFailing|", severity=~"warning|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronRunsFailing", severity=~"warning|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A cron job fails often, though its last run succeeded.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} reports ok, but {{ $value | printf "%.0f" }} of its runs in the last day failed.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}Read the errors with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron runs
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.{{ end }}
          runbook_url: docs/runbooks.md#hermescronrunsfailing

      - alert: HermesCronRunsFailing
        expr: |
          sum without (status) (hermes_fleet_cron_job_runs{status="failed"}) > 0
          and hermes_fleet_cron_job_failed == 0
          unless (
            (
              sum without (status) (hermes_fleet_cron_job_runs{status="failed"}) > 0
              and hermes_fleet_cron_job_failed == 0
            ) >= on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_failures
            and sum without (status) (hermes_fleet_cron_job_runs{status="failed"})
              / sum without (status) (hermes_fleet_cron_job_runs)
              > on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_failure_share
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronRunsFailing|", severity=~"info|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronRunsFailing", severity=~"info|"}[10m])
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A cron job failed in the last day, and has succeeded since.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Job {{ $labels.job_id }} reports ok, but {{ $value | printf "%.0f" }} of its runs in the last day failed.
            Next: {{ if printf `hermes_fleet_cron_job_lacks_id{%s, job_id=%q}` $its $labels.job_id | query }}No command
            can name this job, as it has no id of its own. Give it one in
            {{ $root }}{{ $folder }}/cron/jobs.json.{{ else }}Read the errors with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} cron runs
            {{ $labels.job_id | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}`.{{ end }}
          runbook_url: docs/runbooks.md#hermescronrunsfailing

      - alert: HermesCronRunStuck
        expr: |
          (
            hermes_fleet_collector_last_success_timestamp_seconds{collector="cron"}
              - ignoring (collector, job_id) group_right () hermes_fleet_cron_job_run_start_timestamp_seconds
            or time() - hermes_fleet_cron_job_run_start_timestamp_seconds
          ) > on (instance, root, profile) group_left () jobs:hermes_fleet_threshold:job_running
          unless on (instance, root, profile) last_over_time(hermes_fleet_gateway_up[10m]) == 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCronRunStuck|", job_id=""}[10m])
          unless on (instance, root, profile, job_id) last_over_time(hermes_fleet_accepted{alert="HermesCronRunStuck"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A run of a cron job has not ended.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A run of job {{ $labels.job_id }} began {{ $value | humanizeDuration }} ago and has not ended.
            Next: Look for its last step in `tail {{ $root }}{{ $folder }}/logs/agent.log`. Restarting the gateway ends
            it.
          runbook_url: docs/runbooks.md#hermescronrunstuck

  - name: hermes-spend
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: spend

      # daily-cost, $15.00 by default. A profile that spends more in 24 hours warns.
      - record: spend:hermes_fleet_threshold:daily_cost
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="daily-cost"}[10m]))
          or 15 * group by (instance, root, profile) (last_over_time(hermes_fleet_spent_usd{window="1d", bound="least"}[10m]))
          or 15 * group by (instance, root, profile) (increase(hermes_fleet_cost_usd_total[1d]))
          or 15 * group by (instance, root, profile) (last_over_time(hermes_fleet_session_cost_usd{window="1d"}[10m]))

      # monthly-cost, off by default. A calendar month that costs more, or is on course to, warns. At the top level
      # it is the whole fleet's.
      - record: spend:hermes_fleet_threshold:monthly_cost
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="monthly-cost"}[10m]))

      # runaway-tokens, 2,500,000 by default. A runaway warns only above this many tokens an hour.
      - record: spend:hermes_fleet_threshold:runaway_tokens
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="runaway-tokens"}[10m]))
          or 2500000 * group by (instance, root, profile) (increase(hermes_fleet_tokens_total[30m]))

      # runaway-factor, 3.0x by default. A runaway warns only above this many times the rate of busy hours.
      - record: spend:hermes_fleet_threshold:runaway_factor
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="runaway-factor"}[10m]))
          or 3 * group by (instance, root, profile) (increase(hermes_fleet_tokens_total[30m]))
          or 3 * group by (instance, root, profile) (increase(hermes_fleet_tokens_total{source="cron"}[30m]))

      # runaway-cron-tokens, 750,000 by default. A runaway of cron jobs warns only above this many tokens an hour.
      - record: spend:hermes_fleet_threshold:runaway_cron_tokens
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="runaway-cron-tokens"}[10m]))
          or 750000 * group by (instance, root, profile) (increase(hermes_fleet_tokens_total{source="cron"}[30m]))
          or 750000 * group by (instance, root, profile) (increase(hermes_fleet_tokens_total[30m]))

      # The greater of two lower bounds: the window misses older sessions, and the other what a long chat spent
      # before anyone looked.
      - record: profile:hermes_fleet_cost_usd:1d
        expr: |
          (
            sum without (window, bound) (last_over_time(hermes_fleet_spent_usd{window="1d", bound="least"}[10m]))
            or sum without (model, source) (increase(hermes_fleet_cost_usd_total[1d]))
          ) > sum without (window) (last_over_time(hermes_fleet_session_cost_usd{window="1d"}[10m]))
          or sum without (window) (last_over_time(hermes_fleet_session_cost_usd{window="1d"}[10m]))
          or (
            sum without (window, bound) (last_over_time(hermes_fleet_spent_usd{window="1d", bound="least"}[10m]))
            or sum without (model, source) (increase(hermes_fleet_cost_usd_total[1d]))
          )

      # Tokens an hour, over the last half hour.
      - record: profile:hermes_fleet_tokens:per_hour
        expr: |
          sum without (model, source, kind) (increase(hermes_fleet_tokens_total[30m])) * 2

      # The rate that the five busiest hours of the week reached, leaving out the last two hours. It stands still
      # during a runaway, which would otherwise become the usual rate.
      - record: profile:hermes_fleet_tokens:per_hour_when_busy
        expr: |
          (
            last_over_time(profile:hermes_fleet_tokens:per_hour_when_busy[10m])
            and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesTokenRunaway"}[10m]))
          )
          or (quantile_over_time(0.97, profile:hermes_fleet_tokens:per_hour[7d] offset 2h) and count_over_time(profile:hermes_fleet_tokens:per_hour[7d] offset 3h))

      # The same for cron jobs, and 0 with none.
      - record: profile:hermes_fleet_cron_tokens:per_hour
        expr: |
          sum without (model, source, kind) (increase(hermes_fleet_tokens_total{source="cron"}[30m])) * 2
          or profile:hermes_fleet_tokens:per_hour * 0

      # The rate that the five busiest hours of the week reached, leaving out the last two hours. It stands still
      # during a runaway, which would otherwise become the usual rate.
      - record: profile:hermes_fleet_cron_tokens:per_hour_when_busy
        expr: |
          (
            last_over_time(profile:hermes_fleet_cron_tokens:per_hour_when_busy[10m])
            and group without (alertname, alertstate, severity) (last_over_time(ALERTS{alertname="HermesTokenRunaway"}[10m]))
          )
          or (quantile_over_time(0.97, profile:hermes_fleet_cron_tokens:per_hour[7d] offset 2h) and count_over_time(profile:hermes_fleet_cron_tokens:per_hour[7d] offset 3h))

      - alert: HermesDailyCostHigh
        expr: |
          profile:hermes_fleet_cost_usd:1d
            > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:daily_cost
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesDailyCostHigh|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A profile has spent a lot in a day.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            It spent about ${{ $value | printf "%.2f" }} in 24 hours.
            Next: See where it went with `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} insights --days 1`. If
            that much is meant, set a higher daily-cost under thresholds in the exporter's config file, by default
            ~/.config/hermes-fleet-exporter/config.yml.
          runbook_url: docs/runbooks.md#hermesdailycosthigh

      - alert: HermesMonthlyCostHigh
        expr: |
          (
            sum without (window, bound) (last_over_time(hermes_fleet_spent_usd{window="month", bound="least"}[10m]))
            or sum without (root, profile) (sum without (window, bound) (last_over_time(hermes_fleet_spent_usd{window="month", bound="least"}[10m])))
          ) > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:monthly_cost
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMonthlyCostHigh|", level=~"critical|"}[10m])
        for: 5m
        labels:
          severity: warning
          level: critical
        annotations:
          summary: The month's cost is over its budget.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $labels.profile "" }}The fleet{{ else }}It{{ end }} has spent ${{ $value | printf "%.2f" }} this
            month.
            Next: {{ if eq $labels.profile "" }}See who spends it under Spenders, in the report or on the status
            page.{{ else }}See where it went with `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} insights
            --days 30`.{{ end }}
          runbook_url: docs/runbooks.md#hermesmonthlycosthigh

      - alert: HermesMonthlyCostHigh
        expr: |
          (
            last_over_time(hermes_fleet_month_forecast_usd[10m])
            or sum without (root, profile) (last_over_time(hermes_fleet_month_forecast_usd[10m]))
          ) > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:monthly_cost
          unless (
            sum without (window, bound) (last_over_time(hermes_fleet_spent_usd{window="month", bound="least"}[10m]))
            or sum without (root, profile) (sum without (window, bound) (last_over_time(hermes_fleet_spent_usd{window="month", bound="least"}[10m])))
          ) > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:monthly_cost
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMonthlyCostHigh|", level=""}[10m])
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: The month's cost is on course to pass its budget.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $labels.profile "" }}The fleet{{ else }}It{{ end }} is on course to spend
            ${{ $value | printf "%.2f" }} this month.
            Next: {{ if eq $labels.profile "" }}See who spends it under Spenders, in the report or on the status
            page.{{ else }}See where it went with `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} insights
            --days 30`.{{ end }}
          runbook_url: docs/runbooks.md#hermesmonthlycosthigh

      - alert: HermesTokenRunaway
        expr: |
          (
            (
              profile:hermes_fleet_tokens:per_hour
                > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:runaway_tokens
              and profile:hermes_fleet_tokens:per_hour / profile:hermes_fleet_tokens:per_hour_when_busy
                > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:runaway_factor
            )
            or (
              profile:hermes_fleet_cron_tokens:per_hour
                > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:runaway_cron_tokens
              and profile:hermes_fleet_cron_tokens:per_hour / profile:hermes_fleet_cron_tokens:per_hour_when_busy
                > on (instance, root, profile) group_left () spend:hermes_fleet_threshold:runaway_factor
            )
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesTokenRunaway|"}[10m])
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: A profile is using tokens far faster than usual.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            It is using {{ $value | printf "%.0f" }} tokens an hour.
            Next: Look for a loop in `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} sessions list`. End a
            chat's turn with /stop, or a job with `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} cron pause
            JOB`.
          runbook_url: docs/runbooks.md#hermestokenrunaway

  - name: hermes-profile
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: profile

      # memory-percent, 90.0% by default. A memory file that is fuller warns.
      - record: profile:hermes_fleet_threshold:memory_percent
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="memory-percent"}[10m]))
          or 90 * group by (instance, root, profile) (last_over_time(hermes_fleet_memory_used_percent[10m]))

      # skills-dropped-min, 10 by default. A loss of skills warns only in a profile that had at least this many.
      - record: profile:hermes_fleet_threshold:skills_dropped_min
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="skills-dropped-min"}[10m]))
          or 10 * group by (instance, root, profile) (max_over_time(hermes_fleet_skills[1d]))

      # skills-left, 50.0% by default. A profile that is down to this share of its skills warns.
      - record: profile:hermes_fleet_threshold:skills_left
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="skills-left"}[10m]))
          or 0.5 * group by (instance, root, profile) (hermes_fleet_skills)

      - alert: HermesMemoryNearlyFull
        expr: |
          last_over_time(hermes_fleet_memory_used_percent[10m])
            > on (instance, root, profile) group_left () profile:hermes_fleet_threshold:memory_percent
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesMemoryNearlyFull|", file=""}[10m])
          unless on (instance, root, profile, file) last_over_time(hermes_fleet_accepted{alert="HermesMemoryNearlyFull"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A memory file is nearly full, and Hermes will refuse new facts.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            {{ if eq $labels.file "user" }}USER.md{{ else }}MEMORY.md{{ end }} is {{ $value | printf "%.1f" }}% full.
            Next: Ask the agent to merge old entries, or raise the limit with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} config set memory.{{ $labels.file }}_char_limit NUMBER`.
          runbook_url: docs/runbooks.md#hermesmemorynearlyfull

      - alert: HermesConfigDrift
        expr: |
          hermes_fleet_config_version < ignoring (profile) group_left () hermes_fleet_config_latest_version
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesConfigDrift|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile's config is older than the installed Hermes.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            A profile's config is older than the installed Hermes.
            Next: Run `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} config migrate`.
          runbook_url: docs/runbooks.md#hermesconfigdrift

      - alert: HermesConfigInvalid
        expr: |
          hermes_fleet_config_invalid == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesConfigInvalid|"}[10m])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A profile's config does not parse, so Hermes ignores all of it.
          description: >-
            {{ $its := printf "instance=%q, root=%q, profile=%q" $labels.instance $labels.root $labels.profile -}}
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            config.yaml does not parse. Hermes ignores the whole file, approvals included, and runs on its defaults.
            Next: Mend {{ $root }}{{ $folder }}/config.yaml, confirm with `HERMES_HOME={{ $root }} hermes -p
            {{ $labels.profile }} config check`, and run `HERMES_HOME={{ $root }} nohup hermes -p
            {{ with printf `hermes_fleet_gateway_served_by{%s}` $its | query }}{{ first . | label "host_profile" }}{{ else }}{{ $labels.profile }}{{ end }}
            gateway restart >/dev/null 2>&1 &` (this restarts every agent that shares the gateway).
          runbook_url: docs/runbooks.md#hermesconfiginvalid

      - alert: HermesConfigKeyRepeated
        expr: |
          hermes_fleet_config_repeated_key_line > 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesConfigKeyRepeated|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile's config gives a key twice, which a newer Hermes refuses.
          description: >-
            {{ $folder := print "/profiles/" $labels.profile | reReplaceAll "/profiles/(default)?$" "" -}}
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            config.yaml gives a key for the second time at line {{ $value | printf "%.0f" }}. A newer Hermes cannot load
            such a file.
            Next: Keep one of the two in {{ $root }}{{ $folder }}/config.yaml. An older Hermes goes by the last.
          runbook_url: docs/runbooks.md#hermesconfigkeyrepeated

      - alert: HermesRetiredModelInUse
        expr: |
          hermes_fleet_retired_model_references > 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesRetiredModelInUse|", model=""}[10m])
          unless on (instance, root, profile, model) last_over_time(hermes_fleet_accepted{alert="HermesRetiredModelInUse"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile still selects a retired model.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The retired model {{ $labels.model }} is still selected.
            Next: Run `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} model`, and check fallbacks and cron
            jobs.
          runbook_url: docs/runbooks.md#hermesretiredmodelinuse

      - alert: HermesSkillsDropped
        expr: |
          hermes_fleet_skills / (
            max_over_time(hermes_fleet_skills[1d])
              >= on (instance, root, profile) group_left () profile:hermes_fleet_threshold:skills_dropped_min
          ) <= on (instance, root, profile) group_left () profile:hermes_fleet_threshold:skills_left
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesSkillsDropped|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A profile has lost a large part of its skills.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            The profile is down to {{ $value | humanizePercentage }} of its skills.
            Next: See whether they were archived with `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} curator
            list-archived`.
          runbook_url: docs/runbooks.md#hermesskillsdropped

      - alert: HermesCompressionDisabled
        expr: |
          hermes_fleet_compression_enabled == 0
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesCompressionDisabled|"}[10m])
        for: 15m
        labels:
          severity: info
        annotations:
          summary: A profile has compression switched off.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Compression is off, so long sessions run into the context limit.
            Next: Unless that is meant, run `HERMES_HOME={{ $root }} hermes -p {{ $labels.profile }} config set
            compression.enabled true`.
          runbook_url: docs/runbooks.md#hermescompressiondisabled

  - name: hermes-host
    rules:
      # Lets a dashboard tell that all is well from that no rules are loaded.
      - record: area:hermes_fleet_rules:loaded
        expr: |
          vector(1)
        labels:
          area: host

      # commits-behind, 100 by default. An install that is further behind warns.
      - record: host:hermes_fleet_threshold:commits_behind
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="commits-behind"}[10m]))
          or 100 * group by (instance, root) (last_over_time(hermes_fleet_commits_behind[10m]))

      # version-check-age, 2 d by default. An older count of commits behind is dropped, with a note.
      - record: host:hermes_fleet_threshold:version_check_age
        expr: |
          max by (instance, root, profile) (last_over_time(hermes_fleet_threshold{threshold="version-check-age"}[10m]))
          or 172800 * group by (instance, root) (hermes_fleet_update_check_timestamp_seconds)

      - alert: HermesVersionDrift
        expr: |
          last_over_time(hermes_fleet_commits_behind[10m])
            > on (instance, root, profile) group_left () host:hermes_fleet_threshold:commits_behind
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesVersionDrift|"}[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Hermes is far behind upstream.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Hermes is {{ $value | printf "%.0f" }} commits behind.
            Next: Run `HERMES_HOME={{ $root }} hermes update --backup` at a quiet time.
          runbook_url: docs/runbooks.md#hermesversiondrift

      - alert: HermesVersionUnknown
        expr: |
          hermes_fleet_collector_success{collector="version", profile=""}
          unless on (instance, root) (
            hermes_fleet_commits_behind
            and on (instance, root) (
              hermes_fleet_collector_last_success_timestamp_seconds{collector="version", profile=""}
                - ignoring (collector, source) group_right () hermes_fleet_update_check_timestamp_seconds
              or time() - hermes_fleet_update_check_timestamp_seconds
            ) <= on (instance, root, profile) group_left () host:hermes_fleet_threshold:version_check_age
          )
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesVersionUnknown|"}[10m])
        for: 15m
        labels:
          severity: info
        annotations:
          summary: Nothing recent says how far Hermes is behind.
          description: >-
            {{ $root := "<root>" -}}
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q, root=%q}[10m])` $labels.instance $labels.root | query }}
            {{- $root = first . | label "path" | reReplaceAll `[ !"#$&'()*;<>?[\\\]^{|}~]` `\$0` | reReplaceAll "\x60" "\"$$(printf '\\140')\"" }}
            ({{ first . | label "hostname" }}:{{ first . | label "path" }}){{ end }}:
            Nothing recent says how far Hermes is behind.
            Next: Run `HERMES_HOME={{ $root }} hermes update --check`, or turn on --upstream.check.
          runbook_url: docs/runbooks.md#hermesversionunknown

      - alert: HermesOpenClawAbandoned
        expr: |
          hermes_fleet_openclaw_state{state="abandoned"} == 1
          unless on (instance, root, profile) last_over_time(hermes_fleet_accepted{alert=~"HermesOpenClawAbandoned|"}[10m])
        for: 15m
        labels:
          severity: info
        annotations:
          summary: An OpenClaw folder has no config and no database.
          description: >-
            {{ or $labels.profile "Hermes" }}{{ with $labels.instance }} on {{ . }}{{ end }}
            {{- with printf `last_over_time(hermes_fleet_root_info{instance=%q}[10m])` $labels.instance | query }}
            ({{ first . | label "hostname" }}){{ end }}:
            An OpenClaw folder has no config and no database.
            Next: Find it with `ls -d ~/.openclaw ~/.clawdbot ~/.moltbot`, or at --openclaw.dir. Move it away, and drop
            any health check that watches it.
          runbook_url: docs/runbooks.md#hermesopenclawabandoned
