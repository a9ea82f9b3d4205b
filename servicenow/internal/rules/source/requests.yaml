# Probes, exploits and scraping, as the request log shows them.
#
# preset=security_full ships each URL without most of its values, and preset=security leaves the
# log out. These rules take a URL in either form, but rely on the preset to undo escapes such as
# %5F in paths and names.
#
# Nearly every request meets every rule here, so a plain comparison comes before a regular expression.

- id: simple-list-probe
  summary: A guest calls the Simple List widget directly.
  priority: 7
  title: guest at {address} read tables through the Simple List widget
  feeds: [transactions]
  when:
    - actor: guest
    # A widget can be called by its sys_id too. Then only t, the table, tells which it is.
    - url|matches|anycase: '^/api/now/(v[0-9]+/)?sp/widget/(widget-(simple|unordered)-list|[0-9a-f]{32}[^?]*\?(.*&)?t=[^&0-9])'
  limit: &one_for_each_prober {period: 24h, shared_as: probe, per: [actor, address]}
  triage: [TODO]
  false_positives: Your own scanner, or another public widget that is called by its sys_id with a parameter t.
  attack: [collection, t1190, t1213]
  references: [simple list]

- id: simple-list-signed-in
  summary: A signed-in user calls widgets with a table of their choice, 25 times in an hour.
  priority: 6
  title: '{actor} at {address} named a table to a portal widget 25 times in an hour'
  feeds: [transactions]
  when:
    - url|starts: /api/now/
    - actor|not: guest
    - url|matches: '^/api/now/(v[0-9]+/)?sp/widget/[^?]*\?(.*&)?t=[^&0-9]'
  limit: {count: 25, period: 1h, per: [actor]}
  triage: [TODO]
  false_positives: A portal whose pages do so.
  attack: [collection, t1213]
  references: [vendor]

- id: portal-scraping
  summary: Guests of one network read 100 records through portals or knowledge bases; once in 24 hours.
  priority: 6
  title: guest at {address} made 100 portal or knowledge requests for records
  feeds: [transactions]
  when:
    - actor: guest
    # Loading a portal's login page names no record.
    - url|matches: '^/(api/sn_km_api/|kb_view|api/now/(v[0-9]+/)?sp/.*[?&](sys_id|sys_kb_id|sysparm_article|number)=)'
  limit: {count: 100, period: 24h, per: [_request.network|address]}
  triage: [TODO]
  false_positives: A search engine, on a knowledge base that is meant to be public.
  unconfirmed: the paths that knowledge scrapers use.
  attack: [collection, t1119, t1213]
  references: [city forum]

- id: portal-scraping-spread
  summary: Guests at 20 addresses read 200 records in an hour, and five times their usual peak; once in 24 hours.
  priority: 6
  title: guests at {_usual.many} addresses read far more records than usual, the last at {address}
  feeds: [transactions]
  when: {_usual.many|exists: true}
  limit: {period: 24h}
  triage: [TODO]
  false_positives: A public article that has become popular.
  attack: [collection, t1213]
  references: [vendor]

- id: names-tried-at-password-reset
  summary: A guest at one address requests the password reset page 200 times; once in 24 hours.
  priority: 5
  title: guest at {address} made 200 requests to the password reset page (CVE-2021-45901)
  feeds: [transactions]
  when: {actor: guest, url|contains: pwd_reset.do}
  limit: {count: 200, period: 24h, per: [address]}
  triage: [TODO]
  false_positives: A large office on the day that passwords expire.
  attack: [reconnaissance, t1589]
  references: [vendor]

- id: portal-search-scripted
  summary: A guest that is not a browser calls portal search.
  priority: 6
  title: guest at {address} searched the portal with {user_agent}
  feeds: [transactions]
  when:
    - actor: guest
    - searches the portal
    - user_agent|exists: true
    - user_agent|not|starts: Mozilla/
  limit: *one_for_each_prober
  triage: [TODO]
  false_positives: An availability monitor.
  attack: [collection, t1119, t1213]
  references: [city forum]

- id: portal-search-bulk
  summary: A guest address gets 10 search results of 100 kB or more in 10 minutes.
  priority: 6
  title: guest at {address} took 10 large results from portal search
  feeds: [transactions]
  when:
    - actor: guest
    - searches the portal
    - output_length|matches: '^[0-9]{6,}$'
  limit: {count: 10, period: 10m, per: [address]}
  triage: [TODO]
  false_positives: A public portal with long articles.
  unconfirmed: what size is usual.
  attack: [collection, t1119, t1213]
  references: [city forum]

- id: known-attacker-address
  summary: >-
    A request comes from an address named in a published campaign; once in 24 hours for each account and address.
  priority: 6
  title: '{actor} at {address}, an address from a published campaign, made a request'
  feeds: [transactions]
  when: {address: ['51.159.98.241', '158.220.87.79']}
  limit: *one_for_each_prober
  triage: [TODO]
  false_positives: The address has a new owner.
  attack: [reconnaissance, t1595]
  references: [related lists, city forum]

- id: jelly-injection
  summary: A parameter holds Jelly markup, or jvar_page_title any markup.
  priority: 8
  title: '{actor} at {address} tried Jelly injection (CVE-2024-4879)'
  feeds: [transactions]
  when:
    any:
      - _request.jelly_in|exists: true
      - - url|contains: jvar_page_title
        - url|matches|anycase: 'jvar_page_title=[^&]*(<|%(25)*3C|(\$|%24)(\{|%7B))'
  limit: *one_for_each_prober
  triage: [TODO]
  false_positives: 'Scanners try this on patched instances too: the request does not show success.'
  attack: [initial_access, t1190]
  references: [jelly]

- id: sandbox-escape
  summary: A parameter that takes no script begins with javascript:, or sysparm_assessable_type has any prefix.
  priority: 9
  title: >-
    {actor} at {address} tried to escape the script sandbox[ through {_request.script_in}] (as in CVE-2026-6875)
  feeds: [transactions]
  when:
    any:
      - _request.script_in|exists: true
      # An honest value is an id or a table's name. A script has a prefix that ends in a colon.
      - - url|contains: sysparm_assessable_type
        - url|matches|anycase: 'sysparm_assessable_type=[^&]*(:|%(25)*3A)'
  limit: *one_for_each_prober
  triage: [TODO]
  false_positives: 'Scanners try this on patched instances too: the request does not show success.'
  attack: [initial_access, t1190]
  references: [sandbox]

- id: sessions-read
  summary: A request to a processor names the tables of sessions or tokens.
  priority: 8
  title: '{actor} at {address} asked a chart for sessions or tokens (CVE-2022-43684)'
  feeds: [transactions]
  when: {_request.reads_sessions: true}
  limit: *one_for_each_prober
  triage: [TODO]
  false_positives: An administrator who charts sessions.
  attack: [credential_access, t1539]
  references: [chart sessions]

- id: guest-related-list-edit
  summary: A guest calls /api/now/related_list_edit/.
  priority: 8
  title: guest at {address} called related_list_edit without signing in (KB3067321)
  feeds: [transactions]
  when:
    - actor: guest
    - url|matches|anycase: '^/api/now/(v[0-9]+/)?related_list_edit/'
  limit: *one_for_each_prober
  triage: [TODO]
  false_positives: A user whose session has just expired.
  attack: [initial_access, t1190]
  references: [related lists]

- id: guest-virtual-agent-call
  summary: A guest calls the Virtual Agent API.
  priority: 6
  title: guest at {address} called the Virtual Agent API (CVE-2025-12420)
  feeds: [transactions]
  when:
    - actor: guest
    - url|matches|anycase: '^/api/sn_va_as_service/(v[0-9]+/)?bot/integration'
  limit: *one_for_each_prober
  triage: [TODO]
  false_positives: 'Your own chat bot, if it sends only a token: exclude its addresses.'
  unconfirmed: that the call is logged as guest.
  attack: [initial_access, t1190]
  references: [bodysnatcher]

- id: count-inference
  summary: >-
    One user runs 50 prefix, suffix or range filters on one table in 5 minutes, as when inferring values from row
    counts.
  priority: 6
  title: '{actor} at {address} ran 50 range filters[ on {table}] in 5 minutes (CVE-2025-3648)'
  feeds: [transactions]
  when:
    - url|contains: 'sysparm_query='
    - any:
        - url|contains: [STARTSWITH, ENDSWITH]
        # Integrations poll by ranges, so these count only on a list's first page.
        - - url|contains: _list.do
          - url|not|contains: sysparm_first_row
          - url|contains: ['>', '<', '%3E', '%3e', '%3C', '%3c', BETWEEN]
  limit: {count: 50, period: 5m, per: [actor, table]}
  triage: [TODO]
  false_positives: An integration that looks records up by prefix.
  unconfirmed: the trace; where table is empty, all tables count together.
  attack: [collection, t1213]
  references: [count inference]

- id: count-inference-slow
  summary: One user filters one table's list by prefix 300 times in 4 hours.
  priority: 5
  title: '{actor} at {address} ran 300 range filters[ on {table}] in 4 hours (CVE-2025-3648)'
  feeds: [transactions]
  when:
    - url|contains: _list.do
    - url|contains: STARTSWITH
  limit: {count: 300, period: 4h, per: [actor, table]}
  triage: [TODO]
  false_positives: Someone who looks records up all day.
  attack: [collection, t1213]
  references: [vendor]

- id: count-inference-contains
  summary: One user runs 120 "contains" filters on one table's list in 5 minutes. People use those more than ranges.
  priority: 5
  title: '{actor} at {address} ran 120 text filters[ on {table}] in 5 minutes (CVE-2025-3648)'
  feeds: [transactions]
  when:
    - url|contains: 'sysparm_query='
    - url|contains: [LIKE, CONTAINS]
    - url|contains: _list.do
  limit: {count: 120, period: 5m, per: [actor, table]}
  triage: [TODO]
  false_positives: A browser test suite.
  unconfirmed: the trace.
  attack: [collection, t1213]
  references: [count inference]
