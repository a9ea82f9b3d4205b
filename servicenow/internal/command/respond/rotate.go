package respond

import (
	"cmp"
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

// maxExposed bounds the list. Each table that can hold credentials has one place more.
const maxExposed = 1000

// exposure is the credentials that were readable in what the intruder read or ran.
type exposure struct {
	// secrets are the records in which one has been seen, by table and id.
	secrets map[string]map[string]string
	byWhat  map[exposedKey]*exposed
	all     []*exposed
}

type exposedKey struct{ what, record string }

type exposed struct {
	what string
	// step is the first that has exposed it.
	step  timeline.Step
	times int
	// table and record are where it is kept, as far as that is known.
	table, record string
	// isNamed means that a request has asked for the very record.
	isNamed bool
	isSure  bool
}

func newExposure(secrets map[string]map[string]string) exposure {
	return exposure{secrets: secrets, byWhat: map[exposedKey]*exposed{}}
}

func (e *exposure) note(s *timeline.Step, fresh exposed) {
	if fresh.record != "" && len(e.all) >= maxExposed {
		fresh = exposed{what: "further records of " + fresh.table + " that hold credentials", table: fresh.table}
	}
	key := exposedKey{what: fresh.what, record: fresh.record}
	if e.byWhat[key] == nil {
		if len(e.all) >= 2*maxExposed {
			return
		}
		fresh.step = *s
		e.byWhat[key], e.all = &fresh, append(e.all, &fresh)
	}
	known := e.byWhat[key]
	known.times++
	known.isSure = known.isSure || s.Doubt == ""
}

func (e *exposure) add(s *timeline.Step) {
	if s.IsFinding() {
		return
	}
	switch {
	case s.Kind == timeline.Command && s.ReadsCredentials:
		e.note(s, exposed{what: "every credential that " + s.Target + " can use", table: "discovery_credentials"})
	case s.Kind == timeline.Command:
		e.note(s, exposed{what: "the account of " + s.Target + " on the instance, and all else that is stored on its host"})
	case s.RunsCode || s.ReadsCredentials:
		e.note(s, exposed{what: "any credential that the instance stores, as a script can decrypt them", table: "discovery_credentials"})
	}
	if s.Sought != "" {
		e.note(s, exposed{what: "what was found by a search for " + s.Sought})
	}
	if s.IsReading() || s.Verb == activity.CallWebService || s.Verb == activity.SubmitForm {
		e.addReading(s)
	}
}

func (e *exposure) addReading(s *timeline.Step) {
	id := s.Record()
	if s.Verb == activity.ReadAttachment {
		what := "any credential in " + cmp.Or(s.Thing(), "an attachment")
		e.note(s, exposed{what: what, table: s.Table, record: id, isNamed: id != ""})
		return
	}

	kept, secrets := keptIn(s), e.secrets[s.Table]
	one := cmp.Or(s.Thing(), "a record of "+s.Table)
	switch {
	case id != "" && kept != "":
		e.note(s, exposed{what: one + ", a table that holds " + kept, table: s.Table, record: id, isNamed: true})
	case id != "" && secrets[id] != "":
		e.note(s, exposed{what: one + ", which has " + secrets[id], table: s.Table, record: id, isNamed: true})
	case id == "" && kept != "":
		e.note(s, exposed{what: s.Table + ", which holds " + kept, table: s.Table})
	case id == "" && len(secrets) > 0:
		e.note(s, exposed{what: "the credentials in " + report.Count(len(secrets), "record") + " of " + s.Table, table: s.Table})
	}
}

// keptIn says which credentials a step's table holds, or returns "".
func keptIn(s *timeline.Step) string {
	table := catalog.TableNamed(s.Table)
	// A form or a list shows only the columns that are meant to be seen.
	givesWholeRows := s.Verb != activity.ReadRecord && s.Verb != activity.List && s.Verb != activity.SubmitForm
	switch {
	case table.Keeps != "":
		return table.Keeps
	case catalog.IsOf(s.Table, catalog.Credentials):
		return "passwords, keys or tokens"
	case givesWholeRows:
		return table.SecretColumn.Holds
	}
	return ""
}

// rotateList has first what is known to have been read.
func (r *Response) rotateList() []Item {
	var read, mayHaveRead []Item
	for _, x := range r.exposure.all {
		item := Item{Status: ToCheck, What: "May have read " + x.what, Time: x.step.Time, Table: x.table, Record: x.record}
		item.Link = r.linkTo(r.Instance, x.table, x.record)
		cause := headlineOf(&x.step, false)
		if x.times > 1 {
			cause += ", the first of " + report.Count(x.times, "step")
		}
		item.Notes = []string{sentence(cause)}
		if secrets := r.exposure.secrets[x.table]; x.record == "" && len(secrets) > 0 && x.step.Table == x.table {
			const maxNamed = 10
			item.Notes = append(item.Notes, "Credentials have been seen in "+listed(slices.Sorted(maps.Keys(secrets)), maxNamed)+".")
		}
		if !x.isSure {
			item.Notes = append(item.Notes, "Uncertain: "+x.step.Doubt+".")
		}

		if x.isNamed && x.isSure {
			item.Status, item.What = ToDo, "Has read "+x.what
			read = append(read, item)
		} else {
			mayHaveRead = append(mayHaveRead, item)
		}
	}
	return append(read, mayHaveRead...)
}
