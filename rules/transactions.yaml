# Exports and background scripts. See docs/detections.md.
#
# preset=security leaves out syslog_transaction for its volume. Add this feed, with the
# adapter's own account in place of lc.collector:
#
#   feeds:
#     - name: transactions
#       table: syslog_transaction
#       query: sys_created_by!=lc.collector^urlSTARTSWITH/sys.scripts.do^ORurlSTARTSWITH/api/now/^ORurlLIKECSV^ORurlLIKEXLS^ORurlLIKEXML^ORurlLIKEJSON
#       fields: sys_id,sys_created_on,sys_created_by,type,url,remote_ip,output_length
version: 3
hives:
  dr-general:
    servicenow-large-export:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - op: or
              rules:
                - {op: matches, path: event/url, re: '[?&](CSV|XLSX?|XML|JSON(v2)?)([&=]|$)'}
                - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?table/'}
            - {op: matches, path: event/output_length, re: '^[0-9]{8,}$'}
        respond:
          - action: report
            name: ServiceNow large export
        tests:
          match:
            - - {event: {url: '/sys_user_list.do?CSV', output_length: '10000000'}, routing: {event_type: transactions}}
            - - {event: {url: /api/now/v2/table/incident, output_length: '52000000'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: '/sys_user_list.do?CSV', output_length: '9999999'}, routing: {event_type: transactions}}
            - - {event: {url: '/sys_attachment.do?sys_id=a1', output_length: '52000000'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One export or Table API response is 10 MB or more.
          Needs the feed transactions, which the preset leaves out.
          Unconfirmed: the column names; that output_length is bytes, in plain digits.

    servicenow-repeated-export:
      data:
        detect:
          event: transactions
          op: or
          rules:
            - {op: matches, path: event/url, re: '[?&](CSV|XLSX?|XML|JSON(v2)?)([&=]|$)'}
            - op: and
              rules:
                - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?table/'}
                - {op: matches, path: event/output_length, re: '^[0-9]{7,}$'}
        respond:
          - action: report
            name: ServiceNow repeated exports
            suppression:
              min_count: 20
              max_count: 20
              period: '10m'
              is_global: false
              keys: [servicenow-repeated-export, '{{ .event.sys_created_by }}', '{{ .event.remote_ip }}']
        tests:
          match:
            - - {event: {url: '/incident_list.do?sysparm_query=active=true&XLSX', output_length: '900'}, routing: {event_type: transactions}}
            - - {event: {url: /api/now/table/incident, output_length: '1000000'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: '/incident_list.do?sysparm_query=short_descriptionLIKECSV', output_length: '900'}, routing: {event_type: transactions}}
            - - {event: {url: /api/now/table/incident, output_length: '900'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user at one address makes 20 exports, or Table API reads of 1 MB or more, in 10 minutes.
          Needs the feed transactions, which the preset leaves out.
          Unconfirmed: how LimaCharlie counts events; the column names; that output_length is bytes, in plain
          digits.

    servicenow-background-script:
      data:
        detect:
          event: transactions
          op: starts with
          path: event/url
          value: /sys.scripts.do
        respond:
          - action: report
            name: ServiceNow background script
        tests:
          match:
            - - {event: {url: /sys.scripts.do}, routing: {event_type: transactions}}
          non_match:
            - - {event: {url: /sys_script_list.do}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The page for background scripts is requested.
          Needs the feed transactions, which the preset leaves out.
          Unconfirmed: the URL; opening the page may look the same as running a script.
