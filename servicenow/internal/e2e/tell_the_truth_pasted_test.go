package e2e

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func expectFinding(w *world, pattern string) {
	w.Helper()
	if report := checkReport(w); len(findingsLike(report, pattern)) == 0 {
		w.Errorf("no finding matches %q among %q", pattern, findingsLike(report, "[^o]"))
	}
}

func TestQueryCopiedFromAURLSelectsItsRows(t *testing.T) {
	t.Parallel()
	for text, value := range map[string]string{
		"sysparm_query=user=ann^reason=a b":                                            "a b",
		"?sysparm_query=user=ann^reason=a+b&sysparm_limit=5":                           "a b",
		"sys_audit_list.do?sysparm_query=user=ann%5Ereason=a%20b":                      "a b",
		"user%3Dann%5Ereason%3Da%20b":                                                  "a b",
		"/api/now/table/sys_audit?sysparm_limit=1&sysparm_query=user=ann^reason=R%26D": "R&D",
		"user=ann^reason=R&D":                                                          "R&D",
		"user=ann^reason=50% off":                                                      "50% off",
	} {
		t.Run(text, func(t *testing.T) {
			inWorld(t, func(w *world) {
				makeSound(w)
				w.config.Once, w.config.Feeds = true, []Feed{{Table: "sys_audit", Query: text}}
				wanted := w.auditWith(time.Minute, sim.Row{"user": "ann", "reason": value})
				w.auditWith(time.Minute, sim.Row{"user": "bob", "reason": value})
				w.auditWith(time.Minute, sim.Row{"user": "ann", "reason": "other"})
				expect.Equal(w, "complaints", findingsLike(checkReport(w), "(warn|fail|unknown) sys_audit/"), []string{})
				runToEnd(w)
				w.expect("sys_audit", []sim.Row{wanted})
			})
		})
	}
}

func TestEachPitfallIsNamedWithItsFixAtTheStartAndByCheck(t *testing.T) {
	t.Parallel()
	feed := func(f Feed) func(*world) { return func(w *world) { w.config.Feeds = []Feed{f} } }
	query := func(text string) func(*world) { return feed(Feed{Table: "sys_audit", Query: text}) }
	for name, tt := range map[string]struct {
		spoil func(*world)
		want  string
	}{
		"parameters after a query": {query("user=ann&sysparm_limit=5"), `has an &.*remove URL parameters`},
		"& between conditions":     {query("user=ann&reason=x"), `has an &.*join conditions with \^`},
		"partly encoded":           {query("user=ann%5Ereason=x"), `has percent-encoding.*write \^ for %5E`},
		"a header of ours":         {func(w *world) { w.config.Headers = map[string]usp.Secret{"accept": "text/xml"} }, `headers.accept: is ignored.*remove it`},
		"a parameter of ours":      {func(w *world) { w.config.OAuthParams = map[string]usp.Secret{"grant_type": "x"} }, `oauth_params.grant_type: is ignored.*use the keys auth`},
		"a journal column": {func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.Journals = map[string]bool{"incident.work_notes": true} })
			w.now.Insert("incident", w.now.Now().Add(-time.Minute), sim.Row{"work_notes": "Restarted"})
			feed(Feed{Table: "incident", Fields: "sys_id,sys_created_on,work_notes"})(w)
		}, `work_notes is a journal column.*display_value=all`},
		"an empty time column": {func(w *world) {
			w.now.Insert("incident", w.now.Now().Add(-time.Hour), sim.Row{"closed_at": sim.Stamp(w.now.Now().Add(-time.Minute))})
			w.now.Insert("incident", w.now.Now().Add(-time.Hour), sim.Row{"closed_at": ""})
			feed(Feed{Table: "incident", TimestampField: "closed_at"})(w)
		}, `is empty.*never ship.*set timestamp_field`},
		"UTC in winter only": {func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.Zone = sim.SeasonalZone() })
			w.now.Insert("incident", w.now.Now().Add(-182*when.Day), nil)
			w.now.Insert("incident", w.now.Now().Add(-time.Minute), nil)
			feed(Feed{Table: "incident"})(w)
		}, `equals UTC for only part of the year.*to UTC`},
		"UTC in winter only, on a log": {func(w *world) {
			w.now.Configure(func(o *sim.Options) { o.Zone = sim.SeasonalZone() })
			w.audit(1, 182*when.Day, 0)
			w.audit(1, time.Minute, 0)
		}, `equals UTC for only part of the year.*to UTC`},
		"an error in XML": {func(w *world) {
			w.spoil(func(sim.Request) sim.Fault { return sim.XMLError(403, "Not Authorized", "Failed API level ACL") })
		}, `Not Authorized \(Failed API level ACL\).*grant the account`},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				makeSound(w)
				tt.spoil(w)
				expectFinding(w, "(warn|fail) .*"+tt.want)
				w.start()
				w.pass(time.Second)
				w.expectLog("(WARN|ERROR).*" + tt.want)
			})
		})
	}
}

func TestCheckDoesNotFailAQueryThatOnlyTheInstanceCanJudge(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"RLQUERYtask_sla.task,>=1^has_breached=true^ENDRLQUERY", "sys_tags.abc=abc"} {
		inWorld(t, func(w *world) {
			makeSound(w)
			w.config.Feeds[0].Query = "tablename=incident^" + text
			expectFinding(w, "unknown sys_audit/query: only the instance can judge")
			expect.Equal(w, "failures", findingsLike(checkReport(w), "fail"), []string{})
		})
	}
}
