package rules_test

import (
	"crypto/sha256"
	"fmt"
	"html"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// site is a company whose watches have learnt their tables, and whose instance can be made to fail.
type site struct {
	*world
	*story.Company

	tap sim.Tap
}

func newSite(t *testing.T, preset string) *site {
	s := &site{Company: story.New(sim.New())}
	s.world = newWorld(t, s.Instance, preset)
	s.Configure(func(o *sim.Options) { o.Fault = s.tap.Answer })
	s.old("sys_user_role", "public", sim.Row{"name": "public"})
	return s
}

// atSite runs prepare, collects once, and runs the test with the adapter stopped. prepare may be nil.
func atSite(t *testing.T, prepare, test func(s *site)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "security_full")
		if prepare != nil {
			prepare(s)
		}
		s.runOnce()
		s.findings()
		pass(time.Hour)
		test(s)
	})
}

func (s *site) runOnce() {
	s.Helper()
	pass(2 * time.Second)
	s.config.Once = true
	s.start()
	s.config.Once = false
	expect.NoError(s, s.adapter.Wait())
}

// sysID gives the ids that package story does.
func sysID(name string) string {
	if name == "admin" {
		return "2831a114c611228501d4ea6c309d626d"
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:32]
}

func merged(columns, more sim.Row) sim.Row {
	all := maps.Clone(columns)
	maps.Copy(all, more)
	return all
}

func (s *site) put(table, name, by string, at time.Time, columns sim.Row) sim.Row {
	own := sim.Row{"sys_id": sysID(name), "sys_created_by": by, "sys_updated_by": by, "sys_mod_count": "0"}
	return s.Insert(table, at, merged(own, columns))
}

// add stores a row that dana has made just now.
func (s *site) add(table, name string, columns sim.Row) {
	s.put(table, name, "dana", s.Now(), columns)
}

// old stores a row that is dated a month ago.
func (s *site) old(table, name string, columns sim.Row) sim.Row {
	return s.put(table, name, "dev.kim", s.Now().AddDate(0, -1, 0), columns)
}

func payloadOf(class string, columns sim.Row) string {
	var text strings.Builder
	for name, value := range columns {
		fmt.Fprintf(&text, "<%s>%s</%[1]s>", name, html.EscapeString(value))
	}
	return fmt.Sprintf(`<record_update><%s action="INSERT_OR_UPDATE">%s</%[1]s></record_update>`, class, text.String())
}

// commit records that the update set Spring has brought a row, under the name of its update.
func (s *site) commit(name, class string, row sim.Row) {
	if len(s.Rows("sys_update_xml")) == 0 {
		s.add("sys_update_set", "Spring", sim.Row{"name": "Spring", "remote_sys_id": sysID("retrieved")})
	}
	update := sim.Row{"name": name, "update_set": sysID("Spring"), "action": "INSERT_OR_UPDATE", "payload": payloadOf(class, row)}
	s.add("sys_update_xml", "update "+name, update)
}

const backdoor = "var g = new GlideRecord('sys_user_has_role'); g.user = u; g.role = r; g.insert();"
