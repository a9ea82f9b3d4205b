image: example/lc_adapter:1.0.0

adapters:
  # kubectl create secret generic servicenow --from-file=password --from-file=installation_key
  prod:
    existingSecret: servicenow
    config:
      instance: example
      username: lc.collector
      password: file:///secrets/password
      preset: security
      client_options:
        identity:
          oid: 8cbe27f4-bfa1-4afb-ba19-138cd51389cd
          installation_key: file:///secrets/installation_key
        platform: json
        sensor_seed_key: servicenow-prod

  # A config that LimaCharlie manages.
  managed:
    type: cloud
    config:
      oid: 8cbe27f4-bfa1-4afb-ba19-138cd51389cd
      conf_guid: 00000000-0000-0000-0000-000000000000
