# Ships one past week and exits. It can run beside the service.
#   lc_adapter range.yaml
servicenow:
  instance: example
  username: lc.collector
  password: env://SERVICENOW_PASSWORD
  earliest: 2026-06-01
  latest: 2026-06-08
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
