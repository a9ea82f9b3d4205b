# OAuth client credentials. Add username and password for the password grant.
#   lc_adapter oauth.yaml
servicenow:
  instance: example
  client_id: env://SERVICENOW_CLIENT_ID
  client_secret: file:///run/secrets/servicenow-client-secret
  oauth_params:
    scope: useraccount
  state_dir: /var/lib/lc_adapter
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
