# A sync file. Push it to LimaCharlie and follow it with managed.yaml, or run it as it stands.
#   limacharlie extension subscribe --name ext-infrastructure
#   limacharlie sync push --config-file external-adapter.yaml --hive-external-adapter
#   LC_API_KEY=... lc_adapter external-adapter.yaml preset=security state_dir=/var/lib/lc_adapter
# LimaCharlie saves a record only if it has none but the vendor's keys, so preset stays on the host.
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
          checkpoint_lag: 300000000000 # 5 minutes, in nanoseconds
          feeds: # The host's preset adds its own to these.
            - name: new_incidents
              table: incident
              fields: sys_id,sys_created_on,sys_created_by,number,priority
          client_options:
            identity:
              oid: 11111111-1111-4111-8111-111111111111
              installation_key: 22222222-2222-4222-8222-222222222222
            platform: json
            sensor_seed_key: servicenow
            hostname: servicenow-adapter
