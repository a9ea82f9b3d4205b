# A service for detection: the preset's feeds, with /readyz and /metrics.
#   lc_adapter security.yaml
healthcheck: 127.0.0.1:8080
servicenow:
  instance: example
  username: lc.collector
  password: env://SERVICENOW_PASSWORD
  state_dir: /var/lib/lc_adapter
  log_format: json
  preset: security_full
  feeds:
    - name: attachment_reads # Switches off a feed of the preset.
      enabled: false
    - name: login_events # Changes one.
      poll_interval: 15s
    - name: sys_audit # Narrows one.
      extra_query: tablename!=cmdb_ci_server^ORtablenameISEMPTY
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
