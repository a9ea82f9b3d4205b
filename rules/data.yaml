# Taking or destroying records and logs. See docs/detections.md.
version: 3
hives:
  dr-general:
    servicenow-mass-attachment-download:
      data:
        detect:
          event: attachment_reads
          op: is
          path: event/name
          value: attachment.read
        respond:
          - action: report
            name: ServiceNow mass attachment download
            suppression:
              min_count: 100
              max_count: 100
              period: '10m'
              is_global: false
              keys: [servicenow-mass-attachment-download, '{{ .event.sys_created_by }}']
        tests:
          match:
            - - {event: {name: attachment.read, parm1: plan.pdf, sys_created_by: jo}, routing: {event_type: attachment_reads}}
          non_match:
            - - {event: {name: attachment.uploaded, parm1: plan.pdf, sys_created_by: jo}, routing: {event_type: attachment_reads}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user reads 100 attachments in 10 minutes.
          Needs the feed attachment_reads.
          Unconfirmed: how LimaCharlie counts events; that sys_created_by is the reader.

    servicenow-log-tampering:
      data:
        detect:
          event: log_tampering
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: ServiceNow log tampering
        tests:
          match:
            - - {event: {sys_id: l1}, routing: {event_type: log_tampering}}
          non_match:
            - - {event: {name: syslog}, routing: {event_type: log_tampering}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Log protection, which is off by default, records an attempt to change a log.
          Needs the feed log_tampering.
          Unconfirmed: the table's columns.

    servicenow-sensitive-deletion:
      data:
        detect:
          event: deletions
          op: matches
          path: event/tablename
          re: '^(sys_user|sys_user_group|sys_user_role|sys_security_acl|sys_security_acl_role|sys_properties|oauth_entity)$'
        respond:
          - action: report
            name: ServiceNow sensitive record deleted
        tests:
          match:
            - - {event: {tablename: sys_security_acl}, routing: {event_type: deletions}}
            - - {event: {tablename: sys_user}, routing: {event_type: deletions}}
          non_match:
            - - {event: {tablename: incident}, routing: {event_type: deletions}}
            - - {event: {tablename: sys_user_preference}, routing: {event_type: deletions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A user, group, role, ACL, property or OAuth client is deleted, if its table is in
          glide.ui.audit_deleted_tables.
          Needs the feed deletions.
          Unconfirmed: the column names.

    servicenow-mass-deletion:
      data:
        detect:
          event: deletions
          op: exists
          path: event/sys_id
        respond:
          - action: report
            name: ServiceNow mass deletion
            suppression:
              min_count: 100
              max_count: 100
              period: '10m'
              is_global: false
              keys: [servicenow-mass-deletion, '{{ .event.sys_created_by }}']
        tests:
          match:
            - - {event: {sys_id: d1, tablename: incident, sys_created_by: jo}, routing: {event_type: deletions}}
          non_match:
            - - {event: {tablename: incident}, routing: {event_type: deletions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user deletes 100 records in 10 minutes.
          Needs the feed deletions.
          Unconfirmed: how LimaCharlie counts events; that sys_created_by is who deleted.
