package activity

import (
	"strings"

	"github.com/uspadapters/usp-adapters/internal/recall"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
)

// route is what a request asks for. It has the URL's path, and of its parameters only a record's id.
type route struct {
	verb                  Verb
	path, table, recordID string
	// isUnknown means that the URL is of no kind that names a table.
	isUnknown bool
}

func (v Visit) route() route {
	r := knownRoutes(string(v.URL))
	if r.isUnknown {
		r.table = v.Table
	}
	return r
}

var knownRoutes = recall.Of(func(text string) route { return URL(text).route() })

func (u URL) route() route {
	path, parameters := u.split()
	r := route{path: path, recordID: recordIn(parameters)}

	page, isPage := pageAt(path)
	table, isList := strings.CutSuffix(page, "_list")
	isInWorkspace := strings.HasPrefix(path, "/now/") && strings.Contains(path, "/record/")
	switch {
	case u.OpensScripts():
		r.verb = OpenScripts
	case u.CallsTableAPI():
		r.verb = CallTableAPI
		r.takeRecordAfter("/table/")
	case u.Counts():
		r.verb = Request
		r.takeRecordAfter("/stats/")
	case isInWorkspace:
		r.verb = ReadRecord
		r.takeRecordAfter("/record/")
	case isPage && strings.Contains(parameters, "sysparm_action="): // It may read or write.
		r.verb, r.table = CallWebService, table
	case isPage && u.Exports():
		r.verb, r.table = Export, table
	case isPage && isList:
		r.verb, r.table = List, table
	case isPage && strings.Contains(parameters, "sys_action="):
		r.verb, r.table = SubmitForm, page
	case isPage && r.recordID != "":
		r.verb, r.table = ReadRecord, page
	default:
		r.verb, r.isUnknown = Request, true
	}
	return r
}

// pageAt returns the name in a path such as /incident.do.
func pageAt(path string) (page string, isPage bool) {
	return strings.CutSuffix(strings.TrimPrefix(path, "/"), ".do")
}

// recordIn returns the value of the parameter sys_id, if that is an id.
func recordIn(parameters string) (recordID string) {
	if !strings.Contains(parameters, "sys_id=") {
		return ""
	}
	for parameter := range strings.SplitSeq(parameters, "&") {
		if id, isSysID := strings.CutPrefix(parameter, "sys_id="); isSysID && sysid.HasShape(id) {
			recordID = id
		}
	}
	return recordID
}

// takeRecordAfter reads a path that goes on with a table, and perhaps an id, after a marker.
func (r *route) takeRecordAfter(marker string) {
	_, rest, _ := strings.Cut(r.path, marker)
	r.table, rest, _ = strings.Cut(rest, "/")
	if id, _, _ := strings.Cut(rest, "/"); sysid.HasShape(id) {
		r.recordID = id
	}
}

func (r route) tableTouched() string {
	const scriptRuns, events = "sys_script_execution_history", "sysevent"
	switch {
	case r.verb == OpenScripts:
		return scriptRuns
	case strings.Contains(r.path, "impersonate"):
		return events
	}
	if page, isPage := pageAt(r.path); r.table == "" && isPage {
		return page // The form of a new row has no id.
	}
	return r.table
}
