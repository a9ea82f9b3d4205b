package rules_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/analyst"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

const (
	stepTime     = 17 * time.Minute       // holds the slowest poll and then a heartbeat
	slowStepTime = 6*time.Hour + stepTime // holds a full comparison
)

// world is the real adapter between two simulators, with the built-in rules behind it.
type world struct {
	testing.TB
	cloud   *cloud.Cloud
	analyst *analyst.Analyst
	config  servicenow.Config
	adapter *servicenow.Adapter
	log     bytes.Buffer // to be read once the adapter has stopped
}

func newWorld(tb testing.TB, instance *sim.Instance, preset string) *world {
	w := &world{TB: tb, cloud: cloud.New()}
	w.analyst = analyst.New(w.cloud, allRules())
	tb.Cleanup(func() { // The adapter survives a fault of its judge, and a rule's test must not.
		expect.Equal(tb, "faults of the judge", regexp.MustCompile(`.*could not be judged.*`).FindString(w.log.String()), "")
	})
	w.config = servicenow.Config{
		BaseURL: memnet.Serve(tb, instance), Username: sim.Username, Password: sim.Password, Preset: preset, StateDir: tb.TempDir(),
		ClientOptions: usp.Options{
			Identity: usp.Identity{OID: cloud.OID, InstallationKey: cloud.InstallationKey}, Platform: "json", SensorSeedKey: "test",
			DestURL: "ws" + strings.TrimPrefix(memnet.Serve(tb, w.cloud), "http") + "/usp",
		},
		Logger: slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	return w
}

func (w *world) start() {
	w.Helper()
	adapter, err := servicenow.Start(w.Context(), w.config)
	expect.NoError(w, err)
	w.Cleanup(func() { _ = adapter.Close() })
	w.adapter = adapter
}

func (w *world) stop() {
	w.Helper()
	expect.NoError(w, w.adapter.Close())
}

// pass lets fake time go by.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// findings returns the new ones.
func (w *world) findings() []detect.Finding {
	w.Helper()
	findings, err := w.analyst.Findings()
	expect.NoError(w, err)
	for _, f := range findings {
		if strings.Contains(f.Name, "<no value>") || strings.Contains(f.Name, "{{") {
			w.Errorf("%s reports %q", f.Rule, f.Name)
		}
	}
	return findings
}

// expectAlerts wants one new alert that begins with each text, and no other.
func (w *world) expectAlerts(what string, want ...string) {
	w.Helper()
	var got []string
	for _, f := range w.findings() {
		if f.Priority >= rules.AlertPriority && f.EventType != catalog.CaseEvent {
			got = append(got, f.Name)
		}
	}
	slices.Sort(got)
	if want = slices.Sorted(slices.Values(want)); !slices.EqualFunc(got, want, strings.HasPrefix) {
		w.Errorf("%s raises\n%q, want\n%q", what, got, want)
	}
}

// workAllDay does a chore each hour. In the middle, the adapter is down for 20 minutes, and misses one.
func (w *world) workAllDay(company *story.Company) {
	for minute := range int(story.DayLength.Minutes()) {
		company.Work(minute, company.Now())
		if hour := minute / 60; minute%60 == 30 && hour < len(story.Chores) {
			story.Chores[hour].Play(company)
		}
		switch minute {
		case 4*60 + 20:
			w.stop()
		case 4*60 + 40:
			w.start()
		}
		pass(time.Minute)
	}
	pass(stepTime)
}

func TestADayIsQuietAndEachTechniqueRaisesItsAlertsWithoutLeakingASecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		company := story.New(sim.New())
		w := newWorld(t, company.Instance, "security_full")
		w.start()
		w.workAllDay(company)
		w.expectAlerts("the working day", "the adapter has started without saved state")
		w.expectArrivals("sys_audit", "secret_changes", "role_audit", "identity_audit", "deletions", "config_changes", "login_events", "attachment_reads", "exports",
			"transactions", "login_history", "new_users", "role_grants", "group_members", "group_roles", "acl_changes", "acl_roles", "security_settings",
			"business_rules", "script_includes", "scheduled_jobs")

		alerted := map[int]bool{}
		for _, step := range story.Attacks {
			alerted[step.Technique] = alerted[step.Technique] || len(step.Alerts) > 0
			if !step.IsSlow {
				step.Play(company)
				pass(stepTime)
				w.expectAlerts(fmt.Sprintf("technique %d (%s)", step.Technique, step.What), step.Alerts...)
			}
		}
		var slowAlerts []string // They share one wait.
		for _, step := range story.Attacks {
			if step.IsSlow {
				step.Play(company)
				slowAlerts = append(slowAlerts, step.Alerts...)
			}
		}
		pass(slowStepTime)
		w.expectAlerts("what only comparisons and rechecks find", slowAlerts...)
		for technique := 1; technique <= 20; technique++ {
			if !alerted[technique] {
				t.Errorf("no alert is expected of technique %d", technique)
			}
		}

		w.stop()
		w.expectNoSecret()
		expect.Equal(t, "warnings of the absent table, in two runs", strings.Count(w.log.String(), "has no such table"), 2)
	})
}

// expectArrivals makes sure that a quiet day is not one of which nothing was collected.
func (w *world) expectArrivals(feeds ...string) {
	w.Helper()
	events := w.cloud.Events()
	for _, feed := range feeds {
		if !slices.ContainsFunc(events, func(e cloud.Event) bool { return e.Type == feed }) {
			w.Errorf("feed %s shipped nothing", feed)
		}
	}
}

// expectNoSecret also looks for a harmless text in each place, to show that it can read what is there.
func (w *world) expectNoSecret() {
	w.Helper()
	var saved []byte
	files, err := filepath.Glob(filepath.Join(w.config.StateDir, "*"))
	expect.NoError(w, err)
	for _, name := range files {
		content, err := os.ReadFile(name)
		expect.NoError(w, err)
		saved = append(saved, content...)
	}
	for _, place := range []struct{ name, content, harmless string }{
		{"the cloud", string(w.lines()), "incident.work_notes=[redacted]"},
		{"the state file", string(saved), "Notify chat"},
		{"the log", w.log.String(), "rows_vanished"},
	} {
		if at := strings.Index(place.content, story.Secret); at >= 0 {
			w.Errorf("%s holds a secret, after %q", place.name, place.content[max(0, at-200):at])
		}
		if !strings.Contains(place.content, place.harmless) {
			w.Errorf("%s lacks %q", place.name, place.harmless)
		}
	}
}

// lines returns what the cloud holds, as output=stdout would have written it.
func (w *world) lines() (lines []byte) {
	w.Helper()
	for _, event := range w.cloud.Events() {
		record, err := json.Marshal(event.Record)
		expect.NoError(w, err)
		lines = fmt.Appendf(lines, `{"event_type":%q,"time":%q,"record":%s}`+"\n", event.Type, event.Time.Format(time.RFC3339), record)
	}
	return lines
}

func TestAnExportOfAPastRangeShowsTheCodeThatWasSavedInIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		company := story.New(sim.New())
		company.WorkUntilNow()
		for _, step := range slices.Concat(story.Chores, story.Attacks) {
			if slices.Contains([]int{0, 14, 17, 19}, step.Technique) && !strings.Contains(step.What, "release") {
				step.Play(company)
			}
		}
		pass(time.Hour)
		w := newWorld(t, company.Instance, "security_full")
		w.config.Earliest, w.config.Latest, w.config.StateDir = "-1d", "-5m", ""
		w.start()
		expect.NoError(t, w.adapter.Wait())
		w.expectAlerts("the export",
			"dana saved Notify chat in business_rules, whose code unlocks accounts", "dana saved Trusted networks in auth_policy_conditions",
			"dana saved MultiSSOLogin in login_scripts", "dana saved Tidy in sys_ui_action", "dana undid a change",
			"system saved the ACL task.u_column_", // Without a watch, the upgrade's ACLs look switched off.
		)
		expect.Equal(t, "secrets", bytes.Count(w.lines(), []byte(story.Secret)), 0)
	})
}

func TestSwitchingOffManyACLsIsOneAlertForEachAuthor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		company := story.New(sim.New())
		for n := range 200 {
			company.Insert("sys_security_acl", company.Now(), sim.Row{"sys_id": fmt.Sprintf("%032x", n), "name": "task", "active": "true", "sys_mod_count": "0"})
		}
		w := newWorld(t, company.Instance, "security_full")
		w.start()
		pass(stepTime)
		w.expectAlerts("the start", "the adapter has started without saved state")
		for n := range 200 {
			author := []string{"system", "dana"}[n%2]
			company.Update("sys_security_acl", fmt.Sprintf("%032x", n), company.Now(), sim.Row{"active": "false", "sys_updated_by": author})
		}
		pass(stepTime)
		w.expectAlerts("the burst", "system saved the ACL task as inactive", "dana saved the ACL task as inactive")
	})
}

func TestRemovalsThatOnePollFindsAreOneAlertThatNamesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		company := story.New(sim.New())
		var ids []string
		for _, name := range []string{"task", "sys_user"} {
			ids = append(ids, company.Insert("sys_security_acl", company.Now(), sim.Row{"name": name, "sys_updated_by": "system", "sys_mod_count": "0"})["sys_id"])
		}
		w := newWorld(t, company.Instance, "security_full")
		w.start()
		pass(stepTime)
		w.expectAlerts("the start", "the adapter has started without saved state")
		for _, id := range ids {
			company.Delete("sys_security_acl", id)
		}
		pass(slowStepTime)
		w.expectAlerts("the removals", "someone removed the ACL")
		expect.Text(t, "the names", fmt.Sprint(w.cloud.Events()), `names:\[(task sys_user|sys_user task)\]`)
	})
}

func TestNoURLOfAConnectionOrAClientShipsItsSecret(t *testing.T) {
	atSite(t, nil, func(s *site) {
		for _, url := range []string{"https://api.example.net?code=", "api.example.net/hooks/", "https://api.example.net/hooks/"} {
			s.add("http_connection", url, sim.Row{"connection_url": url + story.Secret})
		}
		s.add("oauth_entity", "client", sim.Row{"redirect_url": "https://api.example.net/back?code=" + story.Secret})
		s.runOnce()
		expect.Equal(t, "secrets", bytes.Count(s.lines(), []byte(story.Secret)), 0)
		expect.Equal(t, "URLs with their hosts", len(regexp.MustCompile(`_url":"(https://)?api\.example\.net`).FindAll(s.lines(), -1)), 4)
	})
}

func TestAFailingFeedAndALostRecordAreNamedInTheirAlerts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		company := story.New(sim.New())
		w := newWorld(t, company.Instance, "security_full")
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = rejectIndigestible })
		w.start()
		pass(stepTime)
		w.expectAlerts("the start", "the adapter has started without saved state")
		company.Configure(func(o *sim.Options) { o.Forbidden["sys_user_has_role"] = true })
		company.Insert("sys_audit", company.Now(), sim.Row{"tablename": "incident", "fieldname": "state", "newvalue": indigestible})
		pass(stepTime)
		w.expectAlerts("the trouble", "the feed role_grants is failing", "the feed sys_audit may have lost records")
	})
}

// BenchmarkHunt reads the logs of the working day, most of which are requests, and judges them by the built-in rules.
func BenchmarkHunt(b *testing.B) {
	company := story.New(sim.New())
	company.WorkUntilNow()
	w := newWorld(b, company.Instance, "security_full")
	w.config.Once, w.config.Backfill = true, story.DayLength+time.Hour
	w.start()
	expect.NoError(b, w.adapter.Wait())

	lines, judge, events := w.lines(), detect.NewEvaluator(rules.BuiltIn()), 0
	reader := export.Reader{Skip: func(_ int, cause error) { b.Fatal(cause) }, Visit: func(event detect.Event) error {
		events++
		_, err := judge.Evaluate(event)
		return err
	}}
	for b.Loop() {
		expect.NoError(b, reader.Read(bytes.NewReader(lines)))
	}
	b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
}
