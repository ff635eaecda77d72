apiVersion: 1
providers:
  - name: hermes-fleet
    folder: Hermes
    type: file
    options:
      path: /etc/hermes-fleet/dashboards
