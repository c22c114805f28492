global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  # One target for each web host, past the proxy.
  - job_name: twite
    authorization: {credentials_file: twite-token}
    static_configs:
      - targets: ["127.0.0.1:8000"]
