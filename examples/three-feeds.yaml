# Changes, logins and transactions, with positions kept across restarts.
#   lc_adapter three-feeds.yaml
servicenow:
  instance: example
  username: lc.collector
  password: env://SERVICENOW_PASSWORD
  state_dir: ./state
  feeds:
    - table: sys_audit
    - name: login_events
      table: sysevent
      query: name=login^ORname=login.failed
    - name: transactions
      table: syslog_transaction
      # Without url, which holds posted fields and tokens, and without session.
      fields: sys_id,sys_created_on,sys_created_by,type,table,remote_ip,user_agent,response_time,output_length
  client_options:
    identity:
      oid: 11111111-1111-4111-8111-111111111111
      installation_key: 22222222-2222-4222-8222-222222222222
    platform: json
    sensor_seed_key: servicenow
