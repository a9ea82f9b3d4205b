package rules_test

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// step is one thing that happens on the instance in a rule's test. It has one of the verbs.
// In a value, $name is the id of the row that has that name, and $n counts the times.
// $new_id is an id that is made just now. It tells that time only after 2010, and a test begins in 2000.
type step struct {
	// These take a table. Each writes what the platform would: one raw row.
	Add          string `yaml:"add"`
	Change       string `yaml:"change"`
	Remove       string `yaml:"remove"`
	Delete       string `yaml:"delete"`        // removes a row, and writes it to sys_audit_delete
	Plant        string `yaml:"plant"`         // adds a row with the dates of last month
	EditSilently string `yaml:"edit_silently"` // changes a row, and leaves its dates alone
	Hide         string `yaml:"hide"`          // as an ACL would
	SaveVersion  string `yaml:"save_version"`  // writes to sys_update_version only
	Release      string `yaml:"release"`       // lands an update set that brings the row

	// Request takes a URL, and Event the name of a row of sysevent.
	Request string `yaml:"request"`
	Event   string `yaml:"event"`

	// Fail takes a table, which answers 503 until a step mends it.
	// Asking narrows that to the queries that have a text, and Status is another answer.
	Fail   string        `yaml:"fail"`
	Asking string        `yaml:"asking"`
	Status int           `yaml:"status"`
	Mend   bool          `yaml:"mend"`
	Wait   time.Duration `yaml:"wait"`
	// Slow takes a table, each of whose answers takes most of a minute from then on.
	Slow string `yaml:"slow"`
	// Stop keeps the adapter stopped until the step that starts it, or the test's end.
	Stop  bool `yaml:"stop"`
	Start bool `yaml:"start"`
	// LoseState gives the next start an empty folder for its state.
	LoseState bool `yaml:"lose_state"`

	// Name gives the row its id. The story's company has rows such as dana, sam, temp, admin, itil and "Service Desk".
	Name string  `yaml:"name"`
	Row  sim.Row `yaml:"row"`
	// Of is the table and name of a row. A new update, version or line of an upgrade's log gets its file name and its payload.
	Of []string `yaml:"of"`
	// By is dana, unless it is given.
	By string `yaml:"by"`
	// Ago dates a new row in the past.
	Ago time.Duration `yaml:"ago"`

	Times int           `yaml:"times"`
	Apart time.Duration `yaml:"apart"`
}

const (
	browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/141.0.0.0"
	month   = 30 * 24 * time.Hour
)

// expand fills in $n and $name.
func expand(text string, n int) string {
	text = strings.ReplaceAll(text, "$n", strconv.Itoa(n))
	if name, isReference := strings.CutPrefix(text, "$"); isReference {
		return sysID(name)
	}
	return text
}

func (s *site) play(steps []step) {
	s.Helper()
	for _, one := range steps {
		for n := 1; n <= max(1, one.Times); n++ {
			s.playOnce(s.nth(one, n))
			pass(one.Apart)
		}
	}
}

// nth returns the step with its placeholders filled in.
func (s *site) nth(one step, n int) step {
	row := sim.Row{}
	for column, value := range one.Row {
		row[column] = expand(value, n)
		if value == "$new_id" {
			row[column] = s.MintID(s.Now())
		}
	}
	if len(one.Of) == 2 {
		row = merged(s.listingOf(one.Of[0], expand(one.Of[1], n), one.Add), row)
	}
	one.Row = row
	one.Name = expand(one.Name, n)
	one.Request = strings.ReplaceAll(one.Request, "$n", strconv.Itoa(n))
	one.By = expand(cmp.Or(one.By, "dana"), n)
	return one
}

// rowNamed returns a row as it now stands.
func (s *site) rowNamed(table, name string) sim.Row {
	s.Helper()
	rows := s.Rows(table)
	i := slices.IndexFunc(rows, func(row sim.Row) bool { return row["sys_id"] == sysID(name) })
	if i < 0 {
		s.Fatalf("%s has no row named %s", table, name)
	}
	return rows[i]
}

// listingOf returns the columns with which another table lists a row.
func (s *site) listingOf(table, name, listedIn string) sim.Row {
	nameColumn := "name"
	if listedIn == "sys_upgrade_history_log" {
		nameColumn = "file_name"
	}
	return sim.Row{nameColumn: table + "_" + sysID(name), "payload": payloadOf(table, s.rowNamed(table, name))}
}

func (s *site) playOnce(one step) {
	s.Helper()
	id, at := sysID(one.Name), s.Now().Add(-one.Ago)
	switch {
	case one.Add != "":
		s.insert(one.Add, one, at)
	case one.Plant != "":
		s.insert(one.Plant, one, at.Add(-month))
	case one.Change != "":
		s.Update(one.Change, id, at, merged(sim.Row{"sys_updated_by": one.By}, one.Row))
	case one.EditSilently != "":
		s.EditSilently(one.EditSilently, id, one.Row)
	case one.Remove != "":
		s.Delete(one.Remove, id)
	case one.Delete != "":
		deletion := sim.Row{"tablename": one.Delete, "documentkey": id, "payload": payloadOf(one.Delete, s.rowNamed(one.Delete, one.Name))}
		s.Delete(one.Delete, id)
		s.insert("sys_audit_delete", step{By: one.By, Row: merged(deletion, one.Row)}, at)
	case one.Hide != "":
		s.Hide(one.Hide, id)
	case one.SaveVersion != "":
		s.saveVersion(one, at)
	case one.Release != "":
		s.commit(one.Release+"_"+id, one.Release, s.insert(one.Release, one, at.Add(-month)))
	case one.Request != "":
		usual := sim.Row{"url": one.Request, "remote_ip": "203.0.113.7", "user_agent": browser, "output_length": "1000"}
		one.Row = merged(usual, one.Row)
		s.insert("syslog_transaction", one, at)
	case one.Event != "":
		one.Row = merged(sim.Row{"name": one.Event, "user_name": one.By}, one.Row)
		s.insert("sysevent", one, at)
	default:
		s.playOnAdapter(one)
	}
}

func (s *site) playOnAdapter(one step) {
	s.Helper()
	switch {
	case one.Fail != "":
		s.tap.SetFault(func(r sim.Request) sim.Fault {
			if r.Table == one.Fail && strings.Contains(r.Params.Get("sysparm_query"), one.Asking) {
				return sim.Status(cmp.Or(one.Status, http.StatusServiceUnavailable))
			}
			return nil
		})
	case one.Slow != "":
		s.slowDown(one.Slow)
	case one.Mend:
		s.tap.SetFault(nil)
	case one.Wait > 0:
		pass(one.Wait)
	case one.Stop:
		s.stop()
		s.adapter = nil
	case one.LoseState:
		s.config.StateDir = s.TempDir()
	case one.Start:
		s.start()
	default:
		s.Fatalf("this step does nothing: %+v", one)
	}
}

func (s *site) slowDown(table string) {
	s.Configure(func(o *sim.Options) {
		o.Fault = func(r sim.Request) sim.Fault {
			if r.Table == table {
				time.Sleep(55 * time.Second)
			}
			return s.tap.Answer(r)
		}
	})
}

func (s *site) insert(table string, one step, at time.Time) sim.Row {
	own := sim.Row{"sys_created_by": one.By, "sys_updated_by": one.By, "sys_mod_count": "0"}
	if one.Name != "" {
		own["sys_id"] = sysID(one.Name)
	}
	return s.Insert(table, at, merged(own, one.Row))
}

// saveVersion records a save, and marks the row's earlier versions as replaced.
func (s *site) saveVersion(one step, at time.Time) {
	const table = "sys_update_version"
	file := one.SaveVersion + "_" + sysID(one.Name)
	for _, version := range s.Rows(table) {
		if version["name"] == file {
			s.EditSilently(table, version["sys_id"], sim.Row{"state": "previous"})
		}
	}
	saved := payloadOf(one.SaveVersion, one.Row)
	s.insert(table, step{By: one.By, Row: sim.Row{"name": file, "state": "current", "payload": saved}}, at)
}
