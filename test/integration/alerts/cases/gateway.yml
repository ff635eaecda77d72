# Gateways.
# In each case the profile or host named "hit" fires, and every other one is a near miss.
evaluation_interval: 1m

tests:
  - name: a gateway that was up pages after a minute dead, and a restart does not
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x4 0x55
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="gap"}'
        values: 1x4 0x2 stale _x4 0x46
      - series: 'hermes_fleet_collector_success{instance="h", profile="gap", collector="gateway"}'
        values: 1x7 stale _x4 1x46
      - series: 'hermes_fleet_gateway_up{instance="h", profile="restarted"}'
        values: 1x4 0 1x54
      - series: 'hermes_fleet_collector_success{instance="h", profile="restarted", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="then-stopped"}'
        values: 1x4 0x6 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="then-stopped", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="long-dead"}'
        values: '0x60'
      - series: 'hermes_fleet_collector_success{instance="h", profile="long-dead", collector="gateway"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayDown", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="gap", severity="page"}', value: 1 }
          - { labels: '{profile="then-stopped", severity="page"}', value: 1 }
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayDown", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="gap", severity="page"}', value: 1 }
          - { labels: '{profile="long-dead", severity="warning"}', value: 1 }

  - name: a gateway that was stopped cleanly warns after 30 minutes
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="hit"}'
        values: '0x4 1x55'
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="never"}'
        values: '1x60'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="dead"}'
        values: 1x4 0x55
      - series: 'hermes_fleet_collector_success{instance="h", profile="dead", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="deleted"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="deleted", collector="gateway"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="never", collector="gateway"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayStopped", alertstate="firing"})
        eval_time: 34m
        exp_samples: []
      - expr: count by (profile, severity, level, cause) (ALERTS{alertname="HermesGatewayStopped", alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a multiplexer that dies, sticks or is stopped raises one alert, on its host
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="stopped"}'
        values: '0x4 1x55'
      - series: 'hermes_fleet_gateway_stopped{instance="h", profile="by-stopped"}'
        values: '0x4 1x55'
      - series: 'hermes_fleet_gateway_up{instance="h", profile="hit"}'
        values: 1x4 0x55
      - series: 'hermes_fleet_gateway_up{instance="h", profile="served"}'
        values: 1x4 0x3 stale _x3 0x47
      - series: 'hermes_fleet_gateway_served_by{instance="h", profile="served", host_profile="hit"}'
        values: 1x8 stale _x3 1x47
      - series: 'hermes_fleet_collector_success{instance="h", profile="served", collector="gateway"}'
        values: 1x8 stale _x3 1x47
      - series: 'hermes_fleet_gateway_responsive{instance="h", profile="stuck"}'
        values: 1x4 0x55
      - series: 'hermes_fleet_gateway_responsive{instance="h", profile="by-stuck"}'
        values: 1x4 0x55
      - series: 'hermes_fleet_gateway_served_by{instance="h", profile="by-stuck", host_profile="stuck"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_responsive{instance="h", profile="woke-up"}'
        values: 1x4 0 1x54
      - series: 'hermes_fleet_gateway_up{instance="h", profile="stopped"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="stopped", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_up{instance="h", profile="by-stopped"}'
        values: 1x4 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="by-stopped", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_served_by{instance="h", profile="by-stopped", host_profile="stopped"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayUnresponsive", alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayUnresponsive", alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{profile="stuck", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDown", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayHostDown", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{profile="served", severity="info"}', value: 1 }
          - { labels: '{profile="by-stuck", severity="info"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayStopped", alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{profile="stopped", severity="warning"}', value: 1 }

  - name: no chat platform pages after 5 minutes if all have failed, and else after 15
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="fatal", state="connected"}'
        values: 1x19 0x40
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="fatal", state="retrying"}'
        values: '0x60'
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="retrying", state="connected"}'
        values: 1x19 0x40
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="retrying", state="retrying"}'
        values: 0x19 1x40
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="gives-up", state="connected"}'
        values: 1x19 0x40
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="gives-up", state="retrying"}'
        values: 0x19 1x17 0x22
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="back-in-time", state="connected"}'
        values: 1x19 0x11 1x28
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="back-in-time", state="retrying"}'
        values: 0x19 1x11 0x28
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="one-left", state="connected"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="one-left", state="retrying"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="first-seen", state="connected"}'
        values: _x20 0x40
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="first-seen", state="retrying"}'
        values: _x20 1x40
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeaf", alertstate="firing"})
        eval_time: 24m
        exp_samples: []
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeaf", alertstate="firing"})
        eval_time: 33m
        exp_samples:
          - { labels: '{profile="fatal", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeaf", alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{profile="fatal", severity="page"}', value: 1 }
          - { labels: '{profile="retrying", severity="page"}', value: 1 }
          - { labels: '{profile="gives-up", severity="page"}', value: 1 }
          - { labels: '{profile="first-seen", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeaf", alertstate="firing"})
        eval_time: 39m
        exp_samples:
          - { labels: '{profile="fatal", severity="page"}', value: 1 }
          - { labels: '{profile="retrying", severity="page"}', value: 1 }
          - { labels: '{profile="gives-up", severity="page"}', value: 1 }
          - { labels: '{profile="first-seen", severity="page"}', value: 1 }

  - name: a page for a deaf gateway or a lost store outlasts a file that cannot be read, and ends with a stop
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="hit", state="connected"}'
        values: 0x9 stale
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="hit", state="retrying"}'
        values: 0x9 stale
      - series: 'hermes_fleet_gateway_session_store_up{instance="h", profile="hit"}'
        values: 0x9 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="hit", collector="gateway"}'
        values: 1x9 0x50
      - series: 'hermes_fleet_collector_error{instance="h", profile="hit", collector="gateway", reason="invalid"}'
        values: _x10 1x50
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="stopped", state="connected"}'
        values: 0x9 stale
      - series: 'hermes_fleet_gateway_chat_platforms{instance="h", profile="stopped", state="retrying"}'
        values: 0x9 stale
      - series: 'hermes_fleet_gateway_session_store_up{instance="h", profile="stopped"}'
        values: 0x9 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="stopped", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_session_store_up{instance="h", profile="recovered"}'
        values: 0x2 1x57
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayStoreUnavailable", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
          - { labels: '{profile="stopped", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayStoreUnavailable", alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayStoreUnavailable", alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeaf", alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeaf", alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - { labels: '{profile="hit", severity="page"}', value: 1 }

  - name: a platform, a restart loop and old code warn once they last
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="hit", platform="irc"}'
        values: '0x60'
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="blip", platform="irc"}'
        values: 1x4 0x7 1x47
      - series: 'hermes_fleet_gateway_platform_up{instance="h", profile="shut-down", platform="irc"}'
        values: 1x4 0 stale
      - series: 'hermes_fleet_collector_success{instance="h", profile="shut-down", collector="gateway"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_recent_starts{instance="h", profile="hit"}'
        values: 6x60
      - series: 'hermes_fleet_gateway_recent_starts{instance="h", profile="tinkering"}'
        values: 5x60
      - series: 'hermes_fleet_gateway_restart_pending{instance="h", profile="hit"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_restart_pending{instance="h", profile="updating"}'
        values: 1x9 0x50
      - series: 'hermes_fleet_gateway_process_visible{instance="h", profile="hit"}'
        values: '0x60'
      - series: 'hermes_fleet_gateway_process_visible{instance="h", profile="seen"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (platform, profile, severity) (ALERTS{alertname="HermesGatewayPlatformDown", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{platform="irc", profile="hit", severity="warning"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayRestartLoop", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayRestartPending", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayUnverified", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{profile="hit", severity="info"}', value: 1 }

  - name: an undelivered reply warns for a day, unless a retry gets it through
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_delivery_failure_timestamp_seconds{instance="h", profile="hit"}'
        values: '0x60'
      - series: 'hermes_fleet_gateway_deliveries{instance="h", profile="hit", state="failed"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_delivery_failure_timestamp_seconds{instance="h", profile="retried"}'
        values: 0x2 stale
      - series: 'hermes_fleet_gateway_deliveries{instance="h", profile="retried", state="failed"}'
        values: 1x2 0x57
      - series: 'hermes_fleet_gateway_delivery_failure_timestamp_seconds{instance="h", profile="yesterday"}'
        values: -85200x60
      - series: 'hermes_fleet_gateway_deliveries{instance="h", profile="yesterday", state="failed"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeliveryFailed", alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }
          - { labels: '{profile="yesterday", severity="warning"}', value: 1 }
      - expr: count by (profile, severity) (ALERTS{alertname="HermesGatewayDeliveryFailed", alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - { labels: '{profile="hit", severity="warning"}', value: 1 }

  - name: a service that loops, or whose profile is gone, is named
    interval: 1m
    input_series:
      - series: 'hermes_fleet_gateway_service_looping{instance="h", profile="hit", unit="a.service", manager="systemd_user"}'
        values: 1x60
      - series: 'hermes_fleet_gateway_service_looping{instance="h", profile="once", unit="b.service", manager="systemd_user"}'
        values: 0x3 1 0x55
      - series: 'hermes_fleet_orphaned_service_info{instance="h", unit="c.service", manager="systemd_user"}'
        values: 1x60
      - series: 'hermes_fleet_orphaned_service_info{instance="h", unit="renaming.service", manager="systemd_user"}'
        values: _x3 1 stale
    promql_expr_test:
      - expr: count by (unit, profile, severity) (ALERTS{alertname="HermesGatewayServiceLooping", alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - { labels: '{unit="a.service", profile="hit", severity="warning"}', value: 1 }
      - expr: count by (unit, severity) (ALERTS{alertname="HermesServiceOrphaned", alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - { labels: '{unit="c.service", severity="warning"}', value: 1 }
