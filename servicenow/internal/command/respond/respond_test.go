package respond

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

const (
	hideout = "203.0.113.1"
	office  = "192.0.2.1"
)

var monday = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// idOf returns a sys_id that is one digit many times.
func idOf(digit string) string { return strings.Repeat(digit, 32) }

// row is an event's type and its columns. An act is some rows of one second.
type (
	row struct{ feed, columns string }
	act []row
)

func ask(user, address, url string) act {
	columns := fmt.Sprintf(`"sys_created_by":%q,"remote_ip":%q,"url":%q,"session":"[redacted]0000cafe","output_length":"2000"`, user, address, url)
	if address == hideout {
		columns += `,"_usual":{"new_network":true}`
	}
	return act{{"transactions", columns + `,"_link":"https://acme.test/syslog_transaction.do?sys_id=1"`}}
}

// save is the request for a table's form, and the row that it leaves. Only eve works from the hideout.
func save(user, table string, left row) act {
	address := office
	if user == "eve" {
		address = hideout
	}
	return append(ask(user, address, "/"+table+".do"), left)
}

func edit(user, table, id, column, before, after string) act {
	return save(user, table, row{"sys_audit", fmt.Sprintf(
		`"user":%q,"tablename":%q,"documentkey":%q,"fieldname":%q,"oldvalue":%q,"newvalue":%q`, user, table, id, column, before, after)})
}

// add is eve's.
func add(feed, table, id, columns string) act {
	return save("eve", table, row{feed, fmt.Sprintf(`"sys_id":%q,"sys_created_by":"eve","sys_updated_by":"eve","sys_mod_count":"0",%s`, id, columns)})
}

func remove(user, table, id string) act {
	return save(user, table, row{"sys_audit_delete", fmt.Sprintf(`"sys_created_by":%q,"tablename":%q,"documentkey":%q`, user, table, id)})
}

// respondTo takes acts ten minutes apart, and a case that eve has opened from the hideout.
func respondTo(t *testing.T, acts ...act) *Response {
	t.Helper()
	var steps timeline.Steps
	for i, rows := range acts {
		for _, r := range rows {
			o, err := new(detect.Parser).Parse([]byte("{" + r.columns + "}"))
			expect.NoError(t, err)
			event := detect.Event{Adapter: "acme", Type: r.feed, Time: monday.Add(time.Duration(i) * 10 * time.Minute)}
			expect.NoError(t, steps.Add(judge.Judged{Event: event.With(o)}))
		}
	}
	from := cases.Place{Address: hideout, Standing: activity.NewNetwork}
	signal := &cases.Signal{Rule: "servicenow-new-origin", Title: "a title", Priority: 7, Actor: "eve", Place: from, Time: monday.Unix(), Last: monday.Unix()}
	c := &cases.Case{ID: "c1", Signals: []*cases.Signal{signal}}
	subject := Subject{Case: c, Trail: cases.TrailOf(c, &cases.Census{}), Instance: "acme"}

	r := New(subject, &steps.Known)
	expect.NoError(t, steps.Select(timeline.Selection{Trail: subject.Trail}, r.Listener(func(timeline.Step) error { return nil })))
	return r
}

// linesOf gives each item with its status and its earlier values.
func linesOf(items []Item) (lines []string) {
	for _, item := range items {
		line := string(item.Status) + ": " + item.What
		for _, earlier := range item.Earlier {
			line += " <" + earlier.Value + ">"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAStoryTellsHowItBeganWhoWasUsedAndWhatIsLeft(t *testing.T) {
	r := respondTo(t,
		ask("eve", hideout, "/incident_list.do"),
		add("new_users", "sys_user", idOf("1"), `"user_name":"svc"`),
		ask("eve", office, "/problem_list.do"),
		edit("eve", "task", idOf("2"), "state", "1", "2"),
		edit("sam", "task", idOf("2"), "state", "2", "1"),
	)
	expect.Equal(t, "the story", r.Outcome().Story, []string{
		"It began at 2026-03-02 09:00:00 UTC, when eve listed incident, from 203.0.113.1.",
		"The account eve was used from 203.0.113.1.",
		"The account svc was created by eve.",
		"In all they changed 2 records (1 not yet undone) and read 2.0 kB of incident.",
		"The last step was at 09:30:00.",
	})
}

func TestADrawingLeadsFromTheAddressToEachAccount(t *testing.T) {
	r := respondTo(t, ask("eve", hideout, "/incident_list.do"), add("new_users", "sys_user", idOf("1"), `"user_name":"svc"`))
	drawing, _ := r.drawing()
	var arrows []string
	for _, arrow := range drawing.Arrows {
		column := drawing.Left
		if arrow.IsOnRight {
			column = drawing.Right
		}
		arrows = append(arrows, column[arrow.From].Title+" to "+drawing.Right[arrow.To].Title+" by "+arrow.Anchor)
	}
	expect.Equal(t, "arrows", arrows, []string{hideout + " to eve by step-1", "eve to svc by step-2"})
}

func TestNoNameCanChangeWhereALinkLeads(t *testing.T) {
	r := respondTo(t, ask("eve", hideout, "/incident_list.do"))
	expect.Equal(t, "a plain name", r.listOf("api_key", "user", "jo o'neil"), "https://acme.test/api_key_list.do?sysparm_query=user%3Djo%20o%27neil")
	expect.Equal(t, "a query", r.listOf("api_key", "user", "a^NQactive=true"), "https://acme.test/api_key_list.do")
	expect.Equal(t, "a script", r.listOf("api_key", "user", "javascript:x()"), "https://acme.test/api_key_list.do")
	expect.Equal(t, "a path for a table", r.linkTo("acme", "../logout", ""), "")
}
