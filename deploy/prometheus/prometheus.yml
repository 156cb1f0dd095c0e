global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # List every worker, standbys included. These are the compose file's.
  - job_name: wirecluster
    static_configs:
      - targets: ["worker-1:9464", "worker-2:9464"]
