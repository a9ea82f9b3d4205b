package tableapi

import (
	"net/url"
	"strconv"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

// MaxURL is the length above which the instance answers 414. A gateway may allow less.
const MaxURL = 8192

// Request asks for one page.
type Request struct {
	Feed          string // for logs and metrics
	Table, Query  string
	View          *View
	Limit, Offset int
	AllDomains    bool
	NoLink        bool // leave out the Link header
	NoCount       bool // skip the COUNT(*), after which neither the count nor Link says what is left
	// Aggregate asks the Aggregate API in place of the Table API. Its page has a Total and no rows.
	Aggregate bool
}

// View is the columns to ask for, and the form in which they come.
type View struct {
	record.Layout
	Fields        string // with commas between; empty for all
	DisplayValues bool
}

func (r Request) url(root string) string {
	if r.Aggregate {
		params := url.Values{"sysparm_count": {"true"}, "sysparm_query": {r.Query}}
		return root + "/api/now/stats/" + url.PathEscape(r.Table) + "?" + params.Encode()
	}
	params := url.Values{
		"sysparm_limit":                  {strconv.Itoa(r.Limit)},
		"sysparm_display_value":          {"false"},
		"sysparm_exclude_reference_link": {"true"},
	}
	set := func(applies bool, name, value string) {
		if applies {
			params.Set("sysparm_"+name, value)
		}
	}
	set(r.Query != "", "query", r.Query)
	set(r.Offset > 0, "offset", strconv.Itoa(r.Offset))
	set(r.View.Fields != "", "fields", r.View.Fields)
	set(r.View.DisplayValues, "display_value", "all")
	set(r.AllDomains, "query_no_domain", "true")
	set(r.NoLink, "suppress_pagination_header", "true")
	set(r.NoCount, "no_count", "true")
	// The vendor's adapter calls this version, and a gateway or an access policy may admit no other.
	return root + "/api/now/v2/table/" + url.PathEscape(r.Table) + "?" + params.Encode()
}
