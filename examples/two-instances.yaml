# Two adapters in one process, sharing a state folder.
#   lc_adapter two-instances.yaml
servicenow:
  name: production
  instance: example
  username: lc.collector
  password: env://PRODUCTION_PASSWORD
  state_dir: /var/lib/lc_adapter
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow-production
    hostname: servicenow-production
---
servicenow:
  name: staging
  instance: example-staging
  username: lc.collector
  password: env://STAGING_PASSWORD
  state_dir: /var/lib/lc_adapter
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow-staging
    hostname: servicenow-staging
