package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// largeInstance is an http.Handler for the tables of a large company. It passes
// requests for all other tables to the usual simulator, whose clock it shares.
// It is in UTC, has no row ACLs, and gives neither display values nor links in references.
type largeInstance struct {
	rest   *instance.Instance
	tables map[string]*largeTable

	mu       sync.Mutex // also for the tables' stored rows
	values   map[string]int
	requests map[string]int
	refused  []string
}

// newLargeInstance starts its clock behind the host's. The adapter doubts a Date that
// is ahead of its own clock, so that is how far advance can move it in all.
func newLargeInstance(behind time.Duration) *largeInstance {
	in := &largeInstance{rest: instance.New(), values: map[string]int{}, requests: map[string]int{}}
	story.New(in.rest)
	in.advance(-behind)
	in.tables = largeTables(in.now().Add(-7 * 24 * time.Hour))
	return in
}

func (in *largeInstance) now() time.Time { return in.rest.Now() }

func (in *largeInstance) advance(d time.Duration) {
	in.rest.Configure(func(o *instance.Options) { o.Skew += d })
}

// add stores a row that claims to have been made at some time, and returns its id.
func (in *largeInstance) add(table string, at time.Time, columns instance.Row) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.tables[table]
	row := instance.Row{
		idColumn:      fmt.Sprintf("%016x%016x", t.hash(len(t.stored), 252), t.hash(len(t.stored), 253)),
		createdColumn: instance.Stamp(at), updatedColumn: instance.Stamp(at),
		"sys_created_by": "admin", "sys_updated_by": "admin", "sys_mod_count": "0",
	}
	maps.Copy(row, columns)
	t.stored = append(t.stored, row)
	return row[idColumn]
}

// editSilently changes a computed row, once, and leaves its times alone. It returns the row's id.
func (in *largeInstance) editSilently(table string, number int, changes instance.Row) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	t, row := in.tables[table], instance.Row{}
	for _, column := range t.columns() {
		row[column] = t.value(largeRow{number: number}, column)
	}
	maps.Copy(row, changes)
	t.stored, t.replaced[number] = append(t.stored, row), true
	return row[idColumn]
}

// served returns the values, rows times columns, that all tables have given so far.
func (in *largeInstance) served() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	values := in.rest.Stats().Values
	for _, n := range in.values {
		values += n
	}
	return values
}

func (in *largeInstance) requestsFor(table string) int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.requests[table]
}

// refusals describes the queries that it could not evaluate.
func (in *largeInstance) refusals() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.refused)
}

func (in *largeInstance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	user, password, _ := r.BasicAuth()
	if in.tables[name] == nil || user != instance.Username || password != instance.Password {
		in.rest.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json;charset=UTF-8")
	w.Header().Set("X-Is-Logged-In", "true")
	w.Header().Set("Date", in.now().Format(http.TimeFormat))
	body, err := in.answer(name, r, w.Header())
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		body = fmt.Appendf(nil, `{"error":{"message":%q,"detail":null},"status":"failure"}`, err)
	}
	_, _ = w.Write(body)
}

func (in *largeInstance) answer(name string, r *http.Request, header http.Header) ([]byte, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.requests[name]++
	t, params := in.tables[name], r.URL.Query()
	q, err := t.parse(params.Get("sysparm_query"))
	if err != nil {
		in.refused = append(in.refused, name+": "+err.Error())
		return nil, err
	}
	if strings.Contains(r.URL.Path, "/stats/") {
		_, total := t.search(q, 0, 0, true)
		return fmt.Appendf(nil, `{"result":{"stats":{"count":"%d"}}}`, total), nil
	}

	offset, _ := strconv.Atoi(params.Get("sysparm_offset"))
	limit, _ := strconv.Atoi(params.Get("sysparm_limit"))
	offset, limit = max(0, offset), cmp.Or(max(0, limit), 10_000)
	counts := params.Get("sysparm_no_count") != "true"
	page, total := t.search(q, offset, limit, counts)
	if !counts {
		total = len(page)
	}
	header.Set("X-Total-Count", strconv.Itoa(total))
	if (offset > 0 || total > limit) && params.Get("sysparm_suppress_pagination_header") != "true" {
		header.Set("Link", pageLinks(r, offset, limit, total))
	}

	columns := t.columns()
	if fields := params.Get("sysparm_fields"); fields != "" {
		columns = slices.Compact(slices.Sorted(strings.SplitSeq(fields, ",")))
		columns = slices.DeleteFunc(columns, func(column string) bool { return !t.has(column) })
	}
	in.values[name] += len(page) * len(columns)
	return t.render(page, columns), nil
}

func pageLinks(r *http.Request, offset, limit, total int) string {
	var links []string
	params := r.URL.Query()
	add := func(rel string, offset int) {
		params.Set("sysparm_offset", strconv.Itoa(offset))
		links = append(links, fmt.Sprintf("<http://%s%s?%s>;rel=%q", r.Host, r.URL.Path, params.Encode(), rel))
	}
	add("first", 0)
	if offset > 0 {
		add("prev", max(0, offset-limit))
	}
	if offset+limit < total {
		add("next", offset+limit)
	}
	add("last", max(0, total-1)/limit*limit)
	return strings.Join(links, ",")
}

func (t *largeTable) render(page []largeRow, columns []string) []byte {
	b := append(make([]byte, 0, 64+48*len(page)*len(columns)), `{"result":[`...)
	for i, row := range page {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(b, '{')
		for j, column := range columns {
			if j > 0 {
				b = append(b, ',')
			}
			b = appendText(append(appendText(b, column), ':'), t.value(row, column))
		}
		b = append(b, '}')
	}
	return append(b, "]}"...)
}

func appendText(b []byte, text string) []byte {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(text)
		return append(b, quoted...)
	}
	return append(append(append(b, '"'), text...), '"')
}
