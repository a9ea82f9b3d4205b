# A sync file. Push it to LimaCharlie, or run it as it stands.
#   limacharlie sync push --config-file external-adapter.yaml --hive-external-adapter
#   LC_API_KEY=... lc_adapter servicenow external-adapter.yaml state_dir=/var/lib/lc_adapter
version: 3
hives:
  external_adapter:
    servicenow:
      usr_mtd:
        enabled: true
      data:
        sensor_type: servicenow
        servicenow:
          instance: example
          username: lc.collector
          password: hive://secret/servicenow-password
          preset: security
          client_options:
            identity:
              oid: 11111111-1111-4111-8111-111111111111
              installation_key: 22222222-2222-4222-8222-222222222222
            platform: json
            sensor_seed_key: servicenow
            hostname: servicenow-adapter
