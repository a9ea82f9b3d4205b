# What the request log shows. See docs/detections.md.
#
# preset=security_full ships each URL without most of its values, and preset=security leaves the
# log out. These rules take a URL in either form, but rely on the preset to undo escapes such as
# %5F in paths and names.
# Nearly every request meets every rule here, so a plain comparison comes before a regular expression.
version: 3
hives:
  dr-general:
    servicenow-simple-list-probe:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            # A widget can be called by its sys_id too. Then only t, the table, tells which it is.
            - op: matches
              path: event/url
              re: '^/api/now/(v[0-9]+/)?sp/widget/(widget-(simple|unordered)-list|[0-9a-f]{32}[^?]*\?(.*&)?t=[^&0-9])'
              case sensitive: false
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest at {{ .remote_ip }} read tables through the Simple
              List widget{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: &responder
              actor: '{{ with or .detect.detect.event .detect.event }}{{ or ._context.actor .by (and (not ._change) (or .sys_updated_by .sys_created_by)) "" }}{{ end }}'
              target: '{{ with or .detect.detect.event .detect.event }}{{ or ._access.holder_name ._version.name ._context.target .table .name "" }}{{ end }}'
              # Only the address of the request that did the deed.
              address: '{{ with or .detect.detect.event .detect.event }}{{ or .remote_ip (and (eq (print .name) "login" "login.failed") .parm2) "" }}{{ end }}'
              link: '{{ with or .detect.detect.event .detect.event }}{{ or ._link "" }}{{ end }}'
            metadata:
              id: servicenow-simple-list-probe
              description: A guest calls the Simple List widget directly.
              level: high
              tags: [attack.collection, attack.t1190, attack.t1213]
              references:
                - https://github.com/bsysop/servicenow
              falsepositives:
                - Your own scanner, or another public widget that is called by its sys_id with a parameter t.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: '/api/now/sp/widget/widget-simple-list?t=sys_user'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: guest, url: '/api/now/sp/widget/0123456789abcdef0123456789abcdef?f=[redacted]&t=sys_user'}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: guest, url: '/api/now/sp/widget/0123456789abcdef0123456789abcdef?sort=name&t=1772442847'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: jo, url: '/api/now/sp/widget/widget-simple-list?t=incident'}
                routing: {event_type: transactions}
            - - {event: {sys_created_by: guest, url: '/api/now/sp/page?id=login'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A guest calls the Simple List widget directly.

    servicenow-simple-list-signed-in:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: starts with, path: event/url, value: /api/now/}
            - {op: is, path: event/sys_created_by, value: guest, not: true}
            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?sp/widget/[^?]*\?(.*&)?t=[^&0-9]', case sensitive: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} named a table to a
              portal widget 25 times in an hour{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-simple-list-signed-in
              description: A signed-in user calls widgets with a table of their choice, 25 times in an hour.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A portal whose pages do so.
            suppression:
              min_count: 25
              max_count: 25
              period: 1h
              is_global: false
              keys:
                - servicenow-simple-list-signed-in
                - '{{ .event.sys_created_by }}'
        tests:
          match:
            - - event: {sys_created_by: jo, url: '/api/now/sp/widget/widget-simple-list?t=task'}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: jo, url: '/api/now/sp/page?t=task'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A signed-in user calls widgets with a table of their choice, 25 times in an hour.

    servicenow-portal-scraping:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            # Loading a portal's login page names no record.
            - op: matches
              path: event/url
              re: '^/(api/sn_km_api/|kb_view|api/now/(v[0-9]+/)?sp/.*[?&](sys_id|sys_kb_id|sysparm_article|number)=)'
              case sensitive: true
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest at {{ .remote_ip }} made 100 portal or knowledge requests
              for records{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-portal-scraping
              description: Guests of one network read 100 records through portals or knowledge bases; once in 24 hours.
              level: high
              tags: [attack.collection, attack.t1119, attack.t1213]
              references:
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - A search engine, on a knowledge base that is meant to be public.
            suppression:
              min_count: 100
              max_count: 100
              period: 24h
              is_global: false
              keys:
                - servicenow-portal-scraping
                - '{{ or .event._request.network .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: '/api/now/sp/widget/kb?sys_id=1'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: guest, url: /kb_view.do}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: guest, url: '/api/now/sp/page?id=login'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          Guests of one network read 100 records through portals or knowledge bases; once in 24 hours. Unconfirmed: the paths
          that knowledge scrapers use.

    servicenow-portal-scraping-spread:
      data:
        detect:
          event: transactions
          op: exists
          path: event/_usual/many
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guests at {{ or ._usual.many "many" }} addresses read far more
              records than usual, the last at {{ .remote_ip }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-portal-scraping-spread
              description: Guests at 20 addresses read 200 records in an hour, and five times their usual peak; once in 24 hours.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A public article that has become popular.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-portal-scraping-spread
        tests:
          match:
            - - event: {_usual: {many: 20}}
                routing: {event_type: transactions}
          non_match:
            - - event: {url: /}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: Guests at 20 addresses read 200 records in an hour, and five times their usual peak; once in 24 hours.

    servicenow-names-tried-at-password-reset:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: contains, path: event/url, value: pwd_reset.do}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} made 200 requests to the
              password reset page (CVE-2021-45901){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-names-tried-at-password-reset
              description: A guest at one address requests the password reset page 200 times; once in 24 hours.
              level: high
              tags: [attack.reconnaissance, attack.t1589]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A large office on the day that passwords expire.
            suppression:
              min_count: 200
              max_count: 200
              period: 24h
              is_global: false
              keys:
                - servicenow-names-tried-at-password-reset
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: /$pwd_reset.do}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: guest, url: /login.do}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A guest at one address requests the password reset page 200 times; once in 24 hours.

    servicenow-portal-search-scripted:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - &portal_search {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?sp/search', case sensitive: false}
            - {op: exists, path: event/user_agent}
            - {op: starts with, path: event/user_agent, value: Mozilla/, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest at {{ .remote_ip }} searched the portal with
              {{ .user_agent }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-portal-search-scripted
              description: A guest that is not a browser calls portal search.
              level: high
              tags: [attack.collection, attack.t1119, attack.t1213]
              references:
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - An availability monitor.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: /api/now/sp/search, user_agent: Go-http-client/1.1}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: guest, url: /api/now/sp/search, user_agent: Mozilla/5.0}
                routing: {event_type: transactions}
            - - {event: {sys_created_by: guest, url: /api/now/sp/search}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A guest that is not a browser calls portal search.

    servicenow-portal-search-bulk:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - *portal_search
            - {op: matches, path: event/output_length, re: '^[0-9]{6,}$', case sensitive: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest at {{ .remote_ip }} took 10 large results from
              portal search{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-portal-search-bulk
              description: A guest address gets 10 search results of 100 kB or more in 10 minutes.
              level: high
              tags: [attack.collection, attack.t1119, attack.t1213]
              references:
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - A public portal with long articles.
            suppression:
              min_count: 10
              max_count: 10
              period: 10m
              is_global: false
              keys: [servicenow-portal-search-bulk, '{{ .event.remote_ip }}']
        tests:
          match:
            - - event: {sys_created_by: guest, url: /api/now/sp/search, output_length: '250000'}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: guest, url: /api/now/sp/search, output_length: '9000'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A guest address gets 10 search results of 100 kB or more in 10 minutes. Unconfirmed: what size is usual.

    servicenow-known-attacker-address:
      data:
        detect:
          event: transactions
          op: or
          rules:
            - {op: is, path: event/remote_ip, value: '51.159.98.241'}
            - {op: is, path: event/remote_ip, value: '158.220.87.79'}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }}, an address from
              a published campaign, made a request{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-known-attacker-address
              description: A request comes from an address named in a published campaign; once an hour for each.
              level: high
              tags: [attack.reconnaissance, attack.t1595]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
                - https://reco.ai/blog/city-forum-campaign-salesforce-servicenow
              falsepositives:
                - The address has a new owner.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - {event: {remote_ip: '158.220.87.79'}, routing: {event_type: transactions}}
          non_match:
            - - {event: {remote_ip: '192.0.2.7'}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A request comes from an address named in a published campaign; once an hour for each.

    servicenow-jelly-injection:
      data:
        detect:
          event: transactions
          op: or
          rules:
            - {op: exists, path: event/_request/jelly_in}
            - op: and
              rules:
                - {op: contains, path: event/url, value: jvar_page_title}
                - {op: matches, path: event/url, re: 'jvar_page_title=[^&]*(<|%(25)*3C|(\$|%24)(\{|%7B))', case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} tried Jelly
              injection (CVE-2024-4879){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-jelly-injection
              description: A parameter holds Jelly markup, or jvar_page_title any markup.
              level: critical
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://www.cve.org/CVERecord?id=CVE-2024-4879
              falsepositives:
                - 'Scanners try this on patched instances too: the request does not show success.'
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: '/login.do?jvar_page_title=%3Cstyle%3E'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: guest, url: '/login.do?a=1&jvar_page_title=x<g:evaluate>'}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: guest, url: '/login.do?jvar_page_title=Welcome&b=%3C'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A parameter holds Jelly markup, or jvar_page_title any markup.

    servicenow-sandbox-escape:
      data:
        detect:
          event: transactions
          op: or
          rules:
            - {op: exists, path: event/_request/script_in}
            - op: and
              rules:
                - {op: contains, path: event/url, value: sysparm_assessable_type}
                # An honest value is an id or a table's name. A script has a prefix that ends in a colon.
                - {op: matches, path: event/url, re: 'sysparm_assessable_type=[^&]*(:|%(25)*3A)', case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} tried to escape the
              script sandbox{{ with ._request.script_in }} through {{ . }}{{ end }} (as in CVE-2026-6875){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 9
            detect_data: *responder
            metadata:
              id: servicenow-sandbox-escape
              description: >-
                A parameter that takes no script begins with javascript:, or sysparm_assessable_type has any prefix.
              level: critical
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://slcyber.io/research/smashing-the-servicenow-sandbox-pre-authentication-rce
              falsepositives:
                - 'Scanners try this on patched instances too: the request does not show success.'
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: '/assessment_thanks.do?sysparm_assessable_type=javascript:a()'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: guest, url: '/assessment_thanks.do?sysparm_assessable_type=JavaScript%3aa()'}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: guest, url: '/assessment_thanks.do?sysparm_assessable_type=87186844d7211100'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A parameter that takes no script begins with javascript:, or sysparm_assessable_type has any prefix.

    servicenow-sessions-read:
      data:
        detect:
          event: transactions
          op: is
          path: event/_request/reads_sessions
          value: true
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} asked a chart for
              sessions or tokens (CVE-2022-43684){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-sessions-read
              description: A request to a processor names the tables of sessions or tokens.
              level: critical
              tags: [attack.credential_access, attack.t1539]
              references:
                - https://x64.sh/posts/ServiceNow-Insecure-access-control-to-admin
              falsepositives:
                - An administrator who charts sessions.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {_request: {reads_sessions: true}}
                routing: {event_type: transactions}
          non_match:
            - - event: {url: /}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A request to a processor names the tables of sessions or tokens.

    servicenow-guest-related-list-edit:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?related_list_edit/', case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest at {{ .remote_ip }} called related_list_edit without
              signing in (KB3067321){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 8
            detect_data: *responder
            metadata:
              id: servicenow-guest-related-list-edit
              description: A guest calls /api/now/related_list_edit/.
              level: critical
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://lemma.frame00.com/critical/briefs/046-servicenow-unauthenticated-api
              falsepositives:
                - A user whose session has just expired.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: /api/now/related_list_edit/create}
                routing: {event_type: transactions}
          non_match:
            - - {event: {sys_created_by: jo, url: /api/now/related_list_edit/create}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: A guest calls /api/now/related_list_edit/.

    servicenow-guest-virtual-agent-call:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: is, path: event/sys_created_by, value: guest}
            - {op: matches, path: event/url, re: '^/api/sn_va_as_service/(v[0-9]+/)?bot/integration', case sensitive: false}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}guest at {{ .remote_ip }} called the Virtual Agent API
              (CVE-2025-12420){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-guest-virtual-agent-call
              description: A guest calls the Virtual Agent API.
              level: high
              tags: [attack.initial_access, attack.t1190]
              references:
                - https://appomni.com/ao-labs/bodysnatcher-agentic-ai-security-vulnerability-in-servicenow
              falsepositives:
                - 'Your own chat bot, if it sends only a token: exclude its addresses.'
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-probe
                - '{{ .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: guest, url: /api/sn_va_as_service/bot/integration}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: jo, url: /api/sn_va_as_service/bot/integration}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          A guest calls the Virtual Agent API. Unconfirmed: that the call is logged as
          guest.

    servicenow-count-inference:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - &filtered {op: contains, path: event/url, value: 'sysparm_query='}
            - op: or
              rules:
                - {op: contains, path: event/url, value: STARTSWITH}
                - {op: contains, path: event/url, value: ENDSWITH}
                # Integrations poll by ranges, so these count only on a list's first page.
                - op: and
                  rules:
                    - {op: contains, path: event/url, value: _list.do}
                    - {op: contains, path: event/url, value: sysparm_first_row, not: true}
                    - op: or
                      rules:
                        - {op: contains, path: event/url, value: '>'}
                        - {op: contains, path: event/url, value: '<'}
                        - {op: contains, path: event/url, value: '%3E'}
                        - {op: contains, path: event/url, value: '%3e'}
                        - {op: contains, path: event/url, value: '%3C'}
                        - {op: contains, path: event/url, value: '%3c'}
                        - {op: contains, path: event/url, value: BETWEEN}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} ran 50 range
              filters{{ with .table }} on {{ . }}{{ end }} in 5 minutes (CVE-2025-3648){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-count-inference
              description: >-
                One user runs 50 prefix, suffix or range filters on one table in 5 minutes, as when inferring
                values from row counts.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://www.cve.org/CVERecord?id=CVE-2025-3648
              falsepositives:
                - An integration that looks records up by prefix.
            suppression:
              min_count: 50
              max_count: 50
              period: 5m
              is_global: false
              keys: [servicenow-count-inference, '{{ .event.sys_created_by }}', '{{ .event.table }}']
        tests:
          match:
            - - event: {sys_created_by: jo, url: '/sys_user_list.do?sysparm_query=emailSTARTSWITH[redacted]'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: jo, url: '/hr_list.do?sysparm_query=u_pay%3E500'}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: jo, url: '/incident_list.do?sysparm_query=active=true'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: jo, url: '/api/now/table/task?sysparm_query=sys_updated_on>2026'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user runs 50 prefix, suffix or range filters on one table in 5 minutes, as when inferring values from
          row counts. Unconfirmed: the trace; where table is empty, all tables count together.

    servicenow-count-inference-slow:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: contains, path: event/url, value: _list.do}
            - {op: contains, path: event/url, value: STARTSWITH}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} ran 300 range
              filters{{ with .table }} on {{ . }}{{ end }} in 4 hours (CVE-2025-3648){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-count-inference-slow
              description: >-
                One user filters one table's list by prefix 300 times in 4 hours.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Someone who looks records up all day.
            suppression:
              min_count: 300
              max_count: 300
              period: 4h
              is_global: false
              keys:
                - servicenow-count-inference-slow
                - '{{ .event.sys_created_by }}'
                - '{{ .event.table }}'
        tests:
          match:
            - - event: {url: '/task_list.do?sysparm_query=aSTARTSWITH'}
                routing: {event_type: transactions}
          non_match:
            - - event: {url: /task_list.do}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One user filters one table's list by prefix 300 times in 4 hours.

    servicenow-count-inference-contains:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - *filtered
            - op: or
              rules:
                - {op: contains, path: event/url, value: LIKE}
                - {op: contains, path: event/url, value: CONTAINS}
            - {op: contains, path: event/url, value: _list.do}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} ran 120 text
              filters{{ with .table }} on {{ . }}{{ end }} in 5 minutes (CVE-2025-3648){{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-count-inference-contains
              description: 'The same with "contains" filters on a list, which people use more: 120 in 5 minutes.'
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://www.cve.org/CVERecord?id=CVE-2025-3648
              falsepositives:
                - A browser test suite.
            suppression:
              min_count: 120
              max_count: 120
              period: 5m
              is_global: false
              keys: [servicenow-count-inference-contains, '{{ .event.sys_created_by }}', '{{ .event.table }}']
        tests:
          match:
            - - event: {sys_created_by: jo, url: '/sys_user_list.do?sysparm_query=emailLIKE[redacted]'}
                routing: {event_type: transactions}
          non_match:
            - - event: {sys_created_by: jo, url: '/incident_list.do?sysparm_query=active=true'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The same with "contains" filters on a list, which people use more: 120 in 5 minutes. Unconfirmed: the
          trace.

    servicenow-session-seen:
      data:
        detect:
          event: transactions
          op: and
          rules:
            - {op: exists, path: event/session, truthy: true}
            - {op: is, path: event/session, value: '[redacted]', not: true}
            - {op: is, path: event/sys_created_by, value: guest, not: true}
        respond:
          - action: report
            name: __servicenow-session-address
            suppression:
              max_count: 1
              period: 168h
              is_global: false
              keys:
                - servicenow-session-address
                - '{{ .event.sys_created_by }}'
                - '{{ .event.session }}'
                - '{{ .event.remote_ip }}'
          - action: report
            name: __servicenow-session-browser
            suppression:
              max_count: 1
              period: 168h
              is_global: false
              keys:
                - servicenow-session-browser
                - '{{ .event.sys_created_by }}'
                - '{{ .event.session }}'
                # A template cannot take the version out, but an update leaves the platform and the length.
                - '{{ with .event.user_agent }}{{ printf "%.24s %d" . (len .) }}{{ end }}'
        tests:
          match:
            - - event: {sys_created_by: jo, url: /navpage.do, session: '[redacted]0A1B2C3D'}
                routing: {event_type: transactions}
          non_match:
            - - {event: {sys_created_by: guest, url: /login.do, session: '0A1B2C3D'}, routing: {event_type: transactions}}
            - - {event: {sys_created_by: jo, url: /navpage.do, session: ''}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: 'Reports nothing itself: it passes each new address and browser of a session to the next two rules.'

    servicenow-session-moved:
      data:
        detect:
          target: detection
          event: __servicenow-session-address
          op: or
          rules:
            - {op: exists, path: detect}
            - {op: exists, path: routing}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .detect.detect.event .detect.event .event.detect.event }}the session of
              {{ .sys_created_by }} moved to {{ .remote_ip }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 4
            detect_data: *responder
            metadata:
              id: servicenow-session-moved
              description: One session is used from a second address within a day.
              level: medium
              tags: [attack.lateral_movement, attack.t1550.004]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - A laptop that changes networks, or a pool of proxies.
            suppression:
              min_count: 2
              max_count: 2
              period: 24h
              is_global: false
              keys:
                - servicenow-session-moved
                - '{{ with or .detect .event.detect . }}{{ .event.sys_created_by }} {{ .event.session }}{{ end }}'
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One session is used from a second address within a day. Unconfirmed: where a rule on detections finds the
          event, so its templates try each place; it carries no tests for that reason.

    servicenow-session-changed-browser:
      data:
        detect:
          target: detection
          event: __servicenow-session-browser
          op: or
          rules:
            - {op: exists, path: detect}
            - {op: exists, path: routing}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .detect.detect.event .detect.event .event.detect.event }}the session of
              {{ .sys_created_by }} went on in another browser, at {{ .remote_ip }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-session-changed-browser
              description: One session is used from a second kind of browser within a day, as a stolen cookie is.
              level: high
              tags: [attack.lateral_movement, attack.t1550.004, attack.t1539]
              references:
                - https://www.mdsec.co.uk/2026/08/when-it-snows-it-pours-anatomy-of-a-servicenow-red-team
              falsepositives:
                - An update that makes a browser's version longer, or a mobile app that opens a web view.
            suppression:
              min_count: 2
              max_count: 2
              period: 24h
              is_global: false
              keys:
                - servicenow-session-changed-browser
                - '{{ with or .detect .event.detect . }}{{ .event.sys_created_by }} {{ .event.session }}{{ end }}'
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          One session is used from a second kind of browser within a day, as a stolen cookie is. Unconfirmed: where a rule
          on detections finds the event, so its templates try each place; it carries no tests for that reason.

    servicenow-background-script:
      data:
        detect:
          event: transactions
          op: starts with
          path: event/url
          value: /sys.scripts
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} opened or ran a
              background script{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 5
            detect_data: *responder
            metadata:
              id: servicenow-background-script
              description: The page for background scripts is requested; once in 10 minutes for each user.
              level: high
              tags: [attack.execution, attack.t1059.007]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - An administrator who mends data.
            suppression:
              max_count: 1
              period: 10m
              is_global: false
              keys:
                - servicenow-background-script
                - '{{ .event.sys_created_by }}'
        tests:
          match:
            - - {event: {sys_created_by: jo, url: /sys.scripts.do}, routing: {event_type: transactions}}
          non_match:
            - - {event: {sys_created_by: jo, url: /sys_script_list.do}, routing: {event_type: transactions}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          The page for background scripts is requested; once in 10 minutes for each user. Unconfirmed: the URL;
          opening the page may look the same as running a script.

    servicenow-large-export:
      data:
        detect:
          events: [transactions, exports]
          op: and
          rules:
            - op: or
              rules:
                - op: and
                  rules:
                    - {op: matches, path: event/output_length, re: '^[0-9]{8}', case sensitive: true}
                    - op: or
                      rules:
                        - &export_url
                          op: and
                          rules:
                            - op: or
                              rules:
                                - {op: contains, path: event/url, value: CSV}
                                - {op: contains, path: event/url, value: XLS}
                                - {op: contains, path: event/url, value: XML}
                                - {op: contains, path: event/url, value: JSON}
                                - {op: contains, path: event/url, value: EXCEL}
                            - {op: matches, path: event/url, re: '[?&](CSV|XLSX?|EXCEL|XML|JSON(v2)?)([&=]|$)', case sensitive: true}
                        - &table_api
                          op: and
                          rules:
                            - {op: starts with, path: event/url, value: /api/now/}
                            - {op: matches, path: event/url, re: '^/api/now/(v[0-9]+/)?table/', case sensitive: true}
                # A list's export runs in the background, so only Security Center's event has its size.
                - {op: matches, path: event/parm2, re: 'exportRecordCount\W+([5-9][0-9]{3}|[0-9]{5})|exportByteSize\W+[0-9]{8}', case sensitive: true}
            - {op: exists, path: event/_usual/routine, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .user_name .sys_created_by }} took a large
              export{{ with or .parm1 .table }} of {{ . }}{{ end }}{{ with .remote_ip }} from {{ . }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 6
            detect_data: *responder
            metadata:
              id: servicenow-large-export
              description: >-
                An export or Table API answer has 10 MB, or an export 5,000 records, and is not routine; once in 24 hours for
                each account and address.
              level: high
              tags: [attack.exfiltration, attack.t1213, attack.t1567]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Reporting, and data warehouses.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-much-read
                - '{{ or .event.user_name .event.sys_created_by }}'
                - '{{ or .event.remote_ip .event.parm1 }}'
        tests:
          match:
            - - event: {sys_created_by: jo, url: '/sys_user_list.do?CSV', output_length: '10000000'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: jo, url: /api/now/v2/table/incident, output_length: '52000000'}
                routing: {event_type: transactions}
            - - {event: {parm2: '{"exportByteSize":900000,"exportRecordCount":"10000"}'}, routing: {event_type: exports}}
          non_match:
            - - event: {sys_created_by: jo, url: '/sys_user_list.do?CSV', output_length: '9999999'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: jo, url: /sys_attachment.do, output_length: '52000000'}
                routing: {event_type: transactions}
            - - {event: {parm2: '{"exportByteSize":900000,"exportRecordCount":4999}'}, routing: {event_type: exports}}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An export or Table API answer has 10 MB, or an export 5,000 records, and is not routine; once in 24 hours for each
          account and address. Unconfirmed: that Security Center is installed to raise its event.

    servicenow-unusual-reading:
      data:
        detect:
          event: transactions
          op: exists
          path: event/_usual/unusual_megabytes
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ .sys_created_by }} at {{ .remote_ip }} has read
              {{ or ._usual.unusual_megabytes "many" }} MB in an hour{{ if ._usual.new_network }}, from a new
              network{{ end }}{{ if ._usual.new_client }}, with a new client{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 7
            detect_data: *responder
            metadata:
              id: servicenow-unusual-reading
              description: >-
                An account reads 50 MB or 500 pages of records in an hour from a new network or client, or 1 GB and ten times
                its usual peak. It shares the limit of large-export.
              level: high
              tags: [attack.collection, attack.t1213]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - A new integration.
            suppression:
              max_count: 1
              period: 24h
              is_global: false
              keys:
                - servicenow-much-read
                - '{{ or .event.user_name .event.sys_created_by }}'
                - '{{ or .event.remote_ip .event.parm1 }}'
        tests:
          match:
            - - event: {_usual: {unusual_megabytes: 50}}
                routing: {event_type: transactions}
          non_match:
            - - event: {_usual: {routine: true}}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: >-
          An account reads 50 MB or 500 pages of records in an hour from a new network or client, or 1 GB and ten times its
          usual peak. It shares the limit of large-export.

    servicenow-repeated-export:
      data:
        detect:
          events: [transactions, exports]
          op: and
          rules:
            - op: or
              rules:
                - *export_url
                - op: and
                  rules:
                    - {op: matches, path: event/output_length, re: '^[0-9]{7}', case sensitive: true}
                    - *table_api
                - {op: is, path: event/name, value: sn_vsc.sc_security_export}
            - {op: exists, path: event/_usual/routine, not: true}
        respond:
          - action: report
            name: >-
              ServiceNow: {{ with or .event .detect.event }}{{ or ._context.actor .user_name .sys_created_by }} made 20
              exports in 10 minutes{{ with .remote_ip }} from {{ . }}{{ end }}{{ with or ._instance .adapter }}
              (on {{ . }}){{ end }}{{ end }}
            priority: 4
            detect_data: *responder
            metadata:
              id: servicenow-repeated-export
              description: One user at one address makes 20 exports, or Table API reads of 1 MB or more, in 10 minutes.
              level: medium
              tags: [attack.exfiltration, attack.t1213, attack.t1030]
              references:
                - https://github.com/ServiceNow/ServiceNowDocs
              falsepositives:
                - Reporting, and data warehouses.
            suppression:
              min_count: 20
              max_count: 20
              period: 10m
              is_global: false
              keys:
                - servicenow-repeated-export
                - '{{ or .event.user_name .event.sys_created_by }}'
                - '{{ .event.remote_ip }}'
        tests:
          match:
            - - event: {sys_created_by: jo, url: '/incident_list.do?sysparm_query=active=true&XLSX'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: jo, url: /api/now/table/incident, output_length: '1000000'}
                routing: {event_type: transactions}
            - - {event: {name: sn_vsc.sc_security_export}, routing: {event_type: exports}}
          non_match:
            - - event: {sys_created_by: jo, url: '/incident_list.do?sysparm_query=short_descriptionLIKECSV'}
                routing: {event_type: transactions}
            - - event: {sys_created_by: jo, url: /api/now/table/incident, output_length: '900'}
                routing: {event_type: transactions}
      usr_mtd:
        enabled: true
        expiry: 0
        tags: [servicenow]
        comment: One user at one address makes 20 exports, or Table API reads of 1 MB or more, in 10 minutes.
