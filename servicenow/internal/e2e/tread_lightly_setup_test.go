package e2e

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/setup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// setupPage returns the page with its wrapped lines joined.
func setupPage(t testing.TB, c Config) string {
	t.Helper()
	p, err := plan.Compile(settings.Convert[settings.Config](c), plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	page := setup.Page(p, setup.Options{IsVerbose: true})
	var text strings.Builder
	expect.NoError(t, report.WriteMarkdown(&text, page))
	return regexp.MustCompile(`([^\n])\n(   ?)?([^-|\n])`).ReplaceAllString(text.String(), "$1 $3")
}

// listedFor returns the columns that the page lists for a table, under any of some labels.
func listedFor(page, name string, labels ...string) (columns []string) {
	_, section, _ := strings.Cut(page, "\n**"+name+"**")
	section, _, _ = strings.Cut(section, "\n\n**")
	for line := range strings.SplitSeq(section, "\n") {
		label, list, _ := strings.Cut(strings.TrimPrefix(line, "- "), ": ")
		if slices.Contains(labels, label) {
			columns = append(columns, strings.Split(list, ", ")...)
		}
	}
	return columns
}

var firstWantedValue = regexp.MustCompile(`(?:^|\^)([a-z0-9_]+)(?:=|IN|STARTSWITH)([^,^]+)`)

var queriedColumn = regexp.MustCompile(`(?:^|\^)(?:NQ|OR)?([a-z0-9_.]+)`)

func columnsIn(query string) (columns []string) {
	for _, match := range queriedColumn.FindAllStringSubmatch(query, -1) {
		columns = append(columns, match[1])
	}
	return columns
}

// rowOf returns a row that one of the presets' feeds selects, with each column that the feed names.
func rowOf(f Feed) sim.Row {
	row := sim.Row{"sys_created_by": "admin", "sys_updated_by": "admin"}
	for _, column := range append(strings.FieldsFunc(f.Fields, func(r rune) bool { return r == ',' }), columnsIn(f.Query)...) {
		if !slices.Contains([]string{"sys_id", "sys_created_on", "sys_updated_on"}, column) {
			row[column] = "1"
		}
	}
	if f.Watch || f.TimestampField == "sys_updated_on" {
		row["sys_mod_count"] = "0"
	}
	firstBranch, _, _ := strings.Cut(f.Query, "^NQ")
	for _, wanted := range firstWantedValue.FindAllStringSubmatch(firstBranch, -1) {
		row[wanted[1]] = wanted[2]
	}
	return row
}

// stockFeeds gives each feed of the config a row of each age.
func stockFeeds(w *world, ages ...time.Duration) {
	for _, f := range w.feeds() {
		for _, age := range ages {
			w.now.Insert(f.Table, w.now.Now().Add(-age), rowOf(f))
		}
	}
}

func TestSetupPredictsTheRequestsOfTheRunningAdapter(t *testing.T) {
	t.Parallel()
	total := regexp.MustCompile(`\| Total +\| +(\d+) \| +(\d+) \|`)
	for name, change := range map[string]func(*Config){
		"security":      func(c *Config) { c.Preset = "security" },
		"security_full": func(c *Config) { c.Preset = "security_full" },
		"own feeds": func(c *Config) {
			c.Feeds = []Feed{
				{Table: "sys_audit", Schedule: "*/2 * * * *", RecheckInterval: 10 * time.Minute},
				{Table: "sys_user", Watch: true, PollInterval: 2 * time.Minute, CompareInterval: 20 * time.Minute},
				{Table: "cmdb_ci", Snapshot: true, PollInterval: 5 * time.Minute},
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				change(&w.config)
				w.config.StateDir, w.config.Backfill, w.config.Heartbeat = w.TempDir(), 7*when.Day, new(time.Duration(0))
				stockFeeds(w, 8*when.Day, 2*when.Day, 3*time.Hour)
				promised := total.FindStringSubmatch(setupPage(w, w.config))
				compare := func(what, figure string, over time.Duration, tolerance float64) {
					want, _ := strconv.ParseFloat(figure, 64)
					got := float64(len(w.takeRequests())) / over.Hours()
					w.Logf("%s: the page says %.0f requests an hour, and the adapter made %.1f", what, want, got)
					if math.Abs(got-want) > tolerance*want {
						w.Fail()
					}
				}

				w.start()
				w.pass(20 * time.Minute)
				w.takeRequests()
				w.pass(2 * time.Hour)
				compare("idle", promised[1], 2*time.Hour, 0.03)

				for minute := range 30 {
					if minute == 10 {
						w.takeRequests()
					}
					stockFeeds(w, 0)
					w.pass(time.Minute)
				}
				compare("busy", promised[2], 20*time.Minute, 0.2)
			})
		})
	}
}

func TestSetupListsAllThatTheAdapterAsksFor(t *testing.T) {
	t.Parallel()
	equality := regexp.MustCompile(`[a-z0-9_.]+(=|!=|IN|ISEMPTY|ISNOTEMPTY)[^^]*`)
	sortKey := regexp.MustCompile(`\^?ORDERBY(?:DESC)?([a-z0-9_]+)`)
	for _, preset := range []string{"security", "security_full"} {
		inWorld(t, func(w *world) {
			w.config.Preset, w.config.StateDir, w.config.Backfill = preset, w.TempDir(), 4*time.Hour
			page := setupPage(w, w.config)
			expect.Equal(w, "requests of setup", w.now.Stats().Requests, 0)
			stockFeeds(w, 3*time.Hour)
			for _, changed := range []string{"sys_user", "sys_user_role", "sys_user_group"} { // These cause lookups.
				w.now.Insert("sys_audit", w.now.Now(), sim.Row{"tablename": changed, "fieldname": "name", "documentkey": strings.Repeat("a", 32), "user": "admin"})
			}
			w.start()
			w.pass(10 * time.Minute)
			stockFeeds(w, 0)
			w.pass(10 * time.Minute)

			unlisted, asked := map[string]bool{}, map[string]bool{}
			for _, r := range w.takeRequests() {
				asked[r.Table] = true
				need := func(columns []string, labels ...string) {
					listed := listedFor(page, r.Table, labels...)
					for _, path := range columns {
						column, _, _ := strings.Cut(path, ".")
						if !slices.Contains(listed, column) && !slices.Contains(listed, "all columns") {
							unlisted[r.Table+"."+column+" "+labels[0]] = true
						}
					}
				}
				text := r.Params.Get("sysparm_query")
				filter := sortKey.ReplaceAllString(text, "")
				need(strings.Split(r.Params.Get("sysparm_fields"), ","), "read")
				need(columnsIn(equality.ReplaceAllString(filter, "")), "by range")
				need(columnsIn(filter), "by value", "by range")
				for _, key := range sortKey.FindAllStringSubmatch(text, -1) {
					need(key[1:], "by range")
				}
			}
			expect.Equal(w, "what the page lacks", slices.Sorted(maps.Keys(unlisted)), nil)
			expect.Equal(w, "roles were looked up", asked["sys_user_role"], true)
			expect.Equal(w, "references of unknown target", strings.Count(page, "the table behind"), 0)
		})
	}
}

func TestSetupFollowsReferences(t *testing.T) {
	t.Parallel()
	page := setupPage(t, Config{Feeds: []Feed{{
		Table: "incident", Fields: "sys_id,sys_created_on,assigned_to.manager.email,u_site.city", Query: "assignment_group.nameLIKEhunter2^priority=1",
	}}})
	expect.Equal(t, "incident", listedFor(page, "incident", "read", "by value"), []string{"sys_id", "sys_created_on", "assigned_to", "u_site", "assignment_group", "priority"})
	expect.Equal(t, "sys_user", listedFor(page, "sys_user", "reached through", "read"), []string{"incident.assigned_to", "sys_user.manager", "manager", "email"})
	expect.Equal(t, "sys_user_group", listedFor(page, "sys_user_group", "by range"), []string{"name"})
	expect.Equal(t, "a custom reference", listedFor(page, "the table behind incident.u_site", "read"), []string{"city"})
	expect.Equal(t, "values of the query", strings.Count(page, "hunter2"), 0)
}

func TestSetupAsksOnlyForWhatTheConfigNeeds(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		config      Config
		want, never string
	}{
		{Config{}, `No cap.*snc_basic_auth_api_access.*track_impersonation.*sys_audit\.sys_created_on.*audit_viewer`, `audit_roles|OAuth client|query_no_domain|sys_user\*\*`},
		{Config{Instance: "acme", Username: "svc.lc", Password: "hunter2"}, `https://acme\.service-now\.com.*"svc\.lc"`, `hunter2`},
		{Config{Instance: "env://UNSET", Username: "env://UNSET", Password: "file:///absent"}, `Preparing ServiceNow.*such as lc\.collector`, `UNSET|absent|invalid`},
		{Config{ClientID: "id"}, `OAuth Application User.*client\.credential\.grant_type\.enabled = true`, `snc_basic_auth`},
		{Config{ClientID: "id", Username: "u"}, `password grant.*ropc.*leave it so`, `snc_basic_auth`},
		{Config{Auth: "oauth_jwt"}, `JWT bearer.*verifier map`, `snc_basic_auth`},
		{Config{Auth: "api_key"}, `tokenbased_auth`, `snc_basic_auth`},
		{Config{Auth: "none"}, `auth\.mutual`, `snc_basic_auth`},
		{Config{MaxRequestsPerHour: 500, MaxLoadPercent: 2.5}, `500 requests an hour and 2\.5% of one`, `No cap`},
		{Config{Feeds: []Feed{{Table: "incident", QueryNoDomain: true}}}, `query_no_domain_table_api.*need none`, `audit_viewer|Rechecks`},
		{Config{Preset: "security", Feeds: []Feed{{Name: "role_audit", Enabled: new(false)}}}, `sys_user_has_role`, `\*\*sys_audit_role|audit_roles =`},
	} {
		page := setupPage(t, tt.config)
		if !regexp.MustCompile("(?s)" + tt.want).MatchString(page) {
			t.Errorf("no match for %s in:\n%s", tt.want, page)
		}
		expect.Equal(t, "what is not needed", regexp.MustCompile(tt.never).FindString(page), "")
	}
}
