# Scrapes a queue manager on this machine. docs/monitoring.md has the settings for any other.
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: waybill
    scrape_interval: 15s
    static_configs:
      - targets: ["127.0.0.1:9443"]
