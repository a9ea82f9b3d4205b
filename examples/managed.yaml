# Runs the external_adapter record that LimaCharlie holds, and follows its changes.
#   LC_CONF_GUID=... LC_API_KEY=... lc_adapter managed.yaml
# The API key is for the hive://secret references in the record.
healthcheck: 127.0.0.1:8080
cloud:
  oid: 11111111-1111-4111-8111-111111111111
  conf_guid: env://LC_CONF_GUID
servicenow: # This host's settings, which win over the record's.
  preset: security
  state_dir: /var/lib/lc_adapter
