# The password comes from LimaCharlie's secret hive.
#   LC_API_KEY=... lc_adapter hive-secret.yaml
sensor_type: servicenow
servicenow:
  instance: example
  username: lc.collector
  password: hive://secret/servicenow-password
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
    hostname: servicenow-adapter
