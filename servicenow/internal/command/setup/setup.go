// Package setup takes a plan, and gives the page for the instance's administrator. It makes no request.
package setup

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// shapesPage matches the keys whose text decides what the page says.
var shapesPage = regexp.MustCompile(`^(auth|preset|schedule|feeds\[\d+]\.(name|table|query|extra_query|fields|timestamp_field|id_field|sort_by|schedule|display_value))$`)

// CheckReferences refuses those without whose values the page would be wrong.
func CheckReferences(a *plan.Plan) error {
	var problems problem.List
	for _, key := range a.References() {
		if shapesPage.MatchString(key) {
			problems.Addf(key, "is a reference, and setup resolves none: give its value after the file, as %s=VALUE", key)
		}
	}
	return problems.Err()
}

// Page quotes no secret, and no value from a query.
func Page(a *plan.Plan, toAssess map[string][]string) report.Document {
	p := &setupPage{Plan: a, needs: accessOf(a), load: a.Load()}
	p.page.Title = "Preparing ServiceNow for lc_adapter"
	if a.Root != nil {
		p.page.Title = "Preparing " + a.Root.String() + " for lc_adapter"
	}
	p.paragraph("lc_adapter sends ServiceNow records to a security team's LimaCharlie organization. It only reads, through the Table API, "+
		"and nothing is installed on the instance. While nothing happens, it makes about %s requests an hour.", roundUp(p.load.IdlePolls+p.load.Background()))
	p.writeAccount()
	p.writeRoles()
	p.writeTables()
	p.writeProperties()
	p.writeIndexes()
	p.writeLoad()
	p.writeAssessment(toAssess)
	p.heading("When it is done")
	p.paragraph(`Hand the credentials to the adapter's operator, whose "lc_adapter check" tries each table and names what is still missing.`)
	return p.page
}

// writeAssessment takes the columns that assess reads, by table.
func (p *setupPage) writeAssessment(needs map[string][]string) {
	table := report.Table{Columns: []report.Column{{Title: "Table"}, {Title: "Columns"}}}
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		table.Rows = append(table.Rows, []string{name, strings.Join(needs[name], ", ")})
	}
	p.page.Section("For an assessment", report.Textf(`"lc_adapter assess" reads these once, and ships nothing. It can have an account of its own. `+
		"What it may not read, it reports as unknown."), table)
}

type setupPage struct {
	*plan.Plan
	needs access
	load  plan.Load
	page  report.Document
}

func (p *setupPage) heading(title string)                 { p.page.Add(report.Heading(title)) }
func (p *setupPage) paragraph(format string, args ...any) { p.page.Add(report.Textf(format, args...)) }
func (p *setupPage) list(items ...string) {
	p.page.Add(report.List(slices.DeleteFunc(items, func(item string) bool { return item == "" })))
}

func (p *setupPage) hasFeed(matches func(*plan.Feed) bool) bool {
	return slices.ContainsFunc(p.Feeds, matches)
}

var signInSteps = map[string][]string{
	tableapi.AuthBasic: {
		`It signs in with Basic auth. Tick "Web service access only", or grant it snc_basic_auth_api_access: ` +
			"an instance that restricts Basic auth otherwise refuses the right password. Leave the restriction on.",
	},
	tableapi.AuthPassword: {
		"It signs in with OAuth's password grant, so create an OAuth client for it. " +
			`Whether a "Web service access only" account may use this grant is unconfirmed.`,
		"If glide.oauth.inbound.ropc.grant_type.disabled is true, leave it so, and ask the operator for auth=oauth_client_credentials.",
	},
	tableapi.AuthClientCredentials: {
		`It signs in with OAuth's client credentials grant. Create an OAuth client, with this account as its "OAuth Application User".`,
	},
	tableapi.AuthAPIKey: {
		"It signs in with an API key, in the header x-sn-apikey. That needs the plugin com.glide.tokenbased_auth, a key for this account, " +
			"an authentication profile and an access policy. A policy can shut out other ways of signing in, so allow for the Table API's other users.",
	},
	tableapi.AuthNone: {
		"It sends no password: a client certificate or a gateway signs it in. A certificate needs the plugin com.glide.auth.mutual, and must be mapped to this account.",
	},
}

func (p *setupPage) signInSteps() []string {
	if p.OAuthTokenURL != "" {
		return []string{"It signs in with the tokens of another provider. Register that as an external OIDC provider, and map the tokens' user claim to this account."}
	}
	return signInSteps[p.Auth]
}

func (p *setupPage) writeAccount() {
	p.heading("The account")
	create := "Create a user for the adapter alone, such as lc.collector."
	if p.Username != "" && !config.IsReference(p.Username) {
		create = fmt.Sprintf("Create the user %q, for the adapter alone.", p.Username)
	}
	p.list(slices.Concat(
		[]string{create, `Set its time zone to UTC, and clear "Password needs reset".`},
		p.signInSteps(),
		[]string{"If IP rules, API access policies, OAuth scopes or a machine identity access control apply to it, admit the adapter's host, the Table API (/api/now/v2/table) and the tables below."},
		[]string{"If a gateway stands in between, let it pass the headers X-Total-Count and Link. Without them the adapter also needs the Aggregate API (/api/now/stats)."},
	)...)
}

func (p *setupPage) writeRoles() {
	p.heading("Its roles")
	roles := []string{
		"A new role of its own, such as u_lc_reader, with read access to the tables below.",
		"snc_read_only, which forbids it every write.",
	}
	for _, name := range slices.Sorted(maps.Keys(p.needs)) {
		if role := catalog.ReadRole(name); role != "" {
			roles = append(roles, fmt.Sprintf("%s, for %s, if your release has that role.", role, name))
		}
	}
	if p.hasFeed(func(f *plan.Feed) bool { return f.AllDomains }) {
		roles = append(roles, "query_no_domain_table_api, to read the rows of all domains.")
	}
	p.list(append(roles, "snc_platform_rest_api_access, only if the Table API's own ACL is active.")...)
	p.paragraph("It needs no role that can write, such as admin, security_admin or audit_admin. Take care with ACLs, and try them on a sub-production instance first:")
	p.list(
		"Both the table's ACL and each column's must let the role read. A row or column that they hide is left out without an error.",
		"Where a read ACL of that name exists, add one beside it for the role. Where none does, a new one takes the place of the more general rule for everyone, "+
			"so repeat that rule beside it.",
		"query_range and query_match are ACL operations, not roles. On Xanadu to Zurich, a table that has no query_range ACL can drop a reader's ranges in silence. "+
			"If \"lc_adapter check\" reports that, create one, as ServiceNow's support advises: on the table and on table.*, "+
			"with the role public and the security attribute UserIsAuthenticatedAndHasRightsToRead. That follows read access, so it opens no row. "+
			"Do not give it the adapter's role alone, which would take filtering from everyone else.",
		"Where a table's query_range ACL names the role public and the table also has an ACL for the operation conditional_table_query_range, "+
			"the real roles are in that one. Add the role there: editing a read ACL does not update it. Where a query ACL lists other roles, add the role to it.",
	)
}

func (p *setupPage) writeTables() {
	p.heading("Tables and columns")
	p.paragraph(`Each table must allow access by web services. "By range" needs the operation query_range, which covers sorting too, and "by value" needs query_match. ` +
		"A column that is only queried needs read access too, though its values never leave the instance.")
	if p.Preset != "" {
		p.paragraph("Tables and columns vary by release and plugin. Pass over those that this instance lacks.")
	}
	for _, name := range slices.Sorted(maps.Keys(p.needs)) {
		need := p.needs[name]
		users := need.feeds
		if need.isLookedUp {
			users = append(users, "lookups")
		}
		heading := report.Paragraph{Lead: name}
		if len(users) > 0 {
			heading.Text = ", for " + strings.Join(users, ", ")
		}
		p.page.Add(heading)
		read := need.read
		if need.readsAll {
			read = []string{"all columns"}
		}
		matched := slices.DeleteFunc(need.matched, func(column string) bool { return slices.Contains(need.ranged, column) })
		p.list(columns("reached through", need.references), columns("read", read), columns("by range", need.ranged), columns("by value", matched))
	}
	for _, f := range p.Feeds {
		if f.DisplayValues {
			p.paragraph("The feed %s asks for display values, so it also reads the display column of each table that its references lead to.", f.Name)
		}
		if len(f.Filter.Opaque()) > 0 {
			p.paragraph("The query of the feed %s has a related list, a tag or a text search, which may reach further tables.", f.Name)
		}
	}
	p.paragraph("Optional: with %s of sys_table_rotation, and %s of sys_auto_flush, rows that your own settings remove are not reported as vanished.",
		strings.Join(proof.SettingsColumns["sys_table_rotation"], ", "), strings.Join(proof.SettingsColumns["sys_auto_flush"], ", "))
	if p.needs["sys_properties"] == nil {
		p.paragraph("Optional: with name and value of sys_properties, \"lc_adapter check\" can confirm the audit settings. " +
			"Other properties hold secrets, so this may well be left out.")
	} else {
		p.paragraph("Some rows of sys_properties hold secrets. The operator's \"lc_adapter config\" prints the feed's query, to which the ACL's condition can be narrowed.")
	}
}

// columns returns an item of a list, or "" if there are none.
func columns(use string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return use + ": " + strings.Join(names, ", ")
}

func (p *setupPage) writeProperties() {
	p.heading("Properties to turn on")
	var settings []string
	if p.Auth == tableapi.AuthClientCredentials && p.OAuthTokenURL == "" {
		settings = append(settings, "glide.oauth.inbound.client.credential.grant_type.enabled = true, without which the adapter cannot sign in.")
	}
	for _, setting := range catalog.AuditSettings {
		if p.hasFeed(func(f *plan.Feed) bool { return slices.Contains(setting.Tables, f.Table) }) {
			settings = append(settings, setting.Property+setting.Advice)
		}
	}
	if len(settings) == 0 {
		p.paragraph("These feeds need none.")
		return
	}
	p.list(settings...)
}

func (p *setupPage) writeIndexes() {
	p.heading("Indexes to confirm")
	var logs, others []string
	for _, f := range p.Feeds {
		column := cmp.Or(f.Kind.Traits(f).ChangeColumn, f.SortBy)
		switch {
		case column == "":
		case catalog.IsLog(f.Table) || f.Table == "ecc_queue":
			addOnce(&logs, f.Table+"."+column)
		default:
			addOnce(&others, f.Table+"."+column)
		}
	}
	if len(logs)+len(others) == 0 {
		p.paragraph("None: these feeds read their tables in order of id.")
		return
	}
	p.paragraph("Each poll queries or sorts by one of these columns. Without an index that starts with it, the poll reads the whole table. " +
		"No stock index is certain, so look under Database Indexes. Building one on a large table is heavy work: plan it, or ask ServiceNow's support.")
	p.list(columns("before the first run, as these tables grow large", logs), columns("where the table is large, or \"lc_adapter check\" finds it slow", others))
}

func (p *setupPage) writeLoad() {
	p.heading("Expected requests an hour")
	l := p.load
	table := report.Table{Columns: []report.Column{{}, {Title: "Idle", IsNumber: true}, {Title: "Every feed busy", IsNumber: true}}}
	figures := func(what string, idle, busy float64) {
		if busy > 0 {
			table.Rows = append(table.Rows, []string{what, roundUp(idle), roundUp(busy)})
		}
	}
	figures("Polls", l.IdlePolls, l.BusyPolls)
	figures("Rechecks of past rows", l.Rechecks, l.Rechecks)
	figures("Full comparisons of watched tables", l.Comparisons, l.Comparisons)
	figures("Proofs of the time zone", l.ZoneProofs, l.ZoneProofs)
	figures("Total", l.IdlePolls+l.Background(), l.BusyPolls+l.Background())
	p.page.Add(table)

	notes := []string{
		"These are averages, computed from the schedules. A busy feed finds new rows at every poll.",
		"Each further page adds a request: in a backlog, at the first start, and when a table is read whole.",
	}
	if l.Comparisons > 0 {
		var intervals []string
		for _, f := range p.Feeds {
			if f.Settings.CompareInterval > 0 {
				addOnce(&intervals, when.Short(f.Settings.CompareInterval))
			}
		}
		notes = append(notes, fmt.Sprintf("A comparison reads a watched table whole, every %s. The figure is for one page of each: add a request for each further %s rows, "+
			"or as few as a feed's page_size. lc_adapter volume counts the rows, and gives the values that comparisons read in a day.", strings.Join(intervals, " or "), report.Number(int64(p.PageSize))))
	}
	if p.hasFeed(func(f *plan.Feed) bool { return f.HasContext }) {
		notes = append(notes, "Lookups for _context add a few requests when a new name or login appears.")
	}
	if l.Rechecks > 0 {
		notes = append(notes, "Rechecks count the rows of past days. They run only if the adapter keeps a state file.")
	}
	if p.HasEnd() {
		notes = append(notes, "This config catches up and exits, so the figures hold only while it runs.")
	}
	p.list(append(notes, p.describeLimits(), "It obeys a rate-limit rule's Retry-After. A rule that allows less than the busy figure can delay records.")...)
}

func (p *setupPage) describeLimits() string {
	var caps []string
	if p.Limits().RequestsPerHour > 0 {
		caps = append(caps, fmt.Sprintf("%d requests an hour", p.Limits().RequestsPerHour))
	}
	if p.Limits().LoadPercent > 0 {
		caps = append(caps, fmt.Sprintf("%g%% of one API thread", p.Limits().LoadPercent))
	}
	if len(caps) == 0 {
		return "No cap is set. For a hard one, ask the operator to set max_requests_per_hour or max_load_percent."
	}
	return "Whatever the figures above, the running adapter is capped at " + strings.Join(caps, " and ") + ". When it reaches a cap, records arrive later."
}

// roundUp forgives the error of adding up fractions.
func roundUp(requests float64) string { return fmt.Sprintf("%.0f", max(1, math.Ceil(requests-0.01))) }
