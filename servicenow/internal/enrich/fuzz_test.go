package enrich_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

// rowMaker makes rows whose values are drawn from small pools, so that they refer to each other in all the wrong ways.
type rowMaker struct {
	*rand.Rand
	text string
	now  time.Time
}

func (m rowMaker) oneOf(values ...string) string { return values[m.IntN(len(values))] }

func (m rowMaker) table() string {
	return m.oneOf("sys_script", "sys_security_acl", "sys_security_acl_role", "sys_user", "sys_user_has_role", "sys_user_role_contains",
		"sp_header_footer", "sys_dictionary", "u_custom", cause.UpdateSets, cause.Upgrades, cause.Applications)
}

func (m rowMaker) id() string {
	return m.oneOf(catalog.AdminID, strings.Repeat("a", 32), strings.Repeat("b", 32), "c")
}

func (m rowMaker) value(column string) string {
	if m.IntN(8) == 0 {
		return m.oneOf("", m.text, m.id(), "true", "a^b", "\x00", "javascript:1")
	}
	switch {
	case column == "payload":
		return fmt.Sprintf("<record_update><%s action=%q><name>%s</name><script>%s</script><role>%s</role><operation>read</operation></%[1]s></record_update>",
			m.table(), m.oneOf("DELETE", "INSERT_OR_UPDATE"), m.value("name"), m.value("script"), m.id())
	case strings.HasSuffix(column, "script"):
		return m.oneOf("a();", "eval(x)", "new GlideRecord('sys_user_has_role').insert()", "(", m.text)
	case column == "name", column == "file_name":
		return m.oneOf("login", "login.failed", "impersonation.start", "sys_audit.*", "admin", "sys_script_"+m.id())
	case strings.Contains(column, "table"), column == "collection":
		return m.table()
	case strings.HasSuffix(column, "_on"), strings.HasSuffix(column, "_time"):
		return sim.Stamp(m.now.Add(-time.Duration(m.IntN(3)) * time.Minute))
	case column == "state":
		return m.oneOf("current", "previous", "history")
	case column == "operation":
		return m.oneOf("read", "Added", "e66cf897b7300210240b06dd1e11a9fd")
	case column == "url", column == "topic", strings.HasPrefix(column, "parm"), strings.HasSuffix(column, "name"), strings.HasSuffix(column, "_by"):
		return m.oneOf("/api/now/table/a?b=%3Cj:x", "JavascriptProbe", "guest", "jo", "public", "192.0.2.1", m.text)
	}
	return m.id()
}

func (m rowMaker) row(columns []string) sim.Row {
	row := sim.Row{}
	for _, column := range columns {
		if m.IntN(10) > 0 {
			row[column] = m.value(column)
		}
	}
	return row
}

func (m rowMaker) event(tb testing.TB, e *enrich.Enricher, f *plan.Feed) usp.Event {
	columns := m.row(f.Fields)
	values := map[string]any{}
	for name, value := range columns {
		values[name] = value
	}
	if f.Settings.Watch {
		values["_change"] = map[string]any{"kind": m.oneOf("added", "changed", "removed"), "backdated": m.IntN(2) == 0, "previous": m.row(f.Fields)}
	}
	payload, err := record.Pack(values)
	expect.NoError(tb, err)
	if f.Settings.Watch {
		payload = enrich.WithQuestion(payload, e.Causes.Describe(cause.Change{Table: f.Table, ID: m.id(), IsBackdated: true}, columns))
	}
	return usp.Event{Type: f.Name, Time: m.now, Payload: payload}
}

// furnish fills the tables that lookups read.
func (m rowMaker) furnish(instance *sim.Instance, p *plan.Plan) {
	needs := map[string][]string{}
	for _, need := range enrich.Needs(p) {
		for table, columns := range need.Columns {
			needs[table] = append(needs[table], columns...)
		}
	}
	for _, table := range slices.Sorted(maps.Keys(needs)) {
		for i := range 12 {
			row := m.row(needs[table])
			delete(row, catalog.CreatedOn)
			delete(row, catalog.UpdatedOn)
			row[catalog.ID] = fmt.Sprint("row", i)
			if i < 2 {
				row[catalog.ID] = strings.Repeat("ab"[i:i+1], 32)
			}
			instance.Insert(table, m.now.Add(-time.Duration(i)*time.Second), row)
		}
	}
}

func FuzzNoRowMakesEnrichmentOrMaskingPanic(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(seed, "Password: <a>\"")
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		feedtest.Run(t, func(b *feedtest.Bench) {
			b.Config.Preset, b.Config.StateDir = catalog.SecurityFull, b.TempDir()
			session := b.Connect(plan.ToCollect)
			e, err := enrich.New(session.Plan, session.Source, nil)
			expect.NoError(b, err)
			m := rowMaker{Rand: rand.New(rand.NewPCG(seed, 0)), text: text, now: b.Instance.Now()}
			m.furnish(b.Instance, session.Plan)

			for _, feed := range session.Feeds {
				events := make([]usp.Event, 12)
				for i := range events {
					events[i] = m.event(b, e, feed)
				}
				stage := feed.Transforms
				stage.Directory = e.Directory
				annotation := e.Annotate(b.Context(), feed, events)
				release, failures := stage.Apply(b.Context(), events)
				for _, failure := range append(annotation.Failures, failures...) {
					b.Errorf("%s: %v: %q", feed.Name, failure.Err, events[failure.Event].Payload)
				}
				for _, event := range events {
					text, err := event.JSON()
					expect.NoError(b, err)
					expect.Equal(b, "a question has shipped", strings.Contains(string(text), `"_question":`), false)
				}
				release()
			}
		})
	})
}
