# OAuth's JWT bearer grant: a private key takes the place of the password.
#   lc_adapter jwt.yaml
servicenow:
  instance: example
  auth: oauth_jwt
  username: lc.collector
  client_id: env://SERVICENOW_CLIENT_ID
  client_secret: file:///run/secrets/servicenow-client-secret
  jwt_key: file:///run/secrets/key.pem
  jwt_key_id: lc-adapter-1
  preset: security_full
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
