package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

func (b *bubble) forbid(tables ...string) {
	b.instance.Configure(func(o *instance.Options) {
		for _, table := range tables {
			o.Forbidden[table] = true
		}
	})
}

// passToRecentYear moves fake time on, as only the ids of recent years hold a time.
func (b *bubble) passToRecentYear() {
	time.Sleep(time.Until(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)))
}

// outcomeOf runs a command that may fail.
func (b *bubble) outcomeOf(args ...string) (stdout string, code int) {
	var text strings.Builder
	b.program.Stdout = &text
	code = b.program.main(b.t.Context(), args)
	return text.String(), code
}

// grant is what the script of setup lets the account do with one table.
type grant struct {
	readsAll     bool
	read, ranged []string
}

var grantInScript = regexp.MustCompile(`(?s)table: "(\w+)",(.*?)read: "(.*?)",\s*query_range: "(.*?)"`)

func (b *bubble) grantsOf(words []string, flags ...string) map[string]grant {
	grants := map[string]grant{}
	script := b.stdoutOf(slices.Concat([]string{"setup", "--script"}, flags, words)...)
	for _, match := range grantInScript.FindAllStringSubmatch(script, -1) {
		grants[match[1]] = grant{
			readsAll: strings.Contains(match[2], "readsAllColumns"),
			read:     strings.Fields(match[3]),
			ranged:   strings.Fields(match[4]),
		}
	}
	return grants
}

var (
	termOfQuery = regexp.MustCompile(`(?:^|\^)(?:NQ|ORDERBYDESC|ORDERBY|OR)?([a-z0-9_.]+)([^^]*)`)
	equality    = regexp.MustCompile(`^(=|!=|IN|ISEMPTY|ISNOTEMPTY)`)
)

// watchRequests returns a function that lists all that has been asked for beyond some grants.
func (b *bubble) watchRequests(grants map[string]grant) func() []string {
	var mu sync.Mutex
	beyond := map[string]bool{}
	judge := func(r instance.Request) instance.Fault {
		mu.Lock()
		defer mu.Unlock()
		g := grants[r.Table]
		need := func(granted []string, path, how string) {
			column, _, _ := strings.Cut(path, ".")
			isGranted := slices.Contains(granted, column) || (g.readsAll && how == "read")
			if column != "" && !isGranted {
				beyond[how+" "+r.Table+"."+column] = true
			}
		}
		for column := range strings.SplitSeq(r.Params.Get("sysparm_fields"), ",") {
			need(g.read, column, "read")
		}
		for _, term := range termOfQuery.FindAllStringSubmatch(r.Params.Get("sysparm_query"), -1) {
			need(g.read, term[1], "read")
			if !equality.MatchString(term[2]) {
				need(g.ranged, term[1], "range")
			}
		}
		return nil
	}
	b.instance.Configure(func(o *instance.Options) { o.Fault = judge })
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Sorted(maps.Keys(beyond))
	}
}

func TestTheScriptGrantsAllThatTheAdapterAsksForDuringEveryAttack(t *testing.T) {
	for _, preset := range []string{"security", "security_full"} {
		inBubble(t, func(t *testing.T, b *bubble) {
			beyond := b.watchRequests(b.grantsOf(b.words("preset=" + preset)))
			b.collectIntrusion(preset)
			expect.Equal(t, preset, beyond(), nil)
		})
	}
}

func TestWithAssessTheScriptGrantsAllThatTheCommandsAskFor(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.passToRecentYear()
		company := story.New(b.instance)
		company.AddHistory()
		company.WorkUntilNow()
		words := b.words("preset=security_full", "state_dir="+t.TempDir())
		beyond := b.watchRequests(b.grantsOf(words, "--assess"))
		for _, command := range [][]string{{"assess"}, {"volume"}, {"check", "--assumptions"}} {
			b.stdoutOf(append(command, words...)...)
			expect.Equal(t, command[0], beyond(), nil)
		}
	})
}

func (b *bubble) caseTitles() (titles []string) {
	titleByID := map[any]string{}
	for _, event := range b.cloud.Events() {
		if event.Type == "servicenow_adapter_case" {
			titleByID[event.Record["case"]], _ = event.Record["title"].(string)
		}
	}
	return slices.Sorted(maps.Values(titleByID))
}

func TestTheFirstTierAloneOpensOneCaseForAnIntrusionAndNoneForADay(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.passToRecentYear()
		company := story.New(b.instance)
		words := b.words("preset=security_full", "tier=1", "name=demo", "once=true", "backfill=9h", "state_dir="+t.TempDir())
		grants := b.grantsOf(words)
		expect.Equal(t, "tables", len(grants), 13)
		beyond := b.watchRequests(grants)

		company.WorkUntilNow()
		b.stdoutOf(words...)
		expect.Text(t, "the cases of a day", strings.Join(b.caseTitles(), "\n"), `^the adapter has started without saved state[^\n]*$`)
		for _, step := range story.Intrusion {
			b.pass(time.Minute)
			step.Play(company)
			b.pass(time.Minute)
			b.stdoutOf(words...)
		}
		expect.Equal(t, "the cases, with that of the first start", len(b.caseTitles()), 2)
		expect.Equal(t, "requests beyond the tier", beyond(), nil)
	})
}

// furnishHealthily gives each table that the script lists its columns and some rows, and turns auditing on.
func (b *bubble) furnishHealthily(words []string) {
	for table, g := range b.grantsOf(words, "--assess") {
		b.instance.CreateTable(table, g.read...)
	}
	b.stockTables(words, nil, nil)
	for name, value := range map[string]string{
		"glide.role_management.v2.audit_roles":       "true",
		"glide.audit.track_impersonation":            "true",
		"com.glide.security.protected_table.enabled": "true",
		"glide.sys.audit_inserts":                    "true",
		"glide.ui.audit_deleted_tables":              "sys_user_has_role,sys_security_acl,sys_properties",
	} {
		b.instance.Insert("sys_properties", b.instance.Now().Add(-time.Hour), instance.Row{"name": name, "value": value})
	}
}

// rowsOnScreen counts those that a text takes in a terminal of 120 columns.
func rowsOnScreen(text string) (rows int) {
	for line := range strings.Lines(text) {
		rows += 1 + (len(line)-2)/120
	}
	return rows
}

func TestAHealthyCheckAndVolumeFitOneScreen(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		words := b.words("preset=security_full", "state_dir="+t.TempDir())
		b.furnishHealthily(words)
		for command, maxRows := range map[string]int{"check": 20, "volume": 30} {
			out := b.stdoutOf(append([]string{command}, words...)...)
			if rowsOnScreen(out) > maxRows || regexp.MustCompile(` 0 rows|  0  |extra_query`).MatchString(out) {
				t.Errorf("%s takes %d rows, or has zeros or advice:\n%s", command, rowsOnScreen(out), out)
			}
		}
	})
}

func TestCheckFailsForEachRefusedLookupThatDecidesVerdicts(t *testing.T) {
	for table, want := range map[string]string{
		"sys_update_set":          `fail +lookups: sys_update_set cannot be read, so some releases cannot be recognised`,
		"sys_upgrade_history_log": `fail +lookups: sys_upgrade_history_log cannot be read`,
		"sys_rest_message":        `fail +lookups: sys_rest_message cannot be read, so a host`,
		"sys_audit_identity":      `warn +lookups: sys_audit_identity cannot be read, so _context`,
		"sys_auto_flush":          `unknown +lookups: sys_auto_flush cannot be read`,
		"oauth_credential":        `unknown +assess: .*cannot read oauth_credential`,
		"syslog_transaction":      `warn +no input: without syslog_transaction, .*servicenow-jelly-injection`,
	} {
		inBubble(t, func(t *testing.T, b *bubble) {
			words := b.words("preset=security_full", "state_dir="+t.TempDir())
			b.furnishHealthily(words)
			b.forbid(table)
			out, code := b.outcomeOf(append([]string{"check"}, words...)...)
			expect.Text(t, table, out, "(?m)^"+want)
			expect.Equal(t, table+" fails it", code == 1, want[0] == 'f' || table == "syslog_transaction")
		})
	}
}

func lastStatusOf(events []cloud.Event, feed string) (status map[string]any) {
	for _, event := range events {
		if event.Type == "servicenow_adapter_status" && event.Record["feed"] == feed {
			status = event.Record
		}
	}
	return status
}

func TestCheckAndTheStatusEventHaveTheSameCoverage(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		words := b.words("preset=security_full", "state_dir="+t.TempDir())
		b.furnishHealthily(words)
		b.forbid("ecc_queue")
		b.instance.Configure(func(o *instance.Options) { o.HiddenFields["sys_script.script"] = true })

		var lines []string
		for range 2 { // After a restart, the watch knows the column from its saved rows.
			b.outcomeOf(append(words, "once=true")...)
			status := lastStatusOf(b.cloud.Events(), "mid_commands")
			line, _ := status["coverage"].(string)
			lines = append(lines, line)
			expect.Text(t, "the error", fmt.Sprint(status["error"]), `^read ecc_queue: HTTP 403.{0,70}; lc_adapter check gives the fix$`)
			expect.Text(t, "the blind rules", fmt.Sprint(status["blind_rules"]), "servicenow-mid-")
		}
		expect.Text(t, "the line", lines[0], `^63 of 64 feeds read; .*; cannot read sys_script\.script; novelty needs \d more days`)
		expect.Equal(t, "after a restart", lines[1], lines[0])

		out, _ := b.outcomeOf(append([]string{"check"}, words...)...)
		expect.Text(t, "check", out, "(?m)^warn +coverage: "+regexp.QuoteMeta(lines[0])+"$")
		expect.Text(t, "the column", out, "(?m)^warn +feed business_rules: columns: the rows of sys_script come without script")
	})
}

func TestAHiddenColumnOfALogIsInBothCoverages(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		words := b.words("preset=security_full", "state_dir="+t.TempDir())
		b.furnishHealthily(words)
		b.instance.Insert("sysevent", b.instance.Now().Add(-time.Minute), instance.Row{"name": "login"})
		b.instance.Configure(func(o *instance.Options) {
			o.HiddenFields = map[string]bool{"sys_audit.newvalue": true, "sysevent.parm1": true, "sys_user_login_history.ip": true}
		})
		const want = "; cannot read sys_audit.newvalue, sysevent.parm1;" // The login history has ip_address too.
		expect.Text(t, "check", b.stdoutOf(append([]string{"check"}, words...)...), "(?ms)^warn +feed sys_audit: .*newvalue.*^warn +coverage: .*"+want)
		b.stdoutOf(append(words, "once=true")...)
		expect.Text(t, "the status", fmt.Sprint(lastStatusOf(b.cloud.Events(), "sys_audit")["coverage"]), want)

		verbose := b.stdoutOf(slices.Concat([]string{"check", "--verbose"}, words, []string{"tier=1"})...)
		expect.Text(t, "at tier 1", verbose, `the config has no feed for \d+ rules: .*servicenow-acl-public`)
	})
}

func TestAHiddenColumnOfALookupIsInTheCoverageOfCheck(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		words := b.words("preset=security_full", "tier=1", "state_dir="+t.TempDir())
		b.furnishHealthily(words)
		b.instance.Insert("sys_user_role", b.instance.Now().Add(-time.Minute), instance.Row{"name": "admin"})
		b.instance.Configure(func(o *instance.Options) { o.HiddenFields["sys_user_role.name"] = true })
		expect.Text(t, "check", b.stdoutOf(append([]string{"check"}, words...)...),
			`(?m)^warn +coverage: .* rules have input, with tier: 1; cannot read .*sys_user_role\.name`)
	})
}
