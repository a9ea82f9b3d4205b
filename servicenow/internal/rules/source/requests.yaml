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
  triage:
    - Read the requests from that address. The parameter t names each table, and a large answer means that rows left.
    - Ask whether your own scanner uses that address.
    - If rows left, make the widget private, give the table's ACLs a role, and run lc_adapter assess for other leaks.
  false_positives: Your own scanner, or another public widget that is called by its sys_id with a parameter t.
  attack: [collection, t1190, t1213]
  references: [simple list]
  tests:
    - name: the widget is called by either name, by its id, or in disguise
      steps:
        - {request: '/api/now/sp/widget/widget-simple-list?t=sys_user', by: guest, times: 2}
        - {request: /api/now/v1/sp/widget/Widget-Unordered-List, by: guest, row: {remote_ip: 192.0.2.1}}
        - request: '/api/now/sp/widget/5b255672cb03020000f8d856634c9c28?t=incident'
          by: guest
          row: {remote_ip: 192.0.2.2}
        - request: '/api/now/sp/%77idget/5b255672cb03020000f8d856634c9c28?f=name&%74=incident'
          by: guest
          row: {remote_ip: 192.0.2.3}
      reports:
        - guest at 203.0.113.7 read tables through the Simple List widget
        - guest at 192.0.2.1 read *
        - guest at 192.0.2.2 read *
        - guest at 192.0.2.3 read *
    - name: a user calls it, or a guest calls other widgets
      steps:
        - {request: '/api/now/sp/widget/widget-simple-list?t=sys_user'}
        - {request: '/api/now/sp/widget/widget-login?t=sys_user', by: guest}
        - {request: '/api/now/sp/widget/5b255672cb03020000f8d856634c9c28?t=1767225600', by: guest}
        - {request: '/api/now/sp/widget/5b255672cb03020000f8d856634c9c28?sort=name', by: guest}
        - {request: '/docs/api/now/sp/widget/widget-simple-list', by: guest}
      reports: []
    - name: one address's probes of any kind are one alert in 24 hours
      steps:
        - {stop: true}
        - {request: /api/now/related_list_edit/create, by: guest, row: {remote_ip: 192.0.2.$n}, times: 2}
        - {wait: 23h59m}
        - {request: /api/now/sp/widget/widget-simple-list, by: guest, row: {remote_ip: 192.0.2.1}, apart: 1m}
        - {request: /api/now/sp/widget/widget-simple-list, by: guest, row: {remote_ip: 192.0.2.2}}
      reports: [guest at 192.0.2.2 read *]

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
  triage:
    - Read the parameter t in the requests of that account. A page names a few tables, and a probe many.
    - Ask the portal's owner whether any page makes such calls, and the user what they were doing.
    - If it is a probe, lock the account, and review the ACLs of the tables whose answers were large.
  false_positives: A portal whose pages do so.
  attack: [collection, t1213]
  references: [vendor]
  tests:
    - name: 25 calls in just under an hour, from any address
      steps:
        - {stop: true}
        - request: '/api/now/sp/widget/widget-simple-list?t=u_table$n'
          row: {remote_ip: 192.0.2.$n}
          times: 24
          apart: 149s
        - {request: '/api/now/v1/sp/widget/widget-data-table?f=name&t=sys_user'}
      reports: [dana at 203.0.113.7 named a table to a portal widget 25 times in an hour]
    - name: too few, too slow, no table, or a guest
      steps:
        - {stop: true}
        - {request: '/api/now/sp/widget/widget-simple-list?t=incident', by: abel, times: 24}
        - {request: '/api/now/sp/widget/widget-simple-list?t=1767225600', by: abel}
        - {request: '/api/now/sp/widget/widget-simple-list?sort=name', by: abel}
        - {request: '/api/now/sp/page?t=incident', by: abel}
        - {request: '/api/now/sp/widget/widget-simple-list?t=incident', by: guest, times: 25}
        - {request: '/api/now/sp/widget/widget-simple-list?t=incident', by: beth, times: 25, apart: 150s}
      reports: []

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
  triage:
    - Run lc_adapter timeline --address with the address's /24, and see what was requested and by which client.
    - Ask the knowledge or portal owner whether those records are meant to be public.
    - If not, limit their readers, block the network, and search what was read for passwords and personal data.
  false_positives: A search engine, on a knowledge base that is meant to be public.
  unconfirmed: the paths that knowledge scrapers use.
  attack: [collection, t1119, t1213]
  references: [city forum]
  tests:
    - name: 100 reads of any kind, from one network, in just under a day
      steps:
        - {stop: true}
        - request: /api/sn_km_api/knowledge/articles/KB$n
          by: guest
          row: {remote_ip: 192.0.2.$n}
          times: 95
          apart: 15m
        - {request: '/kb_view.do?sysparm_article=KB1', by: guest, row: &the_scraper {remote_ip: 192.0.2.200}}
        - {request: '/api/now/sp/page?id=ticket&sys_id=1', by: guest, row: *the_scraper}
        - {request: '/api/now/v1/sp/page?sys_kb_id=1', by: guest, row: *the_scraper}
        - {request: '/api/now/sp/page?sysparm_article=KB1', by: guest, row: *the_scraper}
        - {request: '/api/now/sp/page?number=KB1', by: guest, row: *the_scraper}
      reports: [guest at 192.0.2.200 made 100 portal or knowledge requests for records]
    - name: 99 reads beside a login page, a user's read and another network's, and slower reading
      steps:
        - {stop: true}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, times: 99}
        - {request: '/api/now/sp/page?id=login&portal_sys_id=1', by: guest}
        - {request: /api/now/sp/search, by: guest}
        - {request: '/kb_view.do?sysparm_article=KB1'}
        - request: '/kb_view.do?sysparm_article=KB$n'
          by: guest
          row: {remote_ip: 203.0.112.7}
          times: 100
          apart: 15m
      reports: []
    - name: a user who reads much
      steps:
        - {request: '/kb_view.do?sysparm_article=KB$n', times: 100}
      reports: []

- id: portal-scraping-spread
  summary: Guests at 20 addresses read 200 records in an hour, and five times their usual peak; once in 24 hours.
  priority: 6
  title: guests at {_usual.many} addresses read far more records than usual, the last at {address}
  feeds: [transactions]
  when: {_usual.many|exists: true}
  limit: {period: 24h}
  triage:
    - Look at that hour's requests by guest. Many readers share one article, but a scraper walks through all of them.
    - Ask the knowledge or portal owner whether a mailing or an outage has drawn readers.
    - If not, run lc_adapter assess for what guests can read, and require a login for whatever need not be public.
  false_positives: A public article that has become popular.
  attack: [collection, t1213]
  references: [vendor]
  tests:
    - name: 200 reads and searches from 20 addresses, once in 24 hours
      steps:
        - {stop: true}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, row: {remote_ip: 192.0.2.$n}, times: 19, apart: 1s}
        - {request: /api/now/sp/search, by: guest, times: 181, apart: 1s}
        - {wait: 3h}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, row: {remote_ip: 198.51.100.$n}, times: 200}
      reports: ['guests at 20 addresses read far more records than usual, the last at 203.0.113.7']
    - name: 199 reads beside a login page and a user's read, and then 19 addresses in the next hour
      steps:
        - {stop: true}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, row: {remote_ip: 192.0.2.$n}, times: 199}
        - {request: '/api/now/sp/page?id=login', by: guest}
        - {request: '/kb_view.do?sysparm_article=KB1', apart: 1h}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, row: {remote_ip: 192.0.2.$n}, times: 18}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, times: 190}
      reports: []
    - name: it takes five times the usual peak, and addresses count anew each hour
      steps:
        - {stop: true}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, row: {remote_ip: 192.0.2.$n}, times: 50}
        - {wait: 24h}
        - {request: '/kb_view.do?sysparm_article=KB$n', by: guest, row: {remote_ip: 192.0.2.$n}, times: 252, apart: 1s}
      reports: ['guests at 250 addresses read far more records than usual, the last at 192.0.2.250']

- id: names-tried-at-password-reset
  summary: A guest at one address requests the password reset page 200 times; once in 24 hours.
  priority: 5
  title: guest at {address} made 200 requests to the password reset page (CVE-2021-45901)
  feeds: [transactions]
  when: {actor: guest, url|contains: pwd_reset.do}
  limit: {count: 200, period: 24h, per: [address]}
  triage:
    - Run lc_adapter timeline --address ADDRESS, and see whether logins or failed logins follow the requests.
    - Ask the network team whether the address is an office or a proxy of yours.
    - If not, block it, have CAPTCHA turned on for password resets, and watch for guessing against the names it found.
  false_positives: A large office on the day that passwords expire.
  attack: [reconnaissance, t1589]
  references: [vendor]
  tests:
    - name: 200 requests in just under a day
      steps:
        - {stop: true}
        - {request: '/$pwd_reset.do?sysparm_url=ss_default', by: guest, times: 200, apart: 7m14s}
      reports: [guest at 203.0.113.7 made 200 requests to the password reset page (CVE-2021-45901)]
    - name: 199 requests beside others, and slower ones
      steps:
        - {stop: true}
        - {request: /$pwd_reset.do, by: guest, times: 199}
        - {request: /$pwd_reset.do}
        - {request: /login.do, by: guest}
        - {request: /$pwd_reset.do, by: guest, row: {remote_ip: 203.0.113.8}, times: 200, apart: 7m15s}
      reports: []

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
  triage:
    - Run lc_adapter timeline --address ADDRESS. A monitor's answers are all of one size, and a scraper's vary.
    - Ask the portal's owner whether the client is theirs, and which search sources guests may use.
    - If it is a stranger's, block the address, and require a login for each source that holds anything private.
  false_positives: An availability monitor.
  attack: [collection, t1119, t1213]
  references: [city forum]
  tests:
    - name: a guest's script searches
      steps:
        - request: '/api/now/sp/search?sysparm_cancelable=true'
          by: guest
          row: {user_agent: Go-http-client/2.0}
          times: 2
        - {request: /api/now/v1/sp/Search, by: guest, row: {user_agent: bot (like Mozilla/5.0), remote_ip: 192.0.2.1}}
      reports:
        - guest at 203.0.113.7 searched the portal with Go-http-client/2.0
        - guest at 192.0.2.1 searched the portal with bot (like Mozilla/5.0)
    - name: a browser, a user's script, or another page
      steps:
        - {request: /api/now/sp/search, by: guest}
        - {request: /api/now/sp/search, row: {user_agent: Go-http-client/2.0}}
        - {request: /api/now/sp/page, by: guest, row: {user_agent: Go-http-client/2.0}}
      reports: []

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
  triage:
    - Run lc_adapter timeline --address ADDRESS for how long it has searched, and how much it has taken.
    - Search the portal yourself without signing in, and ask its owner whether all that you find is meant to be public.
    - If not, require a login for those search sources, block the address, and treat what they hold as disclosed.
  false_positives: A public portal with long articles.
  unconfirmed: what size is usual.
  attack: [collection, t1119, t1213]
  references: [city forum]
  tests:
    - name: 10 results of 100 kB or more in just under 10 minutes
      steps:
        - {stop: true}
        - {request: /api/now/sp/search, by: guest, row: &a_large_result {output_length: '100000'}, times: 9, apart: 66s}
        - {request: /api/now/sp/search, by: guest, row: {output_length: '2000000'}}
      reports: [guest at 203.0.113.7 took 10 large results from portal search]
    - name: nine beside a small one, a user's and a page, and slower ones
      steps:
        - {stop: true}
        - {request: /api/now/sp/search, by: guest, row: *a_large_result, times: 9}
        - {request: /api/now/sp/search, by: guest, row: {output_length: '99999'}}
        - {request: /api/now/sp/search, row: *a_large_result}
        - {request: /api/now/sp/page, by: guest, row: *a_large_result}
        - request: /api/now/sp/search
          by: guest
          row: {output_length: '100000', remote_ip: 203.0.113.8}
          times: 10
          apart: 67s
      reports: []

- id: known-attacker-address
  summary: >-
    A request comes from an address named in a published campaign; once in 24 hours for each account and address.
  priority: 6
  title: '{actor} at {address}, an address from a published campaign, made a request'
  feeds: [transactions]
  when: {address: ['51.159.98.241', '158.220.87.79']}
  limit: *one_for_each_prober
  triage:
    - Run lc_adapter timeline --address ADDRESS, and compare its requests with the campaigns in this rule's references.
    - If the actor is not guest, ask the user whether the address is theirs, and lock the account until they answer.
    - Block the address. If it got large answers or changed anything, run lc_adapter assess for what is open.
  false_positives: The address has a new owner.
  attack: [reconnaissance, t1595]
  references: [related lists, city forum]
  tests:
    - name: each address, once for each account
      steps:
        - {request: /login.do, by: guest, row: {remote_ip: 51.159.98.241}, times: 2}
        - {request: /login.do, by: guest, row: {remote_ip: 158.220.87.79}}
        - {request: /navpage.do, row: {remote_ip: 158.220.87.79}}
      reports:
        - 'guest at 51.159.98.241, an address from a published campaign, made a request'
        - 'guest at 158.220.87.79, *'
        - 'dana at 158.220.87.79, *'
    - name: their neighbours
      steps:
        - {request: /login.do, by: guest, row: {remote_ip: 51.159.98.24}}
        - {request: /login.do, by: guest, row: {remote_ip: 158.220.87.80}}
      reports: []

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
  triage:
    - Run lc_adapter timeline --address ADDRESS. A scanner tries once or twice, and goes on only if it has worked.
    - Ask the platform's owner whether the instance has the patch for CVE-2024-4879.
    - If it lacks it, treat the instance as breached, call ServiceNow's support, and run lc_adapter assess.
  false_positives: 'Scanners try this on patched instances too: the request does not show success.'
  attack: [initial_access, t1190]
  references: [jelly]
  tests:
    - name: markup in the page's title, however it is escaped
      steps:
        - {request: '/login.do?jvar_page_title=<style>', by: guest, times: 2}
        - {request: '/login.do?jvar_page_title=Hello%3cstyle%3e', by: abel}
        - {request: '/login.do?jvar%5Fpage_title=%253Cstyle%253E', by: beth}
        - {request: '/login.do?jvar_page_title=${gs.getUserName()}', by: chen}
        - {request: '/login.do?jvar_page_title=%24%7Bgs.getUserName()%7D', by: devi}
      reports: [guest at 203.0.113.7 tried Jelly injection (CVE-2024-4879), abel at *, beth at *, chen at *, devi at *]
    - name: a Jelly tag in any other parameter
      steps:
        - {request: '/login.do?title=<j:jelly>', by: abel}
        - {request: '/login.do?a=1&title=%3C+G2%3Aevaluate%3E', by: beth}
        - {request: '/login.do?title=%25253Cg%25253Aevaluate%25253E', by: chen}
        - {request: '/login.do?script=<j2:if>', by: guest}
      reports: [abel at *, beth at *, chen at *, guest at *]
    - name: a plain title, other markup, and a developer's own Jelly
      steps:
        - {request: '/login.do?jvar_page_title=Costs+in+$&note=<b>', by: guest}
        - {request: '/login.do?note=<svg:path>', by: guest}
        - {request: '/sys_ui_page.do?sys_ui_page.html=<j:jelly>'}
        - {request: '/sys.scripts.do?script=<g:evaluate>'}
      reports: []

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
  triage:
    - Run lc_adapter timeline --address ADDRESS, and look for new accounts, grants and scripts in the minutes after.
    - Ask the platform's owner whether the instance has the patch for CVE-2026-6875.
    - If it lacks it, or anything was changed, call ServiceNow's support, block the address, and run lc_adapter assess.
  false_positives: 'Scanners try this on patched instances too: the request does not show success.'
  attack: [initial_access, t1190]
  references: [sandbox]
  tests:
    - name: a script in a parameter that takes none, however it is disguised
      steps:
        - {request: '/page.do?name=javascript:gs.now()', by: abel, times: 2}
        - {request: '/page.do?a=1&sysparm_name=JavaScript%253Ags.now()', by: beth}
        - {request: '/logout_redirect.do?sysparm_url=//j%5Cava%09script+:alert(1)', by: chen}
        - {request: '/page.do?sysparm_query=javascript:gs.now()', by: guest}
      reports:
        - abel at 203.0.113.7 tried to escape the script sandbox through name (as in CVE-2026-6875)
        - beth at * through sysparm_name *
        - chen at * through sysparm_url *
        - guest at * through sysparm_query *
    - name: any prefix in sysparm_assessable_type
      steps:
        - {request: '/assessment_thanks.do?sysparm_assessable_type=js:1', by: guest}
        - {request: '/assessment_thanks.do?sysparm_assessable_type=js%3a1', by: abel}
        - {request: '/assessment_thanks.do?sysparm_assessable_type=js%253A1', by: beth}
      reports: [guest at 203.0.113.7 tried to escape the script sandbox (as in CVE-2026-6875), abel at *, beth at *]
    - name: the parameters in which a user's lists and forms send scripts, and honest values
      steps:
        - {request: '/incident_list.do?sysparm_query=javascript:a()&sysparm_ref_qual=javascript:a()'}
        - {request: '/incident_list.do?sysparm_filter=javascript:a()&sysparm_default=javascript:a()'}
        - {request: '/incident_list.do?sysparm_value=javascript:a()&sysparm_condition=javascript:a()'}
        - {request: '/incident_list.do?sysparm_collection=javascript:a()&script=javascript:a()'}
        - {request: '/incident.do?sysparm_goto_url=javascript:a()&sysparm_referring_url=javascript:a()'}
        - {request: '/incident.do?sysparm_record_list=javascript:a()&sysparm_stack=javascript:a()'}
        - {request: '/incident.do?sysparm_ck=javascript:a()&incident.description=javascript:a()'}
        - {request: '/page.do?text=learn+javascript:+a+guide', by: guest}
        - {request: '/assessment_thanks.do?sysparm_assessable_type=incident&at=12:30', by: guest}
      reports: []

- id: sessions-read
  summary: A request to a processor names the tables of sessions or tokens.
  priority: 8
  title: '{actor} at {address} asked a chart for sessions or tokens (CVE-2022-43684)'
  feeds: [transactions]
  when: {_request.reads_sessions: true}
  limit: *one_for_each_prober
  triage:
    - Ask the user whether they were building a report on sessions. One who is no administrator has no reason to.
    - Look for sessions of administrators that have moved to this address since, with lc_adapter timeline --address.
    - If it was no report, lock the account, end all sessions, and ask whether the instance has the patch for this CVE.
  false_positives: An administrator who charts sessions.
  attack: [credential_access, t1539]
  references: [chart sessions]
  tests:
    - name: a chart of sessions, or of tokens
      steps:
        - {request: '/xmlhttp.do?sysparm_processor=ChartDataProcessor&table=sys_user_session', by: abel, times: 2}
        - {request: '/xmlhttp.do?table=sys%5Fuser%5Ftoken&sysparm_processor=ChartDataProcessor', by: beth}
        - {request: '/xmlhttp.do?sysparm_processor=ChartData%50rocessor&table=sys_user_session', by: guest}
      reports: [abel at 203.0.113.7 asked a chart for sessions or tokens (CVE-2022-43684), beth at *, guest at *]
    - name: a chart of users, and a list of sessions
      steps:
        - {request: '/xmlhttp.do?sysparm_processor=ChartDataProcessor&table=sys_user'}
        - {request: '/nav_to.do?uri=sys_user_session_list.do'}
      reports: []

- id: guest-related-list-edit
  summary: A guest calls /api/now/related_list_edit/.
  priority: 8
  title: guest at {address} called related_list_edit without signing in (KB3067321)
  feeds: [transactions]
  when:
    - actor: guest
    - url|matches|anycase: '^/api/now/(v[0-9]+/)?related_list_edit/'
  limit: *one_for_each_prober
  triage:
    - Run lc_adapter timeline --address ADDRESS. If a user was working there just before, their session had expired.
    - Otherwise look for roles and other rows that guest has added, and ask the platform's owner about KB3067321.
    - If any were added, have them removed, call ServiceNow's support, and run lc_adapter assess.
  false_positives: A user whose session has just expired.
  attack: [initial_access, t1190]
  references: [related lists]
  tests:
    - name: a guest calls it, plainly or in disguise
      steps:
        - {request: /api/now/related_list_edit/create, by: guest, times: 2}
        - {request: /api/now/v1/Related%5FList_edit/create, by: guest, row: {remote_ip: 192.0.2.1}}
      reports:
        - guest at 203.0.113.7 called related_list_edit without signing in (KB3067321)
        - guest at 192.0.2.1 called *
    - name: a user calls it, and a guest something else
      steps:
        - {request: /api/now/related_list_edit/create}
        - {request: /api/now/related_list/incident, by: guest}
      reports: []

- id: guest-virtual-agent-call
  summary: A guest calls the Virtual Agent API.
  priority: 6
  title: guest at {address} called the Virtual Agent API (CVE-2025-12420)
  feeds: [transactions]
  when:
    - actor: guest
    - url|matches|anycase: '^/api/sn_va_as_service/(v[0-9]+/)?bot/integration'
  limit: *one_for_each_prober
  triage:
    - Ask the Virtual Agent's owner whether the address is that of your chat bot.
    - Look in sn_aia_execution_plan for agents that ran just after the call, and for new accounts and grants.
    - If it is a stranger's, change the provider's token, undo what the agents did, and have the API's app upgraded.
  false_positives: 'Your own chat bot, if it sends only a token: exclude its addresses.'
  unconfirmed: that the call is logged as guest.
  attack: [initial_access, t1190]
  references: [bodysnatcher]
  tests:
    - name: a guest calls it, with or without a version
      steps:
        - {request: /api/sn_va_as_service/bot/integration, by: guest, times: 2}
        - {request: /api/sn_va_as_service/v1/Bot/integration, by: guest, row: {remote_ip: 192.0.2.1}}
      reports: [guest at 203.0.113.7 called the Virtual Agent API (CVE-2025-12420), guest at 192.0.2.1 called *]
    - name: an integration calls it, and a guest something else
      steps:
        - {request: /api/sn_va_as_service/bot/integration, by: mid.eu}
        - {request: /api/sn_va_as_service/bot/status, by: guest}
      reports: []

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
  triage:
    - Read sysparm_query in the account's requests. It keeps the columns, so see whether one secret column recurs.
    - Ask the user, or the integration's owner, what the lookups are for.
    - If they have no reason, lock the account, treat that column as disclosed, and give it a query_range ACL.
  false_positives: An integration that looks records up by prefix.
  unconfirmed: the trace; where table is empty, all tables count together.
  attack: [collection, t1213]
  references: [count inference]
  tests:
    - name: 50 filters of any kind in just under 5 minutes
      steps:
        - {stop: true}
        - request: '/api/now/table/sys_user?sysparm_query=u_pinSTARTSWITH$n'
          row: &on_users {table: sys_user}
          times: 42
          apart: 7s
        - {request: '/api/now/table/sys_user?sysparm_query=u_pinENDSWITH1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin>1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin<1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin%3E1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin%3e1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin%3C1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin%3c1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pinBETWEEN1@2', row: *on_users}
      reports: [dana at 203.0.113.7 ran 50 range filters on sys_user in 5 minutes (CVE-2025-3648)]
    - name: 49 beside polling, paging, an exact filter and another table, and slower ones
      steps:
        - {stop: true}
        - {request: '/sys_user_list.do?sysparm_query=u_pinSTARTSWITH$n', row: *on_users, times: 49}
        - {request: '/api/now/table/sys_user?sysparm_query=sys_updated_on>1999-01-01', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin>1&sysparm_first_row=21', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin=1', row: *on_users}
        - {request: '/sys_user_list.do?STARTSWITH', row: *on_users}
        - {request: '/incident_list.do?sysparm_query=numberSTARTSWITH1', row: {table: incident}}
        - request: '/sys_user_list.do?sysparm_query=u_pinSTARTSWITH$n'
          by: sam
          row: *on_users
          times: 50
          apart: 6200ms
      reports: []

- id: count-inference-slow
  summary: One user filters one table's list by prefix 300 times in 4 hours.
  priority: 5
  title: '{actor} at {address} ran 300 range filters[ on {table}] in 4 hours (CVE-2025-3648)'
  feeds: [transactions]
  when:
    - url|contains: _list.do
    - url|contains: STARTSWITH
  limit: {count: 300, period: 4h, per: [actor, table]}
  triage:
    - Run lc_adapter timeline --user NAME. A person's filters come unevenly and between other work, unlike a script's.
    - See which column sysparm_query names, and ask the user's manager whether the job needs such lookups.
    - If not, lock the account, treat that column as disclosed, and give it a query_range ACL.
  false_positives: Someone who looks records up all day.
  attack: [collection, t1213]
  references: [vendor]
  tests:
    - name: 300 filters in just under 4 hours
      steps:
        - {stop: true}
        - {request: '/sys_user_list.do?sysparm_query=u_pinSTARTSWITH$n', row: *on_users, times: 300, apart: 48s}
      reports: [dana at 203.0.113.7 ran 300 range filters on sys_user in 4 hours (CVE-2025-3648)]
    - name: 299 beside the API, an exact filter and another table, and slower ones
      steps:
        - {stop: true}
        - {request: '/sys_user_list.do?sysparm_query=u_pinSTARTSWITH$n', row: *on_users, times: 299}
        - {request: '/api/now/table/sys_user?sysparm_query=u_pinSTARTSWITH1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin=1', row: *on_users}
        - {request: '/incident_list.do?sysparm_query=numberSTARTSWITH1', row: {table: incident}}
        - request: '/sys_user_list.do?sysparm_query=u_pinSTARTSWITH$n'
          by: sam
          row: *on_users
          times: 300
          apart: 49s
      reports: []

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
  triage:
    - Run lc_adapter timeline --user NAME for the client, and see which column sysparm_query names.
    - Ask the user, or whoever runs browser tests, whether this was a test.
    - If not, lock the account, treat that column as disclosed, and give it a query_range ACL.
  false_positives: A browser test suite.
  unconfirmed: the trace.
  attack: [collection, t1213]
  references: [count inference]
  tests:
    - name: 120 filters in just under 5 minutes
      steps:
        - {stop: true}
        - {request: '/sys_user_list.do?sysparm_query=u_pinLIKE$n', row: *on_users, times: 120, apart: 2500ms}
      reports: [dana at 203.0.113.7 ran 120 text filters on sys_user in 5 minutes (CVE-2025-3648)]
    - name: as many with the operator's other name
      steps:
        - {stop: true}
        - {request: '/sys_user_list.do?sysparm_query=u_pinCONTAINS$n', row: *on_users, times: 120}
      reports: [dana at 203.0.113.7 ran 120 text filters on sys_user in 5 minutes (CVE-2025-3648)]
    - name: 119 beside the API, an exact filter and another table, and slower ones
      steps:
        - {stop: true}
        - {request: '/sys_user_list.do?sysparm_query=u_pinLIKE$n', row: *on_users, times: 119}
        - {request: '/api/now/table/sys_user?sysparm_query=u_pinLIKE1', row: *on_users}
        - {request: '/sys_user_list.do?sysparm_query=u_pin=1', row: *on_users}
        - {request: '/sys_user_list.do?LIKE', row: *on_users}
        - {request: '/incident_list.do?sysparm_query=numberLIKE1', row: {table: incident}}
        - {request: '/sys_user_list.do?sysparm_query=u_pinLIKE$n', by: sam, row: *on_users, times: 120, apart: 2600ms}
      reports: []
