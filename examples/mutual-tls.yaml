# A client certificate as the only credential, and a proxy for each service.
#   lc_adapter mutual-tls.yaml
servicenow:
  base_url: https://servicenow.example.com
  auth: none
  tls:
    ca_file: /etc/lc_adapter/ca.pem
    cert_file: /etc/lc_adapter/client.pem
    key_file: /etc/lc_adapter/client.key
  proxy: http://proxy.example.com:3128
  state_dir: /var/lib/lc_adapter
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
    proxy:
      url: http://proxy.example.com:3128
