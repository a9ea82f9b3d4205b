# A Cribl source for the incident table, with Cribl's defaults.
#   lc_adapter from-cribl.yaml
servicenow:
  name: servicenow-incidents
  base_url: https://example.service-now.com
  username: lc.collector
  password: env://SERVICENOW_PASSWORD
  schedule: "*/5 * * * *"
  earliest: -1d # For a cut-over, the latestTime in Cribl's state.
  state_dir: /var/lib/lc_adapter
  page_size: 10000
  retry_base_delay: 1s
  max_retry_attempts: 5
  retry_multiplier: 2
  retry_status_codes: [408, 429, 500, 502, 503, 504]
  feeds:
    - table: incident
      timestamp_field: sys_updated_on
      display_value: all
      add_fields:
        environment: production
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
