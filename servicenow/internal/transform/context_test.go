package transform

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinylib/msgp/msgp"
	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

const (
	joID            = "00000000000000000000000000000001"
	securityAdminID = "b2d8f7130a0a0baa5bf52498ecaadeb4"
)

// office is a directory on an instance where sam has logged in an hour ago.
type office struct {
	testing.TB
	instance  *sim.Instance
	directory *Directory
	redactor  *Redactor
	log       strings.Builder
	queries   []string
	fault     func(sim.Request) sim.Fault
}

func inOffice(t *testing.T, test func(o *office)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newOffice(t)) })
}

func newOffice(tb testing.TB) *office {
	o := &office{TB: tb, instance: sim.New(), fault: func(sim.Request) sim.Fault { return nil }}
	o.instance.Insert("sys_user", time.Now(), sim.Row{"sys_id": joID, "user_name": "jo"})
	o.instance.Insert("sys_user_role", time.Now(), sim.Row{"sys_id": "r1", "name": "itil"})
	o.instance.Insert("sys_user_group", time.Now(), sim.Row{"sys_id": "g1", "name": "Desk"})
	o.logIn("sam", "192.0.2.1", time.Hour)
	o.instance.Configure(func(options *sim.Options) {
		options.Fault = func(r sim.Request) sim.Fault {
			o.queries = append(o.queries, r.Params.Get("sysparm_query"))
			return o.fault(r)
		}
	})
	transport, err := tableapi.NewTransport(tableapi.TLS{}, nil, 1)
	expect.NoError(tb, err)
	client := tableapi.New(tableapi.Options{
		Root: memnet.Serve(tb, o.instance), Transport: transport, Slots: 1, Retry: tableapi.RetryPolicy{Attempts: 1},
		Login: tableapi.LoginOptions{Method: tableapi.AuthBasic, Credentials: tableapi.Credentials{Username: sim.Username, Password: sim.Password}},
	})
	tb.Cleanup(client.Close)
	o.directory = NewDirectory(lookup.NewSource(lookup.Options{
		Instance: reader.NewSource(client, 1), FirstRest: time.Second, Log: slog.New(slog.NewTextHandler(&o.log, nil)),
	}))
	return o
}

func (o *office) logIn(user, address string, ago time.Duration) {
	o.instance.Insert("sysevent", time.Now().Add(-ago), sim.Row{"name": "login", "parm1": user, "parm2": address})
}

// contexts returns the _context of each event of one batch.
func (o *office) contexts(ctx context.Context, table string, events []usp.Event) (contexts []string) {
	o.Helper()
	stage := &Stage{Table: table, Masking: Masking{Redactor: o.redactor}, Directory: o.directory}
	release, _ := stage.Apply(ctx, events)
	defer release()
	for _, event := range events {
		contexts = append(contexts, asJSON(o, msgp.Locate(activity.ContextKey, event.Payload)))
	}
	return contexts
}

func (o *office) expectContext(table, record, want string) {
	o.Helper()
	expect.Equal(o, "the context of "+record, o.contexts(o.Context(), table, eventsOf(o, record))[0], want)
}

func TestContextHasTheSameKeysInEveryTable(t *testing.T) {
	const bySam, fromSam = `"sys_created_by":"sam"`, `"ip":"192.0.2.1"`
	inOffice(t, func(o *office) {
		for _, tt := range []struct{ table, record, want string }{
			{"sys_user_has_role", bySam + `,"user":"` + joID + `","role":"r1"`, `"actor":"sam","target":"jo","role":"itil",` + fromSam},
			{"sys_user_has_role", `"user":"u9","user.user_name":"kim","role":"` + securityAdminID + `","role.name":""`, `"target":"kim","role":"security_admin"`},
			{"sys_user_has_role", `"user":{"display_value":"Jo Lee","value":"` + joID + `"},"role":"gone"`, `"target":"jo"`},
			{"sys_user_grmember", `"user":"` + joID + `","group":"g1"`, `"target":"jo","group":"Desk"`},
			{"sys_group_has_role", `"group":"g1","role":"r1"`, `"target":"Desk","role":"itil","group":"Desk"`},
			{"sys_user_role_contains", `"role":"r1","contains":"` + securityAdminID + `"`, `"target":"itil","role":"security_admin"`},
			{"sys_audit_role", `"sys_created_by":"system","changed_by":"` + joID + `","granted_by_group":"g1"`, `"actor":"jo","group":"Desk"`},
			{"sys_audit", `"user":"sam","tablename":"sys_user","documentkey":"` + joID + `"`, `"actor":"sam","target":"jo",` + fromSam},
			{"sys_audit", `"user":"system","tablename":"incident","documentkey":"i1"`, `"actor":"system","target":"incident"`},
			{"sysevent", `"name":"impersonation.start","parm1":"sam","parm2":"` + joID + `"`, `"actor":"sam","target":"jo",` + fromSam},
			{"sysevent", `"name":"security.elevated_role.enabled","parm1":"jo","parm2":"` + securityAdminID + `"`, `"actor":"jo","role":"security_admin"`},
			{"sysevent", `"name":"login.failed","parm1":"sam","parm2":"2001:db8::1"`, `"actor":"sam","ip":"2001:db8::1"`},
			{"sysevent", `"name":"login.failed","parm1":"sam","parm2":"locked out"`, `"actor":"sam"`},
			{"syslog_transaction", bySam + `,"remote_ip":"203.0.113.9"`, `"actor":"sam","ip":"203.0.113.9"`},
			{"cmdb_ci_server", bySam + `,"name":"db1","ip_address":"10.0.0.5"`, `"actor":"sam","target":"db1",` + fromSam},
			{"u_anything", `"u_note":"x"`, ``},

			// A watch's row names an actor only if its times account for the change.
			{"sys_script", `"sys_created_by":"jo","sys_updated_by":"sam","_change":{"kind":"changed","backdated":false}`, `"actor":"sam",` + fromSam},
			{"sys_script", bySam + `,"name":"A","_change":{"kind":"changed","backdated":true}`, `"target":"A"`},
			{"sys_script", bySam + `,"name":"A","_change":{"kind":"added","backdated":true}`, `"target":"A"`},
			{"sys_script", bySam + `,"name":"A","_change":{"kind":"removed","backdated":false}`, `"target":"A"`},
		} {
			o.expectContext(tt.table, "{"+tt.record+"}", "{"+tt.want+"}")
		}
	})
}

func TestContextBringsBackNothingThatWasRedacted(t *testing.T) {
	inOffice(t, func(o *office) {
		o.redactor = redactorOf(o, Rule{Field: "remote_ip", Pattern: `\d+$`}, Rule{Field: "user"}, Rule{Field: "sys_updated_by"})
		o.expectContext("syslog_transaction", `{"sys_created_by":"sam","remote_ip":"192.0.2.1"}`, `{"actor":"sam"}`)
		o.expectContext("sys_user_has_role", `{"sys_created_by":"sam","sys_updated_by":"sam","user":"`+joID+`"}`, `{}`)
	})
}

func TestTheAddressIsThatOfTheLatestLoginBeforeTheRow(t *testing.T) {
	inOffice(t, func(o *office) {
		o.logIn("kim", "192.0.2.4", 5*when.Day)
		o.logIn("kim", "192.0.2.5", 4*when.Day)
		o.instance.Insert("sysevent", time.Now(), sim.Row{"name": "login.failed", "parm1": "kim", "parm2": "203.0.113.9"})
		o.expectContext("incident", `{"sys_created_by":"KIM"}`, `{"actor":"KIM","ip":"192.0.2.5"}`)

		time.Sleep(3 * time.Hour)
		o.logIn("kim", "192.0.2.6", time.Minute)
		events := eventsOf(o, `{"sys_created_by":"kim"}`, `{"sys_created_by":"kim"}`, `{"sys_created_by":"kim"}`)
		events[0].Time = time.Now().Add(-6 * when.Day)
		events[1].Time = time.Now().Add(-2 * time.Minute)
		expect.Equal(o, "long before any login, before the last, and after it", o.contexts(o.Context(), "incident", events),
			[]string{`{"actor":"kim"}`, `{"actor":"kim","ip":"192.0.2.5"}`, `{"actor":"kim","ip":"192.0.2.6"}`})
	})
}

func TestABusyAccountDoesNotHideAnothersLogin(t *testing.T) {
	inOffice(t, func(o *office) {
		for i := range 2500 {
			o.logIn("robot", "192.0.2.200", time.Duration(i)*time.Second)
		}
		contexts := o.contexts(o.Context(), "incident", eventsOf(o, `{"sys_created_by":"robot"}`, `{"sys_created_by":"sam"}`))
		expect.Equal(o, "contexts", contexts, []string{`{"actor":"robot","ip":"192.0.2.200"}`, `{"actor":"sam","ip":"192.0.2.1"}`})
		expect.Equal(o, "requests", len(o.queries), 2)
	})
}

func TestLookupsAreBatchedAndRememberedForAnHour(t *testing.T) {
	inOffice(t, func(o *office) {
		var grants []string
		for i := range 300 {
			grants = append(grants, fmt.Sprintf(`{"user":"%032x"}`, i%100))
		}
		for range 2 {
			o.contexts(o.Context(), "sys_user_has_role", eventsOf(o, grants...))
		}
		expect.Equal(o, "requests: one, and one that proves its end", len(o.queries), 2)

		o.instance.Update("sys_user", joID, time.Now(), sim.Row{"user_name": "joanna"})
		time.Sleep(nameLife)
		o.expectContext("sys_user_has_role", grants[1], `{"target":"joanna"}`)
	})
}

func TestAFailedLookupLeavesItsKeyOutOnlyUntilItsAnswerComes(t *testing.T) {
	const grant = `{"sys_created_by":"sam","user":"` + joID + `","role":"r1"}`
	inOffice(t, func(o *office) {
		healsAt := time.Now().Add(2 * time.Second)
		o.fault = func(r sim.Request) sim.Fault {
			if r.Table == "sys_user" && time.Now().Before(healsAt) {
				return sim.Status(http.StatusServiceUnavailable)
			}
			return nil
		}
		o.expectContext("sys_user_has_role", grant, `{"actor":"sam","role":"itil","ip":"192.0.2.1"}`)
		time.Sleep(2 * time.Second)
		o.expectContext("sys_user_has_role", grant, `{"actor":"sam","target":"jo","role":"itil","ip":"192.0.2.1"}`)
	})
}

func TestAnAuditRowNamesWhoeverReallyActedWhicheverTableTheirIDIsOf(t *testing.T) {
	const byName, byID, bySource, unknown = "000000000000000000000000000000a1", "000000000000000000000000000000a2", "000000000000000000000000000000a3", "000000000000000000000000000000a4"
	audit := func(user, creditedTo string) string {
		return `{"tablename":"incident","user":"` + user + `","sys_created_by":"` + creditedTo + `"}`
	}
	inOffice(t, func(o *office) {
		o.instance.Insert(IdentityTable, time.Now(), sim.Row{"sys_id": byName, "user": "jo"})
		o.instance.Insert(IdentityTable, time.Now(), sim.Row{"sys_id": byID, "user": joID})
		o.instance.Insert(IdentityTable, time.Now(), sim.Row{"sys_id": bySource, "source_table": "sys_user", "source_id": joID})
		for _, user := range []string{joID, byName, byID, bySource} {
			o.expectContext("sys_audit", audit(user, "kim"), `{"actor":"jo","impersonated":"kim","target":"incident"}`)
			o.expectContext("sys_audit", audit(user, "JO"), `{"actor":"jo","target":"incident"}`)
		}
		o.expectContext("sys_audit", audit(unknown, "kim"), `{"actor":"`+unknown+`","target":"incident"}`)
	})
}

func TestALookupThatHangsDelaysOneBatchAndRestsOnlyItsTable(t *testing.T) {
	inOffice(t, func(o *office) {
		o.instance.Configure(func(options *sim.Options) { options.Latency = func(int) time.Duration { return 50 * time.Second } })
		began := time.Now()
		o.expectContext("sys_user_has_role", `{"user":"`+joID+`"}`, `{}`)
		o.instance.Configure(func(options *sim.Options) { options.Latency = nil })
		o.expectContext("sys_user_has_role", `{"user":"`+joID+`","role":"r1"}`, `{"role":"itil"}`)
		expect.Equal(o, "the wait", time.Since(began), 15*time.Second)
	})
}

func TestALookupThatItsFeedCutsShortIsNoFailure(t *testing.T) {
	inOffice(t, func(o *office) {
		const grant = `{"user":"` + joID + `"}`
		o.instance.Configure(func(options *sim.Options) { options.Latency = func(int) time.Duration { return 2 * time.Second } })
		ctx, cancel := context.WithTimeout(o.Context(), time.Second)
		defer cancel()
		o.contexts(ctx, "sys_user_has_role", eventsOf(o, grant))
		o.expectContext("sys_user_has_role", grant, `{"target":"jo"}`)
		expect.Equal(o, "the log", o.log.String(), "")
	})
}

func TestTextFromARecordNeverBecomesPartOfAQuery(t *testing.T) {
	inOffice(t, func(o *office) {
		var records, want []string
		for _, text := range []string{"evil^NQname=login", "evil,sam", "javascript:evil()", "evil\nname", "evil" + strings.Repeat("l", 9000)} {
			records = append(records, fmt.Sprintf(`{"sys_created_by":%q,"user":%q,"role":%q,"group":%q}`, text, text, text, text))
			want = append(want, fmt.Sprintf(`{"actor":%q}`, text))
		}
		records = append(records, `{"sys_created_by":"sam","role":"r1"}`)
		want = append(want, `{"actor":"sam","role":"itil","ip":"192.0.2.1"}`)
		expect.Equal(o, "contexts", o.contexts(o.Context(), "sys_user_has_role", eventsOf(o, records...)), want)
		if asked := strings.Join(o.queries, "\n"); strings.Contains(asked, "evil") {
			o.Errorf("the instance was asked:\n%s", asked)
		}
	})
}

func (c *cache[V]) size() int { return len(c.recent) + len(c.older) }

func TestWhatIsRememberedIsBoundedAndWhatIsInUseStays(t *testing.T) {
	inOffice(t, func(o *office) {
		o.redactor = redactorOf(o, Rule{Field: "note", Pattern: "x", IfField: "note", IfPattern: "."})
		for batch := range 2 * maxCached / 1000 {
			grants, logins := []string{`{"role":"r1"}`}, []string{}
			for i := range 1000 {
				grants = append(grants, fmt.Sprintf(`{"role":"r%d.%d","note":"%[1]d.%[2]d"}`, batch, i))
				logins = append(logins, fmt.Sprintf(`{"name":"login","parm1":"u%d.%d","parm2":"192.0.2.9"}`, batch, i))
			}
			expect.Equal(o, "the role in use", o.contexts(o.Context(), "sys_user_has_role", eventsOf(o, grants...))[0], `{"role":"itil"}`)
			o.contexts(o.Context(), "sysevent", eventsOf(o, logins...))
		}
		rule := o.redactor.rules[0]
		for what, size := range map[string]int{
			"logins":   o.directory.logins.size(),
			"verdicts": rule.ifTest.verdicts.known.size(), "replacements": rule.replacements.known.size(),
		} {
			if size == 0 || size > maxCached {
				o.Errorf("%d %s are remembered", size, what)
			}
		}
		askedForRole := regexp.MustCompile(`(?m)^sys_idIN(.*,)?r1(,|\^|$)`)
		expect.Equal(o, "lookups of the role in use", len(askedForRole.FindAllString(strings.Join(o.queries, "\n"), -1)), 1)
	})
}
