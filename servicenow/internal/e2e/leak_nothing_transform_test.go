package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// column returns one column of each record that a feed has delivered.
func (w *world) column(feed, name string) (values []string) {
	for _, event := range w.events(feed) {
		values = append(values, fmt.Sprint(event.Record[name]))
	}
	return values
}

func TestARedactedValueReachesNeitherTheSinkNorTheStateNorTheLog(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		redact := []Redaction{{Field: "note", Pattern: `hunter\d`}}
		w.config.StateDir = w.TempDir()
		w.config.Feeds = []Feed{
			{Name: "tail", Table: "incident", Redact: redact},
			{Name: "displayed", Table: "incident", Redact: redact, DisplayValue: "all"},
			{Name: "snapshot", Table: "incident", Redact: redact, Snapshot: true, PollInterval: time.Hour},
			{Name: "watch", Table: "incident", Redact: redact, Watch: true},
		}
		row := w.now.Insert("incident", w.now.Now(), sim.Row{"note": "try hunter2", "sys_mod_count": "0"})
		a := w.start()
		w.pass(5 * time.Minute)
		w.now.Update("incident", row["sys_id"], w.now.Now(), sim.Row{"note": "now hunter3"})
		w.pass(5 * time.Minute)
		w.stop(a)

		expect.Equal(w, "tail", w.column("tail", "note"), []string{"try [redacted]"})
		expect.Equal(w, "displayed", w.column("displayed", "note"), []string{"map[display_value:try [redacted] value:try [redacted]]"})
		expect.Equal(w, "snapshot", w.column("snapshot", "note"), []string{"try [redacted]"})
		expect.Equal(w, "watch", w.column("watch", "note"), []string{"try [redacted]", "now [redacted]"})
		files, err := filepath.Glob(filepath.Join(w.config.StateDir, "*.db"))
		expect.NoError(w, err)
		saved, err := os.ReadFile(files[0])
		expect.NoError(w, err)
		expect.Equal(w, "the state holds the redacted note", strings.Contains(string(saved), "now [redacted]"), true)
		for place, text := range map[string]string{"sink": fmt.Sprint(w.cloud.Events()), "state": string(saved), "log": w.logs.String()} {
			expect.Equal(w, "secrets in the "+place, strings.Count(text, "hunter"), 0)
		}
	})
}

func TestExtraQueryNarrowsEveryBranch(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{{Table: "incident", Query: "state=1^NQstate=2^ORstate=3", ExtraQuery: "team=a^NQteam=b"}}
		var wanted []sim.Row
		for _, state := range []string{"1", "2", "3", "4"} {
			for _, team := range []string{"a", "b", "c"} {
				row := w.now.Insert("incident", w.now.Now(), sim.Row{"state": state, "team": team})
				if state != "4" && team != "c" {
					wanted = append(wanted, row)
				}
			}
		}
		w.start()
		w.pass(10 * time.Minute)
		w.expect("incident", wanted)
	})
}

func TestAUsersKeysAddToThePresetsGuards(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Preset, w.config.StateDir = "security_full", w.TempDir()
		w.config.Feeds = []Feed{{Name: "sys_audit", ExtraQuery: "user!=robot", Redact: []Redaction{{Field: "newvalue", Pattern: `\d{4}`}}}}
		for i, change := range [][3]string{{"robot", "state", "2"}, {"jo", "user_password", "hash"}, {"jo", "u_api_key", "key"}, {"jo", "u_card", "pin 1234"}} {
			at := w.now.Now().Add(time.Duration(i-10) * time.Second)
			w.now.Insert("sys_audit", at, sim.Row{"tablename": "u_vendor", "user": change[0], "fieldname": change[1], "newvalue": change[2]})
		}
		w.start()
		w.pass(time.Minute)
		expect.Equal(w, "new values", w.column("sys_audit", "newvalue"), []string{"[redacted]", "pin [redacted]"})
	})
}

func TestContextKnowsALoginFromBeforeARestart(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.Context = w.TempDir(), new(true)
		w.config.Feeds = []Feed{{Table: "sysevent"}, {Table: "sys_user_has_role"}, {Name: "verbatim", Table: "sys_user_has_role", Context: new(false)}}
		w.now.CreateTable("sys_user_has_role")
		user := w.now.Insert("sys_user", w.now.Now(), sim.Row{"user_name": "kim"})
		w.now.Insert("sysevent", w.now.Now(), sim.Row{"name": "login", "parm1": "sam", "parm2": "192.0.2.1"})
		a := w.start()
		w.pass(2 * time.Hour)
		w.stop(a)

		w.start()
		grant := w.now.Insert("sys_user_has_role", w.now.Now(), sim.Row{"sys_created_by": "sam", "user": user["sys_id"], "role": "b2d8f7130a0a0baa5bf52498ecaadeb4"})
		w.pass(10 * time.Minute)
		expect.Equal(w, "context", w.column("sys_user_has_role", "_context"), []string{"map[actor:sam ip:192.0.2.1 role:security_admin target:kim]"})
		w.expect("verbatim", []sim.Row{grant})
	})
}

func TestRecordsShipThoughEveryLookupIsRefused(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Feeds = []Feed{{Table: "sys_user_has_role", Context: new(true)}}
		for _, table := range []string{"sys_user", "sys_user_role", "sysevent"} {
			w.now.CreateTable(table)
			w.now.Configure(func(o *sim.Options) { o.Forbidden[table] = true })
		}
		w.now.Insert("sys_user_has_role", w.now.Now(), sim.Row{"sys_created_by": "sam", "user": "u1", "role": "r1"})
		w.start()
		w.pass(10 * time.Minute)
		expect.Equal(w, "context", w.column("sys_user_has_role", "_context"), []string{"map[actor:sam]"})
		expect.Equal(w, "warnings", w.said("grant the account read access to"), 3)
	})
}
