# A hosted sensor, which LimaCharlie runs with its own code. lc_adapter refuses
# this file; docs/from-vendor.md lists the keys that a record may have.
#   limacharlie extension subscribe --name ext-infrastructure
#   limacharlie sync push --config-file cloud-sensor.yaml --hive-cloud-sensor
version: 3
hives:
  cloud_sensor:
    servicenow:
      usr_mtd:
        enabled: true
      data:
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
