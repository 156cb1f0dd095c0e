apiVersion: 1
providers:
  - name: wirecluster
    type: file
    options:
      path: /etc/grafana/dashboards
