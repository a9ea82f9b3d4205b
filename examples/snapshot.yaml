# Every active user each night, and every role grant each six hours.
#   lc_adapter snapshot.yaml
servicenow:
  instance: example
  username: lc.collector
  password: env://SERVICENOW_PASSWORD
  feeds:
    - name: users
      table: sys_user
      snapshot: true
      schedule: CRON_TZ=Europe/London 30 2 * * *
      query: active=true
      fields: sys_id,user_name,email,locked_out
      sort_by: user_name
    - name: user_roles
      table: sys_user_has_role
      snapshot: true
      poll_interval: 6h
      fields: sys_id,user.user_name,role.name
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
